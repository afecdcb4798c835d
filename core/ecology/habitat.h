#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "core/biome/biome_tables.h"
#include "core/biome/biomes.h"
#include "core/field/field.h"
#include "core/field/scene.h"
#include "core/mask/mask_reader.h"
#include "core/mask/recipe_context.h"

namespace terrane {

// One thing that a species or cover cares about.
struct Liking {
  FieldPtr field;
  int level = 0;  // It is smooth enough to be read at this level.
  // It starts to like the field's value, likes it fully, starts to tire, and has had enough. With none, the
  // value is the score.
  std::optional<std::array<float, 4>> edges;
  std::string_view name;            // Its key in the recipe.
  std::vector<MaskFactor> factors;  // Of `where`.

  float Score(float value) const {
    if (!edges) return Saturate(value);
    const auto [from, low, high, to] = *edges;
    return Ease(Saturate(
        Min(1 + (value - low) / Max(low - from, 1e-9f), 1 + (high - value) / Max(to - high, 1e-9f))));
  }
};

// Where a species or cover is at home.
struct Habitat {
  double density = 0;           // Where it is most at home.
  std::vector<Liking> likings;  // Their product is its suitability. Its biomes come first.
  std::vector<FieldPtr> bans;   // It never stands where one is above 0: water, roads, floors and holes.
  std::vector<std::string_view> ban_names;
  bool on_roads = false;
  Key digest;

  // The suitability at each sample, bans included.
  Grid<float> Evaluate(Scene& scene, const Region& region) const;
  // Adds fields that reach and cost what it does.
  void ListFields(double cell_size, std::vector<FieldPtr>& fields) const;
};

struct DensityParam {
  Param param;
  double fallback = 0;
  Limits limits;
};

// Reads the keys that species and covers share. Each biome may give its own density.
Habitat ReadHabitat(TableGroup& group, const DensityParam& density, const Biomes& biomes, Scope& scope);

}  // namespace terrane
