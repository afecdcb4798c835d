#include "core/erosion/window/valley_floors.h"

#include <algorithm>

#include "core/erosion/sample_loops.h"
#include "core/erosion/window/shores.h"
#include "core/water/segment_raster.h"

namespace terrane {
namespace {

// In samples: this close to a bank, the ground is the river's whatever its height.
constexpr float kChannel = 0.72f;
// In samples: a wider floor was laid by a coarser level, and is only kept.
constexpr float kMostFloorSamples = 9;
// A floor rises away from its river by this gradient.
constexpr float kFloorGradient = 0.012f;
// In samples: beside the river, ground up to this high is cut back to the floor.
constexpr float kBite = 2.2f;
// Square metres that a river drains for each square metre of its half-width squared, at the tuned scale.
constexpr float kAreaPerWidth = 1.6e6f;
// Metres from the water up to the floor.
constexpr float kBank = 0.5f;

// Sums over the segments near each sample. Weighting by nearness makes the floor of a steep side stream a
// fan.
struct FloorSums {
  Grid<float> weight;
  Grid<float> level;
  Grid<float> inside;      // 1 at the river, falling to 0 at the edge of its floor.
  Grid<float> in_channel;  // The river's half-width, where it pins the ground.
};

FloorSums SumFloors(const ErosionModel& model, const NearRivers& rivers, const Region& region,
                    float most_reach) {
  const Rect& rect = region.rect;
  FloorSums sums{{rect, 0.0f}, {rect, 0.0f}, {rect, 0.0f}, {rect, 0.0f}};
  float* weights = sums.weight.data();
  float* levels = sums.level.data();
  float* insides = sums.inside.data();
  float* channels = sums.in_channel.data();
  const auto spacing = static_cast<float>(region.spacing());
  const float softening = Square(0.25f * spacing);
  rivers.ForEachCurve(region.Bounds().Grown(most_reach), [&](const RiverCurve& curve) {
    for (size_t i = 0; i + 1 < curve.points.size(); ++i) {
      const CurvePoint from = Banked(model, curve.points[i]);
      const CurvePoint to = Banked(model, curve.points[i + 1]);
      const float channel = kChannel * spacing + to.half_width;
      const float reach = channel + Clamp(to.floor, 0.8f * spacing, kMostFloorSamples * spacing);
      const float per_reach = 1 / reach;
      // A floor narrower than the samples is left to finer levels.
      const float shown = SmoothStep(0, 1.5f * spacing, to.floor);
      SweepSegment(from.at, to.at, region, reach, [=](ptrdiff_t at, float along, float distance) {
        const float inside = Max(1 - distance * per_reach, 0);
        const float weight = Square(inside * softening / (distance * distance + softening));
        weights[at] += weight;
        levels[at] += weight * (Lerp(from.level, to.level, along) + kFloorGradient * distance);
        insides[at] = Max(insides[at], inside * shown);
        channels[at] = Max(channels[at], distance < channel ? to.half_width : 0);
      });
    }
  });
  return sums;
}

float MostReach(const ErosionModel& model, const Region& region) {
  const auto spacing = static_cast<float>(region.spacing());
  const float node_spacing = model.Spacing(model.river_level);
  return kChannel * spacing + kMostHalfWidth * node_spacing +
         Min(kMostFloor * node_spacing, kMostFloorSamples * spacing) +
         (model.passes.river_forms ? kMostDelta * node_spacing : 0);
}

}  // namespace

NearRivers RiversToErodeTowards(const ErosionPtr& model, const Region& region, StepContext& context) {
  return RiversAndStreamsNear(model, region, MostReach(*model, region), context);
}

void LayValleyFloors(const ErosionModel& model, const NearRivers& rivers, Window& window) {
  if (rivers.blocks.empty()) return;
  const Region& region = window.region;
  const auto spacing = static_cast<float>(region.spacing());
  const FloorSums sums = SumFloors(model, rivers, region, MostReach(model, region));
  const float bank = kBank * std::sqrt(Min(model.unit, 1));
  const float area_per_width = kAreaPerWidth * model.unit;
  const float bites = model.passes.alluvium ? 0 : 1;
  ForEachIndex(region.rect, [&, spacing, bank, area_per_width, bites](size_t i) {
    const float height = window.height[i];
    const float sediment = window.sediment[i];
    const float inside = sums.inside[i];
    const float floor = sums.level[i] / Max(sums.weight[i], 1e-12f) + bank;
    const float above = height - floor;
    const bool is_near = (sums.weight[i] >= 1e-12f) & (height > window.water[i]);
    const bool is_channel = is_near & (sums.in_channel[i] > 0);
    const bool is_filled = is_near & (above < 0);
    const float share = SmoothStep(0, 0.4f, inside);
    // The river has cut into the foot of the slope. The edge follows the contour, and eases into the
    // hillside.
    const bool is_bitten = is_near & (inside * bites > 0);
    const float kept = SmoothStep(0, kBite * spacing * inside * (1 - 0.9f * sediment) + 1e-3f, above);

    float laid = is_bitten ? floor + above * kept : height;
    float silt = is_bitten ? (1 - kept) * SmoothStep(0, 0.2f, inside) : sediment;
    laid = is_filled ? height - above * share : laid;
    silt = is_filled ? share : silt;
    window.height[i] = is_channel ? floor : laid;
    window.sediment[i] = Max(sediment, is_channel ? inside : silt);
    window.outlet[i] = is_channel ? kPinned : window.outlet[i];
    window.area[i] = Max(window.area[i], is_channel ? area_per_width * Square(sums.in_channel[i]) : 0);
  });
}

}  // namespace terrane
