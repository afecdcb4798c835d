#include "core/settlement/geometry.h"

namespace terrane::settle {
namespace {

bool HasSideClearOf(const Outline& own, const Outline& other) {
  for (size_t i = 0; i < own.size(); ++i) {
    const Point inward = Right(own[(i + 1) % own.size()] - own[i]);
    if (std::ranges::all_of(other, [&](Point corner) { return Dot(corner - own[i], inward) <= 0; }))
      return true;
  }
  return false;
}

}  // namespace

Box BoundsOf(std::span<const Point> points) {
  Box bounds = BoxAt(points.front());
  for (const Point point : points) bounds = bounds.Union(BoxAt(point));
  return bounds;
}

float Undulation(uint64_t seed, Point at, double wavelength) {
  // Turned, so that its lattice does not line up with the ground's.
  const Point cells = Point{0.8 * at.x + 0.6 * at.z, 0.8 * at.z - 0.6 * at.x} * (1 / wavelength);
  const int64_t x = FloorToInt(cells.x);
  const int64_t z = FloorToInt(cells.z);
  const float across = Ease(static_cast<float>(cells.x - static_cast<double>(x)));
  const auto row = [&](int64_t down) {
    return Lerp(UnitDraw(HashCell(seed, x, down), 0), UnitDraw(HashCell(seed, x + 1, down), 0), across);
  };
  return Lerp(row(z), row(z + 1), Ease(static_cast<float>(cells.z - static_cast<double>(z))));
}

Outline Rectangle(Point center, Point front, Point half) {
  const Point side = Right(front) * half.x;
  const Point ahead = front * half.z;
  return {center + ahead - side, center + ahead + side, center - ahead + side, center - ahead - side};
}

double Outside(const Outline& outline, Point at) {
  bool inside = true;
  double least = kInfinity;
  for (size_t i = 0; i < outline.size(); ++i) {
    const Point side = outline[i + 1 < outline.size() ? i + 1 : 0] - outline[i];
    const Point offset = at - outline[i];
    const Point gap =
        offset - side * std::clamp(Dot(offset, side) / std::max(Dot(side, side), 1e-12), 0.0, 1.0);
    least = std::min(least, Dot(gap, gap));
    inside = inside && Dot(offset, Right(side)) >= 0;
  }
  return inside ? -std::sqrt(least) : std::sqrt(least);
}

bool Overlap(const Outline& a, const Outline& b) { return !HasSideClearOf(a, b) && !HasSideClearOf(b, a); }

Outline Clipped(const Outline& outline, Point at, Point outward) {
  constexpr double kOnTheLine = 0.01;
  Outline kept;
  for (size_t i = 0; i < outline.size(); ++i) {
    const Point next = outline[(i + 1) % outline.size()];
    const double from = Dot(outline[i] - at, outward);
    const double to = Dot(next - at, outward);
    if (from <= kOnTheLine) kept.push_back(outline[i]);
    if (std::min(from, to) < -kOnTheLine && std::max(from, to) > kOnTheLine)
      kept.push_back(Between(outline[i], next, from / (from - to)));
  }
  return kept.size() < 3 ? Outline{} : kept;
}

double AreaOf(const Outline& outline) {
  double twice = 0;
  for (size_t i = 2; i < outline.size(); ++i)
    twice += Dot(outline[i] - outline[0], Right(outline[i - 1] - outline[0]));
  return twice / 2;
}

void Discs::Add(const Disc& disc) {
  cells_[HashCell(0, Cell(disc.at.x), Cell(disc.at.z))].push_back(disc);
  widest_ = std::max(widest_, disc.radius);
}

double Discs::Clearance(Point at, double limit) const {
  ForEachNear(Box::Around(at, limit),
              [&](const Disc& disc) { limit = std::min(limit, Apart(at, disc.at) - disc.radius); });
  return limit;
}

bool Discs::Touch(const Outline& outline) const {
  const Box bounds = BoundsOf(outline);
  bool touches = false;
  ForEachNear(bounds, [&](const Disc& disc) {
    touches = touches ||
              (bounds.Touches(Box::Around(disc.at, disc.radius)) && Outside(outline, disc.at) < disc.radius);
  });
  return touches;
}

}  // namespace terrane::settle
