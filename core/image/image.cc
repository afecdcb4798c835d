#include "core/image/image.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>

namespace terrane {
namespace {

// A sample this many pixels outside the picture is on its edge, but for rounding.
constexpr double kEdgeTolerance = 1e-5;
// When samples are this many pixels apart, the finest detail of a level has faded into the next.
constexpr float kFadedAt = 1.4f;

struct Reading {
  float value = 0;
  float coverage = 0;
};

// at(i) for any i. Past an end the line is turned about its last pixel, so that a slope carries on.
template <class At>
float Extended(int64_t i, int64_t size, At at) {
  if (i >= 0 && i < size) return at(i);
  const int64_t end = i < 0 ? 0 : size - 1;
  return 2 * at(end) - at(std::clamp<int64_t>(2 * end - i, 0, size - 1));
}

// Halves each row with a binomial filter, and transposes. A pixel has data if most of its sources do.
Grid<float> HalveAndTranspose(const Grid<float>& image) {
  constexpr std::array<float, 7> kTaps{1, 6, 15, 20, 15, 6, 1};
  Grid<float> half({0, 0, image.height(), image.width() > 2 ? image.width() / 2 + 1 : image.width()});
  ForEachPoint({0, 0, half.height(), half.width()}, [&](int64_t x, int64_t z) {
    float sum = 0;
    float weight = 0;
    for (int tap = 0; tap < 7; ++tap) {
      const float value = Extended(2 * x + tap - 3, image.width(), [&](int64_t i) { return image.at(i, z); });
      if (std::isnan(value)) continue;
      sum += kTaps[tap] * value;
      weight += kTaps[tap];
    }
    half.at(z, x) = weight >= 32 ? sum / weight : std::numeric_limits<float>::quiet_NaN();
  });
  return half;
}

// Catmull-Rom, which gives b at 0 and c at 1 exactly.
float Cubic(const std::array<float, 4>& p, float t) {
  const float u = 1 - t;
  const float step = p[2] - p[1];
  const float bend = 0.5f * t * u * (u * ((p[1] - p[0]) - step) + t * (step - (p[3] - p[2])));
  return (t < 0.5f ? p[1] + t * step : p[2] - u * step) + bend;
}

// The same, but it passes beyond b and c only to round a top or a hollow, and then by a share of the gentler
// side. So a cliff gets no lip and no ditch.
float CubicWithoutOvershoot(const std::array<float, 4>& p, float t) {
  const float value = Cubic(p, t);
  const float above = Max(Min(p[1] - p[0], p[2] - p[3]), 0) / 4;
  const float below = Max(Min(p[0] - p[1], p[3] - p[2]), 0) / 4;
  return std::isnan(value) ? value : Min(Max(value, Min(p[1], p[2]) - below), Max(p[1], p[2]) + above);
}

template <auto kCubic>
Reading Interpolate(const Grid<float>& image, double x, double z) {
  const int64_t column = FloorToInt(x);
  const int64_t row = FloorToInt(z);
  const auto across = static_cast<float>(x - static_cast<double>(column));
  const auto down = static_cast<float>(z - static_cast<double>(row));
  const bool inside = image.rect().Contains({column - 1, row - 1, 4, 4});
  std::array<std::array<float, 4>, 4> p{};
  for (int j = 0; j < 4; ++j) {
    for (int i = 0; i < 4; ++i) {
      p[j][i] = inside ? image.at(column + i - 1, row + j - 1)
                       : Extended(row + j - 1, image.height(), [&](int64_t r) {
                           return Extended(column + i - 1, image.width(),
                                           [&](int64_t c) { return image.at(c, r); });
                         });
    }
  }
  const float value =
      kCubic({kCubic(p[0], across), kCubic(p[1], across), kCubic(p[2], across), kCubic(p[3], across)}, down);
  if (!std::isnan(value)) return {value, 1};

  // Beside a gap, weigh the four nearest pixels that have data.
  Reading reading;
  for (int j = 1; j <= 2; ++j) {
    for (int i = 1; i <= 2; ++i) {
      if (std::isnan(p[j][i])) continue;
      const float weight = (i == 1 ? 1 - across : across) * (j == 1 ? 1 - down : down);
      reading.value += weight * p[j][i];
      reading.coverage += weight;
    }
  }
  return reading.coverage > 1e-6f ? Reading{reading.value / reading.coverage, Min(reading.coverage, 1)}
                                  : Reading{};
}

}  // namespace

Image::Image(Grid<float> pixels) {
  levels_.push_back(std::move(pixels));
  while (levels_.back().width() > 2 || levels_.back().height() > 2) {
    levels_.push_back(HalveAndTranspose(HalveAndTranspose(levels_.back())));
  }
}

Patch Image::Sample(const Placement& placement, const Region& region) const {
  const Point size = placement.size();
  const Point last{width() - 1.0, height() - 1.0};
  const Point per_metre{last.x / size.x, last.z / size.z};
  double footprint = region.spacing() * std::max(per_metre.x, per_metre.z);
  size_t level = 0;
  for (; footprint >= kFadedAt && level + 1 < levels_.size(); footprint /= 2) ++level;
  const float fade = level + 1 < levels_.size() ? SmoothStep(1, kFadedAt, static_cast<float>(footprint)) : 0;
  const double shrink = 1 / static_cast<double>(size_t{1} << level);
  const Point slack{kEdgeTolerance * size.x / width(), kEdgeTolerance * size.z / height()};

  Patch patch{{region.rect, 0.0f}, {region.rect, 0.0f}};
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    const Point local = placement.ToLocal({region.Metres(x), region.Metres(z)});
    if (std::abs(local.x) > size.x / 2 + slack.x || std::abs(local.z) > size.z / 2 + slack.z) return;
    const double column = std::clamp((local.x + size.x / 2) * per_metre.x, 0.0, last.x) * shrink;
    const double row = std::clamp((local.z + size.z / 2) * per_metre.z, 0.0, last.z) * shrink;
    // The filter has smoothed the cliffs of the smaller levels.
    Reading reading = level == 0 ? Interpolate<CubicWithoutOvershoot>(levels_[0], column, row)
                                 : Interpolate<Cubic>(levels_[level], column, row);
    if (fade > 0) {
      const Reading coarse = Interpolate<Cubic>(levels_[level + 1], column / 2, row / 2);
      const float coverage = Lerp(reading.coverage, coarse.coverage, fade);
      if (coverage > 0)
        reading = {Lerp(reading.value, coarse.value, fade * coarse.coverage / coverage), coverage};
    }
    patch.values.at(x, z) = reading.value;
    patch.coverage.at(x, z) = reading.coverage;
  });
  return patch;
}

}  // namespace terrane
