#include "core/height/road_course.h"
#include "core/tile/points.h"

#include <algorithm>
#include <utility>

namespace terrane {
namespace {

std::vector<std::pair<Box, size_t>> SegmentBoxes(const std::vector<Point>& vertices) {
  std::vector<std::pair<Box, size_t>> boxes;
  for (size_t i = 0; i + 1 < vertices.size(); ++i)
    boxes.emplace_back(Box::Spanning(vertices[i], vertices[i + 1]), i);
  return boxes;
}

}  // namespace

RoadCourse::RoadCourse(const Feature& feature, const Settings& settings)
    : line_(feature.line),
      settings_(settings),
      digest_(MakeKey(feature.digest, settings.sea_level, settings.causeway)),
      half_width_(static_cast<float>(feature.width / 2)),
      shoulder_(feature.shoulder),
      along_{0},
      index_(SegmentBoxes(line_->vertices())) {
  for (size_t i = 1; i < line_->vertices().size(); ++i)
    along_.push_back(along_.back() + Apart(Vertex(i - 1), Vertex(i)));
}

Foot RoadCourse::FootAt(size_t segment, double share) const {
  const Point from = Vertex(segment);
  const Point to = Vertex(segment + 1);
  return {segment,
          share,
          {from.x + (to.x - from.x) * share, from.z + (to.z - from.z) * share},
          along_[segment] + (along_[segment + 1] - along_[segment]) * share};
}

std::vector<Foot> RoadCourse::MeetingsAt(size_t vertex) const {
  // Legs that all but touch count too, or there would be no room for a bank between them.
  const double within = 2.5 * half_width_ + settings_.cell_size;
  const Foot own{.at = Vertex(vertex), .along = along_[vertex]};
  std::vector<size_t> near = index_.Touching(Box::Around(own.at, within));
  std::ranges::sort(near);
  std::vector<Foot> legs;
  size_t previous = 0;
  for (const size_t segment : near) {
    const Point from = Vertex(segment);
    const Point run{Vertex(segment + 1).x - from.x, Vertex(segment + 1).z - from.z};
    const double share = ((own.at.x - from.x) * run.x + (own.at.z - from.z) * run.z) /
                         std::max(run.x * run.x + run.z * run.z, 1e-12);
    const Foot foot = FootAt(segment, std::clamp(share, 0.0, 1.0));
    if (Apart(own.at, foot.at) > within || Detour(own, foot) <= kLegDetour) continue;
    if (legs.empty() || segment > previous + 1) {
      legs.push_back(foot);
    } else if (Apart(own.at, foot.at) < Apart(own.at, legs.back().at)) {
      legs.back() = foot;
    }
    previous = segment;
  }
  return legs;
}

double Detour(const Foot& a, const Foot& b) {
  constexpr double kSamePlace = 0.01;
  return std::abs(a.along - b.along) / std::max(Apart(a.at, b.at), kSamePlace);
}

}  // namespace terrane
