#include "core/erosion/rivers/meanders.h"

#include <bit>

#include "core/base/random.h"
#include "core/tile/points.h"

namespace terrane {
namespace {

// From one bend to the next on the same side: so many widths, as real rivers have it, and so many node
// spacings.
constexpr float kWidthsPerWave = 11;
constexpr float kSpacingsPerWave = 0.3f;
constexpr float kLeastWave = 18;
constexpr double kPiecesPerWave = 10;
// Degrees at which a river crosses its valley's line: if it is steep, and the least and most if it is lazy.
constexpr float kSteepCrossing = 22;
constexpr float kLeastCrossing = 25;
constexpr float kMostCrossing = 118;
// Beside this share of the curves of a lazy river, of at least this half-width, lies an oxbow.
constexpr float kOxbowShare = 0.7f;
constexpr float kLeastOxbowHalfWidth = 2;
constexpr float kOxbowCrossing = 128;

uint64_t HashPlace(uint64_t seed, Point at) {
  return HashCell(seed, std::bit_cast<int64_t>(at.x), std::bit_cast<int64_t>(at.z));
}

}  // namespace

Meanders::Meanders(uint64_t seed, float swing, float node_spacing, int pieces, const CurvePoint& from,
                   Point toward, const CurvePoint& to, std::array<bool, 2> is_free)
    : from_(from), to_(to) {
  const uint64_t first = HashPlace(seed, from.at);
  const uint64_t last = HashPlace(seed, to.at);
  const double length = (Apart(from.at, toward) + Apart(toward, to.at) + Apart(from.at, to.at)) / 2;
  const double usual =
      kWidthsPerWave * 2 * from.half_width + Max(kSpacingsPerWave * node_spacing, kLeastWave);
  const double wave =
      std::max(usual * (0.7 + 1.5 * Square(UnitDraw(Scramble(first), 0))), kPiecesPerWave * length / pieces);
  // Each end knows which way it is crossed, which decides whether the number of bends is odd.
  const auto odd = static_cast<int64_t>((first ^ last) & 1);
  const int64_t bends =
      2 * std::max(FloorToInt(length / wave + 0.5 - 0.5 * static_cast<double>(odd)), 1 - odd) + odd;
  for (int64_t k = 0; k <= bends; ++k) {
    const bool is_end = k == 0 || k == bends;
    const uint64_t dice = k == 0 ? first : k == bends ? last : SubSeed(first, k);
    const double share =
        (static_cast<double>(k) + (is_end ? 0 : 0.33 * SignedDraw(dice, 1))) / static_cast<double>(bends);
    const Point before = Between(from.at, toward, share);
    const Point after = Between(toward, to.at, share);
    const double run = Apart(before, after) + 1e-9;
    const auto mixed = [&](float CurvePoint::*value) {
      return k == bends ? to.*value : Lerp(from.*value, to.*value, static_cast<float>(share));
    };
    const float lazy = Lerp(kLeastCrossing, kMostCrossing, Ease(UnitDraw(dice, 2)));
    float degrees =
        Lerp(kSteepCrossing * (0.3f + UnitDraw(dice, 2)), swing * lazy, mixed(&CurvePoint::wander));
    degrees *= SmoothStep(0.5f, 1, mixed(&CurvePoint::loose));
    if (is_end && is_free[k == 0 ? 0 : 1]) degrees = 0;
    crossings_.push_back({share,
                          Between(before, after, share),
                          {(after.x - before.x) / run, (after.z - before.z) / run},
                          ((first + k) & 1) != 0 ? degrees : -degrees});
  }
  const bool is_lazy = Min(from.wander * from.loose, to.wander * to.loose) > 0.8f && swing > 0.5f;
  if (!is_lazy || from.half_width < kLeastOxbowHalfWidth || UnitDraw(first, 3) >= kOxbowShare) return;
  // The straightest bend is the short cut.
  const auto turn = [this](size_t k) { return std::abs(crossings_[k - 1].degrees - crossings_[k].degrees); };
  cut_off_ = 1;
  for (size_t k = 2; k < crossings_.size(); ++k) cut_off_ = turn(k) < turn(cut_off_) ? k : cut_off_;
}

// A cubic Bézier arc that is nearly a circle's.
Point Meanders::Along(const Crossing& from, const Crossing& to, double share) {
  const double turn = std::min<double>(std::abs(from.degrees - to.degrees), 2 * kOxbowCrossing);
  const double handle = Apart(from.at, to.at) / (1.5 + 1.5 * CosDegrees(turn / 2));
  const auto pulled = [](const Crossing& crossing, double metres) {
    const double ahead = metres * CosDegrees(crossing.degrees);
    const double right = metres * SinDegrees(crossing.degrees);
    return Point{crossing.at.x + ahead * crossing.heading.x - right * crossing.heading.z,
                 crossing.at.z + ahead * crossing.heading.z + right * crossing.heading.x};
  };
  const Point second = pulled(from, handle);
  const Point third = pulled(to, -handle);
  const Point middle = Between(second, third, share);
  return Between(Between(Between(from.at, second, share), middle, share),
                 Between(middle, Between(third, to.at, share), share), share);
}

void Meanders::Place(double share, CurvePoint& point) const {
  size_t next = 1;
  while (next + 1 < crossings_.size() && crossings_[next].share < share) ++next;
  const Crossing& from = crossings_[next - 1];
  const Crossing& to = crossings_[next];
  const double within = (share - from.share) / (to.share - from.share);
  point.at = Along(from, to, within);
  point.bend =
      Clamp((to.degrees - from.degrees) / 140, -1, 1) * static_cast<float>(4 * within * (1 - within));
}

std::vector<CurvePoint> Meanders::Oxbow() const {
  constexpr int kPieces = 20;
  constexpr double kSilted = 0.17;
  if (cut_off_ == 0) return {};
  Crossing from = crossings_[cut_off_ - 1];
  Crossing to = crossings_[cut_off_];
  from.degrees = from.degrees > to.degrees ? kOxbowCrossing : -kOxbowCrossing;
  to.degrees = -from.degrees;
  CurvePoint point = from_;
  point.level = Lerp(from_.level, to_.level, static_cast<float>(to.share));
  std::vector<CurvePoint> points;
  for (int piece = 0; piece <= kPieces; ++piece) {
    const float share = static_cast<float>(piece) / kPieces;
    point.at = Along(from, to, kSilted + (1 - 2 * kSilted) * share);
    point.half_width = from_.half_width * (0.25f + 3.2f * share * (1 - share));
    points.push_back(point);
  }
  return points;
}

}  // namespace terrane
