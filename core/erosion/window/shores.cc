#include "core/erosion/window/shores.h"

#include "core/noise/noise.h"
#include "core/water/segment_raster.h"

namespace terrane {
namespace {

// A delta reaches this many of its river's half-widths, and stands this many metres above the water.
constexpr float kDeltaReach = 30;
constexpr float kDeltaHeight = 1.3f;
constexpr float kDeltaFront = 0.12f;  // A gradient.
// Metres at the tuned scale.
constexpr float kCliffRetreat = 110;
constexpr float kHighestCliff = 70;
constexpr float kShelf = 20;  // Water over a base that is higher than this is a drowned valley.
constexpr double kExposedLength = 2500;
constexpr float kSpitHalfWidth = 60;
constexpr float kSpitHeight = 3.2f;
constexpr float kDeepestSpit = 20;
constexpr float kDuneHeight = 9;
constexpr float kDuneBelt = 330;
constexpr double kDuneLength = 75;

// Above 0 where waves cut the shore, and below 0 where they bring it sand.
Grid<float> WaveExposure(const ErosionModel& model, const Region& region) {
  return FillNoise(
      {.seed = model.Seed("waves"), .wavelength = kExposedLength * model.detail_unit(), .octaves = 2}, region,
      3);
}

void MarkSeaCliffs(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  Grid<float> sea(region.rect);
  Grid<float> land = window.height;
  for (size_t i = 0; i < sea.size(); ++i) {
    sea[i] = Max(window.height[i], window.base[i] - kShelf) < model.sea_level ? 1 : 0;
    land[i] = Max(land[i], model.sea_level);
  }
  // Only open water has waves, which leaves the inlets alone.
  sea = Softened(std::move(sea), 16);
  const Grid<float> slopes =
      Softened(Greatest(Greatest(Gradients(land, static_cast<float>(region.spacing())))), 3);
  const Grid<float> exposure = WaveExposure(model, region);
  const float scale = Min(2 * model.cliffs, 1.3f) * model.detail_unit();
  for (size_t i = 0; i < sea.size(); ++i) {
    const float height = Min(kCliffRetreat * slopes[i], kHighestCliff) * SmoothStep(0.1f, 0.25f, slopes[i]);
    window.sea_cliff[i] *=
        scale * height * SmoothStep(0.02f, 0.25f, sea[i]) * Saturate(0.7f + exposure[i]) * window.freedom[i];
  }
}

// Roughly the metres inland from the coast of `heights`, if they rise as the base does.
Grid<float> Inland(const ErosionModel& model, const Window& window, const Grid<float>& heights) {
  Grid<float> inland = Softened(Gradients(window.base, static_cast<float>(window.region.spacing())), 2);
  for (size_t i = 0; i < inland.size(); ++i) inland[i] = (heights[i] - model.sea_level) / (inland[i] + 1e-3f);
  return inland;
}

void BuildSpits(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  const float unit = model.detail_unit();
  // Sand follows the coast as it was before rivers cut bays into it.
  const Grid<float> inland = Inland(model, window, window.base);
  const Grid<float> exposure = WaveExposure(model, region);
  const Grid<float> gaps = Grain(model.Seed("spit gaps"), region, 900 * unit / region.spacing(), 3);
  const Grid<float> ragged = Grain(model.Seed("spit backs"), region, 110 * unit / region.spacing());
  const float sand = Min(model.beaches / 3, 1);
  for (size_t i = 0; i < inland.size(); ++i) {
    const float depth = model.sea_level - window.height[i];
    const float supply = sand * Min(Saturate(0.9f - exposure[i]), Saturate(1.3f + gaps[i])) *
                         SmoothStep(kDeepestSpit * unit, 0.5f * kDeepestSpit * unit, depth) *
                         SmoothStep(0.15f, 0.06f, window.base_slope[i]);
    // It thins to a tip, which the waves bend inland. Its back is ragged and its front is smooth.
    const float off = inland[i] / (kSpitHalfWidth * unit) + 1.5f - 3 * Square(1 - supply);
    const float out = off * (off > 0 ? 0.8f + 0.7f * ragged[i] : 1);
    const float crest = model.sea_level + kSpitHeight * (2 * supply - 1 - out * out);
    if (crest <= window.height[i] || supply == 0) continue;
    window.height[i] = Lerp(window.height[i], crest, window.freedom[i] * SmoothStep(0, 0.2f, supply));
    window.sediment[i] = 1;
    window.fill[i] = window.sea_cliff[i] = 0;
  }
}

void HeapDunes(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  const float unit = model.detail_unit();
  const Grid<float> inland = Inland(model, window, Softened(window.height, 12));
  const Grid<float> exposure = WaveExposure(model, region);
  const Grid<float> slopes = Softened(Gradients(window.height, static_cast<float>(region.spacing())), 3);
  const Grid<float> hollows = FillNoise({.seed = model.Seed("dunes"),
                                         .wavelength = 1.3 * kDuneLength * unit,
                                         .octaves = 3,
                                         .basis = Basis::kSimplex},
                                        region);
  for (size_t i = 0; i < inland.size(); ++i) {
    const float above = window.height[i] - model.sea_level;
    const float belt = SmoothStep(kDuneBelt * unit, 0.3f * kDuneBelt * unit, std::abs(inland[i])) *
                       SmoothStep(0.8f, 3, above) * SmoothStep(25 * unit, 12 * unit, above) *
                       SmoothStep(0.16f, 0.07f, slopes[i]) * Saturate(0.4f - exposure[i]) * window.freedom[i];
    if (belt == 0 || window.outlet[i] == kPinned) continue;
    // Ridges along the shore, each gentle towards the sea and steep behind.
    const float ridges = inland[i] / static_cast<float>(kDuneLength * unit) + 1.1f * hollows[i];
    const float within = ridges - static_cast<float>(FloorToInt(ridges));
    const float profile = Ease(Min(within / 0.65f, (1 - within) / 0.35f));
    window.height[i] +=
        kDuneHeight * unit * Min(model.beaches / 4, 1.5f) * belt * profile * Saturate(0.6f + hollows[i]);
    window.sediment[i] = Max(window.sediment[i], belt);
    window.fill[i] *= 1 - Min(3 * belt, 1);
  }
}

}  // namespace

void LayDeltas(const ErosionModel& model, const NearRivers& rivers, Window& window) {
  const Region& region = window.region;
  if (region.level >= model.stream_level && region.level + 2 > model.river_level) return;
  bool any_water = false;
  for (size_t i = 0; i < window.water.size(); ++i) any_water |= window.height[i] < window.water[i];
  if (!any_water) return;
  const float node_spacing = model.Spacing(model.river_level);
  const float most = 0.6f * kMostDelta * node_spacing;
  Grid<float> inside(region.rect, -most);  // Metres within the delta's edge.
  rivers.ForEachCurve(region.Bounds().Grown(kMostDelta * node_spacing), [&](const RiverCurve& curve) {
    for (size_t i = 0; i + 1 < curve.points.size(); ++i) {
      const CurvePoint from = curve.points[i];
      const CurvePoint to = curve.points[i + 1];
      const float radius = Min(kDeltaReach * (to.half_width - 1), most) * Square(to.silt);
      const float near = to.loose < 1 ? 0.04f * node_spacing : 1;
      if (radius <= 0) continue;
      SweepSegment(
          from.at, to.at, region, radius + 0.4f * kMostDelta * node_spacing,
          [=, insides = inside.data(), water = window.water.data()](ptrdiff_t at, float, float distance) {
            insides[at] =
                Max(insides[at],
                    (to.level >= water[at]) & (to.level < water[at] + near) ? radius - distance : -most);
          });
    }
  });
  if (AllEqual(inside, -most)) return;
  const Grid<float> lobes =
      FillNoise({.seed = model.Seed("delta lobes"), .wavelength = 0.45 * node_spacing, .octaves = 4}, region,
                0.3f * node_spacing);
  const Grid<float> creeks = FillNoise({.seed = model.Seed("delta creeks"),
                                        .wavelength = 1.4 * node_spacing,
                                        .octaves = 3,
                                        .persistence = 0.35,
                                        .basis = Basis::kSimplex},
                                       region);
  const float top = kDeltaHeight * model.detail_unit();
  for (size_t i = 0; i < inside.size(); ++i) {
    const float share =
        window.freedom[i] * SmoothStep(3 * top, 1.5f * top, window.height[i] - window.water[i]) *
        SmoothStep(-0.4f * kMostDelta * node_spacing, -0.2f * kMostDelta * node_spacing, inside[i]);
    const float front = kDeltaFront * (inside[i] + lobes[i]);
    const float land = SmoothStep(0, 4 * top, front);
    const float creek = 2 * top * SmoothStep(0.06f, 0.015f, std::abs(creeks[i]));
    const float surface = window.water[i] + (front > 0 ? (top - creek) * land : front);
    window.height[i] = Lerp(window.height[i], Lerp(Max(window.height[i], surface), surface, land), share);
    window.sediment[i] = Max(window.sediment[i], share * land);
  }
}

void ShapeCoast(const ErosionModel& model, Window& window) {
  const int level = window.region.level;
  const int cliff_level = SeaCliffLevel(model);
  const float lowest = *std::ranges::min_element(window.height);
  const bool near_sea = lowest < model.sea_level + 25 * model.detail_unit();
  if (level >= cliff_level && (level > cliff_level || !near_sea))
    window.sea_cliff = Grid<float>(window.region.rect, 0.0f);
  if (!near_sea) return;
  if (level == cliff_level) MarkSeaCliffs(model, window);
  if (level == model.LevelFor(16 * model.detail_unit())) BuildSpits(model, window);
  if (level == model.LevelFor(8 * model.detail_unit())) HeapDunes(model, window);
}

}  // namespace terrane
