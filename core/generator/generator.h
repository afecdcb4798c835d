// A recipe's `generator` picks one row of a table. There is one pipeline, and all that differs between
// versions is in that row. A released row never changes: a new pass is off in it, and a default that a later
// version changes moves here from its reader.
#pragma once

#include <span>
#include <string_view>

#include "core/formats/toml/value.h"
#include "core/step/key.h"

namespace terrane {

// The artist's controls of an erosion layer. The recipe reference explains each.
struct ErosionControls {
  double size;
  float strength, steepness, incision, rounding, floodplains, cliffs, strata, beaches;
  float rivers, river_width, lakes;
  float ice, meanders;
};

// The [climate] table. Temperatures are the year's mean in degrees Celsius, and moisture runs from 0 to 1.
struct Climate {
  float temperature, belts;
  double belt_width;
  float temperature_variation;
  float lapse;  // Per kilometre as it is written, and per metre once it is read.
  float moisture, moisture_variation;
  double region_size;
  float water_moisture, rain_shadow;
  double wind_from, latitude;
  float soil, season_swing;
};

// Which of the pipeline's optional passes run.
struct Passes {
  bool valley_floors = false;  // Level ground beside rivers.
  bool rock_bands = false;     // Cliffs and ledges on steep ground.
  bool streams = false;        // Those too small for the level at which rivers are routed.
  // The next eight share the channels of their windows, and so run together or not at all.
  bool carved_valleys = false;  // Valleys are drawn from lines, so the lattice's axes do not show.
  bool geology = false;         // Kinds of rock, and their beds.
  bool glaciers = false;
  bool alluvium = false;        // Plains, and floors with terraces that end at a sharp break.
  bool river_forms = false;     // Meanders, oxbows, deltas, pools and waterfalls.
  bool far_outlets = false;     // Dams between windows are breached on a coarse level, which sees further.
  bool coasts = false;          // Cliffs, stacks, spits and dunes.
  bool outcrops = false;        // What shows at eye level.
  bool steady_species = false;  // A change of density keeps the other instances.
};

inline constexpr std::string_view kRockNames[] = {"granite",   "slate", "limestone",
                                                  "sandstone", "shale", "clay"};

inline constexpr std::string_view kBiomeTemplates[] = {"grassland", "forest", "desert", "swamp", "snow"};

struct GeneratorVersion {
  struct File {
    std::string_view name;
    std::string_view text;
  };

  int number = 0;
  ErosionControls erosion{};  // These two are the defaults.
  Climate climate{};
  Passes passes;
  std::span<const File> biomes;  // NAME.toml for each template, and common.toml, which follows every one.

  // Of the version and of the source code. Every step's key rests on it, so no cache can serve what another
  // version, or other code, has made.
  Key Digest() const;
  // A [[biome]] table, with one key more: the `climate` that suits it. REQUIRES: `name` is in
  // kBiomeTemplates.
  Value BiomeTemplate(std::string_view name) const;
};

// Version 1 first.
std::span<const GeneratorVersion> GeneratorVersions();

// Whether a value was written in a biome template, and not in the recipe.
bool FromTemplate(const Value& value);

}  // namespace terrane
