#pragma once

#include <cstddef>
#include <vector>

#include "core/biome/biome_tables.h"
#include "core/biome/biomes.h"
#include "core/field/field.h"
#include "core/field/scene.h"
#include "core/mask/mask_reader.h"
#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"
#include "core/tile/tile_data.h"
#include "core/tile/world_info.h"

namespace terrane {

inline constexpr size_t kMaxSurfaces = 32;

// One surface, painted through one mask over the coats before it.
struct Coat {
  size_t surface = 0;
  FieldPtr mask;
  std::vector<MaskFactor> factors;  // Of its `where`.
  bool broken_up = false;
  InsideField inside;  // Its `where`. It paints caves and tunnels only if this asks for them.
};

struct BiomeCoats {
  FieldPtr weight;
  std::vector<Coat> coats;
};

// What covers the ground. The biomes' coats are mixed by their weights, the recipe's own go over them, and
// surface 0 shows wherever none does.
struct Surfaces {
  std::vector<SurfaceInfo> info;
  std::vector<BiomeCoats> biomes;
  std::vector<Coat> coats;
  double blur = 0;              // Metres.
  std::vector<FieldPtr> masks;  // They reach and cost what painting does.
  Key digest;                   // Of what decides the weights: not of names or materials.
};

// The surfaces of the recipe and its biomes, in the order of their weights. It lets masks name them, so call
// it before any mask is read, with a `surfaces` that outlives `recipe`. The `stock` tables come last. One of
// the recipe's own that has such a name takes its place, and has its `where` unless it gives another.
std::vector<TableGroup> NameSurfaces(Section& root, BiomeTables& tables, std::span<const Value> stock,
                                     Surfaces& surfaces, RecipeContext& recipe);

void ReadSurfaces(Section& root, std::vector<TableGroup>& groups, const Biomes& biomes, RecipeContext& recipe,
                  Surfaces& surfaces);

SplatTile PaintSurfaces(const Surfaces& surfaces, Scene& scene, const Region& region);

// The weights of surfaces 4 * map to 4 * map + 3. `samples` are the tile's.
ImageTile ControlMap(const SplatTile& splat, int map, const Rect& samples);

}  // namespace terrane
