#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "core/height/canvas.h"
#include "core/height/road_course.h"
#include "core/height/road_survey.h"

namespace terrane {

// What a road's earthworks are made from.
struct RoadPlan {
  std::function<float(size_t vertex)> level;
  // Null for a road that was never surveyed, and so spares nothing.
  std::function<std::span<const SparedRow>(size_t stretch)> spared;
};

// Cuts and fills `ground`, which covers the region, to the road's levels. It changes no bed under water and
// no earlier road, and leaves a rim beside water, so it neither dams nor drains any.
Patch Earthworks(const RoadCourse& course, const RoadPlan& plan, const Ground& ground, const Region& region);

}  // namespace terrane
