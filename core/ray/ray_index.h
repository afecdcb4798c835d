// The bounds by which rays skip empty space. They take one pass over a tile, and no sorting.
#pragma once

#include "core/tile/rays_tile.h"

namespace terrane {

// Level 0, 1 or 2 of a HeightPyramid has blocks of 1 << BlockShift(level) cells.
constexpr int BlockShift(int level) { return 2 * level + 2; }
constexpr int BlocksAcross(int cells, int shift) { return ((cells - 1) >> shift) + 1; }

// The level whose blocks list their shapes.
inline constexpr int kShapeLevel = 1;

// False for a tile that no server makes, such as one with a shape that is not finite.
bool CanBeIndexed(const RaysTile& tile);

// Fills in the tile's bounds and lists. REQUIRES: CanBeIndexed(tile).
void IndexForRays(RaysTile& tile);

}  // namespace terrane
