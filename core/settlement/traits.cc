#include "core/settlement/traits.h"

#include <array>

namespace terrane::settle {
namespace {

constexpr size_t kBearings = 12;

const std::array<Point, kBearings>& Bearings() {
  static const auto kWays = [] {
    std::array<Point, kBearings> ways;
    for (size_t i = 0; i < kBearings; ++i)
      ways[i] = Turned({1, 0}, 360.0 * static_cast<double>(i) / kBearings);
    return ways;
  }();
  return kWays;
}

// A chamfer distance, in two sweeps.
template <class Test>
Grid<float> MetresTo(const Land& land, Test test) {
  const Rect& rect = land.region.rect;
  Grid<float> metres(rect);
  for (size_t i = 0; i < metres.size(); ++i) metres[i] = test(i) ? 0 : kTraitReach;
  const auto side = static_cast<float>(land.region.spacing());
  const ptrdiff_t down = rect.width;
  for (const ptrdiff_t way : {1, -1}) {
    for (ptrdiff_t row = 1; row < rect.height; ++row) {
      for (ptrdiff_t column = 1; column + 1 < down; ++column) {
        float* at = way > 0 ? metres.data() + row * down + column : metres.end() - 1 - row * down - column;
        *at = Min(*at, Min(Min(at[-way], at[-way * down]) + side,
                           Min(at[-way * down - 1], at[-way * down + 1]) + 1.414f * side));
      }
    }
  }
  return metres;
}

}  // namespace

TraitReader::TraitReader(const Land& land)
    : land_(land),
      water_(MetresTo(land, [&](size_t i) { return land.wet[i] != Wet::kDry; })),
      open_(MetresTo(land, [&](size_t i) { return land.wet[i] == Wet::kOpen; })),
      // A river that is too narrow to cover a sample, between low banks.
      crossing_(
          MetresTo(land, [&](size_t i) { return land.wet[i] == Wet::kRiver && land.grade[i] < 0.05f; })) {}

// On a straight shore half of the surroundings are water, and at the head of a bay much less.
float TraitReader::Bay(Point at) const {
  int wet = 0;
  for (const Point way : Bearings()) wet += land_.wet[land_.IndexAt(at + way * 560)] == Wet::kOpen ? 1 : 0;
  return wet < 2 || wet > 5 ? 0 : wet == 5 ? 0.4f : 1;
}

// A saddle: the ground rises on two opposite sides, and falls on the two between.
float TraitReader::Pass(Point at) const {
  constexpr double kOut = 450;
  const float here = land_.HeightAt(at);
  std::array<float, kBearings> rises{};
  for (size_t i = 0; i < kBearings; ++i) rises[i] = land_.HeightAt(at + Bearings()[i] * kOut) - here;
  float best = 0;
  for (size_t i = 0; i < kBearings / 2; ++i) {
    const auto side = [&](size_t quarters) { return rises[(i + quarters * kBearings / 4) % kBearings]; };
    best = Max(best, Min(Min(side(0), side(2)), -Max(side(1), side(3))));
  }
  return SmoothStep(8, 30, best);
}

// The mean height of a ring, over that of its middle.
float TraitReader::Rise(Point at, double metres) const {
  float sum = 0;
  for (const Point way : Bearings()) sum += land_.HeightAt(at + way * metres);
  return sum / kBearings - land_.HeightAt(at);
}

float TraitReader::Of(Trait trait, int64_t x, int64_t z) const {
  const Point at = land_.PlaceOf(x, z);
  switch (trait) {
    case Trait::kWater:
      return SmoothStep(450, 120, water_.at(x, z));
    case Trait::kFord:
      return SmoothStep(280, 110, crossing_.at(x, z));
    case Trait::kBay:
      return open_.at(x, z) < 300 ? Bay(at) * SmoothStep(300, 150, open_.at(x, z)) : 0;
    case Trait::kPass:
      return Pass(at);
    case Trait::kHilltop:
      return Saturate(-Rise(at, 400) / 80);
    case Trait::kHillside:
      return Saturate(Rise(at, 250) / 40);
  }
  return 0;
}

}  // namespace terrane::settle
