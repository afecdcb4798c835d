// What a road finds on its way: water, and the roads that were there before it.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "core/field/ground.h"
#include "core/height/road_course.h"

namespace terrane {

// A road is surveyed in stretches of this many segments, each a step of its own.
inline constexpr size_t kStretchSegments = 16;
// Metres from water or an earlier road within which earthworks are held back.
inline constexpr float kSparedReach = 16;

// One vertex, and the segment that starts there.
struct Station {
  float ground = 0;               // At the vertex.
  std::optional<float> junction;  // The height of an earlier road that the vertex is on or beside.
  float water = kNoWater;         // The highest under the segment's surface,
  float depth = 0;                // and the deepest.
  bool crosses = false;           // Whether water lies under its middle, and not only under an edge.

  bool wet() const { return water != kNoWater; }
};

// A row of samples that earthworks must leave as they are. Metres.
struct SparedRow {
  float x = 0;  // Of its west end, from the first vertex of its stretch.
  float z = 0;
  float length = 0;
  float spacing = 0;
  float water = kNoWater;  // Its level, or kNoWater for a road.
};

struct Stretch {
  std::vector<Station> stations;  // One for each vertex, so the last is also the next stretch's first.
  std::vector<SparedRow> spared;
};

size_t ByteSize(const Stretch& stretch);

// On the triangles of the region's level. REQUIRES: `heights` has the four samples around the point.
float HeightAtPoint(const Grid<float>& heights, const Region& region, Point at);

// One road's view of some ground, during one run of one step. It asks for stretches as they are read, and
// they are empty once the context is stopped.
class RoadSurvey {
 public:
  // It looks at the samples of `level`, or of a coarser one if they are needlessly many for a road so wide.
  RoadSurvey(std::shared_ptr<const RoadCourse> course, GroundSource ground, int level, StepContext& context);

  const Station& At(size_t vertex);
  const Stretch& StretchAt(size_t number);

 private:
  std::shared_ptr<const RoadCourse> course_;
  GroundSource ground_;
  Region lattice_;
  StepContext& context_;
  std::map<size_t, std::shared_ptr<const Stretch>> stretches_;
};

}  // namespace terrane
