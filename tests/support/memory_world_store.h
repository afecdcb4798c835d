#pragma once

#include <mutex>
#include <vector>

#include "server/worlds/world_store.h"

namespace terrane {

// The newest revision of each of some worlds, with no history and nothing on disk: for tests and benchmarks.
class MemoryWorldStore final : public WorldStore {
 public:
  // REQUIRES: the worlds' names differ. Each is at revision 1.
  explicit MemoryWorldStore(const std::vector<WorldPtr>& worlds);

  absl::StatusOr<std::vector<Snapshot>> List() const override;
  absl::StatusOr<Snapshot> Read(std::string_view name, const RevisionChoice& choice) const override;

  // Makes this the next revision of the world of its name.
  void Publish(const WorldPtr& world);
  void Remove(const std::string& name);

 private:
  mutable std::mutex mutex_;
  std::vector<Snapshot> snapshots_;
};

}  // namespace terrane
