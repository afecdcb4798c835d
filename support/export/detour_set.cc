#include "support/export/detour_set.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/status_macros.h"
#include "core/tile/detour_format.h"

namespace terrane::exports {
namespace {

constexpr size_t kHeaderBytes = 40;
constexpr size_t kCountOffset = 8;

// A reference, and the size of the tile that follows.
using TileHeader = std::array<uint32_t, 2>;

}  // namespace

DetourSet::DetourSet(File file) : file_(std::move(file)) { file_.Append(std::string(kHeaderBytes, 0)); }

absl::Status DetourSet::Add(std::string_view detour_tile) {
  TERRANE_ASSIGN_OR_RETURN(const detour::Header header, detour::CheckTile(detour_tile));
  most_polygons_ = std::max(most_polygons_, header.polygon_count);
  file_.Append(BytesOf(TileHeader{0, static_cast<uint32_t>(detour_tile.size())}));
  file_.Append(detour_tile);
  const absl::Status fits = CheckReferenceBits(++count_, most_polygons_);
  return fits.ok() ? fits
                   : absl::OutOfRangeError("too much for one navmesh, so take it in parts: " +
                                           std::string(fits.message()));
}

absl::Status DetourSet::Finish(NavLayout& layout) {
  if (count_ > layout.max_tiles || most_polygons_ > layout.max_polygons) {
    layout.max_tiles = count_;
    layout.max_polygons = most_polygons_;
  }
  TERRANE_ASSIGN_OR_RETURN(const std::string header, EncodeDetourSet(layout, {}));
  file_.WriteAt(0, header);
  file_.WriteAt(kCountOffset, BytesOf(std::array{count_}));
  // A tile's reference is its salt, which starts at 1, and then its slot.
  const uint32_t salt = std::bit_ceil<uint32_t>(layout.max_tiles);
  uint64_t at = kHeaderBytes;
  for (int32_t slot = 0; slot < count_; ++slot) {
    TileHeader tile{};
    file_.ReadAt(at, tile.data(), sizeof(tile));
    tile[0] = (salt + slot) * std::bit_ceil<uint32_t>(layout.max_polygons);
    file_.WriteAt(at, BytesOf(tile));
    at += sizeof(tile) + tile[1];
  }
  return absl::OkStatus();
}

}  // namespace terrane::exports
