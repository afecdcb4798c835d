// The steps for navigation. Each fails at once for an address that GridSpec::Check refuses or that is not at
// LOD 0, and with NotFound for an unknown agent. An empty name means the world's first agent.
#pragma once

#include <string_view>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/address.h"
#include "core/tile/mesh_tile.h"
#include "core/tile/nav_tile.h"

namespace terrane {

// Metres around a tile whose ground and obstacles these steps read, for any agent.
double NavMargin(const World& world);

// The tile as baked, whatever the origin: pass it through PlaceNavTile.
absl::StatusOr<Step<NavTile>> NavStep(const WorldPtr& world, const TileAddress& tile, std::string_view agent);

// What the navmesh is baked from, with a border wide enough for a tiled Recast bake.
absl::StatusOr<Step<GeometryTile>> NavGeometryStep(const WorldPtr& world, const TileAddress& tile,
                                                   std::string_view agent);

// A path in world metres. It searches a band along the straight line, and widens it until it finds a way,
// knows that there is none, or reaches the limit. InvalidArgument if the ends are too far apart.
absl::StatusOr<Step<NavPath>> FindPathStep(const WorldPtr& world, const PathEnd& start, const PathEnd& goal,
                                           std::string_view agent);

}  // namespace terrane
