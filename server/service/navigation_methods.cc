// The calls that search for ways and sites.
#include <algorithm>

#include "core/pipeline/nav_steps.h"
#include "core/pipeline/site_steps.h"
#include "proto/codec/way_codec.h"
#include "server/service/step_reply.h"

namespace terrane {
namespace {

// A call about more metres than this can bake for seconds.
constexpr double kLongWay = 2048;

// The same method, but a request that covers a long way runs as bulk work, which keeps no player waiting.
template <class Request>
Method BulkWhenLong(Method method, double (*metres)(const Request&)) {
  method.start = [start = std::move(method.start), metres](Service& service, RequestContext context,
                                                           google::protobuf::Message& request) {
    if (metres(static_cast<const Request&>(request)) > kLongWay) context.priority.lane = Lane::kBulk;
    return start(service, context, request);
  };
  return method;
}

template <class Query>
double PathMetres(const Query& query) {
  const double apart = Length(query.to().x() - query.from().x(), query.to().z() - query.from().z());
  return query.detail_distance() > 0 ? std::min(apart, query.detail_distance()) : apart;
}

double PathsMetres(const v1::FindPathsRequest& request) {
  double longest = 0;
  for (const v1::PathQuery& query : request.paths()) longest = std::max(longest, PathMetres(query));
  return longest;
}

// It bakes the whole circle.
double RandomPointsMetres(const v1::FindRandomPointsRequest& request) { return 4 * request.within(); }

double SitesMetres(const v1::FindSitesRequest& request) {
  const v1::PathEnd& from = request.reachable_from();
  const double way = Length(from.x() - request.near().x(), from.z() - request.near().z());
  return request.within() + (request.has_reachable_from() ? way : 0);
}

absl::StatusOr<Step<NavPath>> PlanPath(const WorldPtr& world, const v1::FindPathRequest& request) {
  PathQuery query{CopyAs<Point>(request.from()), CopyAs<Point>(request.to()), request.detail_distance(),
                  request.max_tiles()};
  if (request.has_from_y()) query.from.y = request.from_y();
  if (request.has_to_y()) query.to.y = request.to_y();
  return FindPathStep(world, query, request.agent());
}

v1::FindPathResponse PathResponse(const NavPath& path) {
  auto response = CopyAs<v1::FindPathResponse>(path);
  response.set_complete(path.outcome == NavPath::Outcome::kComplete);
  return response;
}

absl::StatusOr<Step<NavPaths>> PlanPaths(const WorldPtr& world, const v1::FindPathsRequest& request) {
  return FindPathsStep(world, CopyAs<std::vector<PathQuery>>(request.paths()), request.agent());
}

absl::StatusOr<Step<WalkablePlaces>> PlanWalkable(const WorldPtr& world,
                                                  const v1::FindWalkableRequest& request) {
  return FindWalkableStep(world, CopyAs<std::vector<PathEnd>>(request.places()), request.within(),
                          request.agent());
}

absl::StatusOr<Step<PathPoints>> PlanRandomPoints(const WorldPtr& world,
                                                  const v1::FindRandomPointsRequest& request) {
  return RandomPointsStep(world, CopyAs<RandomPointsQuery>(request), request.agent());
}

absl::StatusOr<Step<FoundSites>> PlanSites(const WorldPtr& world, const v1::FindSitesRequest& request) {
  return FindSitesStep(world, CopyAs<SiteQuery>(request));
}

}  // namespace

std::vector<Method> NavigationMethods() {
  const std::string service = "/terrane.v1.NavigationService/";
  return {
      BulkWhenLong(StepMethod(service + "FindPath", PlanPath, PathResponse), PathMetres<v1::FindPathRequest>),
      BulkWhenLong(StepMethod(service + "FindPaths", PlanPaths, CopyAs<v1::FindPathsResponse, NavPaths>),
                   PathsMetres),
      StepMethod(service + "FindWalkable", PlanWalkable, CopyAs<v1::FindWalkableResponse, WalkablePlaces>),
      BulkWhenLong(StepMethod(service + "FindRandomPoints", PlanRandomPoints,
                              CopyAs<v1::FindRandomPointsResponse, PathPoints>),
                   RandomPointsMetres),
      BulkWhenLong(StepMethod("/terrane.v1.SiteService/FindSites", PlanSites,
                              CopyAs<v1::FindSitesResponse, FoundSites>),
                   SitesMetres)};
}

}  // namespace terrane
