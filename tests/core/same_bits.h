#pragma once

#include <cstring>

#include "core/tile/grid.h"

namespace terrane {

// Unlike ==, it tells 0 from -0, as a digest does.
inline bool SameBits(const Grid<float>& a, const Grid<float>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), ByteSize(a)) == 0;
}

}  // namespace terrane
