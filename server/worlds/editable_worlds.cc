#include "server/worlds/editable_worlds.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <tuple>
#include <utility>

#include "core/base/status_macros.h"
#include "server/log/log.h"

namespace terrane {
namespace {

constexpr std::ptrdiff_t kMaxPreviews = 256;
// Old revisions and effects are dropped within twice this long of their coming.
constexpr WallTime kAgeingPause = 30'000;

WallTime SystemTime() {
  using std::chrono::milliseconds;
  return std::chrono::duration_cast<milliseconds>(std::chrono::system_clock::now().time_since_epoch())
      .count();
}

absl::Status CheckName(const std::string& name) {
  if (name == "*") return absl::InvalidArgumentError("the world's name: * stands for every world in a grant");
  const Value table{.items = {{.kind = Value::Kind::kText, .key = "name", .text = name}}};
  Diagnostics diagnostics;
  Section(table, "", diagnostics).Name({"name"});
  if (diagnostics.ok()) return absl::OkStatus();
  return absl::InvalidArgumentError("the world's name: " + diagnostics.error_notes().front().message);
}

absl::StatusOr<Snapshot> SnapshotOf(const absl::StatusOr<VersionPtr>& version) {
  if (!version.ok()) return version.status();
  return (*version)->snapshot;
}

}  // namespace

absl::Status HistoryEndsEarlier(const std::string& world, uint64_t newest, uint64_t wanted) {
  return absl::FailedPreconditionError(fmt::format(
      "world {} has another history here: it ends at revision {}, before {}", Quoted(world), newest, wanted));
}

std::string DescribeIdle(const IdleEdits& idle) {
  return fmt::format("{}. It is kept, and does nothing under this recipe{}", idle.first,
                     idle.count > 1 ? fmt::format("; the same goes for {} more", idle.count - 1) : "");
}

absl::Status ChangeTerms::Check(const std::string& world, const History& history) const {
  if (!expected_number) return absl::OkStatus();
  if (history.newest() == 0) {
    if (*expected_number == 0) return absl::OkStatus();
    return absl::AbortedError(fmt::format("world {} does not exist, and so is not at revision {}",
                                          Quoted(world), *expected_number));
  }
  const stored::Summary& newest = history.state().revision;
  if (newest.number() != *expected_number) {
    return absl::AbortedError(fmt::format("world {} is at revision {}, by {}, and not at {}", Quoted(world),
                                          newest.number(), Quoted(newest.author()), *expected_number));
  }
  if (expected_hash.empty() || expected_hash == HashOf(newest).Hex()) return absl::OkStatus();
  return absl::AbortedError(fmt::format("world {} has another history here: its revision {} has hash {}",
                                        Quoted(world), newest.number(), HashOf(newest).Hex()));
}

void ChangeTerms::Stamp(stored::Change& change) const {
  change.set_author(author);
  change.set_tag(tag);
  change.set_request_id(request_id);
  change.set_request_digest(request_digest);
}

EditableWorlds::EditableWorlds(std::unique_ptr<Backend> backend, std::function<WallTime()> clock)
    : backend_(std::move(backend)), clock_(clock ? std::move(clock) : SystemTime), workshop_(*backend_) {}

EditableWorlds::WorldList EditableWorlds::All() const {
  const std::lock_guard lock(mutex_);
  return worlds_;
}

absl::StatusOr<std::shared_ptr<OpenWorld>> EditableWorlds::Find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  if (name.empty() && !worlds_.empty() && !worlds_.front()->preview()) return worlds_.front();
  if (const auto found = by_name_.find(name); found != by_name_.end()) return found->second;
  std::vector<std::string> known;
  for (const auto& world : worlds_) {
    if (!world->preview()) known.push_back(world->name());
  }
  return NoSuchWorld(name, known);
}

absl::StatusOr<std::vector<Snapshot>> EditableWorlds::List() const {
  std::vector<Snapshot> snapshots;
  for (const auto& world : All()) {
    if (world->preview()) continue;
    if (const auto newest = world->Read({}, false); newest.ok()) snapshots.push_back((*newest)->snapshot);
  }
  return snapshots;
}

std::vector<absl::Status> EditableWorlds::Faults() const {
  std::vector<absl::Status> faults;
  for (const auto& world : All()) {
    if (const auto newest = world->Read({}, false); !newest.ok()) faults.push_back(newest.status());
  }
  return faults;
}

std::vector<std::string> EditableWorlds::DescribeIdleEdits() const {
  std::vector<std::string> lines;
  for (const auto& world : All()) {
    const absl::StatusOr<VersionPtr> newest = world->preview() ? nullptr : world->Read({}, false);
    if (const IdleEdits idle = newest.value_or(nullptr) ? (*newest)->edits.FindIdle() : IdleEdits{};
        idle.count > 0)
      lines.push_back(fmt::format("world {}: {}", Quoted(world->name()), DescribeIdle(idle)));
  }
  return lines;
}

absl::StatusOr<Snapshot> EditableWorlds::ReadKnown(std::string_view name,
                                                   const RevisionChoice& choice) const {
  TERRANE_ASSIGN_OR_RETURN(const std::shared_ptr<OpenWorld> world, Find(name));
  return SnapshotOf(world->Read(choice, MayWait::Here()));
}

absl::StatusOr<Snapshot> EditableWorlds::Read(std::string_view name, const RevisionChoice& choice) const {
  if (choice.rule == RevisionChoice::Rule::kCurrent) {
    if (!MayWait::Here()) return WorthWaitingFor(absl::UnavailableError("the store must be asked"));
    const absl::Status refreshed = Refresh();
    absl::StatusOr<Snapshot> newest = ReadKnown(name, {});
    return newest.ok() || refreshed.ok() ? newest : refreshed;
  }
  absl::StatusOr<Snapshot> snapshot = ReadKnown(name, choice);
  if (snapshot.ok() || absl::IsInvalidArgument(snapshot.status())) return snapshot;
  if (!MayWait::Here()) return WorthWaitingFor(snapshot.status());
  TERRANE_RETURN_IF_ERROR(Refresh());
  return ReadAfterRefresh(name, choice);
}

absl::StatusOr<Snapshot> EditableWorlds::ReadAfterRefresh(std::string_view name,
                                                          const RevisionChoice& choice) const {
  TERRANE_ASSIGN_OR_RETURN(const std::shared_ptr<OpenWorld> world, Find(name));
  if (choice.hash.empty() || choice.number <= world->newest()) return SnapshotOf(world->Read(choice, true));
  // A hash shows that the revision has existed. If the backend itself lacks it, waiting will not help.
  TERRANE_ASSIGN_OR_RETURN(const std::vector<WorldRow> rows, backend_->ListWorlds());
  const auto row = std::ranges::find(rows, world->id(), &WorldRow::id);
  if (row == rows.end() || choice.number <= row->newest) return SnapshotOf(world->Read(choice, true));
  return HistoryEndsEarlier(world->name(), row->newest, choice.number);
}

void EditableWorlds::Notify(const std::string& name) const {
  const MayWait not_now(false);  // A subscriber's Read must not ask for the locks that this thread holds.
  subscribers().Notify(name);
}

void EditableWorlds::Replace(WorldList worlds) const {
  std::ranges::sort(worlds, {}, [this](const auto& world) {
    return std::tuple(world->preview().has_value(), std::ranges::find(order_, world->name()), world->id());
  });
  if (worlds == All()) return;
  decltype(by_name_) now;
  for (const auto& world : worlds) now[world->name()] = world;
  decltype(by_name_) before = now;
  {
    const std::lock_guard lock(mutex_);
    worlds_.swap(worlds);
    by_name_.swap(before);
  }
  for (const auto& [name, world] : before) {
    if (!now.contains(name)) Notify(name);
  }
  for (const auto& [name, world] : now) {
    if (!before.contains(name) || before.at(name) != world) Notify(name);
  }
}

// Null if it cannot be opened now.
std::shared_ptr<OpenWorld> EditableWorlds::Open(const WorldRow& row, const WorldList& opened,
                                                OpenWorld* replaced) const {
  std::vector<VersionPtr> others;
  const auto offer = [&others](OpenWorld& other) {
    const absl::StatusOr<VersionPtr> newest = other.Read({}, false);
    if (newest.ok() && (*newest)->edits.table().size() > 0) others.push_back(*newest);
  };
  if (replaced != nullptr) offer(*replaced);
  if (!others.empty()) maker().pages().Share(others[0]->edits.table());
  for (const auto& other : opened) {
    if (!other->preview()) offer(*other);
  }
  const auto world = std::make_shared<OpenWorld>(row, workshop_);  // Nobody else can reach it yet.
  if (!row.preview) return world->Load(nullptr, others).ok() ? world : nullptr;
  const auto base = std::ranges::find(opened, row.preview->base, &OpenWorld::id);
  if (base == opened.end()) return nullptr;
  const std::lock_guard lock((*base)->writing());
  const History& history = (*base)->history();
  const uint64_t start = row.preview->base_revision;
  if (start < history.ledger().first() || start > history.newest()) return nullptr;
  return world->Load(base->get(), others).ok() ? world : nullptr;
}

void EditableWorlds::CatchUp(OpenWorld& world) const {
  std::unique_lock lock(world.writing());
  const bool was_whole = world.head().ok();
  const uint64_t before = world.newest();
  const bool changed = world.CatchUp().ok() && (!was_whole || world.newest() != before);
  lock.unlock();
  if (changed) Notify(world.name());
}

absl::Status EditableWorlds::RefreshLocked() const {
  const bool doubtful = std::exchange(interrupted_, true);
  TERRANE_ASSIGN_OR_RETURN(const std::vector<WorldRow> rows, backend_->ListWorlds());
  interrupted_ = false;
  WorldList worlds;
  for (const WorldRow& row : rows) {
    const auto known = by_name_.find(row.name);
    std::shared_ptr<OpenWorld> world =
        known != by_name_.end() && known->second->id() == row.id ? known->second : nullptr;
    if (world != nullptr && (doubtful || world->IsBehind(row.newest) || world->newest() > row.newest ||
                             world->row().first != row.first))
      CatchUp(*world);
    if (world == nullptr || world->superseded()) {
      // If the store is lost just now, readers keep what they have.
      if (const auto opened = Open(row, worlds, world.get())) world = opened;
    }
    if (world != nullptr) worlds.push_back(world);
  }
  Replace(std::move(worlds));
  return absl::OkStatus();
}

absl::Status EditableWorlds::Refresh() const {
  const std::lock_guard lock(catalog_);
  return RefreshLocked();
}

absl::Status EditableWorlds::Tidy() {
  const WallTime now = Now();
  absl::Status status;
  for (const auto& world : All()) {
    if (!world->preview()) continue;
    if (world->TakeUsed() || subscribers().Has(world->name()))
      status.Update(backend_->TouchWorld(world->id(), now));
  }
  const absl::StatusOr<std::vector<std::string>> swept = status.ok() ? backend_->Sweep(now) : status;
  for (const std::string& name : swept.value_or(std::vector<std::string>()))
    LogEvent(LogLevel::kInfo, "preview deleted", {{"world", name}, {"why", "nobody has used it"}});
  status = swept.status();
  status.Update(Refresh());
  return status;
}

absl::Status EditableWorlds::Settle(bool now) {
  absl::Status status;
  for (const auto& world : All()) status.Update(world->Settle(now));
  if (const WallTime time = Now(); std::abs(time - aged_) >= kAgeingPause) {
    aged_ = time;
    workshop_.past.Age();
    maker().tools().effects.Age();
  }
  return status;
}

std::jthread EditableWorlds::Watch() const {
  return std::jthread([this](const std::stop_token& stop) {
    while (backend_->WaitForChange(stop)) Refresh().IgnoreError();  // Tidy tries again, and reports.
  });
}

void EditableWorlds::SetOrder(std::vector<std::string> names) {
  const std::lock_guard lock(catalog_);
  order_ = std::move(names);
  Replace(All());
}

absl::Status EditableWorlds::With(std::string_view name,
                                  const std::function<absl::Status(OpenWorld&)>& work) {
  for (bool refreshed = false;; refreshed = true) {
    const absl::StatusOr<std::shared_ptr<OpenWorld>> found = Find(name);
    absl::Status status = found.status();
    if (found.ok()) {
      OpenWorld& world = **found;
      world.MarkUsed();
      std::unique_lock lock(world.writing());
      const uint64_t before = world.newest();
      status = world.CatchUp();
      const bool ran = status.ok();
      if (ran) status = work(world);
      lock.unlock();
      if (world.newest() != before) Notify(world.name());
      if (ran) return status;
    }
    if (refreshed || !absl::IsNotFound(status)) return status;
    TERRANE_RETURN_IF_ERROR(Refresh());
  }
}

absl::StatusOr<std::shared_ptr<OpenWorld>> EditableWorlds::Reach(std::string_view name) {
  const absl::Status caught_up = With(name, [](OpenWorld&) { return absl::OkStatus(); });
  if (!caught_up.ok() && !absl::IsDataLoss(caught_up) && !absl::IsFailedPrecondition(caught_up))
    return caught_up;
  return Find(name);
}

absl::StatusOr<Committed> EditableWorlds::Change(std::string_view name, const ChangeTerms& terms,
                                                 const Plan& plan) {
  Committed result;
  bool overtaken = false;
  const auto attempt = [&](OpenWorld& world) -> absl::Status {
    const History& history = world.history();
    result = {world.name(), history.state().revision};
    TERRANE_ASSIGN_OR_RETURN(const RevisionPtr earlier,
                             history.ledger().FindRequest(terms.author, terms.request_id));
    if (earlier) {
      result.revision = earlier->summary;
      if (earlier->summary.request_digest() == terms.request_digest) return absl::OkStatus();
      return absl::AlreadyExistsError(fmt::format("request id {} made revision {}, with another request",
                                                  Quoted(terms.request_id), earlier->summary.number()));
    }
    TERRANE_RETURN_IF_ERROR(terms.Check(world.name(), history));
    stored::Change change;
    terms.Stamp(change);
    Draft draft(history, change);
    TERRANE_RETURN_IF_ERROR(plan(world, draft, change));
    if (change.kind_case() == stored::Change::KIND_NOT_SET) return absl::OkStatus();
    std::string entry;
    TERRANE_ASSIGN_OR_RETURN(const RevisionPtr revision, std::move(draft).Finish(change, Now(), entry));
    result.revision = revision->summary;
    absl::StatusOr<IdleEdits> idle = world.Commit(revision, entry);
    overtaken = absl::IsAborted(idle.status());
    TERRANE_ASSIGN_OR_RETURN(result.idle, std::move(idle));
    result.is_new = true;
    return absl::OkStatus();
  };
  // Each lost race means that another process has made progress.
  constexpr int kAttempts = 1000;
  for (int count = 0; count < kAttempts; ++count) {
    overtaken = false;
    const absl::Status status = With(name, attempt);
    if (status.ok()) return result;
    if (!overtaken) return status;
  }
  return absl::UnavailableError("other servers keep changing the world first; try again");
}

absl::Status EditableWorlds::Create(const std::string& name, const std::optional<Preview>& preview,
                                    History history, const std::function<absl::StatusOr<int64_t>()>& store,
                                    VersionPtr near) {
  // Even the longest name leaves room for a preview's ending.
  const size_t mark = name.rfind('~');
  const bool in_parts = preview && mark != std::string::npos && CheckName(name.substr(mark)).ok() &&
                        CheckName(name.substr(0, mark)).ok();
  if (!in_parts) TERRANE_RETURN_IF_ERROR(CheckName(name));
  const std::lock_guard lock(catalog_);
  TERRANE_RETURN_IF_ERROR(RefreshLocked());
  WorldList worlds = All();
  if (preview && std::ranges::count_if(worlds, [](const auto& world) {
                   return world->preview().has_value();
                 }) >= kMaxPreviews) {
    return absl::ResourceExhaustedError(
        fmt::format("there are {} previews, which is the limit", kMaxPreviews));
  }
  const absl::StatusOr<int64_t> id = store();
  if (absl::IsAlreadyExists(id.status()))
    return absl::AlreadyExistsError(fmt::format("a world is already named {}", Quoted(name)));
  TERRANE_RETURN_IF_ERROR(id.status());
  const WorldRow row{*id, name, preview, history.newest(), preview ? 1 : history.ledger().first()};
  const auto world = std::make_shared<OpenWorld>(row, workshop_);
  absl::Status status = world->Adopt(std::move(history), std::move(near));  // Nobody else can reach it yet.
  worlds.push_back(world);
  Replace(std::move(worlds));
  return status;
}

absl::Status EditableWorlds::Create(const std::string& name, History history,
                                    const std::vector<std::string>& entries) {
  std::set<std::string> files;
  for (const std::string& entry : entries) AddFilesOfEntry(entry, files);
  const auto store = [&, first = history.ledger().first()] {
    return backend_->CreateWorld(name, std::nullopt, entries, files, Now(), first);
  };
  return Create(name, std::nullopt, std::move(history), store, nullptr);
}

absl::Status EditableWorlds::Delete(const std::string& name, const ChangeTerms& terms) {
  if (name.empty()) return absl::InvalidArgumentError("name the world to delete");
  const std::lock_guard lock(catalog_);
  TERRANE_RETURN_IF_ERROR(RefreshLocked());
  TERRANE_ASSIGN_OR_RETURN(const std::shared_ptr<OpenWorld> world, Find(name));
  {
    const std::lock_guard writing(world->writing());
    TERRANE_RETURN_IF_ERROR(terms.Check(name, world->history()));
    TERRANE_RETURN_IF_ERROR(backend_->DeleteWorld(world->id(), terms.expected_number));
  }
  for (const auto& other : All()) {
    if (other->preview() && other->preview()->base == world->id())
      LogEvent(LogLevel::kInfo, "preview deleted",
               {{"world", other->name()}, {"why", "its world was deleted"}});
  }
  return RefreshLocked();
}

RecipePtr EditableWorlds::FileOf(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : found->second;
}

void EditableWorlds::SetFileOf(const std::string& name, RecipePtr recipe) {
  const std::lock_guard lock(mutex_);
  files_[name] = std::move(recipe);
}

}  // namespace terrane
