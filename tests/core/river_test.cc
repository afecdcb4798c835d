// Rivers as a client sees them: followed through the lines and grids of water tiles.
#include <fmt/core.h>

#include <cmath>
#include <set>

#include "tests/support/testing.h"
#include "tests/support/water_faults.h"

namespace terrane {
namespace {

struct Station {
  double x, z;
  float level, width;
};

// Fetches tiles as rivers lead into them.
class RiverWalker {
 public:
  RiverWalker(const std::string& recipe, int lod) : generator_(recipe), lod_(lod) {}

  // Follows every river that starts in `tiles` to its end. Returns the metres walked.
  double FollowAll(const Rect& tiles) {
    std::vector<Station> starts;
    ForEachPoint(tiles, [&](int64_t x, int64_t z) {
      for (const RiverLine& line : Load({x, z, lod_}).rivers)
        starts.push_back(InWorld({x, z, lod_}, line.points[0]));
    });
    double walked = 0;
    for (Station at : starts) {
      while (visited_.insert(PlaceOf(at)).second) {
        LoadAround(at);
        const auto next = onward_.find(PlaceOf(at));
        if (next == onward_.end()) {
          ++ends;
          if (!InStillWater(at))
            dry_ends.push_back(fmt::format("{}, {} at {} m, {} m wide", at.x, at.z, at.level, at.width));
          break;
        }
        const auto& [from, to] = next->second;
        rises += from.level > at.level || to.level > from.level ? 1 : 0;
        shrinks += from.width < at.width - 0.002 || to.width < from.width ? 1 : 0;
        walked += std::hypot(to.x - at.x, to.z - at.z);
        at = to;
      }
    }
    return walked;
  }

  int ends = 0;
  std::vector<std::string> dry_ends;
  int rises = 0;
  int shrinks = 0;

 private:
  static std::pair<double, double> PlaceOf(const Station& at) { return {at.x, at.z}; }
  const GridSpec& grid() const { return generator_.world()->info.grid; }

  Station InWorld(const TileAddress& tile, const RiverPoint& point) const {
    return {grid().Corner(tile).x + point.x, grid().Corner(tile).z + point.z, point.level, point.width};
  }

  const WaterTile& Load(const TileAddress& tile) {
    if (const auto found = tiles_.find(tile); found != tiles_.end()) return found->second;
    const WaterTile& water = tiles_[tile] = generator_.Water(tile);
    for (const RiverLine& line : water.rivers) {
      for (size_t i = 0; i + 1 < line.points.size(); ++i) {
        const Station from = InWorld(tile, line.points[i]);
        const Station to = InWorld(tile, line.points[i + 1]);
        if (PlaceOf(from) != PlaceOf(to)) onward_[PlaceOf(from)] = {from, to};
      }
    }
    return water;
  }

  void LoadAround(const Station& at) {
    for (const double dx : {-0.01, 0.01}) {
      for (const double dz : {-0.01, 0.01}) Load(ValueOf(grid().TileAt({at.x + dx, at.z + dz}, lod_)));
    }
  }

  // Water without a current, at the river's level or below, within its width or so.
  bool InStillWater(const Station& at) {
    const double spacing = grid().Spacing(lod_);
    const float sea = generator_.world()->info.sea_level.value_or(kNoWater);
    const Ground ground = generator_.GroundOver(SquareAround({at.x, at.z}, 4, spacing), lod_);
    for (size_t i = 0; i < ground.height.size(); ++i) {
      const float level = std::max(ground.water.empty() ? kNoWater : ground.water[i], sea);
      if (level > ground.height[i] && level <= at.level + 0.01) return true;
    }
    return false;
  }

  Generator generator_;
  int lod_;
  std::map<TileAddress, WaterTile> tiles_;
  std::map<std::pair<double, double>, std::pair<Station, Station>> onward_;
  std::set<std::pair<double, double>> visited_;
};

void ExpectSoundRivers(const std::string& recipe, int lod, const Rect& tiles, double least_metres) {
  RiverWalker walker(recipe, lod);
  EXPECT_GT(walker.FollowAll(tiles), least_metres);
  EXPECT_GT(walker.ends, 0);
  EXPECT_THAT(walker.dry_ends, testing::IsEmpty()) << "of " << walker.ends;
  EXPECT_EQ(walker.rises, 0);
  EXPECT_EQ(walker.shrinks, 0);
}

class RiversOfSeed : public testing::TestWithParam<int> {};

TEST_P(RiversOfSeed, NeverRiseShrinkOrVanish) {
  // Inland, with the small streams.
  ExpectSoundRivers(Reseeded(BundledRecipe("continent"), GetParam()), 5, {-5, -5, 2, 2}, 100e3);
}

TEST_P(RiversOfSeed, ReachTheSeaOnIslands) {
  ExpectSoundRivers(Reseeded(BundledRecipe("archipelago"), GetParam()), 2, {-3, -3, 4, 4}, 10e3);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RiversOfSeed, testing::Values(1, 2, 3));

TEST(Rivers, EndInALakeInAClosedBowl) {
  ExpectSoundRivers(
      "name = 'a'\n[grid]\ncells = 64\n[[height]]\ntype = 'stamp'\nshape = 'cone'\nsize = 40000\nheight = "
      "-3000\n"
      "[[height]]\ntype = 'erosion'\nsize = 1000",
      1, {-4, -4, 8, 8}, 3e3);
}

TEST(Rivers, LieInTheirBedsBetweenBanksThatHoldThem) {
  Generator generator(WildRecipe("continent"));
  int points = 0;
  int dry = 0;
  int shore = 0;
  int hanging = 0;
  ForEachPoint({-4, -4, 8, 8}, [&](int64_t tile_x, int64_t tile_z) {
    const WaterTile water = generator.Water({tile_x, tile_z, 0});
    const Grid<float> heights = generator.Heights({tile_x, tile_z, 0});
    for (const RiverLine& line : water.rivers) {
      for (const RiverPoint& point : line.points) {
        ++points;
        dry += water.depth[std::lround(point.z) * 257 + std::lround(point.x)] > 0 ? 0 : 1;
      }
    }
    ForEachPoint(heights.rect().Grown(-1), [&](int64_t x, int64_t z) {
      if (water.depth.at(x, z) == 0) return;
      for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
        if (water.depth.at(i, j) > 0) continue;
        ++shore;
        hanging += water.level.at(x, z) > heights.at(i, j) + 0.5 ? 1 : 0;
      }
    });
  });
  EXPECT_GT(points, 300);
  EXPECT_EQ(dry, 0);
  EXPECT_GT(shore, 5000);
  EXPECT_EQ(hanging, 0);
}

TEST(Lakes, EachHasOneLevelAndAClosedShore) {
  Generator generator(
      "name = 'a'\n[[height]]\ntype = 'noise'\nwavelength = 3000\namplitude = 400\noctaves = 3\n"
      "[[height]]\ntype = 'erosion'\nsize = 8000\nlakes = 2.5\nrivers = 0");
  const Ground ground = generator.GroundOver({-700, -700, 1400, 1400}, 2);
  int wet = 0;
  int steps = 0;
  int leaks = 0;
  ForEachPoint(ground.height.rect().Grown(-1), [&](int64_t x, int64_t z) {
    const float level = ground.water.at(x, z);
    if (level <= ground.height.at(x, z)) return;
    ++wet;
    for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
      const bool also_wet = ground.water.at(i, j) > ground.height.at(i, j);
      steps += also_wet && ground.water.at(i, j) != level ? 1 : 0;
      leaks += !also_wet && ground.height.at(i, j) < level ? 1 : 0;
    }
  });
  EXPECT_GT(wet, 10000);
  EXPECT_EQ(steps, 0);
  EXPECT_EQ(leaks, 0);
}

}  // namespace
}  // namespace terrane
