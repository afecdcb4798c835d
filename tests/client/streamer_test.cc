// The streamer against a real gRPC server in this process.
#include "client/cpp/streamer.h"

#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>

#include "server/rpc/rpc_server.h"
#include "tests/support/memory_world_store.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane::client {
namespace {

namespace fs = std::filesystem;

WorldPtr Hills(const std::string& more = "mask = [{ name = 'high', height = [2, inf] }]") {
  return WorldFrom(
      "name = 'hills'\ngrid.cells = 32\nheight = [{ type = 'noise', wavelength = 90, amplitude = 9 }]\n" +
      more);
}

// A game: it keeps what the polls tell it to.
struct Game {
  // The limit only turns a hang into a failure.
  template <class Condition>
  void PollUntil(Condition condition) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(120);
    for (Poll(); !condition(streamer->status()); Poll()) {
      if (std::chrono::steady_clock::now() > limit)
        throw std::runtime_error(streamer->status().error.ToString());
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  StreamerStatus Settle(Point at, uint64_t revision = 1) {
    streamer->SetViewers({{Viewer{at}}});
    PollUntil([&](const StreamerStatus& now) {
      return now.connected && now.complete && now.revision.number == revision;
    });
    return streamer->status();
  }

  void Poll() {
    for (const auto& [type, tile] : streamer->Poll(4).tiles) {
      const auto slot = std::pair(tile->feed, tile->address);
      EXPECT_EQ(tiles.contains(slot), type != TileChange::Type::kAdded);
      tiles[slot] = tile;
      if (type == TileChange::Type::kRemoved) tiles.erase(slot);
      ++changes[type];
    }
  }

  std::unique_ptr<Streamer> streamer;
  std::map<std::pair<std::string, TileAddress>, StreamedTilePtr> tiles;
  std::map<TileChange::Type, int> changes;
};

class StreamerTest : public testing::Test {
 protected:
  ~StreamerTest() override { fs::remove_all(cache_); }

  Game Play(uint64_t cache_bytes = 0) {
    return {ValueOf(
        Streamer::Start(settings_, {endpoint_.ToString(), cache_bytes > 0 ? cache_ : "", cache_bytes}))};
  }

  void Restart(Game& game, const WorldStore& store) {
    service_->StartDraining();
    server_ = nullptr;
    game.PollUntil([](const StreamerStatus& now) { return !now.connected; });
    service_ = std::make_unique<Service>(store, SchedulerOptions{.threads = 2});
    server_ = ValueOf(RpcServer::Start(*service_, endpoint_));
  }

  void ExpectTheWorldsHeights(const Game& game, const WorldPtr& world) {
    Generator generator(world);
    ASSERT_GT(game.tiles.size(), 10);
    for (const auto& [slot, tile] : game.tiles) {
      if (tile->kind != TileKind::kHeight) continue;
      ASSERT_TRUE(
          std::ranges::equal(std::get<HeightTile>(tile->data).heights, generator.Heights(tile->address)));
    }
  }

  ViewSettings settings_ = {.feeds = {{}}, .view_distance = 200};
  const fs::path cache_ = fs::temp_directory_path() / ("terrane-streamer-test-" + std::to_string(getpid()));
  MemoryWorldStore store_{{Hills()}};
  MemoryWorldStore other_store_{{Hills("seed = 2")}};
  std::unique_ptr<Service> service_ = std::make_unique<Service>(store_, SchedulerOptions{.threads = 2});
  std::unique_ptr<RpcServer> server_ = ValueOf(RpcServer::Start(*service_, {"127.0.0.1", 0}));
  const Endpoint endpoint_ = server_->endpoint();
};

TEST_F(StreamerTest, HeightQueriesAgreeWithTheServersProbes) {
  Game game = Play();
  EXPECT_FALSE(game.streamer->GroundAt({0, 0}));
  game.Settle({-32, 0});
  ExpectTheWorldsHeights(game, Hills());
  const std::vector<Point> points = {{-32, 0}, {-40.25, 3.5}, {-20.9, -7.8}, {-32.001, -0.001}};
  const std::vector<Probe> probes = ValueOf(ValueOf(Client::Connect(endpoint_.ToString())).Probe(points));
  for (size_t i = 0; i < points.size(); ++i) {
    EXPECT_EQ(game.streamer->GroundAt(points[i]).value().lod, 0);
    EXPECT_NEAR(game.streamer->GroundAt(points[i])->height, probes[i].height, 1e-3);
  }
  EXPECT_GT(game.streamer->GroundAt({150, 0}).value().lod, 0);
  EXPECT_FALSE(game.streamer->GroundAt({5000, 0}));
  EXPECT_FALSE(game.streamer->GroundAt({std::nan(""), 0}));
}

TEST_F(StreamerTest, EvenASmallMoveIsReportedInTheEnd) {
  Game game = Play();
  game.Settle({-32, 0});
  game.streamer->SetViewers({{Viewer{{-31.5, 0}}}});
  EXPECT_FALSE(game.streamer->status().complete);
  EXPECT_TRUE(game.Settle({-31.5, 0}).complete);
}

TEST_F(StreamerTest, AnEditComesAsChangedTilesInOnePoll) {
  Game game = Play();
  game.Settle({0, 0});
  game.changes.clear();
  const WorldPtr edited = Edited(
      Hills(), "[[height]]\ntype = 'stamp'\nshape = 'mountain'\nheight = 5\ncenter = [0, 0]\nsize = [9, 9]");
  store_.Publish(edited);
  game.PollUntil([&](const StreamerStatus&) { return !game.changes.empty(); });
  EXPECT_THAT(game.changes, testing::ElementsAre(std::pair(TileChange::Type::kChanged, 4)));
  ExpectTheWorldsHeights(game, edited);
}

TEST_F(StreamerTest, AFeedThatARecipeBreaksGivesErrorsAndTheRestGoesOn) {
  settings_.feeds.push_back({.query = {.kind = TileKind::kMask, .mask = "high"}});
  Game game = Play();
  game.Settle({0, 0});
  store_.Publish(Hills(""));
  EXPECT_EQ(game.Settle({0, 0}, 2).failed_calls, 0);
  EXPECT_THAT(game.streamer->world()->masks, testing::IsEmpty());
  EXPECT_THAT(game.tiles.at({"mask", {0, 0}})->error, FailsWith(absl::StatusCode::kNotFound, "high"));
  store_.Remove("hills");
  game.PollUntil([](const StreamerStatus& now) { return absl::IsNotFound(now.error); });
  EXPECT_TRUE(game.streamer->GroundAt({0, 0}));
}

TEST_F(StreamerTest, ResumesWithoutFetchingWhatItHoldsAndFollowsARestoredServer) {
  Game game = Play();
  const uint64_t received = game.Settle({0, 0}).received_tiles;
  game.changes.clear();
  Restart(game, store_);
  EXPECT_EQ(game.Settle({0, 1}).received_tiles, received);
  EXPECT_THAT(game.changes, testing::IsEmpty());
  Restart(game, other_store_);
  game.Settle({0, 2});
  ExpectTheWorldsHeights(game, Hills("seed = 2"));
}

TEST_F(StreamerTest, KeepsItsBudgetEvenWhileTheGameDoesNotPoll) {
  settings_.budget_bytes = 300'000;
  Game game = Play();
  game.Settle({0, 0});
  for (int jump = 1; jump <= 5; ++jump) {
    game.streamer->SetViewers({{Viewer{{5000.0 * jump, 0}}}});
    std::this_thread::sleep_for(std::chrono::milliseconds(120));  // Time for the server to run ahead.
  }
  const StreamerStatus status = game.Settle({90000, 0});
  EXPECT_LE(status.peak_held_bytes, settings_.budget_bytes);
  EXPECT_TRUE(game.streamer->GroundAt({90000, 0}));
}

TEST_F(StreamerTest, ACacheSparesTheDownloadAndDamageIsAMiss) {
  // One LOD, since the coarse tiles that come on the way depend on timing.
  settings_.view_distance = settings_.detail_distance = 80;
  const StreamerStatus first = Play(1 << 30).Settle({0, 0});
  const StreamerStatus second = Play(1 << 30).Settle({0, 0});
  EXPECT_EQ(second.received_tiles, 0);
  EXPECT_EQ(second.cached_tiles, first.received_tiles);

  const std::vector<fs::path> files(fs::directory_iterator(cache_), {});
  fs::resize_file(files[0], fs::file_size(files[0]) - 1);
  std::fstream(files[1], std::ios::in | std::ios::out).seekp(100) << "damage";
  fs::copy_file(files[3], files[2], fs::copy_options::overwrite_existing);
  Game game = Play(1 << 30);
  const StreamerStatus third = game.Settle({0, 0});
  EXPECT_EQ(third.received_tiles, 3);
  EXPECT_EQ(third.failed_calls, 0);
  ExpectTheWorldsHeights(game, Hills());
}

TEST_F(StreamerTest, ASmallCacheStaysSmallAndLeavesOtherFilesAlone) {
  fs::create_directories(cache_);
  std::ofstream(cache_ / "save.1.tile") << "";
  Game game = Play(20'000);
  for (const double x : {0, 300, 0}) game.Settle({x, 0});
  ExpectTheWorldsHeights(game, Hills());
  uint64_t bytes = 0;
  for (const auto& file : fs::directory_iterator(cache_)) bytes += file.file_size();
  EXPECT_THAT(bytes, testing::AllOf(testing::Gt(10'000), testing::Le(20'000)));
  EXPECT_TRUE(fs::exists(cache_ / "save.1.tile"));
}

}  // namespace
}  // namespace terrane::client
