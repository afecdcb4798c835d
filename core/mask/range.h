#pragma once

#include <array>
#include <optional>

#include "core/field/field.h"
#include "core/mask/curve.h"
#include "core/recipe/section.h"

namespace terrane {

// Turns a quantity into a mask: by a range with hard or soft ends, or by a curve.
class Range {
 public:
  // Reads `range`, `soft` and `curve`. `possible` is what the quantity can be. With `period`, a range may
  // wrap, as from 315 to 45 degrees. With neither range nor curve, 0..1 is spread over `plain`, if given.
  static Range Read(Section& section, Limits possible, float period = 0, std::optional<Limits> plain = {});

  // The mask over `rect`, which the quantity covers.
  Grid<float> Of(const Grid<float>& quantity, const Rect& rect) const;
  void Apply(Grid<float>& values) const { values = Of(values, values.rect()); }
  // The mask's value, if it is the same for every quantity within these.
  std::optional<float> UniformOver(const Extremes& quantity) const;
  // The least change in the quantity that takes the mask from 0 to 1. 0 for a hard edge or a curve.
  float narrowest_fade() const;
  // Above this the mask no longer changes.
  float last_edge() const;

 private:
  std::array<float, 4> edges_{};  // Starts to rise, is full, starts to fall, is empty.
  float period_ = 0;
  std::optional<Curve> curve_;
  std::optional<Limits> plain_;
};

// The mask of `quantity` by `range`, which was read from `section`.
FieldPtr RangeMask(const Section& section, const Range& range, FieldPtr quantity);

}  // namespace terrane
