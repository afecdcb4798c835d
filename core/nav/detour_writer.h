// The last stage of a bake: Detour's bytes. Writing them directly keeps heights as floats, where Recast's
// 13-bit and Detour's 16-bit inputs would clamp a tall cliff, and keeps them the same on every machine.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/nav/polygons.h"
#include "core/tile/nav_tile.h"

namespace terrane {

struct BakedSheet {
  PolygonMesh mesh;
  // The polygons that share a vertex may have it at different heights, as on both sides of a step.
  std::function<float(int polygon, int vertex)> height;
};

// One tile that has all the sheets, joined at their seams. FailedPrecondition if it has too many vertices.
// REQUIRES: there is a polygon, and none is overfull.
absl::StatusOr<std::string> WriteDetourTile(std::span<const BakedSheet> sheets, const AgentInfo& agent,
                                            const NavLayout& layout, int column, int row);

}  // namespace terrane
