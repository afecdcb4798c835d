// Tiles that are lists, cut between their items.
#include <algorithm>
#include <string_view>

#include "core/base/status_macros.h"
#include "core/tile/compact_format.h"
#include "core/tile/gzip.h"
#include "core/tile/packing.h"
#include "proto/codec/fields.h"
#include "proto/codec/parts.h"

namespace terrane {

TERRANE_SAME_FIELDS(Instance, v1::Instance, id, species, x, y, z, yaw, scale, tilt_x, tilt_z, variant, tint,
                    raised)
TERRANE_SAME_FIELDS(TileFeature, v1::Feature, id, kind, name, width, line, slabs, thickness, road, cave,
                    walkable, type, from, to, settlement)

namespace {

// The most that a tag and a length add to an item.
constexpr size_t kItemOverhead = 5;

template <class Part>
void Flush(Part& part, size_t& bytes, EncodedTile& tile) {
  tile.parts.push_back(part.SerializeAsString());
  part.Clear();
  bytes = 0;
}

EncodedTile CompactParts(std::span<const Instance> instances) {
  EncodedTile encoded;
  for (size_t first = 0; first < instances.size(); first += compact::kMaxInstances) {
    v1::VegetationPart part;
    part.set_packed_instances(compact::WriteInstances(
        instances.subspan(first, std::min(compact::kMaxInstances, instances.size() - first))));
    encoded.parts.push_back(part.SerializeAsString());
  }
  return encoded;
}

// Returns its size as it is sent.
size_t AddDetourPiece(std::string_view piece, v1::Encoding encoding, v1::NavPart& part) {
  if (encoding == v1::ENCODING_PACKED) return (*part.add_packed_detour_tiles() = PackBytes(piece)).size();
  if (encoding == v1::ENCODING_COMPACT)
    return (*part.add_packed_detour_tiles() = compact::Gzip({&piece, 1}, compact::Repeats::kAnywhere)).size();
  return (*part.add_detour_tiles() = piece).size();
}

}  // namespace

EncodedTile EncodeParts(const VegetationTile& tile, v1::Encoding encoding) {
  if (encoding == v1::ENCODING_COMPACT && !tile.instances.empty()) return CompactParts(tile.instances);
  EncodedTile encoded;
  v1::VegetationPart part;
  size_t bytes = 0;
  for (const Instance& instance : tile.instances) {
    if (bytes > kPartPayloadBytes) Flush(part, bytes, encoded);
    v1::Instance& sent = *part.add_instances();
    Copy(instance, sent);
    bytes += sent.ByteSizeLong() + kItemOverhead;
  }
  Flush(part, bytes, encoded);
  return encoded;
}

absl::StatusOr<VegetationTile> DecodeParts(Parts<v1::VegetationPart> parts, const TileAddress& /*address*/) {
  VegetationTile tile;
  for (const v1::VegetationPart* part : parts) {
    Copy(part->instances(), tile.instances);
    if (!part->packed_instances().empty())
      TERRANE_RETURN_IF_ERROR(compact::ReadInstances(part->packed_instances(), tile.instances));
  }
  return tile;
}

EncodedTile EncodeParts(const FeaturesTile& tile, v1::Encoding /*encoding*/) {
  EncodedTile encoded;
  v1::FeaturesPart part;
  size_t bytes = 0;
  // The longest line has under 40,000 points, and so fits in one part.
  for (const TileFeature& feature : tile.features) {
    auto sent = CopyAs<v1::Feature>(feature);
    const size_t size = sent.ByteSizeLong() + kItemOverhead;
    if (bytes > 0 && bytes + size > kPartPayloadBytes) Flush(part, bytes, encoded);
    *part.add_features() = std::move(sent);
    bytes += size;
  }
  Flush(part, bytes, encoded);
  return encoded;
}

absl::StatusOr<FeaturesTile> DecodeParts(Parts<v1::FeaturesPart> parts, const TileAddress& /*address*/) {
  FeaturesTile tile;
  for (const v1::FeaturesPart* part : parts) Copy(part->features(), tile.features);
  for (const TileFeature& feature : tile.features) {
    if (feature.line.size() % 3 != 0 || feature.slabs.size() % 12 != 0)
      return absl::DataLossError("a feature's line or slabs are cut short");
  }
  return tile;
}

EncodedTile EncodeParts(const NavTile& tile, v1::Encoding encoding) {
  EncodedTile encoded;
  v1::NavPart part;
  size_t bytes = 0;
  for (std::string_view rest : tile.detour_tiles) {
    if (bytes > 0 && bytes + rest.size() > kPartPayloadBytes) Flush(part, bytes, encoded);
    while (true) {
      const std::string_view piece = rest.substr(0, kPartPayloadBytes);
      rest.remove_prefix(piece.size());
      bytes += AddDetourPiece(piece, encoding, part) + kItemOverhead;
      if (rest.empty()) break;
      part.set_continues(true);
      Flush(part, bytes, encoded);
    }
  }
  Flush(part, bytes, encoded);
  return encoded;
}

absl::StatusOr<NavTile> DecodeParts(Parts<v1::NavPart> parts, const TileAddress& /*address*/) {
  NavTile tile;
  bool cut = false;
  const auto add = [&](const std::string& piece) {
    if (!std::exchange(cut, false)) tile.detour_tiles.emplace_back();
    tile.detour_tiles.back() += piece;
  };
  for (const v1::NavPart* part : parts) {
    for (const std::string& piece : part->detour_tiles()) add(piece);
    for (const std::string& packed : part->packed_detour_tiles()) {
      TERRANE_ASSIGN_OR_RETURN(
          const std::string piece,
          (compact::IsGzip(packed) ? compact::Ungzip : UnpackBytes)(packed, kMaxPartBytes));
      add(piece);
    }
    cut = part->continues() && !tile.detour_tiles.empty();
  }
  if (cut) return absl::DataLossError("a nav tile's last part is missing");
  return tile;
}

}  // namespace terrane
