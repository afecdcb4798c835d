// Generator 2's top level. It is eroded on a warped copy of its lattice, and the change is brought back, so
// that the largest valleys run any way.
#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

// In place of ErodeWindow.
ErodedWindow ErodeBent(const ErosionModel& model, Window window);

}  // namespace terrane
