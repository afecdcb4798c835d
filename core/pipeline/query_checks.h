// Refusals that several kinds of question share.
#pragma once

#include <fmt/core.h>

#include <string_view>

#include "absl/status/status.h"

namespace terrane {

inline absl::Status CheckWithin(double within, double most) {
  if (within > 0 && within <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("within is {}; allowed: above 0, up to {:g} m", within, most));
}

inline absl::Status CheckBatch(size_t count, size_t most, std::string_view items) {
  if (count <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("the request has {} {}; the limit is {}", count, items, most));
}

}  // namespace terrane
