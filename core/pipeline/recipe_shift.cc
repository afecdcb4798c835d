#include "core/pipeline/recipe_shift.h"

#include <algorithm>
#include <iterator>

#include "core/edit/edited_plants.h"
#include "core/edit/kept_ground.h"

namespace terrane {
namespace {

// The heights and the depths at the samples of `tile`, which may be of another grid.
std::pair<Grid<float>, Grid<float>> LandUnder(const World& world, const Region& tile, StepContext& context) {
  const double cell_size = world.info.grid.cell_size;
  const Region own =
      cell_size == tile.cell_size
          ? tile
          : Region{{}, 0, cell_size}.Covering(tile.Bounds(), LevelWithSpacing(tile.cell_size, cell_size));
  const Ground ground = KeptGround(world.terrain.ground, world.edits).evaluate(own, context);
  if (context.stopped()) return {};
  Grid<float> depths(own.rect);
  ForEachPoint(own.rect, [&](int64_t x, int64_t z) {
    depths.at(x, z) = Max(ground.LevelAt(x, z, world.waters.sea_level) - ground.height.at(x, z), 0);
  });
  return {Raster::Of(ground.height, own).Sample(tile), Raster::Of(depths, own).Sample(tile)};
}

std::vector<uint64_t> WildIds(const World& world, const Region& tile, StepContext& context) {
  std::vector<uint64_t> ids;
  for (const KeptArea::Standing& one : WildInstances(world.ecology, world.ground, world.edits, tile, context))
    ids.push_back(one.id);
  std::ranges::sort(ids);
  return ids;
}

}  // namespace

Step<RecipeShift> RecipeShiftStep(const WorldPtr& before, const WorldPtr& after, const TileAddress& tile,
                                  bool with_instances) {
  const Region region = Region::OfTile(before->info.grid, tile);
  with_instances = with_instances && before->vocabulary->grid == after->vocabulary->grid;
  const Key key = MakeKey("recipe_shift", before->digest, before->edits.history(), after->digest, tile.x,
                          tile.z, with_instances ? 1 : 0);
  return MakeStep<RecipeShift>(
      {.key = key, .name = "survey", .working_bytes = 16 * sizeof(float) * region.rect.area()},
      [=](StepContext& context) {
        const auto [old_heights, old_depths] = LandUnder(*before, region, context);
        auto [heights, depths] = LandUnder(*after, region, context);
        if (context.stopped()) return RecipeShift{};
        for (size_t i = 0; i < heights.size(); ++i) {
          heights[i] -= old_heights[i];
          depths[i] -= old_depths[i];
        }
        RecipeShift shift{std::move(heights), std::move(depths)};
        if (with_instances) {
          std::ranges::set_difference(WildIds(*before, region, context), WildIds(*after, region, context),
                                      std::back_inserter(shift.lost_instances));
        }
        return shift;
      });
}

}  // namespace terrane
