#include "core/height/road_bridges.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

namespace terrane {
namespace {

constexpr float kDeckThickness = 0.4f;
// A deck goes on until the ground is within this many metres of it, but no further than this many segments.
constexpr float kFlush = 0.1f;
constexpr size_t kApproachSegments = 10;
// A longer bridge is cut into several, so that finding its ends takes bounded work.
constexpr size_t kBridgeSegments = 64;

class DeckFinder {
 public:
  DeckFinder(const RoadCourse& course, RoadGrade& grade, const FinishedLand& land)
      : course_(course), grade_(grade), land_(land) {}

  bool IsOverWater(size_t segment) {
    const Station& station = land_.water(segment);
    return station.depth > kFordDepth || (station.wet() && IsPlanned(segment));
  }

  // The deck's height, if it is off the ground there.
  std::optional<float> Aloft(size_t vertex) {
    const Span near = Span::Around(vertex, kApproachSegments, kApproachSegments, course_.segments());
    for (size_t i = vertex; i > near.first && IsShort(i); --i) {
      if (IsOverWater(i - 1)) return Wanted(vertex);
    }
    for (size_t i = vertex; i < near.last && IsShort(i); ++i) {
      if (IsOverWater(i)) return Wanted(vertex);
    }
    return std::nullopt;
  }

 private:
  bool IsPlanned(size_t segment) { return !course_.settings().causeway && grade_.Spans(segment); }
  bool IsShort(size_t vertex) { return Wanted(vertex) > land_.ground(vertex) + kFlush; }

  // The road's own level near water that it knew of. Other water came later, and has reshaped the ground.
  float Wanted(size_t vertex) {
    float height = kNoWater;
    const Span near = Span::Around(vertex, kApproachSegments, kApproachSegments - 1, course_.segments() - 1);
    for (size_t segment = near.first; segment <= near.last; ++segment) {
      if (!IsOverWater(segment)) continue;
      const auto metres =
          static_cast<float>(std::max({course_.Along(segment) - course_.Along(vertex),
                                       course_.Along(vertex) - course_.Along(segment + 1), 0.0}));
      const float clear = land_.water(segment).water + kDeckClearance - kEasingGrade * metres;
      const float level = IsPlanned(segment) ? grade_.Level(vertex) - course_.settings().depth : clear;
      height = Max(height, metres == 0 ? Max(level, clear) : level);
    }
    return height;
  }

  const RoadCourse& course_;
  RoadGrade& grade_;
  const FinishedLand& land_;
};

bool IsWithinWhere(const Feature& road, size_t segment, double cell_size, StepContext& context) {
  if (!road.where) return true;
  const Point from = road.line->vertices()[segment];
  const Point to = road.line->vertices()[segment + 1];
  const Rect middle{FloorToInt((from.x + to.x) / 2 / cell_size + 0.5),
                    FloorToInt((from.z + to.z) / 2 / cell_size + 0.5), 1, 1};
  return road.where({middle, 0, cell_size}, context)[0] >= 0.5f;
}

}  // namespace

std::optional<DeckTops> DeckOf(const RoadCourse& course, RoadGrade& grade, const FinishedLand& land,
                               size_t segment) {
  const Span near = Span::Around(segment, kApproachSegments, kApproachSegments, course.segments() - 1);
  DeckFinder finder(course, grade, land);
  bool near_water = false;
  for (size_t i = near.first; i <= near.last; ++i) near_water = finder.IsOverWater(i) || near_water;
  if (!near_water) return std::nullopt;
  const std::optional<float> from = finder.Aloft(segment);
  const std::optional<float> to = finder.Aloft(segment + 1);
  if (!from && !to && !finder.IsOverWater(segment)) return std::nullopt;
  return DeckTops{from ? *from : land.ground(segment), to ? *to : land.ground(segment + 1)};
}

Features BridgesNear(const Feature& road, const DeckLookup& decks, const Box& box, double cell_size,
                     StepContext& context) {
  const std::vector<Point>& vertices = road.line->vertices();
  std::map<size_t, std::optional<DeckTops>> known;
  const auto deck = [&](size_t segment) {
    const auto [found, is_new] = known.try_emplace(segment);
    if (is_new && segment + 1 < vertices.size() && vertices[segment] != vertices[segment + 1])
      found->second = decks(segment);
    if (is_new && found->second && !IsWithinWhere(road, segment, cell_size, context)) found->second.reset();
    return found->second;
  };
  // Whether one bridge holds this segment and the one before.
  const auto continues = [&](size_t segment) {
    if (segment == 0 || !deck(segment - 1) || !deck(segment)) return false;
    if (segment % kBridgeSegments != 0) return true;
    for (size_t i = segment - kBridgeSegments; i < segment; ++i) {
      if (!deck(i)) return true;
    }
    return false;
  };
  Features bridges;
  size_t end = 0;
  for (const size_t segment : road.line->SegmentsNear(box.Grown(road.width))) {
    if (segment < end || !deck(segment)) continue;
    size_t first = segment;
    while (continues(first)) --first;
    std::vector<float> tops{deck(first)->from};
    for (end = first; end == first || continues(end); ++end) tops.push_back(deck(end)->to);
    const uint64_t id = MakeKey("bridge", road.id, first).Word();
    bridges.push_back(std::make_shared<const Feature>(
        Feature{.kind = Feature::Kind::kBridge,
                .id = id,
                .name = road.name,
                .width = road.width,
                .slabs = RoadDeck({&vertices[first], tops.size()}, tops, road.width, kDeckThickness),
                .digest = MakeKey(road.digest, id)}));
  }
  return bridges;
}

}  // namespace terrane
