// One Detour tile as searches read it: its polygons, and a graph of the portals on its border. Positions are
// relative to its corner.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/route/taut.h"
#include "core/tile/detour_format.h"
#include "core/tile/world_info.h"

namespace terrane::route {

// A tile's sides are numbered east, south, west and north.
inline constexpr int kSides = 4;
inline constexpr int Opposite(int side) { return side ^ 2; }

// An edge of a polygon through which an agent leaves the tile.
struct BorderEdge {
  float low = 0;  // Where it starts and ends along its side,
  float high = 0;
  float low_height = 0;  // and how high it is there.
  float high_height = 0;
  uint16_t polygon = 0;
  uint16_t portal = 0;
  uint8_t corner = 0;  // The polygon's, at which it starts.
  uint8_t side = 0;
};

// Some edges of one side that are a few steps from each other. The longest stands for them all.
struct Portal {
  Point at;
  uint16_t polygon = 0;
  uint8_t side = 0;
};

struct WalkTile {
  float climb = 0;
  std::vector<detour::Vector> vertices;
  std::vector<detour::Polygon> polygons;
  std::vector<detour::DetailMesh> detail_meshes;
  std::vector<detour::Vector> detail_vertices;
  std::vector<detour::DetailTriangle> detail_triangles;

  // For each polygon. Those of one piece lead to each other within the tile.
  std::vector<uint16_t> pieces;
  int piece_count = 0;
  std::array<std::vector<BorderEdge>, kSides> borders;  // Each in the order of `low`.
  std::vector<Portal> portals;
  std::vector<float> portal_costs;  // From each portal to each; infinite between pieces.

  Point Corner(int polygon, int corner) const {
    const detour::Vector& vertex = vertices[polygons[polygon].vertices[corner]];
    return {vertex[0], vertex[2]};
  }
  Gate Edge(int polygon, int corner) const {
    return {Corner(polygon, corner),
            Corner(polygon, corner + 1 < polygons[polygon].corner_count ? corner + 1 : 0)};
  }
  // The polygon of this tile beyond that edge, or -1.
  int Beyond(int polygon, int corner) const {
    const uint16_t neighbour = polygons[polygon].neighbours[corner];
    return neighbour < detour::kExternalLink ? neighbour - 1 : -1;
  }
  std::span<const float> CostsFrom(int portal) const {
    return std::span(portal_costs).subspan(portal * portals.size(), portals.size());
  }

  Point NearestIn(int polygon, Point point) const;
  // On its detail mesh. REQUIRES: the point is in the polygon, or very nearly.
  double HeightIn(int polygon, Point point) const;
};

size_t ByteSize(const WalkTile& tile);

// `bytes` are those of BakeDetourTile, and `areas` the agent's.
WalkTile ReadWalkTile(std::string_view bytes, std::span<const NavArea> areas);

// Whether an agent steps between two edges on the facing sides of neighbouring tiles. It is Detour's rule.
bool Meet(const BorderEdge& a, const BorderEdge& b, float climb);

}  // namespace terrane::route
