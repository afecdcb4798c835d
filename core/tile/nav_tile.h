// Navigation tiles. One world tile at LOD 0 is a square of Detour tiles, baked in their own coordinates and
// then placed against an origin, so that Detour's 32-bit floats stay precise anywhere in the world.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/tile/address.h"
#include "core/tile/world_info.h"

namespace terrane {

// How a world's tiles are cut up for one agent. As dtNavMeshParams: `orig` is zero, tileWidth and tileHeight
// are tile_width, maxTiles is max_tiles and maxPolys is max_polygons.
struct NavLayout {
  int split = 1;          // Detour tiles along the edge of a world tile: a power of two.
  int cells = 0;          // Nav cells along the edge of a Detour tile.
  double tile_width = 0;  // Metres along the edge of a Detour tile.
  int max_tiles = 0;
  int max_polygons = 0;

  double cell_size() const { return tile_width / cells; }
  // The most Detour tiles that the search for one path may be allowed to bake.
  int max_path_tiles() const { return 32768; }
  // How many metres apart a path's ends may be: 100 km, unless the tiles are very small or very large.
  double max_path_distance() const { return std::clamp(1e5, 128 * tile_width, 3200 * tile_width); }
};
// The agent's cell size is rounded so that whole cells fill a tile.
NavLayout NavLayoutFor(const GridSpec& grid, const AgentInfo& agent);

// InvalidArgument, with the reason, unless both counts fit in a 32-bit polygon reference.
absl::Status CheckReferenceBits(int64_t max_tiles, int64_t max_polygons);

struct NavTile {
  // Bytes for dtNavMesh::addTile, north row first, without those tiles that have no walkable ground. As
  // baked, each is relative to its own corner, and its header's x and y count from the world tile's corner.
  std::vector<std::string> detour_tiles;
};

// The LOD 0 tile whose north-west corner is (0, 0) in Detour's coordinates. Heights are never shifted.
struct NavOrigin {
  int64_t x = 0;
  int64_t z = 0;

  friend constexpr bool operator==(const NavOrigin&, const NavOrigin&) = default;
};

// OutOfRange if `tile` is so far from `origin` that a float could not tell its nav cells apart.
absl::Status CheckNavOrigin(const NavLayout& layout, const TileAddress& tile, const NavOrigin& origin);

// For callers with no origin of their own: (0, 0) if that will do, or else a round one near the tile, which
// most of its neighbours get too.
NavOrigin NavOriginFor(const NavLayout& layout, const TileAddress& tile);

// Moves a tile from where it was baked to its place in a navmesh with this origin. Fails as CheckNavOrigin
// and detour::CheckTile do.
absl::StatusOr<NavTile> PlaceNavTile(NavTile baked, const NavLayout& layout, const TileAddress& tile,
                                     const NavOrigin& origin);

// Placed Detour tiles as the file that RecastDemo saves. It has the layout's max_tiles and max_polygons
// unless there are more tiles than that; then bits move from polygons to tiles, or it fails as
// CheckReferenceBits does.
absl::StatusOr<std::string> EncodeDetourSet(const NavLayout& layout,
                                            std::span<const std::string> detour_tiles);

// Where a path starts or ends. Of several levels, it means the one nearest to `y`, or else the lowest.
struct PathEnd {
  PathEnd() = default;
  PathEnd(Point place, std::optional<double> height = {})
      : at(place), y(height) {}  // NOLINT: a place is one.
  PathEnd(double x, double z) : at{x, z} {}

  Point at;
  std::optional<double> y;
};

struct NavPath {
  // Numbered as in navigation_service.proto.
  enum class Outcome {
    kComplete = 1,
    kUnreachable,   // There is no way at all.
    kLimitReached,  // There is none within the tiles searched, but there may be one beyond.
    kStartBlocked,  // No walkable ground is near the start. There are no points.
    kGoalBlocked,
    kPartial,  // Only the first stretch was asked for.
  };

  Outcome outcome = Outcome::kComplete;
  // The corners, as x, y, z. A path that is not complete ends as near to the goal as it can.
  std::vector<std::array<double, 3>> points;
  // If only a first stretch was asked for, a guess at the way on from it; and whether that crosses what seems
  // to bar the way.
  std::vector<std::array<double, 3>> route;
  bool doubtful = false;
};

inline size_t ByteSize(const NavPath& path) {
  return (path.points.size() + path.route.size()) * sizeof(path.points[0]);
}

inline size_t ByteSize(const NavTile& tile) {
  size_t bytes = 0;
  for (const std::string& part : tile.detour_tiles) bytes += sizeof(std::string) + part.size();
  return bytes;
}

}  // namespace terrane
