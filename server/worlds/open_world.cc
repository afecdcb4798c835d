#include "server/worlds/open_world.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"

namespace terrane {
namespace {

// Enough for calls that are pinned to the revision which they began with.
constexpr size_t kRecentKept = 32;
constexpr size_t kAskedForKept = 16;

absl::Status About(const std::string& name, const absl::Status& status) {
  return {status.code(), fmt::format("world {}: {}", Quoted(name), std::string(status.message()))};
}

}  // namespace

OpenWorld::OpenWorld(WorldRow row, History history, Snapshot near, Backend& backend, WorldMaker& maker)
    : row_(std::move(row)),
      backend_(backend),
      maker_(maker),
      history_(std::move(history)),
      head_(About(row_.name, absl::UnavailableError("it is being loaded"))) {
  if (near.world) last_made_ = {near, history_.revision(near.revision).recipe};
}

uint64_t OpenWorld::newest() const {
  const std::lock_guard lock(reading_);
  return hashes_.size();
}

bool OpenWorld::IsBehind(uint64_t revision) const {
  const std::lock_guard lock(reading_);
  return hashes_.size() < revision || absl::IsUnavailable(head_.status());
}

absl::StatusOr<Snapshot> OpenWorld::Read(const RevisionChoice& choice, bool may_wait) {
  MarkUsed();
  {
    const std::lock_guard lock(reading_);
    if (choice.rule == RevisionChoice::Rule::kNewest) return head_;
    const bool reached = choice.number >= 1 && choice.number <= hashes_.size();
    TERRANE_RETURN_IF_ERROR(
        CheckRevision(name(), choice, hashes_.size(), reached ? hashes_[choice.number - 1] : Key{}));
    if (choice.rule == RevisionChoice::Rule::kAtLeast || choice.number == hashes_.size()) return head_;
    if (const auto found = std::ranges::find(recent_, choice.number, &Snapshot::revision);
        found != recent_.end()) {
      return *found;
    }
    if (const auto found = std::ranges::find(asked_for_, choice.number, &Snapshot::revision);
        found != asked_for_.end()) {
      std::rotate(found, found + 1, asked_for_.end());
      return asked_for_.back();
    }
  }
  if (may_wait) return MakePast(choice.number);
  return About(name(), absl::UnavailableError(fmt::format("revision {} is not loaded", choice.number)));
}

absl::StatusOr<Snapshot> OpenWorld::MakePast(uint64_t number) {
  std::unique_lock lock(writing_);
  const RevisionPtr revision = history_.revisions()[number - 1];
  const Version near = last_made_;
  lock.unlock();
  const absl::StatusOr<Snapshot> past = Make(*revision, near, [&](uint64_t from) {
    const std::lock_guard again(writing_);
    return history_.Between(from, number);
  });
  if (!past.ok()) return past;
  Snapshot dropped;
  const std::lock_guard reading(reading_);
  asked_for_.push_back(*past);
  if (asked_for_.size() > kAskedForKept) {
    dropped = std::move(asked_for_.front());
    asked_for_.pop_front();
  }
  return past;
}

absl::StatusOr<Snapshot> OpenWorld::Make(const RevisionRecord& revision, const Version& near,
                                         const DeltasFrom& deltas, std::vector<std::string>* idle) const {
  const WorldPtr& known = near.snapshot.world;
  absl::StatusOr<WorldPtr> bare = known;
  if (!known || (near.recipe != revision.recipe && !near.recipe->SameAs(*revision.recipe))) {
    bare = maker_.Load(*revision.recipe);
  }
  if (!bare.ok()) return About(name(), bare.status());
  const std::shared_ptr<const EditVocabulary>& vocabulary = (*bare)->vocabulary;
  // Starting afresh is also less work for a revision that is nearer to the first.
  const bool carries_on = known && known->vocabulary->digest == vocabulary->digest &&
                          near.snapshot.revision <= 2 * revision.number;
  Edits edits = carries_on ? known->edits : Edits();
  EffectMaker effects(maker_.images(), vocabulary);
  const absl::Status applied = effects.Apply(deltas(carries_on ? near.snapshot.revision : 0), edits);
  if (!applied.ok()) return About(name(), applied);
  if (idle != nullptr) *idle = effects.idle();
  auto world = std::make_shared<World>(WithEdits(**bare, std::move(edits)));
  world->info.name = name();
  return Snapshot{std::move(world), revision.number, revision.hash};
}

void OpenWorld::Publish(absl::StatusOr<Snapshot> head) {
  if (head.ok()) last_made_ = {*head, history_.revision(head->revision).recipe};
  Snapshot dropped;  // Freed once readers can go on.
  const std::lock_guard lock(reading_);
  while (hashes_.size() < history_.newest()) hashes_.push_back(history_.revision(hashes_.size() + 1).hash);
  if (head_.ok()) recent_.push_back(*head_);
  if (recent_.size() > kRecentKept) {
    dropped = std::move(recent_.front());
    recent_.pop_front();
  }
  head_ = std::move(head);
}

// It reads the last known entry again, so that it never adds the rest of another history to this one.
absl::Status OpenWorld::ReplayNewEntries() {
  const absl::Status another = absl::NotFoundError("the store has another history of it");
  bool agrees = history_.newest() <= (row_.preview ? row_.preview->base_revision : 0);
  const absl::Status read =
      backend_.ReadLog(id(), history_.newest() - (agrees ? 0 : 1), [&](std::string_view entry) {
        if (agrees) return history_.Replay(entry);
        agrees = history_.EndsWith(entry);
        return agrees ? absl::OkStatus() : another;
      });
  if (agrees || (!read.ok() && read != another)) return read;
  superseded_ = true;
  return another;
}

absl::Status OpenWorld::CatchUp() {
  const absl::Status read = ReplayNewEntries();
  if (!read.ok() || history_.newest() == 0) {
    const absl::Status fault = About(name(), read.ok() ? absl::DataLossError("its log is empty") : read);
    // What has been published is still true, unless it never was the whole log.
    if (!head_.ok()) Publish(fault);
    return fault;
  }
  const uint64_t number = history_.newest();
  if (head_.ok() && head_->revision == number) return absl::OkStatus();
  absl::StatusOr<Snapshot> head = Make(history_.revision(number), last_made_,
                                       [&](uint64_t from) { return history_.Between(from, number); });
  // If the store was lost before an image could be fetched, readers keep the revision that they have.
  if (absl::IsUnavailable(head.status()) && head_.ok()) return head.status();
  Publish(std::move(head));
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> OpenWorld::Commit(const RevisionPtr& revision,
                                                           const std::string& entry) {
  const auto deltas_from = [&](uint64_t from) {
    std::vector<EditDelta> deltas = history_.Between(from, history_.newest());
    deltas.insert(deltas.end(), revision->deltas.begin(), revision->deltas.end());
    return deltas;
  };
  std::vector<std::string> idle;
  TERRANE_ASSIGN_OR_RETURN(Snapshot snapshot, Make(*revision, last_made_, deltas_from, &idle));
  std::set<std::string> files;
  AddFilesOf(*revision, files);
  const absl::Status stored = backend_.Append(id(), revision->number, entry, files);
  if (absl::IsUnavailable(stored)) {
    return absl::UnavailableError(
        fmt::format("{}; the change may have been made", std::string(stored.message())));
  }
  TERRANE_RETURN_IF_ERROR(stored);
  history_.Add(revision);
  Publish(std::move(snapshot));
  return idle;
}

absl::StatusOr<std::vector<std::string>> OpenWorld::Entries(uint64_t last) const {
  std::vector<std::string> entries;
  const auto read = [&](int64_t world, uint64_t end) {
    return backend_.ReadLog(world, entries.size(), [&](std::string_view entry) {
      if (entries.size() < end) entries.emplace_back(entry);
      return absl::OkStatus();
    });
  };
  if (row_.preview)
    TERRANE_RETURN_IF_ERROR(read(row_.preview->base, std::min(last, row_.preview->base_revision)));
  TERRANE_RETURN_IF_ERROR(read(id(), last));
  return entries;
}

}  // namespace terrane
