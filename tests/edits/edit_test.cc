// What each kind of edit does to tiles.
#include <fmt/core.h>

#include <numeric>
#include <random>

#include "core/formats/toml/toml.h"
#include "core/pipeline/image_steps.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/place_steps.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kHills = R"(
name = "hills"
seed = 1
grid.cells = 64
[[height]]
type = "noise"
name = "hills"
wavelength = 90
amplitude = 20
)";

constexpr std::string_view kMeadow = R"(
name = "meadow"
grid.cells = 64
surface = [{ name = "grass" }, { name = "mud", where.height = [99, inf] }, { name = "road", where.height = [99, inf] }]
cover = [{ name = "daisy", surface = "grass" }, { name = "clover" }]
species = [{ name = "oak", density = 200, spacing = 3, radius = 0.4, surface = "grass" },
           { name = "fern", kind = "bush", density = 300, radius = 0 }]
)";

float Furthest(const Grid<float>& a, const Grid<float>& b) {
  float most = 0;
  for (size_t i = 0; i < a.size(); ++i) most = std::max(most, std::abs(a[i] - b[i]));
  return most;
}

class LayerAsEdit : public testing::TestWithParam<const char*> {};

// The recipe's own stack of layers shares none of the code that indexes, surveys and applies edits.
TEST_P(LayerAsEdit, GivesWhatTheSameLayerGivesInTheRecipe) {
  const std::string layer = fmt::format("[[height]]\n{}\n", GetParam());
  Generator plain(kHills);
  Generator edited(Edited(plain.world(), layer));
  Generator written(std::string(kHills) + layer);
  EXPECT_GT(Furthest(edited.Heights({}), plain.Heights({})), 0.05);
  for (const TileAddress tile : {TileAddress{0, 0}, {1, 0}, {-1, -1}}) {
    EXPECT_LT(Furthest(edited.Heights(tile), written.Heights(tile)), 0.01);
    EXPECT_LT(Furthest(edited.Water(tile).depth, written.Water(tile).depth), 0.01);
    EXPECT_EQ(edited.Water(tile).rivers.size(), written.Water(tile).rivers.size());
  }
}

INSTANTIATE_TEST_SUITE_P(
    Edit, LayerAsEdit,
    testing::Values(
        "type = 'stamp'\nshape = 'crater'\ncenter = [60, 30]\nsize = 40",
        "type = 'stamp'\nshape = 'plateau'\ncenter = [60, 30]\nsize = 40",
        "type = 'flatten'\ncenter = [60, 30]\nradius = 10",
        "type = 'smooth'\nradius = 9\nwhere = { circle = { center = [60, 30], radius = 25, soft = 8 } }",
        "type = 'thermal'\ntalus_angle = 5\nwhere = { box = { center = [60, 30], size = 30 }, blur = 4 }",
        "type = 'path'\nwidth = 4\npoints = [[-50, -60], [20, 25], [200, 40]]",
        "type = 'river'\nwidth = 4\npoints = [[-50, -60], [20, 25], [200, 40]]",
        "type = 'lake'\ncenter = [60, 30]\nsize = 30",
        "type = 'terrace'\nstep = 3\nwhere = { circle = { center = [60, 30], radius = 25 } }",
        "type = 'constant'\nheight = 2\nwhere = { circle = { center = [60, 30], radius = 25 }, slope = { "
        "range = [20, 90], soft = 40 } }",
        "type = 'constant'\nheight = 2"));

TEST(Edit, ACrowdOfThemGivesTheSameGroundWhateverIsAskedFor) {
  std::mt19937 random(1);
  std::string edits;
  for (int i = 0; i < 300; ++i) {
    const char* kinds[] = {"type = 'stamp'\nshape = 'crater'\nsize = 9", "type = 'flatten'\nradius = 3",
                           "type = 'lake'\nsize = 5"};
    edits += fmt::format("[[height]]\n{}\ncenter = [{}, {}]\n", kinds[i % 3], random() % 130 - 65.5,
                         random() % 130 - 65.5);
  }
  Generator world(Edited(WorldFrom(kHills), edits));
  for (const int level : {0, 1, 2}) {
    // The whole is made in blocks, and one sample directly.
    const Ground whole = world.GroundOver({-40, -40, 80, 80}, level);
    for (int i = 0; i < 300; ++i) {
      const Rect one{static_cast<int>(random() % 80) - 40, static_cast<int>(random() % 80) - 40, 1, 1};
      ASSERT_EQ(world.GroundOver(one, level).height[0], whole.height.at(one.x, one.z));
    }
  }
}

TEST(Edit, OneNarrowerThanALodsSpacingIsLeftOutOfIt) {
  const WorldPtr plain = WorldFrom(kHills);
  const WorldPtr edited =
      Edited(plain, "[[height]]\ntype = 'flatten'\ncenter = [32, 32]\nradius = 5\nshoulder = 0\nheight = 99");
  EXPECT_EQ(Generator(edited).Heights({0, 0, 3}).at(4, 4), 99);
  EXPECT_EQ(ValueOf(HeightStep(edited, {0, 0, 4})).info.key, ValueOf(HeightStep(plain, {0, 0, 4})).info.key);
  EXPECT_EQ(Furthest(Generator(edited).Heights({0, 0, 4}), Generator(plain).Heights({0, 0, 4})), 0);
}

TEST(Edit, APatchPutsItsHeightsOnItsPointsAndInterpolatesBetween) {
  const WorldPtr flat =
      WorldFrom("name = 'a'\ngrid.cells = 32\nheight = [{ type = 'constant', height = 10 }]");
  const std::string patch = "[[patch]]\ncorner = [4, 8]\nspacing = 2\nheights = [[1, 2, 3], [5, 6, 7]]\n";
  const Grid<float> replaced = Generator(Edited(flat, patch)).Heights({});
  EXPECT_THAT(std::vector({replaced.at(4, 8), replaced.at(8, 10), replaced.at(5, 9), replaced.at(3, 8),
                           replaced.at(8, 11)}),
              testing::ElementsAre(1, 7, 3.5, 10, 10));
  const Grid<float> added =
      Generator(Edited(flat, patch + "blend = 'add'\nweights = [[1, 1, 0], [0.5, 1, 1]]")).Heights({});
  EXPECT_THAT(std::vector({added.at(4, 8), added.at(8, 8), added.at(4, 10)}),
              testing::ElementsAre(11, 10, 12.5));
}

bool Within(const Instance& instance, Point center, double radius) {
  return std::hypot(instance.x - center.x, instance.z - center.z) < radius;
}

TEST(Edit, PaintReachesSplatsPlantsProbesAndAreaTypes) {
  Generator world(Edited(
      WorldFrom(kMeadow),
      "[[surface]]\nname = 'mud'\nwhere = { circle = { center = [32, 32], radius = 25, soft = 5 } }\n"
      "[[surface]]\nname = 'road'\nwhere = { circle = { center = [32, 32], radius = 4 }, strength = 0.6 }"));
  const SplatTile splat = world.Splat({});
  const auto weights = [&](size_t x, size_t z) {
    return std::span(splat.weights).subspan(3 * (65 * z + x), 3);
  };
  EXPECT_THAT(weights(1, 1), testing::ElementsAre(255, 0, 0));
  EXPECT_THAT(weights(20, 32), testing::ElementsAre(0, 255, 0));
  EXPECT_THAT(weights(32, 32), testing::ElementsAre(0, 102, 153));
  ForEachPoint({0, 0, 65, 65}, [&](int64_t x, int64_t z) {
    ASSERT_EQ(std::reduce(weights(x, z).begin(), weights(x, z).end(), 0), 255);
  });

  const std::vector<Instance> plants = world.Vegetation({}).instances;
  EXPECT_EQ(std::ranges::count_if(plants,
                                  [](const Instance& one) {
                                    return one.species == 0 && Within(one, {32, 32}, 19);
                                  }),
            0);
  EXPECT_GT(std::ranges::count_if(plants,
                                  [](const Instance& one) {
                                    return one.species == 1 && Within(one, {32, 32}, 19);
                                  }),
            0);
  EXPECT_EQ(world.Run(CoverStep(world.world(), {}, "daisy"))->values.at(20, 32), 0);
  EXPECT_EQ(world.Run(ProbeStep(world.world(), {{20, 32}}))->points[0].surface, 1);
  EXPECT_THAT(world.Run(NavGeometryStep(world.world(), {}, ""))->areas, testing::Contains(kRoadArea));
}

TEST(Edit, AClearingTakesExactlyWhatIsInItAndNamed) {
  Generator plain(kMeadow);
  const std::string clear = "[[clear]]\nwhere = { circle = { center = [30.3, 32], radius = 20 } }\n";
  for (const bool only_oaks : {false, true}) {
    Generator world(Edited(plain.world(), clear + (only_oaks ? "only = ['oak', 'clover']" : "")));
    std::vector<Instance> expected = plain.Vegetation({}).instances;
    EXPECT_GT(std::erase_if(expected,
                            [&](const Instance& one) {
                              return Within(one, {30.3, 32}, 20) && (!only_oaks || one.species == 0);
                            }),
              10);
    EXPECT_EQ(world.Vegetation({}).instances, expected);
    EXPECT_EQ(world.Run(CoverStep(world.world(), {}, "clover"))->values.at(30, 32), 0);
    EXPECT_EQ(world.Run(CoverStep(world.world(), {}, "daisy"))->values.at(30, 32), only_oaks ? 255 : 0);
    EXPECT_EQ(world.Run(ColorStep(world.world(), {}, Season::kNone))->pixels.at(30, 32)[3], 0);
  }
}

TEST(Edit, ARoadIsKeptClearAndTouchesOnlyTheTilesAlongIt) {
  const WorldPtr plain = WorldFrom(kMeadow);
  Generator world(
      Edited(plain, "[[height]]\ntype = 'path'\nwidth = 10\ndepth = 1\npoints = [[0, 0], [2000, 2000]]"));
  for (const Instance& one : world.Vegetation({}).instances)
    EXPECT_GT(std::abs(one.x - one.z) / std::sqrt(2.0), 4.98);
  EXPECT_EQ(world.Heights({10, 10}).at(650, 650), -1);
  EXPECT_EQ(ValueOf(HeightStep(world.world(), {20, 10})).info.key,
            ValueOf(HeightStep(plain, {20, 10})).info.key);
}

TEST(Edit, AFelledTreeStaysFelledAndNothingTakesItsPlace) {
  Generator plain(kMeadow);
  std::vector<Instance> expected = plain.Vegetation({}).instances;
  const Instance tree = plain.Vegetation({0, 0, 2}).instances.at(0);
  ASSERT_EQ(std::erase(expected, tree), 1);
  const WorldPtr felled = Edited(
      plain.world(), fmt::format("[[remove]]\nid = '{}'\nat = [{:.1f}, {:.1f}]", tree.id, tree.x, tree.z));
  EXPECT_EQ(Generator(felled).Vegetation({}).instances, expected);
  Generator raised(Edited(felled, "[[height]]\ntype = 'constant'\nheight = 3"));
  for (const int lod : {0, 2})
    EXPECT_EQ(std::ranges::count(raised.Vegetation({0, 0, lod}).instances, tree.id, &Instance::id), 0);
}

TEST(Edit, APlacedInstanceStandsOnTheGroundUntilALaterClearing) {
  const std::string clear = "[[clear]]\nwhere = { box = { center = [64, 32], size = 200 } }\n";
  const WorldPtr placed = Edited(
      WorldFrom(kMeadow), clear +
                              "[[place]]\nspecies = 'oak'\nat = [64, 10]\nyaw = -90\nscale = 3\n"
                              "[[height]]\ntype = 'flatten'\ncenter = [64, 10]\nradius = 5\nheight = 7");
  Generator world(placed);
  EXPECT_THAT(world.Vegetation({0, 0}).instances, testing::IsEmpty());
  const Instance oak = world.Vegetation({1, 0}).instances.at(0);
  EXPECT_THAT(std::vector({oak.x, oak.y, oak.z, oak.yaw, oak.scale}), testing::ElementsAre(0, 7, 10, 270, 3));
  EXPECT_FLOAT_EQ(world.Run(CollisionStep(placed, {1, 0}, 0))->obstacles.at(0).half_x, 1.2f);
  EXPECT_THAT(Generator(Edited(placed, clear)).Vegetation({1, 0}).instances, testing::IsEmpty());
}

TEST(Edit, APathGoesRoundAWallThatSpansTiles) {
  const WorldPtr open =
      WorldFrom("name = 'a'\ngrid.cells = 64\nheight = [{ type = 'constant', height = 4 }]");
  const auto length = [](const WorldPtr& world) {
    const auto path = Generator(world).Run(FindPathStep(world, {20, 10}, {40, 10}, ""));
    EXPECT_EQ(path->outcome, NavPath::Outcome::kComplete);
    double total = 0;
    for (size_t i = 1; i < path->points.size(); ++i) {
      total += std::hypot(path->points[i][0] - path->points[i - 1][0],
                          path->points[i][2] - path->points[i - 1][2]);
    }
    return total;
  };
  const std::string wall = "[[obstacle]]\ncenter = [30, -20]\nsize = [140, 1]\nyaw = 90\n";
  const WorldPtr walled = Edited(open, wall);
  EXPECT_NEAR(length(open), 20, 0.1);
  EXPECT_NEAR(length(walled), 2 * std::hypot(10, 40), 3);
  EXPECT_NEAR(length(Edited(open, wall + "height = 0.1")), 20, 0.1);
  EXPECT_EQ(Generator(walled).Run(CollisionStep(walled, {0, -1}, 0))->obstacles.at(0).y, 4);
  EXPECT_THAT(Generator(walled).Run(CollisionStep(walled, {0, 0}, 0))->obstacles, testing::IsEmpty());
}

TEST(Edit, AFaultNamesItsLineAndCause) {
  const WorldPtr world = WorldFrom(kMeadow);
  const std::pair<const char*, const char*> cases[] = {
      {"[[height]]\ntype = 'erosion'",
       "edits.toml:2: height.type: found \"erosion\"; allowed: any but erosion"},
      {"[[height]]\ntype = 'smooth'", "needs bounds"},
      {"[[height]]\ntype = 'smooth'\nwhere.circle.radius = 5000", "10000 x 10000 m; allowed"},
      {"[[surface]]\nname = 'mod'\nwhere.circle.radius = 5", "did you mean \"mud\"?"},
      {"[[surface]]\nname = 'mud'", "surface.where: missing"},
      {"[[clear]]\nonly = 'elm'\nwhere.circle.radius = 5", "no species or cover is named \"elm\""},
      {"[[place]]\nspecies = 'oak'\nat = [1e12, 0]", "a place within the world"},
      {"[[place]]\nspecies = 'oak'\nat = [0, 0]\nscale = 50", "place.scale"},
      {"[[remove]]\nid = -1\nat = [0, 0]", "an instance's id"},
      {"[[obstacle]]\ncenter = [0, 0]\nsize = [300, 1]", "up to 256 m"},
      {"[[patch]]\ncorner = [0, 0]\nheights = [[1, 2], [1, 2, 3]]", "rows of one length"},
      {"[[species]]\nname = 'elm'", "species: unknown key"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT([&] { Edited(world, one.first); }, ThrowsMessage<std::runtime_error>(HasSubstr(one.second)));
  }
}

TEST(Edit, ItsStoredTextParsesToTheSameTable) {
  const auto rewritten = [](std::string_view text) {
    return WriteTomlTable("t", ValueOf(ParseToml(text, "")).items[0].items[0]);
  };
  const std::string stored = rewritten(
      "[[t]]\nz = [1, -2.5, 1e300, 1e15, -inf, 0.1]\ntype = 'a\\b\"c'\n'odd key' = "
      "\"\\n\\u00e9\"\n[t.where]\nnot = {}\nany = [{ a = true }]");
  EXPECT_EQ(stored, R"([[t]]
type = "a\\b\"c"
"odd key" = "\u000aé"
where = { any = [{ a = true }], not = {  } }
z = [1, -2.5, 1e+300, 1000000000000000.0, -inf, 0.1]
)");
  EXPECT_EQ(rewritten(stored), stored);
}

}  // namespace
}  // namespace terrane
