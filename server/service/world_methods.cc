#include <fmt/core.h>
#include <google/protobuf/io/coded_stream.h>

#include <algorithm>
#include <map>

#include "absl/strings/escaping.h"
#include "core/tile/place.h"
#include "core/tile/queries.h"
#include "proto/codec/parts.h"
#include "proto/codec/world_codec.h"
#include "server/service/access_rules.h"
#include "server/service/methods.h"

namespace terrane {
namespace {

v1::World Describe(const Snapshot& snapshot) {
  v1::World world = ToProto(snapshot.world->info);
  *world.mutable_revision() = RevisionOf(snapshot);
  return world;
}

// gRPC's clients take no larger message unless they are told to.
constexpr size_t kWholeListBytes = size_t{4} << 20;
constexpr size_t kWorldPageBytes = size_t{1} << 20;

// Pages hold the default world and then the others by name, which no new or deleted world can shift.
struct WorldCursor {
  std::string first;  // The default world when the first page was made. Empty until then.
  std::string last;

  std::string ToToken() const { return absl::WebSafeBase64Escape(first + "/" + last); }

  static absl::StatusOr<WorldCursor> FromToken(const std::string& token) {
    if (token.empty()) return WorldCursor{};
    std::string text;
    const size_t slash = absl::WebSafeBase64Unescape(token, &text) ? text.find('/') : std::string::npos;
    if (slash == 0 || slash == std::string::npos)
      return absl::InvalidArgumentError("page_token is not the next_page_token of a ListWorlds reply");
    return WorldCursor{text.substr(0, slash), text.substr(slash + 1)};
  }
};

// As an item of a list, with its tag and length.
size_t ListedBytes(const v1::World& world) {
  const size_t bytes = world.ByteSizeLong();
  return 1 + google::protobuf::io::CodedOutputStream::VarintSize64(bytes) + bytes;
}

absl::StatusOr<v1::ListWorldsResponse> WholeList(const Caller& caller, const std::vector<Snapshot>& worlds) {
  v1::ListWorldsResponse response;
  size_t bytes = 0;
  for (const Snapshot& snapshot : worlds) {
    bytes += ListedBytes(*response.add_worlds() = Describe(AsSeenBy(caller, snapshot)));
    if (bytes > kWholeListBytes) {
      return absl::ResourceExhaustedError(
          fmt::format("{} worlds do not fit in one reply of 4 MB; set page_size and follow next_page_token, "
                      "or upgrade the client",
                      worlds.size()));
    }
  }
  return response;
}

v1::ListWorldsResponse PageOfList(const Caller& caller, const std::vector<Snapshot>& worlds,
                                  WorldCursor cursor, size_t page_size) {
  const auto name = [&worlds](size_t index) -> const std::string& { return worlds[index].world->info.name; };
  const bool first_page = cursor.first.empty() && !worlds.empty();
  if (first_page) cursor.first = name(0);
  std::vector<size_t> left;
  for (size_t i = 0; i < worlds.size(); ++i) {
    if (name(i) != cursor.first && name(i) > cursor.last) left.push_back(i);
  }
  std::ranges::sort(left, {}, name);
  if (first_page) left.insert(left.begin(), 0);

  std::map<size_t, v1::World> page;  // Within a page, the order is that of the whole list.
  for (size_t bytes = 0; page.size() < std::min(page_size, left.size());) {
    const size_t index = left[page.size()];
    v1::World world = Describe(AsSeenBy(caller, worlds[index]));
    bytes += ListedBytes(world);
    if (bytes > kWorldPageBytes && !page.empty()) break;
    page[index] = std::move(world);
    if (name(index) != cursor.first) cursor.last = name(index);
  }
  v1::ListWorldsResponse response;
  for (auto& [index, world] : page) *response.add_worlds() = std::move(world);
  if (page.size() < left.size()) response.set_next_page_token(cursor.ToToken());
  return response;
}

absl::StatusOr<v1::ListWorldsResponse> ListWorlds(Service& service, const RequestContext& context,
                                                  const v1::ListWorldsRequest& request) {
  TERRANE_ASSIGN_OR_RETURN(WorldCursor cursor, WorldCursor::FromToken(request.page_token()));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<Snapshot> all, service.worlds().List());
  const std::vector<Snapshot> worlds = ReadableWorlds(context.caller, all);
  if (request.page_size() == 0 && request.page_token().empty()) return WholeList(context.caller, worlds);
  return PageOfList(context.caller, worlds, std::move(cursor),
                    request.page_size() > 0 ? request.page_size() : worlds.size());
}

absl::StatusOr<v1::GetWorldResponse> GetWorld(Service& service, const RequestContext& context,
                                              const v1::GetWorldRequest& request) {
  TERRANE_ASSIGN_OR_RETURN(const Snapshot snapshot,
                           ReadSnapshot(service, context.caller, request.world(), request.revision()));
  v1::GetWorldResponse response;
  *response.mutable_world() = Describe(snapshot);
  v1::Limits& limits = *response.mutable_limits();
  limits.set_max_lod(kMaxLod);
  limits.set_max_probe_points(kMaxProbePoints);
  limits.set_max_rays(kMaxRays);
  limits.set_max_ray_cells(kMaxRayCells);
  limits.set_max_find_queries(kMaxFindQueries);
  limits.set_max_found(kMaxFound);
  limits.set_world_span_cells(kWorldSpanCells);
  limits.set_max_tiles_per_request(kMaxTilesPerRequest);
  limits.set_max_request_bytes(kMaxRequestBytes);
  limits.set_max_part_bytes(kMaxPartBytes);
  limits.set_max_stream_bytes(kMaxStreamBytes);
  limits.set_client_rate(service.gatekeeper().limits().rate);
  limits.set_client_calls(service.gatekeeper().limits().calls);
  limits.set_client_streams(service.gatekeeper().limits().streams);
  return response;
}

}  // namespace

std::vector<Method> WorldMethods() {
  return {
      ImmediateMethod("/terrane.v1.WorldService/ListWorlds", ListWorlds),
      ImmediateMethod("/terrane.v1.WorldService/GetWorld", GetWorld),
  };
}

}  // namespace terrane
