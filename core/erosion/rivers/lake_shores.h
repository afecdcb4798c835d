#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/erosion/erosion_model.h"

namespace terrane {

// Points in lakes near a region, by their lake's level and in halves of a node: the nodes themselves, and the
// middle of each square of four.
using NearLakes = std::map<float, std::vector<std::pair<int64_t, int64_t>>>;

// None above the river level.
NearLakes LakesNear(const ErosionPtr& model, const Region& region, StepContext& context);

// Whether ground that has risen over a lake's node is cut back under the water. The cut is round, so it suits
// only ground that is still to be eroded.
enum class Beds { kCut, kLeft };

// Raises `water` to each lake's level around its nodes. Wherever finer erosion has notched the ground that
// holds a lake in, raises `heights` into a low rim, so that no lake ends in a wall of water.
void CloseShores(const ErosionModel& model, const NearLakes& lakes, const Region& region, Beds beds,
                 Grid<float>& heights, Grid<float>& water);

}  // namespace terrane
