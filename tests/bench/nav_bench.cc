// Baking one Detour tile, and building one mesh.
#include <fmt/core.h>
#include <meshoptimizer.h>

#include <algorithm>

#include "core/mesh/ground_triangles.h"
#include "core/mesh/lattice.h"
#include "core/nav/bake.h"
#include "core/nav/walk_grid.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/tile_steps.h"
#include "tests/bench/bench.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/plain_recast.h"

namespace terrane {
namespace {

// Both start from the same ground and obstacles in memory, and end with Detour's bytes. Sorting the triangles
// into Detour tiles is left out of Recast's time, while cropping the ground is part of ours.
void CompareBakes(const Bench& bench, const std::string& name, const std::string& recipe) {
  const WorldPtr world = NavWorld(recipe);
  const AgentInfo& agent = world->info.agents.front();
  const NavLayout layout = NavLayoutFor(world->info.grid, agent);
  const GeometryTile geometry = Make(NavGeometryStep(world, {}, ""));
  const std::vector<RecastInput> inputs = SplitForRecast(geometry, agent, layout);

  // These worlds have no water, roads or holes, so every quad is plain ground.
  const int margin = GroundMargin(agent, 1, layout.cell_size());
  NavGround ground{.quads = world->info.grid.cells,
                   .heights = Grid<float>(world->info.grid.Samples({}).Grown(margin)),
                   .areas = {Rect{0, 0, ground.quads, ground.quads}.Grown(margin), kGroundArea},
                   .obstacles = geometry.obstacles};
  ForEachPoint({-1, -1, 3, 3}, [&](int64_t x, int64_t z) {
    ground.heights.Paste(Make(HeightStep(world, {x, z})).heights);
  });

  size_t bytes[2] = {};
  const auto time_all = [&](size_t& total, const std::function<std::string(const RecastInput&)>& bake) {
    return [&, bake] {
      total = 0;
      return ThreadSeconds([&] {
        for (const RecastInput& input : inputs) total += bake(input).size();
      });
    };
  };
  const std::vector<double> best = BestOf(
      {time_all(bytes[0],
                [&](const RecastInput& input) {
                  return ValueOf(BakeDetourTile(CropGround(ground, layout.split, input.column, input.row),
                                                agent, layout, input.column, input.row));
                }),
       time_all(bytes[1], [&](const RecastInput& input) { return BakeWithRecast(input, agent, layout); })},
      2);
  const auto count = static_cast<double>(inputs.size());
  bench.report(
      {name, "plain Recast", best[1] / best[0], 3,
       fmt::format("{:.2f} ms and {:.0f} KB to its {:.1f} ms and {:.0f} KB, for {} m at {} m cells",
                   1e3 * best[0] / count, static_cast<double>(bytes[0]) / 1e3 / count, 1e3 * best[1] / count,
                   static_cast<double>(bytes[1]) / 1e3 / count, layout.tile_width, layout.cell_size())});
}

// The greatest vertical distance from a sample to the triangles.
float WorstError(const Grid<float>& heights, std::span<const uint32_t> indices) {
  const auto point = [&](uint32_t index) {
    return LatticePoint{static_cast<int>(index) % heights.width(), static_cast<int>(index) / heights.width()};
  };
  double worst = 0;
  for (size_t i = 0; i < indices.size(); i += 3) {
    const LatticePoint a = point(indices[i]), b = point(indices[i + 1]), c = point(indices[i + 2]);
    if (Turn(a, b, c) <= 0) continue;
    ForEachRowInTriangle(a, b, c, 1, [&](int z, int first_x, int last_x) {
      for (LatticePoint at{first_x, z}; at.x <= last_x; ++at.x) {
        const auto weighted = [&](int64_t weight, size_t corner) {
          return static_cast<double>(weight) * heights[indices[i + corner]];
        };
        const double sum =
            weighted(Turn(at, b, c), 0) + weighted(Turn(a, at, c), 1) + weighted(Turn(a, b, at), 2);
        worst = std::max(worst, std::abs(sum / static_cast<double>(Turn(a, b, c)) - heights.at(at.x, at.z)));
      }
    });
  }
  return static_cast<float>(worst);
}

}  // namespace

void NavBakeBench(const Bench& bench) {
  const std::string fine = "[[agent]]\nname = 'fine'\ncell_size = 0.25\n";
  const std::string rough = "[[height]]\ntype = 'noise'\nwavelength = 24\namplitude = 3\noctaves = 3\n";
  CompareBakes(bench, "nav/bake/hills", kOpenHills);
  CompareBakes(bench, "nav/bake/rough", kOpenHills + rough);
  CompareBakes(bench, "nav/bake/forest", kForest);
  CompareBakes(bench, "nav/bake/forest-fine", kForest + fine);
}

// The peer is given the same number of triangles to aim for, since its own error is not a vertical one.
void MeshBench(const Bench& bench) {
  constexpr float kMaxError = 0.25f;
  const WorldPtr world = NavWorld(kBadlands);
  const Grid<float> heights = Make(HeightStep(world, {})).heights;
  const Grid<uint8_t> holes({0, 0, heights.width() - 1, heights.height() - 1}, 0);
  const std::vector<uint32_t> full = FullGridTriangles(holes, kEveryBorderSample);
  std::vector<float> positions;
  ForEachPoint(heights.rect(), [&](int64_t x, int64_t z) {
    positions.insert(positions.end(), {static_cast<float>(x), heights.at(x, z), static_cast<float>(z)});
  });
  std::vector<uint32_t> ours;
  std::vector<uint32_t> theirs(full.size());
  size_t their_count = 0;
  const std::vector<double> best =
      BestOf({[&] {
                return ThreadSeconds(
                    [&] { ours = SimplifiedTriangles(heights, holes, kEveryBorderSample, kMaxError); });
              },
              [&] {
                return ThreadSeconds([&] {
                  their_count = meshopt_simplify(theirs.data(), full.data(), full.size(), positions.data(),
                                                 heights.size(), 3 * sizeof(float), ours.size(), 1,
                                                 meshopt_SimplifyLockBorder, nullptr);
                });
              }},
             2);
  bench.report(
      {"mesh/simplify", "meshopt_simplify", best[1] / best[0], 0,
       fmt::format("{:.1f} ms to its {:.1f} ms; {} of {} triangles, within {:.2f} m to its {:.2f} m",
                   1e3 * best[0], 1e3 * best[1], ours.size() / 3, full.size() / 3, WorstError(heights, ours),
                   WorstError(heights, std::span(theirs).first(their_count)))});
}

}  // namespace terrane
