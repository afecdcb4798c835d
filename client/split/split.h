// Cuts a user's own heightmap, and what lies on it, into tiles. See docs/export.md.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/split/navmeshes.h"
#include "core/formats/heightmap.h"
#include "support/export/job.h"

namespace terrane::exports {

struct SplitSettings {
  std::string path;
  HeightmapOptions decoding;
  int grid = 4;
  int overlap = 0;
  std::vector<double> size;      // Metres along x and z; along x alone; or empty for the file's own.
  std::optional<double> height;  // Metres that white stands for.
  std::string format;            // raw, r16, png or r32. Empty for one that loses nothing.
  std::vector<std::string> splat_maps;
  std::vector<std::string> detail_maps;
  bool flip_maps = false;
  std::string trees;
  bool normalized = false;
  std::optional<NavSettings> nav;
};

// Drafts the files and fills in the manifest; the caller commits the folder. `connect` is called only for
// navmeshes, once every file has been read.
absl::Status Split(const SplitSettings& settings,
                   const std::function<absl::StatusOr<client::Client>()>& connect,
                   const StartProgress& progress, Folder& folder, Manifest& manifest);

}  // namespace terrane::exports
