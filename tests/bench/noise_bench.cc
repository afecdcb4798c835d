#include <fmt/core.h>

#include <cstdlib>
#include <latch>
#include <vector>

#include "core/noise/simd.h"
#include "server/scheduler/scheduler.h"
#include "tests/bench/bench.h"
#include "tests/bench/fastnoise2.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

constexpr int kSide = 257;

WorldPtr NoiseWorld(std::string_view basis, int wavelength, int warp = 0) {
  return WorldFrom(fmt::format(
      "name = 'noise'\n[[height]]\ntype = 'noise'\nbasis = '{}'\nwavelength = {}\noctaves = 8\nwarp = {}",
      basis, wavelength, warp));
}

}  // namespace

// The whole height step is timed: its key, all eight octaves, blending and rounding.
void NoiseBench(const Bench& bench) {
  struct Case {
    std::string_view basis;
    std::string_view peer_basis;
    int wavelength;
    double target;
    int warp = 0;
  };
  for (const Case& one : {Case{"perlin", "Perlin", 2000, 8}, Case{"perlin", "Perlin", 256, 2},
                          Case{"simplex", "Simplex", 2000, 2}, Case{"cellular", "CellularDistance", 2000, 1},
                          Case{"perlin", "Perlin", 2000, 2, 300}}) {
    const std::string name = fmt::format("noise/{}/{}", one.warp > 0 ? "warped" : one.basis, one.wavelength);
    Generator generator(NoiseWorld(one.basis, one.wavelength, one.warp));
    std::vector<std::function<double()>> contenders{[&] {
      return ThreadSeconds([&] { generator.Run(HeightStep(generator.world(), {3, -2, 0})); });
    }};
    std::vector<float> out(size_t{kSide} * kSide);
    if (!bench.fastnoise2.empty()) {
      contenders.emplace_back(
          [&, fill = FastNoise2Fbm(bench.fastnoise2, one.peer_basis, 8, static_cast<float>(one.wavelength),
                                   static_cast<float>(one.warp))] {
            return ThreadSeconds([&] { fill(out.data(), kSide); });
          });
    }
    const std::vector<double> best = BestOf(contenders, 1.5);
    const auto report = [&](const std::string& peer, double seconds, double target) {
      bench.report({name, peer, seconds / best[0], target,
                    fmt::format("{:.3f} ms on {}, against {:.2f} ms", 1e3 * best[0], CurrentSimdLevel(),
                                1e3 * seconds)});
    };
    if (one.basis == "perlin" && one.warp == 0) report("libnoise", LibnoiseTileSeconds(), 0);
    if (best.size() > 1) report("FastNoise2", best[1], one.target);
  }
  if (bench.fastnoise2.empty())
    bench.skip("noise beside FastNoise2", "give its shared library with --fastnoise2 PATH");
}

void ThreadsBench(const Bench& bench) {
  if (AvailableCores() < 2) return bench.skip("threads", "there is one core");
  const WorldPtr world = NoiseWorld("perlin", 256);
  constexpr Rect kTiles{0, 0, 48, 48};
  const auto make_tiles = [&](int threads) {
    return [&, threads] {
      Scheduler scheduler({.threads = threads, .tile_cache_bytes = 0});
      std::latch left(static_cast<ptrdiff_t>(kTiles.area()));
      return WallSeconds([&] {
        ForEachPoint(kTiles, [&](int64_t x, int64_t z) {
          scheduler.Submit(*HeightStep(world, {x, z, 0}), {}, [&](const absl::StatusOr<Product>& tile) {
            if (!tile.ok()) std::abort();
            left.count_down();
          });
        });
        left.wait();
      });
    };
  };
  const std::vector<double> best = BestOf({make_tiles(1), make_tiles(2)}, 5);
  bench.report({"threads/2", "one thread", best[0] / best[1], 1.8,
                fmt::format("{} noise tiles in {:.0f} ms, against {:.0f} ms", kTiles.area(), 1e3 * best[1],
                            1e3 * best[0])});
}

void StampsBench(const Bench& bench) {
  const auto world_with = [](int far_stamps) {
    std::string recipe = "name = 'stamps'\n[[height]]\ntype = 'noise'\n";
    for (int i = 0; i <= far_stamps; ++i) {
      recipe += fmt::format("[[height]]\ntype = 'stamp'\nshape = 'hill'\nsize = 200\ncenter = [{}, {}]\n",
                            128 + i % 100 * 500, 128 + i / 100 * 500);
    }
    return Generator(recipe);
  };
  Generator one = world_with(0);
  Generator many = world_with(10000);
  const std::vector<double> best = BestOf({[&] { return ThreadSeconds([&] { one.Heights({}); }); },
                                           [&] { return ThreadSeconds([&] { many.Heights({}); }); }},
                                          1);
  bench.report(
      {"stamps/10000-elsewhere", "no others", best[0] / best[1], 0.9,
       fmt::format("{:.3f} ms for a tile with one stamp, against {:.3f} ms", 1e3 * best[1], 1e3 * best[0])});
}

}  // namespace terrane
