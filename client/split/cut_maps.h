// Splat and detail maps, which cover the same ground as the heightmap at any resolution.
#pragma once

#include <string>

#include "client/split/cuts.h"
#include "support/export/folder.h"

namespace terrane::exports {

// Cuts the PNG file at `path` into a TILE_`suffix`.png for each tile, with the same channels and values. With
// `flip`, the image's last row lies on the heightmap's first; the pieces stay the same way up as the image.
absl::Status CutMap(const std::string& path, const std::string& suffix, bool flip, const Cuts& cuts,
                    Folder& folder);

}  // namespace terrane::exports
