#pragma once

#include <unordered_set>

#include "server/changes/changes.h"

namespace terrane {

// Tells which of a batch's removals take away an instance that stands. It looks at the tiles that players
// get, and makes them again only after an operation that can change the answer.
class Felling {
 public:
  Felling(WorldPtr world, const Surveyor& surveyor) : world_(std::move(world)), surveyor_(surveyor) {}

  // Call it before the removal is applied, with the edits as the batch has left them so far.
  absl::StatusOr<bool> Stands(const Effect& removal, const Edits& edits);
  // Call one of these for each operation that is applied.
  void NoteAdded(const Effect& effect);
  void NoteChange() { is_stale_ = true; }

 private:
  WorldPtr world_;
  const Surveyor& surveyor_;
  // What the batch has done that `world_` lacks.
  bool is_stale_ = false;
  std::unordered_set<uint64_t> placed_;
  std::unordered_set<uint64_t> removed_;
};

}  // namespace terrane
