// Where a command's result goes, and how it is laid out.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "support/command_line.h"

namespace terrane::cli {

// -o FILE.
Option OutputOption(std::string help);

// Writes the file of -o, whole or not at all, and reports on it: `summary`, or with --json an object of
// `json_members`, the file and its size. With `-o -` the bytes go to standard output, and nothing else does.
absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes, std::string_view summary,
                         std::string_view json_members);

// Columns as wide as their widest cell. Control characters are shown as escapes.
std::string AsColumns(const std::vector<std::vector<std::string>>& rows);
// Objects, one to a line.
std::string JsonArray(const std::vector<std::string>& objects);

// From milliseconds since 1970, as 2024-05-17T09:30:00Z.
std::string TimeText(int64_t milliseconds);

}  // namespace terrane::cli
