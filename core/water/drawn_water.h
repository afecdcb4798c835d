// Natural rivers are traced before a lake or river is drawn over them, so the layer reroutes those that it
// meets: they come down to its level and end in it, and run out of a lake over its rim. Nothing changes past
// its margin.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/field/scene.h"

namespace terrane {

struct DrawnWater {
  // The water that is nearest to a place.
  struct Beside {
    float ashore = 0;  // Metres from its edge; negative in it. Past the margin, any greater number.
    float level = 0;
    RiverVertex line;  // Of a river, the next point of its line.
  };

  Key digest;
  Box bounds;          // Holds the margin.
  float shoulder = 0;  // Metres ashore within which the layer brings the ground to its water,
  float margin = 0;    // and within which it reroutes rivers.
  // A drawn river takes in those up to this wide, and lets none out. 0 for a lake.
  float widest = 0;
  std::function<Grid<float>(const Region&)> ashore;
  // The scene holds the ground below the layer. The region gives only the level of detail.
  std::function<std::vector<Beside>(Scene&, const Region&, std::span<const Point>)> beside;
};

using DrawnWaterPtr = std::shared_ptr<const DrawnWater>;

// The courses, which are from the ground of the scene below the layer, as the layer leaves them.
std::vector<RiverCourse> Rerouted(const DrawnWaterPtr& water, std::vector<RiverCourse> courses, Scene& below,
                                  const Region& region);

// Calls `paint` to lay the layer on the region of `ground`, and cuts the rivers into what it leaves.
void PaintAmongRivers(const DrawnWaterPtr& water, Scene& below, const Region& region, Ground& ground,
                      const std::function<void()>& paint);

}  // namespace terrane
