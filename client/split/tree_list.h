// A user's list of trees: CSV with a header that names the columns x and z, and any others.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/split/cuts.h"
#include "client/split/spelled_numbers.h"
#include "support/export/folder.h"

namespace terrane::exports {

// Writes each tree to one TILE_trees.csv, with x and z counted from that tile's corner, and returns where
// they all stand, in metres. With `normalized`, x and z run from 0 to 1 across the heightmap, and then across
// the tile. The file may be as a spreadsheet saves it; without `mark`, its numbers tell which it uses. An
// error names the line.
absl::StatusOr<std::vector<Point>> CutTreeList(const std::string& path, bool normalized,
                                               std::optional<DecimalMark> mark, const Cuts& cuts,
                                               Folder& folder);

}  // namespace terrane::exports
