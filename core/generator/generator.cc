#include "core/generator/generator.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "core/formats/toml/toml.h"
#include "core/tile/world_info.h"

namespace terrane {
namespace {

constexpr std::string_view kSourceDigest =
#include "core/generator/source_digest.inc"
    ;
constexpr std::string_view kTemplateMark = " (built-in biome)";

constexpr GeneratorVersion::File kBiomes1[] = {
#include "core/generator/biomes-1.inc"
};

// clang-format off
constexpr Climate kClimate1 = {
    .temperature = 11, .belts = 14, .belt_width = 200000, .temperature_variation = 2, .lapse = 6.5f,
    .moisture = 0.5f, .moisture_variation = 0.25f, .region_size = 12000, .water_moisture = 0.15f,
    .rain_shadow = 0.4f, .wind_from = 270, .latitude = 45, .soil = 1, .season_swing = 8};

constexpr GeneratorVersion kVersions[] = {
    {.number = 1,
     .erosion = {.size = 50000, .strength = 1, .steepness = 1, .incision = 1, .rounding = 0.5f, .floodplains = 1,
                 .cliffs = 0.5f, .strata = 40, .beaches = 4, .rivers = 1, .river_width = 1, .lakes = 1},
     .climate = kClimate1,
     .passes = {.valley_floors = true, .rock_bands = true, .streams = true},
     .biomes = kBiomes1},
    {.number = 2,
     .erosion = {.size = 50000, .strength = 1, .steepness = 1, .incision = 1, .rounding = 0.5f, .floodplains = 1,
                 .cliffs = 0.5f, .strata = 40, .beaches = 4, .rivers = 1, .river_width = 1, .lakes = 1,
                 .ice = 1, .meanders = 1},
     .climate = kClimate1,
     .passes = {.valley_floors = true, .rock_bands = true, .streams = true, .carved_valleys = true, .geology = true,
                .glaciers = true, .alluvium = true, .river_forms = true, .far_outlets = true, .coasts = true,
                .outcrops = true, .steady_species = true},
     .biomes = kBiomes1},
};
// clang-format on
static_assert(std::size(kVersions) == kNewestGenerator);

}  // namespace

Key GeneratorVersion::Digest() const { return MakeKey("generator", number, kSourceDigest); }

Value GeneratorVersion::BiomeTemplate(std::string_view name) const {
  const auto text = [this](std::string_view stem) {
    return std::string(std::ranges::find(biomes, fmt::format("{}.toml", stem), &File::name)->text);
  };
  return ParseToml(text(name) + text("common"), fmt::format("{}{}", name, kTemplateMark)).value();
}

std::span<const GeneratorVersion> GeneratorVersions() { return kVersions; }

bool FromTemplate(const Value& value) {
  return value.place.file && value.place.file->ends_with(kTemplateMark);
}

}  // namespace terrane
