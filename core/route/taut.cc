#include "core/route/taut.h"

#include <algorithm>

namespace terrane::route {
namespace {

constexpr double kTouching = 1e-4;  // Metres.

// Where the line from `from` to `to` meets the gate, or the place nearest to `last` if it runs along it.
Point CrossingOf(const Gate& gate, Point from, Point to, Point last) {
  const double left = Sweep(from, to, gate.left);
  const double right = Sweep(from, to, gate.right);
  if (std::abs(left - right) <= kTouching * Apart(from, to)) return gate.NearestTo(last);
  return Between(gate.left, gate.right, std::clamp(left / (left - right), 0.0, 1.0));
}

struct Bend {
  size_t gate;  // One past the last, for the goal.
  Point at;
};

// The first place at which a line from `apex` bends, on its way through the gates from `first` on.
Bend NextBend(Point apex, std::span<const Gate> gates, size_t first, Point to) {
  // A gate that holds the apex has no sides.
  while (first < gates.size() && Apart(gates[first].NearestTo(apex), apex) < kTouching) ++first;
  if (first == gates.size()) return {first, to};
  Bend left{first, gates[first].left};
  Bend right{first, gates[first].right};
  for (size_t i = first + 1; i <= gates.size(); ++i) {
    const Gate gate = i < gates.size() ? gates[i] : Gate{to, to};
    if (Sweep(apex, right.at, gate.right) <= 0) {
      if (Sweep(apex, left.at, gate.right) < 0) return left;
      right = {i, gate.right};
    }
    if (Sweep(apex, left.at, gate.left) >= 0) {
      if (Sweep(apex, right.at, gate.left) > 0) return right;
      left = {i, gate.left};
    }
  }
  return {gates.size(), to};
}

}  // namespace

Point Gate::NearestTo(Point point) const {
  const Point run{right.x - left.x, right.z - left.z};
  const double along = (point.x - left.x) * run.x + (point.z - left.z) * run.z;
  return Between(left, right, std::clamp(along / std::max(run.x * run.x + run.z * run.z, 1e-18), 0.0, 1.0));
}

std::vector<Point> PullTaut(Point from, std::span<const Gate> gates, Point to) {
  std::vector<Point> line;
  line.reserve(gates.size() + 2);
  line.push_back(from);
  for (size_t next = 0; next <= gates.size(); ++next) {
    const Point apex = line.back();
    const Bend bend = NextBend(apex, gates, next, to);
    for (; next < bend.gate; ++next) line.push_back(CrossingOf(gates[next], apex, bend.at, line.back()));
    line.push_back(bend.at);
  }
  return line;
}

}  // namespace terrane::route
