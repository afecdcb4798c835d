#include <fmt/core.h>

#include "server/scheduler/scheduler.h"
#include "tests/bench/bench.h"
#include "tests/support/worlds.h"

namespace terrane {

void ErodedBlockBench(const Bench& bench) {
  constexpr Rect kTiles{-16, -16, 32, 32};
  for (const std::string_view name : {"continent", "alpine", "archipelago", "canyons", "fjords"}) {
    const WorldPtr world = WorldFrom(WildRecipe(name));
    const auto cold_block = [&] {
      Scheduler scheduler({.threads = 1});
      return ProcessSeconds([&] {
        ForEachPoint(kTiles, [&](int64_t x, int64_t z) {
          scheduler.Run(*HeightStep(world, {x, z, 0})).value();
        });
      });
    };
    const double tile = BestOf({cold_block}, 0, 2)[0] / static_cast<double>(kTiles.area());
    bench.report({fmt::format("erosion/block/{}", name), "libnoise", LibnoiseTileSeconds() / tile, 4,
                  fmt::format("{:.2f} ms a tile over a cold 32 x 32, against {:.1f} ms", 1e3 * tile,
                              1e3 * LibnoiseTileSeconds())});
  }
}

void FirstTileBench(const Bench& bench) {
  for (const std::string_view name : {"continent", "alpine", "archipelago", "canyons", "fjords"}) {
    const WorldPtr world = WorldFrom(WildRecipe(name));
    const auto first_tile = [&](int lod, int threads) {
      return [=] {
        Scheduler scheduler({.threads = threads});
        return (threads == 1 ? ProcessSeconds : WallSeconds)([&] {
          scheduler.Run(*HeightStep(world, {0, 0, lod})).value();
        });
      };
    };
    std::vector<std::function<double()>> lods;
    for (int lod = 0; lod <= kMaxLod; ++lod) lods.emplace_back(first_tile(lod, 1));
    const std::vector<double> seconds = BestOf(lods, 0, 2);
    const auto worst = static_cast<int>(std::ranges::max_element(seconds) - seconds.begin());
    bench.report({fmt::format("erosion/first-tile/{}", name), "50 libnoise tiles",
                  50 * LibnoiseTileSeconds() / seconds[worst], 1,
                  fmt::format("{:.0f} ms on one thread at LOD {}, the slowest; {:.0f} ms at LOD 0",
                              1e3 * seconds[worst], worst, 1e3 * seconds[0])});
    if (name != "continent" || AvailableCores() < 2) continue;
    const double shared = BestOf({first_tile(0, 2)}, 0, 5)[0];
    bench.report({"erosion/first-tile/2-threads", "one thread", seconds[0] / shared, 0,
                  fmt::format("{:.0f} ms at LOD 0", 1e3 * shared)});
  }
}

}  // namespace terrane
