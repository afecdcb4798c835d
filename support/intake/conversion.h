// Makes one file, with its sidecars, into something that core/formats reads rightly.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/bundle.h"

namespace terrane {

// The file of this name, in any case, beside the one that is being converted.
using ReadSidecar = std::function<absl::StatusOr<std::optional<std::string>>(const std::string& name)>;

struct ConvertedFile {
  std::string bytes;
  BundlePart part;  // Without its bytes.
  bool needs_bundle = false;
};

// In lower case, with the dot.
std::string ExtensionOf(std::string_view name);

// Leaves alone a file that needs nothing.
absl::StatusOr<ConvertedFile> ConvertFile(const std::string& name, std::string bytes,
                                          const ReadSidecar& read_sidecar);

}  // namespace terrane
