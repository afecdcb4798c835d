#include "core/pipeline/nav_steps.h"
#include "proto/codec/world_codec.h"
#include "server/service/step_reply.h"
#include "terrane/v1/navigation_service.pb.h"

namespace terrane {
namespace {

absl::StatusOr<Step<NavPath>> PlanPath(const WorldPtr& world, const v1::FindPathRequest& request) {
  PathEnd from = CopyAs<Point>(request.from());
  PathEnd to = CopyAs<Point>(request.to());
  if (request.has_from_y()) from.y = request.from_y();
  if (request.has_to_y()) to.y = request.to_y();
  return FindPathStep(world, from, to, request.agent());
}

v1::FindPathResponse PathResponse(const NavPath& path) {
  v1::FindPathResponse response;
  response.set_complete(path.outcome == NavPath::Outcome::kComplete);
  response.set_outcome(static_cast<v1::PathOutcome>(path.outcome));
  for (const auto& [x, y, z] : path.points) {
    v1::PathPoint& point = *response.add_points();
    point.set_x(x);
    point.set_y(y);
    point.set_z(z);
  }
  return response;
}

}  // namespace

std::vector<Method> NavigationMethods() {
  return {StepMethod("/terrane.v1.NavigationService/FindPath", PlanPath, PathResponse)};
}

}  // namespace terrane
