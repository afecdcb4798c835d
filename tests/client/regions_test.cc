#include "client/cpp/regions.h"

#include <cmath>
#include <set>

#include "client/cli/bake_blocks.h"
#include "tests/support/testing.h"

namespace terrane::client {
namespace {

TEST(Regions, AreEightTilesOr2048MetresSquare) {
  EXPECT_EQ(RegionOf(TileAddress{7, -1}), "0,-1");
  EXPECT_EQ(RegionOf(TileAddress{-3, 2, 2}), "-2,1");
  EXPECT_EQ(RegionOf(Point{-0.5, 2048}), "-1,1");
  EXPECT_EQ(RegionOf(Point{std::nan(""), 1e300}), "");
}

RC_GTEST_PROP(BakeBlocks, CoverEachTileOnceAndGiveEachCallOne, ()) {
  const Rect tiles{*rc::gen::inRange(-99, 99), *rc::gen::inRange(-99, 99), *rc::gen::inRange(1, 90),
                   *rc::gen::inRange(1, 90)};
  const size_t spread = *rc::gen::inRange(0, 12);
  cli::BakeBlocks blocks(tiles);
  std::set<std::pair<int64_t, int64_t>> covered;
  size_t count = 0;
  size_t area = 0;
  for (std::optional<Rect> block; (block = blocks.Next(spread)); ++count) {
    RC_ASSERT(tiles.Overlap(*block) == *block && block->Blocks(kRegionTiles).area() == size_t{1});
    ForEachPoint(*block, [&](int64_t x, int64_t z) { covered.emplace(x, z); });
    area += block->area();
  }
  RC_ASSERT(area == tiles.area() && covered.size() == area);
  RC_ASSERT(count >= std::min(spread, area / 4));
}

}  // namespace
}  // namespace terrane::client
