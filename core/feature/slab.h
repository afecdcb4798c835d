// A slab is what can be walked on above the ground: a floor, a ramp, or one length of a bridge's deck.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/tile/address.h"

namespace terrane {

// A solid with four upright sides, and an underside `thickness` below its top. The top is the triangles of
// corners 0, 1, 2 and 0, 2, 3.
struct Slab {
  std::array<Point, 4> corners;  // Convex, and anticlockwise from above, as north-west and then south-west.
  std::array<float, 4> tops{};   // The height at each.
  float thickness = 0;
  bool is_road = false;  // Whether navigation gives it the road's area type.

  Box Bounds() const;
};

// The same slab, measured from `corner`.
inline Slab Moved(Slab slab, Point corner) {
  for (Point& point : slab.corners) point = {point.x - corner.x, point.z - corner.z};
  return slab;
}

// A deck `width` wide along a line, level from side to side, with a height for each point. Its slabs meet
// edge to edge. REQUIRES: there are at least two points, and none is the same as the one before.
std::vector<Slab> RoadDeck(std::span<const Point> points, std::span<const float> tops, double width,
                           float thickness);

}  // namespace terrane
