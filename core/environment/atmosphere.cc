#include "core/environment/atmosphere.h"

#include "core/base/random.h"

namespace terrane {
namespace {

float Linear(uint8_t channel) {
  const double value = channel / 255.0;
  return static_cast<float>(value <= 0.04045 ? value / 12.92 : Pow((value + 0.055) / 1.055, 2.4));
}

Atmosphere ReadAtmosphere(Section& section, const Atmosphere& usual) {
  Atmosphere air{
      .cloud = section.Float({"cloud", "The mean share of the sky that is covered."}, usual.cloud, kShare),
      .rain = section.Float({"rain", "About what share of the time rain or snow falls."}, usual.rain, kShare),
      .fog = section.Float({"fog", "From 0, clear air, to 1, a mist that hides things 500 m off."}, usual.fog,
                           kShare),
      .wind = section.Float({"wind", "Its mean speed in metres a second."}, usual.wind, {0, 100}),
      .haze = usual.haze};
  const Color haze =
      section.ReadColor({"haze", "The colour of fog and the horizon by day.", "pale blue"}, {});
  if (section.Has("haze")) air.haze = {Linear(haze.red), Linear(haze.green), Linear(haze.blue)};
  section.Finish();
  return air;
}

}  // namespace

Atmosphere EnvironmentRules::Mixed(std::span<const float> biome_weights) const {
  Atmosphere mixed{0, 0, 0, 0, {}};
  const auto add = [&mixed](const Atmosphere& air, float weight) {
    mixed.cloud += air.cloud * weight;
    mixed.rain += air.rain * weight;
    mixed.fog += air.fog * weight;
    mixed.wind += air.wind * weight;
    mixed.haze = mixed.haze + air.haze * weight;
  };
  float rest = 1;
  for (size_t i = 0; i < biomes.size(); ++i) {
    add(biomes[i], biome_weights[i]);
    rest -= biome_weights[i];
  }
  add(atmosphere, Max(rest, 0));
  return mixed;
}

EnvironmentRules ReadEnvironment(Section& root, std::vector<Section>& biomes, uint64_t world_seed) {
  Section section = root.Table({"environment", "The calendar, and the weather outside any biome."});
  EnvironmentRules rules{
      .seed = SubSeed(world_seed, "weather"),
      .year_days = section.Number({"year_days", "Days in a year."}, 360, {1, 1e6}),
      .day_swing = section.Float(
          {"day_swing", "°C by which a clear afternoon is warmer, and the night colder."}, 4, {0, 40}),
      .weather_size = section.Number({"weather_size", "Metres across a bank of cloud."}, 30000, {100, 1e8}),
      .weather_days =
          section.Number({"weather_days", "Days that one spell of weather lasts."}, 0.75, {1e-3, 1e4}),
      .fog_halving =
          section.Float({"fog_halving", "Fog halves with each climb of this many metres."}, 250, {1, 1e5}),
      .atmosphere = ReadAtmosphere(section, {})};
  for (Section& biome : biomes) {
    Section air = biome.Table({"atmosphere", "Its weather.", "that of `[environment]`"});
    rules.biomes.push_back(ReadAtmosphere(air, rules.atmosphere));
  }
  return rules;
}

}  // namespace terrane
