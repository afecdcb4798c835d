#include "core/erosion/window/bent_window.h"

#include <utility>
#include <vector>

#include "core/noise/noise.h"

namespace terrane {
namespace {

// In samples: the length and size of the short bends, and of the long ones. The lattice turns by about 15
// degrees, and nowhere folds.
constexpr float kBendLength = 9;
constexpr float kBendAmount = 2;
constexpr float kLongBendLength = 27;
constexpr float kLongBendAmount = 7;
// The bends die away within this many samples of the edge, so that nothing is read from beyond it.
constexpr float kStraightEdge = 28;

// Reads a window's grids at one shifted place for each sample.
class Resampler {
 public:
  Resampler(const Grid<float>& shift_x, const Grid<float>& shift_z, float sign)
      : rect_(shift_x.rect()), spots_(rect_.area()) {
    const int side = rect_.width;
    const auto last = static_cast<float>(side - 2) - 1e-3f;
    for (int z = 0, i = 0; z < side; ++z) {
      for (int x = 0; x < side; ++x, ++i) {
        const auto inside = static_cast<float>(std::min({x, z, side - 1 - x, side - 1 - z}));
        const float share = sign * Min(inside / kStraightEdge, 1);
        const float at_x = Clamp(static_cast<float>(x) + share * shift_x[i], 1, last);
        const float at_z = Clamp(static_cast<float>(z) + share * shift_z[i], 1, last);
        const auto column = static_cast<int>(at_x);
        const auto row = static_cast<int>(at_z);
        spots_[i] = {row * side + column, at_x - static_cast<float>(column), at_z - static_cast<float>(row)};
      }
    }
  }

  template <class T>
  Grid<T> Nearest(const Grid<T>& values) const {
    return Each<T>([&, down = rect_.width](Spot spot) {
      return values[spot.corner + (spot.u > 0.5f ? 1 : 0) + (spot.v > 0.5f ? down : 0)];
    });
  }

  Grid<float> Linear(const Grid<float>& values) const {
    return Each<float>([&, down = rect_.width](Spot spot) {
      const float* at = &values[spot.corner];
      return Lerp(Lerp(at[0], at[1], spot.u), Lerp(at[down], at[down + 1], spot.u), spot.v);
    });
  }

  Grid<float> Cubic(const Grid<float>& values) const {
    return Each<float>([&, down = ptrdiff_t{rect_.width}](Spot spot) {
      const float* at = &values[spot.corner] - 1;
      const std::array<float, 4> along = CatmullRomWeights(spot.v);
      std::array<float, 4> columns;
      for (ptrdiff_t k = 0; k < 4; ++k) {
        columns[k] = (along[0] * at[k - down] + along[1] * at[k]) +
                     (along[2] * at[k + down] + along[3] * at[k + 2 * down]);
      }
      const std::array<float, 4> across = CatmullRomWeights(spot.u);
      return (across[0] * columns[0] + across[1] * columns[1]) +
             (across[2] * columns[2] + across[3] * columns[3]);
    });
  }

 private:
  struct Spot {
    int corner;
    float u;
    float v;
  };

  template <class T, class Read>
  Grid<T> Each(Read read) const {
    Grid<T> result(rect_);
    for (size_t i = 0; i < spots_.size(); ++i) result[i] = read(spots_[i]);
    return result;
  }

  Rect rect_;
  std::vector<Spot> spots_;
};

Grid<float> Less(Grid<float> values, const Grid<float>& taken) {
  for (size_t i = 0; i < values.size(); ++i) values[i] -= taken[i];
  return values;
}

Window BentCopy(const Window& window, const Resampler& bend) {
  Window bent = Resampled(window, window.region, [&](const auto& values) { return bend.Nearest(values); });
  const Grid<float> nearest = std::exchange(bent.height, bend.Cubic(window.height));
  bent.base = bend.Cubic(window.base);
  bent.rugged = bend.Linear(window.rugged);
  bent.inherited = Less(bent.height, bend.Linear(Less(window.height, window.inherited)));
  for (size_t i = 0; i < nearest.size(); ++i) {
    if (bent.outlet[i] == kPinned) bent.height[i] = nearest[i];
  }
  MarkOutlets(bent);
  return bent;
}

}  // namespace

ErodedWindow ErodeBent(const ErosionModel& model, Window window) {
  if (std::ranges::find(window.outlet, kErodes) == window.outlet.end()) return {std::move(window)};
  const Region& region = window.region;
  const auto shifts = [&](std::string_view axis) {
    const uint64_t seed = model.Seed(axis, region.level);
    const NoiseSpec bends{.seed = seed,
                          .wavelength = kBendLength * region.spacing(),
                          .octaves = 2,
                          .lacunarity = 2.3,
                          .persistence = 0.12};
    return Less(FillNoise(bends, region, kBendAmount),
                Grain(seed + 1, region, kLongBendLength, kLongBendAmount));
  };
  const Grid<float> shift_x = shifts("bend x");
  const Grid<float> shift_z = shifts("bend z");
  Window bent = BentCopy(window, Resampler(shift_x, shift_z, 1));
  const Grid<float> start = bent.height;
  const Grid<float> rugged = bent.rugged;
  bent = ErodeWindow(model, std::move(bent)).window;

  // The way back is the shift of the place that it leads to, which a few guesses find.
  Resampler back(shift_x, shift_z, -1);
  for (int guess = 0; guess < 4; ++guess) back = Resampler(back.Linear(shift_x), back.Linear(shift_z), -1);
  const Grid<float> change = back.Cubic(Less(std::move(bent.height), start));
  window.area = back.Nearest(bent.area);
  window.rugged = Less(std::move(window.rugged), back.Linear(Less(rugged, bent.rugged)));
  for (size_t i = 0; i < change.size(); ++i) {
    if (window.outlet[i] == kPinned || window.freedom[i] == 0) continue;
    window.height[i] = Max(window.height[i] + change[i], Min(window.height[i], window.water[i] + 0.01f));
  }
  return {std::move(window)};
}

}  // namespace terrane
