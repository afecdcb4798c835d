#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/nav/nav_ground.h"
#include "core/tile/nav_tile.h"

namespace terrane {

// The bytes of one Detour tile, relative to its own corner, or none if it has no walkable ground. `column`
// and `row` go in its header. FailedPrecondition if it needs more than the layout's max_polygons, or than
// Detour can hold. REQUIRES: the ground is the layout's tile_width across, with a margin of GroundMargin
// quads.
absl::StatusOr<std::string> BakeDetourTile(const NavGround& ground, const AgentInfo& agent,
                                           const NavLayout& layout, int column, int row);

}  // namespace terrane
