#pragma once

#include <span>

#include "core/water/drawn_water.h"
#include "core/water/river_graph.h"

namespace terrane {

// Metres from a vertex within which others can change what becomes of it.
inline float RerouteReach(const DrawnWater& water) { return 6 * water.margin; }

// `beside` has one for each vertex.
void Reroute(const DrawnWater& water, std::span<const DrawnWater::Beside> beside, RiverGraph& graph);

}  // namespace terrane
