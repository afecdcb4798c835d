#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/feature/features.h"
#include "core/generator/generator.h"
#include "core/image/image_library.h"
#include "core/mask/inside.h"
#include "core/mask/names.h"
#include "core/mask/settlement_fields.h"
#include "core/tile/address.h"

namespace terrane {

// What the erosion layer offers to later masks. Without one, nothing flows.
struct DrainageFields {
  FieldPtr flow = ConstantField(0, Stage::kDrainage, "flow");
  FieldPtr wetness = ConstantField(0, Stage::kDrainage, "wetness");
  FieldPtr sediment = ConstantField(0, Stage::kDrainage, "sediment");
  // Above 0 where a river passes closer than the next sample, though it may be too narrow to wet any.
  FieldPtr rivers = ConstantField(0, Stage::kDrainage, "water_distance");
  // The share of the bedrock that each of kRockNames has. Empty if the generator has no geology.
  std::vector<FieldPtr> rocks;
};

// What the climate offers to masks.
struct ClimateFields {
  int level = 0;  // Moisture, sun and biomes are smooth: they are made at this level, and upsampled.
  FieldPtr temperature = ConstantField(0);
  FieldPtr moisture = ConstantField(0);
  FieldPtr sun = ConstantField(0);
  FieldPtr soil = ConstantField(0);
  // What they would be on level ground at sea level, far from water. These read no ground.
  FieldPtr regional_temperature = ConstantField(0);
  FieldPtr regional_moisture = ConstantField(0);
};

// What the parts of a recipe share while it is read. Nothing made from it may keep a reference to it.
struct RecipeContext {
  const GeneratorVersion* generator = &GeneratorVersions().back();
  uint64_t seed = 0;
  GridSpec grid;
  std::optional<float> sea_level;
  ImageLibrary images;
  Names masks{"mask"};
  Names surfaces{"surface"};
  Names biomes{"biome"};
  std::map<std::string, FeaturePtr> paths;  // The features that have names.
  FieldPtr roads;                           // 1 on every road, whether drawn or generated.
  FieldPtr holes;  // Where there is no ground. Null if there is none, or they have not been read.
  DrainageFields drainage;
  ClimateFields climate;
  SettlementFields settlements;
  InsideFields inside;
  int mask_depth = 0;  // Of the mask being read, through nesting and names.
};

// The reader of one layer, surface, species or named mask.
class Scope {
 public:
  Scope(RecipeContext& recipe, uint64_t seed) : recipe_(recipe), seed_(seed) {}

  RecipeContext& recipe() const { return recipe_; }
  double cell_size() const { return recipe_.grid.cell_size; }
  // The owner's own random stream, which no other part of the recipe moves.
  uint64_t seed() const { return seed_; }
  // Counts the owner's noise masks, so that each differs.
  int NextNoise() { return noises_++; }
  // For a biome's mask as its landforms read it: `moisture` is then the regional one.
  bool before_water() const { return before_water_; }
  void set_before_water() { before_water_ = true; }

 private:
  RecipeContext& recipe_;
  uint64_t seed_;
  int noises_ = 0;
  bool before_water_ = false;
};

}  // namespace terrane
