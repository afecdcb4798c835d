#pragma once

#include "core/tile/grid.h"

namespace terrane {

// Lowers each of `heights` to the least that any other reaches by climbing to it, in any direction, by
// `rises` metres a sample. Low lines thus become valleys with plane sides, which meet in sharp ridges.
// REQUIRES: the grids are square, with a side that 4 divides.
void Climb(const Grid<float>& rises, Grid<float>& heights);

}  // namespace terrane
