// An edit is one table, written as in a recipe, and its Readings.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/edit/edited_water.h"
#include "core/edit/effect.h"
#include "core/edit/readings.h"
#include "core/mask/recipe_context.h"
#include "core/tile/world_info.h"

namespace terrane {

// The most points in a Raster.
inline constexpr size_t kMaxRasterPoints = size_t{1} << 20;

// All that edits may know of a recipe.
struct EditVocabulary {
  RecipeContext recipe;
  WorldInfo info;
  double obstacle_reach = 0;  // No placed instance may be solid further from its middle.
  Key digest;                 // Under equal digests, an edit has the same effect. It covers the three below.

  // What a change of recipe costs. Under another `grid`, every edit must be read again. Under another
  // `basis`, which also has the seed and the sea, each does something else, but within the same bounds.
  // Otherwise only those change that hold a word, as a key or as text, whose meaning has changed.
  Key grid;
  Key basis;
  std::map<std::string, Key, std::less<>> meanings;
};

// Call it once the whole recipe has been read.
std::shared_ptr<const EditVocabulary> MakeEditVocabulary(const Section& root, RecipeContext& recipe,
                                                         const WorldInfo& info, double obstacle_reach);

// The tables of a file of edits, in the order of their lines. A section's path is its kind, such as "height".
std::vector<Section> EditTables(Section& root);

// The world that an edit is made on.
struct Underlying {
  Waters waters;
  Edits edits;  // Those that come before it.
  std::shared_ptr<const Ecology> ecology;

  GroundSource Ground() const { return FloodedGround(waters, edits); }
};

// What an edit has to find out from the ground, once, when it is made.
struct Survey {
  Box area;  // Only the edits that touch this can change what it finds.
  std::function<Step<Readings>(const Underlying&)> step;
};

// Not thread-safe.
class EditReader {
 public:
  struct Result {
    EffectPtr effect;              // Null if there was an error, or if it can do nothing without the survey.
    std::optional<Survey> survey;  // An edit that is being made has to be read again with what this finds.
  };

  explicit EditReader(std::shared_ptr<const EditVocabulary> vocabulary)
      : vocabulary_(std::move(vocabulary)), recipe_(vocabulary_->recipe) {}

  // `files` gives the images that the table names, and `instance_id` is for whatever it puts on the ground.
  Result Read(Section table, const std::shared_ptr<const Readings>& readings, const RecipeSource& files,
              uint64_t instance_id);

 private:
  std::shared_ptr<const EditVocabulary> vocabulary_;
  RecipeContext recipe_;
};

}  // namespace terrane
