#pragma once

#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/mask/recipe_context.h"

namespace terrane {

// The mask that a request names, or writes as an inline table. It may refer to `masks` and to nothing else
// that the recipe keeps to itself. NotFound for an unknown name, and InvalidArgument for a fault in a table.
absl::StatusOr<FieldPtr> ReadAskedMask(std::string_view text, const RecipeContext& recipe,
                                       const std::map<std::string, FieldPtr, std::less<>>& masks);

}  // namespace terrane
