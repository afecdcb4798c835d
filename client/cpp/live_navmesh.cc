#include "client/cpp/live_navmesh.h"

#include <algorithm>
#include <set>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/tile/detour_format.h"

namespace terrane::client {

absl::StatusOr<std::unique_ptr<LiveNavMesh>> LiveNavMesh::Create(const WorldInfo& world,
                                                                 std::string_view agent,
                                                                 const NavOrigin& origin) {
  TERRANE_ASSIGN_OR_RETURN(const AgentInfo* info, FindAgent(world, agent));
  std::unique_ptr<LiveNavMesh> live(new LiveNavMesh);
  const NavLayout& layout = live->layout_ = NavLayoutFor(world.grid, *info);
  live->origin_ = origin;
  live->origin_corner_ = world.grid.Corner({origin.x, origin.z});
  TERRANE_RETURN_IF_ERROR(CheckReferenceBits(layout.max_tiles, layout.max_polygons));
  const auto width = static_cast<float>(layout.tile_width);
  const dtNavMeshParams params{{}, width, width, layout.max_tiles, layout.max_polygons};
  if (dtStatusFailed(live->mesh_.init(&params)))
    return absl::InternalError("Detour refused the navmesh's parameters");

  // Detour's search assumes that no cost is under 1, which a server of release 0.1 leaves to us.
  float cheapest = 1;
  for (const NavArea& area : info->areas) cheapest = std::min(cheapest, area.cost);
  for (int area = 0; area < std::min<int>(DT_MAX_AREAS, static_cast<int>(info->areas.size())); ++area) {
    live->filter_.setAreaCost(area, info->areas[area].cost / cheapest);
  }
  return live;
}

absl::Status LiveNavMesh::Check(const TileAddress& address, const NavTile& tile) const {
  std::set<std::pair<int, int>> places;
  for (const std::string& bytes : tile.detour_tiles) {
    TERRANE_ASSIGN_OR_RETURN(const detour::Header header, detour::CheckTile(bytes, 8 * sizeof(dtPolyRef)));
    const TileAddress placed{origin_.x + FloorDiv(header.x, layout_.split),
                             origin_.z + FloorDiv(header.z, layout_.split)};
    if (placed != address || header.polygon_count > layout_.max_polygons ||
        !places.emplace(header.x, header.z).second) {
      return absl::InvalidArgumentError("the tile was fetched for another address, origin or agent");
    }
  }
  const auto old = tiles_.find(address);
  const size_t count = part_count_ - (old == tiles_.end() ? 0 : old->second.size()) + places.size();
  if (std::cmp_less_equal(count, layout_.max_tiles)) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("the navmesh would have ", count,
                                                   " Detour tiles, but max_tiles is ", layout_.max_tiles,
                                                   "; remove distant tiles first"));
}

absl::Status LiveNavMesh::Put(const TileAddress& address, NavTile tile) {
  TERRANE_RETURN_IF_ERROR(Check(address, tile));
  Remove(address);
  std::list<Part>& parts = tiles_[address];
  for (std::string& bytes : tile.detour_tiles) {
    Part& part = parts.emplace_back(Part{std::move(bytes)});
    ++part_count_;
    // Check has ruled out each of the reasons for which this fails.
    mesh_.addTile(reinterpret_cast<unsigned char*>(part.bytes.data()), static_cast<int>(part.bytes.size()),
                  /*flags=*/0, /*lastRef=*/0, &part.reference);
  }
  return absl::OkStatus();
}

void LiveNavMesh::Remove(const TileAddress& address) {
  const auto removed = tiles_.extract(address);
  if (removed.empty()) return;
  for (const Part& part : removed.mapped()) mesh_.removeTile(part.reference, nullptr, nullptr);
  part_count_ -= removed.mapped().size();
}

}  // namespace terrane::client
