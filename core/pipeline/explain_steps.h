#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/queries.h"

namespace terrane {

// Fails at once with NotFound for an unknown species or surface, as GridSpec::TileAt does for a place, and
// with InvalidArgument for an empty area or past a limit.
absl::StatusOr<Step<Explanations>> ExplainStep(const WorldPtr& world,
                                               const std::vector<ExplainQuery>& queries);

}  // namespace terrane
