#include "core/height/road_earthworks.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/height/road_grade.h"
#include "core/height/route.h"

namespace terrane {
namespace {

constexpr float kUnlimited = std::numeric_limits<float>::infinity();

// A sample's foot on the road, small enough to keep one for each.
struct Nearest {
  uint32_t segment = 0;
  float share = 0;
  float distance = kUnlimited;
};

float Coverage(const RoadCourse& course, float distance) {
  return distance > course.reach() ? 0 : InsideEdge(course.reach() - distance, course.shoulder());
}

// How much the further of two legs counts beside the nearer: fully half way between them, and not at all on a
// surface that is the nearer one's alone.
float FurtherLegWeight(const RoadCourse& course, Point at, const Foot& near_foot, float near,
                       const Foot& far_foot, float far) {
  const float edge = course.half_width();
  if (far < edge) return (edge - far) / (edge - near);
  if (near <= edge || far > course.reach()) return 0;
  const auto alignment = static_cast<float>(
      ((near_foot.at.x - at.x) * (far_foot.at.x - at.x) + (near_foot.at.z - at.z) * (far_foot.at.z - at.z)) /
      (near * far));
  // A leg that lies behind the nearer one has no say.
  return (near - edge) / (far - edge) * Coverage(course, far) / Max(Coverage(course, near), 1e-9f) *
         SmoothStep(0.9f, 0.3f, alignment);
}

// Spreads the rise from one leg of a hairpin to the next over all the ground between them.
void BankBetweenLegs(const RoadCourse& course, const RoadPlan& plan, const Region& region, Patch& beside) {
  constexpr float kFullDetour = 2.2f;
  const double search = BlendedReach(course.reach());
  const std::vector<size_t> segments = course.line()->SegmentsNear(region.Bounds().Grown(search));
  const auto for_each_foot = [&](auto visit) {
    for (const size_t segment : segments) {
      ForEachNearSegment(course.Vertex(segment), course.Vertex(segment + 1), region, search,
                         [&](size_t i, float share, float distance) {
                           if (beside.coverage[i] <= course.reach())
                             visit(i, Nearest{static_cast<uint32_t>(segment), share, distance});
                         });
    }
  };
  const auto foot = [&](const Nearest& nearest) { return course.FootAt(nearest.segment, nearest.share); };
  const auto level = [&](const Nearest& at) {
    return Lerp(plan.level(at.segment), plan.level(at.segment + 1), at.share);
  };
  Grid<Nearest> own(region.rect, {});
  Grid<Nearest> other(region.rect, {});
  for_each_foot([&](size_t i, const Nearest& found) {
    if (found.distance < own[i].distance) own[i] = found;
  });
  for_each_foot([&](size_t i, const Nearest& found) {
    if (found.distance < other[i].distance && Detour(foot(own[i]), foot(found)) > kLegDetour)
      other[i] = found;
  });
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    const Nearest& near = own.at(x, z);
    const Nearest& far = other.at(x, z);
    if (far.distance == kUnlimited) return;
    const float weight = FurtherLegWeight(course, {region.Metres(x), region.Metres(z)}, foot(near),
                                          near.distance, foot(far), far.distance);
    beside.values.at(x, z) =
        Lerp(beside.values.at(x, z), Lerp(level(near), level(far), weight / (1 + weight)),
             SmoothStep(kLegDetour, kFullDetour, static_cast<float>(Detour(foot(near), foot(far)))));
  });
}

// The most that the ground may be moved, this many metres from what is spared. It starts gently, so as to
// leave no kerb.
float Leeway(float metres) {
  if (metres >= kSparedReach) return kUnlimited;
  return metres * (0.15f + 0.1f * metres) / (1 - Square(metres / kSparedReach));
}

struct Room {
  float fill = kUnlimited;
  float cut = kUnlimited;
};

void Spare(const SparedRow& row, Point origin, const Ground& ground, const Region& region, Grid<Room>& room) {
  const float rim = Max(2, 1.5f * row.spacing);
  const Point west{origin.x + row.x, origin.z + row.z};
  ForEachNearSegment(
      west, {west.x + row.length, west.z}, region, kSparedReach + row.spacing / 2,
      [&](size_t i, float, float distance) {
        const float clear = Max(distance - row.spacing / 2, 0);
        float cut = Leeway(clear);
        room[i].fill = Min(room[i].fill, cut);
        if (row.water != kNoWater) {
          const float height = ground.height.at(region.rect.x + static_cast<int64_t>(i) % region.rect.width,
                                                region.rect.z + static_cast<int64_t>(i) / region.rect.width);
          const float beyond_rim = Max(clear - rim, 0) * kSparedReach / Max(kSparedReach - rim, 1);
          cut = Max(height - (row.water + kDryMargin) + Leeway(beyond_rim), 0);
        }
        room[i].cut = Min(room[i].cut, cut);
      });
}

// Empty if nothing near is spared.
Grid<Room> RoomIn(const RoadCourse& course, const RoadPlan& plan, const Ground& ground,
                  const Region& region) {
  Grid<Room> room;
  // A stretch's rows reach past its band, and act past themselves.
  const double spacing = std::max({region.spacing(), course.line()->step(), course.reach() / 16});
  std::vector<size_t> stretches =
      course.line()->SegmentsNear(region.Bounds().Grown(course.reach() + 2 * (kSparedReach + spacing)));
  for (size_t& segment : stretches) segment /= kStretchSegments;
  stretches.erase(std::unique(stretches.begin(), stretches.end()), stretches.end());
  for (const size_t stretch : stretches) {
    for (const SparedRow& row : plan.spared(stretch)) {
      if (row.water != kNoWater && course.settings().causeway) continue;
      if (room.empty()) room = Grid<Room>(region.rect, {});
      Spare(row, course.Vertex(stretch * kStretchSegments), ground, region, room);
    }
  }
  return room;
}

void HoldBack(const RoadCourse& course, const RoadPlan& plan, const Ground& ground, const Region& region,
              Patch& patch) {
  const Grid<Room> rooms = RoomIn(course, plan, ground, region);
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    float& coverage = patch.coverage.at(x, z);
    if (coverage == 0) return;
    const float height = ground.height.at(x, z);
    const float water = ground.LevelAt(x, z, course.settings().sea_level);
    Room room = rooms.empty() ? Room{} : rooms.at(x, z);
    // A survey on a coarser level can miss a stream.
    if (water > height && !course.settings().causeway) room = {0, 0};
    const float change = (patch.values.at(x, z) - height) * coverage;
    const float allowed = Clamp(change, -room.cut, room.fill);
    if (allowed != change) coverage *= allowed / change;
  });
}

}  // namespace

Patch Earthworks(const RoadCourse& course, const RoadPlan& plan, const Ground& ground, const Region& region) {
  Patch patch = LevelsBeside(*course.line(), plan.level, region, course.half_width(), course.reach());
  BankBetweenLegs(course, plan, region, patch);
  for (size_t i = 0; i < patch.values.size(); ++i) {
    patch.values[i] -= course.settings().depth;
    patch.coverage[i] = Coverage(course, patch.coverage[i]);
  }
  if (plan.spared && !AllEqual(patch.coverage, 0)) HoldBack(course, plan, ground, region, patch);
  return patch;
}

}  // namespace terrane
