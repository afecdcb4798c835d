#include "core/water/water_tile.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/feature/spline.h"

namespace terrane {
namespace {

// Banks wander, so the current is drawn this many widths from a river's centre line.
constexpr double kCurrentReach = 0.9;

RiverPoint PointBetween(const RiverVertex& a, const RiverVertex& b, double t, const Box& square) {
  const auto mix = [t](double from, double to) { return t == 1 ? to : from + (to - from) * t; };
  const auto rounded = [](double metres) { return static_cast<float>(RoundedToStep(metres)); };
  return {rounded(mix(a.at.x - square.min.x, b.at.x - square.min.x)), rounded(mix(a.level, b.level)),
          rounded(mix(a.at.z - square.min.z, b.at.z - square.min.z)), rounded(mix(a.width, b.width))};
}

void AddLines(const RiverCourse& course, const Box& square, std::vector<RiverLine>& lines) {
  bool open = false;
  for (size_t i = 0; i + 1 < course.size(); ++i) {
    const auto inside = ClipSegment(course[i].at, course[i + 1].at, square);
    if (inside) {
      if (!open) lines.push_back({{PointBetween(course[i], course[i + 1], inside->first, square)}});
      lines.back().points.push_back(PointBetween(course[i], course[i + 1], inside->second, square));
    }
    open = inside && inside->second == 1;
  }
}

void AddCurrents(const std::vector<RiverCourse>& courses, const Region& region, float sea_level,
                 WaterTile& tile) {
  if (courses.empty()) return;
  Grid<float> nearest(region.rect, std::numeric_limits<float>::infinity());
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const Point from = course[i].at;
      const Point to = course[i + 1].at;
      const double length = Length(to.x - from.x, to.z - from.z);
      if (length == 0) continue;
      const auto flow_x = static_cast<int8_t>(FloorToInt(127 * (to.x - from.x) / length + 0.5));
      const auto flow_z = static_cast<int8_t>(FloorToInt(127 * (to.z - from.z) / length + 0.5));
      ForEachNearSegment(from, to, region, kCurrentReach * course[i + 1].width,
                         [&](size_t at, float, float distance) {
                           if (!(tile.level[at] > sea_level) || distance >= nearest[at]) return;
                           nearest[at] = distance;
                           tile.flow_x[at] = flow_x;
                           tile.flow_z[at] = flow_z;
                         });
    }
  }
}

}  // namespace

WaterTile MakeWaterTile(const Region& region, const Ground& ground, std::optional<float> sea_level,
                        const std::vector<RiverCourse>& courses) {
  const float sea = sea_level.value_or(kNoWater);
  WaterTile tile{.level = ground.water.empty() ? Grid<float>(region.rect, sea) : ground.water,
                 .depth = Grid<float>(region.rect),
                 .flow_x = {region.rect, 0},
                 .flow_z = {region.rect, 0}};
  float* __restrict levels = tile.level.data();
  float* __restrict depths = tile.depth.data();
  const float* heights = ground.height.data();
  for (size_t i = 0, count = region.rect.area(); i < count; ++i) {
    const float level = WaterLevel(levels[i], sea);
    depths[i] = Max(level - heights[i], 0);
    levels[i] = level > heights[i] ? level : std::numeric_limits<float>::quiet_NaN();
  }
  AddCurrents(courses, region, sea, tile);
  for (const RiverCourse& course : courses) AddLines(course, region.Bounds(), tile.rivers);
  return tile;
}

void DropCoveredLines(const Region& tile, const Ground& natural, const Ground& edited, WaterTile& water) {
  // Metres by which edits must have raised the surface, and by which it must then lie over the line.
  constexpr float kCovered = 0.25f;
  const auto is_covered = [&](const RiverPoint& from, const RiverPoint& to) {
    const int64_t steps = CeilToInt(Length(to.x - from.x, to.z - from.z) / tile.spacing()) + 1;
    for (int64_t step = 0; step <= steps; ++step) {
      const float t = static_cast<float>(step) / static_cast<float>(steps);
      const int64_t x = tile.rect.x + FloorToInt(Lerp(from.x, to.x, t) / tile.spacing() + 0.5);
      const int64_t z = tile.rect.z + FloorToInt(Lerp(from.z, to.z, t) / tile.spacing() + 0.5);
      const auto surface = [x, z](const Ground& ground) {
        return Max(ground.height.at(x, z), ground.LevelAt(x, z, kNoWater));
      };
      if (surface(edited) > Max(surface(natural), from.level) + kCovered) return true;
    }
    return false;
  };
  std::vector<RiverLine> shown;
  for (const RiverLine& line : water.rivers) {
    bool open = false;
    for (size_t i = 0; i + 1 < line.points.size(); ++i) {
      const bool was_open = std::exchange(open, !is_covered(line.points[i], line.points[i + 1]));
      if (open && !was_open) shown.push_back({{line.points[i]}});
      if (open) shown.back().points.push_back(line.points[i + 1]);
    }
  }
  water.rivers = std::move(shown);
}

}  // namespace terrane
