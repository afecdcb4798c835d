#include "proto/codec/tile_codec.h"

#include <iterator>
#include <vector>

#include "proto/codec/mesh_codec.h"
#include "proto/codec/world_codec.h"

namespace terrane {

#define TERRANE_CHECK_NUMBER(Name, name, NAME, number, ...) \
  static_assert(v1::TILE_KIND_##NAME == (number), #name " has another number in tiles.proto");
TERRANE_TILE_KINDS(TERRANE_CHECK_NUMBER)
static_assert(std::size(kTileKinds) == v1::TileKind_MAX, "a kind in tiles.proto has no row in tile_kinds.h");

TERRANE_SAME_FIELDS(NavOrigin, v1::NavOrigin, x, z)
TERRANE_SAME_FIELDS(TileQuery, v1::TileQuery, kind, address, unless_key, mask, agent, origin, max_error,
                    profile, cover, control_map, season, species)

v1::TileQuery ToProto(const TileQuery& query) {
  auto sent = CopyAs<v1::TileQuery>(query);
  if (query.kind == TileKind::kMesh) *sent.mutable_mesh() = ToProto(query.mesh);
  return sent;
}

int PartField(v1::TileKind kind) {
#define TERRANE_FIELD(Name, ...) \
  case TileKind::k##Name:        \
    return v1::GetTilesResponse::k##Name##FieldNumber;
  switch (static_cast<TileKind>(kind)) { TERRANE_TILE_KINDS(TERRANE_FIELD) }
  return 0;
}

absl::StatusOr<TileData> DecodeTile(TileKind kind, const TileAddress& address,
                                    std::span<const v1::GetTilesResponse> messages) {
  const auto decode = [&]<class Part>(const Part& (v1::GetTilesResponse::*field)() const) {
    std::vector<const Part*> parts;
    parts.reserve(messages.size());
    for (const v1::GetTilesResponse& message : messages) parts.push_back(&(message.*field)());
    return absl::StatusOr<TileData>(DecodeParts(Parts<Part>(parts), address));
  };
#define TERRANE_DECODE(Name, name, ...) \
  case TileKind::k##Name:               \
    return decode(&v1::GetTilesResponse::name);
  switch (kind) { TERRANE_TILE_KINDS(TERRANE_DECODE) }
  return absl::DataLossError("the server sent an unknown kind of tile");
}

absl::StatusOr<TileData> DecodeTile(TileKind kind, const TileAddress& address, const EncodedTile& tile) {
  const auto* field =
      v1::GetTilesResponse::descriptor()->FindFieldByNumber(PartField(static_cast<v1::TileKind>(kind)));
  std::vector<v1::GetTilesResponse> messages;
  for (const std::string& part : tile.parts) {
    if (!v1::GetTilesResponse::GetReflection()
             ->MutableMessage(&messages.emplace_back(), field)
             ->ParseFromString(part))
      return absl::DataLossError("a cached tile is damaged");
  }
  return DecodeTile(kind, address, messages);
}

}  // namespace terrane
