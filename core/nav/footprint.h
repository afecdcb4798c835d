#pragma once

#include <array>

#include "core/feature/slab.h"
#include "core/tile/grid.h"
#include "core/tile/obstacle.h"

namespace terrane {

// What an obstacle or a slab covers on the map: a disc, or a convex shape with four corners. Every length is
// in cells, and a `margin` grows the shape by that much in every direction.
class Footprint {
 public:
  // Shapes that come no further than this into a cell are not in it, so that rounding decides nothing.
  static constexpr double kSlack = 1e-3;

  Footprint(const Obstacle& obstacle, double cell_size);
  Footprint(const Slab& slab, double cell_size);

  Rect Bounds(double margin) const;
  // The cells of one row that it overlaps, however thin it is.
  Rect Row(int64_t z, double margin) const;
  bool Overlaps(const Rect& cells, double margin) const;

  template <class Visit>
  void ForEachCell(const Rect& within, double margin, Visit visit) const {
    const Rect rows = Bounds(margin).Overlap(within);
    for (int64_t z = rows.z; z < rows.end_z(); ++z) ForEachPoint(Row(z, margin).Overlap(within), visit);
  }

  // REQUIRES: the line between the two points does not pass through it.
  double DistanceTo(Point from, Point to) const;

 private:
  std::array<Point, 4> corners_;  // Anticlockwise from above. A disc has only the first.
  int corner_count_ = 4;
  double radius_ = 0;
};

}  // namespace terrane
