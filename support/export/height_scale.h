// Heights in 16 bits. One scale serves a whole export, so its pieces meet.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "support/json.h"

namespace terrane::exports {

struct HeightRange {
  double low = 0;
  double high = 0;

  double span() const { return high - low; }
};

// Metres = range.low + value * range.span() / steps.
struct HeightScale {
  HeightRange range;
  int steps = 65536;  // What the engine divides by: 65535 or 65536.

  std::vector<uint16_t> Encode(std::span<const float> metres) const;
  Json ToJson() const;
};

// Of `wanted`, or else of whole metres around the ground. Refuses a range that does not hold the ground.
absl::StatusOr<HeightScale> ChooseScale(const HeightRange& ground, const std::optional<HeightRange>& wanted,
                                        int steps);

}  // namespace terrane::exports
