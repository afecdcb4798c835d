// Each earthwork bounds the ground around it from above and below, by a bank that steepens until it is
// upright. The ground is moved as little as those bounds allow. A surface is the mean of those that overlap
// there.
#include "core/settlement/earthworks.h"

#include <algorithm>

#include "core/tile/tile_data.h"

namespace terrane::settle {
namespace {

// Metres that the ground stays under a deck, and over the water beside it.
constexpr float kUnderDeck = 0.1f;
constexpr float kRim = 0.05f;

struct Claims {
  float least = kNoWater;
  float most = -kNoWater;
  float deck = -kNoWater;
  // Of the surfaces that cover the sample. The sum is from the first, so that one alone is exact.
  float weight = 0;
  float surface = 0;
  // Of the nearest that does not: the bank to it, and its height.
  float leeway = -kNoWater;
  float nearest = 0;
  float pool = kNoWater;
  bool is_pad = false;
};

// Few samples of a tile are near an earthwork, so only those have claims.
class ClaimedSamples {
 public:
  struct Sample {
    int64_t x;
    int64_t z;
    Claims claims;
  };

  explicit ClaimedSamples(const Rect& rect) : numbers_(rect, 0) {}

  Claims& At(int64_t x, int64_t z) {
    uint32_t& number = numbers_.at(x, z);
    if (number == 0) {
      samples_.push_back({x, z});
      number = static_cast<uint32_t>(samples_.size());
    }
    return samples_[number - 1].claims;
  }
  const std::vector<Sample>& all() const { return samples_; }

 private:
  Grid<uint32_t> numbers_;  // From 1.
  std::vector<Sample> samples_;
};

// The most that a bank rises over some metres.
float Leeway(float metres, float bank) {
  return metres * Min(0.22f + 0.09f * metres, 0.75f) / Max(1 - Square(Square(metres / bank)), 1e-6f);
}

void Claim(const Earthwork& work, const Region& region, ClaimedSamples& claimed) {
  const Point run = work.to - work.from;
  const auto length = static_cast<float>(Length(run.x, run.z));
  const Point way = Unit(run);
  const float grade = length > 0 ? (work.to_height - work.from_height) / length : 0;
  ForEachPoint(region.Within(work.Bounds()).rect, [&](int64_t x, int64_t z) {
    const Point offset = Point{region.Metres(x), region.Metres(z)} - work.from;
    const auto along = static_cast<float>(Dot(offset, way));
    const auto aside = static_cast<float>(std::abs(Dot(offset, Right(way))));
    const float past = Max(Max(-along, along - length), 0);
    const float out =
        work.is_pad ? Length(past, Max(aside - work.half_width, 0)) : Length(past, aside) - work.half_width;
    if (out >= work.bank) return;
    Claims& claim = claimed.At(x, z);
    // Read on past its ends, so that all the lengths of an even stretch agree.
    const float height = work.from_height + grade * Clamp(along, -work.half_width, length + work.half_width);
    if (work.bed == Bed::kFord && out < 1) claim.pool = Max(claim.pool, work.pool);
    if (work.bed == Bed::kDeck) {
      claim.deck = Min(claim.deck, height - kUnderDeck + Leeway(Max(out, 0), work.bank));
    } else if (out > 0) {
      const float leeway = Leeway(out, work.bank);
      claim.least = Max(claim.least, height - leeway);
      claim.most = Min(claim.most, height + leeway);
      if (leeway >= claim.leeway) return;
      claim.leeway = leeway;
      claim.nearest = height;
    } else if (work.is_pad) {
      claim.is_pad = true;
      claim.surface = height;
    } else if (!claim.is_pad) {
      const float weight = Square(out) + 1e-6f;
      claim.weight += weight;
      claim.surface += (height - claim.surface) * (weight / claim.weight);
    }
  });
}

// The least that a dry sample may be cut to, without letting water in or leaving it standing in a wall.
float RimAt(const Ground& ground, int64_t x, int64_t z, float sea_level) {
  float level = ground.LevelAt(x, z, sea_level);
  if (ground.water.empty()) return level + kRim;
  ForEachPoint(Rect{x, z, 1, 1}.Grown(kRimSamples), [&](int64_t i, int64_t j) {
    const float near = ground.LevelAt(i, j, sea_level);
    if (near > ground.height.at(i, j)) level = Max(level, near);
  });
  return level + kRim;
}

}  // namespace

void Dig(std::span<const Earthwork> earthworks, const Grid<float>& spared, float sea_level,
         const Region& region, Ground& ground) {
  // A bank may be this many times steeper than it likes, to pass between two surfaces.
  constexpr float kSteepest = 5;
  Box extent = earthworks.front().Bounds();
  for (const Earthwork& work : earthworks) extent = extent.Union(work.Bounds());
  const Region part = region.Within(extent);
  ClaimedSamples claimed(part.rect);
  for (const Earthwork& work : earthworks) Claim(work, part, claimed);

  // The rim is judged by the ground as it was, so nothing moves until all is worked out.
  struct Dug {
    size_t index;
    float height;
    float pool;
  };
  std::vector<Dug> dug;
  for (const auto& [x, z, claim] : claimed.all()) {
    const bool is_surface = claim.weight > 0 || claim.is_pad;
    if ((!is_surface && Min(claim.most, claim.deck) == -kNoWater) ||
        (!spared.empty() && spared.at(x, z) > 0.5f))
      continue;
    const float before = ground.height.at(x, z);
    const bool is_wet = ground.LevelAt(x, z, sea_level) > before;
    const bool is_ford = claim.pool != kNoWater;
    if (is_wet && !(is_ford && is_surface)) continue;
    float height = claim.surface;
    if (!is_surface) {
      height =
          claim.least <= claim.most ? Clamp(before, claim.least, claim.most) : (claim.least + claim.most) / 2;
      height =
          Clamp(height, claim.nearest - kSteepest * claim.leeway, claim.nearest + kSteepest * claim.leeway);
      height = Min(height, claim.deck);
      if (height < before && !is_ford) height = Max(height, Min(before, RimAt(ground, x, z, sea_level)));
    }
    height = static_cast<float>(RoundedToStep(height));
    dug.push_back(
        {ground.height.IndexOf(x, z), height, !is_wet && height < claim.pool ? claim.pool : kNoWater});
  }
  for (const auto& [index, height, pool] : dug) {
    ground.height[index] = height;
    if (pool == kNoWater) continue;
    if (ground.water.empty()) ground.water = Grid<float>(ground.height.rect(), -kMaxHeight);
    ground.water[index] = pool;
  }
}

}  // namespace terrane::settle
