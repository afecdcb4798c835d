// Vectors, convex outlines and discs on the map.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/base/random.h"
#include "core/tile/address.h"
#include "core/tile/points.h"

namespace terrane::settle {

constexpr Point operator+(Point a, Point b) { return {a.x + b.x, a.z + b.z}; }
constexpr Point operator-(Point a, Point b) { return {a.x - b.x, a.z - b.z}; }
constexpr Point operator*(Point a, double scale) { return {a.x * scale, a.z * scale}; }
constexpr double Dot(Point a, Point b) { return a.x * b.x + a.z * b.z; }
// A quarter turn clockwise from above.
constexpr Point Right(Point way) { return {-way.z, way.x}; }
constexpr Box BoxAt(Point at) { return {at, at}; }
// East for no length.
inline Point Unit(Point way) {
  const double length = Length(way.x, way.z);
  return length > 0 ? way * (1 / length) : Point{1, 0};
}
inline Point Turned(Point way, double degrees) {
  return way * CosDegrees(degrees) + Right(way) * SinDegrees(degrees);
}
// Metres by which a point is on the side of `own`, of the line midway between that and `other`.
inline double InsideBorder(Point at, Point own, Point other) {
  return Dot(at - Between(own, other, 0.5), Unit(own - other));
}

// REQUIRES: there is a point.
Box BoundsOf(std::span<const Point> points);

// Smooth noise from 0 to 1.
float Undulation(uint64_t seed, Point at, double wavelength);

// Convex, and clockwise from above.
using Outline = std::vector<Point>;

// `half` is measured across `front`, and along it.
Outline Rectangle(Point center, Point front, Point half);
// Metres to the outline, or inside it minus the metres to its nearest side.
double Outside(const Outline& outline, Point at);
bool Overlap(const Outline& a, const Outline& b);
// The part that lies behind the line through `at` whose normal is `outward`.
Outline Clipped(const Outline& outline, Point at, Point outward);
double AreaOf(const Outline& outline);

struct Disc {
  Point at;
  double radius = 0;
  int tag = -1;
};

// Finds discs by place.
class Discs {
 public:
  void Add(const Disc& disc);

  // Visits at least those that touch the box, in an order that depends only on what was added.
  template <class Visit>
  void ForEachNear(const Box& box, Visit visit) const {
    const Box wide = box.Grown(widest_);
    ForEachPoint(Rect::Spanning(Cell(wide.min.x), Cell(wide.min.z), Cell(wide.max.x), Cell(wide.max.z)),
                 [&](int64_t x, int64_t z) {
                   const auto cell = cells_.find(HashCell(0, x, z));
                   if (cell == cells_.end()) return;
                   for (const Disc& disc : cell->second) visit(disc);
                 });
  }

  // Metres from a point to the edge of the nearest, up to `limit`.
  double Clearance(Point at, double limit) const;
  bool Touch(const Outline& outline) const;

 private:
  static int64_t Cell(double metres) { return FloorToInt(metres / 32); }

  std::unordered_map<uint64_t, std::vector<Disc>> cells_;
  double widest_ = 0;
};

}  // namespace terrane::settle
