// A drawn river.
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "core/height/layer.h"
#include "core/height/river_footings.h"
#include "core/height/route.h"
#include "core/water/drawn_water.h"

namespace terrane {
namespace {

// Metres past its shoulder within which a natural river that has joined it stays joined.
constexpr float kCapture = 64;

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

// The least height at which a bank holds in the water beside it, on a steep stretch.
float BankTop(const Patch& beside, float half_width, int64_t x, int64_t z) {
  constexpr float kSlack = 0.25f;
  float top = kNoWater;
  for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
    if (beside.coverage.at(i, j) < half_width) top = Max(top, beside.values.at(i, j) - kSlack);
  }
  return top;
}

// A `sketch` leaves its banks as they fall.
void PaintRiver(const Band& band, float depth, float sea_level, bool sketch, Scene& scene, Canvas& canvas) {
  const Region& region = canvas.region();
  const Ground& below = scene.GroundOver(region);
  const Patch beside = band.route->Beside(scene, region.Grown(1), band.half_width, band.reach());
  Patch patch{{region.rect, 0.0f}, {region.rect, 0.0f}};
  Grid<float> water(region.rect, kNoWater);
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    const float distance = beside.coverage.at(x, z);
    if (distance > band.reach()) return;
    patch.coverage.at(x, z) = band.Coverage(distance);
    const float level = beside.values.at(x, z);
    const float across = distance / band.half_width;
    float& height = patch.values.at(x, z) =
        level - depth * Bed(across) + kFreeboard * SmoothStep(1, 1.5f, across);
    if (across >= 1 && !sketch) height = Max(height, BankTop(beside, band.half_width, x, z));
    // It builds no banks out into water that it meets.
    const bool was_wet = below.LevelAt(x, z, sea_level) > below.height.at(x, z);
    if (was_wet) height = Min(height, below.height.at(x, z));
    if (across < 1 && !was_wet) water.at(x, z) = level;
  });
  canvas.Paint(std::move(patch));
  canvas.Flood(water);
}

// Gives `use` a scene that has the river's footings, if it needs any.
template <class Use>
auto WithFootings(const std::function<std::vector<float>(Scene&)>& footings, Use use) {
  return [footings, use](Scene& scene, auto&&... rest) {
    if (!footings || !scene.footings().empty()) return use(scene, rest...);
    const std::vector<float> found = footings(scene);
    scene.SetFootings(found);
    const absl::Cleanup forget = [&scene] { scene.SetFootings({}); };
    return use(scene, rest...);
  };
}

std::vector<DrawnWater::Beside> BesideRiver(const Band& band, float margin, Scene& scene,
                                            std::span<const Point> points) {
  const Spline& spline = band.route->spline();
  const std::vector<Point>& vertices = spline.vertices();
  const std::vector<float> levels = band.route->Levels(scene, 0, vertices.size() - 1);
  std::vector<DrawnWater::Beside> found;
  for (const Point at : points) {
    DrawnWater::Beside& nearest = found.emplace_back(DrawnWater::Beside{margin});
    for (const size_t segment : spline.SegmentsNear(Box::Around(at, band.half_width + margin))) {
      const Point from = vertices[segment];
      const Point run{vertices[segment + 1].x - from.x, vertices[segment + 1].z - from.z};
      const double along = std::clamp(((at.x - from.x) * run.x + (at.z - from.z) * run.z) /
                                          std::max(run.x * run.x + run.z * run.z, 1e-12),
                                      0.0, 1.0);
      const float ashore =
          static_cast<float>(Length(at.x - from.x - along * run.x, at.z - from.z - along * run.z)) -
          band.half_width;
      if (ashore >= nearest.ashore) continue;
      nearest = {
          ashore,
          Max(Lerp(levels[segment], levels[segment + 1], static_cast<float>(along)), levels[segment + 1]),
          {vertices[segment + 1], levels[segment + 1], 2 * band.half_width}};
    }
  }
  return found;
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
  const auto painter = [=](bool sketch) {
    return [=](Scene& scene, Canvas& canvas) { PaintRiver(band, depth, sea_level, sketch, scene, canvas); };
  };
  LayerEffect effect = band.Effect(nullptr, BlendMode::kReplace, /*outlasts_erosion=*/true);
  if (!band.route) return effect;
  effect.floods = true;
  const Key digest = section.Digest();
  if (effect.footings) {
    effect.footings = [band, digest, cell_size = scope.cell_size()](Scene& scene) {
      return RiverFootings(*band.route, digest, cell_size, scene);
    };
  }
  effect.paint = WithFootings(effect.footings, painter(false));
  effect.sketch = painter(true);
  effect.courses = WithFootings(
      effect.footings, [band](Scene& scene, const Box& box) { return CoursesNear(band, scene, box); });

  const float margin = band.shoulder + kCapture;
  effect.bounds = effect.bounds->Grown(kCapture);
  const auto ashore = [band, margin](const Region& region) {
    Grid<float> metres = band.route->spline().Distances(region, band.half_width + margin);
    for (float& value : metres) value -= band.half_width;
    return metres;
  };
  const auto beside = [band, margin](Scene& scene, const Region&, std::span<const Point> points) {
    return BesideRiver(band, margin, scene, points);
  };
  effect.water = std::make_shared<const DrawnWater>(DrawnWater{digest, *effect.bounds, band.shoulder, margin,
                                                               4 * band.half_width, ashore,
                                                               WithFootings(effect.footings, beside)});
  return effect;
}

}  // namespace terrane
