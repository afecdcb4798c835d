#include <fmt/core.h>

#include <map>

#include "core/pipeline/nav_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/path_trial.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

double WayLength(const std::vector<PathPoint>& points) {
  std::vector<Point> corners;
  corners.reserve(points.size());
  for (const auto& [x, y, z] : points) corners.push_back({x, z});
  return LengthOf(corners);
}

// Runs steps as InlineRunner does, and counts those that it makes by name.
class CountingRunner {
 public:
  NavPath Find(const WorldPtr& world, const PathQuery& query) {
    made.clear();
    return *std::static_pointer_cast<const NavPath>(Run(ValueOf(FindPathStep(world, query, ""))).value);
  }

  std::map<std::string_view, int> made;

 private:
  struct Context final : StepContext {
    explicit Context(const std::map<Key, Product>& ready) : products(ready) {}
    Product Find(const AnyStep& input) override {
      if (const auto found = products.find(input.info.key); found != products.end()) return found->second;
      missing.push_back(input);
      return {};
    }
    const std::map<Key, Product>& products;
    std::vector<AnyStep> missing;
  };

  Product Run(const AnyStep& step) {
    while (true) {
      Context context(products_);
      Product product = step.run(context);
      EXPECT_THAT(context.status(), IsOk());
      if (!context.waiting()) return product;
      for (const AnyStep& input : context.missing) {
        if (products_.contains(input.info.key)) continue;
        products_[input.info.key] = Run(input);
        ++made[input.info.name];
      }
    }
  }

  std::map<Key, Product> products_;
};

constexpr const char* kPlain = "sea_level = -5\n[[height]]\ntype = 'constant'\nheight = 0\n";

std::string Sunk(std::string_view shape, int height = -20) {
  return fmt::format("[[height]]\ntype = 'constant'\nblend = 'replace'\nheight = {}\nwhere = {}\n", height,
                     shape);
}

const std::string kLake = kPlain + Sunk("{ circle = { center = [0, 0], radius = 1000 } }");

TEST(LongPath, AgreesWithDetoursSearchOfTheWholeNavmesh) {
  const PathTrial trial = TryPaths(LakesAndCliffs(2048), 2048, 100, /*seed=*/1);
  EXPECT_EQ(trial.agreed, trial.pairs);
  EXPECT_EQ(trial.walls_cut, 0);
  EXPECT_GT(trial.reachable, 40);
  EXPECT_LT(trial.reachable, 95);
  EXPECT_LT(trial.mean_ratio, 1.02);
}

TEST(LongPath, GoesRoundALakeAndBakesLittleBesideItsWay) {
  CountingRunner runner;
  const NavPath path = runner.Find(NavWorld(kLake), {{-1100, 0}, {1100, 0}});
  EXPECT_EQ(path.outcome, NavPath::Outcome::kComplete);
  // Two tangents and the arc between them.
  const double shortest = 2 * std::sqrt(1100.0 * 1100 - 1e6) + 2000 * std::asin(1000 / 1100.0);
  EXPECT_NEAR(WayLength(path.points), 1.01 * shortest, 0.01 * shortest);
  EXPECT_LT(runner.made["nav_part"], 4 * shortest / 64);
}

TEST(LongPath, FindsAFarPassBridgeOrDeck) {
  constexpr const char* kStrip = "{ box = { center = [0, 0], size = [%, 1000000] } }";
  const auto strip = [&](std::string_view width) {
    return std::string(kStrip).replace(std::string_view(kStrip).find('%'), 1, width);
  };
  const std::string strait = kPlain + Sunk(strip("40"));
  const std::string river = R"(
    [[height]]
    type = "constant"
    height = 0
    [[height]]
    type = "river"
    width = 9
    depth = 3
    points = [[0, -20000], [0, 20000]]
  )";
  const std::string road = "[[height]]\ntype = 'path'\npoints = [[-150, 3000], [150, 3000]]\n";
  const std::string deck = "[[platform]]\ncenter = [0, 3000]\nsize = [50, 3]\ntop = 0\n";
  for (const WorldPtr& world :
       {NavWorld(kPlain + Sunk(strip("400"), 900) +
                 Sunk("{ box = { center = [0, 3000], size = [500, 100] } }", 0)),
        NavWorld(strait + deck), Edited(NavWorld(strait), deck), NavWorld(river + road)}) {
    CountingRunner runner;
    const NavPath path = runner.Find(world, {{-300, 0}, {300, 0}});
    EXPECT_EQ(path.outcome, NavPath::Outcome::kComplete);
    EXPECT_NEAR(WayLength(path.points), 6200, 200);
    EXPECT_LT(runner.made["nav_part"], 500);
  }
}

TEST(LongPath, CoversAHundredKilometres) {
  const NavPath path = Make(FindPathStep(NavWorld(kLake), {-30000, -40000}, {30000, 40000}, ""));
  EXPECT_EQ(path.outcome, NavPath::Outcome::kComplete);
  EXPECT_NEAR(WayLength(path.points), 103500, 3500);
}

TEST(LongPath, ItsFirstStretchesLeadToTheGoal) {
  const WorldPtr world = NavWorld(kLake);
  CountingRunner runner;
  PathQuery query{{-1100, 0}, {9000, 0}, /*detail_distance=*/1000};
  NavPath path = runner.Find(world, query);
  ASSERT_EQ(path.outcome, NavPath::Outcome::kPartial);
  EXPECT_LT(runner.made["nav_part"], 120);
  EXPECT_NEAR(WayLength(path.points), 1020, 20);
  EXPECT_FALSE(path.doubtful);
  EXPECT_EQ(path.route.front(), path.points.back());
  EXPECT_EQ(path.route.back(), (PathPoint{9000, 0, 0}));
  for (const auto& [x, y, z] : path.route) EXPECT_GT(Length(x, z), 995);

  const double whole = WayLength(runner.Find(world, {query.from, query.to}).points);
  EXPECT_NEAR(WayLength(path.points) + WayLength(path.route), whole, 0.04 * whole);
  double walked = WayLength(path.points);
  while (path.outcome == NavPath::Outcome::kPartial && walked < 2 * whole) {
    query.from = {path.points.back()[0], path.points.back()[2]};
    path = runner.Find(world, query);
    walked += WayLength(path.points);
  }
  EXPECT_EQ(path.outcome, NavPath::Outcome::kComplete);
  EXPECT_NEAR(walked, whole, 0.03 * whole);
}

TEST(LongPath, KnowsAnIslandFromAfar) {
  const WorldPtr world = NavWorld(kLake + Sunk("{ circle = { center = [0, 0], radius = 150 } }", 0));
  EXPECT_TRUE(Make(FindPathStep(world, {{-4000, 0}, {0, 0}, /*detail_distance=*/200}, "")).doubtful);
  CountingRunner runner;
  const NavPath path = runner.Find(world, {{-4000, 0}, {0, 0}});
  EXPECT_EQ(path.outcome, NavPath::Outcome::kUnreachable);
  EXPECT_NEAR(Length(path.points.back()[0], path.points.back()[2]), 1001, 3);
  EXPECT_LT(runner.made["nav_part"], 500);
}

TEST(LongPath, SoonGivesUpAtAnEndlessStrait) {
  CountingRunner runner;
  const WorldPtr world = NavWorld(kPlain + Sunk("{ box = { center = [0, 0], size = [400, 1000000] } }"));
  const NavPath path = runner.Find(world, {{-9000, 0}, {9000, 0}});
  EXPECT_EQ(path.outcome, NavPath::Outcome::kLimitReached);
  EXPECT_NEAR(path.points.back()[0], -200, 3);
  EXPECT_LT(runner.made["nav_part"], 2500);
}

TEST(LongPath, AnEditRedoesOnlyItsOwnTiles) {
  const WorldPtr world = NavWorld(kForest);
  const PathQuery query{{0, 0}, {3000, 0}};
  CountingRunner runner;
  const NavPath before = runner.Find(world, query);
  EXPECT_EQ(runner.Find(world, query).points, before.points) << "with no need to wait for tiles";
  const auto [x, y, z] = before.points[before.points.size() / 2];
  const NavPath after = runner.Find(
      Edited(world, fmt::format("[[obstacle]]\ncenter = [{}, {}]\nsize = [20, 20]\nheight = 9", x, z)),
      query);
  EXPECT_EQ(after.outcome, NavPath::Outcome::kComplete);
  for (const PathPoint& point : after.points)
    EXPECT_GT(std::max(std::abs(point[0] - x), std::abs(point[2] - z)), 10);
  EXPECT_LT(runner.made["nav_graph"], 20);
  EXPECT_EQ(runner.made["nav_guess"], 0);
}

TEST(LongPath, KeepsToItsLimits) {
  const WorldPtr world = NavWorld(kLake);
  CountingRunner runner;
  EXPECT_EQ(runner.Find(world, {{-1100, 0}, {1100, 0}, 0, /*max_tiles=*/30}).outcome,
            NavPath::Outcome::kLimitReached);
  EXPECT_LE(runner.made["nav_part"], 30);
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(FindPathStep(world, {{}, {}, 0, 32769}, ""), FailsWith(kInvalid, "max_tiles is 32769"));
  EXPECT_THAT(FindPathStep(world, {{}, {}, NAN}, ""), FailsWith(kInvalid, "detail_distance is nan"));
  EXPECT_THAT(FindPathsStep(world, std::vector<PathQuery>(257), ""), FailsWith(kInvalid, "the limit is 256"));
  EXPECT_THAT(FindPathsStep(world, std::vector<PathQuery>(3, {{}, {9e4, 0}}), ""),
              FailsWith(kInvalid, "in all"));
  EXPECT_THAT(FindPathsStep(world, std::vector<PathQuery>{{}, {{}, {2e5, 0}}}, ""),
              FailsWith(kInvalid, "paths[1]: "));
}

}  // namespace
}  // namespace terrane
