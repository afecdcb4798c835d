#pragma once

#include <queue>
#include <unordered_set>
#include <vector>

#include "core/route/walk_map.h"

namespace terrane::route {

// Finds what can be reached from a place, tile by tile and whatever the cost, nearest to an aim first.
class Flood {
 public:
  // It enters no tile that is over `radius` metres from the aim.
  Flood(WalkMap& map, const Foothold& start, Point aim, double radius = kInfinity);

  // Whether it has all that there is.
  bool ended() const { return exits_.empty(); }
  // Crosses one more side of a tile, which may open one. False if the context is stopped. REQUIRES: !ended().
  bool Spread(StepContext& context);

  // A polygon of each piece that it has reached, in order.
  const std::vector<Foothold>& reached() const { return reached_; }
  bool Has(int piece) const { return pieces_.contains(piece); }

 private:
  struct Exit {
    double distance;  // From the middle of the tile beyond to the aim.
    size_t from;      // In `reached_`.
    int side;

    friend auto operator<=>(const Exit&, const Exit&) = default;
  };

  void Add(const OpenTile& tile, int polygon);

  WalkMap& map_;
  Point aim_;
  double radius_;
  std::vector<Foothold> reached_;
  std::unordered_set<int> pieces_;
  std::priority_queue<Exit, std::vector<Exit>, std::greater<>> exits_;
};

}  // namespace terrane::route
