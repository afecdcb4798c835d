#include "server/scheduler/scheduler.h"

#include "server/scheduler/job_graph.h"
#include "tests/server/toy_steps.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using testing::ElementsAre;
using Code = absl::StatusCode;

constexpr Priority kBulk = {.lane = Lane::kBulk};

// Makes steps that record their name when they finish.
class SchedulerTest : public testing::Test {
 protected:
  struct Plan {
    std::vector<Step<Number>> inputs;
    Gate* gate = nullptr;  // Passed once the inputs are there.
    bool costly = false;
    size_t working_bytes = 0;
    size_t bytes = 0;
    bool quick = false;
  };

  // One more than the sum of its inputs.
  Step<Number> Make(const std::string& name, const Plan& plan) {
    const StepInfo info = {.key = MakeKey(name),
                           .working_bytes = plan.working_bytes,
                           .costly = plan.costly,
                           .quick = plan.quick};
    return MakeStep<Number>(info, [this, name, plan](StepContext& context) -> Number {
      ++runs_;
      uint64_t sum = 1;
      for (const Step<Number>& input : plan.inputs) {
        if (const auto number = context.Need(input)) sum += number->value;
      }
      if (context.waiting()) return {};
      if (plan.gate != nullptr) plan.gate->Pass();
      if (context.stopped()) return {};
      const std::lock_guard lock(mutex_);
      finished_.push_back(name);
      return {sum, plan.bytes};
    });
  }
  Step<Number> Make(const std::string& name) { return Make(name, {}); }

  // Keeps one worker at the gate.
  void Occupy(Scheduler& scheduler, const std::string& name = "gate", Priority priority = {}) {
    const int before = gate_.arrived();
    Start(scheduler, Make(name, {.gate = &gate_}), priority);
    ASSERT_TRUE(gate_.Reached(before + 1));
  }

  Gate gate_;
  std::atomic<int> runs_ = 0;
  std::mutex mutex_;
  std::vector<std::string> finished_;
};

TEST_F(SchedulerTest, ThirtyTwoWaitersShareOneRunEvenIfTheFirstCancels) {
  Scheduler scheduler({.threads = 4});
  std::vector<Pending> waiters;
  for (int i = 0; i < 32; ++i) waiters.push_back(Start(scheduler, Make("tile", {.gate = &gate_})));
  ASSERT_TRUE(gate_.Reached());
  scheduler.Cancel(waiters[0].id);
  EXPECT_THAT(waiters[0].Get(), FailsWith(Code::kCancelled, ""));
  gate_.Open();
  for (int i = 1; i < 32; ++i) EXPECT_EQ(ValueOf(waiters[i].Get()), 1);
  EXPECT_EQ(runs_, 1);
}

TEST_F(SchedulerTest, AShortStepWhoseInputsAreInMemoryWaitsForNoWorker) {
  Scheduler scheduler({.threads = 1});
  const Step<Number> ground = Make("ground");
  EXPECT_EQ(ValueOf(scheduler.RunAtOnce(Make("cold survey", {.inputs = {ground}})))->value, 2);
  Occupy(scheduler);
  EXPECT_EQ(ValueOf(scheduler.RunAtOnce(Make("warm survey", {.inputs = {ground}})))->value, 2);
  EXPECT_THAT(finished_, ElementsAre("ground", "cold survey", "warm survey"));
  gate_.Open();
}

TEST_F(SchedulerTest, AQuickInputIsMadeWithoutARestartAndThenCached) {
  Scheduler scheduler({.threads = 1});
  const Step<Number> field = Make("field", {.inputs = {Make("ground", {.quick = true})}, .quick = true});
  EXPECT_EQ(ValueOf(scheduler.Run(Make("splat", {.inputs = {field}})))->value, 3);
  EXPECT_EQ(runs_, 3);
  EXPECT_EQ(ValueOf(scheduler.Run(Make("plants", {.inputs = {field}})))->value, 3);
  EXPECT_THAT(finished_, ElementsAre("ground", "field", "splat", "plants"));
}

TEST_F(SchedulerTest, AStepWaitsForWhatItsQuickInputLacks) {
  Scheduler scheduler({.threads = 1});
  const Step<Number> field = Make("field", {.inputs = {Make("window")}, .quick = true});
  EXPECT_EQ(ValueOf(scheduler.Run(Make("splat", {.inputs = {field, field}})))->value, 5);
  EXPECT_THAT(finished_, ElementsAre("window", "field", "splat"));
  EXPECT_EQ(runs_, 5);
}

TEST_F(SchedulerTest, RunsTheMostUrgentFirstAndEqualsInOrder) {
  Scheduler scheduler({.threads = 1});
  Occupy(scheduler);
  Start(scheduler, Make("bake"), kBulk);
  Start(scheduler, Make("far"), {.order = 9});
  Start(scheduler, Make("near 1"), {.order = 1});
  Start(scheduler, Make("near 2"), {.order = 1});
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("gate", "near 1", "near 2", "far", "bake"));
}

TEST_F(SchedulerTest, ClientsTakeTurnsHoweverUrgentOneClaimsToBe) {
  Scheduler scheduler({.threads = 1});
  Occupy(scheduler);
  for (const char* name : {"a1", "a2", "a3", "a4"}) Start(scheduler, Make(name), {.order = -5, .client = 1});
  Start(scheduler, Make("b2"), {.order = 9, .client = 2});
  Start(scheduler, Make("b1"), {.order = 8, .client = 2});
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("gate", "a1", "b1", "a2", "b2", "a3", "a4"));
}

TEST_F(SchedulerTest, WhileMemoryIsShortOnlyTwoClientsTakeTurns) {
  Scheduler scheduler({.threads = 1, .working_bytes = 1});
  Occupy(scheduler);
  for (const char* name : {"a1", "a2", "b1", "b2", "c1"})
    Start(scheduler, Make(name, {.working_bytes = 2}), {.client = static_cast<uint64_t>(name[0])});
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("gate", "a1", "b1", "a2", "c1", "b2"));
}

TEST_F(SchedulerTest, PlayersLeaveATurnToAnotherClientsBakeButNotToTheirOwn) {
  JobGraph graph(/*workers=*/1, /*working_bytes=*/1);
  const auto ask = [&](const std::string& name, Priority priority) {
    graph.AddRequest(Make(name), priority, [](const absl::StatusOr<Product>&) {});
  };
  ask("own bake", {.lane = Lane::kBulk, .client = 1});
  ask("bake", {.lane = Lane::kBulk, .client = 2});
  for (int i = 0; i < 100; ++i) ask(std::to_string(i), {.client = 1});
  std::vector<Key> started;
  for (Aftermath after; graph.CanStart();) {
    Job& job = graph.Start();
    started.push_back(job.step.info.key);
    graph.Finish(job, Product{}, after);
  }
  ASSERT_EQ(started.size(), 102);
  EXPECT_EQ(started[32], MakeKey("bake"));
  EXPECT_EQ(started.back(), MakeKey("own bake"));
}

TEST_F(SchedulerTest, PlayersGoBeforeJoinersAndCoverBeforeDetailButNoneStarves) {
  for (const size_t working_bytes : {0, 2000}) {
    Gate gate;
    finished_.clear();
    Scheduler scheduler({.threads = 1, .working_bytes = 1000});
    Start(scheduler, Make("-", {.gate = &gate}));
    ASSERT_TRUE(gate.Reached());
    for (const auto& [name, lane, count] :
         {std::tuple("d", Lane::kJoining, 3), std::tuple("c", Lane::kCover, 7),
          std::tuple("p", Lane::kPlayer, 14)}) {
      for (int i = 0; i < count; ++i)
        Start(scheduler, Make(name + std::to_string(i), {.working_bytes = working_bytes}), {lane});
    }
    gate.Open();
    ASSERT_TRUE(GoesIdle(scheduler));
    std::string lanes;
    for (const std::string& name : finished_) lanes += name[0];
    EXPECT_EQ(lanes, "-pppcpppcpppcpppdppcccdcd");
  }
}

TEST_F(SchedulerTest, JoinersGoByTheirPlacesButOneClientCannotHoldTheLine) {
  Scheduler scheduler({.threads = 1});
  Occupy(scheduler);
  // A client, its place and the tile.
  for (const char* name : {"a1x", "a1y", "a2x", "a3x", "b4x", "b4y", "c5x"}) {
    Start(scheduler, Make(name),
          {.lane = Lane::kJoining,
           .order = -name[1],
           .client = static_cast<uint64_t>(name[0]),
           .place = static_cast<uint64_t>(name[1])});
  }
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("gate", "a1x", "b4x", "a1y", "b4y", "c5x", "a2x", "a3x"));
}

TEST_F(SchedulerTest, InputsInheritAWaitersPriorityAndLoseItWhenItLeaves) {
  for (const bool leaves : {false, true}) {
    Gate gate;
    finished_.clear();
    Scheduler scheduler({.threads = 1});
    const auto tile = Make("tile", {.inputs = {Make("first", {.gate = &gate}), Make("second")}});
    Start(scheduler, tile, {.order = 9});
    ASSERT_TRUE(gate.Reached());
    Start(scheduler, Make("other"), {.order = 5});
    const Pending urgent = Start(scheduler, tile, {.order = 1});
    if (leaves) scheduler.Cancel(urgent.id);
    gate.Open();
    ASSERT_TRUE(GoesIdle(scheduler));
    if (leaves) {
      EXPECT_THAT(finished_, ElementsAre("first", "other", "second", "tile"));
    } else {
      EXPECT_THAT(finished_, ElementsAre("first", "second", "tile", "other"));
    }
  }
}

TEST_F(SchedulerTest, CancellingDropsQueuedInputsAndStopsRunningOnes) {
  Scheduler scheduler({.threads = 1});
  const Pending tile =
      Start(scheduler, Make("tile", {.inputs = {Make("running", {.gate = &gate_}), Make("queued")}}));
  ASSERT_TRUE(gate_.Reached());
  scheduler.Cancel(tile.id);
  EXPECT_EQ(scheduler.stats().steps, 1);
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre());
}

TEST_F(SchedulerTest, AStepThatWasToldToStopRunsAgainForALateWaiter) {
  Scheduler scheduler({.threads = 1});
  Gate stopped;
  const auto step = MakeStep<Number>({.key = MakeKey("tile")}, [&](StepContext& context) -> Number {
    gate_.Pass();
    if (!context.stopped()) return {7};
    stopped.Pass();
    return {0};
  });
  const Pending first = Start(scheduler, step);
  ASSERT_TRUE(gate_.Reached());
  scheduler.Cancel(first.id);
  gate_.Open();
  ASSERT_TRUE(stopped.Reached());
  Pending second = Start(scheduler, step);
  stopped.Open();
  EXPECT_EQ(ValueOf(second.Get()), 7);
}

TEST_F(SchedulerTest, ACostlyStepEndsItsRunButTakesNoOtherWorkWithIt) {
  Scheduler scheduler({.threads = 1});
  const auto running = Make("running", {.gate = &gate_, .costly = true});
  const auto window = Make("window", {.inputs = {running, Make("queued", {.costly = true})}, .costly = true});
  const Pending tile = Start(scheduler, Make("tile", {.inputs = {window}}));
  ASSERT_TRUE(gate_.Reached());
  scheduler.Cancel(tile.id);
  EXPECT_EQ(scheduler.stats().steps, 1);
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("running"));
}

TEST_F(SchedulerTest, AnAbandonedRequestThatHasBegunGoesOnLastForTheRetry) {
  Scheduler scheduler({.threads = 1, .abandoned_time = std::chrono::hours(1)});
  const auto tile = Make("tile", {.inputs = {Make("base", {.gate = &gate_}), Make("window")}});
  Pending first = Start(scheduler, tile);
  ASSERT_TRUE(gate_.Reached());
  scheduler.Abandon(Start(scheduler, Make("never begun"), kBulk).id);
  Start(scheduler, Make("bake"), kBulk);
  scheduler.Abandon(first.id);
  EXPECT_THAT(first.Get(), FailsWith(Code::kCancelled, ""));
  gate_.Open();
  ASSERT_TRUE(GoesIdle(scheduler));
  EXPECT_THAT(finished_, ElementsAre("base", "bake", "window", "tile"));

  runs_ = 0;
  EXPECT_EQ(ValueOf(scheduler.Run(tile))->value, 3);
  EXPECT_EQ(runs_, 0);
}

TEST_F(SchedulerTest, AbandonedWorkIsStoppedWhenItsTimeIsUpThoughNothingElseHappens) {
  Scheduler scheduler({.threads = 1, .abandoned_time = std::chrono::milliseconds(10)});
  const auto endless = MakeStep<Number>({.key = MakeKey("endless")}, [&](StepContext& context) {
    ++runs_;
    EXPECT_TRUE(Eventually([&] { return context.stopped(); }));
    return Number{};
  });
  const Pending request = Start(scheduler, endless);
  ASSERT_TRUE(Eventually([&] { return runs_ == 1; }));
  scheduler.Abandon(request.id);
  EXPECT_TRUE(GoesIdle(scheduler));
}

TEST_F(SchedulerTest, BulkWorkUsesEveryWorkerButAPlayerStillGetsThrough) {
  Scheduler scheduler({.threads = 2});
  Occupy(scheduler, "bake 1", kBulk);
  Occupy(scheduler, "bake 2", kBulk);
  Start(scheduler, Make("bake 3", {.gate = &gate_}), kBulk);
  EXPECT_EQ(ValueOf(scheduler.Run(Make("player", {.inputs = {Make("a"), Make("b")}})))->value, 3);
  EXPECT_THAT(finished_, ElementsAre("a", "b", "player"));
  EXPECT_EQ(gate_.arrived(), 2);
  gate_.Open();
}

TEST_F(SchedulerTest, OneRequestSpreadsOverEveryWorkerWithNoMemoryToSpare) {
  Scheduler scheduler(
      {.threads = 4, .tile_cache_bytes = 0, .step_cache_bytes = 0, .working_bytes = 0, .scratch_bytes = 0});
  Plan plan = {.inputs = {Make("pinned", {.bytes = 1000})}};
  for (int i = 0; i < 8; ++i) plan.inputs.push_back(Make(std::to_string(i), {.gate = &gate_}));
  Pending tile = Start(scheduler, Make("tile", plan));
  EXPECT_TRUE(gate_.Reached(4));
  EXPECT_EQ(scheduler.stats().running, 4);
  gate_.Open();
  EXPECT_EQ(ValueOf(tile.Get()), 10);
}

TEST_F(SchedulerTest, AdmitsOnlyTheStepsThatFitInMemory) {
  Scheduler scheduler({.threads = 4, .working_bytes = 250});
  for (int i = 0; i < 4; ++i)
    Start(scheduler, Make(std::to_string(i), {.gate = &gate_, .working_bytes = 100}));
  ASSERT_TRUE(gate_.Reached(2));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_EQ(scheduler.stats().running, 2);
  gate_.Open();
  EXPECT_THAT(scheduler.Run(Make("over the whole budget", {.working_bytes = 1000})), IsOk());
}

TEST_F(SchedulerTest, PinnedInputsHoldBackLaterRequests) {
  Scheduler scheduler({.threads = 2, .working_bytes = 500});
  Start(scheduler, Make("first", {.inputs = {Make("large", {.bytes = 1000})}, .gate = &gate_}));
  ASSERT_TRUE(gate_.Reached());
  Pending second = Start(scheduler, Make("second"));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  gate_.Open();
  ASSERT_THAT(second.Get(), IsOk());
  EXPECT_THAT(finished_, ElementsAre("large", "first", "second"));
}

TEST_F(SchedulerTest, TilesDoNotEvictIntermediates) {
  Scheduler scheduler({.threads = 1,
                       .tile_cache_bytes = 5000,
                       .step_cache_bytes = 5000,
                       .working_bytes = 0,
                       .scratch_bytes = 0});
  const auto shared = Make("shared", {.bytes = 3000});
  ValueOf(scheduler.Run(Make("first", {.inputs = {shared}})));
  for (int i = 0; i < 10; ++i) ValueOf(scheduler.Run(Make(std::to_string(i), {.bytes = 3000})));
  ValueOf(scheduler.Run(Make("last", {.inputs = {shared}})));
  EXPECT_EQ(std::ranges::count(finished_, "shared"), 1);
  EXPECT_LE(scheduler.stats().tile_cache.bytes, 5000);
}

TEST_F(SchedulerTest, IntermediatesHaveTheRoomThatTilesLeave) {
  Scheduler scheduler({.threads = 1,
                       .tile_cache_bytes = 9000,
                       .step_cache_bytes = 5000,
                       .working_bytes = 0,
                       .scratch_bytes = 0});
  const auto one = Make("one", {.bytes = 3000});
  const auto other = Make("other", {.bytes = 3000});
  for (int i = 0; i < 4; ++i)
    ValueOf(scheduler.Run(Make(std::to_string(i), {.inputs = {i % 2 == 0 ? one : other}})));
  EXPECT_EQ(std::ranges::count(finished_, "one"), 1);
  EXPECT_GT(scheduler.stats().step_cache.bytes, 6000);
  ValueOf(scheduler.Run(Make("large", {.bytes = 8500})));
  EXPECT_LT(scheduler.stats().step_cache.bytes, 5500);
}

// Finds its inputs one at a time, which takes 2^n runs if shared inputs are forgotten.
Step<Number> Fibonacci(int n) {
  return MakeStep<Number>({.key = MakeKey(n)}, [n](StepContext& context) -> Number {
    if (n < 2) return {static_cast<uint64_t>(n)};
    const auto first = context.Need(Fibonacci(n - 1));
    if (context.stopped()) return {};
    const auto second = context.Need(Fibonacci(n - 2));
    return context.stopped() ? Number{} : Number{first->value + second->value};
  });
}

TEST_F(SchedulerTest, ADeepGraphNeedsNoCache) {
  Scheduler scheduler({.threads = 2, .tile_cache_bytes = 0, .step_cache_bytes = 0});
  EXPECT_EQ(ValueOf(scheduler.Run(Fibonacci(90)))->value, 2880067194370816120U);
  EXPECT_TRUE(GoesIdle(scheduler));
}

TEST_F(SchedulerTest, AFailureReachesEveryWaiterAndIsNotRemembered) {
  Scheduler scheduler({.threads = 2});
  std::atomic<bool> broken = true;
  const auto input = MakeStep<Number>({.key = MakeKey("input")}, [&](StepContext&) -> Number {
    if (broken) throw std::runtime_error("no luck");
    return {1};
  });
  const auto tile = Make("tile", {.inputs = {Make("middle", {.inputs = {input}}), input}});
  EXPECT_THAT(scheduler.Run(tile), FailsWith(Code::kInternal, "no luck"));
  ASSERT_TRUE(GoesIdle(scheduler));
  broken = false;
  EXPECT_EQ(ValueOf(scheduler.Run(tile))->value, 4);
}

TEST_F(SchedulerTest, ACycleIsAnError) {
  Scheduler scheduler({.threads = 2});
  EXPECT_THAT(scheduler.Run(Make("a", {.inputs = {Make("b", {.inputs = {Make("a")}})}})),
              FailsWith(Code::kInternal, "its own product"));
  EXPECT_TRUE(GoesIdle(scheduler));
}

TEST_F(SchedulerTest, RefusesRequestsPastItsLimit) {
  Scheduler scheduler({.threads = 1, .max_requests = 1});
  Occupy(scheduler);
  EXPECT_THAT(scheduler.Run(Make("one too many")), FailsWith(Code::kResourceExhausted, "limit"));
  gate_.Open();
}

TEST_F(SchedulerTest, StoppingAnswersEveryRequestAndInterruptsCostlyWork) {
  Pending running;
  Pending queued;
  {
    Scheduler scheduler({.threads = 1});
    running = Start(scheduler, MakeStep<Number>({.costly = true}, [&](StepContext& context) {
                      ++runs_;
                      EXPECT_TRUE(Eventually([&] { return context.stopped(); }));
                      return Number{};
                    }));
    ASSERT_TRUE(Eventually([&] { return runs_ == 1; }));
    queued = Start(scheduler, Make("queued"));
  }
  EXPECT_THAT(running.Get(), FailsWith(Code::kUnavailable, "stopping"));
  EXPECT_THAT(queued.Get(), FailsWith(Code::kUnavailable, "stopping"));
}

}  // namespace
}  // namespace terrane
