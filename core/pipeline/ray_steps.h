// The steps behind rays.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/queries.h"
#include "core/tile/rays_tile.h"

namespace terrane {

// Fails at once for an address that GridSpec::Check refuses, or that is not at LOD 0.
absl::StatusOr<Step<RaysTile>> RaysStep(const WorldPtr& world, const TileAddress& tile);

// Nothing in a rays tile is higher.
struct RayCeiling {
  float height = 0;
};
inline size_t ByteSize(const RayCeiling&) { return 0; }

// Where nothing has been built it needs heights alone, so a ray high over a forest scatters no tree.
// REQUIRES: RaysStep takes the tile.
Step<RayCeiling> RayCeilingStep(const WorldPtr& world, const TileAddress& tile);

// Fails at once for a ray that CheckRay refuses, or for too many rays or tiles.
absl::StatusOr<Step<RayHits>> CastRaysStep(const WorldPtr& world, std::vector<Ray> rays);

}  // namespace terrane
