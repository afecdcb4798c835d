#include "core/route/random_points.h"

#include <algorithm>

#include "core/base/random.h"

namespace terrane::route {
namespace {

using Outline = std::vector<Point>;

// A circle as a polygon that lies within it, and has 99.8% of its area.
Outline RingAround(Point middle, double radius) {
  constexpr int kCorners = 64;
  Outline ring;
  for (int i = 0; i <= kCorners; ++i) {
    const double degrees = 360.0 * i / kCorners;
    ring.push_back({middle.x + radius * SinDegrees(degrees), middle.z + radius * CosDegrees(degrees)});
  }
  return ring;
}

// The part of a convex outline that is within the ring, by Sutherland and Hodgman's method.
Outline Clipped(Outline outline, const Outline& ring) {
  for (size_t edge = 0; edge + 1 < ring.size() && !outline.empty(); ++edge) {
    Outline kept;
    for (size_t i = 0; i < outline.size(); ++i) {
      const Point next = outline[(i + 1) % outline.size()];
      const double here = Sweep(ring[edge], ring[edge + 1], outline[i]);
      const double there = Sweep(ring[edge], ring[edge + 1], next);
      if (here >= 0) kept.push_back(outline[i]);
      if ((here >= 0) != (there >= 0)) kept.push_back(Between(outline[i], next, here / (here - there)));
    }
    outline = std::move(kept);
  }
  return outline;
}

double Share(uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-53; }

}  // namespace

PathPoints RandomPoints::Resume(StepContext& context) {
  if (!flood_) {
    start_ = map_.Nearest(query_.from, map_.source().snap_distance(), context);
    if (!start_) return {};
    flood_.emplace(map_, *start_, query_.from.at, query_.within);
  }
  while (!flood_->ended()) {
    if (map_.Holds(map_.source().layout.max_path_tiles())) {
      context.Fail(absl::ResourceExhaustedError("the navmesh in this circle is too large; make it smaller"));
      return {};
    }
    if (!flood_->Spread(context)) return {};
  }
  return Draw();
}

// Lays all the triangles end to end by their areas, and then walks along them a second time with the draws
// in order, so that it need keep none.
PathPoints RandomPoints::Draw() const {
  const Outline ring = RingAround(query_.from.at, query_.within);
  const auto for_each_triangle = [&](auto visit) {
    Outline outline;
    for (const OpenTile& tile : map_.tiles()) {
      for (int polygon = 0; polygon < std::ssize(tile.mesh->polygons); ++polygon) {
        if (!flood_->Has(tile.PieceOf(polygon))) continue;
        outline.clear();
        double furthest = 0;
        for (int corner = 0; corner < tile.mesh->polygons[polygon].corner_count; ++corner) {
          outline.push_back(tile.World(tile.mesh->Corner(polygon, corner)));
          furthest = std::max(furthest, Apart(outline.back(), query_.from.at));
        }
        if (furthest > 0.99 * query_.within) outline = Clipped(std::move(outline), ring);
        for (size_t i = 2; i < outline.size(); ++i) {
          visit(Foothold{&tile, polygon, outline[0]}, outline[i - 1], outline[i],
                std::abs(Sweep(outline[0], outline[i - 1], outline[i])));
        }
      }
    }
  };
  double whole = 0;
  for_each_triangle([&](const Foothold&, Point, Point, double area) { whole += area; });

  std::vector<std::pair<double, int>> draws;
  draws.reserve(query_.count);
  for (int i = 0; i < query_.count; ++i) draws.emplace_back(whole * Share(SubSeed(query_.seed, i)), i);
  std::ranges::sort(draws, std::greater());
  // The start itself stands in if the circle is too small to reach the navmesh.
  PathPoints drawn{std::vector(draws.size(), start_->WithHeight())};
  double passed = 0;
  for_each_triangle([&](Foothold place, Point second, Point third, double area) {
    for (passed += area; !draws.empty() && draws.back().first < passed; draws.pop_back()) {
      const uint64_t dice = SubSeed(query_.seed, draws.back().second);
      const Point on_edge = Between(second, third, Share(SubSeed(dice, 0)));
      const Point at = Between(place.at, on_edge, std::sqrt(Share(SubSeed(dice, 1))));
      drawn.points[draws.back().second] = Foothold{place.tile, place.polygon, at}.WithHeight();
    }
  });
  return drawn;
}

}  // namespace terrane::route
