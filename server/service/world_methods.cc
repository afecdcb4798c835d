#include "core/tile/place.h"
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

absl::StatusOr<v1::ListWorldsResponse> ListWorlds(Service& service, const RequestContext& context,
                                                  const v1::ListWorldsRequest& /*request*/) {
  TERRANE_ASSIGN_OR_RETURN(const std::vector<Snapshot> snapshots, service.worlds().List());
  v1::ListWorldsResponse response;
  for (const Snapshot& snapshot : ReadableWorlds(context.caller, snapshots))
    *response.add_worlds() = Describe(AsSeenBy(context.caller, snapshot));
  return response;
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
