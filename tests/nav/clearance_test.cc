// Doors, stairs, and how closely a navmesh fits what it was baked from.
#include <fmt/core.h>

#include <cmath>

#include "core/base/random.h"
#include "core/nav/bake.h"
#include "core/nav/walk_grid.h"
#include "core/pipeline/nav_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

// Two walls that cross all four tiles, with a gap between them near where the tiles meet.
RC_GTEST_PROP(Door, LetsAnAgentThroughOnlyIfItIsWideEnough, ()) {
  const double yaw = *rc::gen::oneOf(rc::gen::element(0, 45, 90), rc::gen::inRange(0, 180));
  const Point middle{32 + *rc::gen::inRange(-200, 200) / 100.0, 32 + *rc::gen::inRange(-200, 200) / 100.0};
  const double width = *rc::gen::element(1.5, 1.5, 0.95);
  const char* table = *rc::gen::element("[[obstacle]]", "[[platform]]\ntop = 3\nthickness = 3");
  const double thickness = *rc::gen::element(0.1, 0.4, 3.0);
  const auto at = [&](double along, double across) {
    return Point{middle.x + along * CosDegrees(yaw) - across * SinDegrees(yaw),
                 middle.z + along * SinDegrees(yaw) + across * CosDegrees(yaw)};
  };
  std::string walls;
  for (const double side : {-1, 1}) {
    const Point center = at(side * (30 + width / 2), 0);
    walls += fmt::format("{}\ncenter = [{}, {}]\nsize = [60, {}]\nyaw = {}\n", table, center.x, center.z,
                         thickness, yaw);
  }
  const StockNavMesh mesh(BakeTileSet(Edited(NavWorld("grid.cells = 32"), walls), {0, 0, 2, 2}));
  RC_ASSERT(mesh.FindPath(at(3.03, -6), at(-2.07, 6)).complete == (width > 1));
}

// The walkable ground of 12.8 m of flight, on samples 0.1 m apart.
StockNavMesh Flight(double riser, double tread, double yaw, const AgentInfo& agent) {
  const NavLayout layout = NavLayoutFor({.cells = 128, .cell_size = 0.1}, agent);
  const Rect quads = Rect{0, 0, 128, 128}.Grown(GroundMargin(agent, 0.1, layout.cell_size()));
  NavGround ground{.quads = 128, .spacing = 0.1, .heights = Grid<float>(quads.Grown(1)), .areas = {quads, 0}};
  ForEachPoint(ground.heights.rect(), [&](int64_t x, int64_t z) {
    const double along = 0.1 * ((x - 64) * CosDegrees(yaw) + (z - 64) * SinDegrees(yaw));
    ground.heights.at(x, z) =
        static_cast<float>(riser * std::floor((std::clamp(along, -2.0, 2.0) + 0.013) / tread));
  });
  const std::string tile = ValueOf(BakeDetourTile(ground, agent, layout, 0, 0));
  return StockNavMesh(ValueOf(EncodeDetourSet(layout, {&tile, 1})));
}

TEST(Stairs, AreWalkedIfEachRiserIsAStep) {
  for (const double yaw : {0, 20, 45, 90, 200}) {
    const auto climbs = [&](double riser, double tread, const AgentInfo& agent = {}) {
      const Point away{5 * CosDegrees(yaw), 5 * SinDegrees(yaw)};
      return Flight(riser, tread, yaw, agent)
          .FindPath({6.4 - away.x, 6.4 - away.z}, {6.4 + away.x, 6.4 + away.z})
          .complete;
    };
    EXPECT_TRUE(climbs(0.18, 0.3)) << yaw;
    EXPECT_TRUE(climbs(0.45, 0.6)) << yaw;
    EXPECT_TRUE(climbs(0.18, 0.3, {.max_slope = 25, .max_step = 0.2f})) << yaw;
    EXPECT_FALSE(climbs(0.55, 0.9)) << yaw;
    EXPECT_FALSE(climbs(0.18, 0.3, {.max_step = 0.15f})) << yaw;
    EXPECT_FALSE(climbs(0.45, 0.2)) << "a ladder, at " << yaw;
    EXPECT_FALSE(climbs(0.0012, 0.001)) << "a smooth slope of 50 degrees, at " << yaw;
  }
}

TEST(DetailError, HoldsOnGroundSoRoughThatEverySampleCounts) {
  const AgentInfo agent{.max_slope = 89, .detail_error = 0.02f};
  const NavLayout layout = NavLayoutFor({.cells = 128, .cell_size = 0.5}, agent);
  const Rect quads = Rect{0, 0, 128, 128}.Grown(GroundMargin(agent, 0.5, 0.5));
  NavGround ground{.quads = 128, .spacing = 0.5, .heights = Grid<float>(quads.Grown(1)), .areas = {quads, 0}};
  for (size_t i = 0; i < ground.heights.size(); ++i) ground.heights[i] = UnitDraw(SubSeed(3, i), 0);
  // Long lanes of another area leave no room for the vertices of open ground.
  ForEachPoint(quads, [&](int64_t x, int64_t z) { ground.areas.at(x, z) = (z + 1001) % 8 == 0 ? 1 : 0; });
  const std::string tile = ValueOf(BakeDetourTile(ground, agent, layout, 0, 0));
  const StockNavMesh mesh(ValueOf(EncodeDetourSet(layout, {&tile, 1})));
  float worst = 0;
  ForEachPoint({1, 1, 127, 127}, [&](int64_t x, int64_t z) {
    const std::optional<float> height = mesh.HeightAt({0.5 * x + 1e-5, 0.5 * z + 2e-5});
    if (height) worst = Max(worst, std::abs(*height - ground.heights.at(x, z)));
  });
  EXPECT_GT(worst, 0);
  EXPECT_LT(worst, 0.021);
}

}  // namespace
}  // namespace terrane
