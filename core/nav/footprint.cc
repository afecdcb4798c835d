#include "core/nav/footprint.h"

#include <algorithm>
#include <cmath>

#include "core/base/math.h"

namespace terrane {
namespace {

double DistanceToLine(Point point, Point from, Point to) {
  const Point run{to.x - from.x, to.z - from.z};
  const Point offset{point.x - from.x, point.z - from.z};
  const double t = std::clamp(
      (offset.x * run.x + offset.z * run.z) / std::max(run.x * run.x + run.z * run.z, 1e-12), 0.0, 1.0);
  return Length(offset.x - t * run.x, offset.z - t * run.z);
}

}  // namespace

Footprint::Footprint(const Obstacle& obstacle, double cell_size) {
  const Point center{obstacle.x / cell_size, obstacle.z / cell_size};
  if (obstacle.shape != Obstacle::Shape::kBox) {
    corners_[0] = center;
    corner_count_ = 1;
    radius_ = obstacle.half_x / cell_size;
    return;
  }
  const double cosine = CosDegrees(obstacle.yaw);
  const double sine = SinDegrees(obstacle.yaw);
  for (int i = 0; i < 4; ++i) {
    const double x = (i < 2 ? -obstacle.half_x : obstacle.half_x) / cell_size;
    const double z = (i % 3 == 0 ? -obstacle.half_z : obstacle.half_z) / cell_size;
    corners_[i] = {center.x + x * cosine - z * sine, center.z + x * sine + z * cosine};
  }
}

Footprint::Footprint(const Slab& slab, double cell_size) {
  for (int i = 0; i < 4; ++i) corners_[i] = {slab.corners[i].x / cell_size, slab.corners[i].z / cell_size};
}

Rect Footprint::Bounds(double margin) const {
  Box box{corners_[0], corners_[0]};
  for (int i = 1; i < corner_count_; ++i) box = box.Union({corners_[i], corners_[i]});
  box = box.Grown(radius_ + margin);
  return Rect::Spanning(FloorToInt(box.min.x), FloorToInt(box.min.z), FloorToInt(box.max.x),
                        FloorToInt(box.max.z));
}

// The grown shape's outline is an arc around each corner, and each side moved outwards.
Rect Footprint::Row(int64_t z, double margin) const {
  const double reach = radius_ + margin;
  const double north = static_cast<double>(z) + kSlack;
  const double south = static_cast<double>(z + 1) - kSlack;
  double west = kInfinity;
  double east = -kInfinity;
  const auto include = [&](double x, double half_width) {
    west = std::min(west, x - half_width);
    east = std::max(east, x + half_width);
  };
  for (int i = 0; i < corner_count_; ++i) {
    const Point from = corners_[i];
    if (const double away = std::max({north - from.z, from.z - south, 0.0}); away <= reach)
      include(from.x, std::sqrt(reach * reach - away * away));
    const Point to = corners_[(i + 1) % corner_count_];
    const Point run{to.x - from.x, to.z - from.z};
    if (run.z == 0) continue;
    const double outwards = reach / Length(run.x, run.z);
    for (const double line : {north, south}) {
      const double t = (line - from.z - run.x * outwards) / run.z;
      if (t >= 0 && t <= 1) include(from.x - run.z * outwards + t * run.x, 0);
    }
  }
  if (west > east) return {};
  return Rect::Spanning(FloorToInt(west + kSlack), z, CeilToInt(east - kSlack) - 1, z);
}

bool Footprint::Overlaps(const Rect& cells, double margin) const {
  const Rect rows = Bounds(margin).Overlap(cells);
  for (int64_t z = rows.z; z < rows.end_z(); ++z) {
    if (!Row(z, margin).Overlap(cells).empty()) return true;
  }
  return false;
}

double Footprint::DistanceTo(Point from, Point to) const {
  double nearest = kInfinity;
  for (int i = 0; i < corner_count_; ++i) {
    nearest = std::min(nearest, DistanceToLine(corners_[i], from, to));
    if (corner_count_ == 1) break;
    for (const Point end : {from, to})
      nearest = std::min(nearest, DistanceToLine(end, corners_[i], corners_[(i + 1) % corner_count_]));
  }
  return nearest - radius_;
}

}  // namespace terrane
