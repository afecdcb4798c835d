// Platforms, and navmeshes with several levels.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

const std::string kLevelGround = "[grid]\ncells = 64\n";

std::string PlatformAt(Point center, Point size, double top, std::string_view more = "") {
  return fmt::format("[[platform]]\ncenter = [{}, {}]\nsize = [{}, {}]\ntop = {}\n{}\n", center.x, center.z,
                     size.x, size.z, top, more);
}

// A deck 5 m up and 60 m long, with a ramp of 20 m at each end. Its middle is where four tiles meet.
std::string Overpass(double yaw) {
  const Point to_ramp{40 * CosDegrees(yaw), 40 * SinDegrees(yaw)};
  const auto ramp = [&](double side) {
    return PlatformAt({64 + side * to_ramp.x, 64 + side * to_ramp.z}, {20, 4}, 2.5,
                      fmt::format("yaw = {}\nslope = {}", yaw, -side * std::atan(0.25) * 180 / kPi));
  };
  return PlatformAt({64, 64}, {60, 4}, 5, fmt::format("yaw = {}", yaw)) + ramp(-1) + ramp(1);
}

NavPath Way(const WorldPtr& world, const PathEnd& from, const PathEnd& to) {
  return Make(FindPathStep(world, from, to, ""));
}

bool Arrives(const NavPath& path) { return path.outcome == NavPath::Outcome::kComplete; }

TEST(Levels, StockDetourWalksOverABridgeAndUnderItAcrossBorders) {
  for (const double yaw : {0, 90, 31, 135}) {
    const auto at = [&](double along, double across) {
      return Point{64 + along * CosDegrees(yaw) - across * SinDegrees(yaw),
                   64 + along * SinDegrees(yaw) + across * CosDegrees(yaw)};
    };
    const std::string bytes = BakeTileSet(NavWorld(kLevelGround + Overpass(yaw)), {0, 0, 2, 2});
    EXPECT_EQ(bytes, BakeTileSet(Edited(NavWorld(kLevelGround), Overpass(yaw)), {0, 0, 2, 2}));
    const StockNavMesh mesh(bytes);
    const auto length = [&](const PathEnd& from, const PathEnd& to) {
      const StockPath path = mesh.FindPath(from, to);
      return path.complete ? LengthOf(path.corners) : -1;
    };
    EXPECT_NEAR(length({at(-55, 0.1), 0}, {at(20, 0.1), 5}), 75, 0.8) << "up the ramp, at " << yaw;
    EXPECT_NEAR(length({at(-20, 0.1), 5}, {at(55, 0.1), 0}), 75, 0.8) << "down the other, at " << yaw;
    EXPECT_NEAR(length({at(3, -12), 0}, {at(3, 12), 0}), 24, 2) << "under, at " << yaw;
    EXPECT_GT(length({at(3, 0.1), 0}, {at(3, 0.1), 5}), 88) << "from under it to on it, at " << yaw;
  }
}

TEST(Levels, ABridgeOverAGullyOnABorderIsNotJoinedToItsFloor) {
  const auto gully = [](int, int z) { return -0.9f * static_cast<float>(std::max(0, 6 - std::abs(z - 24))); };
  const StockNavMesh mesh(
      BakeTileSet(ShapedWorld(gully, "", PlatformAt({64, 24}, {3, 14}, 0)), {0, 0, 2, 1}));
  const StockPath path = mesh.FindPath({{63.9, 24}, -5.4}, {{64.3, 24}, 0});
  EXPECT_TRUE(path.complete);
  EXPECT_GT(LengthOf(path.corners), 10);
}

TEST(Levels, ADeckFromRimToRimCrossesWaterAndCliffs) {
  const auto gorge = [](int x, int) { return x > 50 && x < 80 ? -20.0f : 0.0f; };
  const WorldPtr world = ShapedWorld(gorge, "sea_level = -10");
  EXPECT_FALSE(StockNavMesh(BakeTileSet(world, {0, 0, 2, 1})).FindPath({30, 20}, {100, 20}).complete);
  const auto crosses = [&](double top) {
    const WorldPtr bridged = Edited(world, PlatformAt({65, 20}, {30, 1.5}, top));
    return StockNavMesh(BakeTileSet(bridged, {0, 0, 2, 1})).FindPath({30, 20}, {100, 20}).complete;
  };
  EXPECT_TRUE(crosses(0));
  EXPECT_TRUE(crosses(0.5));
  EXPECT_TRUE(crosses(-0.4));
  EXPECT_FALSE(crosses(0.6));
}

TEST(Levels, AnAgentPassesOnlyUnderWhatClearsItsHead) {
  for (const double clear : {1.9, 2.0}) {
    for (const std::string& beam :
         {PlatformAt({32, 32}, {1, 80}, clear + 1, "thickness = 1"),
          fmt::format("[[obstacle]]\ncenter = [32, 32]\nsize = [1, 80]\nheight = 0.1\nbase = {}", clear)}) {
      const StockNavMesh mesh(BakeTileSet(Edited(NavWorld(kLevelGround), beam), {0, 0, 1, 1}));
      EXPECT_EQ(mesh.FindPath({10, 10}, {50, 10}).complete, clear >= 2) << beam;
    }
  }
}

TEST(Levels, AnObstacleBlocksTheLevelsThatItReaches) {
  const WorldPtr world = NavWorld(kLevelGround + PlatformAt({32, 32}, {40, 4}, 5));
  const auto open = [&](std::string_view keys) {
    const StockNavMesh mesh(
        BakeTileSet(Edited(world, fmt::format("[[obstacle]]\ncenter = [32, 32]\nsize = [1, 80]\n{}", keys)),
                    {0, 0, 1, 1}));
    return std::pair(mesh.FindPath({{20, 32}, 0}, {{44, 32}, 0}).complete,
                     mesh.FindPath({{20, 32}, 5}, {{44, 32}, 5}).complete);
  };
  EXPECT_EQ(open("height = 4"), std::pair(false, true));
  EXPECT_EQ(open("height = 6"), std::pair(false, false));
  EXPECT_EQ(open("base = 5\nheight = 1"), std::pair(true, false));
  EXPECT_EQ(open("base = 5\nheight = 0.4"), std::pair(true, true));
}

TEST(Levels, WaterOverAPlatformIsWadedOrBlocks) {
  const auto area = [](double top) {
    const WorldPtr world = NavWorld("sea_level = 10\n" + kLevelGround + PlatformAt({32, 32}, {9, 9}, top));
    return StockNavMesh(BakeTileSet(world, {0, 0, 1, 1})).AreaAt({32.1, 32.2});
  };
  EXPECT_EQ(area(10.2), kGroundArea);
  EXPECT_EQ(area(9.5), kWaterArea);
  EXPECT_EQ(area(8.5), std::nullopt);
}

TEST(Levels, ASpiralOfStepsLeadsUpThreeStoreys) {
  std::string steps;
  for (int i = 0; i < 72; ++i) {
    steps += PlatformAt({64 + 3 * CosDegrees(15 * i), 64 + 3 * SinDegrees(15 * i)}, {3, 1.3}, 0.2 * (i + 1),
                        fmt::format("yaw = {}\nthickness = 0.1", 15 * i % 360));
  }
  const NavPath path = Way(NavWorld(kLevelGround + steps), {{80, 50}, 0}, {{66.6, 62.5}, 14.2});
  ASSERT_TRUE(Arrives(path));
  EXPECT_NEAR(path.points.back()[1], 14.2, 0.21);
  for (size_t i = 1; i < path.points.size(); ++i) EXPECT_LT(path.points[i][1] - path.points[i - 1][1], 1);
}

TEST(Levels, AHeightPicksTheLevelOfAPathsEnd) {
  const WorldPtr world = NavWorld(kLevelGround + Overpass(0));
  EXPECT_EQ(Way(world, {60, 64}, {70, 64}).points.back()[1], 0);
  EXPECT_EQ(Way(world, {{60, 64}, 5}, {{70, 64}, 4}).points.back()[1], 5);
  EXPECT_EQ(Way(world, {{60, 64}, 30}, {70, 64}).outcome, NavPath::Outcome::kStartBlocked);
  EXPECT_THAT(FindPathStep(world, {{60, 64}, NAN}, {70, 64}, ""),
              FailsWith(absl::StatusCode::kInvalidArgument, "has the height"));

  // Its points show where it climbs.
  const NavPath up = Way(world, {0, 64}, {{70, 64}, 5});
  ASSERT_TRUE(Arrives(up));
  for (size_t i = 1; i < up.points.size(); ++i) {
    const double x = (up.points[i - 1][0] + up.points[i][0]) / 2;
    EXPECT_NEAR((up.points[i - 1][1] + up.points[i][1]) / 2, std::clamp((x - 14) / 4, 0.0, 5.0), 0.1) << x;
  }
}

// By the divergence theorem, which holds only for a closed surface that faces outwards. Level ground at 0
// adds nothing.
TEST(Platform, ItsPiecesInCollisionTilesAndMeshesMakeOneClosedSolid) {
  const WorldPtr world =
      NavWorld(kLevelGround + PlatformAt({60, 70}, {50, 30}, 40, "yaw = 20\nslope = 25\nthickness = 2") +
               PlatformAt({59, 10}, {10, 4}, 7, "thickness = 1"));
  const auto volume = [](const auto& tile, Point corner) {
    double sum = 0;
    for (size_t i = 0; i < tile.indices.size(); i += 3) {
      const auto at = [&](int j, int axis) {
        return tile.positions[3 * tile.indices[i + j % 3] + axis] + (axis == 0   ? corner.x
                                                                     : axis == 2 ? corner.z
                                                                                 : 0);
      };
      for (int j = 0; j < 3; ++j)
        sum += at(j, 0) * (at(j + 1, 1) * at(j + 2, 2) - at(j + 1, 2) * at(j + 2, 1)) / 6;
    }
    return sum;
  };
  double in_collision = 0;
  double in_meshes = 0;
  ForEachPoint({0, 0, 2, 2}, [&](int64_t x, int64_t z) {
    const Point corner = world->info.grid.Corner({x, z});
    in_collision += volume(Make(CollisionStep(world, {x, z}, 1)), corner);
    in_meshes += volume(Make(MeshStep(world, {x, z}, {.max_error = 1, .slabs = true})), corner);
  });
  EXPECT_NEAR(in_collision, 50 * 30 * 2 + 10 * 4, 0.1);
  EXPECT_NEAR(in_meshes, in_collision, 0.01);
  EXPECT_NEAR(volume(Make(MeshStep(world, {0, 0, 2}, {.slabs = true})), {}), in_collision, 0.1);
  EXPECT_EQ(volume(Make(MeshStep(world, {0, 0, 2}, {})), {}), 0);
}

TEST(Platform, NavGeometryMarksOnlyItsTopAsWalkable) {
  for (const auto& [slope, walkable] : {std::pair(0, 2), std::pair(50, 0)}) {
    const WorldPtr world =
        NavWorld(kLevelGround + PlatformAt({30, 30}, {4, 4}, 9, fmt::format("slope = {}", slope)));
    const std::vector<uint8_t> areas = Make(NavGeometryStep(world, {}, "")).areas;
    EXPECT_EQ(std::count(areas.end() - 12, areas.end(), kGroundArea), walkable);
  }
}

TEST(Platform, ChangesOnlyTheKeysOfTilesThatItReaches) {
  const WorldPtr bare = NavWorld(kLevelGround);
  const std::string table = PlatformAt({30, 30}, {9, 9}, 3);
  for (const WorldPtr& built : {NavWorld(kLevelGround + table), Edited(bare, table)}) {
    for (const int64_t x : {0, 1}) {
      const auto keys = [&](const WorldPtr& world) {
        return std::array{ValueOf(NavStep(world, {x, 0}, "")).info.key,
                          ValueOf(CollisionStep(world, {x, 0}, 0)).info.key,
                          ValueOf(MeshStep(world, {x, 0}, {.slabs = true})).info.key};
      };
      for (size_t kind = 0; kind < 3; ++kind)
        EXPECT_EQ(keys(built)[kind] != keys(bare)[kind], x == 0) << kind;
    }
  }
}

TEST(Platform, FaultsAreNamed) {
  const auto load = [](const std::string& tables) { return TryWorld("name = 'a'\n" + tables).status(); };
  const auto refused = [](const char* text) { return FailsWith(absl::StatusCode::kInvalidArgument, text); };
  EXPECT_THAT(load("[[platform]]\ncenter = [0, 0]\nsize = 4"), refused("platform.top"));
  EXPECT_THAT(load(PlatformAt({}, {2000, 4}, 1)), refused("up to 1024 m"));
  EXPECT_THAT(load(PlatformAt({}, {4, 4}, 1, "slope = 90")), refused("platform.slope"));

  std::string storeys;
  for (int i = 1; i < 20; ++i) storeys += PlatformAt({32, 32}, {80, 80}, 3 * i);
  EXPECT_THAT(InlineRunner().Run(ValueOf(NavStep(NavWorld(kLevelGround + storeys), {}, ""))),
              FailsWith(absl::StatusCode::kFailedPrecondition, "over 16 times the area"));
}

TEST(Obstacle, StaysWhereItWasBuiltWhileAnyOfItsGroundDoes) {
  const auto level = [](double radius, double height) {
    return fmt::format(
        "[[height]]\ntype = 'constant'\nblend = 'replace'\nheight = {}\n"
        "where.circle = {{ center = [60, 30], radius = {} }}\n",
        height, radius);
  };
  const std::string wall = "[[obstacle]]\ncenter = [60, 30]\nsize = [20, 1]\n";
  const auto base = [](const std::string& edits) {
    return Make(CollisionStep(Edited(NavWorld(kLevelGround), edits), {}, 1)).obstacles.at(0).y;
  };
  EXPECT_EQ(base(wall + level(3, -2)), 0) << "a pit under its middle";
  EXPECT_EQ(base(wall + level(3, 2)), 0) << "a mound there";
  EXPECT_EQ(base(level(30, 4) + wall + level(3, -2)), 4) << "on a pad that was there first";
  EXPECT_EQ(base(wall + level(30, -1) + level(3, -5)), -1) << "all of the ground is taken from under it";
  EXPECT_EQ(base(wall + level(30, 1)), 1);
  EXPECT_EQ(base(wall + "base = 7\n" + level(30, -1)), 7);
}

}  // namespace
}  // namespace terrane
