// Where a window's valleys run. Each square of 2 x 2 samples is one *node*, the nodes are eroded as a window
// of their own, and the links that gather enough water become lines.
#pragma once

#include <vector>

#include "core/erosion/window/hillsides.h"
#include "core/erosion/window/window.h"

namespace terrane {

struct ValleyPoint {
  float x = 0;  // In samples from the window's corner.
  float z = 0;
  float height = 0;
};

// About two samples long.
struct ValleyLine {
  ValleyPoint from;
  ValleyPoint to;
  float area = 0;  // Square metres drained.
};

struct Valleys {
  std::vector<ValleyLine> lines;
  Grid<float> areas;  // Of the nodes. Empty if none could erode.
  // At each sample, the lowest of the eroded nodes around, which have filled their pits. Empty once rivers
  // are routed.
  Grid<float> silt;
};

// REQUIRES: the window's corner and side are even.
Valleys FindValleys(const ErosionModel& model, const Window& window, const Grid<float>& slopes,
                    const Hillsides& sides);

}  // namespace terrane
