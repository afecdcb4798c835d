#include "core/height/road_grade.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace terrane {
namespace {

// Each counts vertices or segments, each way. A road's even level is the mean of this many footings.
constexpr size_t kEvenVertices = 4;
// A footing is an average, into which the bed of water this near has been mixed.
constexpr size_t kBedSegments = 3;
// A bridge also spans this much of the shallows that lead to it.
constexpr size_t kShallowSegments = 8;
// The tip of a hairpin is no longer than this.
constexpr size_t kTipVertices = 2;
// A correction is gone after this many, even if it has to be steeper for that.
constexpr size_t kEasingVertices = 16;
static_assert(kEvenVertices + kBedSegments + kShallowSegments + kEasingVertices + 4 <= kGradeReach);

// Metres that a road dips to reach a ford. It bridges a stream that lies further down.
constexpr float kMostDip = 1.5f;
constexpr float kMostFixedDip = 0.5f;

template <class T, class Make>
T Remembered(std::unordered_map<size_t, T>& known, size_t index, Make make) {
  const auto found = known.find(index);
  return found != known.end() ? found->second : known.emplace(index, make()).first->second;
}

}  // namespace

RoadGrade::RoadGrade(const RoadCourse& course, std::function<float(size_t)> footing, RoadSurvey* survey)
    : course_(course), footing_(std::move(footing)), survey_(survey) {}

const Station& RoadGrade::At(size_t vertex) {
  static const Station kClear;
  return survey_ != nullptr ? survey_->At(vertex) : kClear;
}

float RoadGrade::Footing(size_t vertex) {
  return Remembered(footings_, vertex, [&] {
    float height = footing_(vertex);
    const Span near = Span::Around(vertex, kBedSegments, kBedSegments - 1, course_.segments() - 1);
    for (size_t segment = near.first; segment <= near.last; ++segment) {
      if (At(segment).depth > kFordDepth) height = Max(height, At(segment).water + kDeckClearance);
    }
    return height;
  });
}

float RoadGrade::Even(size_t vertex) {
  if (course_.has_fixed_heights()) return course_.line()->heights()[vertex];
  const size_t span = std::min({kEvenVertices, vertex, course_.segments() - vertex});
  float sum = 0;
  for (size_t i = vertex - span; i <= vertex + span; ++i) sum += Footing(i);
  return sum / static_cast<float>(2 * span + 1);
}

bool RoadGrade::CannotFord(size_t segment) {
  const Station& station = At(segment);
  if (station.depth > kFordDepth) return true;
  if (!station.crosses) return false;
  const float surface = Min(Even(segment), Even(segment + 1)) - course_.settings().depth;
  return course_.settings().causeway ||
         surface - station.water > (course_.has_fixed_heights() ? kMostFixedDip : kMostDip);
}

bool RoadGrade::Spans(size_t segment) {
  if (CannotFord(segment)) return true;
  const Span near = Span::Around(segment, kShallowSegments, kShallowSegments, course_.segments() - 1);
  for (size_t i = segment; i > near.first && At(i).crosses; --i) {
    if (CannotFord(i - 1)) return true;
  }
  for (size_t i = segment; i < near.last && At(i).crosses; ++i) {
    if (CannotFord(i + 1)) return true;
  }
  return false;
}

std::optional<float> RoadGrade::MeanOfLegs(size_t vertex) {
  const std::vector<Foot> legs = course_.MeetingsAt(vertex);
  if (legs.empty()) return std::nullopt;
  float sum = Even(vertex);
  for (const Foot& leg : legs)
    sum += Lerp(Even(leg.segment), Even(leg.segment + 1), static_cast<float>(leg.share));
  return sum / static_cast<float>(legs.size() + 1);
}

std::optional<float> RoadGrade::MeetingLevel(size_t vertex) {
  if (const std::optional<float> own = MeanOfLegs(vertex)) return own;
  // The tip of a hairpin has no other leg beside it, but lies between vertices that have.
  const auto nearest = [&](int way) -> std::optional<float> {
    for (size_t i = vertex, steps = 0; steps < kTipVertices && i != (way < 0 ? 0 : course_.segments());
         ++steps) {
      if (const std::optional<float> level = MeanOfLegs(i += way)) return level;
    }
    return std::nullopt;
  };
  const std::optional<float> before = nearest(-1);
  const std::optional<float> after = before ? nearest(1) : std::nullopt;
  return after ? std::optional((*before + *after) / 2) : std::nullopt;
}

RoadGrade::Demand RoadGrade::DemandAt(size_t vertex) {
  return Remembered(demands_, vertex, [&]() -> Demand {
    const float depth = course_.settings().depth;
    const float surface = Even(vertex) - depth;
    const std::optional<float> meeting = MeetingLevel(vertex);
    if (const std::optional<float> junction = At(vertex).junction) return {*junction - surface, true};
    float lowest = survey_ != nullptr ? course_.settings().sea_level + kDryMargin : kNoWater;
    bool fords = false;
    const Span beside = Span::Around(vertex, 1, 0, course_.segments() - 1);
    for (size_t segment = beside.first; segment <= beside.last; ++segment) {
      if (!At(segment).wet()) continue;
      const bool spans = Spans(segment);
      lowest = Max(lowest, At(segment).water + (spans ? kDeckClearance : kDryMargin));
      fords = fords || (!spans && At(segment).crosses);
    }
    if (meeting) return {Max(*meeting - depth, lowest) - surface, true};
    if (lowest == kNoWater) return {};
    return {lowest - surface, fords};
  });
}

float RoadGrade::Correction(size_t vertex) {
  const Demand own = DemandAt(vertex);
  struct Bound {
    float value;
    float metres = 0;  // To the vertex that sets it.
  };
  Bound low{-std::numeric_limits<float>::infinity()};
  Bound high{std::numeric_limits<float>::infinity()};
  const Span near = Span::Around(vertex, kEasingVertices, kEasingVertices, course_.segments());
  for (size_t other = near.first; other <= near.last; ++other) {
    const auto [least, exact] = DemandAt(other);
    if (!least) continue;
    const auto metres = static_cast<float>(std::abs(course_.Along(other) - course_.Along(vertex)));
    const float share =
        static_cast<float>(std::max(other, vertex) - std::min(other, vertex)) / (kEasingVertices + 1);
    const float slack = Max(kEasingGrade * metres, std::abs(*least) * share);
    if (*least - slack > low.value) low = {*least - slack, metres};
    if (exact && *least + slack < high.value) high = {*least + slack, metres};
  }
  if (own.exact) return *own.least;
  // Between two demands that are too far apart in height, it runs straight from one to the other.
  const float correction = low.value <= high.value ? Clamp(0, low.value, high.value)
                                                   : Lerp(low.value, high.value,
                                                          low.metres / Max(low.metres + high.metres, 1e-6f));
  return Max(correction, own.least.value_or(correction));
}

float RoadGrade::Level(size_t vertex) {
  return Remembered(levels_, vertex, [&] { return Even(vertex) + Correction(vertex); });
}

}  // namespace terrane
