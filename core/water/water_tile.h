#pragma once

#include <optional>
#include <vector>

#include "core/field/ground.h"
#include "core/tile/tile_data.h"

namespace terrane {

// The water of one tile, from its ground and the rivers that pass near it.
WaterTile MakeWaterTile(const Region& tile, const Ground& ground, std::optional<float> sea_level,
                        const std::vector<RiverCourse>& courses);

// Takes out the stretches of line that edits have buried, or drowned in a pond. `natural` is the ground
// without them.
void DropCoveredLines(const Region& tile, const Ground& natural, const Ground& edited, WaterTile& water);

}  // namespace terrane
