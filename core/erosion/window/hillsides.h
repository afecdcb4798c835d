// What the sides of a window's new valleys are like, from its rock, its ice and the slopes that it has
// already.
#pragma once

#include "core/erosion/window/window.h"

namespace terrane {

struct Hillsides {
  Grid<float> rise;     // Metres that they climb in one sample.
  Grid<float> lift;     // Metres that the ground between them rises, so that it keeps its bulk.
  Grid<float> ceiling;  // The lifted ground, with room for its crests to grow sharp.
  Grid<float> length;   // Metres. Gullies much closer together than this stay shallow,
  Grid<float> depth;    // and the smallest have this share of their depth.
  Grid<float> loose;    // 0 on a summit of the recipe, which must stay where it is, and 1 away from them.
};

// 0 in lowland and 1 in mountains.
constexpr float Mountainous(float rugged) { return SmoothStep(0.1f, 0.5f, rugged); }

// `gradients` are those of the window's heights, and `slopes` the same softened.
Hillsides HillsidesOf(const ErosionModel& model, const Window& window, const Grid<float>& gradients,
                      const Grid<float>& slopes);

}  // namespace terrane
