#include "core/route/flood.h"

#include <algorithm>

namespace terrane::route {

Flood::Flood(WalkMap& map, const Foothold& start, Point aim, double radius)
    : map_(map), aim_(aim), radius_(radius) {
  Add(*start.tile, start.polygon);
}

void Flood::Add(const OpenTile& tile, int polygon) {
  const int piece = tile.PieceOf(polygon);
  if (!pieces_.insert(piece).second) return;
  for (int side = 0; side < kSides; ++side) {
    const NavSquare beyond = tile.square.Beside(side);
    const auto is_own = [&](const BorderEdge& edge) { return tile.PieceOf(edge.polygon) == piece; };
    if (std::ranges::none_of(tile.mesh->borders[side], is_own) || map_.DistanceTo(beyond, aim_) > radius_)
      continue;
    const Point middle{(static_cast<double>(beyond.x) + 0.5) * map_.tile_width(),
                       (static_cast<double>(beyond.z) + 0.5) * map_.tile_width()};
    exits_.push({Apart(middle, aim_), reached_.size(), side});
  }
  reached_.push_back({&tile, polygon, tile.World(tile.mesh->Corner(polygon, 0))});
}

bool Flood::Spread(StepContext& context) {
  const Exit exit = exits_.top();
  const Foothold from = reached_[exit.from];
  const OpenTile* beyond = map_.OpenBeside(*from.tile, exit.side, context);
  if (beyond == nullptr) return false;
  exits_.pop();
  for (const BorderEdge& edge : from.tile->mesh->borders[exit.side]) {
    if (from.tile->PieceOf(edge.polygon) != from.piece()) continue;
    from.tile->ForEachMeeting(edge, [&](const BorderEdge& facing) { Add(*beyond, facing.polygon); });
  }
  return true;
}

}  // namespace terrane::route
