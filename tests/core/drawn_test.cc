// Roads, rivers and lakes that an artist draws together.
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

TEST(Drawn, TheBanksOfASlopingRoadFallEvenly) {
  const Grid<float> heights =
      Generator("name = 'a'\nheight = [{ type = 'path', points = [[0, 0, 0], [200, -60, 0]] }]")
          .GroundOver({60, 0, 80, 14})
          .height;
  ForEachPoint({61, 0, 78, 14}, [&](int64_t x, int64_t z) {
    EXPECT_NEAR(heights.at(x - 1, z) + heights.at(x + 1, z), 2 * heights.at(x, z), 0.01) << x << "," << z;
  });
}

TEST(Drawn, ARiverReachesItsLakeThroughTheRim) {
  const Ground ground = Generator(R"(name = 'a'
    height = [
      { type = 'noise', wavelength = 900, amplitude = 60 },
      { type = 'river', points = [[0, -600], [0, 0]], width = 10, lowest = -1 },
      { type = 'lake', size = 200, level = -1 },
    ])")
                            .GroundOver({0, -590, 1, 591});
  for (size_t i = 1; i < ground.height.size(); ++i) {
    ASSERT_GT(ground.water[i], ground.height[i]) << i;
    ASSERT_LE(ground.water[i], ground.water[i - 1]) << i;
  }
}

TEST(Drawn, LayingOneAgainAfterErosionDoesNotCutItTwice) {
  for (const std::string layer :
       {"{ type = 'lake', size = 400 }", "{ type = 'path', points = [[-500, 0], [500, 0]], depth = -3 }",
        "{ type = 'river', points = [[-500, 0], [500, 0]], width = 10 }"}) {
    const std::string drawn =
        "name = 'a'\ngrid.cells = 32\nheight = [{ type = 'constant', height = 100 }, " + layer;
    Generator once(drawn + "]");
    Generator twice(drawn + ", { type = 'erosion', size = 1000, where.not.circle.radius = 2000 }]");
    EXPECT_EQ(twice.Heights({})[0], once.Heights({})[0]) << layer;
    EXPECT_EQ(twice.Water({}).depth[0], once.Water({}).depth[0]) << layer;
    EXPECT_EQ(twice.Water({0, -1}).rivers, once.Water({0, -1}).rivers) << layer;
    EXPECT_EQ(twice.Water({}).rivers, once.Water({}).rivers) << layer;
  }
}

TEST(Drawn, AtNoStrengthItLeavesNoWaterAndNoRoad) {
  const std::string bare = "name = 'a'\ngrid.cells = 32\nmask = [{ name = 'road', road = true }]\n";
  for (const std::string keys :
       {"type = 'lake'\nlevel = 50", "type = 'river'\npoints = [[-50, 9, 5], [50, 8, 5]]",
        "type = 'path'\npoints = [[-50, 5], [50, 5]]"}) {
    const std::string layer = "[[height]]\nstrength = 0\n" + keys;
    for (const WorldPtr& world : {WorldFrom(bare + layer), Edited(WorldFrom(bare), layer)}) {
      Generator generator(world);
      EXPECT_EQ(std::ranges::max(generator.Water({}).depth), 0) << keys;
      EXPECT_EQ(generator.Water({}).rivers.size(), 0) << keys;
      EXPECT_EQ(std::ranges::max(generator.Mask({}, "road")), 0) << keys;
    }
  }
}

TEST(Drawn, HeightIsTheTopOfAnElevationFile) {
  const Files files{
      {"hill.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\n500 1000\n1500 2000\n"}};
  const Grid<float> heights =
      Generator("name = 'a'\nheight = [{ type = 'stamp', image = 'hill.asc', height = 600 }]", files)
          .GroundOver({-15, -15, 31, 31})
          .height;
  EXPECT_EQ(heights.at(-15, -15), 150);
  EXPECT_EQ(heights.at(15, 15), 600);
}

}  // namespace
}  // namespace terrane
