#pragma once

#include <span>

#include "core/erosion/erosion_model.h"

namespace terrane {

// The eroded ground with its cliffs and lakes, before its beaches are planed and the `rivers` cut. It always
// has a grid of water. `base`, if given, gets the heights from before erosion.
Ground UncutGround(const ErosionPtr& model, const Region& region, StepContext& context,
                   std::span<const RiverCourse> rivers = {}, Grid<float>* base = nullptr);

}  // namespace terrane
