// Water as it is generated and drawn, seen through the scanner.
#include <fmt/core.h>

#include <cmath>
#include <set>
#include <sstream>

#include "tests/support/shared_data.h"
#include "tests/support/testing.h"
#include "tests/support/water_faults.h"

namespace terrane {
namespace {

using testing::IsEmpty;

std::vector<std::string> FaultsIn(Generator& generator, const Box& area) {
  std::vector<std::string> found;
  const GridSpec& grid = generator.world()->info.grid;
  const TileAddress first = ValueOf(grid.TileAt(area.min, 0));
  const TileAddress last = ValueOf(grid.TileAt(area.max, 0));
  ForEachPoint(Rect::Spanning(first.x, first.z, last.x, last.z), [&](int64_t x, int64_t z) {
    for (const WaterFault& fault : FindWaterFaults(generator, {x, z})) found.push_back(fault.Describe());
  });
  return found;
}

bool IsWet(const Ground& ground, int64_t x, int64_t z, float sea_level = kNoWater) {
  return ground.LevelAt(x, z, sea_level) > ground.height.at(x, z);
}

TEST(WaterScanner, FindsEachKindOfFault) {
  Generator generator(
      "name = 'a'\ngrid.cells = 64\nheight = [{ type = 'constant', height = 20 }, "
      "{ type = 'river', points = [[32, 19, -99], [32, 18, 199]], width = 4, shoulder = 1 }]");
  const auto kinds_after = [&](const auto& spoil) {
    Grid<float> heights = generator.Heights({});
    WaterTile water = generator.Water({});
    spoil(heights, water);
    std::set<WaterFault::Kind> kinds;
    for (const WaterFault& fault : FindWaterFaults({heights.rect()}, heights, water))
      kinds.insert(fault.kind);
    return kinds;
  };
  using Kinds = std::set<WaterFault::Kind>;
  const auto lifted = [](float metres) {
    return [metres](auto&, WaterTile& water) {
      for (RiverPoint& point : water.rivers[0].points) point.level += metres;
    };
  };
  EXPECT_EQ(kinds_after([](auto&, auto&) {}), Kinds{});
  EXPECT_EQ(kinds_after([](auto& heights, auto&) { heights.at(34, 9) -= 1; }), Kinds{WaterFault::kWall});
  EXPECT_EQ(kinds_after([](auto&, auto& water) { water.level.at(32, 9) -= 1; }), Kinds{WaterFault::kStep});
  EXPECT_EQ(kinds_after([](auto&, auto& water) { water.depth.at(33, 9) = water.depth.at(36, 9) = 9; }),
            Kinds{WaterFault::kFin});
  EXPECT_EQ(kinds_after([](auto& heights, auto&) {
              ForEachPoint({0, 0, 65, 65},
                           [&](auto x, auto z) { heights.at(x, z) -= std::abs(x - 32) > 5 ? 9 : 0; });
            }),
            Kinds{WaterFault::kDyke});
  EXPECT_EQ(kinds_after(lifted(-1)), Kinds{WaterFault::kUnderground});
  EXPECT_EQ(kinds_after(lifted(1)), Kinds{WaterFault::kInTheAir});
  EXPECT_EQ(kinds_after([](auto&, WaterTile& water) {
              water.rivers.push_back({{{29, 18.7f, 21, 1}, {35, 18.6f, 22, 1}, {60, 18.5f, 22, 1}}});
            }),
            Kinds{WaterFault::kCrossing});
}

class ScannedWorld : public testing::TestWithParam<const char*> {};

// scripts/check-deep scans thousands.
TEST_P(ScannedWorld, HasNoFaultsAlongItsRivers) {
  const std::string name = GetParam();
  for (const int seed : {3, 6}) {
    const bool released = seed == 3 && name != "fjords";
    Generator generator(Reseeded(released ? ReleasedRecipe(name) : WildRecipe(name), seed + 10));
    const std::vector<TileAddress> tiles = TilesOnRivers(generator, seed, 30);
    EXPECT_GE(tiles.size(), 20);
    for (const TileAddress& tile : tiles) {
      for (const WaterFault& fault : FindWaterFaults(generator, tile))
        ADD_FAILURE() << seed << ": " << fault.Describe();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Bundled, ScannedWorld,
                         testing::Values("alpine", "archipelago", "canyons", "continent", "fjords"));

TEST(Water, MouthsCrossingsAndSteepStreamsAreSound) {
  const std::map<std::string, std::vector<Point>> places = {
      {"alpine", {{-2748, -7180}, {-3072, -5632}, {-2816, -5632}}},
      {"continent", {{502, -648}, {184, 328}, {2500, -1533}}},
      {"archipelago", {{-745, -119}}},
      {"canyons", {{-46, 5407}}}};
  for (const auto& [name, points] : places) {
    Generator generator(ReleasedRecipe(name));
    for (const Point at : points) EXPECT_THAT(FaultsIn(generator, Box::Around(at, 40)), IsEmpty()) << name;
  }
}

TEST(Water, AnInletIsNoRoundBowl) {
  Generator generator(ReleasedRecipe("alpine"));
  for (const Point node : {Point{-3072, -5632}, {-2816, -5632}}) {
    const Ground ground = generator.GroundOver(SquareAround(node, 130, 1));
    // In a bowl, most of the ground 36 m from its middle is at one height.
    std::map<long, int> counts;
    for (int degrees = 0; degrees < 360; ++degrees) {
      const int64_t x = std::lround(node.x + 36 * CosDegrees(degrees));
      const int64_t z = std::lround(node.z + 36 * SinDegrees(degrees));
      if (!IsWet(ground, x, z)) ++counts[std::lround(10 * ground.height.at(x, z))];
    }
    EXPECT_GE(counts.size(), 30);
    for (const auto& [height, count] : counts) EXPECT_LT(count, 45) << height;
  }
}

TEST(Water, ACoveHasNoStraightSides) {
  const Ground ground = Generator(ReleasedRecipe("continent")).GroundOver({145, 305, 50, 40});
  int longest = 0;
  int shore = 0;
  for (int64_t z = 305; z < 344; ++z) {
    for (int run = 0, x = 145; x < 195; ++x) {
      run = IsWet(ground, x, z, 0) != IsWet(ground, x, z + 1, 0) ? run + 1 : 0;
      shore += run > 0 ? 1 : 0;
      longest = std::max(longest, run);
    }
  }
  EXPECT_GT(shore, 20);
  EXPECT_LT(longest, 12);
}

TEST(Water, ItsCorrectionsMoveNoGroundAwayFromIt) {
  constexpr int kReach = 40;
  std::istringstream lines(ReadFileBytes(SourceDir() / "tests/core/released_ground.txt"));
  lines.ignore(999, '\n');
  std::map<std::string, Generator> generators;
  std::map<bool, int> moved;
  std::string name;
  for (int64_t x = 0, z = 0, released = 0; lines >> name >> x >> z >> released;) {
    if (!generators.contains(name)) generators.emplace(name, ReleasedRecipe(name));
    Generator& generator = generators.at(name);
    const Rect square{x, z, 64, 64};
    const Ground ground = generator.GroundOver(square.Grown(kReach));
    int64_t sum = 0;
    ForEachPoint(square, [&](int64_t i, int64_t j) { sum += std::lround(1024.0 * ground.height.at(i, j)); });
    bool near_water = false;
    ForEachPoint(ground.height.rect(), [&](int64_t i, int64_t j) {
      near_water = near_water || IsWet(ground, i, j, generator.world()->waters.sea_level);
    });
    EXPECT_TRUE(sum == released || near_water) << name << " " << x << "," << z;
    ++moved[sum != released];
  }
  EXPECT_GT(moved[true], 2);
  EXPECT_GT(moved[false], 100);
}

// Hills that drain to the east, and what is drawn on them.
std::string Hills(std::string_view before, std::string_view after) {
  return fmt::format(R"(name = 'a'
seed = 4
height = [{{ type = 'noise', wavelength = 5000, amplitude = 150, base = 200, octaves = 2 }}, {} {{ type = 'erosion', size = 12000, lakes = 0 }}, {}])",
                     before, after);
}

// The middle of a long stretch of the widest river near the origin.
RiverPoint OnARiver(Generator& generator) {
  RiverPoint widest;
  for (const RiverLine& line : generator.Water({0, 0, 3}).rivers) {
    for (const RiverPoint& point : line.points) {
      if (point.width > widest.width && std::min(point.x, point.z) > 500 && std::max(point.x, point.z) < 1500)
        widest = point;
    }
  }
  return widest;
}

// Every line's first and last point in the area, in world metres, if no other line carries it on.
std::pair<std::vector<RiverPoint>, std::vector<RiverPoint>> LooseEnds(Generator& generator, const Box& area) {
  std::map<std::pair<float, float>, RiverPoint> from, to;
  const Rect tiles = Region{}.Covering(area.Grown(20), 0).rect.Blocks(256);
  ForEachPoint(tiles, [&](int64_t x, int64_t z) {
    for (const RiverLine& line : generator.Water({x, z}).rivers) {
      for (size_t i = 0; i < line.points.size(); ++i) {
        RiverPoint point = line.points[i];
        point.x += 256.0f * static_cast<float>(x);
        point.z += 256.0f * static_cast<float>(z);
        if (i > 0) to[{point.x, point.z}] = point;
        if (i + 1 < line.points.size()) from[{point.x, point.z}] = point;
      }
    }
  });
  const auto only = [&](const auto& these, const auto& others) {
    std::vector<RiverPoint> found;
    for (const auto& [place, point] : these) {
      if (!others.contains(place) && area.Touches({{point.x, point.z}, {point.x, point.z}}))
        found.push_back(point);
    }
    return found;
  };
  return {only(from, to), only(to, from)};
}

TEST(DrawnLake, RiversFlowIntoItAndOutOfIt) {
  Generator plain(Hills("", ""));
  const RiverPoint on = OnARiver(plain);
  ASSERT_GT(on.width, 2);
  const std::string keys = fmt::format("type = 'lake', center = [{}, {}], size = [260, 180]", on.x, on.z);
  const std::string low = fmt::format("{{ {}, level = {} }}", keys, on.level);
  for (const WorldPtr& world : {WorldFrom(Hills("", "{" + keys + "}")), WorldFrom(Hills("", low)),
                                Edited(plain.world(), "height = [{" + keys + "}]")}) {
    Generator generator(world);
    const Box area = Box::Around({on.x, on.z}, 220);
    EXPECT_THAT(FaultsIn(generator, area), IsEmpty());
    const float level = generator.GroundOver(SquareAround({on.x, on.z}, 1, 1)).water[0];
    const auto [starts, ends] = LooseEnds(generator, area);
    const auto in_lake = [&](const RiverPoint& point) { return std::abs(point.level - level) < 0.002f; };
    EXPECT_TRUE(std::ranges::any_of(starts, in_lake));
    ASSERT_FALSE(ends.empty());
    EXPECT_TRUE(std::ranges::all_of(ends, in_lake));
  }
}

TEST(DrawnLake, ItsShoreHasBaysAndStaysWithinItsSize) {
  const Ground ground = Generator("name = 'a'\nheight = [{ type = 'lake', size = 400, level = -1 }]")
                            .GroundOver({-256, -256, 512, 512});
  std::vector<int> radii;
  for (int degrees = 0; degrees < 360; degrees += 4) {
    int out = 250;
    while (!IsWet(ground, std::lround(out * CosDegrees(degrees)), std::lround(out * SinDegrees(degrees))))
      --out;
    radii.push_back(out);
  }
  int bays = 0;
  for (size_t i = 3; i + 3 < radii.size(); ++i)
    bays += radii[i] + 5 < std::min(radii[i - 3], radii[i + 3]) ? 1 : 0;
  EXPECT_GE(bays, 3);
  EXPECT_LE(std::ranges::max(radii), 201);
}

TEST(DrawnRiver, TheStreamsThatMeetItJoinIt) {
  Generator plain(Hills("", ""));
  const RiverPoint on = OnARiver(plain);
  for (const auto& [dx, dz] : {std::pair(200, 30), {-30, 200}}) {
    const std::string river = fmt::format("{{ type = 'river', width = 8, points = [[{}, {}], [{}, {}]] }}",
                                          on.x - dx, on.z - dz, on.x + dx, on.z + dz);
    for (const WorldPtr& world :
         {WorldFrom(Hills("", river)), Edited(plain.world(), "height = [" + river + "]")}) {
      Generator generator(world);
      const Box area = Box::Around({on.x, on.z}, 120);
      EXPECT_THAT(FaultsIn(generator, area), IsEmpty()) << river;
      EXPECT_THAT(LooseEnds(generator, area).second, IsEmpty()) << river;
    }
  }
}

TEST(DrawnRiver, LeavesADrawnLakeAtTheLakesLevel) {
  Generator generator(R"(name = 'a'
    height = [{ type = 'constant', height = 30 }, { type = 'lake', size = 200, depth = 9 },
              { type = 'river', points = [[0, 0], [0, 300]], width = 8 }])");
  EXPECT_THAT(FaultsIn(generator, {{-100, 0}, {100, 250}}), IsEmpty());
  const Ground ground = generator.GroundOver({0, 0, 1, 290});
  for (int z = 0; z < 290; ++z) ASSERT_TRUE(IsWet(ground, 0, z) && ground.water.at(0, z) > 29.5) << z;
}

}  // namespace
}  // namespace terrane
