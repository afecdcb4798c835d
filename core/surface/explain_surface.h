#pragma once

#include <vector>

#include "core/surface/surfaces.h"
#include "core/tile/queries.h"

namespace terrane {

// The sum over some samples of the share that each rule leaves to a surface. The list of rules is the same
// wherever it is asked. The last is what blur, edits and rounding make of it, as in a splat tile.
std::vector<RuleOutcome> ExplainSurface(const Surfaces& surfaces, size_t surface, Scene& scene,
                                        const Region& region);

}  // namespace terrane
