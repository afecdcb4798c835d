// Exact geometry on integer coordinates from 0 to kMaxLatticeCoordinate.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/math.h"
#include "core/tile/grid.h"

namespace terrane {

// Keeps the in-circle test within 64 bits.
inline constexpr int kMaxLatticeCoordinate = 1 << 15;

struct LatticePoint {
  int x = 0;
  int z = 0;

  friend constexpr auto operator<=>(const LatticePoint&, const LatticePoint&) = default;
  friend constexpr LatticePoint operator+(LatticePoint a, LatticePoint b) { return {a.x + b.x, a.z + b.z}; }
};

// Twice the area of the triangle: positive if it faces up, which puts c to the left of a -> b seen from
// above.
constexpr int64_t Turn(LatticePoint a, LatticePoint b, LatticePoint c) {
  return int64_t{b.z - a.z} * (c.x - a.x) - int64_t{b.x - a.x} * (c.z - a.z);
}

constexpr int64_t SquaredDistance(LatticePoint a, LatticePoint b) {
  return int64_t{b.x - a.x} * (b.x - a.x) + int64_t{b.z - a.z} * (b.z - a.z);
}

// A copy in which the point (x, z) has become (0, 0).
template <class T>
Grid<T> Rebased(const Grid<T>& grid, int64_t x, int64_t z) {
  Grid<T> moved({grid.rect().x - x, grid.rect().z - z, grid.width(), grid.height()});
  std::copy(grid.begin(), grid.end(), moved.begin());
  return moved;
}

// Calls visit(z, first_x, last_x) for each row of the points (x, z) * scale that lie in or on the triangle.
// REQUIRES: Turn(a, b, c) > 0.
template <class Visit>
void ForEachRowInTriangle(LatticePoint a, LatticePoint b, LatticePoint c, int scale, Visit visit) {
  const int last_z = std::max({a.z, b.z, c.z}) / scale;
  for (int z = (std::min({a.z, b.z, c.z}) + scale - 1) / scale; z <= last_z; ++z) {
    int64_t first_x = 0;
    int64_t last_x = kMaxLatticeCoordinate;
    const auto clip = [&](LatticePoint from, LatticePoint to) {
      const int64_t at_zero = Turn(from, to, {0, z * scale});
      const int64_t per_step = int64_t{to.z - from.z} * scale;
      if (per_step > 0) first_x = std::max(first_x, -FloorDiv(at_zero, per_step));
      if (per_step < 0) last_x = std::min(last_x, FloorDiv(at_zero, -per_step));
    };
    clip(a, b);
    clip(b, c);
    clip(c, a);
    if (first_x <= last_x) visit(z, static_cast<int>(first_x), static_cast<int>(last_x));
  }
}

}  // namespace terrane
