// The real store, on disk, under the real scheduler. No transport.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <random>
#include <thread>

#include "core/pipeline/nav_steps.h"
#include "server/changes/changes.h"
#include "server/scheduler/scheduler.h"
#include "server/store/sqlite/sqlite_backend.h"
#include "tests/bench/bench.h"
#include "tests/support/value_of.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

double Percentile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values.at(static_cast<size_t>(share * static_cast<double>(values.size() - 1)));
}

// A store with the default world in it.
class Store {
 public:
  explicit Store(const char* name)
      : folder_(fs::temp_directory_path() / fmt::format("terrane-bench-{}-{}", getpid(), name)) {
    fs::create_directory(folder_);
    Open();
    v1::PutWorldRequest put;
    put.set_recipe(BundledRecipe("continent"));
    ValueOf(PutWorld(*worlds_, put));
  }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    worlds_.reset();
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  // As a restart does. Returns the seconds that loading took.
  double Open() {
    if (worlds_) worlds_->Settle().IgnoreError();
    worlds_.reset();
    return WallSeconds([this] {
      worlds_ = std::make_unique<EditableWorlds>(ValueOf(OpenSqliteBackend(folder_ / "worlds.db")));
      worlds_->Refresh().IgnoreError();
    });
  }

  void Add(const std::string& toml, Scheduler& scheduler) {
    v1::ApplyEditsRequest request;
    request.add_operations()->mutable_add()->set_toml(toml);
    ValueOf(
        ApplyEdits(*worlds_, request, [&](const Step<Readings>& step) { return scheduler.RunAtOnce(step); }));
  }

  Snapshot Newest() const { return ValueOf(worlds_->Read("", {})); }

 private:
  fs::path folder_;
  std::unique_ptr<EditableWorlds> worlds_;
};

std::string Crater(Point at, double size) {
  return fmt::format("[[height]]\ntype = 'stamp'\nshape = 'crater'\ncenter = [{:.2f}, {:.2f}]\nsize = {}\n",
                     at.x, at.z, size);
}

// What players do: mostly digging, and some paint, clearing and walls.
std::string SmallEdit(int index, Point at, const WorldInfo& world) {
  const std::string center = fmt::format("center = [{:.2f}, {:.2f}]", at.x, at.z);
  switch (index % 10) {
    case 0:
      return fmt::format("[[surface]]\nname = '{}'\nwhere.circle = {{ {}, radius = 2 }}\n",
                         world.surfaces.back().name, center);
    case 1:
      return fmt::format("[[clear]]\nwhere.circle = {{ {}, radius = 1 }}\n", center);
    case 2:
      return fmt::format("[[obstacle]]\n{}\nsize = [2, 0.3]\nyaw = {}\n", center, index % 180);
    default:
      return Crater(at, 4);
  }
}

// Every kind that a player streams, from a scheduler that has only what all tiles share.
void MakeTile(const WorldPtr& world, const TileAddress& tile, InlineRunner& runner) {
  ValueOf(runner.Run(ValueOf(HeightStep(world, tile))));
  ValueOf(runner.Run(ValueOf(SplatStep(world, tile))));
  ValueOf(runner.Run(ValueOf(WaterStep(world, tile))));
  ValueOf(runner.Run(ValueOf(VegetationStep(world, tile))));
}

}  // namespace

void EditsElsewhereBench(const Bench& bench) {
  constexpr int kEdits = 100'000;
  constexpr int kInBatch = 1000;
  Scheduler scheduler;
  Store none("none");
  Store many("many");
  const WorldInfo info = none.Newest().world->info;
  std::mt19937 random(1);
  // All round the tile, from 500 m to 10 km away.
  const auto elsewhere = [&random] {
    std::uniform_real_distribution<double> coordinate(-10'000, 10'000);
    Point at;
    while (Box::Around({128, 128}, 628).Touches({at, at})) at = {coordinate(random), coordinate(random)};
    return at;
  };
  for (int first = 0; first < kEdits; first += kInBatch) {
    std::string batch;
    for (int i = 0; i < kInBatch; ++i) batch += SmallEdit(i, elsewhere(), info);
    many.Add(batch, scheduler);
  }
  const double restart = many.Open();

  InlineRunner runner;
  const auto tile_in = [&runner](const Store& store) {
    return [&runner, world = store.Newest().world] {
      return ThreadSeconds([&] { MakeTile(world, {}, runner); });
    };
  };
  const std::vector<double> tile = BestOf({tile_in(none), tile_in(many)}, 3);
  bench.report({"edits/elsewhere/tile", "no edits", tile[0] / tile[1], 1 / 1.2,
                fmt::format("{:.2f} ms, and {:.2f} ms with none; loading them at a restart took {:.1f} s",
                            1e3 * tile[1], 1e3 * tile[0], restart)});

  // Syncing varies too much for the best of them to mean anything.
  std::vector<double> times[2];
  for (int i = 0; i < 800; ++i) {
    const std::string edit = Crater(elsewhere(), 20);
    times[i % 2].push_back(WallSeconds([&] { (i % 2 == 0 ? none : many).Add(edit, scheduler); }));
  }
  const double with_none = Percentile(times[0], 0.5);
  const double with_many = Percentile(times[1], 0.5);
  bench.report({"edits/elsewhere/edit", "no edits", with_none / with_many, 1 / 1.2,
                fmt::format("{:.0f} us to the disk, and {:.0f} us with none, at the median", 1e6 * with_many,
                            1e6 * with_none)});
}

void BusyBaseBench(const Bench& bench) {
  constexpr int kEdits = 10'000;
  constexpr auto kInterval = std::chrono::milliseconds(5);
  Scheduler scheduler;
  Store store("busy");
  const WorldInfo info = store.Newest().world->info;
  ValueOf(scheduler.Run(ValueOf(NavStep(store.Newest().world, {}, ""))));

  // For each edit, when it was due and when a tile of each kind first held it.
  const auto start = Clock::now();
  const auto due = [&](uint64_t edit) { return start + static_cast<int>(edit) * kInterval; };
  const auto follow = [&](const std::stop_token& stop, std::vector<double>& delays, auto make) {
    while (delays.size() < kEdits && !stop.stop_requested()) {
      const Snapshot newest = store.Newest();
      if (newest.revision - 1 == delays.size()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        continue;
      }
      make(newest.world);
      while (delays.size() < newest.revision - 1) delays.push_back(SecondsSince(due(delays.size())));
    }
  };
  std::vector<double> heights;
  std::vector<double> navs;
  std::vector<double> acknowledged;
  // The editor and the two readers are three clients, which take turns as they do on a server.
  std::jthread height_reader(follow, std::ref(heights), [&](const WorldPtr& world) {
    ValueOf(scheduler.Run(ValueOf(HeightStep(world, {})), {.client = 1}));
  });
  std::jthread nav_reader(follow, std::ref(navs), [&](const WorldPtr& world) {
    ValueOf(scheduler.Run(ValueOf(NavStep(world, {}, "")), {.client = 2}));
  });
  std::mt19937 random(1);
  std::uniform_real_distribution<double> coordinate(3, info.grid.TileSize(0) - 3);
  for (int i = 0; i < kEdits; ++i) {
    std::this_thread::sleep_until(due(i));
    store.Add(SmallEdit(i, {coordinate(random), coordinate(random)}, info), scheduler);
    acknowledged.push_back(SecondsSince(due(i)));
  }
  const double rate = kEdits / SecondsSince(start - kInterval);
  height_reader.join();
  nav_reader.join();

  const auto summary = [](const std::vector<double>& delays) {
    return fmt::format("{:.1f} ms at the 99th percentile, and {:.1f} ms at the median",
                       1e3 * Percentile(delays, 0.99), 1e3 * Percentile(delays, 0.5));
  };
  bench.report(
      {"edits/busy-base/rate", "200 a second", rate / 200, 0.99, "on disk after " + summary(acknowledged)});
  for (const auto& [kind, delays, limit] :
       {std::tuple("height", heights, 0.1), std::tuple("nav", navs, 0.5)}) {
    const std::vector<double> last(delays.end() - 1000, delays.end());
    bench.report({fmt::format("edits/busy-base/{}", kind), fmt::format("{} ms", 1e3 * limit),
                  limit / Percentile(last, 0.99), 0, "the last 1,000 were in a tile after " + summary(last)});
  }
}

}  // namespace terrane
