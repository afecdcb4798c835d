// An edit ends by an ordinary revision that removes it. So replay needs no clock, subscribers hear of it as
// of any change, and of several replicas that find it due, the first to write removes it.
#include "server/worlds/editable_worlds.h"

namespace terrane {

absl::Status EditableWorlds::Expire() {
  constexpr size_t kMostInRevision = 10'000;
  const WallTime now = Now();
  const auto remove_due = [now](OpenWorld& world, Draft& draft, stored::Change& change) {
    const std::vector<uint64_t> ids = world.DueToExpire(now, kMostInRevision);
    if (ids.empty()) return absl::OkStatus();
    stored::Operation& removal = *change.mutable_batch()->add_operations();
    removal.set_remove(true);
    removal.mutable_ids()->Add(ids.begin(), ids.end());
    return draft.Apply(removal);
  };
  absl::Status status;
  for (const auto& world : All()) {
    // Asking what is known first spares the store a call a second for each world.
    while (!world->DueToExpire(now, 1).empty()) {
      const absl::StatusOr<Committed> done = Change(world->name(), {.author = "expiry"}, remove_due);
      if (!absl::IsNotFound(done.status())) status.Update(done.status());
      if (!done.ok() || !done->is_new) break;
    }
  }
  return status;
}

}  // namespace terrane
