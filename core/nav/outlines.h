// The second stage of a bake: the lines between areas, on the corners of cells.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/mesh/lattice.h"
#include "core/nav/walk_grid.h"

namespace terrane {

// No polygon edge on an outline or a border is longer than about this many nav cells. Detour measures routes
// between the midpoints of edges, so long ones make it choose badly.
inline constexpr int kLongestEdge = 32;

// A line with one area on each side. It meets others only at its ends.
struct Outline {
  static constexpr int kNoSeam = -1;

  std::vector<LatticePoint> points;  // A ring repeats its first point at the end.
  uint8_t left = 0;
  uint8_t right = 0;
  bool is_free_ring = false;  // It meets nothing, so its ends may move too.
  int beyond = kNoSeam;       // For a seam, the sheet that has the same line, and goes on from it.
};

struct Outlines {
  std::vector<Outline> lines;
  // Where the area changes on either side of the square's border, and at regular steps. The neighbouring
  // square finds the same points, so polygons meet corner to corner.
  std::vector<LatticePoint> border_points;
};

// Follows the edges of cells exactly.
Outlines TraceOutlines(const WalkGrid& grid);

// Drops points while each line stays within about a cell of its course. No line comes to touch another, so
// what was connected stays so. Walkable ground never comes to overlap a solid cell, nor within the agent's
// radius of an obstacle. Both sheets keep the same points of a seam.
void SimplifyOutlines(std::span<const WalkGrid> grids, std::span<Outlines> outlines);

}  // namespace terrane
