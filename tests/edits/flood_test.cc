// Water after edits.
#include <fmt/core.h>

#include <random>

#include "core/pipeline/changed_places.h"
#include "core/pipeline/nav_steps.h"
#include "tests/edits/tiles.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

// Each has water west of x = 10, whose level at z = 0 is 18 m, and land at 20 m east of x = 20.
constexpr std::string_view kPlain =
    "name = 'a'\ngrid.cells = 64\n[[height]]\ntype = 'constant'\nheight = 20\n";
const std::string kRiver =
    std::string(kPlain) +
    "[[height]]\ntype = 'river'\npoints = [[0, 19, -500], [0, 17, 500]]\nwidth = 20\nshoulder = 8\n";
const std::string kLake =
    std::string(kPlain) +
    "[[height]]\ntype = 'lake'\ncenter = [-90, 0]\nsize = 200\nlevel = 18\nroughness = 0\nshoulder = 9\n";
const std::string kSea =
    "sea_level = 18\n" + std::string(kPlain) +
    "[[height]]\ntype = 'constant'\nheight = -6\nwhere.box = { center = [-490, 0], size = [1000, 4000] }\n";

std::string Level(Point from, Point to, double height) {
  return fmt::format(
      "[[height]]\ntype = 'flatten'\nheight = {}\nwhere.box = {{ center = [{}, {}], size = [{}, {}] }}\n",
      height, (from.x + to.x) / 2, (from.z + to.z) / 2, to.x - from.x, to.z - from.z);
}

float DepthAt(Generator& generator, Point at, int lod = 0) {
  const GridSpec& grid = generator.world()->info.grid;
  return generator.Water(ValueOf(grid.TileAt(at, lod)))
      .depth.at(FloorToInt(at.x) >> lod, FloorToInt(at.z) >> lod);
}

// The tallest face of water that stands open to the air, among the samples whose water edits have changed.
float TallestFace(const WorldPtr& plain, const WorldPtr& edited, const Rect& rect) {
  const float sea = plain->waters.sea_level;
  const Ground before = Generator(plain).GroundOver(rect);
  const Ground after = Generator(edited).GroundOver(rect);
  const auto surface = [sea](const Ground& ground, int64_t x, int64_t z) {
    return std::max(ground.LevelAt(x, z, sea), ground.height.at(x, z));
  };
  float tallest = 0;
  ForEachPoint(rect.Grown(-1), [&](int64_t x, int64_t z) {
    for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
      if (surface(before, x, z) == surface(after, x, z) && surface(before, i, j) == surface(after, i, j))
        continue;
      tallest =
          std::max(tallest, surface(after, x, z) - std::max(surface(after, i, j), after.height.at(x, z)));
    }
  });
  return tallest;
}

TEST(Flood, ATrenchFillsAndAPitBesideItDoesNot) {
  for (const std::string& recipe : {kRiver, kLake, kSea}) {
    const WorldPtr plain = WorldFrom(recipe);
    const WorldPtr dug = Edited(plain, Level({0, -4}, {120, 4}, 14) + Level({60, 7}, {70, 17}, 14));
    Generator generator(dug);
    for (const int lod : {0, 1}) {
      EXPECT_NEAR(DepthAt(generator, {116, 0}, lod), 4, 0.02) << recipe;
      EXPECT_EQ(DepthAt(generator, {64, 12}, lod), 0) << recipe;
    }
    EXPECT_LT(TallestFace(plain, dug, {-20, -30, 160, 60}), 0.05);
    Generator joined(Edited(dug, Level({63, 0}, {66, 10}, 17)));
    EXPECT_NEAR(DepthAt(joined, {64, 12}), 4, 0.02) << recipe;
    Generator cut_off(Edited(dug, Level({30, -9}, {32, 9}, 20)));
    EXPECT_EQ(DepthAt(cut_off, {116, 0}), 0) << recipe;
  }
}

TEST(Flood, ALongTrenchSinksToItsBed) {
  for (const std::string& recipe : {kLake, kSea}) {
    const WorldPtr plain = WorldFrom(recipe);
    const WorldPtr dug = Edited(plain, Level({0, -4}, {700, 4}, 14));
    Generator generator(dug);
    EXPECT_EQ(DepthAt(generator, {250, 0}), 4) << recipe;
    EXPECT_EQ(DepthAt(generator, {400, 0}), 0) << recipe;
    EXPECT_LT(TallestFace(plain, dug, {0, -10, 720, 20}), 0.31) << recipe;
  }
}

TEST(Flood, TheSeaFillsALandformButNotACrater) {
  Generator generator(
      Edited(WorldFrom(kSea), Level({900, -300}, {1500, 300}, 10) + Level({400, 0}, {500, 100}, 10)));
  EXPECT_EQ(DepthAt(generator, {1200, 0}), 8);
  EXPECT_EQ(DepthAt(generator, {450, 50}), 0);
}

TEST(Flood, WaterStandsNoHigherThanTheLowestBank) {
  // The land falls to 16 m beyond x = 80.
  const WorldPtr plain = WorldFrom(
      kLake + "[[height]]\ntype = 'constant'\nheight = -4\nwhere.box = { center = [180, 0], size = 200 }");
  const WorldPtr dug = Edited(plain, Level({0, -4}, {100, 4}, 14));
  Generator generator(dug);
  EXPECT_NEAR(DepthAt(generator, {90, 0}), 2, 0.01);
  EXPECT_EQ(DepthAt(generator, {90, 8}), 0);
  EXPECT_LT(TallestFace(plain, dug, {0, -10, 120, 20}), 0.31);
}

TEST(Flood, AStreamThatIsOnlyALineStillFillsATrench) {
  Generator generator(Edited(
      WorldFrom(
          std::string(kPlain) +
          "[[height]]\ntype = 'river'\npoints = [[2, 19, -500], [2, 17, 500]]\nwidth = 2\nshoulder = 1"),
      Level({0, -4}, {60, 4}, 14)));
  EXPECT_NEAR(DepthAt(generator, {52, 0}, 2), 4, 0.02);
}

TEST(Flood, ADamMakesAPondThatSpillsOverItsLowestPart) {
  const WorldPtr plain = WorldFrom(kRiver);
  const WorldPtr dammed = Edited(plain, Level({-30, 0}, {30, 6}, 22) + Level({3, 0}, {6, 6}, 19.5));
  Generator generator(dammed);
  const WaterTile above = generator.Water({0, -1});
  EXPECT_EQ(above.level.at(0, -10), 19.5);
  EXPECT_THAT(above.rivers, testing::IsEmpty());
  EXPECT_GT(DepthAt(generator, {4, 3}), 0);
  EXPECT_GT(generator.Water({0, 0}).flow_z.at(4, 3), 0);
  EXPECT_EQ(DepthAt(generator, {0, 3}), 0);
  EXPECT_EQ(DepthAt(generator, {0, 40}), Generator(plain).Water({}).depth.at(0, 40));
  EXPECT_LT(TallestFace(plain, dammed, {-220, -220, 440, 440}), 0.31);
  Generator piled(Edited(plain, Level({-3, 0}, {3, 6}, 22)));
  EXPECT_EQ(DepthAt(piled, {0, -10}), Generator(plain).Water({0, -1}).depth.at(0, -10));
}

TEST(Flood, ARiverThatAnEditDrewCanBeTappedAndDammed) {
  const WorldPtr plain = Edited(WorldFrom(kPlain), kRiver.substr(kPlain.size()));
  Generator generator(Edited(plain, Level({0, 40}, {90, 44}, 14) + Level({-30, 0}, {30, 6}, 19.5)));
  EXPECT_NEAR(DepthAt(generator, {86, 42}), 3.9, 0.1);
  EXPECT_EQ(generator.Water({0, -1}).level.at(0, -10), 19.5);
}

TEST(Flood, APondThatItsReachCannotHoldSinksToTheRiver) {
  const WorldPtr plain = WorldFrom(kRiver);
  const WorldPtr dammed = Edited(plain, Level({-300, 0}, {300, 6}, 40));
  Generator generator(dammed);
  EXPECT_GT(generator.Water({0, -1}).level.at(0, -10), 19.5);
  EXPECT_EQ(DepthAt(generator, {0, -200}), Generator(plain).Water({0, -4}).depth.at(0, -200));
  EXPECT_LT(TallestFace(plain, dammed, {-220, -220, 440, 440}), 0.1);
}

int NewlyWet(const WorldPtr& plain, const WorldPtr& edited, const Rect& rect) {
  const Ground before = Generator(plain).GroundOver(rect);
  const Ground after = Generator(edited).GroundOver(rect);
  int count = 0;
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    const auto is_wet = [&](const Ground& ground) {
      return ground.LevelAt(x, z, plain->waters.sea_level) > ground.height.at(x, z);
    };
    count += is_wet(after) && !is_wet(before) ? 1 : 0;
  });
  return count;
}

TEST(Flood, OnAMountainsideItCoatsNoSlopeAndLeavesNoColumn) {
  const WorldPtr plain = WorldFrom(ReleasedRecipe("archipelago"));
  const Rect around_road = SquareAround({-742, -246}, 100, 1);
  EXPECT_LT(NewlyWet(plain, Edited(plain, "[[height]]\ntype = 'path'\npoints = [[-643, -260], [-801, -232]]"),
                     around_road),
            20);
  EXPECT_LT(NewlyWet(plain,
                     Edited(plain,
                            "[[height]]\ntype = 'flatten'\ncenter = [-742, -246]\nwhere.circle = { center = "
                            "[-742, -246], radius = "
                            "15, soft = 25 }"),
                     around_road),
            900);
  const WorldPtr dug = Edited(plain, R"(
    [[height]]
    type = "path"
    mode = "channel"
    points = [[-848, 171], [-815, 98]]
    width = 4
    shoulder = 1
    depth = 3
    [[height]]
    type = "constant"
    height = -6
    where.box = { center = [-619, -562], size = [120, 6], rotation = 123 }
  )");
  // Where the stream falls over the lip, its own depth shows.
  for (const Point at : {Point{-833, 137}, Point{-619, -562}}) {
    Generator generator(plain);
    const float stream = std::ranges::max(generator.Water(ValueOf(plain->info.grid.TileAt(at, 0))).depth);
    EXPECT_LE(TallestFace(plain, dug, SquareAround(at, 80, 1)), Min(stream, 2));
  }
}

TEST(Flood, PlantsAndPathsFollowIt) {
  const WorldPtr dry =
      Edited(WorldFrom(kLake + "[[species]]\nname = 'oak'\ndensity = 300\nspacing = 4\nslope = [0, "
                               "90]\n[[agent]]\nname = 'elk'\nmax_slope = 80\nmax_step = 9"),
             Level({30, -12}, {120, 12}, 16.5));
  const WorldPtr wet = Edited(dry, Level({0, -1}, {31, 1}, 17));
  const auto trees_in_it = [](const WorldPtr& world) {
    return std::ranges::count_if(Generator(world).Vegetation({1, 0}).instances,
                                 [](const Instance& one) { return one.z < 10 && one.x < 50; });
  };
  EXPECT_GT(trees_in_it(dry), 3);
  EXPECT_EQ(trees_in_it(wet), 0);
  const auto turns = [](const WorldPtr& world) {
    float furthest = 0;
    const auto path = Generator(world).Run(FindPathStep(world, {100, -30}, {100, 30}, ""));
    for (const auto& point : path->points) furthest = std::max(furthest, static_cast<float>(point[0]));
    return furthest;
  };
  EXPECT_LT(turns(dry), 110);
  EXPECT_GT(turns(wet), 119);
}

TEST(Flood, AnEditThatTouchesNoWaterChangesOnlyItsOwnTiles) {
  const WorldPtr plain = WorldFrom(kRiver);
  for (const double height : {10, 30}) {
    const WorldPtr edited = Edited(plain, Level({120, 20}, {130, 30}, height));
    EXPECT_LT(ChangedPlaces(*plain, *edited, 0).value().at(0).max.x, 190);
    for (const v1::TileQuery& query : EveryKind(plain, {0, 0}))
      EXPECT_EQ(KeyOf(edited, query), KeyOf(plain, query)) << query.ShortDebugString();
  }
}

// Digs, heaps, ditches and walls, on and beside water.
std::vector<std::string> RandomEdits(std::mt19937& random, Point center, double level) {
  const auto between = [&](int low, int high) { return low + static_cast<int>(random() % (high - low + 1)); };
  std::vector<std::string> edits(between(3, 9));
  for (std::string& edit : edits) {
    const Point at{center.x + between(-20, 50), center.z + between(-50, 50)};
    const double height = level + between(-40, 40) / 10.0;
    if (const int kind = between(0, 3); kind == 0) {
      edit = Level({at.x - between(3, 60), at.z}, {at.x + between(3, 60), at.z + between(2, 8)}, height);
    } else if (kind == 1) {
      edit = Level({at.x, at.z - between(3, 60)}, {at.x + between(2, 8), at.z + between(3, 60)}, height);
    } else if (kind == 2) {
      edit = fmt::format(
          "[[height]]\ntype = 'constant'\nheight = {}\nwhere.circle = {{ center = [{}, {}], radius = {}, "
          "soft = 3 }}\n",
          between(-5, 3), at.x, at.z, between(3, 25));
    } else {
      edit = fmt::format(
          "[[height]]\ntype = 'path'\nmode = 'channel'\nwidth = 4\nshoulder = 2\npoints = [[{}, {}], [{}, "
          "{}]]\n",
          center.x, at.z, at.x + between(10, 90), at.z + between(-60, 60));
    }
  }
  return edits;
}

struct Shore {
  std::string recipe;
  Point center;
  double level;
};

class RandomFloods : public testing::TestWithParam<int> {
 protected:
  // Rolling ground with a river and a sea, a real valley, and a stream on a mountainside.
  static Shore ShoreOf(int seed) {
    if (seed == 7) return {ReleasedRecipe("archipelago"), {-845, 137}, 45};
    if (seed % 4 == 3) return {ReleasedRecipe("continent"), {3535, -3170}, 8};
    const std::string rolling =
        fmt::format("[[height]]\ntype = 'noise'\nwavelength = 90\namplitude = 2.5\nseed = {}\n", seed);
    const std::string& recipe = std::array{&kRiver, &kLake, &kSea}[seed % 4][0];
    const size_t water = recipe.rfind("[[height]]");
    return {recipe.substr(0, water) + rolling + recipe.substr(water), {0, 0}, 18};
  }
};

TEST_P(RandomFloods, LeaveNoWallAndAreTheSameHoweverTheyAreAskedFor) {
  std::mt19937 random(GetParam());
  const auto [recipe, center, level] = ShoreOf(GetParam());
  const WorldPtr plain = WorldFrom(recipe);
  const std::vector<std::string> edits = RandomEdits(random, center, level);
  const GridSpec& grid = plain->info.grid;
  std::vector<TileAddress> tiles;
  ForEachPoint(SquareAround(center, 250, 1).Blocks(grid.cells), [&](int64_t x, int64_t z) {
    tiles.push_back({x, z});
  });
  tiles.push_back(ValueOf(grid.TileAt(center, 1)));
  const auto query_of = [](const TileAddress& tile) {
    v1::TileQuery query;
    query.set_kind(v1::TILE_KIND_WATER);
    query.mutable_address()->set_x(tile.x);
    query.mutable_address()->set_z(tile.z);
    query.mutable_address()->set_lod(tile.lod);
    return query;
  };

  // One cache sees every revision, and each tile's key and content are watched on the way.
  InlineRunner warm;
  WorldPtr world = plain;
  std::map<Key, std::string> contents;
  std::string all;
  for (const std::string& edit : edits) {
    const WorldPtr before = std::exchange(world, Edited(world, edit));
    all += edit;
    for (const TileAddress& tile : tiles) {
      const v1::TileQuery query = query_of(tile);
      const std::string content = ContentOf(world, query, warm);
      ASSERT_EQ(contents.try_emplace(KeyOf(world, query), content).first->second, content) << all;
      if (KeyOf(world, query) == KeyOf(before, query)) continue;
      const Box square = Region::OfTile(grid, tile).Bounds();
      ASSERT_TRUE(std::ranges::any_of(ChangedPlaces(*before, *world, tile.lod).value(),
                                      [&](const Box& box) { return box.Touches(square); }));
    }
  }
  SCOPED_TRACE(all);
  // A fresh cache, no proofs, and the tiles in another order.
  const WorldPtr fresh = Edited(plain, all, /*proves=*/false);
  std::shuffle(tiles.begin(), tiles.end(), random);
  InlineRunner cold;
  for (const TileAddress& tile : tiles)
    ASSERT_EQ(ContentOf(fresh, query_of(tile), cold), contents.at(KeyOf(world, query_of(tile))));

  Generator generator(world);
  const Rect area = SquareAround(center, 250, 1);
  const Ground whole = generator.GroundOver(area);
  for (const TileAddress& tile : tiles) {
    if (tile.lod > 0) continue;
    const Grid<float> depths = generator.Water(tile).depth;
    ForEachPoint(depths.rect().Overlap(area), [&](int64_t x, int64_t z) {
      ASSERT_EQ(depths.at(x, z),
                std::max(whole.LevelAt(x, z, plain->waters.sea_level) - whole.height.at(x, z), 0.0f))
          << x << "," << z;
    });
  }
  EXPECT_LT(TallestFace(plain, world, SquareAround(center, 520, 1)), 0.5);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFloods, testing::Range(0, 12));

}  // namespace
}  // namespace terrane
