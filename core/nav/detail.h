// The fourth stage of a bake: vertices within polygons, until their surface follows the ground.
#pragma once

#include <vector>

#include "core/nav/nav_ground.h"
#include "core/nav/polygons.h"

namespace terrane {

// Refines the triangles until they are within `max_error` of the ground at samples one or two nav cells
// apart. Returns the height of every vertex, old and new.
std::vector<float> AddDetail(const NavGround& ground, int cells, float max_error, PolygonMesh& mesh);

// Those that then have more detail than Detour's 8-bit counts allow.
std::vector<int> FindOverfullPolygons(const PolygonMesh& mesh);

}  // namespace terrane
