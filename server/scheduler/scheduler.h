// Runs graphs of steps on a fixed pool of workers.
//
// - The most urgent step runs first, and an input is as urgent as its most urgent waiter.
// - A key is worked on once, however many wait for it. No worker waits for another.
// - A step that another process is working on is put aside, and looked for again a little later.
// - A step's inputs stay in memory until it ends, so it gets there even with no cache.
// - Work that nobody waits for is dropped, except that a costly step ends the run that it is in.
// - A few requests that were abandoned part way go on for a moment, so that a retry finds them further along.
// - Bulk work never keeps a player waiting for a worker.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/status_macros.h"
#include "core/step/step.h"
#include "server/cache/memory_cache.h"
#include "server/cache/outer_caches.h"
#include "server/scheduler/job_graph.h"
#include "server/scheduler/priority.h"

namespace terrane {

// One run of one step.
struct StepRun {
  const StepInfo& info;
  std::chrono::duration<double> time;
  bool finished = false;  // False if it failed, was cancelled or must run again.
};

struct SchedulerOptions {
  // Steps that run at once, or 0 for one on each core. One more may run for a player who would otherwise wait
  // for bulk work.
  int threads = 0;
  size_t tile_cache_bytes = size_t{256} << 20;  // For the products of requests.
  size_t step_cache_bytes = size_t{256} << 20;  // For those of their inputs.
  // For unfinished steps and their inputs. Past it only the most urgent requests make progress.
  size_t working_bytes = size_t{256} << 20;
  // If the step cache is smaller than this, inputs are still kept up to this much until the work runs out. It
  // holds the pyramid of erosion over one place.
  size_t scratch_bytes = size_t{240} << 20;
  // Asked in order before a step with a format first runs, and given what it makes.
  std::vector<std::shared_ptr<ByteCache>> outer_caches;
  size_t max_requests = 65536;                     // Unfinished at once. More are ResourceExhausted.
  std::chrono::milliseconds abandoned_time{2000};  // How long an abandoned request may go on.
  // Called on the step's thread, before anyone gets the product.
  std::function<void(const StepRun&)> on_run;
};

struct SchedulerStats {
  size_t requests = 0;  // Unfinished.
  size_t steps = 0;     // Unfinished, running or not.
  size_t running = 0;
  size_t working_bytes = 0;
  MemoryCache::Stats tile_cache;
  MemoryCache::Stats step_cache;
  std::vector<OuterCaches::TierStats> outer_caches;
  size_t workers = 0;
  uint64_t lease_waits = 0;  // Steps that were put aside for another process.
};

// The cores that this process may run on.
int AvailableCores();

// Thread-safe.
class Scheduler {
 public:
  explicit Scheduler(SchedulerOptions options = {});
  // Fails unfinished requests as Unavailable, and waits for running steps to stop.
  ~Scheduler();

  // Calls `done` exactly once, with no lock held: before returning if the product is cached or the request
  // refused, and otherwise on a worker, or in Cancel or Abandon. `done` may submit and cancel, and must not
  // block.
  RequestId Submit(AnyStep step, Priority priority, ProductCallback done);
  // The product of an earlier request, if it is in memory.
  Product Finished(const Key& key) { return tile_cache_.Get(key); }
  // Ends the request with `why`, an error. Does nothing if it has ended.
  void Cancel(RequestId id, const absl::Status& why = absl::CancelledError("cancelled"));
  // Cancels for a caller who may ask again, such as one whose deadline has passed.
  void Abandon(RequestId id);

  // These block, so never call them from a step or a callback.
  template <class T>
  absl::StatusOr<std::shared_ptr<const T>> Run(const Step<T>& step, Priority priority = {}) {
    TERRANE_ASSIGN_OR_RETURN(auto values, RunAll(std::vector{step}, priority));
    return std::move(values.front());
  }
  // For a short step: runs it on this thread if all its inputs are in memory, and so waits for no worker.
  template <class T>
  absl::StatusOr<std::shared_ptr<const T>> RunAtOnce(const Step<T>& step, Priority priority = {}) {
    if (Product product = TryHere(step); product.value != nullptr)
      return std::static_pointer_cast<const T>(std::move(product.value));
    return Run(step, priority);
  }
  // The products in the order of the steps, or the first error in that order.
  template <class T>
  absl::StatusOr<std::vector<std::shared_ptr<const T>>> RunAll(const std::vector<Step<T>>& steps,
                                                               Priority priority = {}) {
    std::vector<std::shared_ptr<const T>> values;
    for (absl::StatusOr<Product>& product : RunAndWait({steps.begin(), steps.end()}, priority)) {
      TERRANE_RETURN_IF_ERROR(product.status());
      values.push_back(std::static_pointer_cast<const T>(std::move(product->value)));
    }
    return values;
  }

  int threads() const { return options_.threads; }
  // Whether a request in Lane::kPlayer is unfinished.
  bool PlayersWait() const;
  SchedulerStats stats() const;

 private:
  class Context;
  class MemoryOnly;

  // None if it lacks an input, or fails.
  Product TryHere(const AnyStep& step);
  std::vector<absl::StatusOr<Product>> RunAndWait(std::vector<AnyStep> steps, Priority priority);
  void Work();
  void RunJob(Job& job);
  // Ends the job if an outer cache has its product, and puts it aside if another process is making that.
  bool LoadJob(Job& job);
  void Defer(Job& job);
  // When a deferred job is due, or abandoned work is to be dropped. REQUIRES `mutex_`.
  std::optional<JobGraph::Time> NextAlarm() const;
  // Waits until a job can start, or the scheduler stops.
  void WaitForWork(std::unique_lock<std::mutex>& lock);
  Product Cached(const Key& key);
  void KeepInput(const StepInfo& info, const Product& product);
  void Store(const Job& job, const Product& product);
  // These two REQUIRE `mutex_`. Available gives none if a job is making the product.
  Product Available(const Key& key);
  void Suspend(Job& job, Context& context, Aftermath& after);
  // Ends every change to the graph: releases the lock, wakes a worker if there is work, and calls callbacks.
  void Release(std::unique_lock<std::mutex>& lock, Aftermath& after);

  const SchedulerOptions options_;
  MemoryCache tile_cache_;
  MemoryCache step_cache_;
  // Stands in for a step cache that is too small, until the work runs out. Without it, steps that find a
  // shared input one after another would each make it again, which is exponential in the graph's depth.
  MemoryCache scratch_;
  OuterCaches outer_caches_;

  mutable std::mutex mutex_;  // Taken before a cache's own.
  std::condition_variable wake_;
  JobGraph graph_;
  std::multimap<std::chrono::steady_clock::time_point, Key> deferred_;  // By when to look again.
  uint64_t lease_waits_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace terrane
