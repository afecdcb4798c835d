#include "core/erosion/window/knobs.h"

#include "core/erosion/sample_loops.h"
#include "core/erosion/window/hillsides.h"

namespace terrane {
namespace {

// In samples: the length of knobs and of their patches, and their height on level ground, for each unit of
// slope, and on scoured rock.
constexpr double kKnobSamples = 4.5;
constexpr double kKnobPatchSamples = 19;
constexpr float kLevelKnobs = 0.012f;
constexpr float kSlopeKnobs = 0.3f;
constexpr float kScouredKnobs = 0.16f;
// Lowland has this share of them, except on levels whose samples are less than so many metres apart.
constexpr float kLowlandKnobs = 0.15f;
constexpr float kCloseKnobs = 24;

}  // namespace

void Roughen(const ErosionModel& model, Window& window) {
  const Region& region = window.region;
  const auto spacing = static_cast<float>(region.spacing());
  const Grid<float> knobs = TurnedGrain(model.Seed("knobs", region.level), region, kKnobSamples, spacing);
  const Grid<float> patches =
      Grain(model.Seed("knob patches", region.level), region, kKnobPatchSamples, 1.5f);
  const Grid<float> slopes = Gradients(window.inherited, spacing);
  const float lowland = Lerp(kLowlandKnobs, 0.8f, SmoothStep(kCloseKnobs, 4, spacing));
  ForEachIndex(region.rect, [&, lowland, spacing](size_t i) {
    const float bare =
        SmoothStep(1.2f, 5, (window.height[i] - window.floor[i]) / (window.fill[i] + 0.1f * spacing));
    const float rough = (kSlopeKnobs * Min(slopes[i], 0.8f) * (0.4f + 0.6f * window.rock.knobs[i]) +
                         kScouredKnobs * window.scoured[i] * window.rock.knobs[i] * bare) *
                        Lerp(lowland, 1, Mountainous(window.rugged[i]));
    window.height[i] +=
        knobs[i] * (kLevelKnobs * bare + rough * Max(1 + patches[i], 0.2f)) * window.freedom[i];
  });
}

}  // namespace terrane
