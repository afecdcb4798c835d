#include "core/erosion/window/doubling.h"

#include "core/noise/simd.h"

namespace terrane {
namespace {

float Halfway(const float* at, ptrdiff_t stride) {
  return (9 * (at[0] + at[stride]) - (at[-stride] + at[2 * stride])) * (1.0f / 16);
}

template <class Between>
Grid<float> DoubledBy(const Grid<float>& coarse, const Rect& fine, Between between) {
  Grid<float> wide({fine.x, coarse.rect().z, fine.width, coarse.height()});
  Grid<float> result(fine);
  Vectorized([&, fine, between] {
    const int odd = static_cast<int>(fine.x & 1);
    const int pairs = (fine.width - odd) / 2;
    for (int64_t z = coarse.rect().z; z < coarse.rect().end_z(); ++z) {
      const float* from = &coarse.at(fine.x >> 1, z);
      float* to = &wide.at(fine.x, z);
      if (odd != 0) *to++ = between(from++, 1);
      TERRANE_INDEPENDENT_LOOP
      for (ptrdiff_t i = 0; i < pairs; ++i) {
        to[2 * i] = from[i];
        to[2 * i + 1] = between(from + i, 1);
      }
      if (odd + 2 * pairs < fine.width) wide.at(fine.end_x() - 1, z) = from[pairs];
    }
    for (int64_t z = fine.z; z < fine.end_z(); ++z) {
      const float* from = &wide.at(fine.x, z >> 1);
      float* to = &result.at(fine.x, z);
      if (z % 2 == 0) {
        std::copy_n(from, fine.width, to);
        continue;
      }
      TERRANE_INDEPENDENT_LOOP
      for (int i = 0; i < fine.width; ++i) to[i] = between(from + i, fine.width);
    }
  });
  return result;
}

}  // namespace

Grid<float> Doubled(const Grid<float>& coarse, const Rect& fine) {
  return DoubledBy(coarse, fine, [](const float* at, ptrdiff_t stride) { return Halfway(at, stride); });
}

Grid<float> DoubledWithoutDips(const Grid<float>& coarse, const Rect& fine) {
  return DoubledBy(coarse, fine, [](const float* at, ptrdiff_t stride) {
    return Max(Halfway(at, stride), Min(at[0], at[stride]));
  });
}

Grid<float> Repeated(const Grid<float>& coarse, const Rect& fine) {
  Grid<float> result(fine);
  for (int64_t z = fine.z; z < fine.end_z(); z += 2) {
    const float* __restrict from = &coarse.at(fine.x / 2, z / 2);
    float* __restrict to = &result.at(fine.x, z);
    for (ptrdiff_t i = 0; i < fine.width / 2; ++i) to[2 * i] = to[2 * i + 1] = from[i];
    std::copy_n(to, fine.width, to + fine.width);
  }
  return result;
}

}  // namespace terrane
