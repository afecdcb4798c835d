// Takes in heightmaps as people have them. All that depends on GDAL or on other files is done here, once, so
// that what is stored decodes to the same bits for good. See docs/heightmaps.md.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/toml/value.h"

namespace terrane {

inline constexpr size_t kMaxIntakeBytes = size_t{2048} << 20;

// The bytes to store for what a recipe in `folder` calls `name`: a plain file's own, or else a bundle. The
// name may have `*` in its last part, go on into an archive, and be several with `|` between. NotFound if it
// names nothing. Adds the paths that the result depends on to `looked_at`.
absl::StatusOr<std::string> TakeInHeightmap(const std::filesystem::path& folder, const std::string& name,
                                            std::vector<std::filesystem::path>& looked_at);

// Converts a TGA file, and leaves any other as it is.
absl::StatusOr<std::string> PictureAsPng(const std::string& name, std::string bytes);

// Refuses two stamps of files that are neighbours on their map, if one would hide the other or a crack would
// part them. `bytes_of` gives what was taken in under a name, or null.
absl::Status CheckNeighbouringStamps(
    const Value& recipe, const std::function<const std::string*(const std::string& name)>& bytes_of);

}  // namespace terrane
