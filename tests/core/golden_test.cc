// Digests of what the generator makes, which must hold for every compiler, optimisation level and CPU.
// `scripts/check-deep bits` tries several of each.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "core/noise/noise.h"
#include "core/noise/simd.h"
#include "tests/core/digests.h"
#include "tests/core/examples.h"
#include "tests/core/images.h"
#include "tests/support/shared_data.h"

namespace terrane {
namespace {

void ExpectRecorded(const std::string& name, const std::string& digests) {
  const auto path = SourceDir() / "tests/core/golden" / (name + ".txt");
  if (std::getenv("TERRANE_UPDATE_GOLDEN") != nullptr) std::ofstream(path) << digests;
  EXPECT_EQ(ReadFileBytes(path), digests);
}

std::string Filled(const std::string& pattern) {
  return fmt::format(fmt::runtime(pattern), 3.3, -9, 93.3, 81, 11);
}

// Hills with something of everything, and then `rest`.
WorldPtr SmallWorld(const std::string& rest) {
  return WorldFrom(R"(
name = 'a'
seed = 9007199254740993
sea_level = -4
grid.cells = 32
[[height]]
type = 'noise'
name = 'first'
wavelength = 300
amplitude = 60
base = 10
[[mask]]
name = 'steep'
slope = [0, 20, 90, 90]
[[surface]]
name = 'grass'
[[surface]]
name = 'rock'
where = 'steep'
[[biome]]
name = 'heath'
where = { height = [5, inf] }
[[species]]
name = 'pine'
density = 300
radius = 0.4
[[cover]]
name = 'grass'
)" + rest,
                   FloatImage(40, [](double x, double z) { return x * z / (x * x + z * z + 9); }));
}

std::string NoiseDigests() {
  std::string lines;
  for (const Basis basis : {Basis::kPerlin, Basis::kSimplex, Basis::kCellular}) {
    for (const Fractal fractal : {Fractal::kFbm, Fractal::kRidged, Fractal::kBillow}) {
      for (const auto& [rotation, warp] : {std::pair(0, 0), {33, 0}, {0, 70}}) {
        const NoiseSpec spec{.seed = 5,
                             .wavelength = 900,
                             .octaves = 10,
                             .basis = basis,
                             .fractal = fractal,
                             .stretch = 1.5,
                             .rotation = 1.0 * rotation,
                             .warp = 1.0 * warp};
        Digest digest;
        digest.AddAll(FillNoise(spec, {{-41, -20, 83, 37}, 0, 1.0}, 300),
                      FillNoise(spec, {{250'000'000, -250'000'000, 19, 70}, 2, 0.7}, 300));
        lines += fmt::format("{} basis {} fractal {} rotation {} warp {}\n", digest.Hex(),
                             static_cast<int>(basis), static_cast<int>(fractal), rotation, warp);
      }
    }
  }
  return lines;
}

std::string LayerDigests() {
  std::string lines;
  for (const auto& [type, examples] : kLayers) {
    Digest digest;
    for (const std::string& example : examples) {
      Generator world(SmallWorld(fmt::format("[[height]]\ntype = '{}'\n{}\n", type, Filled(example))));
      digest.AddAll(world.GroundOver({-20, -20, 130, 120}).height, world.Heights({-1, 0, 3}));
    }
    lines += fmt::format("{} {}\n", digest.Hex(), type);
  }
  return lines;
}

std::string MaskDigests() {
  std::string tables = "[[height]]\ntype = 'erosion'\nsize = 400\n";
  tables += "[[height]]\ntype = 'path'\n" + Filled(kLayers.at("path")[0]) + "\n";
  for (const auto& examples : {kEarlyMasks, kLateMasks}) {
    for (const auto& [type, example] : examples)
      tables += fmt::format("[[mask]]\nname = '{0}'\nwhere = {{ {0} = {1} }}\n", type, Filled(example));
  }
  tables +=
      "[[mask]]\nname = 'filters'\nwhere = { mask = 'steep', blur = 40, grow = 3, curve = [[0, 1], [1, 0]] }";
  Generator world(SmallWorld(tables));
  std::string lines;
  for (const auto& [name, mask] : world.world()->masks) {
    Digest digest;
    digest.AddAll(world.FieldOver(mask, {-20, -20, 70, 60}, 1));
    lines += fmt::format("{} {}\n", digest.Hex(), name);
  }
  return lines;
}

std::string EditDigests() {
  // Made once, since ids count on from one call to the next.
  static const WorldPtr edited =
      Edited(SmallWorld("[[hole]]\nwhere.circle = { center = [25, 6], radius = 2 }"), R"(
height = [{ type = 'stamp', shape = 'crater', center = [9, 9], size = 20 },
          { type = 'flatten', center = [20, 20], radius = 5 },
          { type = 'smooth', radius = 3, where.circle = { center = [9, 9], radius = 9 } },
          { type = 'path', points = [[-9, 3], [20, 25], [50, 9]] }]
patch = [{ corner = [1.5, 20], spacing = 2.5, heights = [[1, 2], [3, 4]], blend = 'add' }]
surface = [{ name = 'rock', where = { slope = [0, 9], circle = { center = [9, 9], radius = 15, soft = 4 } } }]
clear = [{ where.box = { center = [9, 25], size = 9 } }]
obstacle = [{ center = [28, 28], size = [3, 4], yaw = 20 }]
)");
  Generator world(edited);
  return DigestLines(world, {0, 0, 0}, /*with_geometry=*/true);
}

// These are small, so every SIMD level that the CPU has is tried.
class GoldenParts : public testing::TestWithParam<std::string> {
  void SetUp() override {
    ASSERT_TRUE(UseSimdLevel(GetParam()).ok());
    ASSERT_EQ(CurrentSimdLevel(), GetParam());
  }
};

TEST_P(GoldenParts, Noise) { ExpectRecorded("noise", NoiseDigests()); }
TEST_P(GoldenParts, Layers) { ExpectRecorded("layers", LayerDigests()); }
TEST_P(GoldenParts, Masks) { ExpectRecorded("masks", MaskDigests()); }
TEST_P(GoldenParts, Edits) { ExpectRecorded("edits", EditDigests()); }

INSTANTIATE_TEST_SUITE_P(Simd, GoldenParts, testing::ValuesIn(AvailableSimdLevels()),
                         [](const auto& level) { return level.param; });

std::vector<std::string> BundledNames() {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(SourceDir() / "worlds")) {
    if (file.path().extension() == ".toml") names.push_back(file.path().stem());
  }
  return names;
}

class GoldenWorlds : public testing::TestWithParam<std::string> {};

// At the best SIMD level, or at each if TERRANE_EVERY_SIMD is set.
TEST_P(GoldenWorlds, EveryKind) {
  // Both signs, the cave of `continent`, several LODs, and 10^9 m out.
  constexpr TileAddress kTiles[] = {{0, 0, 0}, {-1, 1, 0}, {-1, -1, 2}, {0, -1, 6}, {3906250, -3906250, 0}};
  std::vector<std::string> levels = AvailableSimdLevels();
  if (std::getenv("TERRANE_EVERY_SIMD") == nullptr) levels = {levels.back()};
  for (const std::string& level : levels) {
    SCOPED_TRACE(level);
    ASSERT_TRUE(UseSimdLevel(level).ok());
    Generator world(BundledRecipe(GetParam()));
    std::string lines;
    for (const TileAddress& tile : kTiles) lines += DigestLines(world, tile, /*with_geometry=*/tile.x != 0);
    if (GetParam() == "continent")
      lines += DigestLines(world, {4, 1, 0}, /*with_geometry=*/false);  // Its village.
    ExpectRecorded(GetParam(), lines);
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, GoldenWorlds, testing::ValuesIn(BundledNames()),
                         [](const auto& world) { return world.param; });

}  // namespace
}  // namespace terrane
