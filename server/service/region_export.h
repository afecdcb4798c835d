#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "server/scheduler/scheduler.h"
#include "server/worlds/world_store.h"
#include "terrane/v1/export_service.pb.h"

namespace terrane {

// Writes the files of the export into `folder`, and gives their names. It blocks, and asks `is_wanted`
// between batches of tiles.
absl::StatusOr<std::set<std::string>> WriteRegion(const v1::ExportRegionRequest& request,
                                                  const Snapshot& snapshot, Scheduler& scheduler,
                                                  Priority priority, const std::function<bool()>& is_wanted,
                                                  const std::filesystem::path& folder);

}  // namespace terrane
