#include "core/feature/spline.h"
#include "core/tile/points.h"

#include <algorithm>
#include <array>
#include <limits>

namespace terrane {
namespace {

constexpr double kMaxPoints = 4096;
// A line longer than this many steps gets longer segments.
constexpr double kMaxSegments = 32768;

// Barry and Goldman's pyramid, a share `t` of the way from p[1] to p[2]. Knots spaced by the root of the
// distance keep the line from looping between uneven points.
Point CatmullRom(const std::array<Point, 4>& p, double t) {
  std::array<double, 4> knots{};
  for (size_t i = 1; i < 4; ++i) knots[i] = knots[i - 1] + std::sqrt(Apart(p[i - 1], p[i]));
  const double at = knots[1] + (knots[2] - knots[1]) * t;
  const auto mix = [&](Point a, Point b, size_t from, size_t to) {
    return Between(a, b, (at - knots[from]) / (knots[to] - knots[from]));
  };
  const Point middle = mix(p[1], p[2], 1, 2);
  return mix(mix(mix(p[0], p[1], 0, 1), middle, 0, 2), mix(middle, mix(p[2], p[3], 2, 3), 1, 3), 1, 2);
}

}  // namespace

std::optional<std::pair<double, double>> ClipSegment(Point a, Point b, const Box& square) {
  double enter = 0;
  double leave = 1;
  const auto narrow = [&](double from, double to, double low, double high) {
    if (from == to) return from >= low && from < high;
    const double at_low = (low - from) / (to - from);
    const double at_high = (high - from) / (to - from);
    enter = std::max(enter, std::min(at_low, at_high));
    leave = std::min(leave, std::max(at_low, at_high));
    return enter < leave;
  };
  if (!narrow(a.x, b.x, square.min.x, square.max.x) || !narrow(a.z, b.z, square.min.z, square.max.z))
    return std::nullopt;
  return std::pair(enter, leave);
}

std::shared_ptr<const Spline> Spline::Read(Section& section, double step, std::string_view otherwise) {
  const std::vector<std::vector<double>> rows = section.Rows(
      {"points", "Places that the line passes through: [x, z], or [x, y, z] to fix its height.", otherwise},
      {2, kMaxPoints}, {2, 3}, kCoordinates);
  if (rows.empty()) return nullptr;
  const bool has_heights = rows[0].size() == 3;
  std::vector<Point> points;
  std::vector<float> heights;
  double length = 0;
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows[0].size() || (has_heights && std::abs(row[1]) > kHeights.max)) {
      section.Refuse("points", "all [x, z], or all [x, y, z] with y from -16384 to 16384");
      return nullptr;
    }
    const Point point{row.front(), row.back()};
    if (!points.empty() && Apart(points.back(), point) < kLengths.min) continue;
    if (!points.empty()) length += Apart(points.back(), point);
    points.push_back(point);
    heights.push_back(has_heights ? static_cast<float>(row[1]) : 0);
  }
  if (points.size() < 2 || length > kLengths.max) {
    section.Refuse("points", "at least two different places, and at most 1e8 m of line");
    return nullptr;
  }

  Spline spline;
  step = std::max(step, length / kMaxSegments);
  for (size_t i = 0; i + 1 < points.size(); ++i) {
    const std::array<Point, 4> around{
        i > 0 ? points[i - 1] : Between(points[1], points[0], 2), points[i], points[i + 1],
        i + 2 < points.size() ? points[i + 2] : Between(points[i], points[i + 1], 2)};
    const int64_t pieces = CeilToInt(Apart(points[i], points[i + 1]) / step);
    for (int64_t piece = 0; piece < pieces; ++piece) {
      const double t = static_cast<double>(piece) / static_cast<double>(pieces);
      spline.vertices_.push_back(piece == 0 ? points[i] : CatmullRom(around, t));
      spline.heights_.push_back(Lerp(heights[i], heights[i + 1], static_cast<float>(t)));
    }
  }
  spline.vertices_.push_back(points.back());
  spline.heights_.push_back(heights.back());
  if (!has_heights) spline.heights_.clear();
  return std::move(spline).Measured();
}

std::shared_ptr<const Spline> Spline::Through(std::vector<Point> vertices) {
  Spline spline;
  spline.vertices_ = std::move(vertices);
  return std::move(spline).Measured();
}

std::shared_ptr<const Spline> Spline::Measured() && {
  bounds_ = BoundsOf(0);
  for (size_t i = 0; i + 1 < vertices_.size(); ++i) {
    bounds_ = bounds_.Union(BoundsOf(i));
    step_ = std::max(step_, Apart(vertices_[i], vertices_[i + 1]));
  }
  return std::make_shared<const Spline>(std::move(*this));
}

std::vector<size_t> Spline::SegmentsNear(const Box& box) const {
  std::vector<size_t> segments;
  for (size_t i = 0; i + 1 < vertices_.size(); ++i) {
    if (BoundsOf(i).Touches(box)) segments.push_back(i);
  }
  return segments;
}

Grid<float> Spline::Distances(const Region& region, double reach) const {
  Grid<float> nearest(region.rect, std::numeric_limits<float>::infinity());
  for (const size_t segment : SegmentsNear(region.Bounds().Grown(reach))) {
    ForEachNearSegment(
        vertices_[segment], vertices_[segment + 1], region, reach,
        [&](size_t index, float, float distance) { nearest[index] = Min(nearest[index], distance); });
  }
  return nearest;
}

}  // namespace terrane
