#include "core/erosion/window/window.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

template <class Combine>
Grid<float> Separable(const Grid<float>& values, Combine combine) {
  Grid<float> result(values.rect());
  const ptrdiff_t width = values.width();
  const ptrdiff_t last_row = width * (values.height() - 1);
  const float* from = values.data();
  float* to = result.data();
  // Going along each row three times is quicker than keeping the results.
  Vectorized([=] {
    const auto across = [=](ptrdiff_t i) { return combine(from[i - 1], from[i], from[i + 1]); };
    TERRANE_INDEPENDENT_LOOP
    for (ptrdiff_t i = width + 1; i < last_row - 1; ++i)
      to[i] = combine(across(i - width), across(i), across(i + width));
  });
  // The rim stays as it is.
  std::copy_n(from, width, to);
  std::copy_n(from + last_row, width, to + last_row);
  for (ptrdiff_t row = width; row < last_row; row += width) {
    to[row] = from[row];
    to[row + width - 1] = from[row + width - 1];
  }
  return result;
}

}  // namespace

Grid<float> Gradients(const Grid<float>& heights, float spacing) {
  Grid<float> result(heights.rect());
  const ptrdiff_t width = heights.width();
  const auto count = static_cast<ptrdiff_t>(heights.size());
  const float* at = heights.data();
  float* to = result.data();
  const float scale = 0.5f / spacing;
  Vectorized([=] {
    for (ptrdiff_t i = width; i < count - width; ++i)
      to[i] = Length(at[i + 1] - at[i - 1], at[i + width] - at[i - width]) * scale;
  });
  for (ptrdiff_t row = width; row < count - width; row += width) {
    to[row] = to[row + 1];
    to[row + width - 1] = to[row + width - 2];
  }
  std::copy_n(to + width, width, to);
  std::copy_n(to + count - 2 * width, width, to + count - width);
  return result;
}

Grid<float> Softened(const Grid<float>& values) {
  return Separable(values, [](float a, float b, float c) { return 0.25f * (a + c) + 0.5f * b; });
}

Grid<float> Softened(Grid<float> values, int passes) {
  for (int pass = 0; pass < passes; ++pass) values = Softened(values);
  return values;
}

Grid<float> Greatest(const Grid<float>& values) {
  return Separable(values, [](float a, float b, float c) { return Max(Max(a, b), c); });
}

Grid<float> Least(const Grid<float>& values) {
  return Separable(values, [](float a, float b, float c) { return Min(Min(a, b), c); });
}

}  // namespace terrane
