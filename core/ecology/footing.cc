#include "core/ecology/footing.h"

#include <algorithm>
#include <optional>

#include "core/ecology/scatter.h"
#include "core/ecology/site_reader.h"
#include "core/field/placement.h"

namespace terrane {
namespace {

Point PlaceOf(const Instance& instance) { return {instance.x, instance.z}; }

// The ecology's halo has room for no larger one, though an edit can place it.
float CountedScale(const Ecology& ecology, const Instance& instance) {
  return Min(instance.scale, ecology.species[instance.species].most_scale);
}

double BodyOf(const Ecology& ecology, const Instance& instance) {
  return ecology.species[instance.species].body * CountedScale(ecology, instance);
}

bool Differs(const Grid<float>& a, const Grid<float>& b, const Rect& part) {
  bool differs = false;
  ForEachPoint(part, [&](int64_t x, int64_t z) { differs = differs || a.at(x, z) != b.at(x, z); });
  return differs;
}

// Two readers of the same samples, before a change and after it.
struct Comparison {
  Comparison(Scene& old_scene, Scene& new_scene, const Region& tile, const Rect& around)
      : before(old_scene, tile, around), now(new_scene, tile, around) {}

  // `fails` takes a SiteReader.
  template <class Test>
  bool NewlyFails(Test fails) {
    return fails(now) && !fails(before);
  }

  SiteReader before;
  SiteReader now;
};

bool IsNewlyBanned(const Habitat& habitat, Point at, double body, Comparison& grounds) {
  return std::ranges::any_of(habitat.bans, [&](const FieldPtr& ban) {
    return grounds.NewlyFails([&](SiteReader& reader) {
      const Values& values = reader.Read(*ban, 0);
      return (values.is_uniform() ? values.uniform : reader.ExtremesNear(values.grid, at, body).most) > 0;
    });
  });
}

// Ground that merely suits a species less thins out no instance that has already grown there.
bool IsNewlyShunned(const Liking& liking, Point at, Comparison& grounds) {
  return liking.field->edits.ground && grounds.NewlyFails([&](SiteReader& reader) {
    const Values& values = reader.Read(*liking.field, liking.level);
    return liking.Score(values.is_uniform() ? values.uniform : reader.At(values.grid, liking.level, at)) == 0;
  });
}

bool IsNewlyUneven(const Species& species, Point at, double body, Comparison& grounds) {
  return species.max_relief && grounds.NewlyFails([&](SiteReader& reader) {
    const auto [lowest, highest] = reader.ExtremesNear(reader.heights(), at, body);
    return highest - lowest > *species.max_relief;
  });
}

// The height of a building, or none if no sample lies under its floor.
std::optional<float> FloorHeight(const Ecology& ecology, const Instance& building, const Rect& footing,
                                 const Grid<float>& before, const Grid<float>& now, const Region& tile) {
  const SpeciesInfo& info = ecology.info[building.species];
  const double scale = CountedScale(ecology, building);
  const Point size{std::max(info.footprint_x, 2 * info.radius) * scale,
                   std::max(info.footprint_z, 2 * info.radius) * scale};
  if (size.x == 0) return std::nullopt;
  const Placement floor(PlaceOf(building), size, building.yaw);
  std::vector<float> heights;
  std::vector<float> rises;
  ForEachPoint(footing, [&](int64_t x, int64_t z) {
    const Point local = floor.ToLocal({tile.Metres(x - tile.rect.x), tile.Metres(z - tile.rect.z)});
    if (2 * std::abs(local.x) > size.x || 2 * std::abs(local.z) > size.z) return;
    heights.push_back(now.at(x, z));
    rises.push_back(now.at(x, z) - before.at(x, z));
  });
  if (heights.empty()) return std::nullopt;
  std::ranges::sort(heights);
  std::ranges::sort(rises);
  const float rise = rises[rises.size() / 2];
  if (rise == 0) return building.y;
  // Within the middle half of the heights, so that it stands exactly on ground that has been levelled.
  const size_t quarter = heights.size() / 4;
  return Clamp(building.y + rise, heights[quarter], heights[heights.size() - 1 - quarter]);
}

}  // namespace

void DropUnfit(const Ecology& ecology, Scene& before, Scene& now, const Region& tile,
               std::vector<Instance>& instances) {
  if (instances.empty()) return;
  Comparison whole(before, now, tile, tile.rect.Grown(ecology.halo));
  const Grid<float>& old_heights = whole.before.heights();
  const Grid<float>& new_heights = whole.now.heights();
  if (now.context().stopped()) return;
  const auto footing = [&](const Instance& one) {
    return whole.now.SamplesNear(PlaceOf(one), BodyOf(ecology, one));
  };
  // Habitats cost far more than heights, so they are read only where some footing has moved.
  Rect disturbed;
  for (const Instance& one : instances) {
    if (Differs(old_heights, new_heights, footing(one)))
      disturbed = disturbed.empty() ? footing(one) : disturbed.Union(footing(one));
  }
  Comparison part(before, now, tile, disturbed);
  std::erase_if(instances, [&](const Instance& one) {
    if (!IsLoose(ecology.info[one.species].kind)) return false;
    const Species& species = ecology.species[one.species];
    const Point at = PlaceOf(one);
    const double body = BodyOf(ecology, one);
    if (IsNewlyBanned(species.habitat, at, body, whole)) return true;
    const bool moved = Differs(old_heights, new_heights, footing(one));
    if (moved && IsNewlyUneven(species, at, body, whole)) return true;
    return std::ranges::any_of(species.habitat.likings, [&](const Liking& liking) {
      // What reads no ground can still follow a road, which acts even where it moves no earth.
      if (liking.field->stage == Stage::kPlace) return IsNewlyShunned(liking, at, whole);
      return moved && IsNewlyShunned(liking, at, part);
    });
  });
}

void Reseat(const Ecology& ecology, Scene& before, Scene& now, const Region& tile,
            std::vector<Instance>& instances) {
  if (instances.empty()) return;
  Comparison grounds(before, now, tile, tile.rect.Grown(ecology.halo));
  const Grid<float>& old_heights = grounds.before.heights();
  const Grid<float>& new_heights = grounds.now.heights();
  if (now.context().stopped()) return;
  for (Instance& one : instances) {
    const Rect footing = grounds.now.SamplesNear(PlaceOf(one), BodyOf(ecology, one));
    if (!Differs(old_heights, new_heights, footing)) continue;
    const std::optional<float> floor =
        ecology.info[one.species].kind == SpeciesKind::kBuilding
            ? FloorHeight(ecology, one, footing, old_heights, new_heights, tile)
            : std::nullopt;
    if (floor == one.y) continue;
    const Instance seated = Plant(ecology, {PlaceOf(one), one.id, one.species}, new_heights, tile);
    one.y = floor.value_or(seated.y);
    one.tilt_x = seated.tilt_x;
    one.tilt_z = seated.tilt_z;
  }
}

}  // namespace terrane
