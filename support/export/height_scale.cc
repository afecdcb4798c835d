#include "support/export/height_scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace terrane::exports {

std::vector<uint16_t> HeightScale::Encode(std::span<const float> metres) const {
  std::vector<uint16_t> values(metres.size());
  std::ranges::transform(metres, values.begin(), [this](float height) {
    const double value = (height - range.low) * steps / range.span() + 0.5;
    return static_cast<uint16_t>(value > 0 ? std::min(value, 65535.0) : 0);  // NaN, for no data, is 0.
  });
  return values;
}

Json HeightScale::ToJson() const { return {{"base", range.low}, {"step", range.span() / steps}}; }

absl::StatusOr<HeightScale> ChooseScale(const HeightRange& ground, const std::optional<HeightRange>& wanted,
                                        int steps) {
  const HeightRange whole = {std::floor(ground.low), std::floor(ground.high) + 1};
  if (wanted && (ground.low < wanted->low || ground.high > wanted->high)) {
    return absl::OutOfRangeError(fmt::format(
        "the ground runs from {:.3f} to {:.3f} m, which does not fit --range {}:{}; {}:{} would do",
        ground.low, ground.high, wanted->low, wanted->high, whole.low, whole.high));
  }
  return HeightScale{wanted.value_or(whole), steps};
}

}  // namespace terrane::exports
