// How a scheduler takes turns with other processes. tests/e2e/test_cluster.py has the real cache.
#include <map>
#include <mutex>
#include <set>

#include "tests/server/toy_steps.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

// Its leases never end by themselves.
class LeasingCache final : public ByteCache {
 public:
  std::string_view tier() const override { return "shared"; }
  Stats stats() const override { return {}; }
  Handling HandlingOf(const StepInfo& step) const override { return {step.format, step.costly}; }
  std::optional<std::string> Get(const Key&) override { throw std::logic_error("every step here is costly"); }

  Answer GetOrLease(const Key& key) override {
    const std::lock_guard lock(mutex_);
    if (entries_.contains(key)) return {entries_[key]};
    return {.busy = !leases_.insert(key).second};
  }
  void EndLease(const Key& key) override {
    const std::lock_guard lock(mutex_);
    leases_.erase(key);
  }
  void Put(const Key& key, std::string_view bytes) override {
    const std::lock_guard lock(mutex_);
    entries_[key] = bytes;
    leases_.erase(key);
  }
  size_t leases() {
    const std::lock_guard lock(mutex_);
    return leases_.size();
  }

 private:
  std::mutex mutex_;
  std::map<Key, std::string> entries_;
  std::set<Key> leases_;
};

constexpr ProductFormat kNumberFormat{
    [](const void* value) { return std::to_string(static_cast<const Number*>(value)->value); },
    [](std::string_view bytes) { return MakeProduct(Number{std::stoull(std::string(bytes))}); }};

Step<Number> Costly(int id, std::function<uint64_t(StepContext&)> make) {
  return MakeStep<Number>({.key = MakeKey(id), .name = "costly", .costly = true, .format = &kNumberFormat},
                          [make](StepContext& context) { return Number{make(context)}; });
}

class LeaseTest : public testing::Test {
 protected:
  const std::shared_ptr<LeasingCache> cache = std::make_shared<LeasingCache>();
  const SchedulerOptions options{.threads = 1, .outer_caches = {cache}};
  const Step<Number> one = Costly(1, [](StepContext&) { return 1; });
};

TEST_F(LeaseTest, TheOnlyWorkerDoesOtherWorkWhileAnotherProcessHasTheLease) {
  cache->GetOrLease(one.info.key);
  Scheduler scheduler(options);
  Pending waiting = Start(scheduler, one);
  const auto publish = [this](StepContext&) {
    cache->Put(one.info.key, "7");
    return 2;
  };
  EXPECT_EQ(ValueOf(Start(scheduler, Costly(2, publish)).Get()), 2);
  EXPECT_EQ(ValueOf(waiting.Get()), 7);
  EXPECT_EQ(scheduler.stats().lease_waits, 1);
}

TEST_F(LeaseTest, ALeaseThatNeverEndsOnlyDelaysAndHoldsUpNoStop) {
  cache->GetOrLease(one.info.key);
  {
    Scheduler stopped(options);
    Start(stopped, one);
    ASSERT_TRUE(Eventually([&] { return stopped.stats().lease_waits == 1; }));
  }
  Scheduler scheduler(options);
  EXPECT_EQ(ValueOf(Start(scheduler, one).Get()), 1);
}

TEST_F(LeaseTest, AFailureGivesItsLeaseBack) {
  Scheduler scheduler(options);
  const auto fail = [](StepContext& context) {
    context.Fail(absl::InternalError("no"));
    return 0;
  };
  EXPECT_FALSE(scheduler.Run(Costly(1, fail)).ok());
  EXPECT_EQ(cache->leases(), 0);
}

TEST_F(LeaseTest, ProcessesThatWantTheSameGraphMakeEachStepOnce) {
  std::atomic<int> made = 0;
  const std::function<Step<Number>(int)> fibonacci = [&](int n) {
    return Costly(n, [&, n](StepContext& context) -> uint64_t {
      const auto a = n < 2 ? nullptr : context.Need(fibonacci(n - 1));
      const auto b = n < 2 ? nullptr : context.Need(fibonacci(n - 2));
      if (context.stopped()) return 0;
      ++made;
      return n < 2 ? n : a->value + b->value;
    });
  };
  std::deque<Scheduler> schedulers;
  std::vector<Pending> results(3);
  for (Pending& result : results) result = Start(schedulers.emplace_back(options), fibonacci(40));
  for (Pending& result : results) EXPECT_EQ(ValueOf(result.Get()), 102334155);
  EXPECT_EQ(made, 41);
  EXPECT_TRUE(Eventually([this] { return cache->leases() == 0; }));
}

}  // namespace
}  // namespace terrane
