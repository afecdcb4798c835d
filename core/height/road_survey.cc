#include "core/height/road_survey.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/tile/tile_data.h"

namespace terrane {
namespace {

// The samples around one stretch.
struct Surroundings {
  Region region;
  Grid<float> height;
  Grid<float> water;  // kNoWater where it is dry.
  Grid<float> road;   // The mask of the earlier ones.

  bool OnRoad(size_t i) const { return water[i] == kNoWater && road[i] >= 0.5f; }
};

double SurveyedReach(const RoadCourse& course) { return course.reach() + kSparedReach; }

Surroundings LookAround(const RoadCourse& course, Span vertices, const GroundSource& source,
                        const Region& lattice, StepContext& context) {
  Box box = Box::Around(course.Vertex(vertices.first), 0);
  for (size_t i = vertices.first; i <= vertices.last; ++i) box = box.Union(Box::Around(course.Vertex(i), 0));
  const Region region = lattice.Covering(box.Grown(SurveyedReach(course) + lattice.spacing()), lattice.level);
  Ground ground = source.evaluate(region, context);
  Grid<float> water(region.rect);
  for (size_t i = 0; i < water.size(); ++i) {
    const float level =
        WaterLevel(ground.water.empty() ? kNoWater : ground.water[i], course.settings().sea_level);
    water[i] = level > ground.height[i] ? level : kNoWater;
  }
  Values roads = RoadSurfaces(source.roads ? source.roads(region) : Features{}, region, context);
  return {region, std::move(ground.height), std::move(water), std::move(roads).Over(region.rect)};
}

Station StationAt(const RoadCourse& course, size_t vertex, bool starts_segment, const Surroundings& around) {
  const Point at = course.Vertex(vertex);
  const auto spacing = static_cast<float>(around.region.spacing());
  Station station{HeightAtPoint(around.height, around.region, at)};
  float nearest = std::numeric_limits<float>::infinity();
  ForEachNearSegment(at, at, around.region, course.half_width() + spacing,
                     [&](size_t i, float, float distance) {
                       if (!around.OnRoad(i) || distance >= nearest) return;
                       nearest = distance;
                       station.junction = around.height[i];
                     });
  if (!starts_segment) return station;
  // A band any narrower could pass between the samples.
  const float least = 0.75f * spacing;
  ForEachNearSegment(at, course.Vertex(vertex + 1), around.region, Max(course.half_width(), least),
                     [&](size_t i, float, float distance) {
                       if (around.water[i] == kNoWater) return;
                       station.water = Max(station.water, around.water[i]);
                       station.depth = Max(station.depth, around.water[i] - around.height[i]);
                       station.crosses = station.crosses || distance <= Max(course.half_width() / 2, least);
                     });
  return station;
}

std::vector<SparedRow> SparedRows(const RoadCourse& course, Span vertices, const Surroundings& around) {
  constexpr float kSameLevel = 0.05f;
  const Region& region = around.region;
  if (AllEqual(around.water, kNoWater) && AllEqual(around.road, 0)) return {};
  Grid<uint8_t> spared(region.rect, 0);
  for (size_t vertex = vertices.first; vertex < vertices.last; ++vertex) {
    ForEachNearSegment(
        course.Vertex(vertex), course.Vertex(vertex + 1), region, SurveyedReach(course) + region.spacing(),
        [&](size_t i, float, float) { spared[i] = around.water[i] != kNoWater || around.OnRoad(i) ? 1 : 0; });
  }
  const Point origin = course.Vertex(vertices.first);
  const auto spacing = static_cast<float>(region.spacing());
  std::vector<SparedRow> rows;
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    if (spared.at(x, z) == 0) return;
    const float water = around.water.at(x, z);
    if (x > region.rect.x && spared.at(x - 1, z) != 0 && std::abs(rows.back().water - water) <= kSameLevel) {
      rows.back().length += spacing;
    } else {
      rows.push_back({static_cast<float>(region.Metres(x) - origin.x),
                      static_cast<float>(region.Metres(z) - origin.z), 0, spacing, water});
    }
  });
  return rows;
}

Stretch SurveyStretch(const RoadCourse& course, size_t number, const GroundSource& ground,
                      const Region& lattice, StepContext& context) {
  const Span vertices = Span::Around(number * kStretchSegments, 0, kStretchSegments, course.segments());
  const Surroundings around = LookAround(course, vertices, ground, lattice, context);
  if (context.stopped()) return {};
  Stretch stretch{.spared = SparedRows(course, vertices, around)};
  for (size_t vertex = vertices.first; vertex <= vertices.last; ++vertex)
    stretch.stations.push_back(StationAt(course, vertex, vertex < vertices.last, around));
  return stretch;
}

// It keeps a stretch within about 400 samples each way.
int FinestSurveyLevel(const RoadCourse& course) {
  return LevelWithSpacing(std::max(course.line()->step() / 16, SurveyedReach(course) / 64),
                          course.settings().cell_size);
}

}  // namespace

float HeightAtPoint(const Grid<float>& heights, const Region& region, Point at) {
  const Point cells{at.x / region.spacing(), at.z / region.spacing()};
  const int64_t x = FloorToInt(cells.x);
  const int64_t z = FloorToInt(cells.z);
  return HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1), heights.at(x + 1, z + 1),
                      static_cast<float>(cells.x - static_cast<double>(x)),
                      static_cast<float>(cells.z - static_cast<double>(z)));
}

size_t ByteSize(const Stretch& stretch) {
  return stretch.stations.size() * sizeof(Station) + stretch.spared.size() * sizeof(SparedRow);
}

RoadSurvey::RoadSurvey(std::shared_ptr<const RoadCourse> course, GroundSource ground, int level,
                       StepContext& context)
    : course_(std::move(course)),
      ground_(std::move(ground)),
      lattice_{{}, std::max(level, FinestSurveyLevel(*course_)), course_->settings().cell_size},
      context_(context) {}

const Station& RoadSurvey::At(size_t vertex) {
  static const Station kUnknown;
  const size_t number = std::min(vertex, course_->segments() - 1) / kStretchSegments;
  const std::vector<Station>& stations = StretchAt(number).stations;
  return stations.empty() ? kUnknown : stations[vertex - number * kStretchSegments];
}

const Stretch& RoadSurvey::StretchAt(size_t number) {
  static const Stretch kUnknown;
  const auto [known, is_new] = stretches_.try_emplace(number);
  if (is_new) {
    known->second = context_.Need(MakeStep<Stretch>(
        {.key = MakeKey("road_survey", course_->digest(), ground_.digest, lattice_.level, number),
         .name = "road_survey",
         .working_bytes = size_t{4} << 20},
        [course = course_, number, ground = ground_, lattice = lattice_](StepContext& context) {
          return SurveyStretch(*course, number, ground, lattice, context);
        }));
  }
  return known->second ? *known->second : kUnknown;
}

}  // namespace terrane
