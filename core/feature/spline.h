#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/recipe/section.h"
#include "core/tile/region.h"

namespace terrane {

// Calls visit(sample's index, share of the way along, metres away) for the samples within `reach` metres of
// the straight line between two points.
template <class Visit>
void ForEachNearSegment(Point from, Point to, const Region& region, double reach, Visit visit) {
  const Point run{to.x - from.x, to.z - from.z};
  const double inverse = 1 / std::max(run.x * run.x + run.z * run.z, 1e-12);
  ForEachPoint(region.Within(Box::Spanning(from, to).Grown(reach)).rect, [&](int64_t x, int64_t z) {
    const Point offset{region.Metres(x) - from.x, region.Metres(z) - from.z};
    const double t = std::clamp((offset.x * run.x + offset.z * run.z) * inverse, 0.0, 1.0);
    const double distance = Length(offset.x - t * run.x, offset.z - t * run.z);
    const auto index = static_cast<size_t>((z - region.rect.z) * region.rect.width + x - region.rect.x);
    if (distance <= reach) visit(index, static_cast<float>(t), static_cast<float>(distance));
  });
}

// The shares of the way from `a` to `b` between which the segment is in the half-open square.
std::optional<std::pair<double, double>> ClipSegment(Point a, Point b, const Box& square);

// A smooth line on the map (a centripetal Catmull-Rom spline), cut into short straight segments.
class Spline {
 public:
  // Reads `points` as [x, z] or [x, y, z]. `step` is about how many metres long a segment should be.
  // Null if they are absent or wrong.
  static std::shared_ptr<const Spline> Read(Section& section, double step,
                                            std::string_view otherwise = kRequired);
  // The line through these vertices, as they are. REQUIRES: there are at least two.
  static std::shared_ptr<const Spline> Through(std::vector<Point> vertices);

  const std::vector<Point>& vertices() const { return vertices_; }
  // For each vertex if the points gave heights; otherwise empty.
  const std::vector<float>& heights() const { return heights_; }
  const Box& bounds() const { return bounds_; }
  // No segment is longer.
  double step() const { return step_; }

  // The first vertex of each segment that may come into `box`, in order.
  std::vector<size_t> SegmentsNear(const Box& box) const;

  // Metres from each sample to the line; infinite beyond `reach`.
  Grid<float> Distances(const Region& region, double reach) const;

 private:
  std::shared_ptr<const Spline> Measured() &&;
  Box BoundsOf(size_t segment) const { return Box::Spanning(vertices_[segment], vertices_[segment + 1]); }

  std::vector<Point> vertices_;
  std::vector<float> heights_;
  Box bounds_;
  double step_ = 0;
};

// The step that the spline of a path or river is cut to.
inline double PathStep(double width) { return std::max(width, 2.0); }

}  // namespace terrane
