#include <algorithm>
#include <utility>

#include "core/base/random.h"
#include "core/climate/climate.h"
#include "core/field/filters.h"
#include "core/field/sample_maps.h"
#include "core/field/smooth_fields.h"
#include "core/mask/mask_types.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

constexpr double kClimateSpacing = 16;
constexpr double kWaterReach = 200;
constexpr double kRainShadowSpacing = 256;
constexpr double kRainShadowReach = 4000;
constexpr double kShadeReach = 250;

// Fractal noise seldom passes half its amplitude, so twice the variation gives about the variation.
Grid<float> RegionNoise(uint64_t seed, double size, float variation, const Region& region) {
  return FillNoise({.seed = seed, .wavelength = size, .octaves = 8, .persistence = 0.62}, region,
                   2.5f * variation);
}

FieldPtr RegionalTemperature(const Climate& climate, uint64_t seed, int level) {
  const auto evaluate_here = [=](const Region& region) {
    Grid<float> values = RegionNoise(seed, climate.region_size, climate.temperature_variation, region);
    const double towards_equator = climate.latitude < 0 ? -180 : 180;
    for (int64_t z = region.rect.z; z < region.rect.end_z(); ++z) {
      const double belt = SinDegrees(towards_equator * region.Metres(z) / climate.belt_width);
      const float mean = climate.temperature + climate.belts * static_cast<float>(belt);
      for (float& value : std::span(&values.at(region.rect.x, z), region.rect.width)) value += mean;
    }
    return values;
  };
  const Key digest =
      MakeKey("regional_temperature", seed, level, climate.temperature, climate.belts, climate.belt_width,
              climate.latitude < 0, climate.temperature_variation, climate.region_size);
  const FieldPtr coarse =
      MakeField({.digest = MakeKey("coarse", digest),
                 .evaluate = [=](Scene&, const Region& region) { return evaluate_here(region); },
                 .shared = true});
  return MakeField({.digest = digest,
                    .evaluate =
                        [=](Scene& scene, const Region& region) {
                          return AtLevel(level, region,
                                         [&](const Region& here) { return scene.Evaluate(*coarse, here); });
                        },
                    .cost = 4,
                    .extremes =
                        [=](Scene& scene, const Region& region) {
                          return UpsampledExtremes(scene.Evaluate(
                              *coarse, region.level >= level ? region : region.Coarsened(level).Grown(1)));
                        }});
}

FieldPtr Temperature(const FieldPtr& regional, float lapse, const RecipeContext& recipe) {
  const float datum = recipe.sea_level.value_or(0);
  const float lowest = recipe.sea_level.value_or(kNoWater);  // The air over the sea is at sea level.
  const auto evaluate = [=](Scene& scene, const Region& region) {
    Grid<float> values = scene.Evaluate(*regional, region);
    CombineWith(values, scene.GroundOver(region).height,
                [=](float air, float height) { return air - lapse * (Max(height, lowest) - datum); });
    return values;
  };
  return MakeField({.digest = MakeKey("temperature", lapse, datum, lowest),
                    .inputs = {regional},
                    .evaluate = evaluate,
                    .stage = Stage::kHeight,
                    .reads = "temperature",
                    .cost = 2,
                    .shared = true,
                    .extremes = [=](Scene& scene, const Region& region) {
                      const Extremes air = *scene.Bounds(*regional, region);
                      const auto [low, high] = scene.HeightExtremes(region);
                      const float at_low = lapse * (Max(low, lowest) - datum);
                      const float at_high = lapse * (Max(high, lowest) - datum);
                      return Extremes{air.least - Max(at_low, at_high), air.most - Min(at_low, at_high)};
                    }});
}

FieldPtr RegionalMoisture(const Climate& climate, uint64_t seed) {
  const auto evaluate = [=](Scene&, const Region& region) {
    Grid<float> values = RegionNoise(seed, climate.region_size, climate.moisture_variation, region);
    for (float& value : values) value = Saturate(value + climate.moisture);
    return values;
  };
  return MakeField({.digest = MakeKey("regional_moisture", seed, climate.moisture, climate.moisture_variation,
                                      climate.region_size),
                    .evaluate = evaluate});
}

// The greatest of measure(rise, metres) among the samples up to `reach` away on a bearing, and at least 0.
template <class Measure>
Grid<float> LookAlong(double bearing, double reach, float lowest, Scene& scene, const Region& region,
                      Measure measure) {
  const int steps = static_cast<int>(reach / region.spacing());
  const Grid<float>& heights = scene.GroundOver(region.Grown(steps)).height;
  const Rect rect = region.rect;
  Grid<float> most(rect, 0.0f);
  for (int step = 1; step <= steps; ++step) {
    const int64_t east = FloorToInt(step * SinDegrees(bearing) + 0.5);
    const int64_t south = FloorToInt(0.5 - step * CosDegrees(bearing));
    const auto metres = static_cast<float>(step * region.spacing());
    Vectorized([&heights, &most, rect, east, south, metres, lowest, measure] {
      for (int64_t z = rect.z; z < rect.end_z(); ++z) {
        const float* here = &heights.at(rect.x, z);
        const float* there = &heights.at(rect.x + east, z + south);
        float* to = &most.at(rect.x, z);
        TERRANE_INDEPENDENT_LOOP
        for (int i = 0; i < rect.width; ++i)
          to[i] = Max(to[i], measure(Max(there[i], lowest) - Max(here[i], lowest), metres));
      }
    });
  }
  return most;
}

// From 0 in the open to 1 deep in the lee of a range.
FieldPtr RainShadow(const Climate& climate, const RecipeContext& recipe) {
  if (climate.rain_shadow == 0) return ConstantField(0);
  const double cell_size = recipe.grid.cell_size;
  const int level = LevelWithSpacing(kRainShadowSpacing, cell_size);
  const float lowest = recipe.sea_level.value_or(kNoWater);
  const auto evaluate = [=](Scene& scene, const Region& region) {
    return LookAlong(
        climate.wind_from, kRainShadowReach, lowest, scene, region, [](float rise, float metres) {
          return Saturate(rise / 800) * Saturate(2.5f - 2.5f * metres / static_cast<float>(kRainShadowReach));
        });
  };
  const FieldPtr shadow = MakeField({.digest = MakeKey("rain_shadow", climate.wind_from, lowest),
                                     .evaluate = evaluate,
                                     .stage = Stage::kClimate,
                                     .reads = "moisture",
                                     .reach = Reach::Of(cell_size, 0, kRainShadowReach, level)});
  return Upsampled(shadow, level, cell_size);
}

FieldPtr Moisture(const Climate& climate, const FieldPtr& regional, const RecipeContext& recipe) {
  const FieldPtr shadow = RainShadow(climate, recipe);
  const FieldPtr distance = WaterDistanceField(recipe, kWaterReach);
  const auto evaluate = [=](Scene& scene, const Region& region) {
    Grid<float> values = scene.Evaluate(*regional, region);
    const Grid<float> lee = scene.Evaluate(*shadow, region);
    const Grid<float> metres = scene.Evaluate(*distance, region);
    for (size_t i = 0; i < values.size(); ++i) {
      const float near = Square(1 - metres[i] / static_cast<float>(kWaterReach));
      values[i] = Saturate(values[i] * (1 - climate.rain_shadow * lee[i]) + climate.water_moisture * near);
    }
    return values;
  };
  return MakeField({.digest = MakeKey("moisture", climate.rain_shadow, climate.water_moisture),
                    .inputs = {regional, shadow, distance},
                    .evaluate = evaluate,
                    .stage = Stage::kClimate,
                    .reads = "moisture"});
}

// How squarely the ground faces the noon sun at the equinox, less the shade of hills on that side.
FieldPtr Sun(double latitude, int level, double cell_size) {
  const auto sine = static_cast<float>(SinDegrees(latitude));
  const auto cosine = static_cast<float>(CosDegrees(latitude));
  const auto evaluate = [=](Scene& scene, const Region& region) {
    Grid<float> values = LookAlong(latitude < 0 ? 0 : 180, kShadeReach, kNoWater, scene, region,
                                   [](float rise, float metres) { return rise / metres; });
    const Grid<float>& heights = scene.GroundOver(region.Grown(1)).height;
    const auto per_metre = static_cast<float>(0.5 / region.spacing());
    ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
      const float east = (heights.at(x + 1, z) - heights.at(x - 1, z)) * per_metre;
      const float south = (heights.at(x, z + 1) - heights.at(x, z - 1)) * per_metre;
      const float facing = (cosine - south * sine) / std::sqrt(1 + east * east + south * south);
      const float shade = SmoothStep(0.3f, 1.1f, values.at(x, z) * std::abs(sine) / cosine);
      values.at(x, z) = Saturate(0.5f + 1.2f * (facing - cosine)) * (1 - 0.7f * shade);
    });
    return values;
  };
  return MakeField({.digest = MakeKey("sun", latitude),
                    .evaluate = evaluate,
                    .stage = Stage::kClimate,
                    .reads = "sun",
                    .reach = Reach::Of(cell_size, 1, kShadeReach, level)});
}

// Soil creeps off crests and slopes, gathers in hollows and under sediment, and forms slowly in the cold.
FieldPtr BroadSoil(float depth, const FieldPtr& temperature, const RecipeContext& recipe) {
  const FieldPtr slope = SlopeField(recipe.grid.cell_size);
  const FieldPtr sediment = recipe.drainage.sediment;
  const auto evaluate = [=](Scene& scene, const Region& region) {
    const Grid<float>& heights = scene.GroundOver(region.Grown(1)).height;
    Grid<float> values = scene.Evaluate(*slope, region);
    const Grid<float> loose = scene.Evaluate(*sediment, region);
    const Grid<float> warmth = scene.Evaluate(*temperature, region);
    const auto per_metre = static_cast<float>(1 / region.spacing());
    ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
      const size_t i = values.IndexOf(x, z);
      const float around =
          (heights.at(x - 1, z) + heights.at(x + 1, z)) + (heights.at(x, z - 1) + heights.at(x, z + 1));
      const float hollow = Clamp((around - 4 * heights.at(x, z)) * per_metre * 2, -0.5f, 0.5f);
      values[i] = depth * SmoothStep(55, 8, values[i]) * (1 + hollow + loose[i]) *
                  Lerp(0.25f, 1, SmoothStep(-6, 4, warmth[i]));
    });
    return values;
  };
  return MakeField({.digest = MakeKey("broad_soil", depth),
                    .inputs = {slope, sediment, temperature},
                    .evaluate = evaluate,
                    .stage = Stage::kClimate,
                    .reads = "soil"});
}

// Crags too small for the climate's level are bare all the same.
FieldPtr Soil(const FieldPtr& broad, double cell_size) {
  const FieldPtr slope = SlopeField(cell_size);
  const auto evaluate = [=](Scene& scene, const Region& region) {
    Grid<float> values = scene.Evaluate(*broad, region);
    CombineWith(values, *scene.Look(*slope, region),
                [](float depth, float degrees) { return depth * SmoothStep(55, 38, degrees); });
    return values;
  };
  return MakeField(
      {.digest = MakeKey("soil"), .inputs = {broad, slope}, .evaluate = evaluate, .shared = true});
}

}  // namespace

ClimateFields MakeClimateFields(const Climate& climate, const RecipeContext& recipe) {
  const double cell_size = recipe.grid.cell_size;
  const int level = LevelWithSpacing(kClimateSpacing, cell_size);
  const auto smooth = [&](const FieldPtr& field, float most = 1) {
    return Upsampled(InBlocks(field, level), level, cell_size, most);
  };
  ClimateFields fields{.level = level};
  fields.regional_temperature = RegionalTemperature(climate, SubSeed(recipe.seed, "temperature"), level);
  fields.regional_moisture = smooth(RegionalMoisture(climate, SubSeed(recipe.seed, "moisture")));
  fields.temperature = Temperature(fields.regional_temperature, climate.lapse, recipe);
  fields.moisture = smooth(Moisture(climate, fields.regional_moisture, recipe));
  fields.sun = smooth(Sun(climate.latitude, level, cell_size));
  fields.soil =
      Soil(smooth(BroadSoil(climate.soil, fields.temperature, recipe), 3 * climate.soil), cell_size);
  return fields;
}

}  // namespace terrane
