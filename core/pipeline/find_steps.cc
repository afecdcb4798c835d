// A search goes through blocks of LOD 0 tiles, nearest first, until no other could hold anything nearer than
// what it has. Blocks grow with distance, so a near answer reads few tiles and a far one few blocks.
#include "core/pipeline/find_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <queue>
#include <set>
#include <tuple>

#include "core/base/status_macros.h"
#include "core/pipeline/gathered.h"
#include "core/pipeline/nearest_point.h"
#include "core/pipeline/query_checks.h"
#include "core/pipeline/tile_steps.h"
#include "core/pipeline/volume_blocks.h"
#include "core/settlement/settled.h"
#include "core/water/river_places.h"

namespace terrane {
namespace {

// In tiles' widths.
constexpr double kUsualFindReach = 32;
constexpr double kMaxFindReach = 64;
constexpr int kWidestFindBlock = 8;

constexpr size_t kMaxSearchedTiles = size_t{1} << 18;
constexpr size_t kUsualFindCount = 10;
constexpr int kFindTilesAtOnce = 16;

// One query, checked.
struct Hunt {
  WorldPtr world;
  std::optional<SpeciesChoice> species;
  std::set<FeatureKind> features;
  bool settlements = false;  // Not among `features`: they are found from their sites, without any tile.
  Point near;
  double within = kInfinity;
  Box area;    // It holds all that can be found.
  Rect tiles;  // Those that touch the area.
  size_t count = 0;
  bool wants_all = false;
  Key key;

  // One more than it gives shows that there are more.
  size_t sought() const { return count + (wants_all ? 1 : 0); }

  Box BoundsOf(const Rect& block) const {
    const GridSpec& grid = world->info.grid;
    return {grid.Corner({block.x, block.z}), grid.Corner({block.end_x(), block.end_z()})};
  }
  double DistanceTo(const Rect& block) const {
    const Box box = BoundsOf(block);
    return Length(std::clamp(near.x, box.min.x, box.max.x) - near.x,
                  std::clamp(near.z, box.min.z, box.max.z) - near.z);
  }
};

absl::Status ReadHuntingGround(const FindQuery& query, Hunt& hunt) {
  const GridSpec& grid = hunt.world->info.grid;
  const double size = grid.TileSize(0);
  if (!(query.within >= 0 && query.within <= kMaxFindReach * size)) {
    return absl::InvalidArgumentError(
        fmt::format("within is {}; allowed: 0 to {} m", query.within, kMaxFindReach * size));
  }
  const Box given = query.area.value_or(Box{});
  hunt.near = query.near.value_or(Point{(given.min.x + given.max.x) / 2, (given.min.z + given.max.z) / 2});
  for (const Point point : {given.min, given.max, hunt.near})
    TERRANE_RETURN_IF_ERROR(grid.TileAt(point, 0).status());
  if (query.within > 0 || !query.area) hunt.within = query.within > 0 ? query.within : kUsualFindReach * size;
  Box& box = hunt.area = Box::Around(hunt.near, hunt.within);
  if (query.area) {
    const Box area = Box::Spanning(given.min, given.max);
    box = {{std::max(box.min.x, area.min.x), std::max(box.min.z, area.min.z)},
           {std::min(box.max.x, area.max.x), std::min(box.max.z, area.max.z)}};
  }
  if (const double side = std::max(box.max.x - box.min.x, box.max.z - box.min.z);
      query.within == 0 && side > 2 * kMaxFindReach * size) {
    return absl::InvalidArgumentError(
        fmt::format("the area is {} m across; the limit is {} m", side, 2 * kMaxFindReach * size));
  }
  if (box.min.x > box.max.x || box.min.z > box.max.z) return absl::OkStatus();
  const int64_t edge = kWorldSpanCells / grid.cells;
  const auto tile = [&](double metres) { return std::clamp(FloorToInt(metres / size), -edge, edge - 1); };
  hunt.tiles = Rect::Spanning(tile(box.min.x), tile(box.min.z), tile(box.max.x), tile(box.max.z));
  return absl::OkStatus();
}

absl::StatusOr<Hunt> ReadHunt(const WorldPtr& world, const FindQuery& query) {
  Hunt hunt{.world = world, .features = {query.features.begin(), query.features.end()}};
  hunt.settlements = hunt.features.erase(FeatureKind::kSettlement) > 0 && world->country;
  if (query.features.empty() || !query.species.empty() || !query.kinds.empty()) {
    TERRANE_ASSIGN_OR_RETURN(hunt.species, ChooseSpecies(world->info.species, query.species, query.kinds));
    if (hunt.species->left_out.count() == world->info.species.size()) hunt.species.reset();
  }
  TERRANE_RETURN_IF_ERROR(ReadHuntingGround(query, hunt));
  hunt.count = query.count == 0 && query.within == 0 && !query.area ? kUsualFindCount : query.count;
  hunt.wants_all = hunt.count == 0;
  return hunt;
}

Key KeyOfHunt(const Hunt& hunt) {
  KeyBuilder key;
  key.Add("find").Add(WholeWorldKey(*hunt.world)).Add(hunt.species.has_value());
  key.Add(hunt.species ? hunt.species->digest : Key{})
      .Add(hunt.count)
      .Add(hunt.wants_all)
      .Add(hunt.settlements);
  for (const double number : {hunt.near.x, hunt.near.z, hunt.within, hunt.area.min.x, hunt.area.min.z,
                              hunt.area.max.x, hunt.area.max.z})
    key.Add(number);
  for (const FeatureKind kind : hunt.features) key.Add(static_cast<int>(kind));
  return key.Finish();
}

struct HuntBlock {
  double distance = 0;
  Rect tiles;
};

void AddHuntBlocks(const Hunt& hunt, const Rect& square, std::vector<HuntBlock>& blocks) {
  const Rect tiles = square.Overlap(hunt.tiles);
  const double distance = hunt.DistanceTo(tiles);
  if (tiles.empty() || distance > hunt.within) return;
  if (square.width == 1 || hunt.wants_all || distance >= square.width * hunt.world->info.grid.TileSize(0))
    return blocks.push_back({distance, tiles});
  const int half = square.width / 2;
  ForEachPoint({0, 0, 2, 2}, [&](int64_t x, int64_t z) {
    AddHuntBlocks(hunt, {square.x + x * half, square.z + z * half, half, half}, blocks);
  });
}

std::vector<HuntBlock> BlocksOfHunt(const Hunt& hunt) {
  std::vector<HuntBlock> blocks;
  if (hunt.tiles.empty() || (!hunt.species && hunt.features.empty() && !hunt.settlements)) return blocks;
  ForEachPoint(hunt.tiles.Blocks(kWidestFindBlock), [&](int64_t x, int64_t z) {
    AddHuntBlocks(hunt, {x * kWidestFindBlock, z * kWidestFindBlock, kWidestFindBlock, kWidestFindBlock},
                  blocks);
  });
  std::ranges::stable_sort(blocks, {}, &HuntBlock::distance);
  return blocks;
}

// A feature comes from each tile that it touches, and counts at its nearest.
void KeepNearest(size_t count, std::vector<Found>& found) {
  std::ranges::sort(found, {},
                    [](const Found& one) { return std::tie(one.distance, one.id, one.z, one.x, one.y); });
  std::set<uint64_t> features;
  std::erase_if(found, [&](const Found& one) { return !one.species && !features.insert(one.id).second; });
  if (found.size() > count) found.resize(count);
  found.shrink_to_fit();
}

void AddIfNear(const Hunt& hunt, Found one, std::vector<Found>& found) {
  one.distance = Length(one.x - hunt.near.x, one.z - hunt.near.z);
  if (one.distance <= hunt.within) found.push_back(std::move(one));
}

void AddInstancesFound(const Hunt& hunt, const VegetationTile& tile, Point corner,
                       std::vector<Found>& found) {
  for (const Instance& one : tile.instances) {
    const Point at{corner.x + one.x, corner.z + one.z};
    if (!hunt.area.Touches({at, at})) continue;
    AddIfNear(hunt,
              {one.id,
               static_cast<int>(one.species),
               {},
               hunt.world->info.species[one.species].name,
               at.x,
               one.y,
               at.z,
               0,
               one.yaw,
               one.scale,
               one.tilt_x,
               one.tilt_z,
               one.variant,
               one.tint},
              found);
  }
}

void AddFeaturesFound(const Hunt& hunt, const FeaturesTile& tile, Point corner, std::vector<Found>& found) {
  const auto inside = [corner](Point at) { return Point{at.x - corner.x, at.z - corner.z}; };
  for (const TileFeature& one : tile.features) {
    if (!hunt.features.contains(one.kind)) continue;
    if (const auto at =
            NearestPointOf(one, inside(hunt.near), {inside(hunt.area.min), inside(hunt.area.max)}))
      AddIfNear(hunt, {one.id, std::nullopt, one.kind, one.name, corner.x + at->x, at->y, corner.z + at->z},
                found);
  }
}

FindResult SearchHuntBlock(const Hunt& hunt, const Rect& block, StepContext& context) {
  const Box bounds = hunt.BoundsOf(block);
  const bool in_rivers = HasRiverPlaces(*hunt.world) && std::ranges::any_of(hunt.features, IsRiverPlace);
  const bool has_features =
      !hunt.features.empty() &&
      (in_rivers || PlannedFeaturesOf(hunt.world).digest(bounds) != Key{} ||
       (*hunt.features.rbegin() >= FeatureKind::kCaveMouth &&
        FormationDigest(*hunt.world, Region{{}, 0, hunt.world->info.grid.cell_size}.Covering(bounds, 0)) !=
            Key{}));
  std::vector<Point> corners;
  std::vector<Step<VegetationTile>> plant_steps;
  std::vector<Step<FeaturesTile>> feature_steps;
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    if (hunt.DistanceTo({x, z, 1, 1}) > hunt.within) return;
    corners.push_back(hunt.world->info.grid.Corner({x, z}));
    if (has_features)
      feature_steps.push_back(
          *FeaturesStep(hunt.world, {x, z}, in_rivers ? RiverPlaces::kWanted : RiverPlaces::kLeftOut));
    if (!hunt.species) return;
    plant_steps.push_back(ChosenVegetationStep(hunt.world, {x, z}, *hunt.species));
    plant_steps.back().info.name = "find_tile";  // Metrics count the steps named "vegetation" as tiles.
  });
  const auto plants = NeedAll<VegetationTile>(plant_steps, kFindTilesAtOnce, context);
  const auto features = NeedAll<FeaturesTile>(feature_steps, kFindTilesAtOnce, context);
  FindResult result;
  if (hunt.settlements) {
    for (const Found& one : settle::SettlementsIn(hunt.world->country, bounds, context)) {
      if (hunt.area.Touches({{one.x, one.z}, {one.x, one.z}})) AddIfNear(hunt, one, result.found);
    }
  }
  if (context.stopped()) return result;
  for (size_t i = 0; i < plants.size(); ++i) AddInstancesFound(hunt, *plants[i], corners[i], result.found);
  for (size_t i = 0; i < features.size(); ++i) AddFeaturesFound(hunt, *features[i], corners[i], result.found);
  KeepNearest(hunt.sought(), result.found);
  return result;
}

FindResult RunHunt(const std::shared_ptr<const Hunt>& hunt, StepContext& context) {
  std::vector<std::shared_ptr<const FindResult>> parts;
  std::priority_queue<double> nearest;  // The least distances so far, as many as are sought.
  std::set<uint64_t> features;
  for (const HuntBlock& block : BlocksOfHunt(*hunt)) {
    if (nearest.size() == hunt->sought() && nearest.top() < block.distance) break;
    const auto part = context.Need(MakeStep<FindResult>(
        {.key = MakeKey(hunt->key, block.tiles.x, block.tiles.z), .name = "find_block"},
        [hunt, tiles = block.tiles](StepContext& inner) { return SearchHuntBlock(*hunt, tiles, inner); }));
    if (part == nullptr) return {};
    for (const Found& one : part->found) {
      if (one.species || features.insert(one.id).second) nearest.push(one.distance);
      if (nearest.size() > hunt->sought()) nearest.pop();
    }
    parts.push_back(part);
  }
  FindResult result;
  for (const auto& part : parts)
    result.found.insert(result.found.end(), part->found.begin(), part->found.end());
  KeepNearest(hunt->sought(), result.found);
  result.truncated = result.found.size() > hunt->count;
  if (result.truncated) result.found.pop_back();
  return result;
}

// Gives the hunts for all their shares of what the others leave.
absl::Status ShareFindLimits(std::vector<Hunt>& hunts) {
  size_t tiles = 0;
  size_t counted = 0;
  for (const Hunt& hunt : hunts) {
    tiles += hunt.tiles.area();
    counted += hunt.count;
  }
  if (tiles > kMaxSearchedTiles) {
    return absl::InvalidArgumentError(
        fmt::format("the queries cover {} tiles; the limit is {}, so send fewer or lower `within`", tiles,
                    kMaxSearchedTiles));
  }
  if (counted > kMaxFound)
    return absl::InvalidArgumentError(
        fmt::format("the queries ask for {}; the limit is {}", counted, kMaxFound));
  const auto for_all = static_cast<size_t>(std::ranges::count_if(hunts, &Hunt::wants_all));
  for (Hunt& hunt : hunts) {
    if (hunt.wants_all) hunt.count = (kMaxFound - counted) / for_all;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Step<FindResults>> FindStep(const WorldPtr& world, const std::vector<FindQuery>& queries) {
  TERRANE_RETURN_IF_ERROR(CheckBatch(queries.size(), kMaxFindQueries, "queries"));
  std::vector<Hunt> hunts;
  for (const FindQuery& query : queries) {
    TERRANE_ASSIGN_OR_RETURN(hunts.emplace_back(), ReadHunt(world, query));
  }
  TERRANE_RETURN_IF_ERROR(ShareFindLimits(hunts));
  std::vector<Step<FindResult>> steps;
  for (Hunt& hunt : hunts) {
    hunt.key = KeyOfHunt(hunt);
    const auto shared = std::make_shared<const Hunt>(std::move(hunt));
    steps.push_back(
        MakeStep<FindResult>({.key = shared->key, .name = "find"},
                             [shared](StepContext& context) { return RunHunt(shared, context); }));
  }
  constexpr int kHuntsAtOnce = 8;
  return GatherStep<FindResults>("find_all", std::move(steps), kHuntsAtOnce,
                                 [](const FindResult& one, FindResults& all) { all.results.push_back(one); });
}

}  // namespace terrane
