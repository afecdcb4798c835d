// What another recipe would change under a world's edits.
#pragma once

#include <cstdint>
#include <vector>

#include "core/pipeline/world.h"

namespace terrane {

// In one tile, of what the recipes and the kept areas give. Rises are at its samples.
struct RecipeShift {
  Grid<float> ground_rise;
  Grid<float> depth_rise;
  std::vector<uint64_t> lost_instances;  // In order.
};

inline size_t ByteSize(const RecipeShift& shift) {
  return 2 * ByteSize(shift.ground_rise) + shift.lost_instances.size() * sizeof(uint64_t);
}

// `tile` is of LOD 0 in `before`. Instances are compared only if that is asked for and the two have one grid.
Step<RecipeShift> RecipeShiftStep(const WorldPtr& before, const WorldPtr& after, const TileAddress& tile,
                                  bool with_instances);

}  // namespace terrane
