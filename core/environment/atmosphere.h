#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/recipe/section.h"
#include "core/tile/place.h"

namespace terrane {

// The air over one biome, or over the rest of the world.
struct Atmosphere {
  float cloud = 0.45f;  // The mean share of the sky that is covered.
  float rain = 0.15f;   // The share of the time that rain or snow falls.
  float fog = 0.2f;
  float wind = 4;  // Metres a second.
  Light haze{0.62f, 0.72f, 0.84f};
};

// The [environment] table, and each biome's `atmosphere`.
struct EnvironmentRules {
  uint64_t seed = 0;
  double year_days = 0;
  float day_swing = 0;
  double weather_size = 0;
  double weather_days = 0;
  float fog_halving = 0;
  Atmosphere atmosphere;
  std::vector<Atmosphere> biomes;

  // The biomes' atmospheres mixed by their weights, and the world's own for the rest.
  Atmosphere Mixed(std::span<const float> biome_weights) const;
};

EnvironmentRules ReadEnvironment(Section& root, std::vector<Section>& biomes, uint64_t world_seed);

constexpr Light operator+(Light a, Light b) { return {a.red + b.red, a.green + b.green, a.blue + b.blue}; }
constexpr Light operator*(Light light, float by) {
  return {light.red * by, light.green * by, light.blue * by};
}
constexpr Light Mix(Light from, Light to, float share) { return from * (1 - share) + to * share; }

}  // namespace terrane
