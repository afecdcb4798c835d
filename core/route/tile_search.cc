#include "core/route/tile_search.h"

#include <algorithm>

namespace terrane::route {
namespace {

// The point of the gate that makes the shortest way from `from` to `goal`. Detour measures between the
// middles of edges, which bends paths over open ground.
Point BestCrossing(const Gate& gate, Point from, Point goal) {
  const double before = std::abs(Sweep(gate.left, gate.right, from));
  const double after = std::abs(Sweep(gate.left, gate.right, goal));
  return gate.NearestTo(Between(from, goal, before / std::max(before + after, 1e-12)));
}

}  // namespace

void TileSearch::Run(const WalkTile& tile, int first, Point from, int last, Point goal) {
  tile_ = &tile;
  start_ = from;
  double least_cost = last < 0 ? 0 : kInfinity;
  for (int i = 0; last >= 0 && i < std::ssize(tile.polygons); ++i)
    least_cost = std::min(least_cost, CostIn(i));
  nodes_.assign(tile.polygons.size(), {});
  nodes_[first] = {.entry = from, .estimate = 0};
  for (open_ = {{0, first}}; !open_.empty();) {
    std::ranges::pop_heap(open_);
    const int polygon = open_.back().second;
    open_.pop_back();
    Node& node = nodes_[polygon];
    if (std::exchange(node.closed, true)) continue;
    if (polygon == last) break;
    for (int corner = 0; corner < tile.polygons[polygon].corner_count; ++corner) {
      const int next = tile.Beyond(polygon, corner);
      if (next < 0 || nodes_[next].closed) continue;
      const Gate gate = tile.Edge(polygon, corner);
      const Point entry =
          last < 0 ? Between(gate.left, gate.right, 0.5) : BestCrossing(gate, node.entry, goal);
      const double cost = node.cost + Apart(node.entry, entry) * CostIn(polygon);
      const double estimate = last < 0 ? cost : cost + Apart(entry, goal) * least_cost;
      if (estimate >= nodes_[next].estimate) continue;
      nodes_[next] = {entry, cost, estimate, {polygon, corner}};
      open_.emplace_back(-estimate, next);
      std::ranges::push_heap(open_);
    }
  }
}

const std::vector<TileSearch::Exit>& TileSearch::WayTo(int polygon) {
  way_.clear();
  for (Exit exit = nodes_[polygon].from; exit.polygon >= 0; exit = nodes_[exit.polygon].from)
    way_.push_back(exit);
  std::ranges::reverse(way_);
  return way_;
}

double TileSearch::CostTo(int polygon, Point to) {
  if (!nodes_[polygon].closed) return kInfinity;
  gates_.clear();
  for (const Exit& exit : WayTo(polygon)) gates_.push_back(tile_->Edge(exit.polygon, exit.corner));
  const std::vector<Point> line = PullTaut(start_, gates_, to);
  double cost = 0;
  for (size_t i = 0; i + 1 < line.size(); ++i)
    cost += Apart(line[i], line[i + 1]) * CostIn(i < way_.size() ? way_[i].polygon : polygon);
  return cost;
}

}  // namespace terrane::route
