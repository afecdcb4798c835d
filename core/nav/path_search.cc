// Detour links the tiles and pulls the path taut, but the search is our own: Detour's gives up at 65,535
// polygons, and measures between the midpoints of edges, which bends paths over open ground.
#include "core/nav/path_search.h"

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <queue>
#include <span>
#include <unordered_map>
#include <utility>

#include "core/base/math.h"
#include "core/tile/detour_format.h"

namespace terrane {
namespace {

using Vector = std::array<float, 3>;

struct Foothold {
  dtPolyRef polygon = 0;
  Vector point{};
};

double Distance(const Vector& a, const Vector& b) { return Length(double{a[0]} - b[0], double{a[2]} - b[2]); }

Vector ToVector(const PathEnd& end) {
  return {static_cast<float>(end.at.x), static_cast<float>(end.y.value_or(0)), static_cast<float>(end.at.z)};
}

// The nearest walkable place. Without a height that means on the map, and the lowest of several.
std::optional<Foothold> Snap(const dtNavMeshQuery& query, const PathEnd& end, double reach) {
  constexpr int kMostPolygons = 1024;
  constexpr float kAnyHeight = 1e5f;
  const Vector center = ToVector(end);
  const auto across = static_cast<float>(reach);
  const Vector extents = {across, end.y ? across : kAnyHeight, across};
  const dtQueryFilter everything;
  std::vector<dtPolyRef> polygons(kMostPolygons);
  int count = 0;
  query.queryPolygons(center.data(), extents.data(), &everything, polygons.data(), &count, kMostPolygons);
  std::optional<Foothold> nearest;
  std::pair<double, float> best(reach, -kAnyHeight);
  for (const dtPolyRef polygon : std::span(polygons).first(count)) {
    Foothold place{polygon};
    query.closestPointOnPoly(polygon, center.data(), place.point.data(), nullptr);
    const double above = end.y ? place.point[1] - *end.y : 0;
    const std::pair rank(Length(Distance(place.point, center), above), place.point[1]);
    if (rank < best) std::tie(nearest, best) = std::pair(place, rank);
  }
  return nearest;
}

// The point of the edge from a to b that makes the shortest way from `from` to `goal`.
Vector Crossing(const float* a, const float* b, const Vector& from, const Vector& goal) {
  const float run_x = b[0] - a[0];
  const float run_z = b[2] - a[2];
  const auto along = [&](const Vector& point) {
    return (point[0] - a[0]) * run_x + (point[2] - a[2]) * run_z;
  };
  const auto off = [&](const Vector& point) {
    return std::abs((point[0] - a[0]) * run_z - (point[2] - a[2]) * run_x);
  };
  const float share = off(from) / Max(off(from) + off(goal), 1e-9f);
  const float t = Saturate(Lerp(along(from), along(goal), share) / (run_x * run_x + run_z * run_z));
  return {Lerp(a[0], b[0], t), Lerp(a[1], b[1], t), Lerp(a[2], b[2], t)};
}

// A* over polygons.
class Search {
 public:
  Search(const dtNavMesh& mesh, const AgentInfo& agent, const Foothold& start, const Foothold& goal)
      : mesh_(mesh), areas_(agent.areas), goal_(goal), nearest_(start.polygon) {
    // Only the areas that occur, or a road nowhere near would make the search spread out.
    for (int i = 0; i < mesh.getMaxTiles(); ++i) {
      const dtMeshTile& tile = *mesh.getTile(i);
      for (int j = 0; tile.header != nullptr && j < tile.header->polyCount; ++j) {
        least_cost_ = Min(least_cost_, areas_[tile.polys[j].getArea()].cost);
      }
    }
    Offer(start.polygon, {.entry = start.point});
    while (!open_.empty() && open_.top().second != goal.polygon) {
      const dtPolyRef polygon = open_.top().second;
      open_.pop();
      if (!std::exchange(nodes_[polygon].closed, true)) Expand(polygon);
    }
    if (!open_.empty()) nearest_ = goal.polygon;
  }

  bool arrived() const { return nearest_ == goal_.polygon; }
  // Whether the ground that was reached goes on in a tile that is not there.
  bool ran_out_of_tiles() const { return ran_out_of_tiles_; }

  // To the goal, or else to the polygon that came nearest to it.
  std::vector<dtPolyRef> Corridor() const {
    std::vector<dtPolyRef> corridor;
    for (dtPolyRef polygon = nearest_; polygon != 0; polygon = nodes_.at(polygon).parent)
      corridor.push_back(polygon);
    std::ranges::reverse(corridor);
    return corridor;
  }

 private:
  struct Node {
    Vector entry{};
    double cost = 0;
    dtPolyRef parent = 0;
    bool closed = false;
  };

  double Estimate(const Node& node) const {
    return node.cost + Distance(node.entry, goal_.point) * least_cost_;
  }

  void Offer(dtPolyRef polygon, const Node& node) {
    const auto [known, is_new] = nodes_.try_emplace(polygon, node);
    if (!is_new && (known->second.closed || Estimate(known->second) <= Estimate(node))) return;
    known->second = node;
    open_.emplace(-Estimate(node), polygon);
    if (Distance(node.entry, goal_.point) < Distance(nodes_[nearest_].entry, goal_.point)) nearest_ = polygon;
  }

  void Expand(dtPolyRef reference) {
    const Node node = nodes_[reference];
    const dtMeshTile* tile = nullptr;
    const dtPoly* polygon = nullptr;
    mesh_.getTileAndPolyByRefUnsafe(reference, &tile, &polygon);
    auto unlinked = std::ranges::count_if(polygon->neis, [](uint16_t neighbour) { return neighbour != 0; });
    for (unsigned i = polygon->firstLink; i != DT_NULL_LINK; i = tile->links[i].next, --unlinked) {
      const dtLink& link = tile->links[i];
      const auto corner = [&](int index) {
        return &tile->verts[size_t{3} * polygon->verts[index % polygon->vertCount]];
      };
      const Vector entry = Crossing(corner(link.edge), corner(link.edge + 1), node.entry, goal_.point);
      Offer(link.ref,
            {entry, node.cost + Distance(node.entry, entry) * areas_[polygon->getArea()].cost, reference});
    }
    if (unlinked > 0) ran_out_of_tiles_ = true;
  }

  const dtNavMesh& mesh_;
  const std::vector<NavArea>& areas_;
  Foothold goal_;
  float least_cost_ = std::numeric_limits<float>::max();
  std::unordered_map<dtPolyRef, Node> nodes_;
  std::priority_queue<std::pair<double, dtPolyRef>> open_;  // By minus the estimated cost.
  dtPolyRef nearest_;
  bool ran_out_of_tiles_ = false;
};

bool IsOnSlab(const dtNavMeshQuery& query, dtPolyRef polygon) {
  uint16_t flags = 0;
  query.getAttachedNavMesh()->getPolyFlags(polygon, &flags);
  return (flags & detour::kSlabFlag) != 0;
}

// Whether the middle point adds nothing to the line between the others: on the map, and in height if that
// counts.
bool LiesBetween(const Vector& from, const Vector& middle, const Vector& to, bool in_height) {
  constexpr double kTolerance = 0.005;
  const double share = Distance(from, middle) / std::max(Distance(from, to), kTolerance);
  const auto off = [&](int axis) { return middle[axis] - from[axis] - share * (to[axis] - from[axis]); };
  return Length(off(0), off(2)) < kTolerance && (!in_height || std::abs(off(1)) < kTolerance);
}

// Beside its corners, a path has the points that show which level it is on.
std::vector<std::array<double, 3>> PullTaut(const dtNavMeshQuery& query,
                                            const std::vector<dtPolyRef>& corridor, const Vector& start,
                                            const Vector& goal) {
  Vector end{};
  query.closestPointOnPoly(corridor.back(), goal.data(), end.data(), nullptr);
  const bool has_slabs =
      std::ranges::any_of(corridor, [&](dtPolyRef polygon) { return IsOnSlab(query, polygon); });
  std::vector<Vector> corners(2 * corridor.size() + 2);
  std::vector<dtPolyRef> entered(corners.size());
  int count = 0;
  query.findStraightPath(start.data(), end.data(), corridor.data(), static_cast<int>(corridor.size()),
                         corners[0].data(), nullptr, entered.data(), &count, static_cast<int>(corners.size()),
                         has_slabs ? DT_STRAIGHTPATH_ALL_CROSSINGS : 0);
  // Detour takes a crossing's height from the ends of the edge, and not from the ground between them.
  for (int i = 1; has_slabs && i + 1 < count; ++i) {
    Vector on_surface = corners[i];
    query.closestPointOnPoly(entered[i], corners[i].data(), on_surface.data(), nullptr);
    corners[i][1] = on_surface[1];
  }
  std::vector<std::array<double, 3>> points;
  for (int i = 0, kept = 0; i < count; ++i) {
    if (has_slabs && i > 0 && i + 1 < count &&
        LiesBetween(corners[kept], corners[i], corners[i + 1],
                    IsOnSlab(query, entered[i - 1]) || IsOnSlab(query, entered[i]))) {
      continue;
    }
    points.push_back({corners[i][0], corners[i][1], corners[i][2]});
    kept = i;
  }
  return points;
}

}  // namespace

absl::StatusOr<NavPath> SearchPath(std::vector<std::string> detour_tiles, const AgentInfo& agent,
                                   const NavLayout& layout, const PathEnd& from, const PathEnd& to) {
  using Outcome = NavPath::Outcome;
  const auto width = static_cast<float>(layout.tile_width);
  const dtNavMeshParams params{
      {}, width, width, std::max(1, static_cast<int>(detour_tiles.size())), layout.max_polygons};
  dtNavMesh mesh;
  dtNavMeshQuery query;
  constexpr int kUnusedNodes = 16;
  dtStatus status = mesh.init(&params) | query.init(&mesh, kUnusedNodes);
  for (std::string& tile : detour_tiles) {
    if (dtStatusFailed(status)) break;
    status =
        mesh.addTile(reinterpret_cast<uint8_t*>(tile.data()), static_cast<int>(tile.size()), 0, 0, nullptr);
  }
  if (dtStatusFailed(status)) return absl::InternalError("Detour refused the tiles for a path");

  const std::optional<Foothold> start = Snap(query, from, SnapDistance(agent));
  if (!start) return NavPath{Outcome::kStartBlocked};
  const std::optional<Foothold> snapped_goal = Snap(query, to, SnapDistance(agent));
  const Foothold goal = snapped_goal.value_or(Foothold{0, ToVector(to)});
  const Search search(mesh, agent, *start, goal);
  NavPath path{.points = PullTaut(query, search.Corridor(), start->point, goal.point)};
  if (!snapped_goal) {
    path.outcome = Outcome::kGoalBlocked;
  } else if (!search.arrived()) {
    // Either end being shut in settles it.
    const bool may_go_on = search.ran_out_of_tiles() && Search(mesh, agent, goal, *start).ran_out_of_tiles();
    path.outcome = may_go_on ? Outcome::kLimitReached : Outcome::kUnreachable;
  }
  return path;
}

}  // namespace terrane
