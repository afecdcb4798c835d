#include <fmt/core.h>

#include <utility>
#include <vector>

#include "core/tile/tile_kinds.h"
#include "server/service/methods.h"
#include "server/service/tile_stream.h"

namespace terrane {
namespace {

absl::StatusOr<ReplyStreamPtr> StartTiles(TileCall call, Service& service, const RequestContext& given,
                                          v1::GetTilesRequest request) {
  if (request.tiles_size() > kMaxTilesPerRequest) {
    return absl::InvalidArgumentError(
        fmt::format("the request has {} tiles; the limit is {}", request.tiles_size(), kMaxTilesPerRequest));
  }
  if (!v1::Encoding_IsValid(request.encoding())) {
    return absl::InvalidArgumentError(
        fmt::format("encoding is {}; allowed: ENCODING_PLAIN, ENCODING_PACKED, ENCODING_COMPACT",
                    static_cast<int>(request.encoding())));
  }
  TERRANE_ASSIGN_OR_RETURN(RequestContext context, WithPriority(given, request.priority()));
  TERRANE_ASSIGN_OR_RETURN(Snapshot snapshot,
                           ReadSnapshot(service, context.caller, request.world(), request.revision()));
  return StreamTiles(service, std::move(context), std::move(snapshot), std::move(request), call);
}

absl::StatusOr<ReplyStreamPtr> GetTiles(Service& service, const RequestContext& context,
                                        v1::GetTilesRequest request) {
  return StartTiles(TileCall::kBatch, service, context, std::move(request));
}

// The rest of a request for one tile: the options that its kind has of TileQuery's.
template <class Request>
void CopyOptions(const Request& from, v1::TileQuery& to) {
  if constexpr (requires { from.mask(); }) to.set_mask(from.mask());
  if constexpr (requires { from.agent(); }) to.set_agent(from.agent());
  if constexpr (requires { from.origin(); }) *to.mutable_origin() = from.origin();
  if constexpr (requires { from.mesh(); }) *to.mutable_mesh() = from.mesh();
  if constexpr (requires { from.max_error(); }) to.set_max_error(from.max_error());
  if constexpr (requires { from.profile(); }) to.set_profile(from.profile());
  if constexpr (requires { from.cover(); }) to.set_cover(from.cover());
  if constexpr (requires { from.control_map(); }) to.set_control_map(from.control_map());
  if constexpr (requires { from.season(); }) to.set_season(from.season());
  if constexpr (requires { from.species(); }) *to.mutable_species() = from.species();
}

template <v1::TileKind kKind, class Request>
absl::StatusOr<ReplyStreamPtr> GetTile(Service& service, const RequestContext& context, Request one) {
  v1::GetTilesRequest request;
  request.set_world(one.world());
  if (one.has_revision()) *request.mutable_revision() = one.revision();
  request.set_encoding(one.encoding());
  request.set_priority(one.priority());
  v1::TileQuery& query = *request.add_tiles();
  query.set_kind(kKind);
  *query.mutable_address() = one.address();
  query.set_unless_key(one.unless_key());
  CopyOptions(one, query);
  return StartTiles(TileCall::kSingle, service, context, std::move(request));
}

}  // namespace

std::vector<Method> TileMethods() {
#define TERRANE_TILE_METHOD(Name, name, NAME, ...)            \
  StreamingMethod("/terrane.v1.TileService/Get" #Name "Tile", \
                  GetTile<v1::TILE_KIND_##NAME, v1::Get##Name##TileRequest>),
  return {StreamingMethod("/terrane.v1.TileService/GetTiles", GetTiles),
          TERRANE_TILE_KINDS(TERRANE_TILE_METHOD)};
}

}  // namespace terrane
