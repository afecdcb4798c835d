// A road: its course, surveyed on the ground below it, graded, dug and bridged. A recipe's is worked out
// stretch by stretch as tiles need it, and an edit's once, when it is made.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/height/canvas.h"
#include "core/height/ground_probes.h"
#include "core/height/layer.h"
#include "core/height/road_bridges.h"
#include "core/height/road_earthworks.h"

namespace terrane {

// Immutable.
class Road {
 public:
  explicit Road(std::shared_ptr<const RoadCourse> course);

  // The same road, which takes its footings from what `probed` makes of the ground below it.
  Road Probing(std::function<GroundSource(const GroundSource&)> probed) const;

  const std::shared_ptr<const RoadCourse>& course() const { return course_; }
  // Metres from the road within which it reads the ground.
  double reach() const;

  // The scene holds the ground below.
  void Paint(Scene& scene, Canvas& canvas) const;
  Features Bridges(const Feature& road, const GroundSource& below, const GroundSource& finished,
                   const Box& box, StepContext& context) const;

  // All that a StoredRoad needs.
  std::vector<float> Footings(Scene& scene) const;

 private:
  class Work;

  std::shared_ptr<const RoadCourse> course_;
  Profile profile_;
  std::function<GroundSource(const GroundSource&)> probed_;
};

LayerEffect RoadEffect(Road road);

// A road that reads no ground but the samples that it changes. Immutable.
class StoredRoad {
 public:
  // Release 0.1 stored only the ground at each vertex, or for fixed heights nothing. Such a road heeds no
  // water.
  StoredRoad(std::shared_ptr<const RoadCourse> course, std::span<const float> footings);

  void Paint(Scene& scene, Canvas& canvas) const;
  Features Bridges(const Feature& road, const Box& box, StepContext& context) const;

 private:
  std::shared_ptr<const RoadCourse> course_;
  std::vector<float> levels_;
  std::vector<std::optional<DeckTops>> decks_;
  std::vector<std::vector<SparedRow>> spared_;  // For each stretch. Empty if it was never surveyed.
};

}  // namespace terrane
