// The level of a road at each vertex.
//
// It starts from the mean of the ground nearby, or from the heights that its points give. Some vertices then
// demand another level: to meet a road, to ford water or to clear it. Each correction fades out along the
// road, within a bounded number of vertices, so a level never depends on which others are asked for.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <unordered_map>

#include "core/height/road_course.h"
#include "core/height/road_survey.h"

namespace terrane {

// In metres: the deepest water that a road fords, and how far a deck's top is above any that it spans.
inline constexpr float kFordDepth = 0.5f;
inline constexpr float kDeckClearance = 0.8f;
// Beside water, a road's surface and the rim that it leaves stand this high above it.
inline constexpr float kDryMargin = 0.1f;
// The rise over run that a correction adds to a road's own.
inline constexpr float kEasingGrade = 0.05f;
// No level reads a station or a footing further along the road than this many vertices, unless legs meet.
inline constexpr size_t kGradeReach = 36;

// Remembers what it has worked out. Not thread-safe.
class RoadGrade {
 public:
  // `footing` gives the ground at a vertex as a Profile does. Without a survey it heeds no water and no other
  // road.
  RoadGrade(const RoadCourse& course, std::function<float(size_t)> footing, RoadSurvey* survey);

  // Before `depth` is taken off.
  float Level(size_t vertex);
  // Whether it passes over the water of this segment, and not through it.
  bool Spans(size_t segment);

 private:
  // Bounds on what is added to a vertex's even level.
  struct Demand {
    std::optional<float> least;
    bool exact = false;
  };

  const Station& At(size_t vertex);
  float Footing(size_t vertex);
  float Even(size_t vertex);
  bool CannotFord(size_t segment);
  std::optional<float> MeanOfLegs(size_t vertex);
  std::optional<float> MeetingLevel(size_t vertex);
  Demand DemandAt(size_t vertex);
  float Correction(size_t vertex);

  const RoadCourse& course_;
  std::function<float(size_t)> footing_;
  RoadSurvey* survey_;
  std::unordered_map<size_t, float> footings_;
  std::unordered_map<size_t, Demand> demands_;
  std::unordered_map<size_t, float> levels_;
};

}  // namespace terrane
