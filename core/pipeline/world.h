#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/climate/climate.h"
#include "core/ecology/covers.h"
#include "core/ecology/species.h"
#include "core/edit/edit_reader.h"
#include "core/edit/edited_water.h"
#include "core/edit/edits.h"
#include "core/environment/atmosphere.h"
#include "core/nav/nav_rules.h"
#include "core/pipeline/terrain.h"
#include "core/recipe/source.h"
#include "core/step/key.h"
#include "core/surface/surfaces.h"
#include "core/tile/world_info.h"

namespace terrane {

class Volumes;
namespace settle {
struct Country;
}

// A recipe and its live edits, checked and ready to make tiles. Immutable, so any number of threads may share
// it.
struct World {
  WorldInfo info;
  Key digest;                         // Of everything that the recipe and its images say. Not of the edits.
  std::vector<std::string> warnings;  // Each starts with its file and line.

  Terrain terrain;
  std::shared_ptr<const settle::Country> country;  // Its settlements and their roads. Null if it has none.
  Waters waters;
  Edits edits;
  GroundSource ground;     // The terrain's, with the edits. Every later stage stands on it.
  FeatureSource features;  // The recipe's. FeaturesOf adds those of the edits.
  std::shared_ptr<const EditVocabulary> vocabulary;
  Climate climate;
  ClimateFields climate_fields;
  Biomes biomes;
  Surfaces surfaces;
  Ecology ecology;
  Covers covers;
  EnvironmentRules environment;
  FieldPtr holes;
  std::shared_ptr<const Volumes> volumes;  // The recipe's. Null if it has none.
  std::vector<AgentRules> agents;          // In the order of info.agents.
  std::map<std::string, FieldPtr, std::less<>> masks;
};

using WorldPtr = std::shared_ptr<const World>;

// InvalidArgument, with one line for each fault: file, line, key, what was found and what is allowed.
absl::StatusOr<WorldPtr> LoadWorld(const RecipeSource& source);

// The same world with these edits in place of its own. They were read with its vocabulary.
World WithEdits(World world, Edits edits);

// The recipe's features, those of the edits in their order, and then the generated roads.
FeatureSource FeaturesOf(const WorldPtr& world);
// The same without the bridges, which are found only by surveying the finest ground.
FeatureSource PlannedFeaturesOf(const WorldPtr& world);
// The same without the generated roads, and without narrower edits.
FeatureSource DrawnFeaturesOf(const WorldPtr& world, double least_width = 0);

// The same as LoadWorld from a parsed recipe. If it leaves errors in the section's diagnostics, the world is
// unusable.
World ReadWorld(Section& root, const RecipeSource& source,
                std::span<const GeneratorVersion> generators = GeneratorVersions());

}  // namespace terrane
