// The eikonal equation, by one sweep each way (Zhao, 2005). A sample is reached from anywhere on the row
// before.
#include "core/erosion/window/climb.h"

#include "core/erosion/neighbours.h"
#include "core/erosion/sample_loops.h"

namespace terrane {
namespace {

void SweepRows(const Grid<float>& rises, Grid<float>& heights) {
  Vectorized([side = ptrdiff_t{heights.width()}, height = heights.data(), rise = rises.data()] {
    const auto climb = [=](ptrdiff_t row, ptrdiff_t from) {
      TERRANE_INDEPENDENT_LOOP
      for (ptrdiff_t i = 1; i < side - 1; ++i) {
        const float step = rise[row + i];
        const float straight = height[from + i];
        const float aside = Min(height[from + i - 1], height[from + i + 1]);
        // The fall along the row, up to what a diagonal way has.
        const float along = Clamp(straight - aside, 0, step * (1 / kDiagonal));
        const float reached = Min(straight, aside + along) + std::sqrt(step * step - along * along);
        height[row + i] = Min(height[row + i], reached);
      }
    };
    for (ptrdiff_t row = 1; row < side; ++row) climb(row * side, (row - 1) * side);
    for (ptrdiff_t row = side - 2; row >= 0; --row) climb(row * side, (row + 1) * side);
  });
}

Grid<float> Transposed(const Grid<float>& values) {
  Grid<float> result(values.rect());
  const ptrdiff_t side = values.width();
  const float* __restrict from = values.data();
  float* __restrict to = result.data();
  for (ptrdiff_t z = 0; z < side; z += 4) {
    for (ptrdiff_t x = 0; x < side; ++x) {
      for (ptrdiff_t k = 0; k < 4; ++k) to[x * side + z + k] = from[(z + k) * side + x];
    }
  }
  return result;
}

}  // namespace

void Climb(const Grid<float>& rises, Grid<float>& heights) {
  Grid<float> turned = Transposed(heights);
  SweepRows(rises, heights);
  SweepRows(Transposed(rises), turned);
  turned = Transposed(turned);
  ForEachIndex(heights.rect(), [&](size_t i) { heights[i] = Min(heights[i], turned[i]); });
}

}  // namespace terrane
