#include "core/erosion/window/fans.h"

#include "core/erosion/neighbours.h"

namespace terrane {
namespace {

// In samples. A fan must lie within the margin that windows overlap by.
constexpr float kMostFanRadius = 9;
// A gully must drain this many cells to carry a load.
constexpr float kLeastFanCells = 14;

// Gradients. A fan starts on ground steeper than the first, where the slope ahead falls to this share of it.
constexpr float kLeastApexSlope = 0.2f;
constexpr float kSlopeBreak = 0.55f;
// A side valley must drain this many cells to spread a fan over a floor.
constexpr float kLeastValleyFanCells = 70;

// A cone with its apex on `apex`, which shows only where it is above the ground.
void AddCone(Window& window, const Grid<float>& before, int64_t apex_x, int64_t apex_z, float top, float fall,
             float radius) {
  const Rect reach = Rect{apex_x, apex_z, 1, 1}.Grown(static_cast<int>(radius)).Overlap(before.rect());
  ForEachPoint(reach, [&](int64_t x, int64_t z) {
    const float out = Length(static_cast<float>(x - apex_x), static_cast<float>(z - apex_z));
    const size_t i = before.IndexOf(x, z);
    // Fans flatten towards their toes, and thin out rather than end in a step.
    const float surface = top - fall * out * (1 - 0.25f * out / radius);
    const float depth = Min(surface - before[i], 1.2f * fall * (radius - out));
    if (depth <= 0 || window.outlet[i] == kPinned) return;
    window.height[i] = Max(window.height[i], before[i] + depth);
    window.sediment[i] = Max(window.sediment[i], Saturate(2.5f * depth / fall));
  });
}

}  // namespace

void DepositFans(const ErosionModel& model, Window& window) {
  const auto spacing = static_cast<float>(window.region.spacing());
  if (spacing < kLeastFanSpacing || spacing >= kMostFanSpacing || window.region.level >= model.river_level)
    return;
  const Grid<float> before = window.height;
  const Grid<float> slopes = Softened(Softened(Gradients(before, spacing)));
  const int side = before.width();
  // A fan starts where a gully leaves steep ground: the slope around it falls away two samples downhill.
  ForEachPoint(before.rect().Grown(-3), [&](int64_t x, int64_t z) {
    const size_t i = before.IndexOf(x, z);
    const float cells = window.area[i] / (spacing * spacing);
    if (cells < kLeastFanCells || slopes[i] < kLeastApexSlope || window.outlet[i] == kPinned) return;
    size_t ahead = i;
    for (int link = 0; link < kLinks; ++link) {
      const size_t next = i + ptrdiff_t{2} * LinkOffset(link, side);
      if (before[next] < before[ahead]) ahead = next;
    }
    if (slopes[ahead] > kSlopeBreak * slopes[i]) return;
    const float size = std::sqrt(std::sqrt(cells));
    // Small gullies drop steep scree, and large ones gentle gravel.
    const float gradient = Clamp(0.75f / size, 0.1f, 0.45f);
    AddCone(window, before, x, z, before[i] + 0.2f * spacing, gradient * spacing,
            Min(2.2f * size, kMostFanRadius));
  });
}

void SpreadValleyFans(const ErosionModel& model, Window& window) {
  if (window.level >= model.river_level || window.level < model.river_level - 2) return;
  const auto spacing = static_cast<float>(window.region.spacing());
  const Grid<float> before = window.height;
  const Grid<float> steep_behind = Greatest(Greatest(Softened(Gradients(before, spacing))));
  const Grid<float> slopes = Gradients(Least(before), spacing);
  ForEachPoint(before.rect().Grown(-3), [&](int64_t x, int64_t z) {
    const size_t i = before.IndexOf(x, z);
    const float cells = window.area[i] / (spacing * spacing);
    const float depth = (before[i] - window.floor[i]) / (window.fill[i] + 1e-3f);
    const bool at_edge = depth > 0.5f && depth < 3 && slopes[i] < 0.4f * steep_behind[i];
    if (!at_edge || cells < kLeastValleyFanCells || steep_behind[i] < 0.3f || window.outlet[i] == kPinned)
      return;
    const float size = std::sqrt(std::sqrt(cells));
    AddCone(window, before, x, z, before[i] + 0.1f * size * spacing * steep_behind[i],
            Clamp(0.5f / size, 0.07f, 0.2f) * spacing, Min(2 * size, kMostFanRadius));
  });
  // A fan is the floor where it lies.
  for (size_t i = 0; i < before.size(); ++i) {
    const float depth = window.height[i] - before[i];
    window.height[i] = Lerp(before[i], window.height[i], window.freedom[i]);
    window.fill[i] *= SmoothStep(0.12f * spacing, 0, depth);
  }
}

}  // namespace terrane
