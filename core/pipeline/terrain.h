#pragma once

#include <memory>
#include <vector>

#include "core/edit/edited_water.h"
#include "core/erosion/erosion_model.h"
#include "core/height/height_stack.h"
#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"

namespace terrane {

// The whole of a recipe's [[height]] list.
struct Terrain {
  // The recipe's finished ground, rounded as it is served. World::ground adds the live edits.
  GroundSource ground;
  ErosionPtr erosion;                             // Null if there is none.
  std::shared_ptr<const HeightStack> top_layers;  // Those after it.
};

// The [[height]] list, with its headings read.
struct DeclaredLayers {
  std::vector<Section> tables;
  std::vector<LayerHeading> headings;
  Features built;
};

// Tells `recipe` of the paths and roads among the tables, which masks may follow.
DeclaredLayers DeclareLayers(std::vector<Section> tables, RecipeContext& recipe);

// The recipe's own layers, which still lack those of its biomes.
struct BareTerrain {
  ErosionPtr erosion;
  GroundSource start;  // What `layers` lie on: the eroded ground, if there is erosion.
  std::vector<Layer> layers;
  StackBudget budget;
};

// Tells `recipe` how the ground drains.
BareTerrain ReadLayers(DeclaredLayers& declared, RecipeContext& recipe);

// The biomes' `landforms` go under built things, and straight after erosion.
Terrain FinishTerrain(BareTerrain bare, const std::vector<Layer>& landforms);

// The features of the recipe's layers as they lie on the terrain, and then those of the landforms.
Features LaidFeatures(const Terrain& terrain, const DeclaredLayers& declared);

Waters WatersOf(const Terrain& terrain, std::optional<float> sea_level);

}  // namespace terrane
