// The formats of `terrane export`, one file each. docs/export.md describes what they write.
#pragma once

#include <span>
#include <string_view>

#include "support/export/job.h"

namespace terrane::exports {

struct Format {
  std::string_view name;
  absl::Status (*write)(Job&);
  std::string_view options;  // Those that it takes, of the ones that not every format does.

  bool Takes(std::string_view option) const { return options.find(option) != std::string_view::npos; }
};

std::span<const Format> Formats();

// Drafts the files and fills in the manifest. The caller commits the folder.
absl::Status Export(const Format& format, Job& job);

}  // namespace terrane::exports
