#include "server/worlds/open_world.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "core/base/status_macros.h"
#include "server/history/log_reader.h"

namespace terrane {
namespace {

constexpr size_t kHashesKept = 1024;
// In RevisionRecord::Weight. A checkpoint is also put off until the work that it spares is this share of its
// edits.
constexpr size_t kWeightToFile = 256;
constexpr size_t kWeightToSave = 2048;
constexpr size_t kEditsForEachUnsaved = 8;
// A search for a request passes over the unfiled revisions, so a busy writer files them itself.
constexpr size_t kMostUnfiled = 2048;

uint64_t NextSerial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

// The version that has most of the table, if it has at least half and that is worth having.
VersionPtr MostAlike(const EditTable& table, const std::vector<VersionPtr>& others) {
  constexpr size_t kBytesWorthSharing = size_t{64} << 10;
  size_t least = table.MemoryBeyond({}) / 2;
  VersionPtr best;
  if (least < kBytesWorthSharing) return best;
  for (const VersionPtr& other : others) {
    const size_t beyond = table.MemoryBeyond(other->edits.table());
    if (beyond < least) std::tie(least, best) = std::tie(beyond, other);
  }
  return best;
}

}  // namespace

OpenWorld::OpenWorld(WorldRow row, Workshop& workshop)
    : row_(std::move(row)),
      workshop_(workshop),
      serial_(NextSerial()),
      head_(About(absl::UnavailableError("it is being loaded"))) {}

absl::Status OpenWorld::About(const absl::Status& status) const {
  return {status.code(), fmt::format("world {}: {}", Quoted(name()), std::string(status.message()))};
}

uint64_t OpenWorld::newest() const {
  const std::lock_guard lock(reading_);
  return newest_;
}

bool OpenWorld::IsBehind(uint64_t revision) const {
  const std::lock_guard lock(reading_);
  return newest_ < revision || absl::IsUnavailable(head_.status());
}

std::vector<uint64_t> OpenWorld::DueToExpire(WallTime now, size_t most) {
  const std::lock_guard one_at_a_time(expiring_);
  std::unique_lock lock(reading_);
  const VersionPtr head = head_.value_or(nullptr);
  lock.unlock();
  if (head == nullptr) return {};
  expiry_.Follow(head->edits.table());
  return expiry_.Due(now, most);
}

// REQUIRES: `reading_`.
void OpenWorld::NoteHash(const stored::Summary& revision) {
  if (!hashes_.try_emplace(revision.number(), HashOf(revision)).second) return;
  hashed_.push_back(revision.number());
  if (hashed_.size() <= kHashesKept) return;
  hashes_.erase(hashed_.front());
  hashed_.pop_front();
}

absl::Status OpenWorld::Check(const RevisionChoice& choice, bool may_wait) {
  using Rule = RevisionChoice::Rule;
  if (choice.rule == Rule::kNewest || choice.rule == Rule::kCurrent) return absl::OkStatus();
  {
    const std::lock_guard lock(reading_);
    if (choice.number > newest_ && absl::IsDataLoss(head_.status())) return head_.status();
    if (choice.number > 0 && choice.number < first_) {
      if (choice.rule == Rule::kAtLeast) return absl::OkStatus();
      return About(absl::FailedPreconditionError(
          fmt::format("revision {} was discarded when the world was compacted; the oldest is {}",
                      choice.number, first_)));
    }
    const auto known = hashes_.find(choice.number);
    if (known != hashes_.end() || choice.hash.empty() || choice.number == 0 || choice.number > newest_)
      return CheckRevision(name(), choice, newest_, known != hashes_.end() ? known->second : Key{});
  }
  if (!may_wait)
    return About(absl::UnavailableError(fmt::format("revision {} is not loaded", choice.number)));
  std::unique_lock writing(writing_);
  const RevisionLedger ledger = history_.ledger();
  writing.unlock();
  const absl::StatusOr<RevisionPtr> revision = ledger.Find(choice.number, Detail::kSummary);
  if (!revision.ok()) return About(revision.status());
  const std::lock_guard lock(reading_);
  NoteHash((*revision)->summary);
  return CheckRevision(name(), choice, newest_, HashOf((*revision)->summary));
}

absl::StatusOr<VersionPtr> OpenWorld::Read(const RevisionChoice& choice, bool may_wait) {
  MarkUsed();
  TERRANE_RETURN_IF_ERROR(Check(choice, may_wait));
  {
    const std::lock_guard lock(reading_);
    if (choice.rule != RevisionChoice::Rule::kExactly || (head_.ok() && choice.number == newest_))
      return head_;
  }
  if (VersionPtr kept = workshop_.past.Find(serial_, choice.number)) return kept;
  if (!may_wait)
    return About(absl::UnavailableError(fmt::format("revision {} is not loaded", choice.number)));
  const absl::StatusOr<VersionPtr> past = MakePast(choice.number);
  return past.ok() ? past : About(past.status());
}

absl::StatusOr<WorldState> OpenWorld::ReadState(const RevisionChoice& choice) {
  TERRANE_RETURN_IF_ERROR(Check(choice, /*may_wait=*/true));
  std::unique_lock lock(writing_);
  const History history = history_;
  const absl::Status fault = log_fault_;
  lock.unlock();
  const bool exact = choice.rule == RevisionChoice::Rule::kExactly;
  if (!exact) TERRANE_RETURN_IF_ERROR(fault);
  const absl::StatusOr<WorldState> state = history.StateAt(exact ? choice.number : history.newest());
  return state.ok() ? state : About(state.status());
}

absl::StatusOr<VersionPtr> OpenWorld::MakePast(uint64_t number) {
  std::unique_lock lock(writing_);
  const History history = history_;
  const VersionPtr near = last_made_;
  lock.unlock();
  const std::lock_guard one_at_a_time(workshop_.past.making());
  if (VersionPtr kept = workshop_.past.Find(serial_, number)) return kept;
  TERRANE_ASSIGN_OR_RETURN(const WorldState state, history.StateAt(number));
  Effort effort;
  WorldMaker& maker = workshop_.maker;
  TERRANE_ASSIGN_OR_RETURN(const VersionPtr past,
                           maker.Make(name(), state.revision, state.recipe, state.edits, near.get(), effort));
  const size_t bytes = near ? maker.MemoryBeyond(*past, *near, effort) : PastVersions::kMaxBytes;
  workshop_.past.Add(serial_, past, bytes, /*asked_for=*/true);
  return past;
}

void OpenWorld::Publish(absl::StatusOr<VersionPtr> head, const Effort& effort) {
  if (!row_.preview) unsaved_ += effort.edits_read;  // A slider would otherwise write a checkpoint a second.
  if (head.ok() && head_.ok())
    workshop_.past.Add(serial_, *head_, workshop_.maker.MemoryBeyond(**head_, **head, effort),
                       /*asked_for=*/false);
  if (head.ok()) last_made_ = *head;
  const std::lock_guard lock(reading_);
  const std::vector<RevisionPtr>& latest = history_.ledger().unfiled();
  for (const RevisionPtr& revision :
       std::span(latest).last(std::min({history_.newest() - newest_, latest.size(), kHashesKept})))
    NoteHash(revision->summary);
  NoteHash(history_.state().revision);
  first_ = history_.ledger().first();
  newest_ = history_.newest();
  std::swap(head_, head);  // The old one is freed once readers can go on.
}

absl::Status OpenWorld::FileLedger() {
  TERRANE_RETURN_IF_ERROR(history_.ledger().File());
  unsaved_ += history_.ledger().unfiled_weight();
  history_.ledger().Forget(history_.newest());
  return absl::OkStatus();
}

absl::Status OpenWorld::ReplayNewEntries() {
  return ReplayEntries(workshop_.backend, row_, history_, [this] {
    FileLedger().IgnoreError();  // It then stays in memory, and Settle reports why.
    return absl::OkStatus();
  });
}

absl::Status OpenWorld::LoadFromLog(OpenWorld* base) {
  history_ = {{}, RevisionLedger(workshop_.backend, row_, 0)};
  if (base != nullptr) {
    const uint64_t start = row_.preview->base_revision;
    base->FileLedger().IgnoreError();
    TERRANE_ASSIGN_OR_RETURN(WorldState state, base->history_.StateAt(start));
    history_ = {std::move(state), base->history_.ledger().UpTo(start)};
    history_.ledger().KeepIn(workshop_.backend, row_);
  }
  return ReplayNewEntries();
}

absl::Status OpenWorld::Load(OpenWorld* base, const std::vector<VersionPtr>& others) {
  WorldMaker& maker = workshop_.maker;
  const auto read = [&] { return Checkpoint::Read(workshop_.backend, id(), maker.pages()); };
  const auto distrust = [this](const absl::Status& why) {
    spdlog::warn("{}, and will be written again", std::string(About(why).message()));
    distrusts_checkpoint_ = true;
  };
  absl::StatusOr<std::optional<Checkpoint>> saved = read();
  if (absl::IsDataLoss(saved.status())) saved = read();  // Another replica may have been replacing it.
  if (absl::IsUnavailable(saved.status())) return saved.status();
  if (!saved.ok()) {
    distrust(saved.status());
    saved = std::nullopt;
  }
  absl::Status replayed = absl::AbortedError("there is no checkpoint");
  if (*saved) reached_ = (*saved)->state().revision.number();
  if (*saved && reached_ >= row_.first) {
    WorldRow filed = row_;
    if (base != nullptr) filed.first = base->history_.ledger().first();
    history_ = {(*saved)->state(), RevisionLedger(workshop_.backend, filed, reached_)};
    replayed = ReplayNewEntries();
  }
  // The log is the truth. If it is damaged on both sides of the checkpoint, that still leads further.
  if (absl::IsAborted(replayed) || absl::IsDataLoss(replayed)) {
    History from_checkpoint = absl::IsDataLoss(replayed) ? std::move(history_) : History();
    const absl::Status from_log = LoadFromLog(base);
    if (absl::IsDataLoss(from_log) && from_checkpoint.newest() > history_.newest()) {
      history_ = std::move(from_checkpoint);
    } else {
      replayed = from_log;
    }
  }
  if (history_.newest() == 0 && !absl::IsDataLoss(replayed) && !absl::IsFailedPrecondition(replayed))
    return replayed;
  history_.SharePages(maker.pages());
  if (replayed.ok() && history_.ledger().first() > 1) history_.ForgetIdleAuthors();
  last_made_ = MostAlike(history_.state().edits, others);
  if (!last_made_ && *saved) {
    const absl::StatusOr<VersionPtr> restored = maker.Restore(**saved);
    if (absl::IsDataLoss(restored.status())) distrust(restored.status());
    last_made_ = restored.value_or(nullptr);
  }
  Show(replayed).IgnoreError();  // The head says what is wrong.
  return absl::OkStatus();
}

absl::Status OpenWorld::Adopt(History history, VersionPtr near) {
  history_ = std::move(history);
  history_.ledger().KeepIn(workshop_.backend, row_);
  history_.SharePages(workshop_.maker.pages());
  last_made_ = std::move(near);
  return CatchUp();
}

absl::Status OpenWorld::CatchUp() { return Show(ReplayNewEntries()); }

// Publishes the history as far as it was replayed.
absl::Status OpenWorld::Show(const absl::Status& replayed) {
  if (absl::IsAborted(replayed)) {
    superseded_ = true;
    return About(absl::NotFoundError(replayed.message()));
  }
  absl::Status fault = replayed;
  const uint64_t number = history_.newest();
  if (fault.ok() && number < reached_)
    fault = absl::DataLossError(fmt::format("revision {} is damaged: it is missing", number + 1));
  if (absl::IsDataLoss(fault)) {
    const std::string fork =
        fmt::format(", or keep what came before with `terrane world fork NEW --revision {}`", number);
    fault = absl::DataLossError(fmt::format("{}. Restore the world from a backup{}",
                                            std::string(fault.message()), number > 0 ? fork : ""));
  }
  log_fault_ = fault.ok() ? fault : About(fault);
  if (!fault.ok()) {
    // What has been published is still true, unless it never was the whole log.
    if (!head_.ok()) Publish(About(fault), {});
    return About(fault);
  }
  if (head_.ok() && (*head_)->snapshot.revision == number) return absl::OkStatus();
  const WorldState& state = history_.state();
  Effort effort;
  const absl::StatusOr<VersionPtr> head =
      workshop_.maker.Make(name(), state.revision, state.recipe, state.edits, last_made_.get(), effort);
  // If the store was lost before an image could be fetched, readers keep the revision that they have.
  if (absl::IsUnavailable(head.status()) && head_.ok()) return About(head.status());
  Publish(head.ok() ? head : About(head.status()), effort);
  return absl::OkStatus();
}

absl::StatusOr<IdleEdits> OpenWorld::Commit(const RevisionPtr& revision, const std::string& entry) {
  const EditTable edits = history_.EditsAfter(*revision);
  const StandingPtr recipe = revision->recipe_after ? revision->recipe_after : history_.state().recipe;
  Effort effort;
  absl::StatusOr<VersionPtr> version =
      workshop_.maker.Make(name(), revision->summary, recipe, edits, last_made_.get(), effort);
  if (!version.ok()) return About(version.status());
  std::set<std::string> files;
  AddFilesOf(*revision, files);
  const absl::Status stored =
      workshop_.backend.Append(id(), revision->summary.number(), entry, files, row_.first);
  if (absl::IsUnavailable(stored)) {
    return absl::UnavailableError(
        fmt::format("{}; the change may have been made", std::string(stored.message())));
  }
  TERRANE_RETURN_IF_ERROR(stored);
  history_.Add(revision, edits);
  Publish(std::move(version), effort);
  if (history_.ledger().unfiled().size() % kMostUnfiled == 0) FileLedger().IgnoreError();
  return effort.idle;
}

absl::Status OpenWorld::Settle(bool now) {
  const std::lock_guard one_at_a_time(settling_);
  std::unique_lock lock(writing_);
  const size_t unfiled = history_.ledger().unfiled_weight();
  const size_t work = unsaved_ + unfiled;
  const bool afresh = distrusts_checkpoint_;
  const bool saves =
      head_.ok() && (now || afresh ||
                     work >= std::max(kWeightToSave, history_.state().edits.size() / kEditsForEachUnsaved));
  if (superseded_ || history_.newest() == 0 || (!saves && unfiled < kWeightToFile)) return absl::OkStatus();
  const History history = history_;
  const VersionPtr version = last_made_;
  lock.unlock();

  absl::Status status = history.ledger().File();
  const bool filed = status.ok();
  if (filed && saves) {
    const bool is_indexed = version->snapshot.revision == history.newest();
    status = Checkpoint::Write(workshop_.backend, id(), history.state(),
                               is_indexed ? &version->edits.edits() : nullptr,
                               version->snapshot.world->vocabulary->digest, afresh);
    workshop_.maker.pages().Share(history.state().edits);
  }
  lock.lock();
  if (filed) {
    unsaved_ += history_.ledger().unfiled_weight();
    history_.ledger().Forget(history.newest());
    unsaved_ -= history_.ledger().unfiled_weight();
  }
  if (saves && status.ok()) unsaved_ -= std::min(unsaved_, work);
  if (saves && status.ok() && afresh) distrusts_checkpoint_ = false;
  // Another replica may have deleted the world, or be saving it too.
  return absl::IsNotFound(status) || absl::IsAborted(status) || status.ok() ? absl::OkStatus()
                                                                            : About(status);
}

}  // namespace terrane
