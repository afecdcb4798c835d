#include "core/route/corridor.h"

#include <algorithm>
#include <unordered_map>

namespace terrane::route {
namespace {

using Vector = std::array<double, 3>;

// Whether the middle point adds nothing to the line between the others: on the map, and in height if that
// counts.
bool LiesBetween(const Vector& from, const Vector& middle, const Vector& to, bool in_height) {
  constexpr double kTolerance = 0.005;
  const auto from_start = [&](const Vector& point) {
    return Apart({from[0], from[2]}, {point[0], point[2]});
  };
  const double share = std::min(from_start(middle) / std::max(from_start(to), kTolerance), 1.0);
  const auto off = [&](int axis) { return middle[axis] - from[axis] - share * (to[axis] - from[axis]); };
  return Length(off(0), off(2)) < kTolerance && (!in_height || std::abs(off(1)) < kTolerance);
}

// The part of a border that two edges share.
Gate SharedGate(const OpenTile& tile, const BorderEdge& exit, const BorderEdge& entry) {
  const Gate own = tile.World(tile.mesh->Edge(exit.polygon, exit.corner));
  const OpenTile& beyond = *tile.neighbours[exit.side];
  const Gate facing = beyond.World(beyond.mesh->Edge(entry.polygon, entry.corner));
  if (exit.low == entry.low && exit.high == entry.high) return own;
  return {own.NearestTo(facing.right), own.NearestTo(facing.left)};
}

}  // namespace

void Corridor::Row::Add(const Gate& gate, const Room& room) {
  gates.push_back(gate);
  rooms.push_back(room);
}

Corridor::Corridor(WalkMap& map, const Foothold& start, std::span<const Crossing> crossings,
                   const Foothold& goal)
    : map_(map), line_{start.at, goal.at} {
  Row row{{{start.tile, start.polygon}}};
  TileSearch search(map.areas());
  Point at = start.at;
  const auto walk_to = [&](int polygon, Point to) {
    const auto [tile, from] = row.rooms.back();
    search.Aim(*tile->mesh, from, tile->Local(at), polygon, tile->Local(to));
    for (const TileSearch::Exit& exit : search.WayTo(polygon)) {
      row.Add(tile->World(tile->mesh->Edge(exit.polygon, exit.corner)),
              {tile, tile->mesh->Beyond(exit.polygon, exit.corner)});
    }
    at = to;
  };
  for (const auto& [tile, exit, entry] : crossings) {
    const Gate gate = SharedGate(*tile, *exit, *entry);
    walk_to(exit->polygon, Between(gate.left, gate.right, 0.5));
    row.Add(gate, {tile->neighbours[exit->side], entry->polygon});
  }
  walk_to(goal.polygon, goal.at);
  Take(row);
}

// Leaves out any loop, in which a funnel would turn back on itself.
void Corridor::Take(const Row& row) {
  std::unordered_map<uint64_t, size_t> last_visits(row.rooms.size());
  // A tile that has a polygon has a piece, so that number is its own.
  const auto name = [](const Room& room) {
    return static_cast<uint64_t>(room.tile->first_piece) << 16 | room.polygon;
  };
  for (size_t i = 0; i < row.rooms.size(); ++i) last_visits[name(row.rooms[i])] = i;
  row_ = {{row.rooms.front()}};
  for (size_t i = last_visits[name(row.rooms.front())]; i < row.gates.size();
       i = last_visits[name(row.rooms[i + 1])]) {
    row_.Add(row.gates[i], row.rooms[i + 1]);
  }
  line_ = PullTaut(line_.front(), row_.gates, line_.back());
}

// A line's points lie on vertices, through which a ray cannot be followed. This is a little way into the
// room.
Point Corridor::NearPoint(size_t point) const {
  constexpr double kInset = 0.01;
  const auto [tile, polygon] = RoomAt(point);
  // Its corners have unequal weights, so that a ray is unlikely to run through any other vertex.
  Point inner = tile->mesh->Corner(polygon, 0);
  for (int corner = 1; corner < tile->mesh->polygons[polygon].corner_count; ++corner)
    inner = Between(inner, tile->mesh->Corner(polygon, corner), 0.37);
  Point at = line_[point];
  if (point > 0 && point <= row_.gates.size()) {
    const Gate& gate = row_.gates[point - 1];
    at = Between(at, Between(gate.left, gate.right, 0.5),
                 std::min(8 * kInset / Apart(gate.left, gate.right), 1.0));
  }
  inner = tile->World(inner);
  return Between(at, inner, kInset / 10 / std::max(Apart(at, inner), kInset));
}

double Corridor::Cut(size_t from, size_t to, int most_tiles, StepContext& context, Row& row) {
  const Point start = NearPoint(from);
  const Point end = NearPoint(to);
  row.gates.clear();
  row.rooms.assign(1, RoomAt(from));
  double cost = 0;
  for (double gone = 0;;) {
    const Room room = row.rooms.back();
    const OpenTile& tile = *room.tile;
    const WalkTile& mesh = *tile.mesh;
    int way_out = -1;
    double until = 1;
    for (int corner = 0; room != RoomAt(to) && corner < mesh.polygons[room.polygon].corner_count; ++corner) {
      // It leaves by the edge whose ends lie to its two sides. Edges may be in line, so their lines cannot
      // tell.
      const Gate edge = tile.World(mesh.Edge(room.polygon, corner));
      if (Sweep(start, end, edge.left) >= 0 || Sweep(start, end, edge.right) < 0) continue;
      const double before = Sweep(edge.left, edge.right, start);
      way_out = corner;
      until = before / (before - Sweep(edge.left, edge.right, end));
    }
    cost += (until - gone) * CostIn(room);
    if (room == RoomAt(to)) return cost * Apart(line_[from], line_[to]);
    constexpr double kRounding = 1e-9;
    if (way_out < 0 || !(until <= 1 && until >= gone - kRounding) || row.rooms.size() > 1 << 20)
      return kInfinity;
    gone = until;

    const uint16_t neighbour = mesh.polygons[room.polygon].neighbours[way_out];
    if (neighbour == 0) return kInfinity;
    if (neighbour < detour::kExternalLink) {
      row.Add(tile.World(mesh.Edge(room.polygon, way_out)), {&tile, neighbour - 1});
      continue;
    }
    const int side = (neighbour - detour::kExternalLink) / 2;
    if (tile.neighbours[side] == nullptr && (map_.Holds(most_tiles) || !map_.OpenBeside(tile, side, context)))
      return kInfinity;
    const BorderEdge& exit = *std::ranges::find_if(mesh.borders[side], [&](const BorderEdge& edge) {
      return edge.polygon == room.polygon && edge.corner == way_out;
    });
    const Point local = tile.Local(Between(start, end, until));
    const double along = side % 2 == 0 ? local.z : local.x;
    const BorderEdge* entry = nullptr;
    tile.ForEachMeeting(exit, [&](const BorderEdge& facing) {
      if (facing.low <= along && along <= facing.high) entry = &facing;
    });
    if (entry == nullptr) return kInfinity;
    row.Add(SharedGate(tile, exit, *entry), {tile.neighbours[side], entry->polygon});
  }
}

bool Corridor::StraightenOnce(int most_tiles, StepContext& context) {
  constexpr double kLeastGain = 1e-3;
  std::vector<double> costs(line_.size());  // From the start.
  std::vector<size_t> bends = {0};
  for (size_t i = 1; i < line_.size(); ++i) {
    costs[i] = costs[i - 1] + Apart(line_[i - 1], line_[i]) * CostIn(RoomAt(i - 1));
    const auto flat = [this](size_t point) { return Vector{line_[point].x, 0, line_[point].z}; };
    if (i + 1 == line_.size() || !LiesBetween(flat(bends.back()), flat(i), flat(i + 1), /*in_height=*/false))
      bends.push_back(i);
  }
  Row result{{row_.rooms.front()}};
  Row tried;
  Row best;
  bool has_changed = false;
  for (size_t bend = 0; bend + 1 < bends.size() && !context.stopped();) {
    const size_t from = bends[bend];
    size_t reached = bend + 1;
    double most_gain = kLeastGain;
    const auto is_open = [&](size_t other) {
      const double cost = Cut(from, bends[other], most_tiles, context, tried);
      if (const double gain = costs[bends[other]] - costs[from] - cost; gain > most_gain) {
        std::tie(reached, most_gain) = std::pair(other, gain);
        std::swap(best, tried);
      }
      return cost < kInfinity;
    };
    // Straight to the goal, or else ever further until two lines are blocked.
    const size_t last = bends.size() - 1;
    if (bend == 0 && last > 1) is_open(last);
    for (size_t ahead = 2, blocked = 0; blocked < 2 && reached < last && bend + ahead - ahead / 3 <= last;
         ahead += ahead / 2) {
      blocked += is_open(std::min(bend + ahead, last)) ? 0 : 1;
    }
    if (reached > bend + 1) {
      for (size_t i = 0; i < best.gates.size(); ++i) result.Add(best.gates[i], best.rooms[i + 1]);
      has_changed = true;
    } else {
      for (size_t i = from; i < std::min(bends[reached], row_.gates.size()); ++i)
        result.Add(row_.gates[i], row_.rooms[i + 1]);
    }
    bend = reached;
  }
  if (!has_changed || context.stopped()) return false;
  Take(result);
  return true;
}

void Corridor::Straighten(int most_tiles, StepContext& context) {
  constexpr int kPasses = 3;
  for (int pass = 0; pass < kPasses && StraightenOnce(most_tiles, context);) ++pass;
}

std::vector<Vector> Corridor::PointsOf(size_t first, size_t last) const {
  const auto with_height = [this](size_t point) {
    return Foothold{RoomAt(point).tile, RoomAt(point).polygon, line_[point]}.WithHeight();
  };
  const auto is_off_ground = [this](size_t point) {
    return (RoomAt(point).tile->mesh->polygons[RoomAt(point).polygon].flags &
            (detour::kSlabFlag | detour::kUndergroundFlag)) != 0;
  };
  std::vector<Vector> points = {with_height(first)};
  Vector next = with_height(std::min(first + 1, last));
  for (size_t i = first + 1; i < last; ++i) {
    const Vector here = std::exchange(next, with_height(i + 1));
    if (!LiesBetween(points.back(), here, next, is_off_ground(i - 1) || is_off_ground(i)))
      points.push_back(here);
  }
  if (next != points.back()) points.push_back(next);
  return points;
}

std::array<std::vector<Vector>, 2> Corridor::PointsSplitAt(double metres) const {
  size_t split = 0;
  for (double gone = 0; gone < metres && split + 1 < line_.size(); ++split)
    gone += Apart(line_[split], line_[split + 1]);
  return {PointsOf(0, split), PointsOf(split, line_.size() - 1)};
}

}  // namespace terrane::route
