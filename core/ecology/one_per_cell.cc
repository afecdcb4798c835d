#include "core/ecology/one_per_cell.h"

#include <map>
#include <tuple>

#include "core/ecology/site_judge.h"

namespace terrane {
namespace {

constexpr int kSurveySide = 256;
constexpr int kPatchShift = 5;
constexpr size_t kMostPatches = 64;
// A coarse survey only estimates, so after the first find this many more patches are searched for a better.
constexpr int kSecondThoughts = 6;

// A LOD 0 sample, and how well it would do.
struct Spot {
  int64_t x = 0;
  int64_t z = 0;
  float score = 0;
  float excess_relief = 0;  // As a coarse survey guesses it.
  uint64_t luck = 0;

  friend bool operator<(const Spot& a, const Spot& b) {
    return std::tie(a.excess_relief, b.score, a.luck, a.z, a.x) <
           std::tie(b.excess_relief, a.score, b.luck, b.z, b.x);
  }
};

// Best first.
struct Spots {
  std::vector<Spot> list;
};
size_t ByteSize(const Spots& spots) { return sizeof(Spot) * spots.list.capacity(); }

// The search of one cell. Its steps hold a copy of it.
struct CellSearch {
  std::shared_ptr<const Ecology> ecology;
  GroundSource ground;
  uint32_t index = 0;
  uint64_t id = 0;
  Region allowed;  // The LOD 0 samples within the cell's border.
  Key key;

  const Species& species() const { return ecology->species[index]; }
  int survey_level() const {
    return LevelWithSpacing(static_cast<double>(allowed.rect.width) / kSurveySide, 1);
  }

  template <class Make>
  Step<Spots> StepOf(std::string_view name, const Key& part, Make make) const {
    constexpr size_t kWorkingBytes = size_t{4} << 20;
    return MakeStep<Spots>({.key = MakeKey(name, key, part), .name = name, .working_bytes = kWorkingBytes},
                           [search = *this, make](StepContext& context) { return make(search, context); });
  }
};

Point PlaceOfSpot(const Spot& spot, const Region& samples) {
  return {RoundedToStep(samples.Metres(spot.x)), RoundedToStep(samples.Metres(spot.z))};
}

// The best spot of each of the best patches.
Spots SurveyCell(const CellSearch& search, StepContext& context) {
  const Species& species = search.species();
  const Rect& fine = search.allowed.rect;
  const int level = search.survey_level();
  const Region region{Rect::Spanning(-(-fine.x >> level), -(-fine.z >> level), (fine.end_x() - 1) >> level,
                                     (fine.end_z() - 1) >> level),
                      level, search.allowed.cell_size};
  Scene scene(search.ground, context);
  const Grid<float>& heights = scene.GroundOver(region.Grown(2)).height;
  if (context.stopped()) return {};
  const Grid<float> scores = species.habitat.Evaluate(scene, region);
  if (context.stopped()) return {};

  const double across = 2 * species.body * ScaleOf(species, search.id) + region.cell_size;
  std::map<std::pair<int64_t, int64_t>, Spot> patches;
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    if (scores.at(x, z) <= 0) return;
    Spot spot{x << level, z << level, scores.at(x, z), 0, HashCell(search.id, x << level, z << level)};
    if (level > 0 && species.max_relief) {
      const float rise = std::abs(heights.at(x + 1, z) - heights.at(x - 1, z)) +
                         std::abs(heights.at(x, z + 1) - heights.at(x, z - 1));
      spot.excess_relief =
          Max(rise * static_cast<float>(across / (2 * region.spacing())) - *species.max_relief, 0);
    }
    Spot& best = patches.try_emplace({spot.x >> kPatchShift, spot.z >> kPatchShift}, spot).first->second;
    best = std::min(best, spot);
  });
  std::vector<Spot> all;
  all.reserve(patches.size());
  for (const auto& patch : patches) all.push_back(patch.second);
  std::sort(all.begin(), all.end());
  return {{all.begin(), all.begin() + static_cast<ptrdiff_t>(std::min(all.size(), kMostPatches))}};
}

// The best spot that will do, if there is one.
Spots SearchPatch(const CellSearch& search, const Rect& patch, StepContext& context) {
  Ecology ecology = *search.ecology;
  ecology.copy = search.ecology;
  const Region region = search.allowed.With(patch);
  Scene scene(search.ground, context);
  SiteJudge judge(ecology, scene, region.Grown(1));
  judge.ReadWholeTile();
  if (context.stopped()) return {};
  const Grid<float> scores = search.species().habitat.Evaluate(scene, region);
  std::vector<Spot> spots;
  ForEachPoint(patch, [&](int64_t x, int64_t z) {
    if (scores.at(x, z) > 0) spots.push_back({x, z, scores.at(x, z), 0, HashCell(search.id, x, z)});
  });
  std::sort(spots.begin(), spots.end());
  const Point corner = region.Grown(1).Bounds().min;
  for (const Spot& spot : spots) {
    const Point at = PlaceOfSpot(spot, region);
    const Site site{
        {at.x - corner.x, at.z - corner.z}, search.id, search.index, ScaleOf(search.species(), search.id)};
    if (context.stopped() ||
        (judge.HasFooting(site) && !judge.Displacer(site, DrawOf(site.id, Draw::kShade))))
      return {{spot}};
  }
  return {};
}

Spots SearchCell(const CellSearch& search, StepContext& context) {
  const auto survey = context.Need(search.StepOf("cell_survey", {}, SurveyCell));
  if (survey == nullptr) return {};
  Spots best;
  int thoughts = search.survey_level() > 0 ? kSecondThoughts : kMostPatches;
  for (const Spot& hint : survey->list) {
    if (!best.list.empty() && (hint.score <= best.list[0].score || hint.excess_relief > 0 || thoughts-- == 0))
      break;
    constexpr int kSide = 1 << kPatchShift;
    const Rect patch = search.allowed.rect.Overlap({hint.x & -kSide, hint.z & -kSide, kSide, kSide});
    const auto found = context.Need(search.StepOf(
        "cell_patch", MakeKey(patch.x, patch.z),
        [patch](const CellSearch& same, StepContext& inner) { return SearchPatch(same, patch, inner); }));
    if (found == nullptr) break;
    if (!found->list.empty() && (best.list.empty() || found->list[0] < best.list[0])) best = *found;
  }
  return best;
}

CellSearch SearchOfCell(const Ecology& ecology, uint32_t index, int64_t x, int64_t z, double cell_size,
                        Scene& scene) {
  const Species& species = ecology.species[index];
  const auto first = [&](int64_t cell) {
    return CeilToInt((static_cast<double>(cell) * species.cell + CellBorder(species)) / cell_size);
  };
  const auto last = [&](int64_t cell) {
    return FloorToInt((static_cast<double>(cell + 1) * species.cell - CellBorder(species)) / cell_size);
  };
  GroundSource ground = scene.Unedited().source();
  ground.overpaint = nullptr;
  const Key key = MakeKey(
      ground.digest, ecology.info[index].server_only ? ecology.digest : ecology.shown_digest, index, x, z);
  return {ecology.copy,
          std::move(ground),
          index,
          IdInCell(species, x, z),
          {Rect::Spanning(first(x), first(z), last(x), last(z)), 0, cell_size},
          key};
}

}  // namespace

std::vector<Site> SitesOfCells(const Ecology& ecology, uint32_t index, const Region& tile, const Box& box,
                               Scene& scene) {
  const Species& species = ecology.species[index];
  const Point corner = tile.Bounds().min;
  const Box in_world{{corner.x + box.min.x, corner.z + box.min.z},
                     {corner.x + box.max.x, corner.z + box.max.z}};
  std::vector<Site> sites;
  ForEachPoint(CellsTouching(species, in_world), [&](int64_t x, int64_t z) {
    const CellSearch search = SearchOfCell(ecology, index, x, z, tile.cell_size, scene);
    if (!search.allowed.Bounds().Grown(0.001).Touches(in_world)) return;
    const auto best = scene.context().Need(search.StepOf("cell_site", {}, SearchCell));
    if (best == nullptr || best->list.empty()) return;
    const Point at = PlaceOfSpot(best->list[0], tile);
    const Point inside{at.x - corner.x, at.z - corner.z};
    if (box.Touches({inside, inside}))
      sites.push_back({inside, search.id, index, ScaleOf(species, search.id)});
  });
  return sites;
}

}  // namespace terrane
