// The third stage of a bake: convex polygons that fill the walkable side of the outlines.
#pragma once

#include <vector>

#include "core/mesh/triangulation.h"
#include "core/nav/outlines.h"
#include "core/tile/detour_format.h"

namespace terrane {

// Lattice units in a nav cell. The fine units let detail vertices lie exactly on polygon edges.
inline constexpr int kUnitsPerCell = 128;

// An edge of a polygon that lies on a seam.
struct SeamEdge {
  int polygon = 0;
  int side = 0;
  int beyond = 0;  // The other sheet.
};

struct PolygonMesh {
  // Each triangle's tag is its polygon's index, or -1 where nobody walks. Polygon edges are fixed.
  Triangulation triangles;
  std::vector<detour::Polygon>
      polygons;  // Their vertices are the triangulation's, and their areas the grid's.
  std::vector<SeamEdge> seams;
};

// Open ground gets a vertex every `open_spacing` nav cells, which bounds the size of its polygons. There is
// also one at each of `more`, which are in lattice units and on no outline.
PolygonMesh BuildPolygons(const WalkGrid& grid, const Outlines& outlines, int open_spacing,
                          std::span<const LatticePoint> more = {});

}  // namespace terrane
