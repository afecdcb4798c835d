// What must hold of any navmesh, over random worlds, grids and agents.
#include <fmt/core.h>

#include <cmath>

#include "core/base/random.h"
#include "tests/nav/hazards.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/polygon_checks.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

// Every length scales with the grid, so that each world has cliffs, water and speckled area types. The agent
// takes no steps, which makes every steep triangle a hazard.
std::string RandomRecipe() {
  const double cell = *rc::gen::element(1.0, 1.0, 0.3, 2.5);
  return fmt::format(R"(
    seed = {}
    sea_level = {}
    [grid]
    cells = {}
    cell_size = {}
    [[height]]
    type = "noise"
    wavelength = {}
    amplitude = {}
    octaves = 5
    [[surface]]
    name = "grass"
    [[surface]]
    name = "mud"
    where = {{ noise = {{ wavelength = {}, range = [0.1, 1] }} }}
    [[species]]
    name = "tree"
    density = {}
    spacing = 0
    radius = {}
    [[species]]
    name = "hut"
    density = {}
    footprint = [{}, {}]
    [[agent]]
    name = "a"
    radius = {}
    cell_size = {}
    max_step = 0
    detail_error = {}
    max_polygons = 16384
    costs = {{ mud = 2 }}
  )",
                     *rc::gen::arbitrary<uint32_t>(), -2 * cell, *rc::gen::element(32, 64), cell, 40 * cell,
                     cell * *rc::gen::element(2, 8, 14), cell * *rc::gen::element(3, 10, 100),
                     *rc::gen::element(10, 200) / cell / cell, cell * *rc::gen::element(0.02, 0.4),
                     10 / cell / cell, 7 * cell, 0.2 * cell, cell * *rc::gen::element(0.0, 0.3, 0.5, 1.0),
                     cell * *rc::gen::element(0.25, 0.37, 0.5, 1.0, 1.3),
                     std::max(0.02, cell * *rc::gen::element(0.1, 0.25)));
}

RC_GTEST_PROP(NavMesh, IsSoundAndKeepsOffHazards, ()) {
  const WorldPtr world = NavWorld(RandomRecipe());
  const int64_t first = *rc::gen::element<int64_t>(-1, 15625000);
  const Rect tiles{first, first, 2, 2};
  const StockNavMesh stock(BakeTileSet(world, tiles, {first, first}));
  ForEachPolygon(stock.mesh(), [&](const dtMeshTile& tile, int i) { CheckPolygon(stock.mesh(), tile, i); });

  const Hazards hazards(world, tiles);
  const AgentInfo& agent = world->info.agents[0];
  const double size = 2 * world->info.grid.TileSize(0);
  const Point corner = world->info.grid.Corner({first, first});
  for (int i = 0; i < 3000; ++i) {
    const Point local{size * (UnitDraw(SubSeed(1, i), 0) + 7e-6), size * (UnitDraw(SubSeed(1, i), 1) + 4e-6)};
    const Point place{corner.x + local.x, corner.z + local.z};
    const std::optional<float> height = stock.HeightAt(local);
    if (!height) continue;
    RC_ASSERT(hazards.Along({place, place}).empty());
    RC_ASSERT(hazards.RoomAt(place) > agent.radius - 0.01 * agent.cell_size);
    // The error holds at samples; between them the ground can add a little.
    RC_ASSERT(std::abs(*height - hazards.GroundAt(place)) < agent.detail_error + 0.5 * agent.cell_size);
  }
}

}  // namespace
}  // namespace terrane
