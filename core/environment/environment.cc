#include "core/environment/environment.h"

#include <cmath>

#include "core/climate/seasons.h"
#include "core/environment/sky.h"
#include "core/environment/weather.h"

namespace terrane {
namespace {

double Fraction(double value) { return value - std::floor(value); }

// Extinction per metre in the lowland. Mist gathers before sunrise and over moist ground, and wind clears it.
float LowlandFog(const Atmosphere& air, const Weather& weather, float moisture, double day_share) {
  constexpr float kClearAir = 3e-5f;
  constexpr float kFullMist = 6e-3f;
  constexpr float kDownpour = 2e-3f;
  const auto morning = static_cast<float>(1 + 0.6 * CosDegrees(360 * (day_share - 0.22)));
  const float calm = 1.5f / (1 + Length(weather.wind.x, weather.wind.z) / 8);
  return kClearAir + kFullMist * Square(air.fog) * (0.5f + moisture) * morning * calm +
         kDownpour * weather.precipitation;
}

}  // namespace

Environment EnvironmentAt(const EnvironmentRules& rules, const Climate& climate,
                          const EnvironmentQuery& query, const Probe& probe, float air_height,
                          float lowland) {
  Environment now{.time = query.time};
  if (query.preset != TimePreset::kNone) {
    const double day = std::floor(query.time);
    now.time = day + DayShareOf(query.preset, climate.latitude, Fraction((day + 0.5) / rules.year_days));
  }
  const double day_share = Fraction(now.time);
  const double year_share = Fraction(now.time / rules.year_days);
  now.year_share = static_cast<float>(year_share);
  now.season = SeasonAt(year_share);
  now.sun_direction = SunDirection(climate.latitude, year_share, day_share);

  const Atmosphere air = rules.Mixed(probe.biome_weights);
  const Weather weather = WeatherAt(rules, air, climate.wind_from, query.point, now.time);
  const float height = query.height.value_or(probe.water_level.value_or(probe.height));
  const float seasonal = probe.temperature + climate.season_swing * static_cast<float>(Warmth(year_share));
  const auto afternoon = static_cast<float>(CosDegrees(360 * (day_share - 0.6)));
  now.snow_line = air_height + (seasonal - kSnowTemperature) / climate.lapse;
  now.temperature = seasonal - climate.lapse * (height - air_height) +
                    rules.day_swing * afternoon * (1 - 0.6f * weather.cloud);
  now.cloud = weather.cloud;
  now.snow = weather.precipitation * SmoothStep(2, 0, now.temperature);
  now.rain = weather.precipitation - now.snow;
  now.wind = weather.wind;

  // Below the lowland it thickens too, but to no more than twice.
  const float halvings = Clamp((height - lowland) / rules.fog_halving, -1, 100);
  now.fog_density = LowlandFog(air, weather, probe.moisture, day_share) * static_cast<float>(Exp2(-halvings));
  now.fog_halving = rules.fog_halving;
  LightSky(air.haze, now);
  return now;
}

}  // namespace terrane
