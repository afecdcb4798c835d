// The middle level of a path: A* over the portals of Detour tiles, which it opens as it comes to them.
#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <unordered_set>
#include <vector>

#include "core/route/tile_search.h"
#include "core/route/walk_map.h"

namespace terrane::route {

// A step over a border: the edge that it leaves a tile by, and the one that it enters the next by.
struct Crossing {
  const OpenTile* tile = nullptr;
  const BorderEdge* exit = nullptr;
  const BorderEdge* entry = nullptr;
};

class PortalSearch {
 public:
  struct Guide {
    // The cost from a place to the aim, where that is known.
    std::function<std::optional<double>(Point)> cost_from;
    double from_start = 0;
    Point aim;
    double cost_per_metre = 1;  // For where it is not known.
    // Above 1, the search presses on where it would otherwise try every way that is nearly as good.
    double weight = 1;
  };

  // Without a goal it never arrives. Unless it `may_open`, it keeps to the tiles that are open.
  PortalSearch(WalkMap& map, const Foothold& start, const std::optional<Foothold>& goal, Guide guide,
               bool may_open);

  // Goes on until it has opened one more tile, or has ended. False if the context is stopped.
  bool Advance(StepContext& context);
  bool ended() const { return arrived_ || open_.empty(); }
  bool arrived() const { return arrived_; }
  bool Has(int piece) const { return pieces_.contains(piece); }

  // The place from which the guide's known cost is least so far, and about how many metres the way to it is.
  const Foothold& foremost() const { return foremost_; }
  double metres_to_foremost() const { return metres_to_foremost_; }
  // How many tiles it has opened since that changed.
  int tiles_in_vain() const { return tiles_in_vain_; }

  // REQUIRES: arrived().
  std::vector<Crossing> Crossings() const;

 private:
  static constexpr int kNone = -1;  // The start as a parent, and the goal in the queue.

  struct Node {
    const OpenTile* tile = nullptr;
    const BorderEdge* exit = nullptr;  // These two are set if it was reached over the border.
    const BorderEdge* entry = nullptr;
    double cost = kInfinity;
    double left = 0;  // By the guide.
    float metres = 0;
    int parent = kNone;
    bool guided = false;
    bool closed = false;
  };

  Foothold PlaceOf(const OpenTile& tile, int number) const;
  // Returns the portal's node if this way to it is the cheapest so far.
  Node* Offer(const OpenTile& tile, int portal, double cost, int parent);
  void OfferGoal(double cost, int parent);
  void Expand(int number);

  WalkMap& map_;
  Guide guide_;
  bool may_open_;
  Foothold start_;
  const OpenTile* goal_tile_ = nullptr;
  std::vector<double> to_goal_;  // From each of that tile's portals.
  Node goal_;
  bool arrived_ = false;

  std::vector<Node> nodes_;  // By the map's numbers for portals.
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> open_;
  std::unordered_set<int> pieces_;

  Foothold foremost_;
  double least_left_;
  double metres_to_foremost_ = 0;
  int tiles_in_vain_ = 0;
};

}  // namespace terrane::route
