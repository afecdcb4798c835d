#include "tests/fuzz/tiles.h"

#include <algorithm>
#include <cmath>

#include "core/pipeline/explain_steps.h"
#include "core/pipeline/find_steps.h"
#include "core/pipeline/image_steps.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/place_steps.h"
#include "core/pipeline/ray_steps.h"
#include "core/pipeline/tile_steps.h"
#include "core/step/inline_runner.h"
#include "tests/fuzz/fuzz.h"

namespace terrane::fuzz {

void MakeSomeTile(const WorldPtr& world, int choice) {
  const WorldInfo& info = world->info;
  if (info.grid.cells > 32) return;
  constexpr TileAddress kPlaces[] = {
      {0, 0, 0}, {-1, -1, 0}, {0, 0, 3}, {-1, 0, kMaxLod}, {100'000'000, 0, 0}};
  const TileAddress tile = kPlaces[choice / kReaders % std::size(kPlaces)];
  InlineRunner runner;
  const auto run = [&runner](const auto& step) {
    return step.ok() ? runner.Run(*step).value_or(nullptr) : nullptr;
  };
  if (const auto made = run(HeightStep(world, tile))) {
    Expect(std::ranges::all_of(made->heights, [](float height) { return std::abs(height) <= kMaxHeight; }),
           "heights are within their range");
  }
  switch (choice % kReaders) {
    case kMasks:
      for (const std::string& mask : info.masks) run(MaskStep(world, tile, mask));
      break;
    case kSplat:
      run(SplatStep(world, tile));
      break;
    case kPlants:
      if (const auto made = run(VegetationStep(world, tile))) {
        for (const Instance& one : made->instances)
          Expect(std::isfinite(one.x + one.y + one.z + one.scale + one.tilt_x), "a plant has a place");
      }
      break;
    case kWater:
      run(WaterStep(world, tile));
      break;
    case kCover:
      run(CoverStep(world, tile, ""));
      break;
    case kColor:
      run(ColorStep(world, tile, Season::kWinter));
      break;
    case kMeshes:
      run(MeshStep(world, tile, {.max_error = 0.5f}));
      run(CollisionStep(world, tile, 0));
      break;
    case kNav:
      if (info.grid.TileSize(0) <= 256 * info.agents[0].cell_size) run(NavStep(world, tile, ""));
      break;
    case kProbe:
      run(ProbeStep(world, {{3, 4}}));
      break;
    case kFeatures:
      run(FeaturesStep(world, tile));
      run(FindStep(
          world,
          {{.features = {FeatureKind::kRoad, FeatureKind::kCaveMouth}, .near = Point{3, 4}, .within = 9}}));
      break;
    case kVolume:
      run(VolumeStep(world, tile));
      break;
    case kRays:
      run(CastRaysStep(world, {{.from = {3, 99, 4}, .to = {20, -99, 25}, .water = true}}));
      break;
    case kExplanation:
      for (const SpeciesInfo& species : info.species)
        run(ExplainStep(world, {{.species = species.name, .at = {3, 4}}}));
      break;
    default:
      run(EnvironmentStep(world, {.point = {3, 4}, .time = 100.4}));
  }
}

absl::StatusOr<std::shared_ptr<const Readings>> TakeReadings(const Step<Readings>& step) {
  return InlineRunner().Run(step);
}

}  // namespace terrane::fuzz
