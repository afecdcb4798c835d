// Masks that read drainage and water.
#include "core/field/filters.h"
#include "core/field/sample_maps.h"
#include "core/field/scene.h"
#include "core/mask/mask_types.h"
#include "core/mask/range.h"

namespace terrane {
namespace {

constexpr float kMaxWaterDistance = 1e5;

Grid<float> WaterDepths(Scene& scene, const Region& region, float sea_level) {
  const Ground& ground = scene.GroundOver(region);
  if (ground.water.empty())
    return Mapped(ground.height, region.rect,
                  [level = WaterLevel(kNoWater, sea_level)](float height) { return Max(level - height, 0); });
  Grid<float> depths = ground.water.Cropped(region.rect);
  CombineWith(depths, ground.height, [sea_level](float water, float height) {
    return Max(WaterLevel(water, sea_level) - height, 0);
  });
  return depths;
}

bool IsDry(Scene& scene, const Region& region, float sea_level) {
  return scene.GroundOver(region).water.empty() && scene.HeightExtremes(region).least >= sea_level;
}

}  // namespace

FieldPtr WaterDepthField(const RecipeContext& recipe) {
  const float sea_level = recipe.sea_level.value_or(kNoWater);
  return MakeField({.digest = MakeKey("water_depth", sea_level),
                    .evaluate =
                        [sea_level](Scene& scene, const Region& region) {
                          return IsDry(scene, region, sea_level) ? Values::Uniform(0)
                                                                 : WaterDepths(scene, region, sea_level);
                        },
                    .stage = Stage::kWater,
                    .reads = "water_depth",
                    .edits = {.water = true},
                    .shared = true});
}

FieldPtr WaterDistanceField(const RecipeContext& recipe, double limit) {
  const float sea_level = recipe.sea_level.value_or(kNoWater);
  const FieldPtr rivers = recipe.drainage.rivers;
  const auto evaluate = [=](Scene& scene, const Region& region) {
    return Values::Settled(Distance(limit, region, [&](const Region& around) {
      if (IsDry(scene, around, sea_level)) return scene.Evaluate(*rivers, around);
      Grid<float> wet = WaterDepths(scene, around, sea_level);
      CombineWith(wet, *scene.Look(*rivers, around), std::plus());
      return wet;
    }));
  };
  return MakeField({.digest = MakeKey("water_distance", sea_level, limit),
                    .inputs = {rivers},
                    .evaluate = evaluate,
                    .stage = Stage::kDrainage,
                    .reads = "water_distance",
                    .reach = FilterReach(limit, recipe.grid.cell_size),
                    .edits = {.water = true},
                    .cost = kFilterCost,
                    .shared = true});
}

FieldPtr ReadWaterDistanceMask(Section& section, Scope& scope) {
  const Range range = Range::Read(section, {0, kInfinity});
  if (range.last_edge() > kMaxWaterDistance)
    section.Error("", "allowed: distances up to 100,000 m, or `inf`");
  // Searching well past the last edge keeps the cap from rounding the values before it. Whole powers of two
  // let masks with similar ranges share one search.
  double limit = 2 * scope.cell_size();
  while (limit < 1.25 * Min(range.last_edge(), kMaxWaterDistance)) limit *= 2;
  return RangeMask(section, range, WaterDistanceField(scope.recipe(), limit));
}

FieldPtr ReadWaterDepthMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, {0, kInfinity}), WaterDepthField(scope.recipe()));
}

FieldPtr ReadFlowMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, kShare, 0, kShare), scope.recipe().drainage.flow);
}

FieldPtr ReadWetnessMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, kShare, 0, kShare), scope.recipe().drainage.wetness);
}

FieldPtr ReadSedimentMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, kShare, 0, kShare), scope.recipe().drainage.sediment);
}

}  // namespace terrane
