// Paths, walkable places and sites as their messages, both ways.
#pragma once

#include "core/tile/ways.h"
#include "proto/codec/world_codec.h"
#include "terrane/v1/site_service.pb.h"

namespace terrane {

inline void Copy(const PathEnd& from, v1::PathEnd& to) {
  to.set_x(from.at.x);
  to.set_z(from.at.z);
  if (from.y) to.set_y(*from.y);
}

inline void Copy(const v1::PathEnd& from, PathEnd& to) {
  to = {{from.x(), from.z()}, from.has_y() ? std::optional(from.y()) : std::nullopt};
}

// A PathPoint is a std::array, so only its message's namespace is searched for these.
namespace v1 {

inline void Copy(const terrane::PathPoint& from, PathPoint& to) {
  to.set_x(from[0]);
  to.set_y(from[1]);
  to.set_z(from[2]);
}

inline void Copy(const PathPoint& from, terrane::PathPoint& to) { to = {from.x(), from.y(), from.z()}; }

}  // namespace v1

TERRANE_SAME_FIELDS(PathQuery, v1::PathQuery, from, to, detail_distance, max_tiles)
TERRANE_SAME_FIELDS(NavPath, v1::Path, outcome, points, route, doubtful)
TERRANE_SAME_FIELDS(NavPath, v1::FindPathResponse, outcome, points, route, doubtful)
TERRANE_SAME_FIELDS(NavPaths, v1::FindPathsResponse, paths)
TERRANE_SAME_FIELDS(Walkable, v1::Walkable, point)
TERRANE_SAME_FIELDS(WalkablePlaces, v1::FindWalkableResponse, places)
TERRANE_SAME_FIELDS(RandomPointsQuery, v1::FindRandomPointsRequest, from, within, count, seed)
TERRANE_SAME_FIELDS(PathPoints, v1::FindRandomPointsResponse, points)
TERRANE_SAME_FIELDS(SiteQuery, v1::FindSitesRequest, mask, near, within, count, spacing, least_score, seed,
                    reachable_from, agent)
TERRANE_SAME_FIELDS(FoundSite, v1::Site, x, y, z, score)
TERRANE_SAME_FIELDS(FoundSites, v1::FindSitesResponse, sites, limit_reached, start_blocked)

}  // namespace terrane
