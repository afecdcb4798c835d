#pragma once

#include "core/tile/address.h"

namespace terrane {

// In metres.
inline double Apart(Point a, Point b) { return Length(a.x - b.x, a.z - b.z); }

constexpr Point Between(Point from, Point to, double share) {
  return {from.x + (to.x - from.x) * share, from.z + (to.z - from.z) * share};
}

}  // namespace terrane
