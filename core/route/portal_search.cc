#include "core/route/portal_search.h"

#include <algorithm>

namespace terrane::route {

PortalSearch::PortalSearch(WalkMap& map, const Foothold& start, const std::optional<Foothold>& goal,
                           Guide guide, bool may_open)
    : map_(map),
      guide_(std::move(guide)),
      may_open_(may_open),
      start_(start),
      nodes_(map.portal_count()),
      pieces_{start.piece()},
      foremost_(start),
      least_left_(guide_.from_start) {
  TileSearch search(map.areas());
  if (goal) {
    goal_tile_ = goal->tile;
    search.Spread(*goal_tile_->mesh, goal->polygon, goal_tile_->Local(goal->at));
    for (const Portal& portal : goal_tile_->mesh->portals)
      to_goal_.push_back(search.CostTo(portal.polygon, portal.at));
    if (goal_tile_ == start.tile) OfferGoal(search.CostTo(start.polygon, goal_tile_->Local(start.at)), kNone);
  }
  const WalkTile& mesh = *start.tile->mesh;
  search.Spread(mesh, start.polygon, start.tile->Local(start.at));
  for (int i = 0; i < std::ssize(mesh.portals); ++i)
    Offer(*start.tile, i, search.CostTo(mesh.portals[i].polygon, mesh.portals[i].at), kNone);
}

Foothold PortalSearch::PlaceOf(const OpenTile& tile, int number) const {
  const Portal& portal = tile.mesh->portals[number - tile.first_portal];
  return {&tile, portal.polygon, tile.World(portal.at)};
}

PortalSearch::Node* PortalSearch::Offer(const OpenTile& tile, int portal, double cost, int parent) {
  const int number = tile.first_portal + portal;
  Node& node = nodes_[number];
  if (node.closed || cost >= node.cost) return nullptr;
  const Point at = PlaceOf(tile, number).at;
  const Point before = parent == kNone ? start_.at : PlaceOf(*nodes_[parent].tile, parent).at;
  const double step = Apart(before, at);
  const std::optional<double> known = node.guided ? node.left : guide_.cost_from(at);
  // Where the guide knows nothing, no step counts as progress, but one towards the aim loses none.
  const double nearer = Apart(before, guide_.aim) - Apart(at, guide_.aim);
  const double left_before = parent == kNone ? guide_.from_start : nodes_[parent].left;
  node = {.tile = &tile,
          .cost = cost,
          .left = known.value_or(left_before + (step - nearer) / 2 * guide_.cost_per_metre),
          .metres = static_cast<float>(step) + (parent == kNone ? 0 : nodes_[parent].metres),
          .parent = parent,
          .guided = known.has_value()};
  open_.emplace(cost + guide_.weight * node.left, number);
  return &node;
}

void PortalSearch::OfferGoal(double cost, int parent) {
  if (cost >= goal_.cost) return;
  goal_ = {.cost = cost, .parent = parent};
  open_.emplace(cost, kNone);
}

void PortalSearch::Expand(int number) {
  const Node node = nodes_[number];
  const OpenTile& tile = *node.tile;
  const Foothold place = PlaceOf(tile, number);
  const int portal = number - tile.first_portal;
  if (node.guided && node.left < least_left_) {
    std::tie(foremost_, least_left_, metres_to_foremost_) = std::tuple(place, node.left, node.metres);
    tiles_in_vain_ = 0;
  }
  // A tile's table has every pair, so only a portal that was entered needs to look across the tile.
  if (node.entry != nullptr) {
    pieces_.insert(place.piece());
    if (&tile == goal_tile_) OfferGoal(node.cost + to_goal_[portal], number);
    const std::span<const float> costs = tile.mesh->CostsFrom(portal);
    for (int i = 0; i < std::ssize(costs); ++i) Offer(tile, i, node.cost + costs[i], number);
  }
  const int side = tile.mesh->portals[portal].side;
  const OpenTile* beyond = tile.neighbours[side];
  if (beyond == nullptr) return;
  for (const BorderEdge& exit : tile.mesh->borders[side]) {
    if (exit.portal != portal) continue;
    const Gate gate = tile.World(tile.mesh->Edge(exit.polygon, exit.corner));
    const double cost_per_metre = map_.areas()[tile.mesh->polygons[exit.polygon].area].cost;
    tile.ForEachMeeting(exit, [&](const BorderEdge& entry) {
      const Point there = beyond->World(beyond->mesh->portals[entry.portal].at);
      const Point through = gate.NearestTo(place.at);
      const double cost = node.cost + (Apart(place.at, through) + Apart(through, there)) * cost_per_metre;
      if (Node* entered = Offer(*beyond, entry.portal, cost, number))
        std::tie(entered->exit, entered->entry) = std::pair(&exit, &entry);
    });
  }
}

bool PortalSearch::Advance(StepContext& context) {
  for (const int tiles = map_.size(); !ended() && map_.size() == tiles;) {
    const int number = open_.top().second;
    arrived_ = number == kNone;
    if (arrived_) break;
    if (const Node& node = nodes_[number]; may_open_ && !node.closed) {
      const int side = node.tile->mesh->portals[number - node.tile->first_portal].side;
      if (map_.OpenBeside(*node.tile, side, context) == nullptr) return false;
      tiles_in_vain_ += map_.size() - tiles;
    }
    open_.pop();
    nodes_.resize(map_.portal_count());
    if (!std::exchange(nodes_[number].closed, true)) Expand(number);
  }
  return true;
}

std::vector<Crossing> PortalSearch::Crossings() const {
  std::vector<Crossing> crossings;
  for (int number = goal_.parent; number != kNone; number = nodes_[number].parent) {
    const Node& node = nodes_[number];
    if (node.entry != nullptr) crossings.push_back({nodes_[node.parent].tile, node.exit, node.entry});
  }
  std::ranges::reverse(crossings);
  return crossings;
}

}  // namespace terrane::route
