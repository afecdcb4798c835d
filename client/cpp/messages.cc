#include "client/cpp/messages.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/status_macros.h"
#include "proto/codec/mesh_codec.h"
#include "proto/codec/parts.h"
#include "proto/codec/world_codec.h"

namespace terrane::client {
namespace {

using Response = v1::GetTilesResponse;

template <class Part, const Part& (Response::*kPart)() const>
absl::StatusOr<TileData> Decode(std::span<const Response> messages, const TileAddress& address) {
  std::vector<const Part*> parts;
  parts.reserve(messages.size());
  for (const Response& message : messages) parts.push_back(&(message.*kPart)());
  TERRANE_ASSIGN_OR_RETURN(auto tile, DecodeParts(Parts<Part>(parts), address));
  return TileData(std::move(tile));
}

struct Decoder {
  TileKind kind;
  absl::StatusOr<TileData> (*decode)(std::span<const Response>, const TileAddress&);
};

constexpr auto kDecoders = std::to_array<Decoder>({
    {TileKind::kHeight, Decode<v1::HeightPart, &Response::height>},
    {TileKind::kSplat, Decode<v1::SplatPart, &Response::splat>},
    {TileKind::kVegetation, Decode<v1::VegetationPart, &Response::vegetation>},
    {TileKind::kWater, Decode<v1::WaterPart, &Response::water>},
    {TileKind::kMask, Decode<v1::MaskPart, &Response::mask>},
    {TileKind::kNav, Decode<v1::NavPart, &Response::nav>},
    {TileKind::kMesh, Decode<v1::MeshPart, &Response::mesh>},
    {TileKind::kCollision, Decode<v1::GeometryPart, &Response::collision>},
    {TileKind::kNavGeometry, Decode<v1::GeometryPart, &Response::nav_geometry>},
    {TileKind::kCover, Decode<v1::MaskPart, &Response::cover>},
    {TileKind::kControl, Decode<v1::ImagePart, &Response::control>},
    {TileKind::kColor, Decode<v1::ImagePart, &Response::color>},
});

}  // namespace

Revision Read(const v1::Revision& message) { return {message.number(), message.hash()}; }

void Write(const Revision& revision, v1::Revision& message) {
  message.set_number(revision.number);
  message.set_hash(revision.hash);
}

v1::TileQuery ToProto(const TileQuery& query) {
  v1::TileQuery sent;
  sent.set_kind(static_cast<v1::TileKind>(query.kind));
  *sent.mutable_address() = terrane::ToProto(query.address);
  sent.set_unless_key(query.unless_key);
  sent.set_mask(query.mask);
  sent.set_agent(query.agent);
  sent.mutable_origin()->set_x(query.origin.x);
  sent.mutable_origin()->set_z(query.origin.z);
  if (query.kind == TileKind::kMesh) *sent.mutable_mesh() = terrane::ToProto(query.mesh);
  sent.set_max_error(query.max_error);
  sent.set_profile(query.profile);
  sent.set_cover(query.cover);
  sent.set_control_map(query.control_map);
  sent.set_season(static_cast<v1::Season>(query.season));
  return sent;
}

absl::StatusOr<WorldDescription> ToDescription(const v1::World& world) {
  TERRANE_ASSIGN_OR_RETURN(WorldInfo info, FromProto(world));
  return WorldDescription{std::move(info), Read(world.revision())};
}

absl::StatusOr<Tile> ToTile(std::span<const Response> messages) {
  const Response& first = messages.front();
  if (first.has_error()) {
    const auto code = static_cast<absl::StatusCode>(first.error().code());
    return absl::Status(code == absl::StatusCode::kOk ? absl::StatusCode::kUnknown : code,
                        first.error().message());
  }
  const v1::TileHeader& header = first.header();
  Tile tile = {.kind = static_cast<TileKind>(header.kind()),
               .address = FromProto(header.address()),
               .revision = Read(header.revision()),
               .key = header.key()};
  if (header.unchanged() || header.part_count() == 0) return tile;
  const auto* decoder = std::ranges::find(kDecoders, tile.kind, &Decoder::kind);
  if (decoder == kDecoders.end()) return absl::DataLossError("the server sent an unknown kind of tile");
  TERRANE_ASSIGN_OR_RETURN(tile.data, decoder->decode(messages, tile.address));
  return tile;
}

}  // namespace terrane::client
