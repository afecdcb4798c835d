#include "server/changes/edit_filter.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/status_macros.h"

namespace terrane {
namespace {

// The first revision that the ledger has from this time or later, or one past the newest.
absl::StatusOr<uint64_t> FirstRevisionFrom(WallTime time, const RevisionLedger& ledger, uint64_t newest) {
  uint64_t low = ledger.first();
  for (uint64_t high = newest + 1; low < high;) {
    const uint64_t middle = low + (high - low) / 2;
    TERRANE_ASSIGN_OR_RETURN(const RevisionPtr revision, ledger.Find(middle, Detail::kSummary));
    if (revision->summary.time() < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace

absl::StatusOr<EditMatcher> EditMatcher::For(const v1::EditFilter& filter, const RevisionLedger& ledger,
                                             uint64_t newest) {
  EditMatcher matcher;
  matcher.filter_ = filter;
  if (filter.has_area()) {
    const v1::Point& min = filter.area().min();
    const v1::Point& max = filter.area().max();
    if (std::isnan(min.x()) || std::isnan(min.z()) || std::isnan(max.x()) || std::isnan(max.z()))
      return absl::InvalidArgumentError("a corner of the area is not a number");
    matcher.area_ = Box::Spanning({min.x(), min.z()}, {max.x(), max.z()});
  }
  if (filter.has_since_time() && filter.has_until_time() && filter.since_time() > filter.until_time())
    return absl::InvalidArgumentError("since_time is later than until_time");
  if (filter.has_since_time()) {
    TERRANE_ASSIGN_OR_RETURN(matcher.since_, FirstRevisionFrom(filter.since_time(), ledger, newest));
  }
  if (filter.has_until_time()) {
    TERRANE_ASSIGN_OR_RETURN(matcher.until_, FirstRevisionFrom(filter.until_time(), ledger, newest));
  }
  if (matcher.since_ == ledger.first() || matcher.until_ == ledger.first())
    matcher.known_from_ = ledger.first();
  return matcher;
}

absl::StatusOr<bool> EditMatcher::Admits(const EditRecord::Fields& edit) const {
  if (filter_.has_author() && filter_.author() != edit.author) return false;
  if (filter_.has_tag() && filter_.tag() != edit.tag) return false;
  if (edit.added_in >= known_from_) return edit.added_in >= since_ && edit.added_in < until_;
  return absl::FailedPreconditionError(fmt::format(
      "when edit {} was added is no longer known, since the world was compacted; choose a time after "
      "revision {}, or none",
      edit.id, known_from_));
}

}  // namespace terrane
