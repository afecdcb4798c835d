// Tiles and regions, as a command line names them.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/tile/address.h"
#include "core/tile/nav_tile.h"
#include "core/tile/world_info.h"
#include "support/command_line.h"

namespace terrane::cli {

// An option of the form X,Z. The first gives LOD 0, and the second metres.
absl::StatusOr<TileAddress> ReadTile(const Arguments& arguments, const std::string& name);
absl::StatusOr<Point> ReadPoint(const Arguments& arguments, const std::string& name);
// An option of the form X,Z or X,Y,Z in metres.
absl::StatusOr<PathEnd> ReadPathEnd(const Arguments& arguments, const std::string& name);

// An option of the form X0,Z0:X1,Z1 in metres, in the order given.
absl::StatusOr<std::array<Point, 2>> ReadEnds(const Arguments& arguments, const std::string& name);

// Some samples of one LOD, and the tiles that hold them.
struct Selection {
  int lod = 0;
  Rect tiles;
  Rect samples;
};

// --tiles and --area.
std::vector<Option> SelectionOptions();

// For commands that should not guess: refuses a world without bounds, unless --tiles or --area is given.
absl::Status CheckRegionIsKnown(const Arguments& arguments, const WorldInfo& world);

// The region of --tiles or --area, or else the world's bounds, or else the land around the origin; at --lod.
// Without --lod, tiles are those of LOD 0, and any other region is at the finest LOD that makes it no more
// than `fitting_width` samples across. A region of more than `max_samples` is refused.
absl::StatusOr<Selection> ReadSelection(const Arguments& arguments, const WorldInfo& world,
                                        int64_t fitting_width, int64_t max_samples);

}  // namespace terrane::cli
