#include "core/tile/compact_rounding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace terrane::compact {
namespace {

// At this many to a cell, the steps tilt a normal by under a degree, and shading does not show them.
constexpr int kStepsPerCell = 32;
// Half of it must be a height that is served.
constexpr double kLeastStep = 2 / kHeightStepsPerMetre;
// Beyond it, low coasts and shallows would look like others.
constexpr double kGreatestStep = 2;
// An edit finds an instance by a place that is right to within 1 m.
constexpr float kGreatestPlaceStep = 0.5f;
constexpr int kLastLodOfFineWeights = 3;
constexpr int kColorStep = 4;

// std::floor is a call on CPUs before SSE4, which would keep these loops from vectorising.
float Floor(float value) {
  const auto whole = static_cast<float>(static_cast<int32_t>(value));
  return whole > value ? whole - 1 : whole;
}

// The middle of its step, and so never 0: land stays above a sea at that level, and the sea's bed below it.
float RoundedHeight(float height, float step) {
  return (Floor((height == kMaxHeight ? height - step : height) * (1 / step)) + 0.5f) * step;
}

float Nearest(float value, float step) { return Floor(value / step + 0.5f) * step; }
float TowardsZero(float value, float step) {
  return static_cast<float>(static_cast<int32_t>(value / step)) * step;
}

float ToEightBits(float value) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(value) + 0x8000) & 0xFFFF0000);
}

// One surface's weights in a run of samples, side by side so that every loop over them vectorises.
constexpr size_t kRun = 128;
using Run = std::array<uint8_t, kRun>;

// By largest remainders: each weight goes down to a multiple of the step, and those that lost most go up
// instead, until the sum is 256. Then the first that is not 0 gives up 1. Bytes wrap, so 256 is 0 meanwhile.
void RoundWeights(std::span<Run> surfaces, uint8_t step, std::vector<Run>& remainders) {
  const uint8_t below_step = step - 1;
  remainders.resize(surfaces.size());
  Run missing{};
  for (size_t surface = 0; surface < surfaces.size(); ++surface) {
    const Run weights = surfaces[surface];
    Run remainder{};
    for (size_t i = 0; i < kRun; ++i) {
      remainder[i] = weights[i] & below_step;
      missing[i] += remainder[i];
    }
    remainders[surface] = remainder;
  }
  // They add up to 1 less than the steps that are missing.
  Run raised{};
  for (size_t i = 0; i < kRun; ++i)
    raised[i] = static_cast<uint8_t>(missing[i] >> std::countr_zero(step)) + 1;

  Run owed{};
  owed.fill(1);
  for (size_t surface = 0; surface < surfaces.size(); ++surface) {
    const Run own = remainders[surface];
    Run ahead{};
    for (size_t other = 0; other < surfaces.size(); ++other) {
      const uint8_t wins_ties = other < surface ? 1 : 0;
      for (size_t i = 0; i < kRun; ++i)
        ahead[i] += static_cast<uint8_t>(remainders[other][i] + wins_ties) > own[i] ? 1 : 0;
    }
    Run weights = surfaces[surface];
    for (size_t i = 0; i < kRun; ++i) {
      const uint8_t down = weights[i] - own[i];
      const uint8_t up = ahead[i] < raised[i] ? step : 0;
      const uint8_t paid = (down | up) != 0 ? owed[i] : 0;
      owed[i] -= paid;
      weights[i] = down + up - paid;
    }
    surfaces[surface] = weights;
  }
}

// Leaves in the first `count` of `weights` a byte for each surface, which is 0 if no sample has any of it.
void FoldSamples(size_t count, std::vector<uint8_t>& weights) {
  for (size_t samples = weights.size() / count; samples > 1; samples -= samples / 2) {
    const size_t moved = samples / 2 * count;
    uint8_t* __restrict to = weights.data();
    const uint8_t* __restrict from = to + samples * count - moved;
    for (size_t i = 0; i < moved; ++i) to[i] |= from[i];
  }
}

}  // namespace

Rounding RoundingAt(double cell_size, int lod) {
  const double most = std::clamp(std::ldexp(cell_size, lod) / kStepsPerCell, kLeastStep, kGreatestStep);
  return {.step = std::ldexp(1.0f, std::ilogb(most)), .weight_step = lod <= kLastLodOfFineWeights ? 32 : 64};
}

HeightTile Rounded(HeightTile tile, const Rounding& rounding) {
  const float step = rounding.step;
  for (float& height : tile.heights) height = RoundedHeight(height, step);
  return tile;
}

SplatTile Rounded(SplatTile tile, const Rounding& rounding) {
  const auto count = static_cast<size_t>(tile.surface_count);
  std::vector<size_t> present;
  std::vector<Run> surfaces;
  std::vector<Run> scratch;
  std::vector<uint8_t> any;
  for (size_t first = 0; first < tile.weights.size(); first += kRun * count) {
    uint8_t* const weights = &tile.weights[first];
    const size_t samples = std::min(kRun, (tile.weights.size() - first) / count);
    present.clear();
    surfaces.clear();
    any.assign(weights, weights + samples * count);
    FoldSamples(count, any);
    for (size_t surface = 0; surface < count; ++surface) {
      if (any[surface] == 0) continue;
      Run run{};
      for (size_t i = 0; i < samples; ++i) run[i] = weights[i * count + surface];
      present.push_back(surface);
      surfaces.push_back(run);
    }
    RoundWeights(surfaces, static_cast<uint8_t>(rounding.weight_step), scratch);
    for (size_t at = 0; at < present.size(); ++at) {
      const Run run = surfaces[at];
      uint8_t* const out = weights + present[at];
      for (size_t i = 0; i < samples; ++i) out[i * count] = run[i];
    }
  }
  return tile;
}

VegetationTile Rounded(VegetationTile tile, const Rounding& rounding) {
  const float step = std::min(rounding.step, kGreatestPlaceStep);
  for (Instance& one : tile.instances) {
    // Towards the corner, so that it stays in its tile.
    one.x = TowardsZero(one.x, step);
    one.z = TowardsZero(one.z, step);
    one.y = Nearest(one.y, step);
    one.yaw = one.yaw < 359.5f ? Nearest(one.yaw, 1) : 0;
    one.scale = ToEightBits(one.scale);
    one.tilt_x = TowardsZero(one.tilt_x, 1.0f / 128);
    one.tilt_z = TowardsZero(one.tilt_z, 1.0f / 128);
    one.tint = Nearest(one.tint, 1.0f / 32);
  }
  return tile;
}

// Levels are nearly all flat, and so cost little as they are.
WaterTile Rounded(WaterTile tile, const Rounding& rounding) {
  const float step = rounding.step;
  // Upwards, so that what is wet stays so.
  for (float& depth : tile.depth) depth = 0 - Floor(-depth * (1 / step)) * step;
  return tile;
}

VolumeTile Rounded(VolumeTile tile, const Rounding& rounding) {
  for (size_t y = 1; y < tile.positions.size(); y += 3)
    tile.positions[y] = RoundedHeight(tile.positions[y], rounding.step);
  return tile;
}

ImageTile Rounded(ImageTile tile, const Rounding& /*rounding*/) {
  for (std::array<uint8_t, 4>& pixel : tile.pixels) {
    for (uint8_t& amount : pixel) amount = std::min((amount + kColorStep / 2) / kColorStep * kColorStep, 255);
  }
  return tile;
}

}  // namespace terrane::compact
