#include "tests/nav/nav_worlds.h"

#include <utility>
#include <vector>

#include "core/pipeline/nav_steps.h"
#include "tests/nav/plain_recast.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

std::string Collect(const WorldPtr& world, const Rect& tiles, const NavOrigin& origin,
                    const std::function<NavTile(const TileAddress&)>& bake) {
  const NavLayout layout = NavLayoutFor(world->info.grid, world->info.agents.front());
  std::vector<std::string> all;
  ForEachPoint(tiles, [&](int64_t x, int64_t z) {
    const NavTile placed = ValueOf(PlaceNavTile(bake({x, z}), layout, {x, z}, origin));
    all.insert(all.end(), placed.detour_tiles.begin(), placed.detour_tiles.end());
  });
  return ValueOf(EncodeDetourSet(layout, all));
}

}  // namespace

const std::string kOpenHills = R"(
  seed = 1
  [[height]]
  type = "noise"
  wavelength = 400
  amplitude = 45
  octaves = 7
)";

const std::string kForest = kOpenHills + R"(
  [[species]]
  name = "pine"
  density = 150
  spacing = 3
  radius = 0.4
)";

const std::string kBadlands = R"(
  seed = 2
  sea_level = -25
  [[height]]
  type = "noise"
  wavelength = 220
  amplitude = 130
  octaves = 5
  [[species]]
  name = "pine"
  density = 80
  spacing = 3
  radius = 0.3
  where = { slope = [0, 35] }
  [[species]]
  name = "rock"
  density = 10
  radius = 1.5
  height = 3
  [[species]]
  name = "hut"
  density = 4
  spacing = 20
  footprint = [9, 5]
  height = 6
  where = { slope = [0, 40] }
)";

WorldPtr NavWorld(std::string_view recipe) { return WorldFrom("name = 'nav'\n" + std::string(recipe)); }

WorldPtr ShapedWorld(const std::function<float(int x, int z)>& height, std::string_view keys,
                     std::string_view tables) {
  std::vector<float> samples;
  ForEachPoint(Rect::Spanning(-128, -128, 256, 256), [&](int64_t x, int64_t z) {
    samples.push_back(height(static_cast<int>(x), static_cast<int>(z)));
  });
  const std::string recipe = "name = 'shaped'\n" + std::string(keys) + R"(
    [grid]
    cells = 64
    [[height]]
    type = "stamp"
    image = "ground.r32"
    byte_order = "little"
    center = [64, 64]
    size = [384, 384]
    scale = 1
    falloff = 0
    blend = "replace"
  )" + std::string(tables);
  return WorldFrom(recipe,
                   {{"ground.r32", {reinterpret_cast<const char*>(samples.data()), 4 * samples.size()}}});
}

std::string BakeTileSet(const WorldPtr& world, const Rect& tiles, const NavOrigin& origin) {
  InlineRunner runner;
  return Collect(world, tiles, origin, [&](const TileAddress& tile) {
    return *ValueOf(runner.Run(ValueOf(NavStep(world, tile, ""))));
  });
}

std::string BakeTileSetWithRecast(const WorldPtr& world, const Rect& tiles) {
  const AgentInfo& agent = world->info.agents.front();
  const NavLayout layout = NavLayoutFor(world->info.grid, agent);
  InlineRunner runner;
  return Collect(world, tiles, {}, [&](const TileAddress& tile) {
    NavTile baked;
    for (const RecastInput& input :
         SplitForRecast(*ValueOf(runner.Run(ValueOf(NavGeometryStep(world, tile, "")))), agent, layout)) {
      if (std::string bytes = BakeWithRecast(input, agent, layout); !bytes.empty()) {
        baked.detour_tiles.push_back(std::move(bytes));
      }
    }
    return baked;
  });
}

}  // namespace terrane
