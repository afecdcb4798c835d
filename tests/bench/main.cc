#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <nlohmann/json.hpp>
#include <span>
#include <string_view>

#include "server/scheduler/allocator.h"
#include "tests/bench/bench.h"

namespace terrane {

using Benchmark = void(const Bench&);
Benchmark NoiseBench, ThreadsBench, StampsBench, ErodedBlockBench, FirstTileBench, RealismBench, PoppingBench;
Benchmark ScaleBench, FinishedTileBench, MeshBench, NavBakeBench, NavRegionBench;
Benchmark ColdViewBench, CrowdBench, FlightBench, LiveEditBench, MoatBench, PackingBench, ThroughputBench,
    ViewersBench;
Benchmark MillionEditsBench, ForksBench, RecipesBench;
Benchmark BusyBaseBench, EditsElsewhereBench, PreviewBench;
Benchmark RaysBench, FindBench, PathPairsBench, LongPathBench, PathAndPlayerBench;
Benchmark CaveTilesBench, DigBench, SettledJoinBench;
Benchmark ClusterBakeBench, ColdJoinBench, CommitsBench, PlayerCostBench;

namespace {

constexpr std::pair<std::string_view, Benchmark*> kBenchmarks[] = {
    {"noise", NoiseBench},
    {"threads", ThreadsBench},
    {"stamps", StampsBench},
    {"erosion/block", ErodedBlockBench},
    {"erosion/first-tile", FirstTileBench},
    {"realism", RealismBench},
    {"popping", PoppingBench},
    {"finished-tile", FinishedTileBench},
    {"preview", PreviewBench},
    {"scale", ScaleBench},
    {"rays", RaysBench},
    {"find", FindBench},
    {"paths/pairs", PathPairsBench},
    {"paths/long", LongPathBench},
    {"paths/player", PathAndPlayerBench},
    {"mesh", MeshBench},
    {"nav/bake", NavBakeBench},
    {"nav/region", NavRegionBench},
    {"volume/tiles", CaveTilesBench},
    {"volume/dig", DigBench},
    {"settlements/join", SettledJoinBench},
    {"edits/elsewhere", EditsElsewhereBench},
    {"edits/busy-base", BusyBaseBench},
    {"long-life/million", MillionEditsBench},
    {"long-life/forks", ForksBench},
    {"long-life/recipes", RecipesBench},
    {"stream/cold", ColdViewBench},
    {"stream/crowd", CrowdBench},
    {"stream/edit", LiveEditBench},
    {"stream/moat", MoatBench},
    {"stream/flight", FlightBench},
    {"stream/viewers", ViewersBench},
    {"throughput", ThroughputBench},
    {"packing", PackingBench},
    {"cluster/bake", ClusterBakeBench},
    {"cluster/commits", CommitsBench},
    {"cold-join", ColdJoinBench},
    {"cluster/player", PlayerCostBench},
};

int PrintUsage(std::FILE* stream) {
  fmt::print(stream,
             "Usage: scripts/bench [NAME] [--json] [--fastnoise2 PATH]\n"
             "PATH, or $TERRANE_FASTNOISE2, is FastNoise2's shared library. NAME is the start of any of:\n");
  for (const auto& benchmark : kBenchmarks) fmt::print(stream, "  {}\n", benchmark.first);
  return stream == stdout ? 0 : 2;
}

void PrintRow(const BenchRow& row) {
  const std::string verdict =
      row.target == 0 ? "" : fmt::format("{} {:g}", row.ratio >= row.target ? "meets" : "MISSES", row.target);
  fmt::print("{:<32} {:>8.2f} x {:<22} {:<11} {}\n", row.name, row.ratio, row.peer, verdict, row.detail);
  std::fflush(stdout);
}

int Main(std::span<char*> arguments) {
  std::string_view wanted;
  bool json = false;
  Bench bench;
  if (const char* path = std::getenv("TERRANE_FASTNOISE2")) bench.fastnoise2 = path;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "--json") {
      json = true;
    } else if (argument == "--fastnoise2" && i + 1 < arguments.size()) {
      bench.fastnoise2 = arguments[++i];
    } else if (argument.starts_with('-') || !wanted.empty()) {
      return PrintUsage(argument == "--help" ? stdout : stderr);
    } else {
      wanted = argument;
    }
  }

  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  bench.report = [&](const BenchRow& row) {
    if (!json) PrintRow(row);
    rows.push_back({{"name", row.name},
                    {"peer", row.peer},
                    {"ratio", row.ratio},
                    {"target", row.target},
                    {"detail", row.detail}});
  };
  bench.skip = [](const std::string& what, const std::string& why) {
    fmt::print(stderr, "Skipped {}: {}\n", what, why);
  };
  TuneAllocatorForGrids();
  bool found = false;
  for (const auto& [name, run] : kBenchmarks) {
    if (!name.starts_with(wanted) && !wanted.starts_with(name)) continue;
    found = true;
    run(bench);
  }
  if (!found) return PrintUsage(stderr);
  if (json) fmt::print("{}\n", rows.dump(2));
  return 0;
}

}  // namespace
}  // namespace terrane

int main(int argc, char** argv) {
  try {
    return terrane::Main({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
