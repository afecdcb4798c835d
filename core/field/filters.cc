#include "core/field/filters.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/field/values.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

// A filter spans at most this many samples each way.
constexpr double kMaxRadiusInSamples = 16;

// Convolves along one axis with symmetric `taps`, the first of which lies one sample out.
Grid<float> Convolve(const Grid<float>& input, const Rect& rect, ptrdiff_t stride,
                     const std::vector<float>& taps) {
  Grid<float> result(rect, 0.0f);
  Vectorized([&input, &result, &taps, rect, stride] {
    for (int64_t z = rect.z; z < rect.end_z(); ++z) {
      const float* from = &input.at(rect.x, z);
      float* to = &result.at(rect.x, z);
      ptrdiff_t offset = 0;
      for (const float tap : taps) {
        offset += stride;
        TERRANE_INDEPENDENT_LOOP
        for (int i = 0; i < rect.width; ++i)
          to[i] += tap * ((from[i - offset] - from[i]) + (from[i + offset] - from[i]));
      }
      TERRANE_INDEPENDENT_LOOP
      for (int i = 0; i < rect.width; ++i) to[i] += from[i];
    }
  });
  return result;
}

Grid<float> BlurHere(double radius, const Region& region, const GridSource& source) {
  const double samples = radius / region.spacing();
  std::vector<float> taps;
  float total = 1;
  for (int i = 1; i < samples; ++i) {
    taps.push_back(Square(1 - Square(static_cast<float>(i / samples))));
    total += 2 * taps.back();
  }
  for (float& tap : taps) tap /= total;
  const int halo = static_cast<int>(taps.size());
  const Rect& rect = region.rect;
  const Rect tall{rect.x, rect.z - halo, rect.width, rect.height + 2 * halo};
  const Grid<float> input = source(region.Grown(halo));
  if (!input.empty() && AllEqual(input, input[0])) return {rect, input[0] + 0.0f};
  return Convolve(Convolve(input, tall, 1, taps), rect, rect.width, taps);
}

// The disc is a stack of rows. Going from its top to its middle, each is a little wider than the last.
Grid<float> DilateHere(double radius, const Region& region, const GridSource& source) {
  const double samples = std::abs(radius) / region.spacing();
  const int halo = static_cast<int>(samples);
  const float sign = radius < 0 ? -1 : 1;
  Grid<float> input = source(region.Grown(halo));
  for (float& value : input) value *= sign;
  const Rect& rect = region.rect;
  Grid<float> spans = input.Cropped({rect.x, rect.z - halo, rect.width, rect.height + 2 * halo});
  Grid<float> result = input.Cropped(rect);
  int half_width = 0;
  for (int dz = halo; dz >= 0; --dz) {
    while (half_width < halo && (half_width + 1) * (half_width + 1) + dz * dz <= samples * samples) {
      ++half_width;
      for (int64_t z = spans.rect().z; z < spans.rect().end_z(); ++z) {
        const float* from = &input.at(rect.x, z);
        float* __restrict to = &spans.at(rect.x, z);
        for (int i = 0; i < rect.width; ++i)
          to[i] = Max(to[i], Max(from[i - half_width], from[i + half_width]));
      }
    }
    const float* above = &spans.at(rect.x, rect.z - dz);
    const float* below = &spans.at(rect.x, rect.z + dz);
    for (size_t i = 0; i < result.size(); ++i) result[i] = Max(result[i], Max(above[i], below[i]));
  }
  for (float& value : result) value = value * sign + 0.0f;
  return result;
}

Grid<float> DistanceHere(double limit, const Region& region, const GridSource& source) {
  const int halo = static_cast<int>(CeilToInt(limit / region.spacing()));
  const Rect& rect = region.rect;
  Grid<float> along = source(region.Grown(halo));
  if (ExtremesOf(along, along.rect()).most <= 0) {
    return {rect, static_cast<float>(limit)};
  }
  // First the distance along each column, then the least hypotenuse over the columns in reach.
  const auto far = static_cast<float>(halo + 1);
  const size_t width = along.width();
  for (float& value : along) value = value > 0 ? 0 : far;
  for (size_t i = width; i < along.size(); ++i) along[i] = Min(along[i], along[i - width] + 1);
  for (size_t i = along.size() - width; i-- > 0;) along[i] = Min(along[i], along[i + width] + 1);
  for (float& value : along) value *= value;
  Grid<float> result = along.Cropped(rect);
  Vectorized([&along, &result, rect, halo, spacing = static_cast<float>(region.spacing()), limit] {
    for (int64_t z = rect.z; z < rect.end_z(); ++z) {
      const float* from = &along.at(rect.x, z);
      float* __restrict to = &result.at(rect.x, z);
      for (int dx = 1; dx <= halo; ++dx) {
        const auto across = static_cast<float>(dx * dx);
        for (int i = 0; i < rect.width; ++i) to[i] = Min(to[i], Min(from[i - dx], from[i + dx]) + across);
      }
    }
    for (float& value : result) value = Min(std::sqrt(value) * spacing, static_cast<float>(limit));
  });
  return result;
}

int FilterLevel(double radius, double cell_size) {
  return LevelWithSpacing(std::abs(radius) / kMaxRadiusInSamples, cell_size);
}

Grid<float> Run(decltype(BlurHere) filter, double radius, const Region& region, const GridSource& source) {
  return AtLevel(FilterLevel(radius, region.cell_size), region,
                 [&](const Region& here) { return filter(radius, here, source); });
}

}  // namespace

Reach FilterReach(double radius, double cell_size) {
  return Reach::Of(cell_size, 0, std::abs(radius), FilterLevel(radius, cell_size));
}

Grid<float> Blur(double radius, const Region& region, const GridSource& source) {
  return Run(BlurHere, radius, region, source);
}

Grid<float> Dilate(double radius, const Region& region, const GridSource& source) {
  return Run(DilateHere, radius, region, source);
}

Grid<float> Distance(double limit, const Region& region, const GridSource& source) {
  return Run(DistanceHere, limit, region, source);
}

}  // namespace terrane
