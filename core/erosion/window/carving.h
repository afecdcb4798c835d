// Generator 2's valleys below the top level. They are found as lines that run between the samples, and their
// sides climb from those lines in every direction alike, so neither knows of the lattice.
#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

// In place of ErodeWindow. REQUIRES: the window's corner is even, and 4 divides its side.
ErodedWindow CarveValleys(const ErosionModel& model, Window window);

}  // namespace terrane
