#pragma once

#include <functional>
#include <memory>

#include "core/pipeline/recipe_shift.h"
#include "server/worlds/world_maker.h"
#include "terrane/v1/world_admin_service.pb.h"

namespace terrane {

// Runs a step and waits for it.
using ShiftSurveyor =
    std::function<absl::StatusOr<std::shared_ptr<const RecipeShift>>(const Step<RecipeShift>&)>;

// What the edits of `present` would come to under `recipe`. It starts on no more places after `seconds`.
absl::StatusOr<v1::EditReport> ReportOnEdits(const Version& present, const World& recipe, EditTools& tools,
                                             const ShiftSurveyor& surveyor, double seconds);

}  // namespace terrane
