#pragma once

#include "core/tile/region.h"

namespace terrane {

// Calls visit(block) for each square of `side` samples that holds part of the region. They are offset by
// half, so that the origin lies in the middle of one, and a tile with a halo needs no more of them than one
// without.
template <class Visit>
void ForEachCenteredBlock(const Region& region, int side, Visit visit) {
  const Rect& rect = region.rect;
  const Rect shifted{rect.x + side / 2, rect.z + side / 2, rect.width, rect.height};
  ForEachPoint(shifted.Blocks(side), [&](int64_t x, int64_t z) {
    visit(region.With({x * side - side / 2, z * side - side / 2, side, side}));
  });
}

}  // namespace terrane
