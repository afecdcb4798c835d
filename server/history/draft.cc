#include "server/history/draft.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/status_macros.h"

namespace terrane {
namespace {

using Summary = stored::Summary;

constexpr uint32_t kChangeFormat = 1;
// A position is a list of numbers of this many bytes, the high byte first. Its last is a serial number that
// no other position has, so an edit that comes back by an undo never finds its place taken.
constexpr size_t kWordBytes = 8;
// A content's id is its revision, and then this many bits that count the operations.
constexpr int kOperationBits = 20;
constexpr int kFileRecipesKept = 256;

}  // namespace

Draft::Draft(const History& history, const stored::Change& change) : history_(history) {
  const WorldState& state = history.state();
  Summary& summary = record_.summary;
  summary.set_number(history.newest() + 1);
  summary.set_author(change.author());
  summary.set_tag(change.tag());
  summary.set_request_id(change.request_id());
  summary.set_request_digest(change.request_digest());
  summary.set_last_id(state.revision.last_id());
  summary.set_last_serial(state.revision.last_serial());
  if (const auto tops = state.authors.find(change.author()); tops != state.authors.end())
    *summary.mutable_tops_before() = tops->second;
}

EditRecord Draft::Current(uint64_t id) const {
  const auto found = changed_.find(id);
  return found != changed_.end() ? found->second : history_.state().edits.Find(id);
}

absl::StatusOr<EditRecord> Draft::Find(uint64_t id) const {
  if (EditRecord edit = Current(id)) return edit;
  const bool existed = id > 0 && id < next_id();
  return absl::NotFoundError(
      fmt::format("{} {}", existed ? "there is no longer an edit" : "there is no edit", id));
}

void Draft::Put(uint64_t id, EditRecord edit) {
  const EditDelta& delta = record_.deltas.emplace_back(EditDelta{Current(id), edit});
  Summary& summary = record_.summary;
  if (!delta.before) summary.set_added(summary.added() + 1);
  if (!delta.after) summary.set_removed(summary.removed() + 1);
  if (delta.before && delta.after) summary.set_changed(summary.changed() + 1);
  changed_[id] = std::move(edit);
}

template <class Visit>
void Draft::ForEachEdit(Visit visit) const {
  history_.state().edits.ForEach([&](const EditRecord& edit) {
    if (!changed_.contains(edit.id())) visit(edit.fields());
  });
  for (const auto& [id, edit] : changed_) {
    if (edit) visit(edit.fields());
  }
}

std::vector<uint64_t> Draft::Select(const std::function<bool(const EditRecord::Fields&)>& test) const {
  std::vector<std::pair<std::string_view, uint64_t>> found;
  ForEachEdit([&](const EditRecord::Fields& edit) {
    if (test(edit)) found.emplace_back(edit.position, edit.id);
  });
  std::ranges::sort(found);
  std::vector<uint64_t> ids;
  ids.reserve(found.size());
  for (const auto& [position, id] : found) ids.push_back(id);
  return ids;
}

std::string Draft::NextPosition(std::string prefix) {
  const uint64_t serial = record_.summary.last_serial() + 1;
  record_.summary.set_last_serial(serial);
  for (size_t byte = kWordBytes; byte-- > 0;) prefix += static_cast<char>(serial >> 8 * byte);
  return prefix;
}

// Any serial number after it gives a position between this edit and the one before.
absl::StatusOr<std::string> Draft::PrefixBefore(uint64_t id) const {
  if (id == 0) return "";
  TERRANE_ASSIGN_OR_RETURN(const EditRecord edit, Find(id));
  const std::string_view next = edit.fields().position;
  std::string_view previous;
  ForEachEdit([&](const EditRecord::Fields& other) {
    if (other.position < next) previous = std::max(previous, other.position);
  });
  std::string prefix(previous);
  while (next.starts_with(prefix)) prefix.append(kWordBytes, '\0');
  return prefix;
}

absl::Status Draft::Apply(const stored::Operation& operation) {
  Summary& summary = record_.summary;
  if (operation.kind_case() == stored::Operation::KIND_NOT_SET ||
      (operation.has_change() && operation.ids_size() != 1) || ++operations_ >> kOperationBits != 0 ||
      std::max(summary.author().size(), summary.tag().size()) > EditRecord::kMaxLabelBytes) {
    return absl::DataLossError("an operation is of no known kind");
  }
  const stored::Content& content = operation.has_add() ? operation.add() : operation.change();
  const std::string bytes = content.SerializeAsString();
  const auto take_content = [&](EditRecord::Fields& edit) {
    edit.content = bytes;
    edit.content_id = summary.number() << kOperationBits | operations_;
    edit.has_images = !content.images().empty();
  };
  if (operation.has_add()) {
    summary.set_last_id(next_id());
    summary.add_added_instances(HasInstanceId(content.toml()));
    if (operation.removed_instance()) summary.add_removed_instance_by(summary.last_id());
    const std::string position = NextPosition("");
    EditRecord::Fields edit{.id = summary.last_id(),
                            .added_in = summary.number(),
                            .position = position,
                            .author = summary.author(),
                            .tag = summary.tag()};
    take_content(edit);
    Put(edit.id, EditRecord(edit));
    return absl::OkStatus();
  }
  TERRANE_ASSIGN_OR_RETURN(const std::string prefix, PrefixBefore(operation.move_before()));
  for (const uint64_t id : operation.ids()) {
    TERRANE_ASSIGN_OR_RETURN(const EditRecord before, Find(id));
    EditRecord::Fields edit = before.fields();
    const std::string position = operation.has_move_before() ? NextPosition(prefix) : "";
    if (operation.has_change()) take_content(edit);
    if (operation.has_enabled()) edit.enabled = operation.enabled();
    if (operation.has_move_before()) edit.position = position;
    Put(id, operation.has_remove() ? EditRecord() : EditRecord(edit));
  }
  return absl::OkStatus();
}

stored::Standing& Draft::ChangeRecipe(const stored::Recipe& recipe, uint64_t put_in) {
  record_.recipe_before = history_.state().recipe;
  const auto standing = std::make_shared<stored::Standing>();
  if (record_.recipe_before) *standing = *record_.recipe_before;
  *standing->mutable_recipe() = recipe;
  standing->set_put_in(put_in);
  standing->set_since(record_.summary.number());
  standing->set_since_author(record_.summary.author());
  record_.summary.set_changed_recipe(true);
  record_.recipe_after = standing;
  return *standing;
}

absl::Status Draft::PutRecipe(const stored::Recipe& recipe) {
  if (!stored::Recipe::Origin_IsValid(recipe.origin()))
    return absl::DataLossError("a recipe has an unknown origin");
  stored::Standing& standing = ChangeRecipe(recipe, record_.summary.number());
  if (recipe.origin() == stored::Recipe::CALL) {
    standing.set_last_caller(record_.summary.author());
    return absl::OkStatus();
  }
  if (recipe.origin() == stored::Recipe::BUNDLE) standing.set_bundle_puts(standing.bundle_puts() + 1);
  if (standing.file_recipes_size() >= kFileRecipesKept) standing.mutable_file_recipes()->DeleteSubrange(0, 1);
  standing.add_file_recipes(std::string(RecipeOf(standing).Digest().view()));
  return absl::OkStatus();
}

// Takes back only what is still as the target left it, so that what others have done to the same edits stays.
absl::Status Draft::Revert(uint64_t number) {
  Summary& summary = record_.summary;
  if (number == 0 || number != history_.NextToRevert(summary.author(), summary.kind()))
    return absl::DataLossError("it takes back a revision out of turn");
  TERRANE_ASSIGN_OR_RETURN(const RevisionPtr target, history_.ledger().Find(number, Detail::kWhole));
  const stored::UndoTops& below = target->summary.tops_before();
  summary.set_reverted(number);
  summary.mutable_tops()->set_undo(summary.kind() == Summary::UNDO ? below.undo() : summary.number());
  summary.mutable_tops()->set_redo(summary.kind() == Summary::UNDO ? summary.number() : below.redo());
  if (const StandingPtr& earlier = target->recipe_before;
      earlier && earlier->put_in() != history_.state().recipe->put_in())
    ChangeRecipe(earlier->recipe(), earlier->put_in());
  for (auto delta = target->deltas.rbegin(); delta != target->deltas.rend(); ++delta) {
    const EditRecord current = Current(delta->id());
    if (!delta->before || !delta->after) {
      if (!current == !delta->after) Put(delta->id(), delta->before);
      continue;
    }
    if (!current) continue;
    const EditRecord::Fields before = delta->before.fields();
    const EditRecord::Fields after = delta->after.fields();
    EditRecord::Fields edit = current.fields();
    if (edit.content_id == after.content_id) {
      std::tie(edit.content, edit.content_id, edit.has_images) =
          std::tie(before.content, before.content_id, before.has_images);
    }
    if (edit.enabled == after.enabled) edit.enabled = before.enabled;
    if (edit.position == after.position) edit.position = before.position;
    Put(delta->id(), EditRecord(edit));
  }
  return absl::OkStatus();
}

absl::StatusOr<RevisionPtr> Draft::Complete(const stored::Change& change, const stored::Entry& entry,
                                            std::string checksum) && {
  Summary& summary = record_.summary;
  if (summary.number() > 1) summary.mutable_tops()->set_undo(summary.number());
  if (change.has_recipe()) {
    summary.set_kind(Summary::RECIPE);
    TERRANE_RETURN_IF_ERROR(PutRecipe(change.recipe()));
  } else if (change.has_undo() || change.has_redo()) {
    summary.set_kind(change.has_undo() ? Summary::UNDO : Summary::REDO);
    TERRANE_RETURN_IF_ERROR(Revert(change.has_undo() ? change.undo() : change.redo()));
  } else if (change.has_batch() && history_.state().recipe) {
    summary.set_kind(Summary::EDITS);
  } else {
    return absl::DataLossError("it is of no kind that can come here");
  }
  const Key hash =
      ChainRevision(HashOf(history_.state().revision), MakeKey(std::string_view(entry.change())));
  summary.set_hash(std::string(hash.view()));
  summary.set_time(entry.time());
  summary.set_checksum(std::move(checksum));
  record_.deltas.shrink_to_fit();
  return std::make_shared<const RevisionRecord>(std::move(record_));
}

absl::StatusOr<RevisionPtr> Draft::Finish(const stored::Change& change, WallTime time,
                                          std::string& entry) && {
  stored::Entry stored;
  stored.set_format(kChangeFormat);
  stored.set_change(change.SerializeAsString());
  stored.set_time(time);
  entry = stored.SerializeAsString();
  return std::move(*this).Complete(change, stored, Checksum(entry));
}

}  // namespace terrane
