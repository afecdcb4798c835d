#include "core/height/river_footings.h"

#include <algorithm>

#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

constexpr size_t kVerticesAtOnce = 32;

// The region surrounds the vertices.
void FitToWater(std::span<const Point> vertices, double step, const GroundSource& below, const Region& region,
                StepContext& context, float* heights) {
  const Ground ground = below.evaluate(region, context);
  for (size_t i = 0; i < vertices.size() && !ground.water.empty(); ++i) {
    // A footing is an average, into which the bed of water this near has been mixed.
    ForEachPoint(region.Covering({vertices[i], vertices[i]}, region.level).rect.Grown(1),
                 [&](int64_t x, int64_t z) {
                   if (ground.water.at(x, z) > ground.height.at(x, z))
                     heights[i] = Max(heights[i], ground.water.at(x, z) + kFreeboard);
                 });
  }
  if (!below.rivers) return;
  for (const RiverCourse& course : below.rivers->near(region, context)) {
    for (size_t k = 0; k + 1 < course.size(); ++k) {
      const Point from = course[k].at;
      const double near = step + Length(course[k + 1].at.x - from.x, course[k + 1].at.z - from.z) / 2;
      for (size_t i = 0; i < vertices.size(); ++i) {
        if (Length(vertices[i].x - from.x, vertices[i].z - from.z) < near)
          heights[i] = Min(heights[i], course[k].level + kFreeboard);
      }
    }
  }
}

Grid<float> MakeFootings(const Route& route, double cell_size, const GroundSource& below,
                         StepContext& context) {
  Scene scene(below, context);
  const std::vector<float> ground = route.Footings()(scene);
  Grid<float> heights({0, 0, static_cast<int>(ground.size()), 1});
  std::ranges::copy(ground, heights.begin());
  const std::span<const Point> all = route.spline().vertices();
  const Region lattice{{}, LevelWithSpacing(route.spline().step(), cell_size), cell_size};
  for (size_t first = 0; first < all.size(); first += kVerticesAtOnce) {
    const auto run = all.subspan(first, std::min(kVerticesAtOnce, all.size() - first));
    Box box{run[0], run[0]};
    for (const Point vertex : run) box = box.Union({vertex, vertex});
    FitToWater(run, route.spline().step(), below, lattice.Covering(box, lattice.level).Grown(1), context,
               &heights[first]);
  }
  return heights;
}

}  // namespace

std::vector<float> RiverFootings(const Route& route, const Key& digest, double cell_size, Scene& scene) {
  const auto heights = scene.context().Need(MakeStep<Grid<float>>(
      {.key = MakeKey("river_footings", digest, scene.source().digest), .name = "ground_probe"},
      [route, cell_size, below = scene.source()](StepContext& context) {
        return MakeFootings(route, cell_size, below, context);
      }));
  return heights ? std::vector(heights->begin(), heights->end()) : std::vector<float>(1);
}

}  // namespace terrane
