#include "core/erosion/window/scarps.h"

#include "core/base/random.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// In `strata`: from one hard bed to the next, in mountains and in hills.
constexpr float kMountainBeds = 5.5f;
constexpr float kHillBeds = 1.7f;
// Each of this many levels steepens the same beds, by this share.
constexpr int kScarpLevels = 3;
constexpr float kScarpShare = 0.22f;

// Metres that ground moves at a height among beds of this thickness: down under each hard one, and up at it.
float ScarpShift(uint64_t seed, float height, float thickness) {
  const float beds = height / thickness;
  const int64_t bed = FloorToInt(beds);
  const float within = beds - static_cast<float>(bed);
  const uint64_t dice = HashCell(seed, bed, 0);
  const float cap = 0.5f + 0.2f * SignedDraw(dice, 0);
  return thickness * SmoothStep(0.15f, 0.7f, UnitDraw(dice, 1)) *
         (SmoothStep(cap - 0.22f, cap + 0.14f, within) - within);
}

}  // namespace

void RaiseScarps(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  const int first = model.LevelFor(2.8f * model.strata);
  if (region.level > first || region.level <= first - kScarpLevels) return;
  const Grid<float> lift = BedLift(model, region);
  const Grid<float> gaps =
      FillNoise({.seed = model.Seed("scarp gaps"), .wavelength = 25.0 * model.strata, .octaves = 3}, region,
                4 * (1 - model.cliffs));
  const float strength = kScarpShare * Min(2 * model.cliffs, 1);
  const float thick = model.strata * kMountainBeds;
  const float thin = model.strata * kHillBeds;
  for (size_t i = 0; i < lift.size(); ++i) {
    if (window.outlet[i] == kPinned || window.rock.bedding[i] == 0) continue;
    const float height = window.height[i];
    const float above = height - Max(window.floor[i], window.water[i]);
    const float shift =
        Lerp(SmoothStep(0, 0.5f * thin, above) * ScarpShift(model.seed, height + 0.3f * lift[i], thin),
             SmoothStep(0, 0.5f * thick, above) * ScarpShift(model.seed + 1, height + lift[i], thick),
             SmoothStep(0.2f, 0.4f, window.rugged[i]));
    window.height[i] +=
        strength * window.rock.bedding[i] * window.freedom[i] * Saturate(model.cliffs + gaps[i]) * shift;
  }
}

}  // namespace terrane
