// Paths over baked tiles.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/tile/nav_tile.h"

namespace terrane {

// The cheapest way between two places on these tiles, in the coordinates that they were placed in. Each end
// may move by up to SnapDistance to get onto the navmesh.
absl::StatusOr<NavPath> SearchPath(std::vector<std::string> detour_tiles, const AgentInfo& agent,
                                   const NavLayout& layout, const PathEnd& from, const PathEnd& to);

// Enough to step out from the middle of a large tree.
inline double SnapDistance(const AgentInfo& agent) { return 2 + agent.radius + 3 * agent.cell_size; }

}  // namespace terrane
