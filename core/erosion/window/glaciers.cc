#include "core/erosion/window/glaciers.h"

#include "core/erosion/sample_loops.h"
#include "core/field/scene.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// Metres at the tuned scale, for a glacier that drains 1 km². The first grows as the fourth root of the area,
// and the second as its root, between these areas in km².
constexpr float kTroughHalfWidth = 230;
constexpr float kTroughDepth = 25;
constexpr float kLeastGlacierArea = 3;
constexpr float kMostGlacierArea = 600;
// A trough swells and narrows by this share, and its ice scours this many half-widths to each side.
constexpr float kSwell = 0.2f;
constexpr float kScouredWidths = 1.8f;
// In samples. A level deepens troughs from the first half-width to twice that, and shapes those up to the
// second.
constexpr float kLeastTrough = 1.1f;
constexpr float kMostTrough = 5.5f;
// Metres at the tuned scale from one step of a floor to the next, and how much of that is a step.
constexpr float kTroughStep = 330;
constexpr float kStepShare = 0.25f;
// The shares of each spur that is ground away, and of each crease that is filled.
constexpr float kAbrasion = 0.9f;
constexpr float kCreaseFill = 0.65f;
// Metres at the tuned scale: a moraine's height, the rise of the floor from one to the next, and as much of
// that rise as its arc bows down the valley.
constexpr float kMoraineHeight = 16;
constexpr float kStandStep = 260;
constexpr float kSnoutBow = 110;

// The share of a step by which a floor is lowered at this many steps up: most just under the next headwall.
float StepCut(float steps) {
  const float within = steps - static_cast<float>(FloorToInt(steps));
  return within - SmoothStep(0.65f, 1, within);
}

void CutBowl(int64_t x, int64_t z, float depth, float half_width, float share, Grid<float>& cut,
             Window& window) {
  const auto spacing = static_cast<float>(window.region.spacing());
  const float reach = Min(kScouredWidths * half_width / spacing + 0.5f, 9);
  ForEachPoint(
      Rect{x, z, 1, 1}.Grown(static_cast<int>(reach)).Overlap(cut.rect()), [&](int64_t i, int64_t j) {
        const float samples = Length(static_cast<float>(i - x), static_cast<float>(j - z));
        const size_t at = cut.IndexOf(i, j);
        cut[at] = Max(cut[at], depth * share * SmoothStep(0.8f * reach, 0.2f * reach, samples));
        window.scoured[at] = Max(window.scoured[at], share * SmoothStep(reach, 0.3f * reach, samples));
      });
}

}  // namespace

bool HasIce(const ErosionModel& model, int level) {
  return model.ice_where != nullptr && level >= model.river_level - 1 && level <= model.top_level;
}

Grid<float> IceOver(const ErosionModel& model, const Window& window, StepContext& context) {
  Grid<float> ice = Scene(model.base, context).Evaluate(*model.ice_where, window.region);
  for (size_t i = 0; i < ice.size(); ++i) ice[i] *= window.freedom[i];
  return ice;
}

void CutTroughs(const ErosionModel& model, Window& window) {
  if (window.ice.empty() || AllEqual(window.ice, 0)) return;
  const Region& region = window.region;
  const auto spacing = static_cast<float>(region.spacing());
  const Grid<float> phases = Grain(model.Seed("trough steps"), region, 6000 * model.unit / spacing, 2);
  const Grid<float> swells = Grain(model.Seed("trough swells", region.level), region, 5.3, kSwell);
  const Grid<float>& heights = window.height;
  const ptrdiff_t down = heights.width();
  const bool is_last = region.level == model.river_level - 1;
  Grid<float> cut(region.rect, 0.0f);
  ForEachPoint(region.rect.Grown(-1), [&](int64_t x, int64_t z) {
    const size_t i = heights.IndexOf(x, z);
    const float area = window.area[i] * 1e-6f / Square(model.unit);
    if (window.ice[i] == 0 || area < kLeastGlacierArea) return;
    const bool is_bottom = heights[i] <= Min(heights[i - 1], heights[i + 1]) ||
                           heights[i] <= Min(heights[i - down], heights[i + down]);
    const float size = std::sqrt(std::sqrt(Min(area, kMostGlacierArea)));
    const float half_width = kTroughHalfWidth * model.unit * size;
    const float samples = half_width / spacing;
    if (!is_bottom || samples < 0.8f * kLeastTrough || samples > 2 * kMostTrough) return;
    const float relief = Min(window.rugged[i] * 2.2f, 1);
    const float own =
        SmoothStep(0.8f * kLeastTrough, 1.2f * kLeastTrough, samples) *
        (region.level == model.top_level ? 1 : SmoothStep(2.4f * kLeastTrough, 1.6f * kLeastTrough, samples));
    const float step = kTroughStep * model.unit;
    const float stepped =
        kStepShare * step * StepCut(heights[i] / step + phases[i]) / Max(size * size * size, 1);
    const float depth =
        is_last ? 0
                : own * relief *
                      (model.ice * kTroughDepth * model.unit * size * size + Min(model.ice, 1) * stepped);
    CutBowl(x, z, depth, half_width * (1 + swells[i]),
            window.ice[i] * Min(model.ice, 1) * SmoothStep(0.8f * kLeastTrough, kLeastTrough, samples), cut,
            window);
  });
  // Ice grinds down whatever stands out from its walls, and rounds its floor.
  const Grid<float> ground = Softened(heights, is_last ? 5 : region.level == model.river_level ? 2 : 0);
  // Below the river level nothing may sink under the water that has been routed, nor rise beside it.
  const float fill = is_last ? 0 : kCreaseFill;
  const float unrouted = is_last ? 0 : -kNoWater;
  ForEachIndex(region.rect, [&, fill, unrouted](size_t i) {
    const float bulge = heights[i] - ground[i];
    const float worn = Min(1.5f * window.scoured[i], 1) * (kAbrasion * Max(bulge, 0) + fill * Min(bulge, 0));
    const float most =
        Max((heights[i] - window.floor[i]) * (window.outlet[i] == kPinned ? 0.0f : 1.0f), unrouted);
    window.height[i] -= Min(cut[i] + worn, most) * window.freedom[i];
    window.scoured[i] = Max(window.scoured[i], kUnderIce * window.ice[i] * Min(model.ice, 1));
  });
  window.scoured = Softened(window.scoured);
}

void HeapMoraines(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  if (region.level != model.LevelFor(32 * model.detail_unit()) || AllEqual(window.scoured, 0)) return;
  const auto spacing = static_cast<float>(region.spacing());
  const Grid<float> slopes = Softened(Gradients(window.height, spacing), 2);
  // The snout stood along a contour of this, which bows down the valley where the ice was thickest.
  Grid<float> stands = Softened(window.floor, 6);
  for (size_t i = 0; i < stands.size(); ++i)
    stands[i] = (stands[i] + kSnoutBow * model.unit * window.scoured[i]) / (kStandStep * model.unit);
  const Grid<float> per_sample = Gradients(stands, 1);
  const Grid<float> gaps = Grain(model.Seed("moraines"), region, 70, 2.5f);
  const Grid<float> lumps = Grain(model.Seed("moraine lumps"), region, 3.1);
  for (size_t i = 0; i < slopes.size(); ++i) {
    if (window.outlet[i] == kPinned) continue;
    const float samples =
        std::abs(stands[i] - static_cast<float>(FloorToInt(stands[i] + 0.5f))) / (per_sample[i] + 1e-4f);
    const float heap = SmoothStep(2.6f, 0, samples) * Saturate(0.4f + gaps[i]) *
                       SmoothStep(0.25f, 0.6f, window.scoured[i]) * SmoothStep(0.3f, 0.15f, slopes[i]) *
                       window.freedom[i];
    window.height[i] +=
        kMoraineHeight * model.detail_unit() * Min(model.ice, 1) * heap * (1 + 0.7f * lumps[i]);
    window.sediment[i] = Max(window.sediment[i], heap);
    window.fill[i] *= 1 - Min(3 * heap, 1);
  }
}

}  // namespace terrane
