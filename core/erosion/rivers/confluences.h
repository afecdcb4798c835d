#pragma once

#include <vector>

#include "core/water/river_graph.h"

namespace terrane {

// Each river is traced by itself, so one can cross another, or touch it at another level, before they join.
// This makes the lesser of the two end there, and drops the `reach` metres of it that followed. Returns the
// vertices that it linked anew. The river that one joins may then be above it, but not for `reach` metres.
std::vector<int> JoinWhereTheyMeet(RiverGraph& graph, float reach);

// The level that the traced river has `reach` metres below a vertex, or at its end.
float LevelFurtherOn(const RiverGraph& graph, int vertex, float reach);

}  // namespace terrane
