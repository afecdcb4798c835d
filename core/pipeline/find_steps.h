#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/queries.h"

namespace terrane {

// Fails at once with NotFound for an unknown species, as GridSpec::TileAt does for a place, and with
// InvalidArgument past a limit.
absl::StatusOr<Step<FindResults>> FindStep(const WorldPtr& world, const std::vector<FindQuery>& queries);

}  // namespace terrane
