#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshQuery.h>

#include <optional>
#include <string_view>
#include <vector>

#include "core/tile/nav_tile.h"

namespace terrane {

struct StockPath {
  bool complete = false;
  std::vector<Point> corners;
};

// On the map, ignoring height.
double LengthOf(const std::vector<Point>& corners);

// Unmodified Detour, loading a tile set as RecastDemo does. Throws if Detour refuses any of it.
class StockNavMesh {
 public:
  explicit StockNavMesh(std::string_view tile_set);

  // Nothing if no polygon is over the point.
  std::optional<float> HeightAt(Point point) const;
  std::optional<int> AreaAt(Point point) const;
  // Not complete if either end is off the navmesh. An end with a height must be within 1 m of its level.
  StockPath FindPath(const PathEnd& from, const PathEnd& to) const;

  const dtNavMesh& mesh() const { return mesh_; }
  const dtNavMeshQuery& query() const { return query_; }
  int CountPolygons() const;

 private:
  // Sets the height in `position`, or returns 0.
  dtPolyRef Locate(const PathEnd& point, float* position) const;

  dtNavMesh mesh_;
  dtNavMeshQuery query_;
  dtQueryFilter filter_;
};

}  // namespace terrane
