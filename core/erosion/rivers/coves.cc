#include "core/erosion/rivers/coves.h"

#include "core/erosion/neighbours.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// Metres at the tuned scale: how far from the mouth a cove's middle is sought, how far from that its shores
// may be, how far the silt lies, and how far apart its bars are.
constexpr float kCoveSearch = 14;
constexpr float kCoveShore = 40;
constexpr float kSiltRadius = 60;
constexpr float kBarLength = 24;
constexpr float kDeepestCove = 5;
// Of the eight ways out.
constexpr int kLeastShores = 6;

float CoveScale(const ErosionModel& model) { return Min(model.unit, 1); }

int ShoresAround(Point at, float reach, ShoreProbe& shores) {
  constexpr int kSteps = 8;
  int found = 0;
  for (int link = 0; link < kLinks; ++link) {
    const double stride = reach / kSteps / LinkLength(link);
    int step = 1;
    while (step <= kSteps &&
           shores.At({at.x + step * stride * kLinkX[link], at.z + step * stride * kLinkZ[link]}).wet())
      ++step;
    found += step <= kSteps ? 1 : 0;
  }
  return found;
}

}  // namespace

float CoveReach(const ErosionModel& model) { return (2 * kCoveSearch + kSiltRadius) * CoveScale(model); }

std::optional<Cove> CoveAt(const ErosionModel& model, Point mouth, ShoreProbe& shores) {
  const float scale = CoveScale(model);
  std::optional<Cove> deepest;
  for (int link = 0; link < kLinks; ++link) {
    for (const double out :
         {kCoveSearch * scale / LinkLength(link), 2 * kCoveSearch * scale / LinkLength(link)}) {
      const Point at{mouth.x + out * kLinkX[link], mouth.z + out * kLinkZ[link]};
      const ShoreProbe::Spot spot = shores.At(at);
      const float depth = spot.still - spot.height;
      if (depth <= (deepest ? deepest->depth : 0) || depth > kDeepestCove * scale) continue;
      if (ShoresAround(at, kCoveShore * scale, shores) >= kLeastShores) deepest = {at, depth};
    }
  }
  return deepest;
}

void SiltUp(const ErosionModel& model, std::span<const Cove> coves, const Region& region, Ground& ground) {
  const float radius = kSiltRadius * CoveScale(model);
  Grid<float> load;
  for (const Cove& cove : coves) {
    ForEachPoint(region.Within(Box::Around(cove.at, radius)).rect, [&](int64_t x, int64_t z) {
      if (load.empty()) load = Grid<float>(region.rect, 0.0f);
      const auto out = static_cast<float>(Length(region.Metres(x) - cove.at.x, region.Metres(z) - cove.at.z));
      load.at(x, z) = Max(load.at(x, z), cove.depth * SmoothStep(radius, radius / 2, out));
    });
  }
  if (load.empty()) return;
  const Grid<float> bars = FillNoise({.seed = model.Seed("bars"),
                                      .wavelength = kBarLength * CoveScale(model),
                                      .octaves = 3,
                                      .basis = Basis::kSimplex},
                                     region);
  for (size_t i = 0; i < load.size(); ++i) {
    if (load[i] == 0) continue;
    const float above = ground.height[i] - Max(ground.water[i], model.sea_level);
    ground.height[i] += load[i] * SmoothStep(-0.35f, 0.45f, bars[i]) *
                        SmoothStep(1.6f * load[i], -0.2f * load[i], above) *
                        SmoothStep(-3 * load[i], -0.5f * load[i], above);
  }
}

}  // namespace terrane
