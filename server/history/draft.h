#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "server/history/history.h"

namespace terrane {

// The next revision, in the making. The history does not change, and must outlive it.
class Draft {
 public:
  // `change` gives the author, the tag and the request.
  Draft(const History& history, const stored::Change& change);

  // NotFound for an unknown id.
  absl::Status Apply(const stored::Operation& operation);
  // Does the rest of the change, whose operations have all been applied, and gives its record. `entry` is set
  // to what the log is to hold.
  absl::StatusOr<RevisionPtr> Finish(const stored::Change& change, WallTime time, std::string& entry) &&;
  // The same for an entry that the log holds already.
  absl::StatusOr<RevisionPtr> Complete(const stored::Change& change, const stored::Entry& entry,
                                       std::string checksum) &&;

  absl::StatusOr<EditRecord> Find(uint64_t id) const;
  // The ids of the edits that pass the test, in their order.
  std::vector<uint64_t> Select(const std::function<bool(const EditRecord::Fields&)>& test) const;
  uint64_t next_id() const { return record_.summary.last_id() + 1; }
  const std::vector<EditDelta>& deltas() const { return record_.deltas; }

 private:
  void Put(uint64_t id, EditRecord edit);
  EditRecord Current(uint64_t id) const;
  template <class Visit>
  void ForEachEdit(Visit visit) const;
  absl::StatusOr<std::string> PrefixBefore(uint64_t id) const;
  std::string NextPosition(std::string prefix);
  stored::Standing& ChangeRecipe(const stored::Recipe& recipe, uint64_t put_in);
  absl::Status PutRecipe(const stored::Recipe& recipe);
  absl::Status Revert(uint64_t number);

  const History& history_;
  RevisionRecord record_;
  std::unordered_map<uint64_t, EditRecord> changed_;  // None for a removed one.
  uint64_t operations_ = 0;
};

}  // namespace terrane
