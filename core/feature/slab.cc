#include "core/feature/slab.h"

#include <algorithm>

#include "core/base/math.h"

namespace terrane {
namespace {

// One metre to the right of the way from `from` to `to`.
Point RightOf(Point from, Point to) {
  const double length = Length(to.x - from.x, to.z - from.z);
  return {(from.z - to.z) / length, (to.x - from.x) / length};
}

bool IsConvex(const std::array<Point, 4>& corners) {
  for (size_t i = 0; i < 4; ++i) {
    const Point a = corners[i];
    const Point b = corners[(i + 1) % 4];
    const Point c = corners[(i + 2) % 4];
    if ((b.z - a.z) * (c.x - b.x) <= (b.x - a.x) * (c.z - b.z)) return false;
  }
  return true;
}

}  // namespace

Box Slab::Bounds() const {
  return Box::Spanning(corners[0], corners[1]).Union(Box::Spanning(corners[2], corners[3]));
}

std::vector<Slab> RoadDeck(std::span<const Point> points, std::span<const float> tops, double width,
                           float thickness) {
  // From a point of the line to the deck's right edge, where the lengths before and after it meet.
  const auto mitre = [&](size_t i) {
    const Point before = i > 0 ? RightOf(points[i - 1], points[i]) : RightOf(points[0], points[1]);
    const Point after = i + 1 < points.size() ? RightOf(points[i], points[i + 1]) : before;
    const double scale = width / 2 / std::max(1 + before.x * after.x + before.z * after.z, 0.5);
    return Point{(before.x + after.x) * scale, (before.z + after.z) * scale};
  };
  const auto corners = [](Point from, Point from_side, Point to, Point to_side) {
    return std::array<Point, 4>{{{from.x - from_side.x, from.z - from_side.z},
                                 {from.x + from_side.x, from.z + from_side.z},
                                 {to.x + to_side.x, to.z + to_side.z},
                                 {to.x - to_side.x, to.z - to_side.z}}};
  };
  std::vector<Slab> slabs;
  for (size_t i = 0; i + 1 < points.size(); ++i) {
    Slab slab{corners(points[i], mitre(i), points[i + 1], mitre(i + 1)),
              {tops[i], tops[i], tops[i + 1], tops[i + 1]},
              thickness,
              /*is_road=*/true};
    if (!IsConvex(slab.corners)) {
      // The bend is tighter than the deck is wide. A rectangle overlaps its neighbours instead.
      const Point right = RightOf(points[i], points[i + 1]);
      const Point side{right.x * width / 2, right.z * width / 2};
      slab.corners = corners(points[i], side, points[i + 1], side);
    }
    slabs.push_back(slab);
  }
  return slabs;
}

}  // namespace terrane
