#pragma once

#include "core/noise/simd.h"
#include "core/tile/region.h"

namespace terrane {

// Calls visit(sample's index, share of the way along, metres away, metres to the right of its line) for every
// sample within `reach` metres of a short segment, and for some beyond. The calls are vectorised, so `visit`
// should not branch, and it may change only what belongs to its own sample. Rows are filled up to whole
// vectors with calls that give a distance of a thousand kilometres, which must change nothing.
template <class Visit>
void SweepSides(Point from, Point to, const Region& region, float reach, Visit visit) {
  constexpr int kLanes = 8;
  const Rect near = region.Within(Box::Spanning(from, to).Grown(reach)).rect;
  if (near.empty()) return;
  const int width = std::min((near.width + kLanes - 1) / kLanes * kLanes, region.rect.width);
  const Rect rect{std::min(near.x, region.rect.end_x() - width), near.z, width, near.height};
  const auto begin = static_cast<int>(near.x - rect.x);
  const int end = begin + near.width;
  // Offsets are taken from a sample that the segment picks, so that they round alike in any region.
  const int64_t anchor = FloorToInt(from.x / region.spacing());
  const auto anchor_offset = static_cast<float>(region.Metres(anchor) - from.x);
  const auto first = static_cast<int>(rect.x - anchor);
  const auto spacing = static_cast<float>(region.spacing());
  const auto run_x = static_cast<float>(to.x - from.x);
  const auto run_z = static_cast<float>(to.z - from.z);
  const float inverse = 1 / (run_x * run_x + run_z * run_z + 1e-9f);
  const float per_metre = std::sqrt(inverse);
  Vectorized([=] {
    for (int64_t z = rect.z; z < rect.end_z(); ++z) {
      const auto down = static_cast<float>(region.Metres(z) - from.z);
      const ptrdiff_t start = (z - region.rect.z) * region.rect.width + (rect.x - region.rect.x);
      TERRANE_INDEPENDENT_LOOP
      for (int i = 0; i < rect.width; ++i) {
        const float across = static_cast<float>(first + i) * spacing + anchor_offset;
        const float along = Saturate((across * run_x + down * run_z) * inverse);
        const float distance = Length(across - along * run_x, down - along * run_z);
        visit(start + i, along, ((i >= begin) & (i < end)) ? distance : 1e6f,
              (down * run_x - across * run_z) * per_metre);
      }
    }
  });
}

// The same without the side.
template <class Visit>
void SweepSegment(Point from, Point to, const Region& region, float reach, Visit visit) {
  SweepSides(from, to, region, reach,
             [=](ptrdiff_t at, float along, float distance, float) { visit(at, along, distance); });
}

}  // namespace terrane
