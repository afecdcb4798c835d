#include <cmath>
#include <numeric>

#include "core/height/ground_probes.h"
#include "tests/core/images.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

float HeightAt(Generator& generator, int64_t x, int64_t z) {
  return generator.GroundOver({x, z, 1, 1}).height[0];
}
double Bumpy(double x, double z) { return 50 + 0.1 * x + 6 * std::sin(x / 9) * std::cos(z / 13); }

TEST(Layer, BlendsAsDocumented) {
  const auto blended = [](const std::string& keys) {
    Generator generator(
        "name = 'a'\n[[height]]\ntype = 'constant'\nheight = 100\n[[height]]\ntype = 'constant'\nheight = "
        "90\n" +
        keys);
    return HeightAt(generator, 0, 0);
  };
  EXPECT_EQ(blended(""), 190);
  EXPECT_EQ(blended("blend = 'subtract'"), 10);
  EXPECT_EQ(blended("blend = 'multiply'"), 9000);
  EXPECT_EQ(blended("blend = 'screen'\nceiling = 200"), 145);
  EXPECT_EQ(blended("blend = 'min'"), 90);
  EXPECT_EQ(blended("blend = 'max'"), 100);
  EXPECT_EQ(blended("blend = 'smooth_min'"), 88.75);
  EXPECT_EQ(blended("blend = 'smooth_max'"), 101.25);
  EXPECT_EQ(blended("blend = 'replace'\nstrength = 0.5\nwhere = { strength = 0.5 }"), 97.5);
}

TEST(Layer, CurveClampAndTerraceRemapHeights) {
  Generator curve =
      ShapedWorld(RisingEast, "[[height]]\ntype = 'curve'\npoints = [[0, 0], [50, 10], [100, 200]]");
  EXPECT_EQ(std::vector({HeightAt(curve, -7, 0), HeightAt(curve, 50, 0), HeightAt(curve, 110, 0)}),
            std::vector({-7.0f, 10.0f, 210.0f}));
  Generator clamp = ShapedWorld(RisingEast, "[[height]]\ntype = 'clamp'\nmin = -5\nmax = 20");
  EXPECT_EQ(std::vector({HeightAt(clamp, -70, 0), HeightAt(clamp, 3, 0), HeightAt(clamp, 70, 0)}),
            std::vector({-5.0f, 3.0f, 20.0f}));
  Generator even =
      ShapedWorld(RisingEast, "[[height]]\ntype = 'terrace'\nstep = 20\ntread = 0\nvariation = 0");
  EXPECT_EQ(std::vector({HeightAt(even, -19, 0), HeightAt(even, 21, 0), HeightAt(even, 33, 0),
                         HeightAt(even, 37, 0)}),
            std::vector({-20.0f, 20.0f, 20.0f, 30.0f}));
  const Grid<float> uneven = ShapedWorld(RisingEast, "[[height]]\ntype = 'terrace'\nvariation = 1")
                                 .GroundOver({-250, 0, 500, 1})
                                 .height;
  EXPECT_TRUE(std::ranges::is_sorted(uneven));
}

TEST(Layer, SmoothKeepsAPlaneAndLosesItsBumps) {
  for (const std::string radius : {"12", "100"}) {
    Generator smooth = ShapedWorld([](double x, double z) { return 0.5 * x + std::sin(x) * std::sin(z); },
                                   "[[height]]\ntype = 'smooth'\nradius = " + radius);
    for (int x = -9; x < 9; ++x) EXPECT_NEAR(HeightAt(smooth, x, 2), 0.5 * x, 0.02);
  }
}

TEST(Layer, FlattenLevelsItsDiscAtTheGroundsHeight) {
  Generator pad =
      ShapedWorld(RisingEast, "[[height]]\ntype = 'flatten'\ncenter = [40, 0]\nradius = 20\nshoulder = 10");
  EXPECT_EQ(std::vector({HeightAt(pad, 20, 0), HeightAt(pad, 55, 10), HeightAt(pad, 70, 0)}),
            std::vector({40.0f, 40.0f, 70.0f}));
}

TEST(Layer, ThermalErosionKeepsMassAndSettlesAtTheTalusAngle) {
  const auto pillar = [](double x, double z) { return std::abs(x) < 3 && std::abs(z) < 3 ? 6.0 : 0.0; };
  const Grid<float> heights =
      ShapedWorld(pillar, "[[height]]\ntype = 'thermal'\niterations = 100\ntalus_angle = 30")
          .GroundOver({-20, -20, 41, 41})
          .height;
  EXPECT_NEAR(std::accumulate(heights.begin(), heights.end(), 0.0), 150, 0.1);
  for (int x = 0; x < 20; ++x) EXPECT_LT(heights.at(x, 0) - heights.at(x + 1, 0), std::tan(32 * kPi / 180));
}

TEST(Layer, FalloffMakesOneIslandOrEndlessOnes) {
  const auto land_share = [](const std::string& keys, Point center, int lod) {
    Generator generator(
        "name = 'a'\nsea_level = 0\n[[height]]\ntype = 'constant'\nheight = 60\n[[height]]\ntype = "
        "'falloff'\n" +
        keys);
    const Grid<float> heights = generator.GroundOver(SquareAround(center, 300, 1 << lod), lod).height;
    return static_cast<double>(std::ranges::count_if(heights, [](float height) { return height > 0; })) /
           static_cast<double>(heights.size());
  };
  EXPECT_EQ(land_share("size = 4000", {}, 1), 1);
  EXPECT_EQ(land_share("size = 4000", {7000, 0}, 5), 0);
  EXPECT_NEAR(land_share("shape = 'archipelago'\nland = 0.25", {1e7, 0}, 9), 0.25, 0.08);
  EXPECT_NEAR(land_share("shape = 'continents'\nsize = 10000\nland = 0.6", {1e7, 0}, 10), 0.6, 0.08);
}

TEST(Layer, ARoadIsLevelAcrossAndSmootherAlong) {
  Generator road = ShapedWorld(
      Bumpy, "[[height]]\ntype = 'path'\nwidth = 8\nshoulder = 6\npoints = [[-200, 0], [200, 0]]");
  for (int x = -150; x < 150; x += 7) {
    EXPECT_NEAR(HeightAt(road, x, -4), HeightAt(road, x, 3), 0.002);
    EXPECT_LT(std::abs(HeightAt(road, x + 1, 0) - HeightAt(road, x, 0)), 0.25);
    EXPECT_NEAR(HeightAt(road, x, 10), Bumpy(x, 10), 0.002);
  }
  Generator ramp = ShapedWorld(Bumpy, "[[height]]\ntype = 'path'\npoints = [[0, 10, 0], [0, 30, 100]]");
  EXPECT_NEAR(HeightAt(ramp, 2, 25), 15, 0.002);
}

TEST(Layer, AChannelOnlyCutsAndNeverRises) {
  const Grid<float> bed =
      ShapedWorld(Bumpy, "[[height]]\ntype = 'path'\nmode = 'channel'\npoints = [[200, 0], [-200, 0]]")
          .GroundOver({-200, 0, 401, 1})
          .height;
  for (int x = -200; x < 200; ++x) {
    EXPECT_LE(bed.at(x, 0), Bumpy(x, 0) + 0.001);
    EXPECT_LE(bed.at(x, 0), bed.at(x + 1, 0) + 0.3) << x;
  }
}

TEST(Layer, ADrawnRiverFallsInItsBedEvenBeforeErosion) {
  for (const std::string after : {"", "[[height]]\ntype = 'erosion'\nsize = 500\nrivers = 0\nlakes = 0"}) {
    Generator river = ShapedWorld(
        Bumpy, "[[height]]\ntype = 'river'\nwidth = 8\npoints = [[200, 30], [30, 20], [-200, 30]]\n" + after);
    const WaterTile tile = river.Water({});
    ASSERT_EQ(tile.rivers.size(), 1);
    const std::vector<RiverPoint>& points = tile.rivers[0].points;
    EXPECT_EQ(std::pair(points.front().x, points.back().x), std::pair(64.0f, 0.0f));
    EXPECT_TRUE(std::ranges::is_sorted(points, std::greater(), &RiverPoint::level));
    for (const RiverPoint& point : points) {
      const size_t i = tile.level.IndexOf(std::lround(point.x), std::lround(point.z));
      EXPECT_NEAR(tile.level[i], point.level, 0.3);
      EXPECT_GT(tile.depth[i], 0.5);
      EXPECT_LT(tile.flow_x[i], -120);
    }
  }
}

TEST(Layer, ALakeOnASlopeHasItsLevelAndAClosedShore) {
  const Ground ground =
      ShapedWorld(Bumpy, "[[height]]\ntype = 'lake'\nsize = [200, 120]\nrotation = 20\nlevel = 52")
          .GroundOver({-120, -120, 241, 241});
  int wet = 0;
  ForEachPoint(ground.height.rect().Grown(-1), [&](int64_t x, int64_t z) {
    if (ground.water.at(x, z) <= ground.height.at(x, z)) return;
    ++wet;
    EXPECT_EQ(ground.water.at(x, z), 52);
    ForEachPoint(Rect{x, z, 1, 1}.Grown(1), [&](int64_t i, int64_t j) {
      EXPECT_GE(std::max(ground.water.at(i, j), ground.height.at(i, j)), 52);
    });
  });
  EXPECT_GT(wet, 8000);
}

// Live edits probe the rounded ground, and a recipe's next layer the unrounded.
TEST(Layer, AProbeOfRoundedGroundDoesNotAnswerForUnrounded) {
  const WorldPtr world = WorldFrom("name = 'a'\n[[height]]\ntype = 'noise'");
  const auto probe = [](Generator& generator, const GroundSource& source) {
    return (*generator.Run<Grid<float>>(MakeStep<Grid<float>>({}, [&](StepContext& context) {
      Scene scene(source, context);
      return Grid<float>({0, 0, 1, 1}, GroundHeightAt(scene, {10, 10}, 10, 1));
    })))[0];
  };
  const GroundSource unrounded = world->terrain.top_layers->Top();
  Generator cold(world);
  Generator warm(world);
  ASSERT_NE(probe(warm, world->ground), probe(cold, unrounded));
  EXPECT_EQ(probe(warm, unrounded), probe(cold, unrounded));
}

}  // namespace
}  // namespace terrane
