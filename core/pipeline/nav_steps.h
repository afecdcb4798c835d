// The steps for navigation. Each fails at once for an address that GridSpec::Check refuses or that is not at
// LOD 0, and with NotFound for an unknown agent. An empty name means the world's first agent.
#pragma once

#include <span>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/address.h"
#include "core/tile/mesh_tile.h"
#include "core/tile/nav_tile.h"
#include "core/tile/ways.h"

namespace terrane {

// Metres around a tile whose ground and obstacles these steps read, for any agent.
double NavMargin(const World& world);

// The tile as baked, whatever the origin: pass it through PlaceNavTile.
absl::StatusOr<Step<NavTile>> NavStep(const WorldPtr& world, const TileAddress& tile, std::string_view agent);

// What the navmesh is baked from, with a border wide enough for a tiled Recast bake.
absl::StatusOr<Step<GeometryTile>> NavGeometryStep(const WorldPtr& world, const TileAddress& tile,
                                                   std::string_view agent);

// These answer the calls of navigation_service.proto, and fail at once as it says.
absl::StatusOr<Step<NavPath>> FindPathStep(const WorldPtr& world, const PathQuery& query,
                                           std::string_view agent);
inline absl::StatusOr<Step<NavPath>> FindPathStep(const WorldPtr& world, const PathEnd& start,
                                                  const PathEnd& goal, std::string_view agent) {
  return FindPathStep(world, {start, goal}, agent);
}
absl::StatusOr<Step<NavPaths>> FindPathsStep(const WorldPtr& world, std::span<const PathQuery> queries,
                                             std::string_view agent);
absl::StatusOr<Step<WalkablePlaces>> FindWalkableStep(const WorldPtr& world, std::span<const PathEnd> places,
                                                      double within, std::string_view agent);
absl::StatusOr<Step<PathPoints>> RandomPointsStep(const WorldPtr& world, const RandomPointsQuery& query,
                                                  std::string_view agent);

}  // namespace terrane
