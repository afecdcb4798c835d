// Where edits bury a river, the water behind them rises until it finds a way round or over, and runs back
// down to the river. If it would first spread past its reach, it stops a little above the ground there, and
// sinks to that.
#pragma once

#include <span>

#include "core/water/dug_ground.h"

namespace terrane {

// The place where a river runs into raised ground.
struct Dam {
  int64_t x = 0;  // Of its last open sample.
  int64_t z = 0;
  Point segment;  // Where the segment that it lies on starts.
  float width = 0;
};

// Those on one segment.
void FindDams(const RiverVertex& from, const RiverVertex& to, DugGround& ground, const Region& lattice,
              std::vector<Dam>& dams);

struct Pond {
  Grid<float> levels;    // Of it and its spillway. kNoWater where it has none, and empty if it is nowhere.
  RiverCourse spillway;  // From the pond back to the river. Empty if the water finds no way.
};

inline size_t ByteSize(const Pond& pond) {
  return ByteSize(pond.levels) + pond.spillway.size() * sizeof(RiverVertex);
}

// `rivers` are those within a pond's reach of the dam. It is nowhere if a page is not ready.
Pond FillPond(const Dam& dam, std::span<const RiverCourse> rivers, DugGround& ground, const Region& lattice);

}  // namespace terrane
