// A deck carries a road over water that it cannot ford, and on until its earthworks have risen to meet it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "core/height/road_grade.h"

namespace terrane {

// The height of the top at each end of one segment.
struct DeckTops {
  float from = 0;
  float to = 0;
};
using DeckLookup = std::function<std::optional<DeckTops>(size_t segment)>;

// The land once the road has been laid, and all that comes after it. Later layers may have drawn water across
// it.
struct FinishedLand {
  std::function<const Station&(size_t segment)> water;
  std::function<float(size_t vertex)> ground;
};

// None if the segment lies on the ground.
std::optional<DeckTops> DeckOf(const RoadCourse& course, RoadGrade& grade, const FinishedLand& land,
                               size_t segment);

// The whole of each of the road's bridges that may touch the box, within its `where`.
Features BridgesNear(const Feature& road, const DeckLookup& decks, const Box& box, double cell_size,
                     StepContext& context);

}  // namespace terrane
