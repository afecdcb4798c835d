#pragma once

#include <set>
#include <utility>
#include <vector>

#include "server/history/edit_table.h"
#include "server/store/backend.h"

namespace terrane {

// When an edit is due to be removed, or 0 for never. It skips over the rest of the content.
WallTime ExpireTimeOf(const EditRecord& edit);

// The edits of a table that expire, the earliest first. Not thread-safe.
class ExpiryQueue {
 public:
  // It reads only the edits that differ from those of the last table.
  void Follow(const EditTable& table);
  // The ids of up to `most` whose time has come.
  std::vector<uint64_t> Due(WallTime now, size_t most) const;

 private:
  EditTable table_;
  std::set<std::pair<WallTime, uint64_t>> ids_by_time_;
};

}  // namespace terrane
