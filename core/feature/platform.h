// Floors, ramps and bridges that a recipe or an edit lays by hand.
#pragma once

#include "core/feature/features.h"

namespace terrane {

// Reads the whole of one [[platform]] table. It has no slab if there is an error.
Feature ReadPlatform(Section& section, const GridSpec& grid, uint64_t id);

// The features of `others`, and then the recipe's [[platform]] tables. `generator` is its version's digest.
FeatureSource WithPlatforms(FeatureSource others, Section& root, const GridSpec& grid, const Key& generator);

}  // namespace terrane
