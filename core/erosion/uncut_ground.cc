#include "core/erosion/uncut_ground.h"

#include <utility>

#include "core/erosion/close_detail.h"
#include "core/erosion/floors.h"
#include "core/erosion/pyramid.h"
#include "core/erosion/rivers/lake_shores.h"
#include "core/erosion/rock_and_beach.h"

namespace terrane {

Ground UncutGround(const ErosionPtr& model, const Region& region, StepContext& context,
                   std::span<const RiverCourse> rivers, Grid<float>* base) {
  const NearLakes lakes = LakesNear(model, region, context);
  LandReader land(model, region, context);
  Ground ground{land.Read(kChange), {region.rect, kNoWater}};
  if (context.stopped()) return ground;
  const Grid<float> rock = land.Read(kRock);
  Grid<float> below = model->base.evaluate(region, context).height;
  for (size_t i = 0; i < below.size(); ++i) ground.height[i] += below[i];
  if (base != nullptr) *base = std::move(below);

  if (model->passes.alluvium)
    LevelFloors(*model, region, land.Read(kAbove), land.Read(kFill), land.Read(kTerraced), ground.height);
  if (model->passes.rock_bands) {
    const Grid<float> smooth = rivers.empty() ? Grid<float>() : ground.height;
    const bool has_beds = model->passes.geology && !AllEqual(rock, 0);
    BreakIntoRock(*model, region, rock, has_beds ? land.Read(kBedding) : Grid<float>(), ground.height);
    if (model->passes.outcrops && region.spacing() < kMostOutcropSpacing)
      AddOutcrops(*model, region, land.Read(kStony), ground.height);
    if (!rivers.empty()) KeepRiverFloors(rivers, region, smooth, ground.height);
  }
  if (model->passes.coasts && model->sea_level != kNoWater)
    CutSeaCliffs(*model, region, land.Read(kSeaCliff), ground.height);
  // Where nodes are this close, no window has cut a lake's bed, and the cut is too small to show its shape.
  const bool is_small = model->Spacing(model->river_level) <= 32 * model->cell_size;
  CloseShores(*model, lakes, region, is_small ? Beds::kCut : Beds::kLeft, ground.height, ground.water);
  return ground;
}

}  // namespace terrane
