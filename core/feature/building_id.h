// A building's id holds its place, so that an edit that names one can be checked without making the village.
#pragma once

#include <cstdint>

#include "core/base/random.h"
#include "core/tile/address.h"

namespace terrane {

inline constexpr double kIdCell = 16;

// `seed` is that of the building's species, and `which` tells apart those of one cell.
constexpr uint64_t BuildingId(uint64_t seed, Point at, uint64_t which) {
  const uint64_t cell = HashCell(seed, FloorToInt(at.x / kIdCell), FloorToInt(at.z / kIdCell));
  return (cell & ~uint64_t{UINT32_MAX}) | Scramble(cell + which) >> 32;
}

// REQUIRES: the box is no wider than kIdCell.
constexpr bool MayBeBuiltIn(uint64_t seed, uint64_t id, const Box& box) {
  for (const Point at : {box.min, box.max, Point{box.min.x, box.max.z}, Point{box.max.x, box.min.z}}) {
    if ((BuildingId(seed, at, 0) ^ id) >> 32 == 0) return true;
  }
  return false;
}

}  // namespace terrane
