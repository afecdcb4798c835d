// A drawn river.
#include <utility>

#include "core/height/layer.h"
#include "core/height/route.h"

namespace terrane {
namespace {

std::vector<RiverCourse> CoursesNear(const Band& band, Scene& scene, const Box& box) {
  const Spline& spline = band.route->spline();
  const std::vector<size_t> segments = spline.SegmentsNear(box.Grown(band.reach()));
  if (segments.empty()) return {};
  const std::vector<float> levels = band.route->Levels(scene, segments.front(), segments.back() + 1);
  RiverCourse course;
  for (size_t i = 0; i < levels.size(); ++i) {
    course.push_back({spline.vertices()[segments.front() + i], levels[i], 2 * band.half_width});
  }
  return {std::move(course)};
}

}  // namespace

Feature ReadRiverFeature(Section& section) { return ReadLineFeature(section, Feature::Kind::kRiver); }

LayerEffect ReadRiverLayer(Section& section, LayerScope& scope) {
  const float sea_level = scope.recipe().sea_level.value_or(kNoWater);
  section.Mix(sea_level);
  const std::optional<double> lowest = section.OptionalNumber(
      {"lowest", "It sinks no lower. Give it the level of a lake that it ends in.", "`sea_level`"}, kHeights);
  const Band band = BandOf(scope, Max(static_cast<float>(lowest.value_or(kNoWater)), sea_level));
  const float depth = section.Float({"depth", "Metres of water in the middle.", "grows with `width`"},
                                    0.4 + 0.1 * band.half_width, {0.05, 1000});
  const auto paint = [=](Scene& scene, Canvas& canvas) {
    const Region& region = canvas.region();
    const Ground& below = scene.GroundOver(region);
    Patch patch = band.route->Beside(scene, region, band.half_width, band.reach());
    Grid<float> water(region.rect, kNoWater);
    ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
      const float distance = std::exchange(patch.coverage.at(x, z), band.Coverage(patch.coverage.at(x, z)));
      if (distance > band.reach()) return;
      const float level = patch.values.at(x, z);
      const float across = distance / band.half_width;
      float& height = patch.values.at(x, z) =
          level - depth * Bed(across) + kFreeboard * SmoothStep(1, 1.5f, across);
      // It builds no banks out into water that it meets.
      const float old_water = Max(below.water.empty() ? kNoWater : below.water.at(x, z), sea_level);
      const bool was_wet = old_water > below.height.at(x, z);
      if (was_wet) height = Min(height, below.height.at(x, z));
      if (across < 1 && !was_wet) water.at(x, z) = level;
    });
    canvas.Paint(std::move(patch));
    canvas.Flood(water);
  };
  LayerEffect effect = band.Effect(paint, BlendMode::kReplace, /*outlasts_erosion=*/true);
  effect.courses = [band](Scene& scene, const Box& box) { return CoursesNear(band, scene, box); };
  return effect;
}

}  // namespace terrane
