// Masks that read the climate, and what else follows from the finished ground.
#include "core/field/filters.h"
#include "core/field/smooth_fields.h"
#include "core/mask/mask_reader.h"
#include "core/mask/mask_types.h"
#include "core/mask/range.h"

namespace terrane {
namespace {

bool ReadRegional(Section& section) {
  return section.Flag({"regional", "Ignores the ground and its water, so that any height layer may read it."},
                      false);
}

// Compares each sample with the mean height of the cliffs around it.
Grid<float> BelowCliffs(const Field& slope, float steepness, double within, Scene& scene,
                        const Region& region) {
  const auto cliffs = [&](const Region& around) {
    Grid<float> values = scene.Evaluate(slope, around);
    for (float& value : values) value = SmoothStep(steepness - 6, steepness + 2, value);
    return values;
  };
  Grid<float> share = Blur(within, region, cliffs);
  if (AllEqual(share, 0)) return share;
  const Grid<float> summed_heights = Blur(within, region, [&](const Region& around) {
    Grid<float> values = cliffs(around);
    const Grid<float> heights = scene.Heights(around);
    for (size_t i = 0; i < values.size(); ++i) values[i] *= heights[i];
    return values;
  });
  const Grid<float> heights = scene.Heights(region);
  for (size_t i = 0; i < share.size(); ++i) {
    const float drop = summed_heights[i] / Max(share[i], 0.01f) - heights[i];
    share[i] = SmoothStep(0.01f, 0.15f, share[i]) * SmoothStep(0, 4, drop);
  }
  return share;
}

}  // namespace

FieldPtr ReadTemperatureMask(Section& section, Scope& scope) {
  const Range range = Range::Read(section, {-kInfinity, kInfinity});
  const ClimateFields& climate = scope.recipe().climate;
  return RangeMask(section, range,
                   ReadRegional(section) ? climate.regional_temperature : climate.temperature);
}

FieldPtr ReadMoistureMask(Section& section, Scope& scope) {
  const Range range = Range::Read(section, kShare, 0, kShare);
  const ClimateFields& climate = scope.recipe().climate;
  const bool regional = ReadRegional(section) || scope.before_water();
  return RangeMask(section, range, regional ? climate.regional_moisture : climate.moisture);
}

FieldPtr ReadSunMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, kShare, 0, kShare), scope.recipe().climate.sun);
}

FieldPtr ReadSoilMask(Section& section, Scope& scope) {
  return RangeMask(section, Range::Read(section, {0, kInfinity}), scope.recipe().climate.soil);
}

FieldPtr ReadAboveSeaMask(Section& section, Scope& scope) {
  constexpr float kFarBelow = -1e6;
  const float sea = scope.recipe().sea_level.value_or(kFarBelow);
  const auto evaluate = [sea](Scene& scene, const Region& region) {
    Grid<float> heights = scene.Heights(region);
    for (float& height : heights) height -= sea;
    return heights;
  };
  return RangeMask(section, Range::Read(section, {-kInfinity, kInfinity}),
                   MakeField({.digest = MakeKey("above_sea", sea),
                              .evaluate = evaluate,
                              .stage = Stage::kHeight,
                              .reads = "above_sea",
                              .extremes = [sea](Scene& scene, const Region& region) {
                                const auto [least, most] = scene.HeightExtremes(region);
                                return Extremes{least - sea, most - sea};
                              }}));
}

FieldPtr ReadBelowCliffsMask(Section& section, Scope& scope) {
  const double within = section.Number({"within", "Metres from the cliff."}, 40, {1, 2000});
  const float steepness = section.Float({"slope", "Degrees from which ground is a cliff."}, 42, {10, 85});
  const double cell_size = scope.cell_size();
  const int level = LevelWithSpacing(within / 8, cell_size);
  const FieldPtr slope = SlopeField(cell_size);
  const auto evaluate = [=](Scene& scene, const Region& region) {
    return BelowCliffs(*slope, steepness, within, scene, region);
  };
  const FieldPtr below = MakeField({.digest = section.Digest(),
                                    .inputs = {slope},
                                    .evaluate = evaluate,
                                    .stage = Stage::kClimate,
                                    .reads = "below_cliffs",
                                    .reach = FilterReach(within, cell_size),
                                    .cost = kFilterCost});
  return Upsampled(InBlocks(below, level), level, cell_size);
}

FieldPtr ReadRoadMask(Section& section, Scope& scope) {
  const bool on = section.Flag({"on", "False gives everywhere else."}, true);
  const FieldPtr& roads = scope.recipe().roads;
  return on ? roads : Not(roads);
}

}  // namespace terrane
