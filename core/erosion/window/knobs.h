#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

// Before erosion: makes slopes and scoured rock uneven, in patches, as their joints and beds do.
void Roughen(const ErosionModel& model, Window& window);

}  // namespace terrane
