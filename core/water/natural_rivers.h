#pragma once

#include <functional>
#include <vector>

#include "core/field/ground.h"
#include "core/noise/noise_spec.h"

namespace terrane {

// The rivers and streams that erosion gave some ground, as the layers since have left them.
struct NaturalRivers {
  // Those whose channels may touch the region, as finely as its level needs. A course ends on a point of the
  // one that carries its water on, or in still water.
  std::function<std::vector<RiverCourse>(const Region&, StepContext&)> near;
  NoiseSpec banks;  // How their banks wander.
  float sea_level = kNoWater;
};

}  // namespace terrane
