// A link is the agreement of two neighbouring hubs on where a road crosses the border between them. It comes
// from a route over rough land, which also guides each of them to that place.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/settlement/router.h"
#include "core/settlement/sites.h"

namespace terrane::settle {

// A road runs straight for this many metres on each side of a gate.
inline constexpr double kGateStub = 40;
// Metres around a gate, or a settlement's centre, that roads to other places keep out of.
inline constexpr double kKeptClear = 64;

struct Link {
  uint64_t id = 0;
  RoadKind kind = RoadKind::kNone;  // None if there is no way, or a drawn road serves.
  Waypoint gate;
  // The rest is from the hub with the lesser id to the other.
  Point heading;
  std::vector<Point> before;  // The route up to the gate,
  std::vector<Point> after;   // and on from it.
};
size_t ByteSize(const Link& link);

// Whether two hubs might be linked. `hubs` holds all that are within `reach` of either one of them.
bool AreNeighbours(const Country& country, const Site& a, const Site& b, std::span<const Site> hubs);

// The same from either end. Null if the context is stopped. REQUIRES: they are neighbours.
std::shared_ptr<const Link> LinkBetween(const CountryPtr& country, const Site& a, const Site& b,
                                        StepContext& context);
// The same without its gate, so it reads only rough land. The few that have no room for a gate are not built.
std::shared_ptr<const Link> RoughLinkBetween(const CountryPtr& country, const Site& a, const Site& b,
                                             StepContext& context);

}  // namespace terrane::settle
