#include "core/water/dug_ground.h"

#include <algorithm>

namespace terrane {

FloodReach::FloodReach(const Region& region) {
  // Metres, or cells where those are smaller, so that the work is bounded too.
  const auto samples = [&](double metres) {
    return static_cast<int>(metres * std::min(region.cell_size, 1.0) / region.spacing());
  };
  full = samples(256);
  sink = samples(128);
  settle = samples(32);
  pond = samples(192);
}

const Grid<DugSample>* DugGround::PageAt(int64_t column, int64_t row) {
  const auto [found, is_new] = pages_.try_emplace({column, row});
  if (is_new) found->second = fetch_(column, row);
  return found->second.get();
}

}  // namespace terrane
