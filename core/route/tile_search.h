#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/route/walk_tile.h"

namespace terrane::route {

// Cheap ways over the polygons of one tile. It keeps its memory from one search to the next.
class TileSearch {
 public:
  // A polygon, and the corner at which the edge that a way leaves it by starts.
  struct Exit {
    int polygon = 0;
    int corner = 0;
  };

  explicit TileSearch(std::span<const NavArea> areas) : areas_(areas) {}

  // Finds a way from a place to every polygon of its piece. The tile must outlive the calls that follow.
  void Spread(const WalkTile& tile, int polygon, Point from) { Run(tile, polygon, from, -1, {}); }
  // Finds one to a single place, which is quicker and straighter.
  void Aim(const WalkTile& tile, int polygon, Point from, int goal_polygon, Point goal) {
    Run(tile, polygon, from, goal_polygon, goal);
  }

  // The polygons before this one on the way. REQUIRES: it was reached.
  const std::vector<Exit>& WayTo(int polygon);
  // Of that way when it is pulled taut, or infinity if there is none.
  double CostTo(int polygon, Point to);

 private:
  struct Node {
    Point entry;
    double cost = 0;
    double estimate = kInfinity;
    Exit from{-1, 0};
    bool closed = false;
  };

  void Run(const WalkTile& tile, int first, Point from, int last, Point goal);
  double CostIn(int polygon) const { return areas_[tile_->polygons[polygon].area].cost; }

  std::span<const NavArea> areas_;
  const WalkTile* tile_ = nullptr;
  Point start_;
  std::vector<Node> nodes_;
  std::vector<std::pair<double, int>> open_;  // A heap, by minus the estimate.
  std::vector<Exit> way_;
  std::vector<Gate> gates_;
};

}  // namespace terrane::route
