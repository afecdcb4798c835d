#include <fmt/core.h>

#include "core/pipeline/explain_steps.h"
#include "core/pipeline/find_steps.h"
#include "core/pipeline/ray_steps.h"
#include "proto/codec/query_codec.h"
#include "server/service/step_reply.h"

namespace terrane {
namespace {

absl::StatusOr<Step<RayHits>> PlanRays(const WorldPtr& world, const v1::CastRaysRequest& request) {
  return CastRaysStep(world, CopyAs<std::vector<Ray>>(request.rays()));
}

absl::Status CheckKinds(std::string_view field, const google::protobuf::RepeatedField<int>& kinds, int most) {
  for (const int kind : kinds) {
    if (kind < 1 || kind > most)
      return absl::InvalidArgumentError(fmt::format("{} has {}; allowed: 1 to {}", field, kind, most));
  }
  return absl::OkStatus();
}

absl::StatusOr<Step<FindResults>> PlanFind(const WorldPtr& world, const v1::FindRequest& request) {
  for (const v1::FindQuery& query : request.queries()) {
    TERRANE_RETURN_IF_ERROR(CheckKinds("kinds", query.kinds(), v1::SpeciesKind_MAX));
    TERRANE_RETURN_IF_ERROR(CheckKinds("features", query.features(), v1::FeatureKind_MAX));
  }
  return FindStep(world, CopyAs<std::vector<FindQuery>>(request.queries()));
}

absl::StatusOr<Step<Explanations>> PlanExplain(const WorldPtr& world, const v1::ExplainRequest& request) {
  return ExplainStep(world, CopyAs<std::vector<ExplainQuery>>(request.queries()));
}

}  // namespace

std::vector<Method> QueryMethods() {
  return {
      StepMethod("/terrane.v1.QueryService/CastRays", PlanRays, CopyAs<v1::CastRaysResponse, RayHits>),
      StepMethod("/terrane.v1.QueryService/Find", PlanFind, CopyAs<v1::FindResponse, FindResults>),
      StepMethod("/terrane.v1.QueryService/Explain", PlanExplain, CopyAs<v1::ExplainResponse, Explanations>)};
}

}  // namespace terrane
