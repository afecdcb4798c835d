#pragma once

#include "client/cli/map/canvas.h"
#include "client/cli/map/layers.h"

namespace terrane::map {

// Generated roads as lines and settlements as marks, where pixels are too large for the ground to show them.
void DrawSettlements(const Layers& layers, Canvas& canvas);

}  // namespace terrane::map
