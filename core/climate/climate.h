#pragma once

#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"

namespace terrane {

// The [climate] table. Temperatures are the year's mean in degrees Celsius, and moisture runs from 0 to 1.
struct Climate {
  float temperature = 0;
  float belts = 0;
  double belt_width = 0;
  float temperature_variation = 0;
  float lapse = 0;  // Per metre.
  float moisture = 0;
  float moisture_variation = 0;
  double region_size = 0;
  float water_moisture = 0;
  float rain_shadow = 0;
  double wind_from = 0;
  double latitude = 0;
  float soil = 0;
  float season_swing = 0;
};

Climate ReadClimate(Section& section);

// The climate over the ground as `recipe` knows it. Made before erosion has been read, only the temperatures
// and the regional moisture are final, and those are all that height layers may read.
ClimateFields MakeClimateFields(const Climate& climate, const RecipeContext& recipe);

}  // namespace terrane
