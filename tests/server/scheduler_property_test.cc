// Random graphs, budgets and cancellations, checked against plain recursion.
#include <optional>

#include "core/base/random.h"
#include "tests/server/toy_steps.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

// Node n reads nodes below n, with repeats, in rounds. Each round's choice depends on the values so far.
class RandomGraph {
 public:
  // One node in four is quick. Only the others are promised to run once, and on one thread at a time.
  RandomGraph(uint64_t seed, int size, int fan_in, bool failures)
      : seed_(seed), fan_in_(fan_in), failures_(failures), expected_(size), active_(size), finishes_(size) {
    for (int node = 0; node < size; ++node) {
      expected_[node] = Evaluate(node, [&](int input) { return expected_[input]; });
      if (Fails(node)) expected_[node].reset();
    }
  }

  // None if the node or one below it fails.
  std::optional<uint64_t> expected(int node) const { return expected_[node]; }
  int most_finishes() const { return *std::ranges::max_element(finishes_); }
  bool overlapped() const { return overlapped_; }

  Step<Number> StepFor(int node) {
    const uint64_t hash = SubSeed(seed_, node);
    const StepInfo info = {.key = MakeKey(node),
                           .working_bytes = hash % 2000,
                           .costly = hash % 5 == 0,
                           .quick = (hash >> 32) % 4 == 0};
    return MakeStep<Number>(info, [this, node, hash, quick = info.quick](StepContext& context) -> Number {
      if (active_[node]++ > 0 && !quick) overlapped_ = true;
      const std::optional<uint64_t> value = Evaluate(node, [&](int input) -> std::optional<uint64_t> {
        const auto number = context.Need(StepFor(input));
        return number == nullptr ? std::nullopt : std::optional(number->value);
      });
      if (Fails(node)) context.Fail(absl::DataLossError("planned"));
      if (hash % 3 == 0) std::this_thread::yield();
      --active_[node];
      if (context.stopped()) return {};
      if (!quick) ++finishes_[node];
      return {value.value_or(0), hash % 1000};
    });
  }

 private:
  bool Fails(int node) const { return failures_ && SubSeed(seed_ + 1, node) % 40 == 0; }

  template <class Read>
  std::optional<uint64_t> Evaluate(int node, Read read) const {
    uint64_t value = SubSeed(seed_, node);
    const uint64_t rounds = node == 0 ? 0 : value % 3;
    for (uint64_t round = 0; round < rounds; ++round) {
      const uint64_t choice = Scramble(value);
      bool complete = true;
      for (uint64_t i = 0; i <= choice % fan_in_; ++i) {
        const std::optional<uint64_t> input = read(static_cast<int>(SubSeed(choice, i) % node));
        complete = complete && input.has_value();
        value = SubSeed(value, input.value_or(0));
      }
      if (!complete) return std::nullopt;
    }
    return value;
  }

  const uint64_t seed_;
  const uint64_t fan_in_;
  const bool failures_;
  std::vector<std::optional<uint64_t>> expected_;
  std::vector<std::atomic<int>> active_;
  std::vector<std::atomic<int>> finishes_;
  std::atomic<bool> overlapped_ = false;
};

// Three clients each ask for random nodes and cancel some. Returns how many answers were wrong.
int CountWrongAnswers(Scheduler& scheduler, RandomGraph& graph, int size, uint64_t seed) {
  std::atomic<int> wrong = 0;
  const auto client = [&](uint64_t client_seed) {
    constexpr int kRequests = 20;
    const auto node = [&](int i) { return static_cast<int>(SubSeed(client_seed, i) % size); };
    std::vector<Pending> requests;
    std::vector<bool> cancelled(kRequests);
    for (int i = 0; i < kRequests; ++i) {
      const uint64_t dice = SubSeed(client_seed + 1, i);
      const Priority priority = {static_cast<Lane>(dice % 4), static_cast<int64_t>(dice % 7), dice % 5,
                                 dice % 11};
      requests.push_back(Start(scheduler, graph.StepFor(node(i)), priority));
      if (dice % 3 != 0) continue;
      std::this_thread::yield();
      const size_t victim = (dice >> 32) % requests.size();
      cancelled[victim] = true;
      dice % 13 < 6 ? scheduler.Cancel(requests[victim].id) : scheduler.Abandon(requests[victim].id);
    }
    for (int i = 0; i < kRequests; ++i) {
      const absl::StatusOr<uint64_t> answer = requests[i].Get();
      if (cancelled[i] && absl::IsCancelled(answer.status())) continue;
      const std::optional<uint64_t> expected = graph.expected(node(i));
      if (expected ? !answer.ok() || *answer != *expected : !absl::IsDataLoss(answer.status())) ++wrong;
    }
  };
  {
    std::vector<std::jthread> clients;
    for (int i = 0; i < 3; ++i) clients.emplace_back(client, SubSeed(seed, i));
  }
  return wrong;
}

RC_GTEST_PROP(SchedulerProperty, AnyBudgetGivesTheRightAnswersAndLeavesNothingBehind, (uint64_t seed)) {
  const int size = *rc::gen::inRange(1, 60);
  RandomGraph graph(seed, size, *rc::gen::inRange(1, 8), *rc::gen::arbitrary<bool>());
  const auto budget = rc::gen::element<size_t>(0, 3000, 1 << 20);
  const SchedulerOptions options = {
      .threads = *rc::gen::inRange(1, 6),
      .tile_cache_bytes = *budget,
      .step_cache_bytes = *budget,
      .working_bytes = *budget,
      .scratch_bytes = *budget,
      .abandoned_time = std::chrono::milliseconds(*rc::gen::element(0, 1, 1000))};
  Scheduler scheduler(options);
  RC_ASSERT(CountWrongAnswers(scheduler, graph, size, seed) == 0);
  RC_ASSERT(GoesIdle(scheduler));
  RC_ASSERT(!graph.overlapped());
  RC_ASSERT(scheduler.stats().tile_cache.bytes <= options.tile_cache_bytes);
  RC_ASSERT(scheduler.stats().step_cache.bytes + scheduler.stats().tile_cache.bytes <=
            options.step_cache_bytes + options.tile_cache_bytes);
}

RC_GTEST_PROP(SchedulerProperty, WithRoomToCacheNoKeyIsMadeTwice, (uint64_t seed)) {
  const int size = *rc::gen::inRange(1, 400);
  RandomGraph graph(seed, size, *rc::gen::inRange(1, 100), /*failures=*/false);
  Scheduler scheduler({.threads = *rc::gen::inRange(1, 6)});
  RC_ASSERT(CountWrongAnswers(scheduler, graph, size, seed) == 0);
  RC_ASSERT(GoesIdle(scheduler));
  RC_ASSERT(graph.most_finishes() <= 1);
}

}  // namespace
}  // namespace terrane
