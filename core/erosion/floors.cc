#include "core/erosion/floors.h"

#include "core/erosion/sample_loops.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// Shares of the fill: the height of each of two terraces, what their treads keep as slope, and the depth of a
// riser.
constexpr float kTerraceRise = 0.2f;
constexpr float kTreadSlope = 0.08f;
constexpr float kRiserShare = 0.05f;
// Old banks, for each unit of noise, and their height in metres.
constexpr float kScrolls = 14;
constexpr float kScrollHeight = 0.35f;
constexpr float kHighestTerrace = 4.5f;  // Metres.
// Metres over which a terrace comes and goes.
constexpr double kTerraceLength = 700;

}  // namespace

void LevelFloors(const ErosionModel& model, const Region& region, const Grid<float>& above,
                 const Grid<float>& fill, const Grid<float>& terraced, Grid<float>& heights) {
  if (AllEqual(Tabulated(region.rect, [&](size_t i) { return FootLowering(above[i], Max(fill[i], 0), 0); }),
               0))
    return;
  const Grid<float> shifts = FillNoise({.seed = model.Seed("terraces"),
                                        .wavelength = kTerraceLength * model.detail_unit(),
                                        .octaves = 5,
                                        .lacunarity = 2.3,
                                        .persistence = 0.48},
                                       region);
  const float scroll_height = kScrollHeight * SmoothStep(20, 6, static_cast<float>(region.spacing()));
  Vectorized([scroll_height, count = heights.size(), height = heights.data(), over = above.data(),
              depth = fill.data(), shift = shifts.data(), stepped = terraced.data()] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0; i < count; ++i) {
      const float full = Max(depth[i], 0);
      const float up = Clamp(over[i], 0, full);
      const float share = up / (full + 1e-6f);
      // A riser that the noise moves past the floor's edge is missing there.
      const float first = Max(0.3f + 0.9f * shift[i], 0.07f);
      const float second = Max(0.75f - 1.1f * shift[i], first);
      const float steps = Ease(Saturate((share - first) * (0.5f / kRiserShare) + 0.5f)) +
                          Ease(Saturate((share - second) * (0.5f / kRiserShare) + 0.5f));
      // Old banks lie side by side along the noise's contours.
      const float scrolls = kScrolls * (shift[i] + 1);
      const float scroll = Ease(2 * std::abs(scrolls - static_cast<float>(static_cast<int>(scrolls)) - 0.5f));
      height[i] += scroll_height * scroll * stepped[i] * Saturate(0.3f + 5 * shift[i]) *
                   Saturate(3 - 3 * share) * Saturate(full - 1);
      const float rise = Min(
          kTreadSlope * up + Min(kTerraceRise * full, kHighestTerrace) * Lerp(2 * share, steps, stepped[i]),
          up);
      height[i] -= FootLowering(over[i], full, rise + (full - up));
    }
  });
}

}  // namespace terrane
