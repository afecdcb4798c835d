#include "core/field/reach.h"

#include <algorithm>
#include <bit>

#include "core/field/filters.h"

namespace terrane {

Reach Reach::Of(double cell_size, int samples, double metres, int level) {
  Reach reach{.samples = samples + (metres > 0 ? 1 : 0), .metres = metres};
  for (int at = level; at <= kMaxLevel; ++at) {
    reach.halo[at] = samples + static_cast<int>(CeilToInt(metres / Region{{}, at, cell_size}.spacing()));
  }
  if (level > 0) {
    reach.coarse_levels = uint64_t{1} << level;
    reach.coarse_spacing = Region{{}, level, cell_size}.spacing();
    reach.metres += (reach.samples + kUpsampleReach) * reach.coarse_spacing;
  }
  return reach;
}

Reach Reach::Over(const Reach& inner) const {
  const int level = std::max(0, static_cast<int>(std::bit_width(coarse_levels)) - 1);
  Reach total{.coarse_levels = coarse_levels | inner.coarse_levels,
              .samples = samples + inner.samples,
              .metres = metres + inner.metres + inner.samples * coarse_spacing,
              .coarse_spacing = std::max(coarse_spacing, inner.coarse_spacing)};
  for (int at = level; at <= kMaxLevel; ++at) total.halo[at] = halo[at] + inner.halo[at];
  return total;
}

Reach Reach::Widest(const Reach& other) const {
  Reach widest{.coarse_levels = coarse_levels | other.coarse_levels,
               .samples = std::max(samples, other.samples),
               .metres = std::max(metres, other.metres),
               .coarse_spacing = std::max(coarse_spacing, other.coarse_spacing)};
  for (int at = 0; at <= kMaxLevel; ++at) widest.halo[at] = std::max(halo[at], other.halo[at]);
  return widest;
}

EditReach EditReach::Under(const Reach& stencil) const {
  if (!ground && !paint) return {};
  return {ground, paint, water, samples + stencil.samples,
          metres + stencil.metres + samples * stencil.coarse_spacing};
}

EditReach EditReach::Widest(const EditReach& other) const {
  return {ground || other.ground, paint || other.paint, water || other.water,
          std::max(samples, other.samples), std::max(metres, other.metres)};
}

}  // namespace terrane
