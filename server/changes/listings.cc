// ListEdits and ListRevisions.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "core/formats/toml/toml.h"
#include "server/changes/edit_filter.h"
#include "server/changes/edit_forms.h"
#include "server/changes/requests.h"
#include "server/worlds/revision_of.h"

namespace terrane {
namespace {

constexpr size_t kPageBytes = size_t{256} << 10;

void SetPoint(Point point, v1::Point& message) {
  message.set_x(point.x);
  message.set_z(point.z);
}

v1::Edit Describe(const EditRecord& record, const absl::StatusOr<EffectPtr>& effect, bool with_patch) {
  const EditRecord::Fields fields = record.fields();
  const EditContent content = ContentOf(record).value_or(EditContent{});
  v1::Edit edit;
  edit.set_id(fields.id);
  edit.set_author(std::string(fields.author));
  edit.set_tag(std::string(fields.tag));
  edit.set_added_in_revision(fields.added_in);
  edit.set_enabled(fields.enabled);
  edit.set_expire_time(ExpireTimeOf(record));
  edit.set_toml(content.toml);
  edit.set_instance_id(HasInstanceId(content.toml) ? InstanceIdOf(fields.id) : 0);
  ListImages(content.images, *edit.mutable_images());
  if (!effect.ok()) {
    edit.set_problem(std::string(effect.status().message()));
  } else if (const Box& bounds = (*effect)->bounds; !IsEverywhere(bounds)) {
    SetPoint(bounds.min, *edit.mutable_bounds()->mutable_min());
    SetPoint(bounds.max, *edit.mutable_bounds()->mutable_max());
  }
  const absl::StatusOr<Value> file = ParseToml(content.toml, "");
  if (!file.ok() || file->items.empty() || file->items[0].items.empty()) return edit;
  const std::string& name = file->items[0].key;
  const Value& table = file->items[0].items[0];
  const Value* type = table.Find("type");
  edit.set_kind(type != nullptr ? name + "." + type->text : name);
  if (with_patch && name == "patch" && content.readings)
    *edit.mutable_patch() = ToHeightPatch(table, *content.readings);
  return edit;
}

v1::RevisionInfo Describe(const stored::Summary& revision) {
  v1::RevisionInfo info;
  *info.mutable_revision() = ToProto(revision);
  info.set_kind(static_cast<v1::ChangeKind>(revision.kind()));
  info.set_author(revision.author());
  info.set_tag(revision.tag());
  info.set_create_time(revision.time());
  info.set_reverted(revision.reverted());
  info.set_changed_recipe(revision.changed_recipe());
  info.set_added(revision.added());
  info.set_removed(revision.removed());
  info.set_changed(revision.changed());
  return info;
}

absl::StatusOr<EditMatcher> MatcherOf(const v1::ListEditsRequest& request, OpenWorld& world) {
  v1::EditFilter filter;
  if (request.has_author()) filter.set_author(request.author());
  if (request.has_tag()) filter.set_tag(request.tag());
  if (request.has_area()) *filter.mutable_area() = request.area();
  if (request.has_since_time()) filter.set_since_time(request.since_time());
  if (request.has_until_time()) filter.set_until_time(request.until_time());
  const std::lock_guard lock(world.writing());
  return EditMatcher::For(filter, world.history().ledger(), world.history().newest());
}

}  // namespace

absl::StatusOr<Pages<v1::ListEditsResponse>> ListEdits(EditableWorlds& worlds,
                                                       const v1::ListEditsRequest& request) {
  const std::unordered_set<uint64_t> ids(request.ids().begin(), request.ids().end());
  const RevisionChoice choice = ChoiceOf(request.revision());
  TERRANE_ASSIGN_OR_RETURN(const auto world, WorldWith(worlds, request.world(), choice));
  TERRANE_ASSIGN_OR_RETURN(const VersionPtr version, world->Read(choice, /*may_wait=*/true));
  const v1::Revision revision = RevisionOf(version->snapshot);
  TERRANE_ASSIGN_OR_RETURN(const EditMatcher matcher, MatcherOf(request, *world));
  std::vector<EditRecord> edits;
  absl::Status status;
  const auto add = [&](const EditRecord& edit) {
    const absl::StatusOr<bool> admitted = edit && status.ok() ? matcher.Admits(edit.fields()) : false;
    status.Update(admitted.status());
    if (admitted.value_or(false)) edits.push_back(edit);
  };
  if (ids.empty()) version->edits.table().ForEach(add);
  for (const uint64_t id : ids) add(version->edits.table().Find(id));
  TERRANE_RETURN_IF_ERROR(status);
  std::ranges::sort(edits, {}, [](const EditRecord& edit) { return edit.fields().position; });
  return [&worlds, request, matcher, revision, version, edits = std::move(edits),
          next = size_t{0}](v1::ListEditsResponse& page) mutable -> absl::StatusOr<bool> {
    *page.mutable_revision() = revision;
    EffectMaker effects(worlds.maker().tools(), version->snapshot.world->vocabulary);
    for (size_t bytes = 0; next < edits.size(); ++next) {
      const absl::StatusOr<EffectPtr> effect = effects.EffectOf(edits[next]);
      if (!effect.ok() && !absl::IsInvalidArgument(effect.status())) return effect.status();
      if (!matcher.AdmitsPlaceOf(effect)) continue;
      v1::Edit edit = Describe(edits[next], effect, request.with_patches());
      bytes += edit.ByteSizeLong();
      if (bytes > kPageBytes && !page.edits().empty()) break;
      *page.add_edits() = std::move(edit);
    }
    return next == edits.size();
  };
}

absl::StatusOr<Pages<v1::ListRevisionsResponse>> ListRevisions(EditableWorlds& worlds,
                                                               const v1::ListRevisionsRequest& request) {
  constexpr uint64_t kRevisionsInPage = 500;
  TERRANE_ASSIGN_OR_RETURN(const auto world, worlds.Reach(request.world()));
  const std::lock_guard lock(world->writing());
  const History& history = world->history();
  const uint64_t last = history.newest();
  uint64_t after = std::clamp(request.after(), std::min(history.ledger().first() - 1, last), last);
  if (request.limit() > 0 && last - after > request.limit()) after = last - request.limit();
  return [ledger = history.ledger(), after,
          last](v1::ListRevisionsResponse& page) mutable -> absl::StatusOr<bool> {
    const uint64_t from = std::exchange(after, std::min(after + kRevisionsInPage, last)) + 1;
    TERRANE_RETURN_IF_ERROR(ledger.Read(from, after, Detail::kSummary, [&page](const RevisionPtr& revision) {
      *page.add_revisions() = Describe(revision->summary);
      return absl::OkStatus();
    }));
    return after == last;
  };
}

}  // namespace terrane
