#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "server/history/draft.h"
#include "server/store/backend.h"
#include "server/worlds/open_world.h"
#include "server/worlds/world_store.h"

namespace terrane {

// Who makes a change, and on what terms. See v1::ChangeOptions.
struct ChangeTerms {
  std::string author;
  std::string tag;
  std::string request_id;
  std::string request_digest;
  std::optional<uint64_t> expected_number;
  std::string expected_hash;

  // Aborted unless the history is as expected.
  absl::Status Check(const std::string& world, const History& history) const;
  // Starts a change with these terms.
  void Stamp(stored::Change& change) const;
};

struct Committed {
  std::string world;
  stored::Summary revision;
  bool is_new = false;  // False if the request was a retry, or had nothing to change.
  IdleEdits idle;       // Those that the revision leaves doing nothing.
};

// The worlds of a backend, which other processes may be changing too. Thread-safe. List and Read are quick,
// and all else may block. changes.h has the things that can be done with it.
class EditableWorlds final : public WorldStore {
 public:
  // It is empty until Refresh is called.
  explicit EditableWorlds(std::unique_ptr<Backend> backend, std::function<WallTime()> clock = nullptr);

  absl::StatusOr<std::vector<Snapshot>> List() const override;
  absl::StatusOr<Snapshot> Read(std::string_view name, const RevisionChoice& choice) const override;

  // Takes up all that the backend has and this has not. One world that cannot be loaded stops no other.
  absl::Status Refresh() const;
  // Why each such world cannot.
  std::vector<absl::Status> Faults() const;
  // A line for each world that has edits which do nothing. It takes a pass over all the edits.
  std::vector<std::string> DescribeIdleEdits() const;
  // Keeps the previews that are in use, sweeps the backend, and refreshes. Call it about once a second.
  absl::Status Tidy();
  // Moves history from memory to the store and writes checkpoints, where that is due or if `now`, and lets go
  // of what has not been used. Call it about once a second. It may take a few.
  absl::Status Settle(bool now = false);
  // Removes the edits whose time has come. Call it about once a second.
  absl::Status Expire();
  // Refreshes whenever the backend hints at a change, for as long as the thread is kept.
  [[nodiscard]] std::jthread Watch() const;
  // These worlds come first, so the first of them that exists is the default.
  void SetOrder(std::vector<std::string> names);

  // Runs `work` on an up-to-date world, holding its lock for writing.
  absl::Status With(std::string_view name, const std::function<absl::Status(OpenWorld&)>& work);
  // The world, as up to date as it can be: a damaged one still has the revisions before the damage.
  absl::StatusOr<std::shared_ptr<OpenWorld>> Reach(std::string_view name);

  // Says what the next revision does: it fills in the change, and applies a batch's operations to the draft.
  // Leaving the change without a kind makes no revision. It runs again if another process gets in first.
  using Plan = std::function<absl::Status(OpenWorld&, Draft&, stored::Change&)>;
  absl::StatusOr<Committed> Change(std::string_view name, const ChangeTerms& terms, const Plan& plan);

  // Makes a world with this history. `store` does the backend's part, and gives its id. `near` may be null.
  absl::Status Create(const std::string& name, const std::optional<Preview>& preview, History history,
                      const std::function<absl::StatusOr<int64_t>()>& store, VersionPtr near);
  // The same for a history whose entries are at hand.
  absl::Status Create(const std::string& name, History history, const std::vector<std::string>& entries);
  absl::Status Delete(const std::string& name, const ChangeTerms& terms);

  // The file that a world follows, as it last was. Null if it follows none.
  RecipePtr FileOf(const std::string& name) const;
  void SetFileOf(const std::string& name, RecipePtr recipe);

  Backend& backend() const { return *backend_; }
  WorldMaker& maker() const { return workshop_.maker; }
  size_t past_bytes() const { return workshop_.past.bytes(); }
  WallTime Now() const { return clock_(); }

 private:
  using WorldList = std::vector<std::shared_ptr<OpenWorld>>;

  WorldList All() const;
  absl::StatusOr<std::shared_ptr<OpenWorld>> Find(std::string_view name) const;
  absl::StatusOr<Snapshot> ReadKnown(std::string_view name, const RevisionChoice& choice) const;
  absl::StatusOr<Snapshot> ReadAfterRefresh(std::string_view name, const RevisionChoice& choice) const;
  void Notify(const std::string& name) const;
  // These REQUIRE `catalog_`.
  absl::Status RefreshLocked() const;
  std::shared_ptr<OpenWorld> Open(const WorldRow& row, const WorldList& opened, OpenWorld* replaced) const;
  void CatchUp(OpenWorld& world) const;
  void Replace(WorldList worlds) const;

  const std::unique_ptr<Backend> backend_;
  const std::function<WallTime()> clock_;
  mutable Workshop workshop_;
  std::atomic<WallTime> aged_ = 0;

  mutable std::mutex catalog_;  // Held while worlds come and go. Taken before a world's own.
  std::vector<std::string> order_;
  mutable bool interrupted_ = false;  // The last refresh failed, so the backend may come back changed.

  mutable std::mutex mutex_;  // Held only for moments.
  mutable WorldList worlds_;  // In the order of List, and then previews.
  mutable std::map<std::string, std::shared_ptr<OpenWorld>, std::less<>> by_name_;
  std::map<std::string, RecipePtr> files_;
};

// A warning of edits that do nothing. REQUIRES: there is one.
std::string DescribeIdle(const IdleEdits& idle);

// For a revision whose hash shows that it has existed, and which the backend itself lacks.
absl::Status HistoryEndsEarlier(const std::string& world, uint64_t newest, uint64_t wanted);

}  // namespace terrane
