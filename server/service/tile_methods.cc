#include <fmt/core.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "proto/codec/world_codec.h"
#include "server/service/methods.h"
#include "server/service/tile_stream.h"
#include "server/tiles/tile_kinds.h"

namespace terrane {
namespace {

absl::StatusOr<ReplyStreamPtr> Start(Service& service, const RequestContext& given,
                                     v1::GetTilesRequest request, TileCall call) {
  if (request.tiles_size() > kMaxTilesPerRequest) {
    return absl::InvalidArgumentError(
        fmt::format("the request has {} tiles; the limit is {}", request.tiles_size(), kMaxTilesPerRequest));
  }
  if (!v1::Encoding_IsValid(request.encoding())) {
    return absl::InvalidArgumentError(fmt::format("encoding is {}; allowed: ENCODING_PLAIN, ENCODING_PACKED",
                                                  static_cast<int>(request.encoding())));
  }
  TERRANE_ASSIGN_OR_RETURN(RequestContext context, WithPriority(given, request.priority()));
  TERRANE_ASSIGN_OR_RETURN(Snapshot snapshot,
                           ReadSnapshot(service, context.caller, request.world(), request.revision()));
  return StreamTiles(service, std::move(context), std::move(snapshot), std::move(request), call);
}

absl::StatusOr<ReplyStreamPtr> GetTiles(Service& service, const RequestContext& context,
                                        v1::GetTilesRequest request) {
  return Start(service, context, std::move(request), TileCall::kBatch);
}

// A request for one tile has the field numbers of GetTilesRequest and TileQuery, so it parses as both.
absl::StatusOr<ReplyStreamPtr> GetTile(v1::TileKind kind, Service& service, const RequestContext& context,
                                       std::string_view bytes) {
  TERRANE_ASSIGN_OR_RETURN(v1::GetTilesRequest request, ParseRequest<v1::GetTilesRequest>(bytes));
  TERRANE_ASSIGN_OR_RETURN(v1::TileQuery query, ParseRequest<v1::TileQuery>(bytes));
  query.set_kind(kind);
  request.clear_tiles();
  *request.add_tiles() = std::move(query);
  return Start(service, context, std::move(request), TileCall::kSingle);
}

std::string PathFor(v1::TileKind kind) {
  std::string name;
  for (std::string word : std::vector<std::string>(absl::StrSplit(KindName(kind), '_'))) {
    word[0] = absl::ascii_toupper(word[0]);
    name += word;
  }
  return fmt::format("/terrane.v1.TileService/Get{}Tile", name);
}

}  // namespace

std::vector<Method> TileMethods() {
  std::vector<Method> methods = {StreamingMethod("/terrane.v1.TileService/GetTiles", GetTiles)};
  for (const TileKind& kind : TileKinds()) {
    methods.push_back({PathFor(kind.kind), std::bind_front(GetTile, kind.kind)});
  }
  return methods;
}

}  // namespace terrane
