#include <fmt/core.h>

#include <array>

#include "server/scheduler/scheduler.h"
#include "tests/bench/bench.h"
#include "tests/support/worlds.h"

namespace terrane {

void FinishedTileBench(const Bench& bench) {
  constexpr Rect kTiles{-56, -16, 32, 32};  // Wooded hills west of the origin.
  const WorldPtr world = WorldFrom(BundledRecipe("continent"));
  const auto tiles = static_cast<double>(kTiles.area());
  std::array<double, 4> kinds{};
  size_t instances = 0;
  const auto cold_block = [&] {
    Scheduler scheduler({.threads = 1});
    return ProcessSeconds([&] {
      ForEachPoint(kTiles, [&](int64_t x, int64_t z) {
        kinds[0] += ProcessSeconds([&] { scheduler.Run(*HeightStep(world, {x, z})).value(); });
        kinds[1] += ProcessSeconds([&] { scheduler.Run(*WaterStep(world, {x, z})).value(); });
        kinds[2] += ProcessSeconds([&] { scheduler.Run(*SplatStep(world, {x, z})).value(); });
        kinds[3] += ProcessSeconds([&] {
          instances += scheduler.Run(*VegetationStep(world, {x, z})).value()->instances.size();
        });
      });
    });
  };
  const double tile = cold_block() / tiles;
  const double each = 1e3 / tiles;
  bench.report({"finished-tile", "libnoise", LibnoiseTileSeconds() / tile, 4,
                fmt::format("{:.2f} ms a tile over a cold 32 x 32, against {:.1f} ms; height {:.2f}, water "
                            "{:.2f}, splat {:.2f}, vegetation {:.2f} for {:.0f} instances",
                            1e3 * tile, 1e3 * LibnoiseTileSeconds(), kinds[0] * each, kinds[1] * each,
                            kinds[2] * each, kinds[3] * each, static_cast<double>(instances) / tiles)});
}

}  // namespace terrane
