// The shortest line through a row of gates, by the funnel algorithm of Lee and Preparata (1984).
#pragma once

#include <span>
#include <vector>

#include "core/base/math.h"
#include "core/tile/address.h"
#include "core/tile/points.h"

namespace terrane::route {

// Twice the triangle's area. It is positive if the corners run as a Detour polygon's do.
inline double Sweep(Point a, Point b, Point c) {
  return (c.x - a.x) * (b.z - a.z) - (b.x - a.x) * (c.z - a.z);
}

// The edge through which a way leaves a polygon, with its corners in the polygon's own order.
struct Gate {
  Point left;
  Point right;

  Point NearestTo(Point point) const;
};

// `from`, the place where the line crosses each gate, and `to`.
std::vector<Point> PullTaut(Point from, std::span<const Gate> gates, Point to);

}  // namespace terrane::route
