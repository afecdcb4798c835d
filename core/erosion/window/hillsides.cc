#include "core/erosion/window/hillsides.h"

#include "core/erosion/sample_loops.h"
#include "core/erosion/window/glaciers.h"
#include "core/erosion/window/window_rules.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// A side's gradient for each unit of ruggedness, in lowland and in mountains. It is halved on a level whose
// samples are the second pair of metres apart, at the tuned scale, which leaves the finer ones room to cut.
constexpr float kLowlandSide = 1.5f;
constexpr float kMountainSide = 0.98f;
constexpr float kLowlandHalving = 70;
constexpr float kMountainHalving = 400;
// Across ground that is as steep already, a gully's sides still have this share of that gradient.
constexpr float kCrossSlope = 0.5f;
// Sides steepen and ease by this share over so many samples, and less in lowland.
constexpr float kSideContrast = 0.7f;
constexpr double kSideSamples = 9;
// A side that cuts across tilted beds is steeper by the first share, and has shorter gullies by the second.
// One that follows them is the reverse.
constexpr float kScarpSteepening = 0.6f;
constexpr float kScarpGullying = 0.7f;

// Hillsides::length is this share of the rock's hillslope, and this many times more for each unit of
// scouring.
constexpr float kFurrowShare = 0.3f;
constexpr float kScouredLength = 14;
// The least depth of a rill, in rock whose hillslopes are this many metres long.
constexpr float kRillDepth = 0.15f;
constexpr float kRillHillslope = 110;

// Metres. Rock with longer hillslopes is left in the largest faces by ice.
constexpr float kMassiveHillslope = 220;

// In samples for each unit of made-up ruggedness: how far ground may be lifted above the base.
constexpr float kLiftOverBase = 0.5f;
// A crest may grow by this share of the rise of one sample beside it. Any is round within these metres.
constexpr float kCrestGrowth = 0.9f;
constexpr float kCrestRadius = 14;
// Level uplands are cut fully only by samples this many metres apart.
constexpr float kUplandSpacing = 40;

// What differs from level to level. Glaciers leave few, large valleys with massive ridges between them.
struct Boldness {
  float lift = 0.5f;  // As kLiftOverBase.
  float iced_lift = 0.5f;
  float iced_steepening = 0;
  float iced_depth = 1;
  float any_rock = 0;  // 1 if it cuts all rock alike.
};

Boldness BoldnessAt(const ErosionModel& model, int level) {
  if (level > model.river_level)
    return {.lift = 0.7f, .iced_lift = 1.8f, .iced_steepening = 0.2f, .any_rock = 1};
  if (level == model.river_level) return {.iced_depth = 0.4f, .any_rock = 1};
  return {};
}

// 1 where a slope cuts straight across tilted beds, and -1 where it follows them.
Grid<float> AcrossBeds(const ErosionModel& model, const Window& window, const Grid<float>& smooth) {
  Grid<float> across(window.region.rect, 0.0f);
  if (window.level < model.stream_level - 1 || AllEqual(window.rock.bedding, 0)) return across;
  const Grid<float> beds = BedLift(model, window.region);
  const size_t side = beds.width();
  const float level_ground = 0.05f * static_cast<float>(window.region.spacing());
  ForEachIndex(side, beds.size() - side, [&, side, level_ground](size_t i) {
    const float dip_x = beds[i + 1] - beds[i - 1];
    const float dip_z = beds[i + side] - beds[i - side];
    const float x = smooth[i + 1] - smooth[i - 1];
    const float z = smooth[i + side] - smooth[i - side];
    across[i] = window.rock.bedding[i] * (dip_x * x + dip_z * z) /
                ((Length(dip_x, dip_z) + level_ground) * (Length(x, z) + level_ground));
  });
  return across;
}

}  // namespace

Hillsides HillsidesOf(const ErosionModel& model, const Window& window, const Grid<float>& gradients,
                      const Grid<float>& slopes) {
  const Rect& rect = window.region.rect;
  const auto spacing = static_cast<float>(window.region.spacing());
  const Grid<float> smooth = Softened(window.height, 2);
  const Grid<float> across = AcrossBeds(model, window, smooth);
  const Grid<float> beside = Softened(Greatest(Greatest(slopes)));
  const Grid<float> highest = Greatest(Greatest(window.base));
  const Grid<float> summits = NearSummits(window.base, window.base_slope);
  const Grid<float> peaks =
      AllEqual(summits, 0)
          ? summits
          : Softened(Greatest(Tabulated(rect,
                                        [&](size_t i) {
                                          return summits[i] * (highest[i] == window.base[i] ? 2.0f : 0.0f);
                                        })),
                     2);
  const Grid<float> veins = FillNoise(
      {.seed = model.Seed("sides", window.level), .wavelength = kSideSamples * spacing, .octaves = 2},
      window.region, kSideContrast);

  const Boldness bold = BoldnessAt(model, window.level);
  const float free_share = 1 - Plateaus(model);
  const float lowland_side =
      model.steepness * kLowlandSide / (1 + std::sqrt(spacing / (model.unit * kLowlandHalving)));
  const float mountain_side =
      model.steepness * kMountainSide / (1 + std::sqrt(spacing / (model.unit * kMountainHalving)));
  const float crest_growth = kCrestGrowth * spacing * spacing /
                             (spacing + kCrestRadius * model.detail_unit() * (0.3f + 3.5f * model.rounding));
  const float upland_share = spacing / (spacing + kUplandSpacing * model.detail_unit());
  Hillsides sides{Grid<float>(rect), Grid<float>(rect), Grid<float>(rect),
                  Grid<float>(rect), Grid<float>(rect), Grid<float>(rect)};
  ForEachIndex(rect, [&, spacing, bold, free_share, lowland_side, mountain_side, crest_growth,
                      upland_share](size_t i) {
    const float height = window.height[i];
    const float rugged = window.rugged[i];
    const float scoured = window.scoured[i];
    const float hillslope = window.rock.hillslope[i];
    const float mountain = Mountainous(rugged);
    const float iced = Iced(scoured);
    const float vein = veins[i] * Lerp(0.3f, 1, mountain);
    const float side = Lerp(lowland_side, mountain_side, mountain) * rugged * window.rock.toughness[i] *
                       (1 + vein) * (1 + kScarpSteepening * across[i]) * (1 + bold.iced_steepening * iced);

    const float length = kFurrowShare * hillslope * Lerp(0.45f, 1, mountain) *
                         (1 + kScouredLength * Min(scoured, 0.35f)) * (1 - kScarpGullying * across[i]);
    const float rill =
        kRillDepth * Clamp(kRillHillslope / hillslope, 0.2f, 1.5f) * (1 - 0.8f * Min(1.5f * scoured, 1));
    const float furrow = Lerp(rill, 1, Square(spacing) / (Square(spacing) + Square(length)));
    // High ground that is much gentler than its sides would otherwise stay as a blur.
    const float high =
        SmoothStep(0.3f, 1.5f, (height - window.floor[i] - window.fill[i]) / (spacing * (rugged + 0.05f)));
    const float upland = Saturate(1.3f - 2.2f * slopes[i] / (side + 1e-4f)) *
                         SmoothStep(0.6f, 0.25f, scoured) * Lerp(0.4f, 1, mountain) *
                         Max(high, bold.any_rock) * upland_share;
    const float depth = Lerp(
        Lerp(furrow, Lerp(1, bold.iced_depth, iced * Saturate(hillslope / kMassiveHillslope)), bold.any_rock),
        1, upland);

    const float free = (window.outlet[i] == kPinned ? 0 : free_share) * (1 - window.sediment[i]);
    const float made_up = spacing * Max(rugged - kFreeBaseSlope * window.base_slope[i], 0);
    const float room =
        Max(Lerp(window.base[i], highest[i], 0.7f) - height, kLiftOverBase * made_up * (1 - summits[i]));
    const float lift =
        Min(Lerp(bold.lift, bold.iced_lift, iced) * made_up * depth * free * Max(1 + 1.5f * vein, 0), room);
    // Along a crest the ground bulges, and is much flatter than on either side.
    const float crest = Saturate(1.2f - 1.6f * slopes[i] / (beside[i] + 1e-4f)) *
                        SmoothStep(0, 0.04f * spacing * beside[i] + 1e-4f, height - smooth[i]);
    const float loose = Saturate(1 - peaks[i]);
    const float slope = Max(Max(gradients[i], slopes[i]), window.base_slope[i]);

    sides.rise[i] = spacing * Max(side, Length(slope, kCrossSlope * side * Lerp(0.5f, 1, depth)));
    sides.lift[i] = lift;
    sides.ceiling[i] = Max(
        height + lift +
            crest_growth * beside[i] * crest * Lerp(0.1f, 1, mountain) * free * loose * Max(1 + 2 * vein, 0),
        window.water[i]);
    sides.length[i] = length;
    sides.depth[i] = depth;
    sides.loose[i] = loose;
  });
  return sides;
}

}  // namespace terrane
