// The finest level of a path: the polygons that it passes through, and the line through them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/route/portal_search.h"

namespace terrane::route {

class Corridor {
 public:
  // The way from `start` to `goal` that makes these crossings.
  Corridor(WalkMap& map, const Foothold& start, std::span<const Crossing> crossings, const Foothold& goal);

  // Cuts across wherever a straight line is open and cheaper, since polygons bend a line at corners where
  // nothing stands. It opens tiles for that until the map has `most_tiles`. Stops early if the context does.
  void Straighten(int most_tiles, StepContext& context);

  // Its ends and corners, and the points that show which level it is on.
  std::vector<std::array<double, 3>> Points() const { return PointsOf(0, line_.size() - 1); }
  // The same in two parts, of which the first is at least this many metres long, or else all of it.
  std::array<std::vector<std::array<double, 3>>, 2> PointsSplitAt(double metres) const;

 private:
  struct Room {
    const OpenTile* tile = nullptr;
    int polygon = 0;

    friend bool operator==(const Room&, const Room&) = default;
  };
  // Polygons in a row, with a gate between each two.
  struct Row {
    std::vector<Room> rooms;
    std::vector<Gate> gates;

    void Add(const Gate& gate, const Room& room);
  };

  double CostIn(const Room& room) const {
    return map_.areas()[room.tile->mesh->polygons[room.polygon].area].cost;
  }
  // The room in which the line goes on from one of its points.
  const Room& RoomAt(size_t point) const { return row_.rooms[std::min(point, row_.gates.size())]; }
  void Take(const Row& row);
  Point NearPoint(size_t point) const;
  // The cost of the straight line between two points, or infinity. `row` gets the rooms that it passes.
  double Cut(size_t from, size_t to, int most_tiles, StepContext& context, Row& row);
  bool StraightenOnce(int most_tiles, StepContext& context);
  std::vector<std::array<double, 3>> PointsOf(size_t first, size_t last) const;

  WalkMap& map_;
  Row row_;
  std::vector<Point> line_;  // The start, a point in each gate, and the goal.
};

}  // namespace terrane::route
