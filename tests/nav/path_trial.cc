#include "tests/nav/path_trial.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <unordered_map>

#include "core/base/random.h"
#include "core/pipeline/nav_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"

namespace terrane {
namespace {

using Floats = std::array<float, 3>;

// Detour's search, and its own measure of any line over the navmesh.
class DetourJudge {
 public:
  DetourJudge(const StockNavMesh& mesh, const AgentInfo& agent)
      : mesh_(mesh), query_(mesh.query()), agent_(agent) {
    for (int area = 0; area < std::ssize(agent.areas); ++area)
      filter_.setAreaCost(area, agent.areas[area].cost);
  }

  // By a flood over Detour's own links, since its search holds too few nodes to try a whole large navmesh.
  bool Joins(Point from, Point to) {
    Floats at;
    return IslandOf(Locate(from, at)) == IslandOf(Locate(to, at));
  }

  // None if it finds no way.
  std::vector<Point> Search(Point from, Point to) const {
    constexpr int kLongest = 16384;
    Floats start;
    Floats end;
    const dtPolyRef first = Locate(from, start);
    const dtPolyRef last = Locate(to, end);
    std::vector<dtPolyRef> corridor(kLongest);
    int length = 0;
    query_.findPath(first, last, start.data(), end.data(), &filter_, corridor.data(), &length, kLongest);
    if (corridor[length - 1] != last) return {};
    std::vector<Floats> corners(kLongest);
    int count = 0;
    query_.findStraightPath(start.data(), end.data(), corridor.data(), length, corners[0].data(), nullptr,
                            nullptr, &count, kLongest);
    std::vector<Point> line;
    line.reserve(count);
    for (int i = 0; i < count; ++i) line.push_back({corners[i][0], corners[i][2]});
    return line;
  }

  // By the area under every metre or so. None if any of those is off the navmesh.
  std::optional<double> CostOf(const std::vector<Point>& line) const {
    double cost = 0;
    for (size_t i = 1; i < line.size(); ++i) {
      const Point run{line[i].x - line[i - 1].x, line[i].z - line[i - 1].z};
      const double length = Length(run.x, run.z);
      const int64_t steps = CeilToInt(length);
      for (int64_t step = 0; step < steps; ++step) {
        const double share = (static_cast<double>(step) + 0.5) / static_cast<double>(steps);
        const std::optional<float> here =
            CostAt({line[i - 1].x + share * run.x, line[i - 1].z + share * run.z});
        if (!here) return std::nullopt;
        cost += *here * length / static_cast<double>(steps);
      }
    }
    return cost;
  }

 private:
  static constexpr Floats kTouch = {0.02f, 1e4f, 0.02f};

  dtPolyRef IslandOf(dtPolyRef first) {
    std::vector<dtPolyRef> open;
    if (islands_.try_emplace(first, first).second) open.push_back(first);
    while (!open.empty()) {
      const dtMeshTile* tile = nullptr;
      const dtPoly* polygon = nullptr;
      mesh_.mesh().getTileAndPolyByRefUnsafe(open.back(), &tile, &polygon);
      open.pop_back();
      for (unsigned link = polygon->firstLink; link != DT_NULL_LINK; link = tile->links[link].next) {
        if (islands_.try_emplace(tile->links[link].ref, first).second) open.push_back(tile->links[link].ref);
      }
    }
    return islands_.at(first);
  }

  dtPolyRef Locate(Point place, Floats& at) const {
    const Floats center = {static_cast<float>(place.x), mesh_.HeightAt(place).value(),
                           static_cast<float>(place.z)};
    dtPolyRef polygon = 0;
    query_.findNearestPoly(center.data(), kTouch.data(), &filter_, &polygon, at.data());
    return polygon;
  }

  // A taut line runs along the edges of polygons, so the cheapest that it touches counts.
  std::optional<float> CostAt(Point place) const {
    const Floats center = {static_cast<float>(place.x), 0, static_cast<float>(place.z)};
    std::array<dtPolyRef, 64> polygons{};
    int count = 0;
    query_.queryPolygons(center.data(), kTouch.data(), &filter_, polygons.data(), &count, polygons.size());
    std::optional<float> least;
    for (int i = 0; i < count; ++i) {
      Floats nearest;
      query_.closestPointOnPolyBoundary(polygons[i], center.data(), nearest.data());
      if (Length(nearest[0] - center[0], nearest[2] - center[2]) > kTouch[0]) continue;
      unsigned char area = 0;
      mesh_.mesh().getPolyArea(polygons[i], &area);
      least = Min(least.value_or(agent_.areas[area].cost), agent_.areas[area].cost);
    }
    return least;
  }

  const StockNavMesh& mesh_;
  const dtNavMeshQuery& query_;
  const AgentInfo& agent_;
  dtQueryFilter filter_;
  std::unordered_map<dtPolyRef, dtPolyRef> islands_;
};

template <class Work>
auto Timed(double& seconds, Work work) {
  const std::clock_t start = std::clock();
  auto result = work();
  seconds += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return result;
}

}  // namespace

WorldPtr LakesAndCliffs(int metres) {
  return NavWorld(fmt::format(R"(
    seed = 4
    sea_level = -14
    agent = [{{ name = "human", max_tiles = 4096 }}]
    hole = [{{ where = {{ not = {{ box = {{ center = [{0}, {0}], size = [{1}, {1}] }} }} }} }}]
    [[height]]
    type = "noise"
    wavelength = 900
    amplitude = 70
    octaves = 4
    [[height]]
    type = "constant"
    height = 14
    blend = "add"
    where = {{ noise = {{ wavelength = 600, octaves = 3, range = [0.05, 0.07, 1, 1] }} }}
    [[height]]
    type = "noise"
    wavelength = 160
    amplitude = 110
    octaves = 3
    where = {{ noise = {{ wavelength = 800, octaves = 2, range = [0.15, 0.4, 1, 1] }} }}
  )",
                              metres / 2, metres - 8));
}

PathTrial TryPaths(const WorldPtr& world, int metres, int pairs, uint64_t seed) {
  const auto tiles = static_cast<int>(CeilToInt(metres / world->info.grid.TileSize(0)));
  const StockNavMesh mesh(BakeTileSet(world, {0, 0, tiles, tiles}));
  DetourJudge judge(mesh, world->info.agents.front());
  uint64_t draws = 0;
  const auto walkable_place = [&] {
    while (true) {
      const uint64_t dice = SubSeed(seed, draws++);
      const Point place{metres * UnitDraw(dice, 0) + 0.013, metres * UnitDraw(dice, 1) + 0.027};
      if (mesh.HeightAt(place)) return place;
    }
  };
  InlineRunner runner;
  PathTrial trial{pairs};
  for (int i = 0; i < pairs; ++i) {
    const Point from = walkable_place();
    const Point to = walkable_place();
    const std::vector<Point> theirs = Timed(trial.detour_seconds, [&] { return judge.Search(from, to); });
    const auto search = [&] { return *ValueOf(runner.Run(ValueOf(FindPathStep(world, from, to, "")))); };
    search();
    const NavPath path = Timed(trial.our_seconds, search);
    std::vector<Point> ours;
    ours.reserve(path.points.size());
    for (const auto& [x, y, z] : path.points) ours.push_back({x, z});
    const std::optional<double> cost = judge.CostOf(ours);
    const bool arrives = path.outcome == NavPath::Outcome::kComplete;
    trial.walls_cut += cost ? 0 : 1;
    const bool is_joined = judge.Joins(from, to);
    trial.reachable += is_joined ? 1 : 0;
    trial.agreed += arrives == is_joined ? 1 : 0;
    if (!arrives || theirs.empty() || !cost) continue;
    const double ratio = *cost / judge.CostOf(theirs).value();
    trial.mean_ratio += (ratio - trial.mean_ratio) / ++trial.compared;
    trial.worst_ratio = std::max(trial.worst_ratio, ratio);
  }
  return trial;
}

}  // namespace terrane
