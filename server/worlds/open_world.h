#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "server/history/expiry_queue.h"
#include "server/history/history.h"
#include "server/worlds/past_versions.h"

namespace terrane {

// What all the worlds of one backend share.
struct Workshop {
  explicit Workshop(Backend& store) : backend(store), maker(store) {}

  Backend& backend;
  WorldMaker maker;
  PastVersions past;
};

// One world of a backend: its history, and its newest snapshot. Readers never wait for a writer.
class OpenWorld {
 public:
  // It is empty until Load or Adopt is called.
  OpenWorld(WorldRow row, Workshop& workshop);

  const WorldRow& row() const { return row_; }
  int64_t id() const { return row_.id; }
  const std::string& name() const { return row_.name; }
  const std::optional<Preview>& preview() const { return row_.preview; }

  // These are thread-safe. Read fails as WorldStore::Read does, and asks the backend only if `may_wait`.
  absl::StatusOr<VersionPtr> Read(const RevisionChoice& choice, bool may_wait);
  // The same for a revision whose recipe need not load.
  absl::StatusOr<WorldState> ReadState(const RevisionChoice& choice);
  uint64_t newest() const;
  // Whether CatchUp could do any good, when the backend has this revision.
  bool IsBehind(uint64_t revision) const;
  // Whether CatchUp has found another history in the backend, as after a backup is restored or the log is
  // compacted. It is then of no more use, and the world must be opened again.
  bool superseded() const { return superseded_; }
  void MarkUsed() {
    if (row_.preview) used_ = true;
  }
  // Whether it is a preview that anything has used since the last call.
  bool TakeUsed() { return used_.exchange(false); }
  // Files the ledger and writes a checkpoint, if each is due or if `now`. Writers wait only for moments.
  absl::Status Settle(bool now);
  // Up to `most` of the newest edits whose time has come. None while the world cannot be read.
  std::vector<uint64_t> DueToExpire(WallTime now, size_t most);
  // Has the next Settle write every part of a checkpoint.
  void DistrustCheckpoint() { distrusts_checkpoint_ = true; }

  // All the rest REQUIRE this lock.
  std::mutex& writing() { return writing_; }
  const History& history() const { return history_; }
  // The newest revision, or why this server cannot make it.
  const absl::StatusOr<VersionPtr>& head() const { return head_; }

  // Reads the checkpoint and the log. A preview needs its `base`, with that one's lock. It shares memory with
  // whichever of `others` is most like it.
  absl::Status Load(OpenWorld* base, const std::vector<VersionPtr>& others);
  // Takes a history that the caller has already. `near` is any version, or null.
  absl::Status Adopt(History history, VersionPtr near);
  // Replays what others have appended. NotFound if the world is deleted or superseded. A recipe that cannot
  // be loaded is no error here, so that another can be put.
  absl::Status CatchUp();
  // Stores and publishes a revision from a Draft of the history. Aborted if another process has made one
  // first.
  absl::StatusOr<IdleEdits> Commit(const RevisionPtr& revision, const std::string& entry);
  absl::Status FileLedger();

 private:
  absl::Status Check(const RevisionChoice& choice, bool may_wait);
  absl::StatusOr<VersionPtr> MakePast(uint64_t number);
  absl::Status ReplayNewEntries();
  absl::Status LoadFromLog(OpenWorld* base);
  absl::Status Show(const absl::Status& replayed);
  void Publish(absl::StatusOr<VersionPtr> head, const Effort& effort);
  void NoteHash(const stored::Summary& revision);
  absl::Status About(const absl::Status& status) const;

  const WorldRow row_;
  Workshop& workshop_;
  const uint64_t serial_;  // No other OpenWorld has it.
  std::atomic<bool> used_ = false;
  std::atomic<bool> superseded_ = false;
  std::atomic<bool> distrusts_checkpoint_ = false;
  std::mutex settling_;  // Taken before `writing_`.

  std::mutex expiring_;  // Taken after `writing_`, and before `reading_`.
  ExpiryQueue expiry_;

  std::mutex writing_;
  History history_;
  VersionPtr last_made_;
  absl::Status log_fault_;  // Why the last replay stopped short.
  size_t unsaved_ = 0;      // The work that a checkpoint would spare a start, beyond the unfiled revisions.
  uint64_t reached_ = 0;    // A revision that the log is known to have had.

  mutable std::mutex reading_;  // Taken after `writing_`, and only for moments. A change to these needs both.
  absl::StatusOr<VersionPtr> head_;
  uint64_t first_ = 1;
  uint64_t newest_ = 0;
  // Of the latest revisions, and of older ones that were lately asked about. These need only `reading_`.
  std::map<uint64_t, Key> hashes_;
  std::deque<uint64_t> hashed_;
};

}  // namespace terrane
