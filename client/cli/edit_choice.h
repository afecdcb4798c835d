// Edits as a command line chooses them, and the times and durations that it takes.
#pragma once

#include <string>
#include <vector>

#include "client/cpp/editor.h"
#include "support/command_line.h"

namespace terrane::cli {

// --by, --tag, --area, --since and --until.
std::vector<Option> FilterOptions();
absl::StatusOr<client::EditFilter> ReadFilter(const Arguments& arguments);

// The edit of ID, or else those of the options above.
absl::StatusOr<client::EditSelector> ReadSelector(const Arguments& arguments);

// An option such as 90s, 1h30m or 7d, in seconds. A bare number is seconds too. 0 if it is absent.
absl::StatusOr<double> ReadDuration(const Arguments& arguments, const std::string& name);

}  // namespace terrane::cli
