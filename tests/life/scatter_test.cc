#include <map>
#include <set>

#include "tests/life/life_worlds.h"

namespace terrane {
namespace {

using testing::Contains;
using testing::HasSubstr;

const std::string kCommunity = R"(
  [[species]]
  name = "oak"
  density = 120
  spacing = 5
  radius = 0.5
  height = 20
  crown = 4
  variants = 3
  [[species]]
  name = "birch"
  density = 200
  spacing = 3
  radius = 0.2
  height = 12
  crown = 1
  [[species]]
  name = "fern"
  kind = "bush"
  density = 900
  spacing = 1
  shade_tolerance = 0
  [[species]]
  name = "stone"
  kind = "rock"
  density = 30
  radius = 1
  crown = 2
  [[species]]
  name = "hut"
  kind = "building"
  density = 6
  spacing = 25
  footprint = [8, 6]
  clearance = 4
  max_relief = 4
  [[species]]
  name = "truffle"
  kind = "bush"
  density = 400
  spacing = 0.5
  height = 0.1
  shade_tolerance = 1
  near = { species = "oak", within = 4 }
)";
enum { kOak, kBirch, kFern, kStone, kHut, kTruffle };

std::map<uint64_t, Placed> ById(const std::vector<Placed>& all) {
  std::map<uint64_t, Placed> found;
  for (const Placed& one : all) EXPECT_TRUE(found.emplace(one.id, one).second);
  return found;
}

double Share(const std::vector<Placed>& all, const std::function<bool(const Placed&)>& holds) {
  return static_cast<double>(std::ranges::count_if(all, holds)) / static_cast<double>(all.size());
}

TEST(Scatter, DensityIsTheRecipesUpTo35PercentOfTheDensestPackingAndTheSameAtBorders) {
  for (const auto& [version, spacing] : {std::pair(1, 0.7), {1, 3.0}, {2, 0.7}, {2, 3.0}}) {
    for (const double packing : {0.02, 0.1, 0.2, 0.3, 0.349}) {
      const double density = packing * 2 / std::sqrt(3) / (spacing * spacing);
      Generator generator(
          Small(fmt::format("generator = {}\nspecies = [{{ name = 'a', density = {}, spacing = {} }}]",
                            version, 1e4 * density, spacing)));
      EXPECT_THAT(generator.world()->warnings, testing::IsEmpty());
      const int side = static_cast<int>(std::sqrt(30000 / density) / 64) + 1;
      const std::vector<Placed> all = InstancesIn(generator, {-side / 2, -side / 2, side, side});
      EXPECT_NEAR(all.size() / (64.0 * 64 * side * side) / density, 1, 0.02) << packing;
      const double at_borders = Share(
          all, [](const Placed& one) { return std::abs(one.x - 32) > 30 || std::abs(one.z - 32) > 30; });
      EXPECT_NEAR(at_borders / (1 - 60.0 * 60 / (64 * 64)), 1, 0.05) << packing;
    }
  }
  EXPECT_THAT(WorldFrom(Small("species = [{ name = 'a', density = 460, spacing = 3 }]"))->warnings,
              Contains(HasSubstr("only 449")));
}

TEST(Scatter, FromGenerator2ASmallChangeOfDensityKeepsNearlyEveryInstance) {
  const auto grown = [](int version, double density, double spacing) {
    Generator generator(
        Small(fmt::format("generator = {}\nspecies = [{{ name = 'a', density = {}, spacing = {} }}]", version,
                          density, spacing)));
    return InstancesIn(generator, {-3, -3, 6, 6});
  };
  const auto kept = [&](int version, double density, double spacing) {
    const std::map<uint64_t, Placed> after = ById(grown(version, 1.03 * density, spacing));
    return Share(grown(version, density, spacing), [&](const Placed& one) {
      return after.contains(one.id) && Between(one, after.at(one.id)) == 0;
    });
  };
  // These steps pass every size of cell.
  for (double density = 20; density < 400; density *= 1.03) EXPECT_GT(kept(2, density, 3), 0.95) << density;
  EXPECT_EQ(kept(2, 50, 0), 1);
  EXPECT_LT(kept(1, 50, 3), 0.05);
}

TEST(Scatter, LeastDistancesHoldWithinAndBetweenSpeciesAcrossBorders) {
  Generator generator(Small(kCommunity));
  const Ecology& ecology = generator.world()->ecology;
  for (const int64_t first : {int64_t{-3}, int64_t{15625000}}) {
    const std::vector<Placed> all = InstancesIn(generator, {first, -3, 5, 5});
    std::set<uint32_t> seen;
    for (const Placed& one : all) seen.insert(one.species);
    EXPECT_EQ(seen.size(), 6);
    std::set<uint64_t> in_company;
    ForEachPair(all, 25, [&](const Placed& a, const Placed& b) {
      double least = std::min(ecology.species[a.species].spacing, ecology.species[b.species].spacing);
      if (a.species == kOak && b.species == kFern) least = 4 * a.scale;
      if (a.species == kStone && b.species != kStone && b.species != kHut)
        least = std::max<double>(least, 2 * a.scale);
      if (a.species == kHut && b.species != kHut)
        least = 5 * a.scale + 4 + ecology.info[b.species].radius * b.scale;
      if (Between(a, b) < least - 1e-4)
        ADD_FAILURE() << a.species << " and " << b.species << ": " << Between(a, b);
      if (b.species == kOak && Between(a, b) <= 4) in_company.insert(a.id);
    });
    for (const Placed& one : all) {
      const bool inside = std::abs(one.at.x - 64.0 * first - 160) < 156 && std::abs(one.at.z + 32) < 156;
      EXPECT_TRUE(one.species != kTruffle || !inside || in_company.contains(one.id));
    }
  }
}

TEST(Scatter, HowTheWorldIsCutIntoTilesChangesNothing) {
  const std::string rest = "biome = [{ template = 'forest' }]\nsea_level = 35\n" + kHills + kCommunity;
  Generator small(Small(rest));
  Generator large("name = 'test'\nseed = 1\ngrid = { cells = 256 }\n" + rest);
  const auto pieces = ById(InstancesIn(small, {-4, 0, 4, 4}));
  const auto whole = ById(InstancesIn(large, {-1, 0, 1, 1}));
  ASSERT_EQ(pieces.size(), whole.size());
  EXPECT_GT(whole.size(), 1000);
  for (const auto& [id, one] : whole) EXPECT_TRUE(pieces.at(id).at == one.at && pieces.at(id).y == one.y);
}

TEST(Scatter, PlantsOnASharpRidgeStandOnTheFinestGroundAtEveryLod) {
  Generator generator(Small(R"(
    height = [{ type = "noise", fractal = "ridged", wavelength = 60, amplitude = 50, octaves = 3 }]
    species = [{ name = "pine", density = 300, scale = [0.5, 2], variants = 3 }, { name = "stone", kind = "rock" }])"));
  const std::vector<Placed> all = InstancesIn(generator, {0, 0, 8, 8});
  const Grid<float> heights = generator.GroundOver({0, 0, 513, 513}).height;
  for (const Placed& one : all) {
    const int64_t x = FloorToInt(one.at.x);
    const int64_t z = FloorToInt(one.at.z);
    // The plane through the triangle's right-angled corner.
    const int far = one.at.x - x + one.at.z - z > 1 ? 1 : 0;
    const double east = heights.at(x + 1, z + far) - heights.at(x, z + far);
    const double south = heights.at(x + far, z + 1) - heights.at(x + far, z);
    ASSERT_NEAR(one.y,
                heights.at(x + far, z + far) + east * (one.at.x - x - far) + south * (one.at.z - z - far),
                1e-3);
    const double lean = one.species / std::sqrt(1 + east * east + south * south);
    ASSERT_NEAR(one.tilt_x, -east * lean, 1e-4);
    ASSERT_NEAR(one.tilt_z, -south * lean, 1e-4);
    ASSERT_TRUE(one.scale >= 0.5 && one.scale <= 2 && one.variant < 3 && one.yaw >= 0 && one.yaw < 360);
  }
  EXPECT_NEAR(Share(all, [](const Placed& one) { return one.tint < 0.25; }), 0.25, 0.03);
  EXPECT_NEAR(Share(all, [](const Placed& one) { return one.variant == 2; }), 0.28, 0.04);
  const auto fine = ById(all);
  const std::vector<Placed> coarse = InstancesIn(generator, {0, 0, 1, 1}, 3);
  EXPECT_NEAR(8.0 * coarse.size() / all.size(), 1, 0.12);
  for (const Placed& one : coarse) EXPECT_TRUE(fine.at(one.id).at == one.at && fine.at(one.id).y == one.y);
}

TEST(Scatter, NothingStandsInWaterOrOnARoadUnlessItAsks) {
  Generator generator(Small("sea_level = 45\n" + kHills + R"(
    [[height]]
    type = "path"
    points = [[-50, 60, 100], [400, 60, 100]]
    width = 10
    [[species]]
    name = "tree"
    density = 500
    [[species]]
    name = "weed"
    kind = "bush"
    density = 500
    in_water = true
    on_roads = true
    [[cover]]
    name = "grass")"));
  int wet[2] = {};
  int on_road[2] = {};
  for (const Placed& one : InstancesIn(generator, {0, 0, 5, 5})) {
    wet[one.species] += one.y < 45 ? 1 : 0;
    on_road[one.species] += std::abs(one.at.z - 100) < 5 ? 1 : 0;
  }
  EXPECT_EQ(wet[0] + on_road[0], 0);
  EXPECT_GT(std::min(wet[1], on_road[1]), 50);
  const Grid<float> heights = generator.Heights({0, 0, 2});
  const Grid<uint8_t> grass = generator.Run(CoverStep(generator.world(), {0, 0, 2}, "grass"))->values;
  ForEachPoint(grass.rect(), [&](int64_t x, int64_t z) {
    ASSERT_EQ(grass.at(x, z), heights.at(x, z) < 45 || std::abs(4 * z - 100) < 5 ? 0 : 255);
  });
}

TEST(Scatter, NothingStandsOverAHole) {
  Generator generator(Small("hole = [{ where = { circle = { radius = 40 } } }]\n" + kCommunity));
  double nearest = kInfinity;
  for (const Placed& one : InstancesIn(generator, {-1, -1, 2, 2}))
    nearest = std::min(nearest, std::hypot(one.at.x, one.at.z));
  EXPECT_NEAR(nearest, 41, 1);
}

TEST(Scatter, BuildingsNeedLevelGround) {
  Generator generator(Small(
      kHills + "[[species]]\nname = 'hut'\nkind = 'building'\nfootprint = 4\ndensity = 60\nspacing = 7"));
  const std::vector<Placed> huts = InstancesIn(generator, {0, 0, 24, 24});
  EXPECT_GT(huts.size(), 10);
  for (const Placed& hut : huts) {
    const auto [low, high] = std::ranges::minmax(generator.GroundOver(SquareAround(hut.at, 5, 1)).height);
    EXPECT_LE(high - low, 1.5);
  }
}

TEST(Scatter, PreferencesScoreTheGround) {
  const std::string world =
      "climate = { temperature = 10, temperature_variation = 0, moisture = 0.5, moisture_variation = 0 }\n"
      "surface = [{ name = 'grass' }, { name = 'sand', where = { strength = 0.25 } }]\n"
      "[[species]]\nname = 'a'\ndensity = 2000\nspacing = 0\n";
  const std::pair<std::string, double> cases[] = {{"temperature = [5, 15]", 1},
                                                  {"temperature = [11, 15]", 0.5},
                                                  {"temperature = [13, 15]", 0},
                                                  {"moisture = [0, 0, 0.4, 0.6]", 0.5},
                                                  {"sun = [0.8, 1]", 0},
                                                  {"soil = [1.1, inf]", 0.5},
                                                  {"slope = [4, 20]", 0.5},
                                                  {"surface = 'sand'", 0.25},
                                                  {"surface = { grass = 0.4, sand = 1 }", 0.55},
                                                  {"temperature = [11, 15]\nslope = [4, 20]", 0.25}};
  for (const auto& [keys, score] : cases) {
    Generator generator(Small(world + keys));
    EXPECT_NEAR(InstancesIn(generator, {0, 0, 2, 2}).size() / (0.2 * 128 * 128), score, 0.03) << keys;
  }
}

TEST(Scatter, StandsCoverTheirShareAndThinAtTheirEdges) {
  for (const double share : {0.15, 0.5, 0.8}) {
    Generator generator(
        Small(fmt::format("cover = [{{ name = 'a', stands = {{ size = 40, share = {} }} }}]", share)));
    std::vector<uint8_t> values;
    ForEachPoint({0, 0, 8, 8}, [&](int64_t x, int64_t z) {
      const auto tile = generator.Run(CoverStep(generator.world(), {x, z, 1}, ""));
      values.insert(values.end(), tile->values.begin(), tile->values.end());
    });
    const auto above = [&](int limit) {
      return std::ranges::count_if(values, [=](int value) { return value > limit; }) / (1.0 * values.size());
    };
    EXPECT_NEAR(above(127), share, 0.06);
    EXPECT_GT(above(25) - above(230), 0.08);
    EXPECT_GT(above(254), 0.02);
  }
}

TEST(Scatter, AnEditMovesOnlyWhatIsWithinItsReach) {
  const std::string recipe = Small(kHills + kCommunity);
  Generator before(recipe);
  Generator after(recipe + Hill({0, 0}, 20, 40) +
                  "[[height]]\ntype = 'lake'\ncenter = [0, 0]\nsize = 20\nlevel = 95\n");
  const auto old = ById(InstancesIn(before, {-2, -2, 4, 4}));
  const auto edited = ById(InstancesIn(after, {-2, -2, 4, 4}));
  int changed = 0;
  for (const auto& [first, second] : {std::tie(old, edited), std::tie(edited, old)}) {
    for (const auto& [id, one] : first) {
      if (second.contains(id) && static_cast<const Instance&>(second.at(id)) == one) continue;
      ++changed;
      EXPECT_LT(std::hypot(one.at.x, one.at.z), 50);
    }
  }
  EXPECT_GT(changed, 20);
}

TEST(Profiles, AThinnerOneIsASubsetThatKeepsAllThatIsSolid) {
  Generator generator(
      Small("profile = [{ name = 'potato', density = 0 }, { name = 'mobile', tree_distance = 123 }]\n"
            "cover = [{ name = 'grass' }]\n" +
            kCommunity));
  const WorldInfo& info = generator.world()->info;
  EXPECT_EQ(info.profiles[IndexOf(info.profiles, "mobile")].tree_distance, 123);
  const auto solid = [&](const Placed& one) { return info.species[one.species].solid(); };
  const std::vector<Placed> all = InstancesIn(generator, {0, 0, 4, 4});
  const auto solids = std::ranges::count_if(all, solid);
  auto denser = ById(all);
  for (const auto& [name, density] :
       {std::pair("pc", 1.0), {"console", 0.7}, {"mobile", 0.3}, {"potato", 0.0}}) {
    const std::vector<Placed> kept = InstancesIn(generator, {0, 0, 4, 4}, 0, name);
    EXPECT_EQ(std::ranges::count_if(kept, solid), solids);
    EXPECT_NEAR(1.0 * (kept.size() - solids) / (all.size() - solids), density, 0.03);
    for (const Placed& one : kept) EXPECT_TRUE(denser.contains(one.id));
    denser = ById(kept);
    EXPECT_NEAR(generator.Run(CoverStep(generator.world(), {}, "grass", name))->values[0], 255 * density, 1);
  }
  EXPECT_THAT(VegetationStep(generator.world(), {}, "mobil"),
              FailsWith(absl::StatusCode::kNotFound, "\"mobile\"?"));
}

TEST(Species, TooManyNeighboursToCompareAreRefused) {
  const auto crowd = [](const std::string& keys) {
    return TryWorld(
        "name = 'a'\n[[species]]\nname = 'b'\n[[species]]\nname = 'a'\ndensity = 40000\nspacing = 0\nheight "
        "= 20\n" +
        keys);
  };
  EXPECT_THAT(crowd(""), IsOk());
  EXPECT_THAT(crowd("clearance = 100"), IsRefused("pairs of neighbours"));
  EXPECT_THAT(crowd("near = { species = 'b', within = 100 }"), IsRefused("pairs of neighbours"));
}

TEST(Species, FaultsNameTheirCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"near = { within = 3 }", "near.species: missing"},
      {"slope = [1, 2, 3]", "allowed: 2 or 4 numbers"},
      {"where.slope = 30", "allowed: 2 or 4 numbers"},
      {"near = { species = 'oka' }", "no species is named \"oka\""},
      {"near = { species = 'a' }", "no `near` of its own"},
      {"soil = [2, 1]", "rising"},
      {"surface = 3", "names of surfaces"},
      {"surface = 'lava'", "no surface is named"},
      {"kind = 'shrub'", "bush"},
      {"[[species]]\nname = 'a'", "its own name"}};
  for (const auto& [keys, message] : cases)
    EXPECT_THAT(TryWorld(Small("[[species]]\nname = 'a'\n" + keys)), IsRefused(message));
}

}  // namespace
}  // namespace terrane
