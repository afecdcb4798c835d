#include "core/tile/nav_tile.h"

#include <cmath>

#include "core/base/random.h"
#include "core/nav/bake.h"
#include "core/nav/walk_grid.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/tile_steps.h"
#include "core/tile/detour_format.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using absl::StatusCode;

static_assert(sizeof(detour::Header) == sizeof(dtMeshHeader) && sizeof(detour::Polygon) == sizeof(dtPoly) &&
              sizeof(detour::DetailMesh) == sizeof(dtPolyDetail) &&
              sizeof(detour::TreeNode) == sizeof(dtBVNode));
static_assert(detour::kMagic == DT_NAVMESH_MAGIC && detour::kVersion == DT_NAVMESH_VERSION);

const std::string kFlat = "[grid]\ncells = 64\n";

absl::Status Load(const std::string& tables) {
  return LoadWorld({"r.toml", "name = 'r'\n" + tables}).status();
}

TEST(NavTile, NeighboursConnectNearTheOriginAndFarFromIt) {
  const WorldPtr world = NavWorld(kFlat);
  for (const int64_t x : {int64_t{0}, int64_t{-1}, int64_t{15625}, int64_t{-15625000}}) {
    const StockNavMesh mesh(BakeTileSet(world, {x, x, 2, 1}, {x, x}));
    const StockPath path = mesh.FindPath({32, 32}, {96, 32});
    EXPECT_TRUE(path.complete) << x;
    EXPECT_NEAR(LengthOf(path.corners), 64, 0.64) << x;
  }
}

TEST(NavTile, NeighboursConnectAThousandKilometresFromTheirOrigin) {
  const StockNavMesh mesh(BakeTileSet(NavWorld(kFlat), {15625, 0, 2, 1}));
  const StockPath path = mesh.FindPath({1e6 + 32, 32}, {1e6 + 96, 32});
  EXPECT_TRUE(path.complete);
  EXPECT_NEAR(LengthOf(path.corners), 64, 0.64);
}

TEST(NavTile, AnOriginTooFarForFloatsIsRefused) {
  const NavLayout layout = NavLayoutFor({.cells = 64}, {});
  EXPECT_THAT(PlaceNavTile({}, layout, {15625000, 0}, {}),
              FailsWith(StatusCode::kOutOfRange, "name an origin"));
  EXPECT_THAT(PlaceNavTile({}, layout, {0, 0}, {INT64_MIN, 0}), FailsWith(StatusCode::kOutOfRange, "origin"));
}

TEST(NavTile, BothTilesLeaveRoomForATreeOnTheirBorder) {
  const WorldPtr world =
      NavWorld(kFlat + "[[species]]\nname = 'oak'\ndensity = 200\nspacing = 5\nradius = 0.6");
  const StockNavMesh mesh(BakeTileSet(world, {0, 0, 2, 6}));
  int on_border = 0;
  ForEachPoint({0, 0, 2, 6}, [&](int64_t x, int64_t z) {
    for (const Instance& tree : Make(VegetationStep(world, {x, z})).instances) {
      const Point middle{64.0 * x + tree.x, 64.0 * z + tree.z};
      if (std::abs(middle.x - 64) > 0.5) continue;
      ++on_border;
      for (int degrees = 0; degrees < 360; degrees += 10) {
        const double radius = 0.6 * tree.scale;
        EXPECT_FALSE(mesh.HeightAt(
            {middle.x + radius * CosDegrees(degrees), middle.z + radius * SinDegrees(degrees)}));
      }
    }
  });
  EXPECT_GE(on_border, 3);
}

TEST(NavTile, WorksOnASummitAndOnACliffTallerThanRecastsSpans) {
  const auto height = [](int x, int) {
    return x < 20 ? 4000.0f : x < 40 ? 4000.0f - 400.0f * (x - 20) : -4000.0f;
  };
  const StockNavMesh mesh(BakeTileSet(ShapedWorld(height, ""), {0, 0, 1, 2}));
  EXPECT_EQ(mesh.HeightAt({10.1, 30.2}), 4000);
  EXPECT_EQ(mesh.HeightAt({50.1, 30.2}), -4000);
  EXPECT_FALSE(mesh.HeightAt({30, 30}));
  EXPECT_TRUE(mesh.FindPath({10, 10}, {10, 120}).complete);
  EXPECT_TRUE(mesh.FindPath({50, 10}, {50, 120}).complete);
  EXPECT_FALSE(mesh.FindPath({10, 10}, {50, 10}).complete);

  // Detour's tree finds polygons by height too.
  const float foot[] = {50, -4000, 30};
  const float near[] = {1, 1, 1};
  const dtQueryFilter everything;
  dtPolyRef found = 0;
  mesh.query().findNearestPoly(foot, near, &everything, &found, nullptr);
  EXPECT_NE(found, 0);
}

TEST(NavTile, SlopeIsWalkedRightUpToTheAgentsLimit) {
  for (const int degrees : {29, 31}) {
    const auto plane = [&](int x, int z) {
      return static_cast<float>(TanDegrees(degrees) * (0.6 * x + 0.8 * z));
    };
    const StockNavMesh mesh(BakeTileSet(
        ShapedWorld(plane, "", "[[agent]]\nname = 'a'\nmax_slope = 30\nmax_step = 1"), {0, 0, 2, 1}));
    EXPECT_EQ(mesh.FindPath({5, 5}, {120, 60}).complete, degrees < 30);
  }
}

TEST(NavTile, AnAgentClimbsALedgeNoTallerThanItsStep) {
  for (const float step : {1.4f, 1.6f}) {
    const WorldPtr world = ShapedWorld([](int x, int) { return x < 64 ? 0 : 1.5f; }, "",
                                       "[[agent]]\nname = 'a'\nmax_step = " + std::to_string(step));
    EXPECT_EQ(StockNavMesh(BakeTileSet(world, {0, 0, 2, 1})).FindPath({32, 32}, {96, 32}).complete,
              step > 1.5f);
  }
}

TEST(NavTile, AWideAgentDoesNotFitThroughANarrowGap) {
  const auto wall = [](int x, int z) { return x == 32 && (z < 29 || z > 35) ? 5.0f : 0.0f; };  // 6 m clear.
  for (const float radius : {2.0f, 3.5f}) {
    const WorldPtr world =
        ShapedWorld(wall, "", "[[agent]]\nname = 'a'\ncell_size = 0.5\nradius = " + std::to_string(radius));
    EXPECT_EQ(StockNavMesh(BakeTileSet(world, {0, 0, 1, 1})).FindPath({10, 10}, {54, 10}).complete,
              radius < 3);
  }
}

TEST(NavTile, WaterRoadsSurfacesAndMasksGiveAreaTypes) {
  const WorldPtr world =
      ShapedWorld([](int x, int) { return 0.1f * static_cast<float>(x - 20); }, "sea_level = 0", R"(
    [[height]]
    type = "path"
    points = [[40, -50], [40, 200]]
    width = 4
    shoulder = 0
    [[surface]]
    name = "grass"
    [[surface]]
    name = "mud"
    where = { circle = { center = [40, 16], radius = 10 } }
    [[mask]]
    name = "lava"
    circle = { center = [54, 48], radius = 5 }
    [[agent]]
    name = "a"
    costs = { mud = 2, lava = inf, road = 0.5 }
  )");
  std::vector<std::pair<std::string, float>> areas;
  for (const NavArea& area : world->info.agents[0].areas) areas.emplace_back(area.name, area.cost);
  EXPECT_EQ(areas,
            (decltype(areas){{"ground", 2}, {"water", 6}, {"road", 1}, {"mud", 4}, {"lava", INFINITY}}))
      << "Detour needs the least cost to be 1";

  const StockNavMesh mesh(BakeTileSet(world, {0, 0, 1, 1}));
  EXPECT_EQ(mesh.AreaAt({9, 40}), std::nullopt) << "1.1 m deep";
  EXPECT_EQ(mesh.AreaAt({15, 40}), kWaterArea);
  EXPECT_EQ(mesh.AreaAt({28, 40}), kGroundArea);
  EXPECT_EQ(mesh.AreaAt({40, 16}), kRoadArea);
  EXPECT_EQ(mesh.AreaAt({46, 16}), 3);
  EXPECT_EQ(mesh.AreaAt({54, 48}), std::nullopt);
  EXPECT_TRUE(mesh.FindPath({15, 40}, {46, 16}).complete);
}

TEST(NavTile, CostsChangeNoKeyButBarringAnAreaDoes) {
  const auto key = [](const std::string& costs) {
    return ValueOf(NavStep(NavWorld("[[agent]]\nname = 'a'\ncosts = " + costs), {}, "")).info.key;
  };
  EXPECT_EQ(key("{ water = 2 }"), key("{ water = 9 }"));
  EXPECT_NE(key("{ water = 2 }"), key("{ water = inf }"));
}

TEST(NavTile, RefusesOtherLodsAndUnknownAgents) {
  const WorldPtr world = NavWorld(kFlat);
  EXPECT_THAT(NavStep(world, {0, 0, 1}, ""), FailsWith(StatusCode::kInvalidArgument, "LOD 0 only"));
  EXPECT_THAT(NavStep(world, {}, "troll"), FailsWith(StatusCode::kNotFound, "it has human"));
}

TEST(NavTile, BakesAtTheEndOfTheWorld) {
  const int64_t last = kWorldSpanCells / 256 - 1;
  EXPECT_GT(StockNavMesh(BakeTileSet(NavWorld(kForest), {last, last, 1, 1}, {last, last})).CountPolygons(),
            1000);
}

TEST(NavTile, TheDefaultAgentSuitsEveryGrid) {
  for (const auto& [cells, size] :
       {std::pair(32, 0.01), std::pair(1024, 0.01), std::pair(32, 30.0), std::pair(32, 1000.0)}) {
    const WorldPtr world = NavWorld("grid = { cells = " + std::to_string(cells) +
                                    ", cell_size = " + std::to_string(size) + " }");
    const double tile = cells * size;
    EXPECT_TRUE(StockNavMesh(BakeTileSet(world, {0, 0, 2, 1}))
                    .FindPath({0.3 * tile, 0.4 * tile}, {1.7 * tile, 0.6 * tile})
                    .complete)
        << cells << " x " << size;
  }
}

// Guards against change.
TEST(NavTile, BytesAreTheRecordedOnes) {
  const AgentInfo agent;
  const Rect quads = Rect{0, 0, 64, 64}.Grown(GroundMargin(agent, 1, 0.5));
  NavGround ground{.quads = 64, .heights = Grid<float>(quads.Grown(1)), .areas = {quads, kGroundArea}};
  ForEachPoint(ground.heights.rect(), [&](int64_t x, int64_t z) {
    ground.heights.at(x, z) = static_cast<float>(6 * SinDegrees(9.0 * x) * CosDegrees(11.0 * z));
    if (quads.Contains(x, z) && x > 2 * z) ground.areas.at(x, z) = kWaterArea;
  });
  for (int i = 0; i < 30; ++i) {
    const auto draw = [&](int index, float most) { return most * UnitDraw(SubSeed(1, i), index); };
    const auto shape = i % 3 == 0 ? Obstacle::Shape::kBox : Obstacle::Shape::kCylinder;
    ground.obstacles.push_back(
        {shape, 0, draw(0, 64), 0, draw(1, 64), draw(2, 2), draw(2, 2), 5, draw(3, 360)});
  }
  EXPECT_EQ(Sha256Hex(ValueOf(BakeDetourTile(ground, agent, NavLayoutFor({.cells = 64}, agent), 0, 0))),
            "83be98acfea87cdfc1d80710f82b30159fbb24bdafda855d5a8e7962528e6044");
}

TEST(AgentRecipe, ReferenceBitsAreCheckedAsDetourDoes) {
  for (const int polygons : {256, 512}) {
    const dtNavMeshParams params{{}, 64, 64, 16384, polygons};
    const absl::Status status =
        Load("[[agent]]\nname = 'a'\nmax_tiles = 16384\nmax_polygons = " + std::to_string(polygons));
    EXPECT_EQ(status.ok(), dtStatusSucceed(dtNavMesh().init(&params)));
    if (polygons == 512) {
      EXPECT_THAT(status, FailsWith(StatusCode::kInvalidArgument, "need 14 + 9 bits"));
    }
  }
}

TEST(AgentRecipe, FaultsAreNamed) {
  const auto refused = [](const char* text) { return FailsWith(StatusCode::kInvalidArgument, text); };
  EXPECT_THAT(Load("[[agent]]\nname = 'a'\ncosts = { raod = 1 }"), refused("road"));
  EXPECT_THAT(Load("[[agent]]\nname = 'a'\ncosts = { road = 0 }"), refused("agent.costs.road"));
  EXPECT_THAT(Load("[[agent]]\nname = 'a'\ncosts = { road = nan }"), refused("agent.costs.road"));
  EXPECT_THAT(Load("[[agent]]\nname = 'a'\ncell_size = 0.001"), refused("agent.cell_size"));
  EXPECT_THAT(Load("[[agent]]\nname = 'a'\n[[agent]]\nname = 'a'"), refused("no other agent"));
  EXPECT_THAT(Load("[[hole]]"), refused("where"));
}

TEST(NavTile, TooManyPolygonsIsAnErrorThatNamesTheKey) {
  const WorldPtr world = NavWorld(kForest + "[[agent]]\nname = 'a'\nmax_polygons = 64");
  EXPECT_THAT(InlineRunner().Run(ValueOf(NavStep(world, {}, ""))),
              FailsWith(StatusCode::kFailedPrecondition, "max_polygons = 64"));
}

TEST(DetourSet, ASetOfManyTilesTradesPolygonBitsForTileBits) {
  const WorldPtr world = NavWorld(kFlat + "[[agent]]\nname = 'a'\nmax_tiles = 2");
  const StockNavMesh mesh(BakeTileSet(world, {0, 0, 3, 3}));
  EXPECT_TRUE(mesh.FindPath({1, 1}, {190, 190}).complete);
}

TEST(DetourFormat, AMismatchOfReferenceWidthOrLengthIsFoundBeforeLoading) {
  const std::string tile = Make(NavStep(NavWorld(kFlat), {}, "")).detour_tiles.at(0);
  EXPECT_THAT(detour::CheckTile(tile, 32), IsOk());
  EXPECT_THAT(detour::CheckTile(tile, 64), FailsWith(StatusCode::kFailedPrecondition, "DT_POLYREF64"));
  for (size_t size = 0; size < tile.size(); ++size) {
    ASSERT_EQ(detour::CheckTile(std::string_view(tile).substr(0, size)).status().code(),
              StatusCode::kDataLoss);
  }
}

}  // namespace
}  // namespace terrane
