// What a road covers is the same wherever the road came from.
#include <fmt/core.h>

#include "core/pipeline/nav_steps.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

const std::string kHeath = R"(
name = "heath"
grid.cells = 64
surface = [{ name = "grass" }, { name = "paving", where.road = true }, { name = "mud", where.height = [99, inf] }]
mask = [{ name = "road", road = true }, { name = "verge", road = true, grow = 4 }]
cover = [{ name = "clover" }, { name = "weed", on_roads = true }]
species = [{ name = "oak", density = 400, spacing = 3, radius = 0.5 }]
[[height]]
type = "noise"
name = "swell"
wavelength = 70
amplitude = 6
)";

std::string Lane(std::string_view keys = "") {
  return fmt::format("[[height]]\ntype = 'path'\npoints = [[-40, 10], [30, 32], [110, 32]]\n{}\n", keys);
}

class RoadWhere : public testing::TestWithParam<const char*> {};

TEST_P(RoadWhere, GivesTheSameSurfacesMasksPlantsAndAreasInARecipeAndInAnEdit) {
  Generator plain(kHeath);
  Generator written(kHeath + Lane(GetParam()));
  Generator edited(Edited(plain.world(), Lane(GetParam())));
  EXPECT_NE(edited.Splat({}).weights, plain.Splat({}).weights);
  EXPECT_LT(edited.Vegetation({}).instances.size(), plain.Vegetation({}).instances.size());
  for (const TileAddress tile : {TileAddress{0, 0}, {1, 0}}) {
    EXPECT_EQ(edited.Splat(tile).weights, written.Splat(tile).weights);
    for (const char* mask : {"road", "verge"})
      EXPECT_TRUE(std::ranges::equal(edited.Mask(tile, mask), written.Mask(tile, mask))) << mask;
    for (const char* cover : {"clover", "weed"}) {
      EXPECT_TRUE(std::ranges::equal(edited.Run(CoverStep(edited.world(), tile, cover))->values,
                                     written.Run(CoverStep(written.world(), tile, cover))->values))
          << cover;
    }
    const auto ids = [&](Generator& world) {
      std::vector<uint64_t> all;
      for (const Instance& one : world.Vegetation(tile).instances) all.push_back(one.id);
      return all;
    };
    EXPECT_EQ(ids(edited), ids(written));
    EXPECT_EQ(edited.Run(NavGeometryStep(edited.world(), tile, ""))->areas,
              written.Run(NavGeometryStep(written.world(), tile, ""))->areas);
  }
  EXPECT_THAT(edited.Run(NavGeometryStep(edited.world(), {}, ""))->areas, testing::Contains(kRoadArea));
}

INSTANTIATE_TEST_SUITE_P(
    Roads, RoadWhere,
    testing::Values(
        "", "where.circle = { center = [30, 32], radius = 20, soft = 6 }",
        "where.height = [0.00048828125, inf]" /* Half a step, since edits read rounded ground. */));

TEST(RoadMask, EndsWhereTheRoadsWhereDoes) {
  Generator plain(kHeath);
  Generator world(kHeath + Lane("where.box = { center = [0, 0], size = 100 }"));
  EXPECT_EQ(world.Mask({}, "road").at(49, 33), 255);
  EXPECT_EQ(world.Mask({}, "road").at(51, 33), 0);
  EXPECT_EQ(world.Splat({1, 0}).weights, plain.Splat({1, 0}).weights);
  EXPECT_EQ(world.Vegetation({1, 0}).instances, plain.Vegetation({1, 0}).instances);
  EXPECT_THAT(world.Run(NavGeometryStep(world.world(), {1, 0}, ""))->areas,
              testing::Not(testing::Contains(kRoadArea)));
}

TEST(RoadMask, HasAPathAmongABiomesLandformsInThatBiomeAlone) {
  Generator world(R"(name = 'a'
    grid.cells = 64
    mask = [{ name = 'road', road = true }]
    biome = [{ name = 'moor' }, { name = 'park', where.box.size = 600, height = [{ type = 'path', points = [[0, 9], [900, 9]] }] }])");
  EXPECT_EQ(world.Mask({}, "road").at(20, 9), 255);
  EXPECT_EQ(world.Mask({13, 0}, "road").at(850, 9), 0);
}

TEST(RoadMask, IsLimitedForLaterLayersAndWholeForEarlierOnes) {
  const std::string raise = "[[height]]\ntype = 'constant'\nheight = 1\nwhere.road = true\n";
  const std::string lane =
      "[[height]]\ntype = 'path'\npoints = [[0, 9], [200, 9]]\nwhere = { box.size = 40, slope = [0, 89] }\n";
  EXPECT_EQ(Generator("name = 'a'\n" + lane + raise).Heights({}).at(10, 9), 1);
  EXPECT_EQ(Generator("name = 'a'\n" + lane + raise).Heights({}).at(100, 9), 0);
  EXPECT_EQ(Generator("name = 'a'\n" + raise + lane).Heights({}).at(100, 9), 1);
}

TEST(RoadMask, AnEditCanPaintTheRoadOfAnEarlierOne) {
  Generator world(Edited(
      WorldFrom(kHeath),
      Lane() +
          "[[surface]]\nname = 'mud'\nwhere = { circle = { center = [30, 32], radius = 9 }, road = true }"));
  const auto mud = [&](size_t x, size_t z) { return world.Splat({}).weights[3 * (65 * z + x) + 2]; };
  EXPECT_EQ(mud(30, 32), 255);
  EXPECT_EQ(mud(30, 39), 0);
}

TEST(RoadMask, ARoadClearsPlacedPlantsButNotBuildingsNorWhatIsPlacedLater) {
  const WorldPtr world = WorldFrom(R"(name = 'a'
    species = [{ name = 'oak', density = 1e-6 }, { name = 'hut', kind = 'building', density = 1e-6 }])");
  const std::string place =
      "[[place]]\nspecies = 'oak'\nat = [30, 32]\n[[place]]\nspecies = 'hut'\nat = [30, 32]\n";
  EXPECT_THAT(Generator(Edited(world, place + Lane())).Vegetation({}).instances,
              testing::ElementsAre(testing::Field(&Instance::species, 1)));
  EXPECT_EQ(Generator(Edited(world, Lane() + place)).Vegetation({}).instances.size(), 2);
}

}  // namespace
}  // namespace terrane
