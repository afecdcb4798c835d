#include "core/erosion/close_detail.h"

#include "core/noise/noise.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

// Metres.
constexpr float kKnollLength = 37;
constexpr float kKnollHeight = 1.5f;
constexpr float kLedgeSpacing = 6.5f;
constexpr float kRubbleLength = 8.3f;
constexpr float kRubbleHeight = 0.9f;
constexpr float kTussockHeight = 0.24f;
// Rock shows where the knolls' noise is above this, less so much for the stoniest ground.
constexpr float kBuriedRock = 0.6f;
constexpr float kStonyShift = 0.5f;
constexpr double kStackLength = 46;
constexpr float kShelfDepth = 3;

// REQUIRES: value >= 0.
float AfterPoint(float value) { return value - static_cast<float>(static_cast<int>(value)); }

}  // namespace

void AddOutcrops(const ErosionModel& model, const Region& region, const Grid<float>& stony,
                 Grid<float>& heights) {
  const float strength =
      model.strength * SmoothStep(kMostOutcropSpacing, 3, static_cast<float>(region.spacing()));
  if (strength == 0) return;
  const Grid<float> knolls = FillNoise({.seed = model.Seed("knolls"),
                                        .wavelength = kKnollLength,
                                        .octaves = 4,
                                        .lacunarity = 2.17,
                                        .persistence = 0.55},
                                       region);
  const Grid<float> patches = FillNoise(
      {.seed = model.Seed("stony patches"), .wavelength = 5.3 * kKnollLength, .octaves = 2}, region);
  const Grid<float> rubble = FillNoise({.seed = model.Seed("rubble"),
                                        .wavelength = kRubbleLength,
                                        .octaves = 3,
                                        .lacunarity = 1.83,
                                        .persistence = 0.6},
                                       region);
  const float rocky = Min(2 * model.cliffs, 1);
  Vectorized([=, count = heights.size(), height = heights.data(), stones = stony.data(),
              knoll = knolls.data(), patch = patches.data(), lump = rubble.data()] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0; i < count; ++i) {
      const float stone = Max(stones[i], 0);
      const float shown = knoll[i] + 0.8f * patch[i] + 0.12f * lump[i] + kStonyShift * stone - kBuriedRock;
      const float firm = rocky * Min(4 * stone, 1);
      // On a slope it is a run of ledges, and on level ground a knoll with a rough top. Stones lie around
      // both.
      const float even =
          (height[i] + kLedgeSpacing * (2.1f * knoll[i] + 0.2f * lump[i])) * (1 / kLedgeSpacing) + 8192;
      const float wave = std::abs(2 * AfterPoint(0.27f * even) - 1);
      const float within = AfterPoint(0.8f * even + 1.1f * wave);
      const float ledge = kLedgeSpacing * (0.35f + 0.5f * wave) * (SmoothStep(0.38f, 0.62f, within) - within);
      const float knob =
          kKnollHeight * (SmoothStep(-0.03f, 0.11f, shown) + 3 * Max(shown, 0)) * (1 + 0.7f * lump[i]);
      const float rock =
          Lerp(knob, (ledge + lump[i]) * SmoothStep(-0.12f, 0.08f, shown), SmoothStep(0.25f, 0.45f, stone));
      const float loose = kRubbleHeight * SmoothStep(-0.25f, 0, shown) * SmoothStep(0.1f, 0.6f, lump[i]);
      const float hummocks = kTussockHeight * Clamp(0.7f + 2.5f * patch[i] + stone, 0.55f, 1) *
                             (1 + 2 * stone) * (lump[i] + 2 * knoll[i]);
      height[i] += strength * (firm * (rock + loose) + hummocks);
    }
  });
}

void CutSeaCliffs(const ErosionModel& model, const Region& region, const Grid<float>& cliffs,
                  Grid<float>& heights) {
  if (AllEqual(cliffs, 0)) return;
  const Grid<float> joints = FillNoise({.seed = model.Seed("stacks"),
                                        .wavelength = kStackLength * std::sqrt(model.detail_unit()),
                                        .octaves = 4,
                                        .lacunarity = 2.13,
                                        .persistence = 0.42},
                                       region);
  Vectorized([sea_level = model.sea_level, count = heights.size(), height = heights.data(),
              cliff = cliffs.data(), joint = joints.data()] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0; i < count; ++i) {
      const float top = Max(cliff[i], 0);
      const float above = height[i] - sea_level;
      const float hardness = 0.45f * joint[i] + 0.7f * SmoothStep(0.27f, 0.4f, joint[i]);
      const float standing = SmoothStep(0.8f, 0.93f, above / (top + 1e-4f) + hardness);
      const float shelf = Min(above, Min(0.2f * top, kShelfDepth) * Max(2 * joint[i] - 0.8f, -1));
      height[i] -= (above - shelf) * (1 - standing);
    }
  });
}

}  // namespace terrane
