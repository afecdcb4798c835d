// A game's questions, and their answers. query_service.proto explains the fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/tile/address.h"
#include "core/tile/features_tile.h"
#include "core/tile/place.h"
#include "core/tile/world_info.h"

namespace terrane {

inline constexpr size_t kMaxRays = 16384;
inline constexpr int kMaxRayCells = 16384;
inline constexpr size_t kMaxFindQueries = 1024;
inline constexpr size_t kMaxFound = 20000;
inline constexpr size_t kMaxExplainQueries = 512;

// In world metres.
struct Position {
  double x = 0;
  double y = 0;
  double z = 0;

  friend constexpr bool operator==(const Position&, const Position&) = default;
};

struct Ray {
  Position from;
  Position to;
  bool water = false;
  bool ground_only = false;
  uint64_t ignore = 0;
};

// Numbered as in query_service.proto and terrane.h.
enum class HitKind { kNone, kGround, kWater, kInstance, kObstacle, kPlatform, kBridge };

struct RayHit {
  HitKind what = HitKind::kNone;
  Position point;
  double distance = 0;
  Vector normal;
  std::optional<int> surface;
  uint64_t id = 0;
  std::optional<int> species;

  // Whether the ray's ends are in sight of each other.
  bool clear() const { return what == HitKind::kNone; }
};

struct RayHits {
  std::vector<RayHit> hits;
};

struct FindQuery {
  std::vector<std::string> species;
  std::vector<SpeciesKind> kinds;
  std::vector<FeatureKind> features;
  std::optional<Point> near;
  double within = 0;
  std::optional<Box> area;
  uint32_t count = 0;
};

struct Found {
  uint64_t id = 0;
  std::optional<int> species;
  FeatureKind feature{};  // Only if it has no species.
  std::string name;
  double x = 0;
  double y = 0;
  double z = 0;
  double distance = 0;
  float yaw = 0;
  float scale = 0;
  float tilt_x = 0;
  float tilt_z = 0;
  uint32_t variant = 0;
  float tint = 0;
  std::string type;  // For a settlement: the name of its table.
};

struct FindResult {
  std::vector<Found> found;
  bool truncated = false;
};

struct FindResults {
  std::vector<FindResult> results;
};

struct ExplainQuery {
  std::string species;
  std::string surface;
  Point at;
  std::optional<Box> area;
};

struct RuleOutcome {
  std::string rule;
  double before = 0;
  double after = 0;
  std::optional<double> value;
};

struct Explanation {
  double asked = 0;
  double got = 0;
  std::vector<RuleOutcome> rules;
};

struct Explanations {
  std::vector<Explanation> explanations;
};

inline size_t ByteSize(const RayHits& all) { return sizeof(RayHit) * all.hits.size(); }
inline size_t ByteSize(const FindResult& result) { return sizeof(Found) * result.found.capacity(); }
inline size_t ByteSize(const Explanation& one) { return sizeof(RuleOutcome) * one.rules.size(); }
inline size_t ByteSize(const FindResults& all) {
  size_t bytes = 0;
  for (const FindResult& result : all.results) bytes += sizeof(result) + ByteSize(result);
  return bytes;
}
inline size_t ByteSize(const Explanations& all) {
  size_t bytes = 0;
  for (const Explanation& one : all.explanations) bytes += sizeof(one) + ByteSize(one);
  return bytes;
}

}  // namespace terrane
