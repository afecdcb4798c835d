// Paths beside Detour's search of a whole navmesh, and long ones from a real server.
#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <stdexcept>

#include "client/cpp/client.h"
#include "tests/bench/bench.h"
#include "tests/bench/program.h"
#include "tests/nav/path_trial.h"
#include "tests/support/value_of.h"

namespace terrane {
namespace {

// Of `continent`.
const PathQuery kLongWays[] = {{{0, 0}, {-40000, -30000}}, {{0, 0}, {50000, -4000}}};

double MetresOf(const NavPath& path) {
  double metres = 0;
  for (size_t i = 1; i < path.points.size(); ++i)
    metres += Length(path.points[i][0] - path.points[i - 1][0], path.points[i][2] - path.points[i - 1][2]);
  return metres;
}

NavPath CompletePath(const client::Client& client, const PathQuery& query) {
  NavPath path = ValueOf(client.FindRoute(query));
  if (path.outcome != NavPath::Outcome::kComplete) throw std::runtime_error("the path is not complete");
  return path;
}

// The seconds that a player waits for a row of new tiles, one after another.
double WalkOnNewGround(const client::Client& client) {
  return WallSeconds([&] {
    for (int x = 20; x < 60; ++x) ValueOf(client.GetTile({TileKind::kHeight, {x, 40}}));
  });
}

}  // namespace

void PathPairsBench(const Bench& bench) {
  constexpr int kMetres = 4096;
  const PathTrial trial = TryPaths(LakesAndCliffs(kMetres), kMetres, 1000, /*seed=*/2);
  if (trial.walls_cut > 0) throw std::runtime_error("a path leaves the navmesh");
  bench.report({"paths/pairs/reachability", "Detour", static_cast<double>(trial.agreed) / trial.pairs, 0.99,
                fmt::format("{} of {} agree; {} are reachable", trial.agreed, trial.pairs, trial.reachable)});
  bench.report({"paths/pairs/cost", "Detour", 1 / trial.mean_ratio, 1 / 1.05,
                fmt::format("{:.3f} of its cost on average, and {:.3f} at worst, over {} paths",
                            trial.mean_ratio, trial.worst_ratio, trial.compared)});
  bench.report(
      {"paths/pairs/time", "Detour", trial.detour_seconds / trial.our_seconds, 0,
       fmt::format("{:.2f} ms and {:.2f} ms a path, with every tile baked",
                   1e3 * trial.our_seconds / trial.pairs, 1e3 * trial.detour_seconds / trial.pairs)});
}

void LongPathBench(const Bench& bench) {
  const double yardstick = LibnoiseTileSeconds();
  for (PathQuery query : kLongWays) {
    const ServerProgram server;
    const client::Client client = ValueOf(client::Client::Connect(server.address()));
    const auto measure = [&](std::string_view name, double tiles, int rounds) {
      const double before = server.CpuSeconds();
      NavPath path;
      for (int round = 0; round < rounds; ++round) {
        query.from.at.x += 0.01;  // So that no answer is in a cache.
        path = CompletePath(client, query);
      }
      const double seconds = (server.CpuSeconds() - before) / rounds;
      bench.report(
          {fmt::format("paths/long/{}", name), fmt::format("{} libnoise tiles", tiles),
           tiles * yardstick / seconds, 1,
           fmt::format("{:.3f} s of CPU, or {:.1f} tiles, for {:.1f} km; {:.0f} MB at the peak", seconds,
                       seconds / yardstick, MetresOf(path) / 1000, server.Megabytes("VmHWM"))});
    };
    measure("cold", 1000, 1);
    measure("warm", 5, 10);
  }
}

void PathAndPlayerBench(const Bench& bench) {
  const auto walk = [](bool beside_path) {
    const ServerProgram server({"--threads", "1"});
    const client::Client player = ValueOf(client::Client::Connect(server.address()));
    const client::Client seeker = ValueOf(client::Client::Connect(server.address()));
    ValueOf(player.GetTile({TileKind::kHeight, {19, 40}}));
    if (!beside_path) return WalkOnNewGround(player);
    const double before = server.CpuSeconds();
    auto path = std::async(std::launch::async, CompletePath, seeker, kLongWays[0]);
    while (server.CpuSeconds() < before + 1) path.wait_for(std::chrono::milliseconds(10));
    const double seconds = WalkOnNewGround(player);
    if (path.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      throw std::runtime_error("the path was found before the walk ended");
    return seconds;
  };
  const double alone = walk(/*beside_path=*/false);
  const double shared = walk(/*beside_path=*/true);
  bench.report({"paths/player", "alone", alone / shared, 0.8,
                fmt::format("10 km of new ground in {:.2f} s beside a cold 50 km path, and {:.2f} s alone",
                            shared, alone)});
}

}  // namespace terrane
