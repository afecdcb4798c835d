#pragma once

#include <vector>

#include "core/height/route.h"

namespace terrane {

// The heights that a drawn river takes its levels from, one for each vertex. They are the ground's, but keep
// to the surface of a lake, and under any natural river that comes near, so that it can join. `digest` is the
// river's. REQUIRES: its points give no heights.
std::vector<float> RiverFootings(const Route& route, const Key& digest, double cell_size, Scene& scene);

}  // namespace terrane
