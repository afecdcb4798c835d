// Loops over all the samples of a grid, which the compiler vectorises. So their bodies should not branch, nor
// read anything that only one side of a condition needs.
#pragma once

#include "core/noise/simd.h"
#include "core/tile/grid.h"

namespace terrane {

// REQUIRES: no visit reads what another writes.
template <class Visit>
void ForEachIndex(size_t begin, size_t end, Visit visit) {
  Vectorized([begin, end, visit] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = begin; i < end; ++i) visit(i);
  });
}

template <class Visit>
void ForEachIndex(const Rect& rect, Visit visit) {
  ForEachIndex(0, rect.area(), visit);
}

// The grid of make(index).
template <class Make>
Grid<float> Tabulated(const Rect& rect, Make make) {
  Grid<float> result(rect);
  ForEachIndex(rect, [values = result.data(), make](size_t i) { values[i] = make(i); });
  return result;
}

}  // namespace terrane
