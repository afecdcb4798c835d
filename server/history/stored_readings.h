// What an edit read from the ground, as the log holds it.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/edit/readings.h"
#include "server/history/stored.pb.h"

namespace terrane {

void ToStored(const Readings& readings, stored::Content& stored);
// Null if it has none. DataLoss if they are malformed.
absl::StatusOr<std::shared_ptr<const Readings>> ReadingsOf(const stored::Content& stored);

}  // namespace terrane
