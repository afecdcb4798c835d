#include "core/erosion/window/alluvium.h"

#include "core/erosion/floors.h"
#include "core/erosion/rivers/river_network.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// A valley has a floor once it drains this many nodes. The floor is this many metres wide on each side for
// the root of each drained square metre, and half as wide if it falls by one part in the third.
constexpr float kLeastFlooredNodes = 25;
constexpr float kFloorPerRoot = 0.034f;
constexpr float kSteepNarrowing = 10;
// Its fill is that width times this share of the ruggedness.
constexpr float kFillSlope = 0.2f;
// Land less rugged than the first is buried up to so many metres deep, in basins so many metres long, at the
// tuned scale. Soft rock has more of them.
constexpr float kPlainRugged = 0.42f;
constexpr float kPlainFill = 35;
constexpr double kPlainLength = 14000;
// Metres above the sea to which a coastal plain rises.
constexpr float kCoastalPlain = 6;
// Buried ground keeps this many metres of relief, this share of the rest, and at most this ruggedness.
constexpr float kPlainBench = 10;
constexpr float kBuriedRelief = 0.06f;
constexpr float kBuriedRugged = 0.08f;

// Sets the floor from the window's own valleys, since no river has been routed yet. Returns their widths.
Grid<float> FindFloors(const ErosionModel& model, Window& window) {
  const Rect& rect = window.region.rect;
  const auto spacing = static_cast<float>(window.region.spacing());
  const float node_area = Square(model.Spacing(model.river_level));
  const Grid<float> lowest = Least(Least(window.height));
  Grid<float> weight(rect), level(rect), widths(rect);
  for (size_t i = 0; i < weight.size(); ++i) {
    const bool wet = window.height[i] <= window.water[i];
    const bool floored = !wet && window.area[i] > kLeastFlooredNodes * node_area;
    const float root = floored ? std::sqrt(Min(window.area[i], kMostDrainedNodes * node_area)) : 0;
    const float fall = (window.height[i] - lowest[i]) / (2.4f * spacing);
    weight[i] = wet ? 1 : root / (8 * spacing);
    level[i] = weight[i] * (wet ? model.sea_level : window.height[i]);
    widths[i] = model.floodplains * kFloorPerRoot * root / (1 + kSteepNarrowing * fall);
  }
  const Grid<float> near_weight = Softened(weight, 2);
  const Grid<float> near_level = Softened(level, 2);
  const Grid<float> far_weight = Softened(near_weight, 12);
  const Grid<float> far_level = Softened(near_level, 12);
  for (size_t i = 0; i < weight.size(); ++i) {
    constexpr float kFarShare = 0.1f, kOwnShare = 1e-5f;
    const float mean = (near_level[i] + kFarShare * far_level[i] + kOwnShare * window.height[i]) /
                       (near_weight[i] + kFarShare * far_weight[i] + kOwnShare);
    const float inland = Saturate((window.height[i] - model.sea_level) / 20);
    window.floor[i] = Max(mean, model.sea_level + kCoastalPlain * model.detail_unit() * inland);
  }
  for (int pass = window.region.level > model.river_level ? 1 : 0; pass < 3; ++pass)
    widths = Softened(Greatest(widths));
  return widths;
}

void ChooseFill(const ErosionModel& model, const Grid<float>& widths, Window& window) {
  const Grid<float> basins = FillNoise({.seed = model.Seed("plains"),
                                        .wavelength = kPlainLength * model.unit,
                                        .octaves = 5,
                                        .persistence = 0.6},
                                       window.region, 3.2f);
  for (size_t i = 0; i < widths.size(); ++i) {
    const float basin = Saturate(0.1f + basins[i] + 1.5f * (1 - window.rock.toughness[i]));
    const float lowland = SmoothStep(kPlainRugged, 0.4f * kPlainRugged, window.rugged[i]);
    const float plain = kPlainFill * model.unit * Min(model.floodplains, 1) * basin * lowland;
    const float valley = Max(1 + 0.5f * basins[i], 0.3f) * widths[i] * kFillSlope * window.rugged[i];
    window.fill[i] = Max(plain, valley) * window.freedom[i];
  }
  window.fill = Softened(window.fill, 2);
  if (window.region.level > model.river_level) return;
  // The level above has buried all but this.
  const float most = kFillLeft * model.Spacing(model.river_level + 1);
  for (float& fill : window.fill) fill = Min(fill, most);
}

void Bury(const ErosionModel& model, Window& window) {
  const float left = kFillLeft * static_cast<float>(window.region.spacing());
  const float bench = kPlainBench * model.detail_unit();
  Grid<float> hills(window.region.rect, 1.0f);
  for (size_t i = 0; i < window.fill.size(); ++i) {
    const float depth = window.fill[i] - left;
    if (depth <= 0) continue;
    window.fill[i] = left;
    const float above = Max(window.height[i] - window.floor[i], 0);
    const float buried = SmoothStep(1.2f * depth, 0.8f * depth, above) * SmoothStep(0, 0.5f * left, depth);
    hills[i] = 1 - buried;
    if (window.outlet[i] == kPinned) continue;
    // The smallest valleys stay open, so that the plain is cut by shallow ones.
    const float under = Min(above, depth);
    const float kept = kBuriedRelief * under + (1 - kBuriedRelief) * bench * under / (bench + under);
    window.height[i] -= FootLowering(above, depth, kept + (depth - under)) * window.freedom[i];
    window.rugged[i] = Lerp(window.rugged[i], Min(window.rugged[i], kBuriedRugged), buried);
  }
  // What is left is for the foot of the hills.
  hills = Softened(Greatest(Softened(Greatest(hills))), 2);
  const Grid<float> ragged = TurnedGrain(model.Seed("fill", window.region.level), window.region, 3.7, 0.55f);
  for (size_t i = 0; i < hills.size(); ++i) window.fill[i] *= Square(hills[i]) * (1 + ragged[i]);
}

}  // namespace

void BuryValleys(const ErosionModel& model, Window& window) {
  const int level = window.region.level;
  if (level > model.river_level + 1 || level < model.stream_level) return;
  Grid<float> trunks = window.floor;
  if (level >= model.river_level) ChooseFill(model, FindFloors(model, window), window);
  Bury(model, window);
  if (level <= model.river_level) return;
  // The next level finds its own floors, and needs those of the trunks first.
  window.floor = std::move(trunks);
  window.fill = Grid<float>(window.region.rect, 0.0f);
}

}  // namespace terrane
