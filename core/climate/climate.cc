#include "core/climate/climate.h"

namespace terrane {

Climate ReadClimate(Section& section) {
  const Climate climate{
      .temperature = section.Float({"temperature", "The year's mean in °C, at sea level on the line z = 0."},
                                   11, {-60, 60}),
      .belts =
          section.Float({"belts", "°C by which the belts are colder and warmer than that."}, 14, {0, 60}),
      .belt_width = section.Number(
          {"belt_width", "Metres from the coldest belt to the warmest. The nearest cold one lies poleward."},
          200000, {100, 1e8}),
      .temperature_variation =
          section.Float({"temperature_variation", "°C by which regions differ, each way."}, 2, {0, 40}),
      .lapse = section.Float({"lapse", "°C lost in a climb of 1,000 m."}, 6.5, {0.1, 200}) / 1000,
      .moisture = section.Float({"moisture", "The mean, from 0, desert, to 1, sodden."}, 0.5, kShare),
      .moisture_variation =
          section.Float({"moisture_variation", "How much regions differ, each way."}, 0.25, kShare),
      .region_size =
          section.Number({"region_size", "Metres across a wet, dry, warm or cold region."}, 12000, {50, 1e8}),
      .water_moisture = section.Float(
          {"water_moisture", "Moisture added at the water's edge. It fades over 200 m."}, 0.15, kShare),
      .rain_shadow = section.Float(
          {"rain_shadow", "The share of moisture lost behind a ridge 800 m high and up to 4 km upwind."}, 0.4,
          kShare),
      .wind_from = section.Number(
          {"wind_from", "Where the prevailing wind comes from, in degrees clockwise from north."}, 270,
          kAngles),
      .latitude = section.Number({"latitude", "Degrees north. It sets the sun's path."}, 45, {-89, 89}),
      .soil = section.Float({"soil", "Metres of soil on level ground."}, 1, {0, 100}),
      .season_swing = section.Float(
          {"season_swing", "°C by which midsummer is warmer, and midwinter colder."}, 8, {0, 50})};
  section.Finish();
  return climate;
}

}  // namespace terrane
