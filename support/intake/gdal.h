// GDAL runs as a program. As a library it would load over a hundred others at every start.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace terrane {

// What `gdal_translate ARGUMENTS` makes of the first of `files`, which are names and bytes. It runs in a
// folder that holds only those.
absl::StatusOr<std::string> GdalTranslate(const std::vector<std::pair<std::string, std::string_view>>& files,
                                          std::vector<std::string> arguments);

}  // namespace terrane
