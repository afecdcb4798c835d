#include "core/erosion/geology.h"

#include "core/erosion/sample_loops.h"
#include "core/field/scene.h"
#include "core/noise/noise.h"
#include "core/noise/upsample.h"

namespace terrane {
namespace {

struct RockTraits {
  float toughness, hillslope, bedding, knobs;
};
// clang-format off
constexpr RockTraits kRockTraits[] = {
    {1.12f, 250, 0,     1},      // granite
    {1.05f, 110, 0.15f, 0.7f},   // slate
    {1.15f, 300, 1,     0.55f},  // limestone
    {1.05f, 160, 0.8f,  0.5f},   // sandstone
    {0.85f, 55,  0.2f,  0.25f},  // shale
    {0.75f, 190, 0,     0.1f},   // clay
};
// clang-format on
static_assert(std::size(kRockTraits) == std::size(kRockNames));

// Metres at the tuned scale.
constexpr double kRockRegion = 17000;
constexpr double kGullyPatch = 2600;
constexpr double kFold = 9000;
constexpr float kFoldRise = 1500;
// In the regions' noise: where the middle pair of rocks ends, and the width of a border.
constexpr float kMiddleRocks = 0.085f;
constexpr float kRockBorder = 0.012f;

}  // namespace

RockShares RocksOver(const ErosionModel& model, const Region& region, StepContext& context) {
  const auto regions = [&](std::string_view purpose, double size) {
    return FillNoise({.seed = model.Seed(purpose), .wavelength = size * model.unit, .octaves = 5}, region);
  };
  const Grid<float> age = regions("rock age", 1.3 * kRockRegion);
  const Grid<float> pair = regions("rock pair", kRockRegion);
  RockShares shares;
  for (Grid<float>& share : shares) share = Grid<float>(region.rect);
  ForEachIndex(region.rect, [&](size_t i) {
    const float old = SmoothStep(kRockBorder, -kRockBorder, age[i] + kMiddleRocks);
    const float young = SmoothStep(-kRockBorder, kRockBorder, age[i] - kMiddleRocks);
    const float second = SmoothStep(-kRockBorder, kRockBorder, pair[i]);
    const float pairs[] = {old, 1 - old - young, young};
    for (size_t k = 0; k < 3; ++k) {
      shares[2 * k][i] = pairs[k] * (1 - second);
      shares[2 * k + 1][i] = pairs[k] * second;
    }
  });
  Scene scene(model.base, context);
  for (const PaintedRock& rock : model.rocks) {
    const Grid<float> paint =
        rock.where ? scene.Evaluate(*rock.where, region) : Grid<float>(region.rect, 1.0f);
    for (size_t kind = 0; kind < shares.size(); ++kind) {
      const float wanted = kind == rock.kind ? 1 : 0;
      for (size_t i = 0; i < paint.size(); ++i) shares[kind][i] = Lerp(shares[kind][i], wanted, paint[i]);
    }
  }
  return shares;
}

Bedrock BedrockOver(const ErosionModel& model, const Region& fine, StepContext& context) {
  const int level = std::max(fine.level, std::min(fine.level + 2, model.river_level));
  const Region region = level == fine.level ? fine : fine.Coarsened(level).Grown(kUpsampleReach);
  const RockShares shares = RocksOver(model, region, context);
  const auto mixed = [&](float RockTraits::*trait) {
    return Tabulated(region.rect, [&shares, trait](size_t i) {
      float sum = 0;
      for (size_t kind = 0; kind < shares.size(); ++kind) sum += kRockTraits[kind].*trait * shares[kind][i];
      return sum;
    });
  };
  Bedrock rock{mixed(&RockTraits::toughness), mixed(&RockTraits::hillslope), mixed(&RockTraits::bedding),
               mixed(&RockTraits::knobs)};
  const Grid<float> patches = FillNoise({.seed = model.Seed("gullies"),
                                         .wavelength = kGullyPatch * model.unit,
                                         .octaves = 3,
                                         .persistence = 0.6},
                                        region);
  const float scale = model.detail_unit() * (0.4f + 1.8f * model.rounding);
  for (size_t i = 0; i < patches.size(); ++i) rock.hillslope[i] *= scale * Square(Max(1 + patches[i], 0.4f));
  for (Grid<float>* trait : {&rock.toughness, &rock.hillslope, &rock.bedding, &rock.knobs})
    *trait = AtLevel(level, fine, [&](const Region& read) { return std::move(*trait).Cropped(read.rect); });
  return rock;
}

Grid<float> BedLift(const ErosionModel& model, const Region& region) {
  return FillNoise(
      {.seed = model.Seed("folds"), .wavelength = kFold * model.unit, .octaves = 3, .persistence = 0.3},
      region, kFoldRise * model.unit * (1.03f - model.cliffs));
}

}  // namespace terrane
