// What must hold among random platforms and walls. The oracle knows only their tables and the ground's
// heights.
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "core/base/random.h"
#include "tests/nav/hazards.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/polygon_checks.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

struct Built {
  bool is_platform = true;  // Or else an obstacle with a base.
  Point center;
  Point size;
  double top = 0;
  double thickness = 0;
  double yaw = 0;
  double slope = 0;

  std::string Table(Point corner) const {
    const std::string heights =
        is_platform ? fmt::format("top = {}\nthickness = {}\nslope = {}", top, thickness, slope)
                    : fmt::format("base = {}\nheight = {}", top - thickness, thickness);
    return fmt::format("[[{}]]\ncenter = [{}, {}]\nsize = [{}, {}]\nyaw = {}\n{}\n",
                       is_platform ? "platform" : "obstacle", corner.x + center.x, corner.z + center.z,
                       size.x, size.z, yaw, heights);
  }
  Point Local(Point at) const {
    const double angle = std::atan2(at.z - center.z, at.x - center.x) - yaw * kPi / 180;
    const double away = std::hypot(at.x - center.x, at.z - center.z);
    return {away * std::cos(angle), away * std::sin(angle)};
  }
  // Negative inside.
  double Distance(Point at) const {
    const double x = std::abs(Local(at).x) - size.x / 2;
    const double z = std::abs(Local(at).z) - size.z / 2;
    return x > 0 && z > 0 ? std::hypot(x, z) : std::max(x, z);
  }
  double Top(Point at) const { return top + Local(at).x * std::tan(slope * kPi / 180); }
};

// Many are square to the grid and on round numbers, as people build, so that edges fall on borders.
Built RandomBuilt(uint64_t dice) {
  int draws = 0;
  const bool is_round = UnitDraw(dice, draws++) < 0.5;
  const auto draw = [&](double low, double high, double step) {
    const double value = low + (high - low) * UnitDraw(SubSeed(dice, draws++), 0);
    return is_round ? std::max(std::round(value / step) * step, low) : value;
  };
  Built built{draw(0, 1, 0.1) < 0.8, {draw(16, 48, 2), draw(16, 48, 2)}, {draw(1, 24, 4), draw(0.5, 10, 2)}};
  built.top = draw(0, 1, 0.1) < 0.5 ? draw(-0.5, 1, 0.25) : draw(0, 7, 2.5);
  built.thickness = draw(0, 1, 0.1) < 0.7 ? 0.25 : 3;
  built.yaw = draw(0, 360, 90);
  if (built.is_platform && draw(0, 1, 0.1) < 0.4) built.slope = draw(-30, 30, 10);
  return built;
}

std::vector<float> LevelsAt(const StockNavMesh& stock, Point at) {
  const float center[] = {static_cast<float>(at.x), 0, static_cast<float>(at.z)};
  const float extents[] = {0.01f, 1e4f, 0.01f};
  const dtQueryFilter everything;
  std::array<dtPolyRef, 256> found{};
  int count = 0;
  stock.query().queryPolygons(center, extents, &everything, found.data(), &count, found.size());
  std::vector<float> levels;
  for (float height = 0; count-- > 0;) {
    if (dtStatusSucceed(stock.query().getPolyHeight(found[count], center, &height))) levels.push_back(height);
  }
  return levels;
}

// Two polygons that share an edge at one height have not been left unjoined.
void CheckNoInvisibleWalls(const dtNavMesh& mesh) {
  std::multimap<std::array<float, 4>, std::pair<float, float>> walls;
  ForEachPolygon(mesh, [&](const dtMeshTile& tile, int index) {
    const dtPoly& polygon = tile.polys[index];
    for (int i = 0; i < polygon.vertCount; ++i) {
      if (polygon.neis[i] != 0) continue;
      const float* from = &tile.verts[3L * polygon.verts[i]];
      const float* to = &tile.verts[3L * polygon.verts[(i + 1) % polygon.vertCount]];
      for (auto [other, end] = walls.equal_range({to[0], to[2], from[0], from[2]}); other != end; ++other)
        RC_ASSERT(std::abs(other->second.first - to[1]) + std::abs(other->second.second - from[1]) > 0.2);
      walls.insert({{from[0], from[2], to[0], to[2]}, {from[1], to[1]}});
    }
  });
}

RC_GTEST_PROP(Levels, AreSoundAndLieWhereAnAgentFits, ()) {
  const auto seed = *rc::gen::arbitrary<uint32_t>();
  const double radius = *rc::gen::element(0.5, 0.5, 0.3, 0.0);
  const int64_t first = *rc::gen::element<int64_t>(-1, 15625000);
  const WorldPtr bare = NavWorld(fmt::format(R"(
    seed = {}
    grid.cells = 32
    height = [{{ type = "noise", wavelength = 50, amplitude = {}, octaves = 2 }}]
    species = [{{ name = "tree", density = 30, radius = 0.3, height = 30 }}]
    agent = [{{ name = "a", radius = {}, cell_size = 0.5, detail_error = 0.05 }}]
  )",
                                             seed, *rc::gen::element(0.0, 2.0), radius));
  const Point corner = bare->info.grid.Corner({first, first});
  std::vector<Built> all;
  std::string tables;
  for (int i = *rc::gen::inRange(1, 16); i > 0; --i)
    tables += all.emplace_back(RandomBuilt(SubSeed(seed, i))).Table(corner);
  RC_LOG() << tables;
  const Rect tiles{first, first, 2, 2};
  const StockNavMesh stock(BakeTileSet(Edited(bare, tables), tiles, {first, first}));
  ForEachPolygon(stock.mesh(),
                 [&](const dtMeshTile& tile, int i) { CheckPolygon(stock.mesh(), tile, i, /*step=*/0.9f); });
  CheckNoInvisibleWalls(stock.mesh());

  const Hazards hazards(bare, tiles);
  for (int i = 0; i < 3000; ++i) {
    const Point at{12 + 40 * UnitDraw(SubSeed(2, i), 0), 12 + 40 * UnitDraw(SubSeed(2, i), 1)};
    const Point place{corner.x + at.x, corner.z + at.z};
    const double ground = hazards.GroundAt(place);
    const std::vector<float> levels = LevelsAt(stock, at);
    for (const float height : levels) {
      RC_ASSERT(hazards.RoomAt(place) > radius - 0.005);
      bool is_held_up = std::abs(height - ground) < 0.1;
      for (const Built& built : all) {
        // A seam may be a sixth of a metre from where two surfaces meet.
        if (built.is_platform && built.Distance(at) < 0.4 && std::abs(built.Top(at) - height) < 0.01)
          is_held_up = true;
        // An agent may stand close to the second of two steps, so only what no stairs reach must keep away.
        const bool is_in_the_way = built.Top(at) > height + (built.is_platform ? 1.7 : 0.8) &&
                                   built.Top(at) - built.thickness < height + (built.slope == 0 ? 1.2 : 0.8);
        if (is_in_the_way) RC_ASSERT(built.Distance(at) > radius - 0.005);
      }
      RC_ASSERT(is_held_up);
      RC_ASSERT(height > ground - 0.6);
    }
    // Whatever is well clear of all else can be stood on.
    for (const Built& floor : all) {
      const double height = floor.Top(at);
      if (!floor.is_platform || floor.Distance(at) > -1 || height < ground + 1 || hazards.RoomAt(place) < 2)
        continue;
      const bool is_clear = std::ranges::all_of(all, [&](const Built& other) {
        return &other == &floor || other.Distance(at) > 1.2 || other.Top(at) < height - 1.5 ||
               other.Top(at) - other.thickness > height + 3.5;
      });
      if (is_clear)
        RC_ASSERT(std::ranges::any_of(levels, [&](float level) { return std::abs(level - height) < 0.01; }));
    }
  }
}

}  // namespace
}  // namespace terrane
