#include "core/erosion/window/riversides.h"

#include "core/erosion/sample_loops.h"
#include "core/erosion/window/alluvium.h"
#include "core/erosion/window/valley_floors.h"
#include "core/water/segment_raster.h"

namespace terrane {
namespace {

// In samples: how far from a river its level is trusted over the inherited floor.
constexpr float kAnchorReach = 4.5f;
// Metres from the water up to the floor.
constexpr float kFloorOverWater = 0.5f;
// Water this many metres above the inherited floor halves the fill, which would leave it on a dyke.
constexpr float kSafeMismatch = 5;
// A river's own fill, for each metre of its floor and unit of ruggedness.
constexpr float kOwnFill = 0.25f;
// Metres of floor on each side, at the tuned scale, from which a river has terraces.
constexpr float kLeastTerraced = 90;
// Shares of that width: the belt in which it runs now, and all that it has swept clear of spurs.
constexpr float kBeltShare = 0.2f;
constexpr float kSweptShare = 1.2f;
// Its terrace stands this many metres above it for the root of each metre of width, up to the second.
constexpr float kTerracePerRoot = 0.45f;
constexpr float kHighestRiverTerrace = 9;
// The gradient of a bluff on a plain.
constexpr float kBluffGradient = 0.25f;

// The water near each sample. Its level and width are means, weighted by nearness.
struct Anchors {
  Grid<float> weight;
  Grid<float> level;
  Grid<float> width;       // Of a river's floor.
  Grid<float> near;        // 1 at the water, falling to 0 at the end of its reach.
  Grid<float> near_river;  // The same without still water.
};

Anchors StillWater(const Window& window) {
  // Close by, a river that leaves a lake counts for more.
  constexpr float kStillWeight = 0.05f;
  const Rect& rect = window.region.rect;
  Anchors anchors{Grid<float>(rect), Grid<float>(rect), {rect, 0.0f}, {rect, 0.0f}, {rect, 0.0f}};
  ForEachIndex(rect, [&](size_t i) {
    const float weight = window.height[i] > window.water[i] ? 0 : kStillWeight;
    anchors.weight[i] = weight;
    anchors.level[i] = weight * window.water[i];
  });
  if (AllEqual(anchors.weight, 0)) return anchors;
  anchors.weight = Softened(std::move(anchors.weight), 4);
  anchors.level = Softened(std::move(anchors.level), 4);
  ForEachIndex(rect, [&](size_t i) {
    anchors.near[i] = Min(1.6f * std::sqrt(std::sqrt(anchors.weight[i] * (1 / kStillWeight))), 1);
  });
  return anchors;
}

Anchors FindAnchors(const ErosionModel& model, const NearRivers& rivers, const Window& window) {
  Anchors anchors = StillWater(window);
  const Region& region = window.region;
  const auto spacing = static_cast<float>(region.spacing());
  const float softening = Square(0.3f * spacing);
  const float widest = kMostHalfWidth * model.Spacing(model.river_level);
  rivers.ForEachCurve(region.Bounds().Grown(kAnchorReach * spacing + widest), [&](const RiverCurve& curve) {
    for (size_t i = 0; i + 1 < curve.points.size(); ++i) {
      const CurvePoint from = Banked(model, curve.points[i]);
      const CurvePoint to = Banked(model, curve.points[i + 1]);
      const float reach = kAnchorReach * spacing + to.half_width;
      SweepSegment(from.at, to.at, region, reach,
                   [=, weights = anchors.weight.data(), levels = anchors.level.data(),
                    nears = anchors.near_river.data(),
                    widths = anchors.width.data()](ptrdiff_t at, float along, float distance) {
                     const float near = Max(1 - distance / reach, 0);
                     const float weight = near * near * softening / (distance * distance + softening);
                     weights[at] += weight;
                     levels[at] += weight * Lerp(from.level, to.level, along);
                     widths[at] += weight * to.floor;
                     nears[at] = Max(nears[at], near);
                   });
    }
  });
  ForEachIndex(region.rect, [&](size_t i) {
    const float any = anchors.weight[i] > 1e-12f ? 1 : 0;
    const float per_weight = any / Max(anchors.weight[i], 1e-12f);
    anchors.level[i] *= per_weight;
    anchors.width[i] *= per_weight;
    anchors.near[i] = any * Max(anchors.near[i], anchors.near_river[i]);
  });
  return anchors;
}

void FitFloor(const ErosionModel& model, const Anchors& anchors, Window& window) {
  const int level = window.region.level;
  const float bank = kFloorOverWater * model.detail_unit();
  const float most_fill = kFillLeft * model.Spacing(std::max(model.stream_level, level));
  const float safe = Max(kSafeMismatch * model.detail_unit(), 0.15f * model.Spacing(level));
  const float terraces = level + 1 == model.river_level ? 1 : 0;
  ForEachIndex(window.region.rect, [&, bank, most_fill, safe, terraces, unit = model.unit,
                                    sea_level = model.sea_level](size_t i) {
    const float near = anchors.near[i];
    const float near_river = anchors.near_river[i];
    const float mismatch = anchors.level[i] + bank - window.floor[i];
    window.floor[i] += mismatch * SmoothStep(0, 0.7f, near);
    const float fill = Lerp(window.fill[i], window.fill[i] / (1 + Square(Max(mismatch, 0) / safe)),
                            SmoothStep(0, 0.3f, near));
    const float own = kOwnFill * anchors.width[i] * (window.rugged[i] + 0.15f);
    window.fill[i] = Max(fill, Min(own, most_fill) * SmoothStep(0.2f, 0.7f, near) * window.freedom[i]);
    window.terraced[i] += terraces * SmoothStep(0, 0.3f, near) *
                          SmoothStep(kLeastTerraced, 2 * kLeastTerraced, anchors.width[i] / unit);
    window.sea_cliff[i] *= SmoothStep(0.5f, 0, window.water[i] > sea_level ? near : near_river);
  });
}

// From the river outwards: its belt, a terrace, and a bluff.
void CutSection(const ErosionModel& model, const Anchors& anchors, Window& window) {
  const Region& region = window.region;
  const auto spacing = static_cast<float>(region.spacing());
  const Grid<float> sweeps =
      Grain(model.Seed("sweeps"), region, 2.7 * model.Spacing(model.river_level) / spacing, 1.1f);
  const Grid<float> hills =
      Softened(Greatest(Greatest(Greatest(Tabulated(
                   region.rect, [&](size_t i) { return Max(window.height[i] - window.floor[i], 0); })))),
               4);
  ForEachIndex(region.rect, [&, spacing, unit = model.detail_unit(), sea_level = model.sea_level](size_t i) {
    const float height = window.height[i];
    const float floor = window.floor[i];
    const float near = anchors.near_river[i];
    const float width = anchors.width[i];
    const float out = (1 - anchors.near[i]) * kAnchorReach * spacing;
    const float belt = Max(kBeltShare * width, 0.6f * spacing);
    const float rise = Min(kTerracePerRoot * std::sqrt(width * unit), kHighestRiverTerrace) *
                       SmoothStep(0, 12, floor - sea_level);
    const float terrace = floor + rise * SmoothStep(belt, belt + 1.2f * spacing, out);
    const float swept = kSweptShare * width * (1 + sweeps[i]);
    const float bluff = terrace + (kBluffGradient + window.rugged[i]) * Max(out - swept, 0);
    // Never above the land behind, as a dyke would be.
    const float built = Max(Min(terrace, floor + 0.85f * hills[i]) - height, 0) * SmoothStep(0, 0.45f, near);
    const float cut =
        Max(height - bluff, 0) * SmoothStep(0, 0.3f, near) * SmoothStep(0.3f * spacing, spacing, swept);
    const bool moves = (window.outlet[i] != kPinned) & (height > window.water[i]);
    window.height[i] = height + (built - cut) * window.freedom[i] * (moves ? 1.0f : 0.0f);
  });
}

}  // namespace

void ShapeRiversides(const ErosionModel& model, const NearRivers& rivers, Window& window) {
  const Anchors anchors = FindAnchors(model, rivers, window);
  FitFloor(model, anchors, window);
  if (window.region.level >= model.river_level - 3) CutSection(model, anchors, window);
  // Sediment does not erode, but plains should, and so should the edge of a floor, whose gullies give it
  // bays.
  const float spared = window.region.level >= model.stream_level - 1 ? 0 : 1;
  ForEachIndex(window.region.rect, [&, spared](size_t i) {
    const float depth = (window.height[i] - window.floor[i]) / (window.fill[i] + 1e-3f);
    window.sediment[i] *= Max(spared, SmoothStep(0.6f, 0.9f, anchors.near[i])) *
                          (1 - SmoothStep(0.15f, 0.5f, depth) * SmoothStep(2, 1.3f, depth));
  });
}

}  // namespace terrane
