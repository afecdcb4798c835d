// The scheduler's bookkeeping: who waits for which step, how urgently, and what may run next. It has no
// threads, locks, clock or caches of its own.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/step/step.h"
#include "server/scheduler/priority.h"
#include "server/scheduler/ready_jobs.h"

namespace terrane {

using RequestId = uint64_t;
using ProductCallback = std::function<void(absl::StatusOr<Product>)>;
using ProductMap = absl::flat_hash_map<Key, Product, KeyHash>;

// A request's place in line, which every step that it waits for inherits.
struct Rank {
  Priority priority;
  RequestId request = 0;

  friend constexpr auto operator<=>(const Rank&, const Rank&) = default;
};

// One unfinished step. While it runs, its worker may read `step`, `inputs` and the atomics with no lock.
struct Job {
  enum class State { kReady, kRunning, kWaiting, kDeferred, kGone };
  // A reason to finish: the rank of a job that waits for this one, or if the job is null, of a request,
  // which may be an abandoned one.
  using Claim = std::pair<Rank, Job*>;

  AnyStep step;
  ProductMap inputs;                   // Pinned until the job ends, so that each restart gets further.
  std::atomic<bool> unwanted = false;  // Asks a running step to stop.
  std::atomic<bool> requested = false;
  std::atomic<bool> looked_up = false;  // In the outer caches.

  State state = State::kReady;
  bool started = false;
  RequestId abandoned = 0;  // The abandoned request that keeps it, if any.
  int deferrals = 0;        // Its worker may read this too.
  uint64_t serial = 0;
  Rank rank;  // The best of its claims.
  std::set<Claim> claims;
  std::set<Job*> missing;  // Unfinished inputs.
};

// What a change leaves to do once the caller has released its lock: callbacks to call, and memory to free.
struct Aftermath {
  std::vector<std::pair<ProductCallback, absl::StatusOr<Product>>> replies;
  std::vector<std::unique_ptr<Job>> ended;

  void Deliver();
};

// Not thread-safe.
class JobGraph {
 public:
  using Time = std::chrono::steady_clock::time_point;

  static constexpr size_t kMaxAbandoned = 32;
  // About what it takes to note that one job waits for another, with its share of the two jobs.
  static constexpr size_t kBytesPerWait = 256;

  JobGraph(int workers, size_t working_bytes) : workers_(workers), budget_(working_bytes) {}

  bool HasJob(const Key& key) const { return jobs_.contains(key); }
  // The product, if a job holds it as an input.
  Product Pinned(const Key& key) const;

  RequestId AddRequest(AnyStep step, Priority priority, ProductCallback done);
  // Replies with `why`, and drops the work that only this request wanted. Ignores an ended request.
  void EndRequest(RequestId id, const absl::Status& why, Aftermath& after);
  // The same, but work that has begun goes on behind all other work, for a retry to find. It is dropped at
  // `until`, or sooner, oldest first, to leave at most kMaxAbandoned and half of the memory free.
  void Abandon(RequestId id, const absl::Status& why, Time until, Aftermath& after);
  void DropAbandoned(Time now, Aftermath& after);
  // When that will next have something to do.
  std::optional<Time> NextDrop() const;
  // Ends every request, and drops costly work too, now and from now on.
  void Close(const absl::Status& why, Aftermath& after);

  // Whether the next ready job has a worker and the memory to run.
  bool CanStart() const;
  // REQUIRES: CanStart(). The job stays alive until it is passed to Suspend, Defer or Finish.
  Job& Start();
  // Ends a run that stopped early, having `found` some inputs and `missing` others.
  void Suspend(Job& job, const ProductMap& found, std::vector<AnyStep>& missing, Aftermath& after);
  // Ends a run that never began. The job takes no worker until Resume, which ignores one that has gone.
  void Defer(Job& job, Aftermath& after);
  void Resume(const Key& key);
  // Ends a job. A failure fails everything that waits for it.
  void Finish(Job& job, const absl::StatusOr<Product>& result, Aftermath& after);

  size_t requests() const { return requests_.size(); }
  size_t player_requests() const { return player_requests_; }
  size_t jobs() const { return jobs_.size(); }
  size_t running() const { return running_.size(); }
  size_t held_bytes() const { return running_bytes_ + waiting_bytes(); }

 private:
  struct Request {
    Job* job = nullptr;
    Rank rank;
    ProductCallback done;
  };
  struct Abandoned {
    Job* job = nullptr;
    Time until;
  };
  struct Pin {
    Product product;
    size_t holders = 0;
  };

  size_t waiting_bytes() const { return pinned_bytes_ + waits_ * kBytesPerWait; }
  // Forgets the request, and gives its callback.
  ProductCallback TakeRequest(RequestId id);
  // These two leave the job in `stale_`.
  void Unclaim(RequestId id, const absl::Status& why, Aftermath& after);
  void Disown(Job& job);
  void LimitAbandoned(Aftermath& after);
  // REQUIRES: a job is ready.
  Job& Next() const;
  Job& JobFor(AnyStep&& step);
  void SetState(Job& job, Job::State state);
  void PinInput(Job& job, const Key& key, const Product& product);
  // Brings the rank and existence of each job in `stale_`, and of those below it, in line with its claims.
  void Settle(Aftermath& after);
  void Remove(Job& job, Aftermath& after);
  void Resolve(Job& job, const absl::StatusOr<Product>& result, Aftermath& after);
  void FailCycle(Aftermath& after);

  const size_t workers_;
  const size_t budget_;
  std::unordered_map<Key, std::unique_ptr<Job>, KeyHash> jobs_;
  std::unordered_map<RequestId, Request> requests_;
  std::map<RequestId, Abandoned> abandoned_;  // Under new ids, so the oldest is first.
  std::unordered_map<Key, Pin, KeyHash> pins_;
  ReadyJobs ready_;
  std::vector<Job*> running_;
  std::vector<Job*> stale_;
  size_t deferred_ = 0;
  size_t player_requests_ = 0;
  size_t waits_ = 0;  // The sizes of all the jobs' `missing`.
  size_t running_bytes_ = 0;
  size_t pinned_bytes_ = 0;
  uint64_t last_serial_ = 0;
  bool closed_ = false;
};

}  // namespace terrane
