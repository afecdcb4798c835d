// A level's values at the samples of the next finer one.
#pragma once

#include "core/tile/grid.h"

namespace terrane {

// Catmull-Rom interpolation. `coarse` surrounds `fine` with a sample to spare.
Grid<float> Doubled(const Grid<float>& coarse, const Rect& fine);
// The same, but never below the samples around, so that it digs no pit.
Grid<float> DoubledWithoutDips(const Grid<float>& coarse, const Rect& fine);
// Each value for its square of 2 x 2. REQUIRES: the corner and sides of `fine` are even.
Grid<float> Repeated(const Grid<float>& coarse, const Rect& fine);

}  // namespace terrane
