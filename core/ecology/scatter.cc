#include "core/ecology/scatter.h"

#include <algorithm>
#include <map>
#include <utility>

namespace terrane {
namespace {

// Reads fields at sites, which are far fewer than samples. Each field is made once for all species.
class SiteReader {
 public:
  SiteReader(Scene& scene, const Region& tile, int halo)
      : scene_(scene), tile_(tile), around_(tile.Grown(halo)), per_metre_(1 / tile.cell_size) {}

  const Values& Read(const Field& field, int level) {
    const auto [known, is_new] = values_.try_emplace({field.digest, level});
    if (is_new)
      known->second = level == 0 ? scene_.Read(field, around_)
                                 : Values::Settled(scene_.Evaluate(field, around_.Coarsened(level).Grown(1)));
    return known->second;
  }

  // Whether a liking is sure to score 1 everywhere, so that its field need not be made.
  bool IsFullyMet(const Liking& liking) {
    if (liking.level > 0 || !liking.edges) return false;
    const std::optional<Extremes> bounds = scene_.Bounds(*liking.field, around_);
    return bounds && bounds->least >= (*liking.edges)[1] && bounds->most <= (*liking.edges)[2];
  }

  // The nearest sample, or between those of a coarser level.
  float At(const Grid<float>& values, int level, Point at) const {
    if (level == 0) return values.at(Column(at.x + tile_.cell_size / 2), Row(at.z + tile_.cell_size / 2));
    const int64_t x = Column(at.x);
    const int64_t z = Row(at.z);
    const int64_t step = int64_t{1} << level;
    const float across = static_cast<float>(x & (step - 1)) / static_cast<float>(step);
    const float* north = &values.at(x >> level, z >> level);
    const float* south = north + values.width();
    return Lerp(Lerp(north[0], north[1], across), Lerp(south[0], south[1], across),
                static_cast<float>(z & (step - 1)) / static_cast<float>(step));
  }

  // The least and greatest value among the corners of every quad within `reach` of a point.
  Extremes ExtremesNear(const Grid<float>& values, Point at, double reach) const {
    float least = values.at(Column(at.x), Row(at.z));
    float most = least;
    ForEachPoint(Rect::Spanning(Column(at.x - reach), Row(at.z - reach), Column(at.x + reach) + 1,
                                Row(at.z + reach) + 1),
                 [&](int64_t x, int64_t z) {
                   least = Min(least, values.at(x, z));
                   most = Max(most, values.at(x, z));
                 });
    return {least, most};
  }

  const Grid<float>& heights() { return scene_.GroundOver(around_).height; }

 private:
  // Sites lie on multiples of 1/1024 m. The nudge keeps one that is on a cell's edge on the same side of it,
  // whichever corner it is measured from.
  int64_t Cells(double metres) const { return FloorToInt(metres * per_metre_ + 1e-5); }
  int64_t Column(double metres) const { return tile_.rect.x + Cells(metres); }
  int64_t Row(double metres) const { return tile_.rect.z + Cells(metres); }

  Scene& scene_;
  Region tile_;
  Region around_;
  double per_metre_;
  std::map<std::pair<Key, int>, Values> values_;
};

bool Within(Point at, double size, double margin) {
  return at.x >= -margin && at.x < size + margin && at.z >= -margin && at.z < size + margin;
}

// Adds the sites where one species would stand if it were alone.
void FindSites(const Species& species, uint32_t index, const Box& square, double size, SiteReader& reader,
               std::vector<Site>& sites) {
  const Habitat& habitat = species.habitat;
  if (!habitat.likings.empty()) {
    const Liking& first = habitat.likings.front();
    if (first.Score(0) == 0 && reader.Read(*first.field, first.level).Is(0)) return;
  }
  struct Hopeful {
    Site site;
    int64_t cell_x;
    int64_t cell_z;
    float needs;  // It stays while its suitability is above this.
    float suitability;
  };
  std::vector<Hopeful> hopefuls;
  const Rect cells = species.sites.CellsIn(square.Grown(species.margin));
  hopefuls.reserve(cells.area());
  ForEachPoint(cells, [&](int64_t x, int64_t z) {
    const auto [at, id] = species.sites.CandidateIn(x, z);
    const Point inside{at.x - square.min.x, at.z - square.min.z};
    if (Within(inside, size, species.margin))
      hopefuls.push_back({{inside, id, index}, x, z, DrawOf(id, Draw::kSuits), 1});
  });
  for (const Liking& liking : habitat.likings) {
    if (hopefuls.empty()) return;
    if (reader.IsFullyMet(liking)) continue;
    const Values& values = reader.Read(*liking.field, liking.level);
    if (values.is_uniform() && liking.Score(values.uniform) == 1) continue;
    size_t kept = 0;
    for (Hopeful hopeful : hopefuls) {
      hopeful.suitability *= liking.Score(
          values.is_uniform() ? values.uniform : reader.At(values.grid, liking.level, hopeful.site.at));
      hopefuls[kept] = hopeful;
      kept += hopeful.suitability > hopeful.needs ? 1 : 0;
    }
    hopefuls.resize(kept);
  }
  if (hopefuls.empty()) return;

  std::vector<const Grid<float>*> bans;
  for (const FieldPtr& ban : habitat.bans) {
    const Values& values = reader.Read(*ban, 0);
    if (!values.is_uniform()) bans.push_back(&values.grid);
    if (values.is_uniform() && values.uniform > 0) return;
  }
  for (Hopeful& hopeful : hopefuls) {
    Site& site = hopeful.site;
    site.scale = Lerp(species.least_scale, species.most_scale, DrawOf(site.id, Draw::kScale));
    const double body = species.body * site.scale;
    const auto banned = [&](const Grid<float>* ban) {
      return reader.ExtremesNear(*ban, site.at, body).most > 0;
    };
    if (std::ranges::any_of(bans, banned) || !species.sites.Stands(hopeful.cell_x, hopeful.cell_z)) continue;
    if (species.max_relief) {
      const auto [lowest, highest] = reader.ExtremesNear(reader.heights(), site.at, body);
      if (highest - lowest > *species.max_relief) continue;
    }
    sites.push_back(site);
  }
}

}  // namespace

GroundPoint GroundAt(const Grid<float>& heights, const Region& region, Point from_corner) {
  const Point cells{from_corner.x / region.cell_size, from_corner.z / region.cell_size};
  const int column = std::clamp(static_cast<int>(cells.x), 0, region.rect.width - 2);
  const int row = std::clamp(static_cast<int>(cells.z), 0, region.rect.height - 2);
  const float* north = &heights.at(region.rect.x + column, region.rect.z + row);
  const float* south = north + heights.width();
  const auto x = static_cast<float>(cells.x - column);
  const auto z = static_cast<float>(cells.z - row);
  const bool north_west = x + z <= 1.0f;
  const float fall_x = north_west ? north[0] - north[1] : south[0] - south[1];
  const float fall_z = north_west ? north[0] - south[0] : north[1] - south[1];
  const auto run = static_cast<float>(region.cell_size);
  const float length = std::sqrt(fall_x * fall_x + run * run + fall_z * fall_z);
  return {HeightInQuad(north[0], north[1], south[0], south[1], x, z),
          {fall_x / length, run / length, fall_z / length}};
}

Instance Plant(const Ecology& ecology, const Site& site, const Grid<float>& heights, const Region& tile) {
  const GroundPoint ground = GroundAt(heights, tile, site.at);
  const float tilt = ecology.species[site.species].tilt;
  const Vector up{tilt * ground.normal.x, Lerp(1, ground.normal.y, tilt), tilt * ground.normal.z};
  const float length = std::sqrt(up.x * up.x + up.y * up.y + up.z * up.z);
  const auto variants = static_cast<float>(ecology.info[site.species].variants);
  return {.id = site.id,
          .species = site.species,
          .x = static_cast<float>(site.at.x),
          .y = ground.height,
          .z = static_cast<float>(site.at.z),
          .yaw = 360 * DrawOf(site.id, Draw::kYaw),
          .scale = site.scale,
          .tilt_x = up.x / length + 0.0f,
          .tilt_z = up.z / length + 0.0f,
          .variant = static_cast<uint32_t>(variants * DrawOf(site.id, Draw::kVariant)),
          .tint = DrawOf(site.id, Draw::kTint)};
}

VegetationTile Scatter(const Ecology& ecology, Scene& scene, const Region& tile) {
  const Box square = tile.Bounds();
  const double size = square.max.x - square.min.x;
  SiteReader reader(scene, tile, ecology.halo);
  std::vector<Site> sites;
  for (uint32_t index = 0; index < ecology.species.size() && !scene.context().stopped(); ++index)
    FindSites(ecology.species[index], index, square, size, reader, sites);
  if (sites.empty() || scene.context().stopped()) return {};
  Compete(ecology, size, sites);
  std::erase_if(sites, [size](const Site& site) { return !Within(site.at, size, 0); });

  const Grid<float>& heights = reader.heights();
  VegetationTile result;
  result.instances.reserve(sites.size());
  for (const Site& site : sites) result.instances.push_back(Plant(ecology, site, heights, tile));
  return result;
}

bool ShowsAtLod(const Instance& instance, int lod) {
  return DrawOf(instance.id, Draw::kLod) * static_cast<float>(1 << lod) < 1;
}

}  // namespace terrane
