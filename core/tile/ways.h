// Questions about where an agent can go, and about good places. navigation_service.proto and
// site_service.proto explain the fields.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/tile/nav_tile.h"

namespace terrane {

// In one call.
inline constexpr size_t kMaxPaths = 256;
inline constexpr size_t kMaxWalkablePlaces = 256;
inline constexpr int kMaxRandomPoints = 4096;
inline constexpr int kMaxSites = 1024;

struct PathQuery {
  PathEnd from;
  PathEnd to;
  double detail_distance = 0;
  int max_tiles = 0;
};

// x, y and z in world metres.
using PathPoint = std::array<double, 3>;

struct Walkable {
  std::optional<PathPoint> point;
};

struct NavPaths {
  std::vector<NavPath> paths;
};

struct WalkablePlaces {
  std::vector<Walkable> places;
};

struct PathPoints {
  std::vector<PathPoint> points;
};

struct RandomPointsQuery {
  PathEnd from;
  double within = 0;
  int count = 1;
  uint64_t seed = 0;
};

struct SiteQuery {
  std::string mask;
  Point near;
  double within = 0;
  int count = 1;
  double spacing = 0;
  float least_score = 0;
  uint64_t seed = 0;
  std::optional<PathEnd> reachable_from;
  std::string agent;
};

struct FoundSite {
  double x = 0;
  double y = 0;
  double z = 0;
  float score = 0;
};

struct FoundSites {
  std::vector<FoundSite> sites;
  bool limit_reached = false;
  bool start_blocked = false;
};

inline size_t ByteSize(const Walkable&) { return 0; }
inline size_t ByteSize(const WalkablePlaces& all) { return all.places.size() * sizeof(Walkable); }
inline size_t ByteSize(const PathPoints& all) { return all.points.size() * sizeof(PathPoint); }
inline size_t ByteSize(const NavPaths& all) {
  size_t bytes = 0;
  for (const NavPath& path : all.paths) bytes += sizeof(path) + ByteSize(path);
  return bytes;
}
inline size_t ByteSize(const FoundSites& found) { return found.sites.size() * sizeof(FoundSite); }

}  // namespace terrane
