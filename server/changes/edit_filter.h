// Chooses edits by author, tag, area and time, for listing them and for acting on them.
#pragma once

#include "server/worlds/editable_worlds.h"
#include "terrane/v1/edit_service.pb.h"

namespace terrane {

class EditMatcher {
 public:
  // It reads from the ledger, which ends with revision `newest`, when each revision was made. InvalidArgument
  // for an area that is not a number, or times in the wrong order.
  static absl::StatusOr<EditMatcher> For(const v1::EditFilter& filter, const RevisionLedger& ledger,
                                         uint64_t newest);

  // Whether all but the area holds, which needs no effect. FailedPrecondition if that is no longer known.
  absl::StatusOr<bool> Admits(const EditRecord::Fields& edit) const;
  // Whether the area holds. An edit that does nothing under this recipe is in none.
  bool AdmitsPlaceOf(const absl::StatusOr<EffectPtr>& effect) const {
    return !area_ || (effect.ok() && (*effect)->bounds.Touches(*area_));
  }
  bool has_area() const { return area_.has_value(); }

 private:
  v1::EditFilter filter_;
  std::optional<Box> area_;
  // Edits match if they were added from the first revision, and before the second.
  uint64_t since_ = 0;
  uint64_t until_ = UINT64_MAX;
  // Of those added before this revision, it cannot be told.
  uint64_t known_from_ = 0;
};

}  // namespace terrane
