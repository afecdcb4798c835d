#include "core/base/random.h"
#include "core/pipeline/nav_steps.h"
#include "tests/nav/hazards.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using Outcome = NavPath::Outcome;

std::vector<Point> CornersOf(const NavPath& path) {
  std::vector<Point> corners;
  for (const auto& [x, y, z] : path.points) corners.push_back({x, z});
  return corners;
}

NavPath Find(const WorldPtr& world, Point from, Point to) { return Make(FindPathStep(world, from, to, "")); }

TEST(FindPath, IsStraightOverOpenGroundAnywhere) {
  const WorldPtr world = NavWorld("[[height]]\ntype = 'constant'\nheight = 4000");
  for (const double far : {0.0, -1e9}) {
    const NavPath path = Find(world, {far + 10.25, far - 20}, {far + 700, far + 300.5});
    EXPECT_EQ(path.outcome, Outcome::kComplete);
    EXPECT_EQ(path.points,
              (decltype(path.points){{far + 10.25, 4000, far - 20}, {far + 700, 4000, far + 300.5}}));
  }
}

TEST(FindPath, AgreesWithStockDetourAndIsNoLonger) {
  const WorldPtr world = NavWorld(kBadlands);
  const Rect tiles{-2, -2, 4, 4};
  const StockNavMesh stock(BakeTileSet(world, tiles));
  const Hazards hazards(world, tiles.Grown(2));
  InlineRunner runner;
  double ours = 0;
  double theirs = 0;
  for (int i = 0; i < 300; ++i) {
    const uint64_t dice = SubSeed(3, i);
    const Point from{200 * SignedDraw(dice, 0), 200 * SignedDraw(dice, 1)};
    const Point to{200 * SignedDraw(dice, 2), 200 * SignedDraw(dice, 3)};
    const StockPath expected = stock.FindPath(from, to);
    if (!expected.complete) continue;
    const NavPath path = *ValueOf(runner.Run(ValueOf(FindPathStep(world, from, to, ""))));
    ASSERT_EQ(path.outcome, Outcome::kComplete) << i;
    EXPECT_EQ(hazards.Along(CornersOf(path)), "") << i;
    ours += LengthOf(CornersOf(path));
    theirs += LengthOf(expected.corners);
  }
  EXPECT_GT(theirs, 5000);
  EXPECT_LT(ours, 1.01 * theirs);
}

std::string Wall(const std::string& shape) { return "[[hole]]\nwhere = " + shape + "\n"; }

TEST(FindPath, WidensItsSearchToGoRoundALongWall) {
  const NavPath path =
      Find(NavWorld(Wall("{ box = { center = [0, 0], size = [4, 1000] } }")), {-20, 0}, {20, 0});
  EXPECT_EQ(path.outcome, Outcome::kComplete);
  EXPECT_NEAR(LengthOf(CornersOf(path)), 1008, 8);
}

TEST(FindPath, SaysWhyItIsNotComplete) {
  const WorldPtr world = NavWorld(Wall("{ circle = { center = [0, 0], radius = 60 }, not = { circle = { "
                                       "center = [0, 0], radius = 20 } } }") +
                                  Wall("{ box = { center = [500, 0], size = [4, 100000] } }"));
  const NavPath to_island = Find(world, {200, 0}, {0, 0});
  EXPECT_EQ(to_island.outcome, Outcome::kUnreachable);
  EXPECT_NEAR(Length(to_island.points.back()[0], to_island.points.back()[2]), 61, 1.5);
  EXPECT_EQ(Find(world, {0, 0}, {200, 0}).outcome, Outcome::kUnreachable);
  EXPECT_EQ(Make(FindPathStep(world, {{400, 0}, {600, 0}, 0, 300}, "")).outcome, Outcome::kLimitReached);
  EXPECT_EQ(Find(world, {200, 0}, {40, 0}).outcome, Outcome::kGoalBlocked);
  EXPECT_EQ(Find(world, {40, 0}, {200, 0}).outcome, Outcome::kStartBlocked);
  EXPECT_EQ(Find(world, {200, 0}, {59, 0}).outcome, Outcome::kComplete) << "a step from walkable ground";
  EXPECT_EQ(Find(world, {200, 0}, {200, 0}).outcome, Outcome::kComplete);
}

TEST(FindPath, GoesRoundCostlyGroundOnlyIfThatIsCheaper) {
  const auto length = [](const std::string& cost) {
    const WorldPtr world = NavWorld(
        "[[mask]]\nname = 'bog'\ncircle = { center = [0, 0], radius = 30 }\n"
        "[[agent]]\nname = 'a'\ncosts = { bog = " +
        cost + " }");
    return LengthOf(CornersOf(Find(world, {-50, 1}, {50, 1})));
  };
  EXPECT_NEAR(length("1.05"), 100, 1);
  EXPECT_NEAR(length("5"), 118, 4);
}

TEST(FindPath, RefusesEndsThatAreTooFarApartOrNotNumbers) {
  const WorldPtr world = NavWorld("");
  EXPECT_THAT(FindPathStep(world, {0, 0}, {100001, 0}, ""),
              FailsWith(absl::StatusCode::kInvalidArgument, "allowed: 100000 m"));
  EXPECT_THAT(FindPathStep(world, {0, 0}, {NAN, 0}, ""), testing::Not(IsOk()));
}

}  // namespace
}  // namespace terrane
