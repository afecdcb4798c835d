#include <array>
#include <bit>
#include <utility>

#include "core/nav/outlines.h"

namespace terrane {
namespace {

// East, south, west and north. Bit d of a corner's exits is set if an outline leaves it in direction d.
constexpr std::array<LatticePoint, 4> kSteps = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
constexpr uint8_t kExits = 15;
constexpr uint8_t kJunction = 16;
// The cell on the left when leaving a corner in each direction; the next direction's is on the right.
constexpr std::array<LatticePoint, 4> kLeftCells = {{{0, -1}, {0, 0}, {-1, 0}, {-1, -1}}};

Grid<uint8_t> FindExits(const WalkGrid& grid) {
  const int cells = grid.cells;
  Grid<uint8_t> corners({0, 0, cells + 1, cells + 1});
  for (int z = 0; z <= cells; ++z) {
    const uint8_t* north = &grid.areas.at(0, z - 1);
    const uint8_t* south = &grid.areas.at(0, z);
    uint8_t* row = &corners.at(0, z);
    for (int x = 0; x <= cells; ++x) {
      const uint8_t to_east = north[x] != south[x];
      const uint8_t to_south = south[x - 1] != south[x];
      const uint8_t to_west = north[x - 1] != south[x - 1];
      const uint8_t to_north = north[x - 1] != north[x];
      const uint8_t count = to_east + to_south + to_west + to_north;
      row[x] = to_east | to_south << 1 | to_west << 2 | to_north << 3 | (count > 2 ? kJunction : 0);
    }
  }
  return corners;
}

// Makes every corner on the border a junction whose only exit, if any, leads inwards.
std::vector<LatticePoint> CutAtBorder(const WalkGrid& grid, Grid<uint8_t>& corners) {
  const int cells = grid.cells;
  const int nav_cells = cells / grid.scale;
  const int pieces = (nav_cells + kLongestEdge - 1) / kLongestEdge;
  std::vector<LatticePoint> points;
  for (int inward = 0; inward < 4; ++inward) {
    const int line = inward < 2 ? 0 : cells;
    const int crossing = 1 << inward | 1 << (inward ^ 2);
    for (int along = 1; along < cells; ++along) {
      const LatticePoint point = inward % 2 == 0 ? LatticePoint{line, along} : LatticePoint{along, line};
      uint8_t& corner = corners.at(point.x, point.z);
      const bool is_regular = along % grid.scale == 0 && along / grid.scale * pieces % nav_cells < pieces;
      if ((corner & (crossing | kJunction)) != 0 || is_regular) points.push_back(point);
      corner = (corner & 1 << inward) | kJunction;
    }
  }
  for (const int z : {0, cells}) corners.at(0, z) = corners.at(cells, z) = kJunction;
  return points;
}

// Follows one line from `start` to a junction or back again, and uses up its exits.
Outline Follow(const WalkGrid& grid, LatticePoint start, Grid<uint8_t>& corners) {
  int direction = std::countr_zero(corners.at(start.x, start.z));
  const auto area_at = [&](LatticePoint offset) {
    return grid.areas.at(start.x + offset.x, start.z + offset.z);
  };
  Outline line{.left = area_at(kLeftCells[direction]),
               .right = area_at(kLeftCells[(direction + 1) % 4]),
               .is_free_ring = (corners.at(start.x, start.z) & kJunction) == 0};
  const LatticePoint second = start + kSteps[direction];
  if (const auto seam = grid.seams.find(std::minmax(start, second)); seam != grid.seams.end())
    line.beyond = seam->second;
  line.points.reserve(32);
  line.points.push_back(start);
  for (LatticePoint at = start;;) {
    corners.at(at.x, at.z) &= ~(1 << direction);
    at = {at.x + kSteps[direction].x, at.z + kSteps[direction].z};
    uint8_t& corner = corners.at(at.x, at.z);
    corner &= ~(1 << (direction ^ 2));
    if (corner == 0 || (corner & kJunction) != 0) {
      line.points.push_back(at);
      return line;
    }
    const bool turns = std::exchange(direction, std::countr_zero(corner)) != std::countr_zero(corner);
    if (turns || (direction % 2 == 0 ? at.x : at.z) % (kLongestEdge * grid.scale) == 0)
      line.points.push_back(at);
  }
}

}  // namespace

Outlines TraceOutlines(const WalkGrid& grid) {
  Grid<uint8_t> corners = FindExits(grid);
  for (const LatticePoint pin : grid.pins) corners.at(pin.x, pin.z) |= kJunction;
  Outlines outlines{.border_points = CutAtBorder(grid, corners)};
  // Lines between junctions come first. What is left are rings.
  for (const uint8_t least : {uint8_t{kJunction + 1}, uint8_t{1}}) {
    for (int z = 0; z <= grid.cells; ++z) {
      const uint8_t* row = &corners.at(0, z);
      uint8_t any = 0;  // Most rows have nothing left, which this finds many cells at a time.
      for (int x = 0, count = grid.cells + 1; x < count; ++x) any |= row[x];
      for (int x = 0; (any & kExits) != 0 && x <= grid.cells; ++x) {
        while (row[x] >= least && (row[x] & kExits) != 0)
          outlines.lines.push_back(Follow(grid, {x, z}, corners));
      }
    }
  }
  return outlines;
}

}  // namespace terrane
