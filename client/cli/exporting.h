// What `export` and `split` have in common.
#pragma once

#include <string_view>

#include "support/command_line.h"
#include "support/export/job.h"

namespace terrane::cli {

exports::Ticker ShowProgress(int64_t total, std::string unit);

// Puts the files in their place, and prints `summary` and the import settings, or with --json the manifest.
absl::Status FinishFolder(const Arguments& arguments, exports::Folder& folder,
                          const exports::Manifest& manifest, std::string_view summary);

}  // namespace terrane::cli
