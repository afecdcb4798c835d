#include <cmath>

#include "tests/core/images.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

const std::string kStamp = "name = 'a'\n[grid]\ncells = 64\n[[height]]\ntype = 'stamp'\n";
const std::string kImage = kStamp + "image = 'image.r32'\nscale = 1\n";

TEST(Stamp, OneConeMakesOneIslandAcrossTiles) {
  Generator generator(
      "name = 'a'\n[grid]\ncells = 64\n[[height]]\ntype = 'constant'\nheight = -10\n"
      "[[height]]\ntype = 'stamp'\nshape = 'cone'\nsize = 200\nheight = 50");
  ForEachPoint({-3, -3, 6, 6}, [&](int64_t tile_x, int64_t tile_z) {
    const Grid<float> heights = generator.Heights({tile_x, tile_z, 0});
    ForEachPoint(heights.rect(), [&](int64_t x, int64_t z) {
      ASSERT_NEAR(heights.at(x, z), std::max(40 - std::hypot(x, z) / 2, -10.0),
                  std::hypot(x, z) > 100 ? 0 : 0.001);
    });
  });
}

TEST(Stamp, ASixteenBitRampKeepsEveryLevel) {
  std::string bytes;
  for (int i = 0; i < 257 * 257; ++i)
    bytes += {static_cast<char>(30000 + i % 257), static_cast<char>((30000 + i % 257) >> 8)};
  Generator generator(
      kStamp + "image = 'ramp.r16'\nbyte_order = 'little'\ncenter = [128, 128]\nscale = 0.25\nfalloff = 0",
      {{"ramp.r16", bytes}});
  const Grid<float> heights = generator.GroundOver({0, 0, 258, 1}).height;
  for (int x = 0; x <= 256; ++x) EXPECT_EQ(heights[x] * 4, 30000 + x);
  EXPECT_EQ(heights[257], 0);
}

TEST(Stamp, AnEightBitImageIsWarnedOf) {
  const WorldPtr world = WorldFrom(kStamp + "image = 'a.r8'", {{"a.r8", "\x01\x02\x03\x04"}});
  EXPECT_THAT(world->warnings,
              testing::ElementsAre(testing::ContainsRegex("test.toml:6: height.image: .*terrace")));
}

TEST(Stamp, TurnsClockwiseAndFadesAtItsEdges) {
  const Files ramp = FloatImage(3, [](double x, double z) { return 100 + 10 * x + z; });
  const Grid<float> turned = Generator(kImage + "size = [40, 20]\nrotation = 90\nfalloff = 0", ramp)
                                 .GroundOver({-30, -30, 61, 61})
                                 .height;
  EXPECT_EQ(std::vector({turned.at(10, -20), turned.at(10, 20), turned.at(-10, 20), turned.at(11, 0)}),
            std::vector({100.0f, 120.0f, 122.0f, 0.0f}));
  const Files level = FloatImage(2, [](double, double) { return 80; });
  for (const auto& [curve, at_a_quarter] :
       {std::pair("linear", 20.0f), {"smooth", 12.5f}, {"sharp", 5.0f}, {"round", 35.0f}}) {
    const Grid<float> faded =
        Generator(kImage + "size = 80\nfalloff = 0.5\nfalloff_curve = '" + curve + "'", level)
            .GroundOver({0, 0, 41, 1})
            .height;
    EXPECT_EQ(std::vector({faded[20], faded[35], faded[40]}), std::vector({80.0f, at_a_quarter, 0.0f}))
        << curve;
  }
}

TEST(Stamp, EnlargingIsSmooth) {
  const auto wave = [](double x, double z) { return 100 * std::sin(x / 3) * std::cos(z / 4); };
  const Grid<float> heights =
      Generator(kImage + "center = [320, 320]\nsize = 640\nfalloff = 0", FloatImage(33, wave))
          .GroundOver({40, 111, 500, 1})
          .height;
  for (int x = 41; x < 539; ++x) {
    EXPECT_NEAR(heights.at(x, 111), wave(x / 20.0, 111 / 20.0), 0.15);
    // Bilinear interpolation would bend by 0.1 m at each pixel and nowhere between.
    EXPECT_LT(std::abs(heights.at(x - 1, 111) + heights.at(x + 1, 111) - 2 * heights.at(x, 111)), 0.02);
  }
}

TEST(Stamp, ShrinkingDoesNotAlias) {
  const Files checks = FloatImage(257, [](double x, double z) { return static_cast<int>(x + z) % 2 * 100; });
  for (const auto& [size, lod] : {std::pair(256, 1), {256, 3}, {170, 0}, {37, 0}}) {
    Generator generator(kImage + "falloff = 0\nsize = " + std::to_string(size), checks);
    EXPECT_THAT(generator.GroundOver({-8, -8, 16, 16}, lod).height.values(),
                testing::Each(testing::FloatNear(50, 1)))
        << size;
  }
}

TEST(Stamp, AnElevationFileHasItsTrueSizeAndHeightAndShowsTheGroundThroughItsGaps) {
  const std::string survey =
      "ncols 4\nnrows 3\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\nNODATA_value -9999\n"
      "700 701 702 703\n710 -9999 712 713\n720 721 722 723\n";
  Generator generator(
      "name = 'a'\n[[height]]\ntype = 'constant'\nheight = 5\n[[height]]\ntype = 'stamp'\nimage = "
      "'s.asc'\ncenter = [15, 10]",
      {{"s.asc", survey}});
  const Grid<float> heights = generator.GroundOver({0, 0, 32, 21}).height;
  EXPECT_EQ(std::vector({heights.at(0, 0), heights.at(30, 20), heights.at(20, 10), heights.at(10, 10),
                         heights.at(31, 0)}),
            std::vector({700.0f, 723.0f, 712.0f, 5.0f, 5.0f}));
}

TEST(Stamp, EachShapeReachesItsHeightTheRightWayAndLeavesNoEdge) {
  for (const auto& [shape, sign] : {std::pair("mountain", 1),
                                    {"ridge", 1},
                                    {"hill", 1},
                                    {"plateau", 1},
                                    {"valley", -1},
                                    {"canyon", -1},
                                    {"crater", -1},
                                    {"riverbed", -1}}) {
    const auto heights = [shape = std::string(shape)](const std::string& keys) {
      return Generator(
                 "name = 'a'\n[[height]]\ntype = 'constant'\nheight = 500\n[[height]]\ntype = 'stamp'\nsize "
                 "= [200, 200]\nheight = 100\nshape = '" +
                 shape + "'\n" + keys)
          .GroundOver({-100, -100, 201, 201})
          .height;
    };
    const Grid<float> first = heights("");
    EXPECT_NEAR(sign > 0 ? std::ranges::max(first) : std::ranges::min(first), 500 + 100 * sign, 15) << shape;
    for (int i = -100; i <= 100; ++i) EXPECT_NEAR(first.at(i, 99) + first.at(-99, i), 1000, 0.5) << shape;
    EXPECT_FALSE(std::ranges::equal(first, heights("seed = 1"))) << shape;
  }
}

TEST(Stamp, ScatteredOnesKeepToTheirDensityAndMask) {
  Generator generator(kStamp +
                      "shape = 'cone'\nsize = 64\nheight = 10\nblend = 'max'\nscatter = { density = 10, "
                      "scale = 1, where = { box = { center = [1e6, 0], size = 2e6 } } }");
  const auto summits = [&](int64_t west) {
    const Grid<float> heights = generator.GroundOver({west, 0, 1000, 1000}, 3).height;
    int count = 0;
    ForEachPoint(heights.rect().Grown(-1), [&](int64_t x, int64_t z) {
      const Rect around = Rect{x, z, 1, 1}.Grown(1);
      count += heights.at(x, z) > 7 && heights.at(x, z) == std::ranges::max(heights.Cropped(around)) ? 1 : 0;
    });
    return count;
  };
  EXPECT_NEAR(summits(20), 640, 30);
  EXPECT_EQ(summits(-1020), 0);
}

// Were each to work out the ground under it afresh, the last would take 2^40 evaluations.
TEST(Stamp, ManyThatStandOnEachOtherCostNoMoreThanTheirNumber) {
  std::string recipe = "name = 'a'\n";
  for (int i = 0; i < 40; ++i)
    recipe += "[[height]]\ntype = 'stamp'\nshape = 'plateau'\nsize = 200\nheight = 10\n";
  EXPECT_NEAR(Generator(recipe).GroundOver({0, 0, 1, 1}).height[0], 400, 5);
}

TEST(Stamp, OneNumberForItsSizeKeepsProportionAsInAnImageMask) {
  const Files white{{"wide.r8", std::string(15, '\xFF')}};
  for (const std::string size : {"40", "[40]"}) {
    const std::string keys = "\npixels = [5, 3]\nsize = " + size;
    Generator generator(kStamp + "image = 'wide.r8'\nheight = 1\nfalloff = 0" + keys +
                            "\n[[mask]]\nname = 'm'\n[mask.image]\nfile = 'wide.r8'" + keys,
                        white);
    const Grid<float> heights = generator.Heights({});
    const Grid<uint8_t> mask = generator.Mask({}, "m");
    EXPECT_EQ(std::vector({heights.at(19, 9), heights.at(19, 11), heights.at(21, 9)}),
              std::vector({1.0f, 0.0f, 0.0f}))
        << size;
    EXPECT_EQ(std::vector<int>({mask.at(19, 9), mask.at(19, 11), mask.at(21, 9)}), std::vector({255, 0, 0}))
        << size;
  }
}

TEST(Stamp, APlateauStandsOnTheGroundWhateverItsBlend) {
  for (const std::string blend : {"", "blend = 'max'", "blend = 'replace'", "blend = 'add'"}) {
    Generator generator(
        "name = 'a'\n[[height]]\ntype = 'constant'\nheight = 500\n[[height]]\ntype = 'stamp'\n"
        "shape = 'plateau'\nheight = 100\n" +
        blend);
    EXPECT_NEAR(generator.GroundOver({0, 0, 1, 1}).height[0], 600, 15) << blend;
  }
}

TEST(Stamp, ScatteredOnesCannotBeErodedAlready) {
  const std::string craters = kStamp + "shape = 'crater'\nscatter.density = 0.1\n";
  EXPECT_THAT(TryWorld(craters), IsOk());
  EXPECT_THAT(TryWorld(craters + "eroded = true"),
              FailsWith(absl::StatusCode::kInvalidArgument, "height.eroded"));
}

}  // namespace
}  // namespace terrane
