// Baking on replicas, and what one player costs: the figures that docs/cluster.md sizes a cluster by.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/tile/address.h"
#include "tests/bench/bench.h"
#include "tests/bench/program.h"

namespace terrane {
namespace {

// In the default world's forest.
constexpr const char* kTiles = "--tiles=-56,-16:-25,15";
constexpr Point kForest{-14'000, 0};

double BakeSeconds(const std::string& server) {
  Program bake({"terrane", "bake", "--server", server, kTiles, "--kinds", "height,splat,vegetation,water,nav",
                "--json"});
  return nlohmann::json::parse(bake.ReadLine()).at("seconds");
}

double BakeSecondsOn(int replicas) {
  const std::string programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  Program cluster({"/usr/bin/env", "TERRANE_BIN=" + programs, TERRANE_CLUSTER_SCRIPT, "--replicas",
                   std::to_string(replicas), "--grpc-port", "0", "--http-port", "0", "--", "--threads", "1"});
  std::string address;  // Serving gRPC on HOST:PORT and ...
  std::istringstream(cluster.ReadLine()) >> address >> address >> address >> address;
  return BakeSeconds(address);
}

struct Cost {
  double megabytes = 0;
  double cpu_seconds = 0;  // The server's.
};

// For each of the players, who all go the same way.
Cost Travel(const ServerProgram& server, const std::string& profile, int players, double metres, double speed,
            Point from = kForest) {
  const double before = server.CpuSeconds();
  Program fly({"terrane", "fly", "--server", server.address(), "--json", "--compact", "--profile", profile,
               "--spread", "0", fmt::format("--route={0},{2}:{1},{2}", from.x, from.x + metres, from.z),
               fmt::format("--viewers={}", players), fmt::format("--speed={}", speed)});
  const double bytes = nlohmann::json::parse(fly.ReadLine()).at("received_bytes");
  return {bytes / 1e6 / players, (server.CpuSeconds() - before) / players};
}

}  // namespace

void ClusterBakeBench(const Bench& bench) {
  const std::vector<double> seconds =
      BestOf({[] { return BakeSecondsOn(2); }, [] { return BakeSecondsOn(1); },
              [] {
                return BakeSeconds(ServerProgram({"--threads", "1"}).address());
              }},
             /*seconds=*/0, /*rounds=*/2);
  const auto detail = [&](double peer) {
    return fmt::format("{:.1f} s, against {:.1f} s", seconds[0], peer);
  };
  bench.report({"cluster/bake", "one replica", seconds[1] / seconds[0], 1.7, detail(seconds[1])});
  bench.report({"cluster/bake/alone", "one lone server", seconds[2] / seconds[0], 0, detail(seconds[2])});
}

void ColdJoinBench(const Bench& bench) {
  constexpr double kTargetTiles = 250;
  constexpr double kTargetMegabytes = 10;
  const Cost join = Travel(ServerProgram({"--threads", "1"}), "pc", 1, 1, 400, {-9000, 2000});
  bench.report({"cold-join/cpu", "250 libnoise tiles",
                kTargetTiles * LibnoiseTileSeconds() / join.cpu_seconds, 1,
                fmt::format("{:.1f} s of CPU, which is {:.0f} tiles", join.cpu_seconds,
                            join.cpu_seconds / LibnoiseTileSeconds())});
  bench.report({"cold-join/bytes", "10 MB", kTargetMegabytes / join.megabytes, 1,
                fmt::format("{:.1f} MB", join.megabytes)});
}

void PlayerCostBench(const Bench& bench) {
  constexpr double kKilometres = 4;
  constexpr double kSpeed = 400;
  constexpr int kCrowd = 8;
  constexpr double kStrollSeconds = 20;
  constexpr double kStrollSpeed = 5;
  for (const std::string profile : {"mobile", "pc"}) {
    const ServerProgram server({"--memory-cache", "2GB"});
    const Cost cold_join = Travel(server, profile, 1, 1, kSpeed);
    const Cost cold = Travel(server, profile, 1, 1000 * kKilometres, kSpeed);
    const Cost join = Travel(server, profile, kCrowd, 1, kSpeed);
    const Cost warm = Travel(server, profile, kCrowd, 1000 * kKilometres, kSpeed);
    // It passes hardly a tile, but reports where it is all the while.
    const Cost stroll = Travel(server, profile, kCrowd, kStrollSpeed * kStrollSeconds, kStrollSpeed);
    const double planning = (stroll.cpu_seconds - join.cpu_seconds) / kStrollSeconds;
    const double warm_km = (warm.cpu_seconds - join.cpu_seconds) / kKilometres;
    const double cold_km = (cold.cpu_seconds - join.cpu_seconds) / kKilometres;
    bench.report({fmt::format("cluster/player/{}/join", profile), "on a cold server",
                  cold_join.cpu_seconds / join.cpu_seconds, 0,
                  fmt::format("{:.1f} MB; {:.0f} ms of CPU, or {:.0f} ms cold", join.megabytes,
                              1e3 * join.cpu_seconds, 1e3 * cold_join.cpu_seconds)});
    bench.report(
        {fmt::format("cluster/player/{}/km", profile), "over new ground", cold_km / warm_km, 0,
         fmt::format(
             "{:.1f} MB; {:.0f} ms of CPU, or {:.0f} ms cold; and {:.1f} ms for each second in motion",
             (warm.megabytes - join.megabytes) / kKilometres, 1e3 * warm_km, 1e3 * cold_km, 1e3 * planning)});
  }
}

}  // namespace terrane
