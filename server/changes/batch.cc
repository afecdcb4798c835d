// ApplyEdits, Undo and Redo.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/edit/edited_plants.h"
#include "core/edit/water_survey.h"
#include "core/formats/toml/toml.h"
#include "core/image/taking_in.h"
#include "server/changes/edit_filter.h"
#include "server/changes/edit_forms.h"
#include "server/changes/felling.h"
#include "server/changes/idle_carves.h"
#include "server/changes/requests.h"

namespace terrane {
namespace {

constexpr size_t kMaxEdits = 1'000'000;
constexpr size_t kMaxAddedInBatch = 10'000;
constexpr size_t kMaxTouchedInBatch = 2 * kMaxEdits;
constexpr int kEnoughWarnings = 100;
constexpr size_t kMaxBatchReadingBytes = size_t{64} << 20;
constexpr double kLongestLifetimeSeconds = 100 * 365.25 * 24 * 3600;

// Turns a request's operations into stored ones, applying each to the draft so that the next one sees it.
class Batch {
 public:
  Batch(const Version& head, const History& history, WallTime now, EditTools& tools, const Surveyor& surveyor,
        Draft& draft, stored::Change& change)
      : world_(*head.snapshot.world),
        ecology_(head.snapshot.world, &world_.ecology),
        history_(history),
        now_(now),
        recipe_images_(ImagesOf(head.recipe->recipe().images())),
        images_(tools.images),
        surveyor_(surveyor),
        draft_(draft),
        change_(change),
        effects_(tools, world_.vocabulary),
        live_(head.edits),
        felling_(head.snapshot.world, surveyor) {}

  absl::Status Apply(const v1::EditOperation& operation, const std::string& name) {
    if (operation.has_add()) return Add(operation.add(), name, {});
    if (operation.has_change()) {
      TERRANE_ASSIGN_OR_RETURN(const EditRecord edit, draft_.Find(operation.change().id()));
      return Add(operation.change().content(), name, edit);
    }
    stored::Operation& stored = *change_.mutable_batch()->add_operations();
    if (operation.has_disable() || operation.has_enable()) {
      stored.set_enabled(operation.has_enable());
      return ApplyTo(operation.has_enable() ? operation.enable() : operation.disable(), stored);
    }
    if (operation.has_move()) {
      stored.set_move_before(operation.move().before());
      return ApplyTo(operation.move().edits(), stored);
    }
    if (!operation.has_remove()) return absl::InvalidArgumentError(name + " is empty");
    stored.set_remove(true);
    return ApplyTo(operation.remove(), stored);
  }

  const ProblemList& warnings() const { return warnings_; }
  // Keeps the images of the new edits, so that committing need not decode them again.
  StoredImages::Held TakeImages() { return std::move(decoded_); }

 private:
  // In their order, and at least one.
  absl::StatusOr<std::vector<uint64_t>> Select(const v1::EditSelector& selector) {
    if (selector.has_id()) return std::vector{selector.id()};
    v1::EditFilter filter = selector.matching();
    if (selector.has_tag()) filter.set_tag(selector.tag());
    if (!filter.has_author() && !filter.has_tag() && !filter.has_area() && !filter.has_since_time() &&
        !filter.has_until_time()) {
      return absl::InvalidArgumentError(
          "name an edit by its id, or edits by a tag, an author, an area or a time");
    }
    TERRANE_ASSIGN_OR_RETURN(const EditMatcher matcher,
                             EditMatcher::For(filter, history_.ledger(), history_.newest()));
    absl::Status status;
    std::vector<uint64_t> ids = draft_.Select([&](const EditRecord::Fields& edit) {
      const absl::StatusOr<bool> admitted = status.ok() ? matcher.Admits(edit) : false;
      status.Update(admitted.status());
      if (!admitted.value_or(false) || !matcher.has_area()) return admitted.value_or(false);
      const absl::StatusOr<EffectPtr> effect = effects_.EffectOf(*draft_.Find(edit.id));
      if (!absl::IsInvalidArgument(effect.status())) status.Update(effect.status());
      return matcher.AdmitsPlaceOf(effect);
    });
    TERRANE_RETURN_IF_ERROR(status);
    if (!ids.empty()) return ids;
    return absl::NotFoundError(selector.has_tag()
                                   ? fmt::format("no edit has the tag {}", Quoted(selector.tag()))
                                   : "no edit matches");
  }

  absl::Status ApplyTo(const v1::EditSelector& selector, stored::Operation& stored) {
    TERRANE_ASSIGN_OR_RETURN(const std::vector<uint64_t> ids, Select(selector));
    felling_.NoteChange();
    if (draft_.deltas().size() + ids.size() > kMaxTouchedInBatch) {
      return absl::InvalidArgumentError(fmt::format("a batch may act on edits {} times", kMaxTouchedInBatch));
    }
    if (std::ranges::count(ids, stored.move_before()) > 0 && stored.move_before() != 0) {
      return absl::InvalidArgumentError(fmt::format("edit {} cannot go before itself", stored.move_before()));
    }
    stored.mutable_ids()->Add(ids.begin(), ids.end());
    return draft_.Apply(stored);
  }

  // Adds an edit for each table, or puts the only one in place of `replaced`.
  absl::Status Add(const v1::EditContent& content, const std::string& name, const EditRecord& replaced) {
    TERRANE_ASSIGN_OR_RETURN(const EditFile file, ToEditFile(content, name, world_.info.grid.cell_size));
    const double lifetime = content.lifetime_seconds();
    if (!(lifetime >= 0 && lifetime <= kLongestLifetimeSeconds)) {
      return absl::InvalidArgumentError(
          fmt::format("{}: lifetime_seconds is {}; allowed: 0 for ever, or up to 100 years", name, lifetime));
    }
    const WallTime expire_time = lifetime > 0 ? now_ + CeilToInt(1000 * lifetime) : ExpireTimeOf(replaced);
    TERRANE_ASSIGN_OR_RETURN(const EditContent before, replaced ? ContentOf(replaced) : EditContent());
    Images offered = before.images;
    offered.insert(recipe_images_.begin(), recipe_images_.end());
    TERRANE_ASSIGN_OR_RETURN(offered, WithImages(std::move(offered), content.images()));
    Diagnostics diagnostics;
    Section root(file.root, "", diagnostics);
    const std::vector<Section> tables = EditTables(root);
    if (diagnostics.ok() && (tables.empty() || (replaced && tables.size() > 1))) {
      root.Error("", fmt::format("found {} edits; allowed: {}", tables.size(),
                                 replaced ? "one" : "one or more tables, such as [[height]]"));
    }
    if ((added_ += tables.size()) > kMaxAddedInBatch) {
      return absl::InvalidArgumentError(fmt::format("a batch may add or change {} edits", kMaxAddedInBatch));
    }
    // After a fault the rest are still read, to report theirs.
    for (const Section& table : tables)
      TERRANE_RETURN_IF_ERROR(AddTable(table, file.brush, offered, replaced, expire_time));
    if (warnings_.size() < kEnoughWarnings)
      ListProblems(diagnostics.warning_notes(), content.file_name().empty() ? name : content.file_name(),
                   warnings_);
    return diagnostics.status();
  }

  absl::Status AddTable(const Section& table, std::shared_ptr<const Readings> readings, const Images& offered,
                        const EditRecord& replaced, WallTime expire_time) {
    const uint64_t instance_id = InstanceIdOf(replaced ? replaced.id() : draft_.next_id());
    StoredImages::Folder folder(images_, offered);
    EditReader::Result read =
        WhileTakingIn([&] { return effects_.reader().Read(table, readings, folder.Source(), instance_id); });
    if (read.survey) {
      TERRANE_ASSIGN_OR_RETURN(readings, Take(*read.survey, replaced));
      read = effects_.reader().Read(table, readings, folder.Source(), instance_id);
    }
    TERRANE_RETURN_IF_ERROR(folder.failure());
    if (!read.effect) return absl::OkStatus();
    if (read.effect->removed) {
      TERRANE_RETURN_IF_ERROR(CatchUp());
      const std::optional<size_t> species =
          SpeciesAt(*read.effect->removed, read.effect->at, live_.edits(), world_.ecology);
      if (!species) {
        table.Error("id", fmt::format("no instance has it within {} m of `at`, which is in world metres",
                                      kRemovalTolerance));
        return absl::OkStatus();
      }
      readings = std::make_shared<const Readings>(Readings{.species = world_.info.species[*species].name});
      read = effects_.reader().Read(table, readings, folder.Source(), instance_id);
    }
    if (const auto survey = WaterSurvey(world_.waters, read.effect, world_.info.grid.cell_size);
        survey && MaySurvey(*read.effect)) {
      std::shared_ptr<const Readings> found;
      if (const auto dry = DrySurvey(world_.waters, *read.effect, world_.info.grid.cell_size)) {
        TERRANE_ASSIGN_OR_RETURN(found, surveyor_(*dry));
      }
      if (found == nullptr || found->proof.bits == 0) {
        TERRANE_ASSIGN_OR_RETURN(found, surveyor_(*survey));
      }
      readings = WithProof(readings, found->proof);
      read = effects_.reader().Read(table, readings, folder.Source(), instance_id);
    }
    stored::Operation& stored = *change_.mutable_batch()->add_operations();
    if (read.effect->removed && !replaced) {
      TERRANE_ASSIGN_OR_RETURN(const bool stands, felling_.Stands(*read.effect, live_.edits()));
      stored.set_removed_instance(stands);
    }
    if (replaced) stored.add_ids(replaced.id());
    stored::Content& content = replaced ? *stored.mutable_change() : *stored.mutable_add();
    ToStored({WriteTomlTable(table.path(), table.table()), folder.used(), std::move(readings)}, content);
    content.set_expire_time(expire_time);
    // A log must never be given what it could not be replayed with.
    if (const absl::Status readable = FromStored(content).status(); !readable.ok())
      return absl::InternalError(
          fmt::format("the edit cannot be stored: {}", std::string(readable.message())));
    TERRANE_RETURN_IF_ERROR(draft_.Apply(stored));
    replaced ? felling_.NoteChange() : felling_.NoteAdded(*read.effect);
    effects_.Remember(draft_.deltas().back().after, read.effect);
    decoded_.insert(folder.decoded().begin(), folder.decoded().end());
    return table.path() == "carve" ? CheckCarve(table, *read.effect) : absl::OkStatus();
  }

  // Warns if the carve that was just applied does nothing. That may make cold ground, so a batch does it for
  // only its first few.
  absl::Status CheckCarve(const Section& table, const Effect& carve) {
    constexpr size_t kMostChecked = 16;
    if (++carves_ > kMostChecked || !draft_.deltas().back().after.fields().enabled) return absl::OkStatus();
    TERRANE_RETURN_IF_ERROR(CatchUp());
    Effort effort;
    TERRANE_ASSIGN_OR_RETURN(const LiveEdits others,
                             live_.Changed(live_.table().With({{draft_.deltas().back().id(), EditRecord()}}),
                                           world_.vocabulary, effort));
    const auto world_with = [&](const LiveEdits& live) {
      return std::make_shared<const World>(WithEdits(world_, live.edits()));
    };
    TERRANE_ASSIGN_OR_RETURN(const auto warning,
                             WarningIfIdle(carve, world_with(live_), world_with(others), surveyor_));
    if (warning) table.Warn("", *warning);
    return absl::OkStatus();
  }

  // Looking for water may make cold ground, so a batch does it in only a few places.
  bool MaySurvey(const Effect& effect) {
    constexpr size_t kMostPlaces = 4;
    const double side = 1024 * world_.info.grid.cell_size;
    const Point corner = effect.Extent().min;
    const std::pair place(FloorToInt(corner.x / side), FloorToInt(corner.z / side));
    if (surveyed_.size() < kMostPlaces) surveyed_.insert(place);
    return surveyed_.contains(place);
  }

  // Reads the ground as it lies under the edit.
  absl::StatusOr<std::shared_ptr<const Readings>> Take(const Survey& survey, const EditRecord& replaced) {
    TERRANE_RETURN_IF_ERROR(CatchUp());
    const Edits below =
        replaced ? live_.edits().Before(replaced.fields().position, survey.area) : live_.edits();
    TERRANE_ASSIGN_OR_RETURN(auto readings, surveyor_(survey.step({world_.waters, below, ecology_})));
    if ((reading_bytes_ += ByteSize(*readings)) <= kMaxBatchReadingBytes) return readings;
    return absl::InvalidArgumentError(fmt::format(
        "these edits keep over {} MB of what they read from the ground; send them in smaller batches",
        kMaxBatchReadingBytes >> 20));
  }

  // Brings `live_` up to the draft. Few edits need that.
  absl::Status CatchUp() {
    std::vector<EditTable::Change> changes;
    for (; deltas_applied_ < draft_.deltas().size(); ++deltas_applied_)
      changes.emplace_back(draft_.deltas()[deltas_applied_].id(), draft_.deltas()[deltas_applied_].after);
    Effort effort;
    TERRANE_ASSIGN_OR_RETURN(
        live_, live_.Changed(live_.table().With(std::move(changes)), world_.vocabulary, effort));
    return absl::OkStatus();
  }

  const World& world_;
  const std::shared_ptr<const Ecology> ecology_;
  const History& history_;
  const WallTime now_;
  const Images recipe_images_;
  StoredImages& images_;
  const Surveyor& surveyor_;
  Draft& draft_;
  stored::Change& change_;
  EffectMaker effects_;
  LiveEdits live_;
  Felling felling_;
  size_t deltas_applied_ = 0;
  size_t added_ = 0;
  size_t carves_ = 0;
  size_t reading_bytes_ = 0;
  std::set<std::pair<int64_t, int64_t>> surveyed_;
  StoredImages::Held decoded_;
  ProblemList warnings_;
};

absl::Status CheckRoom(const History& history, const Draft& draft) {
  size_t count = history.state().edits.size();
  for (const EditDelta& delta : draft.deltas())
    count = count + (delta.after ? 1 : 0) - (delta.before ? 1 : 0);
  if (count <= std::max(kMaxEdits, history.state().edits.size())) return absl::OkStatus();
  return absl::ResourceExhaustedError(fmt::format("a world may have {} edits", kMaxEdits));
}

// Undoing a recipe would also take back any that was put after it.
absl::Status CheckRecipeIsStill(const History& history, uint64_t target) {
  TERRANE_ASSIGN_OR_RETURN(const RevisionPtr put, history.ledger().Find(target, Detail::kWhole));
  const stored::Standing& present = *history.state().recipe;
  if (!put->recipe_after || RecipeOf(*put->recipe_after).SameAs(RecipeOf(present))) return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "taking back revision {} would discard the recipe of revision {}, by {}; undo that first, or use force",
      target, present.since(), Quoted(present.since_author())));
}

template <class Response, class Request>
absl::StatusOr<Response> Revert(EditableWorlds& worlds, const Request& request, stored::Summary::Kind kind,
                                Revertible what) {
  TERRANE_ASSIGN_OR_RETURN(const ChangeTerms terms, TermsOf(request));
  const auto plan = [&](OpenWorld& world, Draft&, stored::Change& change) -> absl::Status {
    const History& history = world.history();
    const uint64_t target = history.NextToRevert(terms.author, kind);
    if (target <= history.ledger().first()) {
      return absl::FailedPreconditionError(
          fmt::format("author {} has nothing to {} in world {}{}", Quoted(terms.author),
                      kind == stored::Summary::UNDO ? "undo" : "redo", Quoted(world.name()),
                      history.ledger().first() > 1 ? " since it was compacted" : ""));
    }
    TERRANE_ASSIGN_OR_RETURN(const RevisionPtr taken, history.ledger().Find(target, Detail::kSummary));
    const bool has_recipe = taken->summary.changed_recipe();
    if (what == Revertible::kEdits && has_recipe) {
      return absl::PermissionDeniedError(
          fmt::format("revision {} changed the recipe, so taking it back needs admin rights", target));
    }
    if (has_recipe && !request.force()) TERRANE_RETURN_IF_ERROR(CheckRecipeIsStill(history, target));
    kind == stored::Summary::UNDO ? change.set_undo(target) : change.set_redo(target);
    return absl::OkStatus();
  };
  TERRANE_ASSIGN_OR_RETURN(const Committed done, worlds.Change(request.world(), terms, plan));
  Response response;
  *response.mutable_revision() = ToProto(done.revision);
  response.set_reverted(done.revision.reverted());
  response.set_unchanged(!done.is_new);
  return response;
}

}  // namespace

absl::StatusOr<v1::ApplyEditsResponse> ApplyEdits(EditableWorlds& worlds,
                                                  const v1::ApplyEditsRequest& request,
                                                  const Surveyor& surveyor) {
  TERRANE_ASSIGN_OR_RETURN(const ChangeTerms terms, TermsOf(request));
  if (request.operations().empty() || std::cmp_greater(request.operations_size(), kMaxAddedInBatch)) {
    return absl::InvalidArgumentError(fmt::format("the batch has {} operations; allowed: 1 to {}",
                                                  request.operations_size(), kMaxAddedInBatch));
  }
  v1::ApplyEditsResponse response;
  StoredImages::Held images;
  const auto plan = [&](OpenWorld& world, Draft& draft, stored::Change& change) -> absl::Status {
    TERRANE_ASSIGN_OR_RETURN(const VersionPtr head, world.head());
    Batch batch(*head, world.history(), worlds.Now(), worlds.maker().tools(), surveyor, draft, change);
    for (int i = 0; i < request.operations_size(); ++i) {
      TERRANE_RETURN_IF_ERROR(batch.Apply(request.operations(i), fmt::format("operations[{}]", i)));
    }
    *response.mutable_warnings() = batch.warnings();
    images = batch.TakeImages();
    return CheckRoom(world.history(), draft);
  };
  TERRANE_ASSIGN_OR_RETURN(const Committed done, worlds.Change(request.world(), terms, plan));
  *response.mutable_revision() = ToProto(done.revision);
  response.set_unchanged(!done.is_new);
  response.set_removed(done.revision.removed());
  response.set_changed(done.revision.changed());
  uint64_t id = done.revision.last_id() - done.revision.added_instances_size();
  for (const bool has_instance : done.revision.added_instances()) {
    v1::AddedEdit& added = *response.add_added();
    added.set_id(++id);
    added.set_instance_id(has_instance ? InstanceIdOf(id) : 0);
    added.set_removed_instance(std::ranges::binary_search(done.revision.removed_instance_by(), id));
  }
  return response;
}

absl::StatusOr<v1::UndoResponse> Undo(EditableWorlds& worlds, const v1::UndoRequest& request,
                                      Revertible what) {
  return Revert<v1::UndoResponse>(worlds, request, stored::Summary::UNDO, what);
}

absl::StatusOr<v1::RedoResponse> Redo(EditableWorlds& worlds, const v1::RedoRequest& request,
                                      Revertible what) {
  return Revert<v1::RedoResponse>(worlds, request, stored::Summary::REDO, what);
}

}  // namespace terrane
