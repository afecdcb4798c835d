#include "tests/nav/stock_navmesh.h"

#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace terrane {
namespace {

void Check(bool succeeded, const char* what) {
  if (!succeeded) throw std::runtime_error(what);
}

void Take(std::string_view& file, void* target, size_t size) {
  Check(file.size() >= size, "the tile set is cut short");
  std::memcpy(target, file.data(), size);
  file.remove_prefix(size);
}

}  // namespace

double LengthOf(const std::vector<Point>& corners) {
  double length = 0;
  for (size_t i = 1; i < corners.size(); ++i) {
    length += Length(corners[i].x - corners[i - 1].x, corners[i].z - corners[i - 1].z);
  }
  return length;
}

StockNavMesh::StockNavMesh(std::string_view tile_set) {
  struct {
    int magic, version, tile_count;
    dtNavMeshParams params;
  } header{};
  Take(tile_set, &header, sizeof(header));
  Check(header.magic == ('M' << 24 | 'S' << 16 | 'E' << 8 | 'T') && header.version == 1, "not a tile set");
  Check(dtStatusSucceed(mesh_.init(&header.params)), "Detour refused the parameters");
  for (int i = 0; i < header.tile_count; ++i) {
    struct {
      dtTileRef reference;
      int size;
    } tile{};
    Take(tile_set, &tile, sizeof(tile));
    auto* data = static_cast<unsigned char*>(dtAlloc(tile.size, DT_ALLOC_PERM));
    Take(tile_set, data, tile.size);
    Check(tile.reference != 0 &&
              dtStatusSucceed(mesh_.addTile(data, tile.size, DT_TILE_FREE_DATA, tile.reference, nullptr)),
          "Detour refused a tile");
  }
  Check(tile_set.empty() && dtStatusSucceed(query_.init(&mesh_, 65535)), "the tile set has bytes to spare");
}

dtPolyRef StockNavMesh::Locate(const PathEnd& point, float* position) const {
  constexpr float kExtents[] = {0.01f, 1e5f, 0.01f};
  position[0] = static_cast<float>(point.at.x);
  position[1] = 0;
  position[2] = static_cast<float>(point.at.z);
  std::array<dtPolyRef, 128> found{};
  int count = 0;
  query_.queryPolygons(position, kExtents, &filter_, found.data(), &count, found.size());
  for (int i = 0; i < count; ++i) {
    if (dtStatusSucceed(query_.getPolyHeight(found[i], position, &position[1])) &&
        (!point.y || std::abs(position[1] - *point.y) < 1))
      return found[i];
  }
  return 0;
}

std::optional<float> StockNavMesh::HeightAt(Point point) const {
  float position[3];
  return Locate(point, position) != 0 ? std::optional(position[1]) : std::nullopt;
}

std::optional<int> StockNavMesh::AreaAt(Point point) const {
  float position[3];
  unsigned char area = 0;
  if (dtStatusFailed(mesh_.getPolyArea(Locate(point, position), &area))) return std::nullopt;
  return area;
}

StockPath StockNavMesh::FindPath(const PathEnd& from, const PathEnd& to) const {
  constexpr int kLongest = 4096;
  float start[3];
  float end[3];
  const dtPolyRef first = Locate(from, start);
  const dtPolyRef last = Locate(to, end);
  if (first == 0 || last == 0) return {};
  std::array<dtPolyRef, kLongest> corridor;
  int length = 0;
  query_.findPath(first, last, start, end, &filter_, corridor.data(), &length, kLongest);
  std::array<float[3], kLongest> corners;
  int count = 0;
  query_.findStraightPath(start, end, corridor.data(), length, corners[0], nullptr, nullptr, &count,
                          kLongest);
  StockPath path{.complete = corridor[length - 1] == last};
  for (int i = 0; i < count; ++i) path.corners.push_back({corners[i][0], corners[i][2]});
  return path;
}

int StockNavMesh::CountPolygons() const {
  int count = 0;
  for (int i = 0; i < mesh_.getMaxTiles(); ++i) {
    if (const dtMeshHeader* header = mesh_.getTile(i)->header) count += header->polyCount;
  }
  return count;
}

}  // namespace terrane
