// Vectorised loops that read grids which may be wider than the rectangle that they work on.
#pragma once

#include "core/field/values.h"
#include "core/noise/simd.h"

namespace terrane {

// The grid of change(value) over `rect`, which `from` covers.
template <class Change>
Grid<float> Mapped(const Grid<float>& from, const Rect& rect, Change change) {
  Grid<float> result(rect);
  if (rect.empty()) return result;
  Vectorized([&from, &result, rect, change] {
    for (int64_t z = rect.z; z < rect.end_z(); ++z) {
      const float* row = &from.at(rect.x, z);
      float* to = &result.at(rect.x, z);
      TERRANE_INDEPENDENT_LOOP
      for (int i = 0; i < rect.width; ++i) to[i] = change(row[i]);
    }
  });
  return result;
}

// Sets each of `values` to combine(itself, the other's), where `other` covers them.
template <class Combine>
void CombineWith(Grid<float>& values, const Grid<float>& other, Combine combine) {
  if (values.empty()) return;
  Vectorized([&values, &other, rect = values.rect(), combine] {
    for (int64_t z = rect.z; z < rect.end_z(); ++z) {
      const float* row = &other.at(rect.x, z);
      float* to = &values.at(rect.x, z);
      TERRANE_INDEPENDENT_LOOP
      for (int i = 0; i < rect.width; ++i) to[i] = combine(to[i], row[i]);
    }
  });
}

template <class Combine>
void CombineWith(Grid<float>& values, const Values& other, Combine combine) {
  if (!other.is_uniform()) return CombineWith(values, other.grid, combine);
  Vectorized([all = std::span(values), uniform = other.uniform, combine] {
    for (float& value : all) value = combine(value, uniform);
  });
}

}  // namespace terrane
