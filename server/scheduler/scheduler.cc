#include "server/scheduler/scheduler.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <future>
#include <new>
#include <unordered_set>

#include "absl/strings/str_cat.h"
#include "server/scheduler/allocator.h"

namespace terrane {
namespace {

constexpr std::chrono::milliseconds kLeasePause(5);
// Together longer than a lease. After them the step runs, whatever the cache says.
constexpr int kMostLeasePauses = 500;
constexpr size_t kManyInputs = 512;

SchedulerOptions WithThreadCount(SchedulerOptions options) {
  if (options.threads <= 0) options.threads = AvailableCores();
  return options;
}

size_t ScratchBytes(const SchedulerOptions& options) {
  return options.step_cache_bytes < options.scratch_bytes ? options.scratch_bytes : 0;
}

void KeepFinished(const Key& key, const Product& product, MemoryCache& tiles, MemoryCache& steps) {
  tiles.Put(key, product, /*costly=*/false);
  // A cold view is made from ten times its own bytes, so steps have the room that tiles do not need yet.
  steps.Borrow(tiles.capacity() - tiles.stats().bytes);
}

absl::Status Stopping() { return absl::UnavailableError("the server is stopping"); }

absl::StatusOr<Product> RunCatching(const AnyStep& step, StepContext& context) {
  try {
    Product product = step.run(context);
    TERRANE_RETURN_IF_ERROR(context.status());
    if (product.value != nullptr) return product;
    return absl::InternalError(absl::StrCat("step ", std::string(step.info.name), " made nothing"));
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server is out of memory");
  } catch (const std::exception& error) {
    return absl::InternalError(absl::StrCat("step ", std::string(step.info.name), " failed: ", error.what()));
  }
}

}  // namespace

int AvailableCores() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

class Scheduler::Context final : public StepContext {
 public:
  Context(Scheduler& scheduler, const Job& job) : scheduler_(scheduler), job_(job) {}

  // Whether the step was told to stop. One that never looked has made a good product all the same.
  bool interrupted() const { return interrupted_; }
  ProductMap& found() { return found_; }
  std::vector<AnyStep>& missing() { return missing_; }
  // Of quick inputs, which are reported by themselves.
  std::chrono::duration<double> time_lent() const { return time_lent_; }

 private:
  // For a quick input. What it lacks, the job waits for.
  class Nested final : public StepContext {
   public:
    explicit Nested(Context& outer) : outer_(outer) {}

   private:
    Product Find(const AnyStep& input) override { return outer_.Find(input); }
    bool cancelled() const override { return outer_.cancelled(); }

    Context& outer_;
  };

  Product Find(const AnyStep& input) override {
    const Key& key = input.info.key;
    if (const auto pinned = job_.inputs.find(key); pinned != job_.inputs.end()) return pinned->second;
    if (const auto known = found_.find(key); known != found_.end()) return known->second;
    if (missing_keys_.contains(key)) return {};
    Product product = scheduler_.Cached(key);
    Nested nested(*this);
    if (product.value == nullptr && input.info.quick) product = MakeOnTheSpot(input, nested);
    if (product.value != nullptr) {
      found_.emplace(key, product);
      return product;
    }
    missing_keys_.insert(key);
    // A quick input that has failed gets a job too, whose error then reaches all that need it.
    if (!nested.waiting()) missing_.push_back(input);
    return {};
  }

  Product MakeOnTheSpot(const AnyStep& input, Nested& nested) {
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::duration<double> lent_before = time_lent_;
    const absl::StatusOr<Product> result = RunCatching(input, nested);
    const bool finished = result.ok() && !nested.waiting() && !interrupted_;
    const auto time = std::chrono::steady_clock::now() - start - (time_lent_ - lent_before);
    time_lent_ += time;
    if (scheduler_.options_.on_run) scheduler_.options_.on_run({input.info, time, finished});
    if (!finished) return {};
    scheduler_.KeepInput(input.info, *result);
    return *result;
  }

  bool cancelled() const override {
    interrupted_ = interrupted_ || job_.unwanted.load(std::memory_order_relaxed);
    return interrupted_;
  }

  Scheduler& scheduler_;
  const Job& job_;
  ProductMap found_;
  std::vector<AnyStep> missing_;
  std::unordered_set<Key, KeyHash> missing_keys_;
  std::chrono::duration<double> time_lent_{};
  mutable bool interrupted_ = false;
};

class Scheduler::MemoryOnly final : public StepContext {
 public:
  explicit MemoryOnly(Scheduler& scheduler) : scheduler_(scheduler) {}

 private:
  Product Find(const AnyStep& input) override { return scheduler_.Cached(input.info.key); }

  Scheduler& scheduler_;
};

Scheduler::Scheduler(SchedulerOptions options)
    : options_(WithThreadCount(std::move(options))),
      tile_cache_(options_.tile_cache_bytes),
      step_cache_(options_.step_cache_bytes),
      scratch_(ScratchBytes(options_)),
      outer_caches_(options_.outer_caches),
      graph_(options_.threads, options_.working_bytes) {
  TuneAllocatorForGrids();
  for (int i = 0; i <= options_.threads; ++i) workers_.emplace_back([this] { Work(); });
}

Scheduler::~Scheduler() {
  Aftermath after;
  std::unique_lock lock(mutex_);
  stopping_ = true;
  graph_.Close(Stopping(), after);
  Release(lock, after);
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

RequestId Scheduler::Submit(AnyStep step, Priority priority, ProductCallback done) {
  if (Product hit = tile_cache_.Get(step.info.key); hit.value != nullptr) {
    done(std::move(hit));
    return 0;
  }
  Aftermath after;
  RequestId id = 0;
  std::unique_lock lock(mutex_);
  if (stopping_) {
    after.replies.emplace_back(std::move(done), Stopping());
  } else if (Product product = Available(step.info.key); product.value != nullptr) {
    after.replies.emplace_back(std::move(done), std::move(product));
  } else if (graph_.requests() >= options_.max_requests) {
    after.replies.emplace_back(
        std::move(done), absl::ResourceExhaustedError(absl::StrCat("the server has ", options_.max_requests,
                                                                   " tiles queued, which is its limit")));
  } else {
    id = graph_.AddRequest(std::move(step), priority, std::move(done));
  }
  Release(lock, after);
  return id;
}

void Scheduler::Cancel(RequestId id, const absl::Status& why) {
  Aftermath after;
  std::unique_lock lock(mutex_);
  graph_.EndRequest(id, why, after);
  Release(lock, after);
}

void Scheduler::Abandon(RequestId id) {
  Aftermath after;
  std::unique_lock lock(mutex_);
  graph_.Abandon(id, absl::CancelledError("cancelled"),
                 std::chrono::steady_clock::now() + options_.abandoned_time, after);
  if (graph_.NextDrop()) wake_.notify_one();  // An idle worker minds the time.
  Release(lock, after);
}

bool Scheduler::PlayersWait() const {
  const std::lock_guard lock(mutex_);
  return graph_.player_requests() > 0;
}

SchedulerStats Scheduler::stats() const {
  std::vector<OuterCaches::TierStats> outer = outer_caches_.stats();
  const std::lock_guard lock(mutex_);
  return {.requests = graph_.requests(),
          .steps = graph_.jobs(),
          .running = graph_.running(),
          .working_bytes = graph_.held_bytes() + scratch_.stats().bytes,
          .tile_cache = tile_cache_.stats(),
          .step_cache = step_cache_.stats(),
          .outer_caches = std::move(outer),
          .workers = static_cast<size_t>(options_.threads),
          .lease_waits = lease_waits_};
}

Product Scheduler::TryHere(const AnyStep& step) {
  if (Product hit = tile_cache_.Get(step.info.key); hit.value != nullptr) return hit;
  MemoryOnly context(*this);
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Product> result = RunCatching(step, context);
  const bool finished = result.ok() && !context.waiting();
  if (options_.on_run) options_.on_run({step.info, std::chrono::steady_clock::now() - start, finished});
  if (!finished) return {};
  KeepFinished(step.info.key, *result, tile_cache_, step_cache_);
  return *result;
}

std::vector<absl::StatusOr<Product>> Scheduler::RunAndWait(std::vector<AnyStep> steps, Priority priority) {
  std::vector<std::future<absl::StatusOr<Product>>> futures;
  for (AnyStep& step : steps) {
    const auto promise = std::make_shared<std::promise<absl::StatusOr<Product>>>();
    futures.push_back(promise->get_future());
    Submit(std::move(step), priority,
           [promise](absl::StatusOr<Product> result) { promise->set_value(std::move(result)); });
  }
  // The last is likely to finish last, so this thread sleeps through the others.
  if (!futures.empty()) futures.back().wait();
  std::vector<absl::StatusOr<Product>> results;
  results.reserve(futures.size());
  for (auto& future : futures) results.push_back(future.get());
  return results;
}

std::optional<JobGraph::Time> Scheduler::NextAlarm() const {
  const std::optional<JobGraph::Time> drop = graph_.NextDrop();
  if (deferred_.empty()) return drop;
  return std::min(deferred_.begin()->first, drop.value_or(JobGraph::Time::max()));
}

void Scheduler::WaitForWork(std::unique_lock<std::mutex>& lock) {
  while (!stopping_) {
    const std::optional<JobGraph::Time> alarm = NextAlarm();
    if (const JobGraph::Time now = std::chrono::steady_clock::now(); alarm && *alarm <= now) {
      while (!deferred_.empty() && deferred_.begin()->first <= now)
        graph_.Resume(deferred_.extract(deferred_.begin()).mapped());
      Aftermath after;
      graph_.DropAbandoned(now, after);
      if (after.ended.empty()) continue;
      Release(lock, after);
      lock.lock();
    } else if (graph_.CanStart()) {
      return;
    } else if (alarm) {
      wake_.wait_until(lock, *alarm);
    } else {
      wake_.wait(lock);
    }
  }
}

void Scheduler::Work() {
  while (true) {
    std::unique_lock lock(mutex_);
    WaitForWork(lock);
    if (stopping_) return;
    Job& job = graph_.Start();
    const bool more = graph_.CanStart() || NextAlarm();  // An idle worker minds the time.
    lock.unlock();
    if (more) wake_.notify_one();
    if (!LoadJob(job)) RunJob(job);
  }
}

bool Scheduler::LoadJob(Job& job) {
  const StepInfo info = job.step.info;
  const OuterCaches::Found found = outer_caches_.Find(info, !job.looked_up.exchange(true));
  if (found.busy && job.deferrals < kMostLeasePauses) {
    Defer(job);
    return true;
  }
  if (found.product.value == nullptr) return false;
  Store(job, found.product);
  Aftermath after;
  std::unique_lock lock(mutex_);
  graph_.Finish(job, found.product, after);
  Release(lock, after);
  outer_caches_.Put(info, found.product, found.tier);
  return true;
}

void Scheduler::Defer(Job& job) {
  Aftermath after;
  std::unique_lock lock(mutex_);
  if (job.deferrals == 0) ++lease_waits_;
  deferred_.emplace(std::chrono::steady_clock::now() + kLeasePause, job.step.info.key);
  graph_.Defer(job, after);
  Release(lock, after);
}

void Scheduler::RunJob(Job& job) {
  const StepInfo info = job.step.info;
  Context context(*this, job);
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Product> result = RunCatching(job.step, context);
  const bool ended = !context.waiting() && !context.interrupted();
  const bool finished = ended && result.ok();
  if (options_.on_run)
    options_.on_run({info, std::chrono::steady_clock::now() - start - context.time_lent(), finished});
  // Cached before the job goes, so that there is no moment at which a second job could start on this key.
  if (finished) Store(job, *result);
  // A lease is held only while a step runs, so none is held across a wait for inputs.
  if (!finished) outer_caches_.EndLeases(info);

  Aftermath after;
  std::unique_lock lock(mutex_);
  if (ended) {
    graph_.Finish(job, result, after);
  } else {
    Suspend(job, context, after);
  }
  // This worker takes the next job itself, and wakes another if there are two. But callbacks come first.
  if (after.replies.empty() && graph_.jobs() > 0) {
    lock.unlock();
  } else {
    Release(lock, after);
  }
  if (finished) outer_caches_.Put(info, *result);
}

void Scheduler::Suspend(Job& job, Context& context, Aftermath& after) {
  // An input may have been finished since the step asked, or be in no cache but pinned by another job.
  std::erase_if(context.missing(), [&](const AnyStep& input) {
    Product product = Available(input.info.key);
    if (product.value == nullptr) return false;
    context.found().emplace(input.info.key, std::move(product));
    return true;
  });
  graph_.Suspend(job, context.found(), context.missing(), after);
}

Product Scheduler::Cached(const Key& key) {
  for (MemoryCache* cache : {&step_cache_, &scratch_, &tile_cache_}) {
    if (cache->capacity() == 0) continue;
    if (Product product = cache->Get(key); product.value != nullptr) return product;
  }
  return {};
}

Product Scheduler::Available(const Key& key) {
  if (graph_.HasJob(key)) return {};
  Product product = graph_.Pinned(key);
  return product.value != nullptr ? product : Cached(key);
}

void Scheduler::KeepInput(const StepInfo& info, const Product& product) {
  step_cache_.Put(info.key, product, info.costly);
  scratch_.Put(info.key, product, info.costly);
}

void Scheduler::Store(const Job& job, const Product& product) {
  const StepInfo& info = job.step.info;
  if (job.requested) {
    KeepFinished(info.key, product, tile_cache_, step_cache_);
  } else {
    KeepInput(info, product);
  }
  // A long search has used its first inputs until now, while the terrain under its later ones pushed them
  // out.
  if (job.inputs.size() < kManyInputs) return;
  for (const auto& [key, input] : job.inputs) step_cache_.Put(key, input, /*costly=*/true);
}

void Scheduler::Release(std::unique_lock<std::mutex>& lock, Aftermath& after) {
  const bool work = graph_.CanStart();
  const bool idle = graph_.jobs() == 0;
  lock.unlock();
  if (work) wake_.notify_one();
  if (idle && scratch_.capacity() > 0) scratch_.Clear();
  after.Deliver();
}

}  // namespace terrane
