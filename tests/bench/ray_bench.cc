// Warm rays on one thread, beside Embree's single rays on the same triangles.
#include <fmt/core.h>

#include "core/pipeline/ray_steps.h"
#include "core/ray/ray_cast.h"
#include "core/ray/ray_index.h"
#include "tests/bench/bench.h"
#include "tests/queries/ray_oracles.h"

namespace terrane {
namespace {

// A square kilometre of the mountainside in `continent`.
constexpr Rect kRayTiles{-8, -8, 4, 4};
constexpr size_t kRayCount = 200000;

struct RayMix {
  std::string_view name;
  double reach;
  std::array<double, 2> from_above;
  std::array<double, 2> to_above;
};
constexpr RayMix kRayMixes[] = {{"sight", 300, {1.7, 1.7}, {1.7, 1.7}},
                                {"shots", 1000, {1, 100}, {-50, 50}},
                                {"down", 0, {100, 100}, {-100, -100}}};

std::string RatePerSecond(double seconds) { return fmt::format("{:.2f} M/s", kRayCount / seconds / 1e6); }

}  // namespace

void RaysBench(const Bench& bench) {
  Generator world(BundledRecipe("continent"));
  const GridSpec& grid = world.world()->info.grid;
  const CollisionScene scene(world, kRayTiles, /*with_obstacles=*/false);
  std::vector<RaysTile> tiles;
  ForEachPoint(kRayTiles, [&](int64_t x, int64_t z) {
    tiles.push_back(*world.Run(RaysStep(world.world(), {x, z})));
  });

  std::optional<EmbreeScene> embree;
  const double tree = ProcessSeconds([&] { embree.emplace(scene, /*robust=*/false); });
  const double bounds = ThreadSeconds([&] { std::ranges::for_each(tiles, IndexForRays); });
  bench.report({"rays/set-up", "Embree", tree / bounds, 0,
                fmt::format("{:.1f} ms for the bounds and {:.0f} ms for the tree, over {} triangles",
                            1e3 * bounds, 1e3 * tree, scene.indices.size() / 3)});

  for (const RayMix& mix : kRayMixes) {
    std::vector<Ray> rays = RandomRays(scene, kRayCount, mix.reach, mix.from_above, mix.to_above);
    std::array<size_t, 3> hits{};
    const auto timed = [&](size_t& count, auto is_hit) {
      return ThreadSeconds([&] { count = std::ranges::count_if(rays, is_hit); });
    };
    const auto ours = [&](size_t& count, bool ground_only) {
      for (Ray& ray : rays) ray.ground_only = ground_only;
      return timed(count, [&](const Ray& ray) {
        RayCast cast(grid, ray);
        for (; !cast.done(); cast.Advance())
          cast.Test(tiles[(cast.tile().z - kRayTiles.z) * kRayTiles.width + cast.tile().x - kRayTiles.x]);
        return !cast.hit().clear();
      });
    };
    const std::vector<double> seconds =
        BestOf({[&] { return ours(hits[0], /*ground_only=*/true); },
                [&] { return timed(hits[1], [&](const Ray& ray) { return embree->Cast(ray).has_value(); }); },
                [&] { return ours(hits[2], /*ground_only=*/false); }},
               2);
    bench.report(
        {fmt::format("rays/{}", mix.name), "Embree", seconds[1] / seconds[0], 0.5,
         fmt::format("{} and {}, with {} and {} hits; {} with trees and rocks", RatePerSecond(seconds[0]),
                     RatePerSecond(seconds[1]), hits[0], hits[1], RatePerSecond(seconds[2]))});
  }
}

}  // namespace terrane
