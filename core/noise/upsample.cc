#include "core/noise/upsample.h"

#include <array>
#include <vector>

#include "core/noise/simd.h"

namespace terrane {
namespace {

std::array<float, 4> SplineWeights(float t) {
  const float u = 1 - t;
  return {u * u * u / 6, 2.0f / 3 - t * t * (1 - t / 2), 2.0f / 3 - u * u * (1 - u / 2), t * t * t / 6};
}

// Relative to b, so that a level input stays exactly level.
float Weighted(const std::array<float, 4>& weights, float a, float b, float c, float d) {
  return b + (weights[0] * (a - b) + weights[2] * (c - b) + weights[3] * (d - b));
}

Grid<float> Upsample(const Grid<float>& coarse, int shift, const Rect& fine) {
  if (std::ranges::all_of(coarse, [&](float value) { return value == coarse[0]; }))
    return {fine, coarse[0] + 0.0f};
  const ptrdiff_t step = ptrdiff_t{1} << shift;
  const auto weights_at = [step](int64_t index) {
    return SplineWeights(static_cast<float>(index & (step - 1)) / static_cast<float>(step));
  };
  Grid<float> wide({fine.x, coarse.rect().z, fine.width, coarse.height()});
  std::vector<float> by_column(3 * static_cast<size_t>(fine.width));
  float* const before = by_column.data();
  float* const after = before + fine.width;
  float* const beyond = after + fine.width;
  for (ptrdiff_t i = 0; i < fine.width; ++i) {
    const std::array<float, 4> weights =
        i < step ? weights_at(fine.x + i)
                 : std::array{before[i - step], 0.0f, after[i - step], beyond[i - step]};
    before[i] = weights[0];
    after[i] = weights[2];
    beyond[i] = weights[3];
  }
  // For short steps: each sample of a row once for every fine one after it, so its neighbours are a step
  // away.
  const ptrdiff_t skipped = fine.x & (step - 1);
  const ptrdiff_t samples = ((skipped + fine.width - 1) >> shift) + 4;
  constexpr ptrdiff_t kLanes = 8;
  std::vector<float> repeated(step <= kLanes ? samples * step + kLanes : 0);
  Vectorized(
      [&coarse, &wide, fine, shift, step, skipped, samples, before, after, beyond, row = repeated.data()] {
        for (int64_t z = coarse.rect().z; z < coarse.rect().end_z(); ++z) {
          const float* from = &coarse.at(fine.x >> shift, z);
          float* to = &wide.at(fine.x, z);
          if (step <= kLanes) {
            for (ptrdiff_t i = 0; i < samples; ++i) std::fill_n(row + i * step, kLanes, float{from[i - 1]});
            const float* at = row + step + skipped;
            TERRANE_INDEPENDENT_LOOP
            for (ptrdiff_t i = 0; i < fine.width; ++i)
              to[i] = Weighted({before[i], 0, after[i], beyond[i]}, at[i - step], at[i], at[i + step],
                               at[i + 2 * step]);
            continue;
          }
          // Each run of columns lies between the same two samples.
          for (int64_t i = 0, end = step - skipped; i < fine.width; end += step, ++from) {
            const std::array<float, 4> near = {from[-1], from[0], from[1], from[2]};
            const int64_t stop = std::min<int64_t>(end, fine.width);
            TERRANE_INDEPENDENT_LOOP
            for (; i < stop; ++i)
              to[i] = Weighted({before[i], 0, after[i], beyond[i]}, near[0], near[1], near[2], near[3]);
          }
        }
      });
  Grid<float> result(fine);
  const ptrdiff_t width = fine.width;
  Vectorized([&, width] {
    for (int64_t z = fine.z; z < fine.end_z(); ++z) {
      const std::array<float, 4> weights = weights_at(z);
      const float* from = &wide.at(fine.x, z >> shift);
      float* to = &result.at(fine.x, z);
      TERRANE_INDEPENDENT_LOOP
      for (ptrdiff_t i = 0; i < width; ++i) {
        to[i] = Weighted(weights, from[i - width], from[i], from[i + width], from[i + 2 * width]);
      }
    }
  });
  return result;
}

}  // namespace

Grid<float> AtLevel(int level, const Region& region, const GridSource& source) {
  if (region.level >= level) return source(region);
  return Upsample(source(region.Coarsened(level).Grown(1)), level - region.level, region.rect);
}

float SplineAt(const Grid<float>& values, double x, double z) {
  const int64_t column = FloorToInt(x);
  const int64_t row = FloorToInt(z);
  const std::array<float, 4> across = SplineWeights(static_cast<float>(x - static_cast<double>(column)));
  const auto along_row = [&](int64_t at) {
    const float* from = &values.at(column, at);
    return Weighted(across, from[-1], from[0], from[1], from[2]);
  };
  return Weighted(SplineWeights(static_cast<float>(z - static_cast<double>(row))), along_row(row - 1),
                  along_row(row), along_row(row + 1), along_row(row + 2));
}

}  // namespace terrane
