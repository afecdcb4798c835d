#include "core/erosion/rock_and_beach.h"

#include "core/field/scene.h"
#include "core/noise/noise.h"
#include "core/noise/simd.h"
#include "core/noise/upsample.h"
#include "core/water/segment_raster.h"

namespace terrane {
namespace {

// Each main bed holds thinner ones, this many times thinner.
constexpr float kThinBeds = 4.7f;

// Amplitudes in metres. Hummocks keep gentle ground from looking poured, and crags roughen bare rock.
constexpr float kHummocks = 0.3f;
constexpr float kCrags = 5;
// In main beds: the length and height of their folds, and the length of the patches in which they crop out.
constexpr double kFoldLength = 40;
constexpr float kFoldHeight = 5;
constexpr double kOutcropLength = 5;
constexpr double kBroadSpacing = 3;  // Metres.

float Fraction(float value) {
  const auto whole = static_cast<float>(static_cast<int>(value));
  return value - whole + (value < whole ? 1.0f : 0.0f);
}

// How far ground `beds` thicknesses up moves, in thicknesses: a slope of scree, a cliff, then a ledge.
float BedShift(float beds) {
  // A slow wave makes the beds unequal, and another some of them too soft to show.
  const float uneven = beds + 1.1f * Ease(std::abs(2 * Fraction(beds * 0.183f) - 1));
  const float hardness = 0.35f + 0.65f * Ease(std::abs(2 * Fraction(beds * 0.291f + 0.3f) - 1));
  const float t = Fraction(uneven);
  return hardness * 0.62f * (SmoothStep(0.4f, 0.6f, t) - t);
}

}  // namespace

void BreakIntoRock(const ErosionModel& model, const Region& region, const Grid<float>& rock,
                   const Grid<float>& bedding, Grid<float>& heights) {
  const auto spacing = static_cast<float>(region.spacing());
  const float thick = model.strata;
  const float thin = thick / kThinBeds;
  // A bed fades out of a level that would give it only a sample or two.
  const float thick_share = SmoothStep(0.8f, 3, thick / spacing);
  const float thin_share = SmoothStep(0.8f, 3, thin / spacing);
  const float strength = model.strength;
  // With outcrops to give the finest relief, broad noise need not be made sample by sample.
  const int broad_level = model.passes.outcrops ? LevelWithSpacing(kBroadSpacing, model.cell_size) : 0;
  const auto broad = [&](const NoiseSpec& spec, float amplitude) {
    return AtLevel(broad_level, region,
                   [&](const Region& sampled) { return FillNoise(spec, sampled, amplitude); });
  };
  const Grid<float> hummocks = broad({.seed = model.Seed("hummocks"),
                                      .wavelength = 47,
                                      .octaves = 4,
                                      .lacunarity = 2.37,
                                      .persistence = 0.34},
                                     kHummocks * strength);
  const float* bump = hummocks.data();
  float* height = heights.data();
  const size_t count = heights.size();
  if (thick_share == 0 || AllEqual(rock, 0)) {
    for (size_t i = 0; i < count; ++i) height[i] += bump[i];
    return;
  }
  const Grid<float> dips =
      broad({.seed = model.Seed("dip"), .wavelength = kFoldLength * thick, .octaves = 9, .persistence = 0.66},
            kFoldHeight * thick * (1.03f - model.cliffs));
  const Grid<float> outcrops = broad({.seed = model.Seed("outcrops"),
                                      .wavelength = kOutcropLength * thick,
                                      .octaves = 4,
                                      .lacunarity = 2.2,
                                      .persistence = 0.75},
                                     1);
  const Grid<float> crags = FillNoise({.seed = model.Seed("crags"),
                                       .wavelength = 43,
                                       .octaves = 5,
                                       .lacunarity = 2.1,
                                       .persistence = 0.52,
                                       .fractal = Fractal::kBillow},
                                      region, kCrags);
  const float* steep = rock.data();
  const float* dip = dips.data();
  const float* outcrop = outcrops.data();
  const float* crag = crags.data();
  const Grid<float> all_beds = bedding.empty() ? Grid<float>(region.rect, 1.0f) : Grid<float>();
  const float* bedded = bedding.empty() ? all_beds.data() : bedding.data();
  const float cliffs = model.cliffs;
  Vectorized([=] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0; i < count; ++i) {
      const float bare =
          strength * steep[i] * SmoothStep(0, 0.55f, 2.8f * outcrop[i] + 2 * cliffs - 1) * Min(4 * cliffs, 1);
      // Billow noise averages -0.44 of its amplitude.
      float shaped = height[i] + (crag[i] + 0.44f * kCrags) * (0.25f * steep[i] * strength + 0.75f * bare) *
                                     (1.3f - cliffs);
      shaped += bare * bedded[i] * thick_share * thick * BedShift((shaped + dip[i]) * (1 / thick));
      shaped += bare * bedded[i] * cliffs * cliffs * cliffs * thin_share * thin *
                BedShift((shaped + dip[i]) * (1 / thin));
      height[i] = (steep[i] > 0 ? shaped : height[i]) + bump[i];
    }
  });
}

void KeepRiverFloors(std::span<const RiverCourse> courses, const Region& region, const Grid<float>& smooth,
                     Grid<float>& heights) {
  // Metres that ground may sink, and the gradient at which what is kept starts to fall away.
  constexpr float kSlack = 0.75f;
  constexpr float kFall = 0.08f;
  int dug = 0;
  for (size_t i = 0; i < heights.size(); ++i) dug |= heights[i] < smooth[i] - kSlack ? 1 : 0;
  if (dug == 0) return;
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      const float from = course[i].level;
      const float to = course[i + 1].level;
      const float half_width = course[i + 1].width / 2;
      SweepSegment(
          course[i].at, course[i + 1].at, region, half_width + kKeptFloor,
          [=, before = smooth.data(), after = heights.data()](ptrdiff_t at, float along, float distance) {
            const float out = Max(distance - half_width, 0);
            const float floor =
                Lerp(from, to, along) - kFall * out * kKeptFloor / Max(kKeptFloor - out, 1e-6f);
            after[at] = Max(after[at], Min(before[at], floor) - kSlack);
          });
    }
  }
}

void PlaneBeaches(const ErosionModel& model, Grid<float>& heights) {
  if (model.sea_level == kNoWater) return;
  float* height = heights.data();
  Vectorized([&, height, count = heights.size()] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0; i < count; ++i) height[i] = Planed(model, height[i]);
  });
}

void AddBeachSand(const ErosionModel& model, const Grid<float>& heights, Grid<float>& sediment) {
  const float top = 0.5f * model.beaches + 1e-3f;
  const float sea_level = model.sea_level;
  for (size_t i = 0; i < heights.size(); ++i)
    sediment[i] = Max(sediment[i], SmoothStep(top, 0.4f * top, heights[i] - sea_level));
}

}  // namespace terrane
