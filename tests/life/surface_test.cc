#include <numeric>
#include <set>

#include "core/pipeline/image_steps.h"
#include "tests/life/life_worlds.h"

namespace terrane {
namespace {

const std::string kMixed = Small("sea_level = 30\n" + kHills + R"(
  [climate]
  region_size = 300
  lapse = 120
  [[biome]]
  template = "grassland"
  [[biome]]
  template = "forest"
  [[biome]]
  template = "snow"
  [[surface]]
  name = "lichen"
  where = { noise = 40, blur = 5 }
  breakup = 1
)");

std::span<const uint8_t> WeightsAt(const SplatTile& splat, int column, int row) {
  return std::span(splat.weights).subspan((row * 65 + column) * splat.surface_count, splat.surface_count);
}

TEST(Surfaces, SumTo255AndShareEdgesWithAnySmoothing) {
  EXPECT_TRUE(rc::check([] {
    const double blur = *rc::gen::element(0.0, 3.0, 40.0);
    const int64_t far = *rc::gen::element<int64_t>(0, 0, 100000);
    const TileAddress tile{far + *rc::gen::inRange(-4, 4), *rc::gen::inRange(-4, 4), *rc::gen::inRange(0, 7)};
    Generator generator(kMixed + fmt::format("[texturing]\nblur = {}", blur));
    const SplatTile here = generator.Splat(tile);
    const SplatTile east = generator.Splat({tile.x + 1, tile.z, tile.lod});
    const SplatTile south = generator.Splat({tile.x, tile.z + 1, tile.lod});
    for (int i = 0; i <= 64; ++i) {
      RC_ASSERT(std::ranges::equal(WeightsAt(here, 64, i), WeightsAt(east, 0, i)));
      RC_ASSERT(std::ranges::equal(WeightsAt(here, i, 64), WeightsAt(south, i, 0)));
      const auto weights = WeightsAt(here, i, i);
      RC_ASSERT(std::accumulate(weights.begin(), weights.end(), 0) == 255);
    }
  }));
}

TEST(Surfaces, ThirtyTwoSumTo255AndOneMoreIsRefused) {
  std::string recipe = Small("");
  for (int i = 0; i < 32; ++i)
    recipe += fmt::format("[[surface]]\nname = 's{}'\nwhere = {{ noise = 30, strength = 0.3 }}\n", i);
  const SplatTile splat = Generator(recipe).Splat({});
  ForEachPoint({0, 0, 65, 65}, [&](int64_t x, int64_t z) {
    const auto weights = WeightsAt(splat, x, z);
    ASSERT_EQ(std::accumulate(weights.begin(), weights.end(), 0), 255);
  });
  EXPECT_THAT(TryWorld(recipe + "[[surface]]\nname = 'more'"), IsRefused("32"));
  EXPECT_THAT(TryWorld(recipe + "[[biome]]\ntemplate = 'snow'"), IsRefused("allowed: 32"));
}

TEST(Surfaces, TheSurfaceMaskIsWhatPaintingGives) {
  for (const std::string extra : {"", "[texturing]\nblur = 4\n"}) {
    std::string recipe = kMixed + extra;
    const WorldPtr plain = WorldFrom(recipe);
    for (const SurfaceInfo& surface : plain->info.surfaces)
      recipe += fmt::format("[[mask]]\nname = '{0}'\nsurface = '{0}'\n", surface.name);
    Generator generator(recipe);
    const SplatTile splat = generator.Splat({1, 0, 1});
    for (size_t surface = 0; surface < plain->info.surfaces.size(); ++surface) {
      const Grid<uint8_t> mask = generator.Mask({1, 0, 1}, plain->info.surfaces[surface].name);
      for (size_t i = 0; i < mask.size(); ++i)
        ASSERT_NEAR(mask[i], splat.weights[i * splat.surface_count + surface], 1);
    }
  }
}

TEST(Surfaces, SmoothingSoftensAHardEdgeAndBreakupRoughensASoftOne) {
  const auto top = [](const std::string& keys, int column, int row) {
    return WeightsAt(Generator(Small("[[surface]]\nname = 'a'\n[[surface]]\nname = 'b'\n" + keys)).Splat({}),
                     column, row)[1];
  };
  const std::string hard = "where = { box = { size = [65, 1000] } }\n";
  EXPECT_EQ(top(hard, 32, 0) - top(hard, 33, 0), 255);
  const std::string smooth = hard + "[texturing]\nblur = 6";
  EXPECT_EQ(top(smooth, 32, 0) + top(smooth, 33, 0), 255);
  EXPECT_LT(top(smooth, 32, 0), 160);
  EXPECT_EQ(top(smooth, 26, 0), 255);

  std::set<int> along;
  for (int row = 0; row <= 64; row += 4) {
    const std::string broken = "where = { box = { size = [80, 1000], soft = 20 } }\nbreakup = 1";
    along.insert(top(broken, 30, row));
    EXPECT_EQ(top(broken, 19, row), 255);
    EXPECT_EQ(top(broken, 41, row), 0);
  }
  EXPECT_GT(*along.rbegin() - *along.begin(), 128);
}

TEST(Surfaces, ControlMapsHoldTheSplatsWeights) {
  Generator generator(kMixed);
  const SplatTile splat = generator.Splat({});
  const int maps = (splat.surface_count + 3) / 4;
  for (int surface = 0; surface < 4 * maps; ++surface) {
    const auto map = generator.Run(ControlStep(generator.world(), {}, surface / 4));
    for (size_t i = 0; i < map->pixels.size(); ++i)
      ASSERT_EQ(map->pixels[i][surface % 4],
                surface < splat.surface_count ? splat.weights[i * splat.surface_count + surface] : 0);
  }
  EXPECT_THAT(ControlStep(generator.world(), {}, maps),
              FailsWith(absl::StatusCode::kInvalidArgument, "0 to"));
}

TEST(Surfaces, TheColourMapsForestCoverIsWhatCrownsHide) {
  Generator generator(Small(R"(
    surface = [{ name = "chalk", color = "#c8c8c8" }]
    [[species]]
    name = "pine"
    color = "#006400"
    density = 200
    spacing = 0
    crown = 3
    where = { box = { center = [1000, 0], size = 2000 } })"));
  Grid<bool> hidden({10, 10, 230, 230}, false);
  for (const Placed& tree : InstancesIn(generator, {0, 0, 4, 4})) {
    ForEachPoint(SquareAround(tree.at, 10, 1).Overlap(hidden.rect()), [&](int64_t x, int64_t z) {
      hidden.at(x, z) |= std::hypot(x - tree.at.x, z - tree.at.z) < 3 * tree.scale;
    });
  }
  const auto wooded =
      generator.Run(ColorStep(generator.world(), {0, 0, 4}, Season::kNone))->pixels.at(20, 20);
  EXPECT_NEAR(wooded[3] / 255.0, std::ranges::count(hidden, true) / (230.0 * 230), 0.08);
  EXPECT_NEAR(wooded[0], 200 * (1 - wooded[3] / 255.0), 1);
  EXPECT_THAT(generator.Run(ColorStep(generator.world(), {-1, 0, 4}, Season::kNone))->pixels.at(-20, 20),
              testing::ElementsAre(200, 200, 200, 0));
}

TEST(Surfaces, ScreeLiesUnderCliffsAndWetSoilAlongRivers) {
  Generator generator(Small(Hill({0, 0}, 60, 120) + R"(
    [[height]]
    type = "river"
    points = [[300, -200], [300, 200]]
    width = 8
    [[biome]]
    template = "grassland")"));
  const auto weight = [&](std::string_view name, Point at) {
    return ProbeOf(generator, at).surface_weights[IndexOf(generator.world()->info.surfaces, name)];
  };
  EXPECT_EQ(weight("rock", {36, 0}), 255);
  EXPECT_GT(weight("scree", {63, 0}), 128);
  EXPECT_EQ(weight("scree", {0, 0}), 0);  // Just as near the cliff, but above it.
  EXPECT_EQ(weight("scree", {130, 0}), 0);
  EXPECT_GT(weight("wet_soil", {305, 0}), 100);
  EXPECT_EQ(weight("wet_soil", {325, 0}), 0);
}

TEST(Surfaces, RetintingChangesOnlyTheColourMapsKey) {
  const WorldPtr before = WorldFrom(kMixed);
  const WorldPtr after = WorldFrom(kMixed + R"(
    [[surface]]
    name = "grass"
    color = "#ff00ff"
    texture = "Moss 2"
    tiling = 9
    roughness = 0.1
    metallic = 1
    [[species]]
    name = "spruce"
    color = "#ff00ff"
    seasons = { winter = "#ffffff" })");
  const SurfaceInfo& grass = after->info.surfaces[IndexOf(after->info.surfaces, "grass")];
  EXPECT_EQ(std::tuple(grass.texture, grass.tiling, grass.roughness, grass.metallic),
            std::tuple("Moss 2", 9.0f, 0.1f, 1.0f));
  EXPECT_EQ(HeightStep(before, {})->info.key, HeightStep(after, {})->info.key);
  EXPECT_EQ(SplatStep(before, {})->info.key, SplatStep(after, {})->info.key);
  EXPECT_EQ(VegetationStep(before, {})->info.key, VegetationStep(after, {})->info.key);
  EXPECT_EQ(CoverStep(before, {}, "ferns")->info.key, CoverStep(after, {}, "ferns")->info.key);
  EXPECT_NE(ColorStep(before, {}, Season::kNone)->info.key, ColorStep(after, {}, Season::kNone)->info.key);
}

TEST(Probes, AgreeWithTheTiles) {
  Generator generator(kMixed + "[[mask]]\nname = 'woods'\nbiome = 'forest'");
  int wet = 0;
  for (int i = 0; i < 150; ++i) {
    const Point at{-200 + 2.71 * i, 170 - 3.37 * i};
    const TileAddress tile = ValueOf(generator.world()->info.grid.TileAt(at, 0));
    const Grid<float> heights = generator.Heights(tile);
    const int64_t x = FloorToInt(at.x);
    const int64_t z = FloorToInt(at.z);
    const auto height = [&](double east, double south) {
      return HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1),
                          heights.at(x + 1, z + 1), at.x - x + east, at.z - z + south);
    };
    const Probe probe = ProbeOf(generator, at);
    EXPECT_EQ(probe.height, height(0, 0));
    if (const double step = at.x - x + at.z - z < 1 ? -0.25 : 0.25;
        std::abs(at.x - x + at.z - z - 1) > 1e-3) {
      EXPECT_NEAR(-probe.normal.x / probe.normal.y, (height(step, 0) - height(0, 0)) / step, 1e-3);
      EXPECT_NEAR(-probe.normal.z / probe.normal.y, (height(0, step) - height(0, 0)) / step, 1e-3);
    }
    EXPECT_NEAR(std::cos(probe.slope * kPi / 180), probe.normal.y, 1e-4);

    const int64_t column = FloorToInt(at.x + 0.5);
    const int64_t row = FloorToInt(at.z + 0.5);
    const WaterTile water = generator.Water(tile);
    EXPECT_EQ(probe.water_depth, water.depth.at(column, row));
    EXPECT_THAT(probe.water_level.value_or(NAN), testing::NanSensitiveFloatEq(water.level.at(column, row)));
    wet += probe.water_level ? 1 : 0;
    const SplatTile splat = generator.Splat(tile);
    EXPECT_THAT(probe.surface_weights,
                testing::ElementsAreArray(WeightsAt(splat, column - 64 * tile.x, row - 64 * tile.z)));
    EXPECT_EQ(probe.surface_weights[probe.surface], std::ranges::max(probe.surface_weights));
    EXPECT_NEAR(255 * probe.biome_weights[1], generator.Mask(tile, "woods").at(column, row), 0.501);
  }
  EXPECT_GT(wet, 0);
  EXPECT_THAT(ProbeStep(generator.world(), std::vector<Point>(4097)),
              FailsWith(absl::StatusCode::kInvalidArgument, "4096"));
}

}  // namespace
}  // namespace terrane
