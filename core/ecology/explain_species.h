// What each rule of a species lets through. The list of rules is the same wherever it is asked.
#pragma once

#include <vector>

#include "core/ecology/species.h"
#include "core/field/scene.h"
#include "core/tile/queries.h"

namespace terrane {

// The chance that one of middling size could stand at a place.
std::vector<RuleOutcome> ExplainSpeciesAt(const Ecology& ecology, uint32_t species, Scene& scene, Point at,
                                          double cell_size);

// Counts of the sites in a half-open area, as far as it lies in a LOD 0 tile, whose samples are `tile`. The
// first rule is `spacing`, of which only `after` is known. For a species with a `cell` that counts places
// tried.
std::vector<RuleOutcome> ExplainSpeciesIn(const Ecology& ecology, uint32_t species, Scene& scene,
                                          const Region& tile, const Box& area);

}  // namespace terrane
