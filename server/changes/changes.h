// The calls of edit_service.proto and world_admin_service.proto, which explain them. All may block.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "server/changes/edit_report.h"
#include "server/worlds/editable_worlds.h"
#include "terrane/v1/world_admin_service.pb.h"

namespace terrane {

// Runs a step that reads the ground for an edit, and waits for it.
using Surveyor = std::function<absl::StatusOr<std::shared_ptr<const Readings>>(const Step<Readings>&)>;

absl::StatusOr<v1::ApplyEditsResponse> ApplyEdits(EditableWorlds& worlds,
                                                  const v1::ApplyEditsRequest& request,
                                                  const Surveyor& surveyor);

// With kEdits, taking back a change of the recipe is PermissionDenied.
enum class Revertible { kEdits, kAnything };
absl::StatusOr<v1::UndoResponse> Undo(EditableWorlds& worlds, const v1::UndoRequest& request,
                                      Revertible what = Revertible::kAnything);
absl::StatusOr<v1::RedoResponse> Redo(EditableWorlds& worlds, const v1::RedoRequest& request,
                                      Revertible what = Revertible::kAnything);

// Only a request for a report needs the surveyor.
absl::StatusOr<v1::PutWorldResponse> PutWorld(EditableWorlds& worlds, const v1::PutWorldRequest& request,
                                              const ShiftSurveyor& surveyor = nullptr);
absl::StatusOr<v1::GetRecipeResponse> GetRecipe(EditableWorlds& worlds, const v1::GetRecipeRequest& request);
absl::StatusOr<v1::ForkWorldResponse> ForkWorld(EditableWorlds& worlds, const v1::ForkWorldRequest& request);
absl::StatusOr<v1::DeleteWorldResponse> DeleteWorld(EditableWorlds& worlds,
                                                    const v1::DeleteWorldRequest& request);
// Gives the whole archive.
absl::StatusOr<std::string> SaveWorld(EditableWorlds& worlds, const v1::SaveWorldRequest& request);
absl::StatusOr<v1::RestoreWorldResponse> RestoreWorld(EditableWorlds& worlds,
                                                      const v1::RestoreWorldRequest& request);

absl::StatusOr<v1::CompactWorldResponse> CompactWorld(EditableWorlds& worlds,
                                                      const v1::CompactWorldRequest& request);
absl::StatusOr<v1::VerifyStoreResponse> VerifyStore(EditableWorlds& worlds,
                                                    const v1::VerifyStoreRequest& request);

// Fills in the next message of a listing, and says whether it is the last. `worlds` must outlive it.
template <class Response>
using Pages = std::function<absl::StatusOr<bool>(Response&)>;
absl::StatusOr<Pages<v1::ListEditsResponse>> ListEdits(EditableWorlds& worlds,
                                                       const v1::ListEditsRequest& request);
absl::StatusOr<Pages<v1::ListRevisionsResponse>> ListRevisions(EditableWorlds& worlds,
                                                               const v1::ListRevisionsRequest& request);

// Makes a world with this recipe as its first revision.
absl::StatusOr<Committed> CreateWorld(EditableWorlds& worlds, const std::string& name,
                                      const ChangeTerms& terms, const Recipe& recipe);

}  // namespace terrane
