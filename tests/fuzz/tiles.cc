#include "tests/fuzz/tiles.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline/image_steps.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/place_steps.h"
#include "core/pipeline/tile_steps.h"
#include "core/step/inline_runner.h"
#include "tests/fuzz/fuzz.h"

namespace terrane::fuzz {

void MakeSomeTile(const WorldPtr& world, int choice) {
  const WorldInfo& info = world->info;
  if (info.grid.cells > 32) return;
  constexpr TileAddress kPlaces[] = {
      {0, 0, 0}, {-1, -1, 0}, {0, 0, 3}, {-1, 0, kMaxLod}, {100'000'000, 0, 0}};
  constexpr int kKinds = 10;
  const TileAddress tile = kPlaces[choice / kKinds % std::size(kPlaces)];
  InlineRunner runner;
  const auto run = [&runner](const auto& step) {
    return step.ok() ? runner.Run(*step).value_or(nullptr) : nullptr;
  };
  if (const auto made = run(HeightStep(world, tile))) {
    Expect(std::ranges::all_of(made->heights, [](float height) { return std::abs(height) <= kMaxHeight; }),
           "heights are within their range");
  }
  switch (choice % kKinds) {
    case 0:
      for (const std::string& mask : info.masks) run(MaskStep(world, tile, mask));
      break;
    case 1:
      run(SplatStep(world, tile));
      break;
    case 2:
      if (const auto made = run(VegetationStep(world, tile))) {
        for (const Instance& one : made->instances)
          Expect(std::isfinite(one.x + one.y + one.z + one.scale + one.tilt_x), "a plant has a place");
      }
      break;
    case 3:
      run(WaterStep(world, tile));
      break;
    case 4:
      run(CoverStep(world, tile, ""));
      break;
    case 5:
      run(ColorStep(world, tile, Season::kWinter));
      break;
    case 6:
      run(MeshStep(world, tile, {.max_error = 0.5f}));
      run(CollisionStep(world, tile, 0));
      break;
    case 7:
      if (info.grid.TileSize(0) <= 256 * info.agents[0].cell_size) run(NavStep(world, tile, ""));
      break;
    case 8:
      run(ProbeStep(world, {{3, 4}}));
      break;
    default:
      run(EnvironmentStep(world, {.point = {3, 4}, .time = 100.4}));
  }
}

}  // namespace terrane::fuzz
