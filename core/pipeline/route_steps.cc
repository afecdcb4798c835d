// The steps that search an agent's navmesh.
#include <fmt/core.h>

#include <cmath>

#include "core/base/status_macros.h"
#include "core/pipeline/gathered.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/query_checks.h"
#include "core/pipeline/walker.h"
#include "core/route/path_finder.h"
#include "core/route/random_points.h"
#include "core/step/resumed_step.h"

namespace terrane {
namespace {

constexpr size_t kSearchBytes = size_t{16} << 20;
// In widths of a Detour tile.
constexpr double kFurthestWalkable = 8;
constexpr double kFurthestRandomPoint = 32;

Step<route::WalkTile> WalkTileStep(const Walker& walker, const Key& costs, route::NavSquare square) {
  const int split = walker.layout.split;
  const TileAddress tile{FloorDiv(square.x, split), FloorDiv(square.z, split)};
  if (!walker.world->info.grid.Check(tile).ok()) {
    return MakeStep<route::WalkTile>({.key = MakeKey("no nav_graph"), .name = "nav_graph"},
                                     [](StepContext&) { return route::WalkTile{}; });
  }
  Step<NavTile> part = PartStep(walker, tile, static_cast<int>(square.x - tile.x * split),
                                static_cast<int>(square.z - tile.z * split));
  // It is small, and stands for a bake and all the terrain under it.
  const StepInfo info{.key = MakeKey("nav_graph", part.info.key, costs), .name = "nav_graph", .costly = true};
  return MakeStep<route::WalkTile>(
      info, [world = walker.world, agent = walker.agent, part = std::move(part)](StepContext& context) {
        const auto baked = context.Need(part);
        if (baked == nullptr || baked->detour_tiles.empty()) return route::WalkTile{};
        return route::ReadWalkTile(baked->detour_tiles.front(), agent->info.areas);
      });
}

KeyBuilder StartKey(std::string_view name, const Walker& walker) {
  KeyBuilder key;
  key.Add(name).Add(WholeWorldKey(*walker.world)).Add(walker.agent->info.name);
  return key;
}

absl::Status AboutItem(const absl::Status& status, std::string_view items, size_t index) {
  return {status.code(), fmt::format("{}[{}]: {}", items, index, std::string(status.message()))};
}

absl::StatusOr<Step<NavPath>> PathStepFor(const Walker& walker, const PathQuery& query) {
  KeyBuilder key = StartKey("path", walker);
  TERRANE_RETURN_IF_ERROR(AddPathEnd(*walker.world, query.from, key));
  TERRANE_RETURN_IF_ERROR(AddPathEnd(*walker.world, query.to, key));
  const double distance = Apart(query.from.at, query.to.at);
  if (const double limit = walker.layout.max_path_distance(); distance > limit) {
    return absl::InvalidArgumentError(fmt::format(
        "the ends of the path are {:.0f} m apart; allowed: {:.0f} m. Ask for it in stages", distance, limit));
  }
  if (!(query.detail_distance >= 0)) {
    return absl::InvalidArgumentError(
        fmt::format("detail_distance is {}; allowed: 0 m or more", query.detail_distance));
  }
  if (query.max_tiles < 0 || query.max_tiles > walker.layout.max_path_tiles()) {
    return absl::InvalidArgumentError(
        fmt::format("max_tiles is {}; allowed: 0 to {}", query.max_tiles, walker.layout.max_path_tiles()));
  }
  key.Add(query.detail_distance).Add(query.max_tiles);
  return MakeResumedStep<NavPath>(
      {.key = key.Finish(), .name = "path", .working_bytes = kSearchBytes}, [walker, query] {
        return std::make_unique<route::PathFinder>(NavSourceOf(walker), GuessSourceOf(walker), query);
      });
}

}  // namespace

Key CostDigest(const Walker& walker) {
  KeyBuilder key;
  for (const NavArea& area : walker.agent->info.areas) key.Add(area.cost);
  return key.Finish();
}

route::NavSource NavSourceOf(const Walker& walker) {
  return {walker.agent->info, walker.layout, [walker, costs = CostDigest(walker)](route::NavSquare square) {
            return WalkTileStep(walker, costs, square);
          }};
}

absl::Status AddPathEnd(const World& world, const PathEnd& end, KeyBuilder& key) {
  TERRANE_RETURN_IF_ERROR(world.info.grid.TileAt(end.at, 0).status());
  if (end.y && !(std::abs(*end.y) <= 2 * kMaxHeight)) {
    return absl::InvalidArgumentError(
        fmt::format("a place has the height {}; allowed: within {} m of 0", *end.y, 2 * kMaxHeight));
  }
  key.Add(end.at.x).Add(end.at.z).Add(end.y.has_value()).Add(end.y.value_or(0));
  return absl::OkStatus();
}

absl::StatusOr<Step<NavPath>> FindPathStep(const WorldPtr& world, const PathQuery& query,
                                           std::string_view agent) {
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  return PathStepFor(walker, query);
}

absl::StatusOr<Step<NavPaths>> FindPathsStep(const WorldPtr& world, std::span<const PathQuery> queries,
                                             std::string_view agent) {
  TERRANE_RETURN_IF_ERROR(CheckBatch(queries.size(), kMaxPaths, "paths"));
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  std::vector<Step<NavPath>> steps;
  double distance = 0;
  for (const PathQuery& query : queries) {
    absl::StatusOr<Step<NavPath>> step = PathStepFor(walker, query);
    if (!step.ok()) return AboutItem(step.status(), "paths", steps.size());
    steps.push_back(*std::move(step));
    distance += Apart(query.from.at, query.to.at);
  }
  if (const double limit = 2 * walker.layout.max_path_distance(); distance > limit) {
    return absl::InvalidArgumentError(
        fmt::format("the paths' ends are {:.0f} m apart in all; allowed: {:.0f} m", distance, limit));
  }
  // Each holds the tiles that it has searched until it ends.
  constexpr int kPathsAtOnce = 2;
  return GatherStep<NavPaths>("paths", std::move(steps), kPathsAtOnce,
                              [](const NavPath& path, NavPaths& all) { all.paths.push_back(path); });
}

absl::StatusOr<Step<WalkablePlaces>> FindWalkableStep(const WorldPtr& world, std::span<const PathEnd> places,
                                                      double within, std::string_view agent) {
  TERRANE_RETURN_IF_ERROR(CheckBatch(places.size(), kMaxWalkablePlaces, "places"));
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  if (within == 0) within = walker.layout.tile_width;
  TERRANE_RETURN_IF_ERROR(CheckWithin(within, kFurthestWalkable * walker.layout.tile_width));
  std::vector<Step<Walkable>> steps;
  for (const PathEnd& place : places) {
    KeyBuilder key = StartKey("walkable", walker);
    if (const absl::Status status = AddPathEnd(*world, place, key); !status.ok())
      return AboutItem(status, "places", steps.size());
    steps.push_back(MakeStep<Walkable>(
        {.key = key.Add(within).Finish(), .name = "walkable"}, [walker, place, within](StepContext& context) {
          route::WalkMap map(NavSourceOf(walker));
          const std::optional<route::Foothold> nearest = map.Nearest(place, within, context);
          return nearest ? Walkable{nearest->WithHeight()} : Walkable{};
        }));
  }
  constexpr int kPlacesAtOnce = 4;
  return GatherStep<WalkablePlaces>(
      "walkable_places", std::move(steps), kPlacesAtOnce,
      [](const Walkable& place, WalkablePlaces& all) { all.places.push_back(place); });
}

absl::StatusOr<Step<PathPoints>> RandomPointsStep(const WorldPtr& world, const RandomPointsQuery& query,
                                                  std::string_view agent) {
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  KeyBuilder key = StartKey("random_points", walker);
  TERRANE_RETURN_IF_ERROR(AddPathEnd(*world, query.from, key));
  TERRANE_RETURN_IF_ERROR(CheckWithin(query.within, kFurthestRandomPoint * walker.layout.tile_width));
  if (query.count < 1 || query.count > kMaxRandomPoints) {
    return absl::InvalidArgumentError(
        fmt::format("count is {}; allowed: 1 to {}", query.count, kMaxRandomPoints));
  }
  key.Add(query.within).Add(query.count).Add(query.seed);
  return MakeResumedStep<PathPoints>(
      {.key = key.Finish(), .name = "random_points", .working_bytes = kSearchBytes},
      [walker, query] { return std::make_unique<route::RandomPoints>(NavSourceOf(walker), query); });
}

}  // namespace terrane
