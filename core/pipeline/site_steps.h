#pragma once

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "core/tile/ways.h"

namespace terrane {

// Fails at once as site_service.proto says.
absl::StatusOr<Step<FoundSites>> FindSitesStep(const WorldPtr& world, SiteQuery query);

}  // namespace terrane
