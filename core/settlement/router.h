// The least-cost way over some land, by Dijkstra's search in sixteen directions.
//
// Each sample keeps the height at which the best road reaches it. That follows the ground as far as the grade
// allows, and the rest is paid for as a cutting or a bank. Their cost is capped by that of a tunnel or a
// viaduct. So every route can be built within the grade, and switchbacks come about where they are cheaper.
#pragma once

#include <functional>
#include <limits>
#include <vector>

#include "core/settlement/land.h"

namespace terrane::settle {

inline constexpr float kBarred = std::numeric_limits<float>::infinity();
// Metres by which a planned road clears the water under it.
inline constexpr float kPlannedClearance = 1.2f;

struct Waypoint {
  Point at;
  float height = 0;
};

struct RouteQuery {
  struct Goal {
    float height = 0;
    float cost = 0;  // Of going on from there.
  };

  // For each sample of the land: the cost of a metre on level, dry ground, or kBarred;
  Grid<float> toll;
  // and the goal that it belongs to, or -1.
  Grid<int> goal;
  std::vector<Goal> goals;
  Waypoint start;
  std::optional<Point> heading;  // At the start.
  float grade = 0;
  // On land too rough to show switchbacks, the road keeps to the ground, and a steep step counts as longer.
  bool rough = false;
  // Each sample also keeps the best roads that reach it higher and lower. That takes longer, but the cheapest
  // may be on a bank that it cannot get down from.
  bool thorough = false;
  // If set, the added cost of a step between two samples.
  std::function<float(size_t from, size_t to)> crossing;
};

struct FoundRoute {
  std::vector<Waypoint> points;  // At samples. Empty if there is no way.
  int goal = -1;
  float cost = 0;
};

FoundRoute FindRoute(const Land& land, const RoadRules& rules, const RouteQuery& query);

// A toll that varies gently, so that a road over a plain is not ruled along the lattice.
float WanderingToll(const Country& country, Point at);

}  // namespace terrane::settle
