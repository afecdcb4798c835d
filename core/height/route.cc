#include "core/height/route.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace terrane {
namespace {

// The ground beside a route may take its level from this many vertices further along.
constexpr size_t kBlendVertices = 4;
// It blends the segments that are up to this share further off than the nearest.
constexpr float kBlendShare = 0.5f;

}  // namespace

Route::Route(std::shared_ptr<const Spline> spline, double cell_size, float lowest)
    : spline_(std::move(spline)), profile_(spline_, cell_size), lowest_(lowest) {}

double Route::reach() const {
  const Box& box = spline_->bounds();
  const double along = Length(box.max.x - box.min.x, box.max.z - box.min.z);
  return spline_->heights().empty() ? along + profile_.reach() : 0;
}

std::function<std::vector<float>(Scene&)> Route::Footings() const {
  if (!spline_->heights().empty()) return nullptr;
  return [profile = profile_, last = spline_->vertices().size() - 1](Scene& scene) {
    return profile.Heights(scene, 0, last);
  };
}

std::vector<float> Route::Levels(Scene& scene, size_t first, size_t last) const {
  const bool given = !spline_->heights().empty();
  std::vector<float> levels = profile_.Heights(scene, 0, last);
  float least = std::numeric_limits<float>::infinity();
  for (float& level : levels) level = Max(least = Min(least, level - (given ? 0 : kFreeboard)), lowest_);
  return {levels.begin() + static_cast<ptrdiff_t>(first), levels.end()};
}

double BlendedReach(double reach) { return reach * (1 + kBlendShare) + 0.01; }

Patch LevelsBeside(const Spline& spline, const std::function<float(size_t)>& level, const Region& region,
                   float half_width, double reach) {
  const double search = BlendedReach(reach);
  Patch beside{{region.rect, 0.0f}, spline.Distances(region, reach)};
  Grid<float> weights(region.rect, 0.0f);
  const std::vector<size_t> segments = spline.SegmentsNear(region.Bounds().Grown(search));
  if (segments.empty()) return beside;
  const std::vector<Point>& vertices = spline.vertices();
  const auto earlier = [](size_t segment) { return segment - std::min(segment, kBlendVertices); };
  const auto later = [&](size_t segment) {
    return std::min(segment + 1 + kBlendVertices, vertices.size() - 1);
  };
  std::vector<float> levels;
  for (const size_t segment : segments) {
    const size_t first = earlier(segment);
    levels.clear();
    for (size_t vertex = first; vertex <= later(segment); ++vertex) levels.push_back(level(vertex));
    const Point from = vertices[segment];
    const Point run{vertices[segment + 1].x - from.x, vertices[segment + 1].z - from.z};
    // Read on past the segment's ends, so that all the segments of a straight stretch agree.
    const auto level_abreast = [&](size_t i) {
      const double x = region.Metres(region.rect.x + static_cast<int64_t>(i) % region.rect.width) - from.x;
      const double z = region.Metres(region.rect.z + static_cast<int64_t>(i) / region.rect.width) - from.z;
      const double along = (x * run.x + z * run.z) / std::max(run.x * run.x + run.z * run.z, 1e-12);
      const double at =
          std::clamp<double>(static_cast<double>(segment) + along, static_cast<double>(earlier(segment)),
                             static_cast<double>(later(segment)));
      const size_t before = std::min(static_cast<size_t>(at), later(segment) - 1);
      return Lerp(levels[before - first], levels[before + 1 - first],
                  static_cast<float>(at - static_cast<double>(before)));
    };
    ForEachNearSegment(from, vertices[segment + 1], region, search,
                       [&](size_t i, float /*along*/, float distance) {
                         const float nearest = beside.coverage[i];
                         if (nearest > reach) return;
                         const float slack = kBlendShare * Max(nearest - half_width, 0) + 1e-4f;
                         const float weight = Square(Max(1 - (distance - nearest) / slack, 0));
                         if (weight == 0) return;
                         weights[i] += weight;
                         beside.values[i] += (level_abreast(i) - beside.values[i]) * (weight / weights[i]);
                       });
  }
  return beside;
}

Patch Route::Beside(Scene& scene, const Region& region, float half_width, double reach) const {
  const std::vector<size_t> segments = spline_->SegmentsNear(region.Bounds().Grown(BlendedReach(reach)));
  const size_t last =
      segments.empty() ? 0 : std::min(segments.back() + 1 + kBlendVertices, spline_->vertices().size() - 1);
  const std::vector<float> levels = segments.empty() ? std::vector<float>() : Levels(scene, 0, last);
  return LevelsBeside(
      *spline_, [&](size_t vertex) { return levels[vertex]; }, region, half_width, reach);
}

LayerEffect Band::Effect(std::function<void(Scene&, Canvas&)> paint, BlendMode blend,
                         bool outlasts_erosion) const {
  if (!route) return {};
  return {.paint = std::move(paint),
          .blend = blend,
          .bounds = route->spline().bounds().Grown(reach()),
          .width = 2 * reach(),
          .reach = Reach::Apart(route->reach() + 2 * reach()),
          .cost = 60,
          .outlasts_erosion = outlasts_erosion,
          .footings = route->Footings()};
}

Band BandOf(const LayerScope& scope, float lowest) {
  if (!scope.feature) return {};
  const Feature& feature = *scope.feature;
  return {Route(feature.line, scope.cell_size(), lowest), static_cast<float>(feature.width / 2),
          feature.shoulder};
}

}  // namespace terrane
