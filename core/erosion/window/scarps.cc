#include "core/erosion/window/scarps.h"

#include <vector>

#include "core/base/random.h"
#include "core/erosion/sample_loops.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// In `strata`: from one hard bed to the next, in mountains and in hills.
constexpr float kMountainBeds = 5.5f;
constexpr float kHillBeds = 1.7f;
// Each of this many levels steepens the same beds, by this share.
constexpr int kScarpLevels = 3;
constexpr float kScarpShare = 0.22f;

// Metres that ground moves at each of these heights among beds of this thickness: down under each hard one,
// and up at it.
Grid<float> ScarpShifts(uint64_t seed, const Grid<float>& heights, float thickness) {
  const Rect& rect = heights.rect();
  const auto [least, most] = ExtremesOf(heights, rect);
  const auto lowest = static_cast<int>(FloorToInt(least / thickness));
  std::vector<float> caps;
  std::vector<float> hardnesses;
  for (int64_t bed = lowest; bed <= FloorToInt(most / thickness); ++bed) {
    const uint64_t dice = HashCell(seed, bed, 0);
    caps.push_back(0.5f + 0.2f * SignedDraw(dice, 0));
    hardnesses.push_back(SmoothStep(0.15f, 0.7f, UnitDraw(dice, 1)));
  }
  return Tabulated(
      rect, [=, height = heights.data(), cap_of = caps.data(), hardness = hardnesses.data()](size_t i) {
        const float beds = height[i] / thickness;
        const int whole = static_cast<int>(beds);
        const int bed = whole - (beds < static_cast<float>(whole) ? 1 : 0);
        const float within = beds - static_cast<float>(bed);
        const float cap = cap_of[bed - lowest];
        return thickness * hardness[bed - lowest] * (SmoothStep(cap - 0.22f, cap + 0.14f, within) - within);
      });
}

}  // namespace

void RaiseScarps(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  const int first = model.LevelFor(2.8f * model.strata);
  if (region.level > first || region.level <= first - kScarpLevels || AllEqual(window.rock.bedding, 0))
    return;
  const Grid<float> lift = BedLift(model, region);
  const Grid<float> gaps =
      FillNoise({.seed = model.Seed("scarp gaps"), .wavelength = 25.0 * model.strata, .octaves = 3}, region,
                4 * (1 - model.cliffs));
  const float strength = kScarpShare * Min(2 * model.cliffs, 1);
  const float thick = model.strata * kMountainBeds;
  const float thin = model.strata * kHillBeds;
  const Rect& rect = region.rect;
  const Grid<float> in_hills = ScarpShifts(
      model.seed, Tabulated(rect, [&](size_t i) { return window.height[i] + 0.3f * lift[i]; }), thin);
  const Grid<float> in_mountains = ScarpShifts(
      model.seed + 1, Tabulated(rect, [&](size_t i) { return window.height[i] + lift[i]; }), thick);
  ForEachIndex(rect, [&, strength, thick, thin, cliffs = model.cliffs](size_t i) {
    const float above = window.height[i] - Max(window.floor[i], window.water[i]);
    const float shift =
        Lerp(SmoothStep(0, 0.5f * thin, above) * in_hills[i],
             SmoothStep(0, 0.5f * thick, above) * in_mountains[i], SmoothStep(0.2f, 0.4f, window.rugged[i]));
    window.height[i] += strength * window.rock.bedding[i] * window.freedom[i] * Saturate(cliffs + gaps[i]) *
                        shift * (window.outlet[i] == kPinned ? 0.0f : 1.0f);
  });
}

}  // namespace terrane
