#pragma once

#include <stdexcept>
#include <utility>

#include "absl/status/statusor.h"

namespace terrane {

// The value; an error ends the test, property or benchmark with its message.
template <class T>
T ValueOf(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

}  // namespace terrane
