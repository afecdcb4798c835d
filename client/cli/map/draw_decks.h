#pragma once

#include "client/cli/map/canvas.h"
#include "client/cli/map/layers.h"
#include "client/cli/map/light.h"

namespace terrane::map {

// Bridges and platforms, with their shadows.
void DrawDecks(const Layers& layers, const Daylight& light, Canvas& canvas);

}  // namespace terrane::map
