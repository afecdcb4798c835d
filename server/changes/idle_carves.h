#pragma once

#include <optional>
#include <string>

#include "server/changes/changes.h"

namespace terrane {

// A warning, if the rock is the same in the world that has this edit as in the one that lacks it. One that
// would take long to check gets none. REQUIRES: the effect has a formation.
absl::StatusOr<std::optional<std::string>> WarningIfIdle(const Effect& carve, const WorldPtr& with,
                                                         const WorldPtr& without, const Surveyor& surveyor);

}  // namespace terrane
