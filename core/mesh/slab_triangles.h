// Slabs as triangles. Their corners are relative to the tile's.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/feature/slab.h"
#include "core/tile/mesh_tile.h"

namespace terrane {

// The plane of one of the two triangles of a slab's top.
class SlabPlane {
 public:
  // `half` is 0 for the triangle with corner 1, and 1 for that with corner 3.
  SlabPlane(const Slab& slab, int half);

  float HeightAt(Point point) const {
    return static_cast<float>(height_ + (point.x - origin_.x) * rise_.x + (point.z - origin_.z) * rise_.z);
  }
  // Rise over run, straight uphill.
  double grade() const { return Length(rise_.x, rise_.z); }

 private:
  Point origin_;
  double height_;
  Point rise_;
};

// A slab's top, carried on beyond its edges.
class SlabTop {
 public:
  explicit SlabTop(const Slab& slab)
      : from_(slab.corners[0]), to_(slab.corners[2]), halves_{{{slab, 0}, {slab, 1}}} {}

  float HeightAt(Point point) const {
    const bool is_left = (to_.z - from_.z) * (point.x - from_.x) > (to_.x - from_.x) * (point.z - from_.z);
    return halves_[is_left ? 1 : 0].HeightAt(point);
  }
  double grade() const { return std::max(halves_[0].grade(), halves_[1].grade()); }

 private:
  Point from_;
  Point to_;
  std::array<SlabPlane, 2> halves_;
};

// A flat, convex piece of a slab's surface.
struct SlabFace {
  std::vector<std::array<float, 3>> corners;  // Anticlockwise from outside.
  std::array<float, 3> normal{};
  bool is_top = false;
};

// The parts of a slab's faces that lie in a square. Those of neighbouring squares join into a closed surface.
std::vector<SlabFace> FacesIn(const Slab& slab, const Box& square);

// These add a face after the triangles that are there. In a mesh, it is grey and has flat normals.
void AddFace(const SlabFace& face, GeometryTile& geometry);
void AddFace(const SlabFace& face, double tile_size, MeshTile& mesh);

}  // namespace terrane
