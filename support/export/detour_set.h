#pragma once

#include <cstdint>
#include <string_view>

#include "core/tile/nav_tile.h"
#include "support/export/folder.h"

namespace terrane::exports {

// The file of EncodeDetourSet, written a tile at a time.
class DetourSet {
 public:
  explicit DetourSet(File file);

  // Fails once the tiles are too many for 32-bit references.
  absl::Status Add(std::string_view detour_tile);
  // The file has the layout's max_tiles and max_polygons if its tiles fit them, and otherwise its own.
  absl::Status Finish(NavLayout& layout);

  int tile_count() const { return count_; }
  int most_polygons() const { return most_polygons_; }

 private:
  File file_;
  int32_t count_ = 0;
  int32_t most_polygons_ = 1;
};

}  // namespace terrane::exports
