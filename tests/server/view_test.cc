// What the stream promises, with no threads and no tiles, so that any order of events can be tried.
#include "server/stream/view.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "tests/server/view_client.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

using testing::Each;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;

// Tiles of 32 m.
WorldPtr Hills(int seed = 1, int rock_slope = 30) {
  return WorldFrom(absl::StrCat("name = 'hills'\nseed = ", seed, R"(
grid.cells = 32
height = [{ type = "noise", wavelength = 90, amplitude = 9 }]
species = [{ name = "pine", density = 100 }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [)",
                                rock_slope, ", 90] } }]"));
}

WorldPtr WithMound(const WorldPtr& world, Point at, double size = 20) {
  return Edited(world, absl::StrCat("[[height]]\ntype = 'stamp'\nshape = 'mountain'\nheight = 5\ncenter = [",
                                    at.x, ", ", at.z, "]\nsize = [", size, ", ", size, "]"));
}

void AddFeed(ViewClient& client, v1::TileKind kind, double reach = 0) {
  v1::Feed& feed = *client.request.mutable_settings()->add_feeds();
  feed.mutable_query()->set_kind(kind);
  feed.set_reach(reach);
}

ViewClient NewClient(double view_distance = 500) {
  ViewClient client;
  AddFeed(client, v1::TILE_KIND_HEIGHT);
  AddFeed(client, v1::TILE_KIND_SPLAT);
  AddFeed(client, v1::TILE_KIND_VEGETATION, 100);
  AddFeed(client, v1::TILE_KIND_NAV, 20);
  client.request.mutable_settings()->set_view_distance(view_distance);
  client.Publish(Hills());
  return client;
}

ViewClient SettledClient() {
  ViewClient client = NewClient();
  client.MoveTo({{5, 5}});
  client.Settle();
  client.updates.clear();
  return client;
}

void DoSomething(ViewClient& client) {
  const auto between = [&client](int low, int high) {
    return static_cast<double>(low + static_cast<int>(client.random() % (high - low + 1)));
  };
  const Point here = {client.request.viewers(0).position().x(), client.request.viewers(0).position().z()};
  const auto near = [&](int reach) {
    return Point{here.x + between(-reach, reach), here.z + between(-reach, reach)};
  };
  v1::ViewSettings& settings = *client.request.mutable_settings();
  switch (client.random() % 12) {
    case 0:
      return client.MoveTo({near(900)});
    case 1:
      return client.MoveTo({here, near(600)}, between(0, 100));
    case 2:
      settings.set_view_distance(between(10, 700));
      settings.set_detail_distance(between(5, 50));
      settings.set_min_lod(between(0, 4) == 0);
      return client.Ask();
    case 3:
      return client.Publish(Hills(static_cast<int>(between(1, 2)), static_cast<int>(between(30, 31))));
    case 4:
    case 5:
      return client.Publish(WithMound(client.newest.world, near(60), between(4, 200)));
    case 6:
      return client.Reconnect();
    case 7:
      return client.WaitBehind(client.random() % 20);
    default:
      return client.MoveTo({near(40)}, 0, {between(-30, 30), between(-30, 30)});
  }
}

RC_GTEST_PROP(ViewProperty, AnyEventsInAnyOrderKeepThePromisesAndEndAtTheWantedView, (uint64_t seed)) {
  ViewClient client = NewClient(300);
  client.random.seed(seed);
  if (seed % 3 == 0) client.request.mutable_settings()->set_budget_bytes(200'000 + seed % 600'000);
  client.MoveTo({{-20, 7}});
  client.Step();
  if (seed % 2 == 0) client.WaitBehind(300);
  for (int event = 0; event < 14; ++event) {
    for (uint64_t steps = client.random() % (event % 3 == 0 ? 500 : 30); steps > 0; --steps) client.Step(12);
    DoSomething(client);
  }
  client.Settle(12);

  const WorldPtr& world = client.newest.world;
  const auto heights = client.Shown();
  for (const auto& [address, key] : heights) {
    RC_ASSERT(key == HeightStep(world, address)->info.key);
    RC_ASSERT(client.Shown("splat").at(address) == SplatStep(world, address)->info.key);
  }
  for (const auto& [address, key] : client.Shown("vegetation"))
    RC_ASSERT(key == VegetationStep(world, address)->info.key);
  if (client.updates.back().scale() < 1) return;
  const v1::ViewSettings& settings = client.request.settings();
  const double detail = settings.detail_distance() > 0 ? settings.detail_distance() : 32;
  const double height = client.request.viewers(0).height_above_ground();
  for (int lod = settings.min_lod(); lod <= kMaxLod; ++lod) {
    const double reach = std::ldexp(detail, lod);
    if (reach <= height) continue;
    const double on_map = std::min(std::sqrt(reach * reach - height * height), settings.view_distance());
    for (const Point place : client.PlacesWithin(on_map)) {
      RC_ASSERT(client.LodAt(heights, place) >= 0 && client.LodAt(heights, place) <= lod);
    }
  }
}

TEST(View, CoversCoarselyThenRefinesUnderfootBeforeFurtherAway) {
  ViewClient client = NewClient();
  client.MoveTo({{5, 5}});
  while (client.updates.empty() || !client.updates.back().covered()) client.Step();
  EXPECT_THAT(client.received, Each(Field(&TileSlot::address, Field(&TileAddress::lod, 4))));
  while (client.LodAt(client.Shown(), {5, 5}) != 0) client.Step();
  EXPECT_THAT(client.Shown("vegetation"), IsEmpty());
  EXPECT_THAT(client.Settle(), Not(IsEmpty()));
  EXPECT_THAT(client.Shown("nav"), SizeIs(4));
}

TEST(View, JoinsUntilAllItsDetailIsUnderfootAndThenNotEvenAfterAJump) {
  ViewClient client = NewClient();
  client.MoveTo({{5, 5}});
  const auto arrived = [&client] {
    return std::ranges::all_of(std::array{"height", "vegetation", "nav"}, [&](const char* feed) {
      return client.Shown(feed).contains({0, 0, 0});
    });
  };
  while (client.Step() && !arrived()) {
    ASSERT_THAT(client.needs(), Each(Field(&Need::joining, true)));
  }
  client.Step();
  client.MoveTo({{9000, 5}});
  client.Step();
  ASSERT_TRUE(client.needs().at(0).covers);
  EXPECT_THAT(client.needs(), Each(Field(&Need::joining, false)));
}

TEST(View, BehindACrowdItSaysSoAndIsCoveredByOneCoarsestTile) {
  ViewClient client = NewClient();
  client.MoveTo({{5000, 5000}});
  client.Step();
  client.WaitBehind(300);
  client.Step();
  EXPECT_TRUE(client.updates.at(0).waiting());
  EXPECT_EQ(client.updates[0].joiners_ahead(), 300);
  while (!client.updates.back().covered()) ASSERT_TRUE(client.Step());
  EXPECT_THAT(client.received, SizeIs(2)) << "heights and splats";
  EXPECT_TRUE(client.Shown().contains({0, 0, kMaxLod}));
  client.Step();
  EXPECT_THAT(client.needs(), Each(Field(&Need::covers, false)));

  client.WaitBehind(0);
  client.Settle();
  EXPECT_FALSE(client.updates.back().waiting());
  ViewClient alone = NewClient();
  alone.MoveTo({{5000, 5000}});
  alone.Settle();
  EXPECT_EQ(client.Shown(), alone.Shown());
}

TEST(View, AStreamsNewViewersGiveWayToItsPlayersButKeepEveryFourthPlace) {
  ViewClient client = SettledClient();
  std::vector<Point> places = {{45, 5}};
  for (int i = 1; i <= 3; ++i) places.push_back({5, 9000.0 * i});
  client.MoveTo(places);
  client.Step();
  for (size_t i = 0; i < 12; ++i) {
    const Need& need = client.needs().at(i);
    EXPECT_EQ(need.joining, i % 4 == 3) << i;
    EXPECT_EQ(need.joining, client.newest.world->info.grid.Corner(need.address).z > 4000) << i;
  }
  client.Settle();
  for (const Point place : places) EXPECT_EQ(client.LodAt(client.Shown(), place), 0);
}

TEST(View, PacingToAndFroLoadsNothingTwice) {
  ViewClient client = SettledClient();
  for (const double x : {30.0, 34.0}) {
    client.MoveTo({{x, 5}});
    EXPECT_THAT(client.Settle(), Not(IsEmpty()));
  }
  for (const double x : {30.0, 34.0, 30.0}) {
    client.MoveTo({{x, 5}});
    EXPECT_THAT(client.Settle(), IsEmpty());
  }
}

TEST(View, LooksAheadAndGivesAHighViewerCoarseTiles) {
  ViewClient client = NewClient();
  client.MoveTo({{0, 0}}, 0, {60, 0});
  client.Settle();
  EXPECT_EQ(client.LodAt(client.Shown(), {120, 0}), 0);
  EXPECT_GT(client.LodAt(client.Shown(), {-120, 0}), 0);
  client.MoveTo({{0, 0}}, 200);
  client.Settle();
  EXPECT_EQ(client.LodAt(client.Shown(), {0, 0}), 3);
  EXPECT_THAT(client.Shown("nav"), IsEmpty());
  client.MoveTo({});
  client.Settle();
  EXPECT_THAT(client.tiles, IsEmpty());
}

TEST(View, AnEditSendsOnlyItsTilesAndSwapsItsGroundTogether) {
  ViewClient client = SettledClient();
  const auto before = client.Shown();
  client.Publish(WithMound(client.newest.world, {0, 0}, 10));
  while (client.updates.empty()) client.Step();
  EXPECT_TRUE(client.updates.front().edited());
  EXPECT_EQ(client.updates.front().show_size(), 8);  // Heights and splats around the corner.
  EXPECT_EQ(client.updates.front().drop_size(), 8);
  const auto after = client.Shown();
  client.Settle();
  EXPECT_EQ(client.Shown(), after);
  EXPECT_EQ(
      std::ranges::count_if(after, [&](const auto& tile) { return before.at(tile.first) != tile.second; }),
      4);
}

TEST(View, EditsThatNeverPauseDoNotKeepANewcomerFromFullDetail) {
  ViewClient client = NewClient();
  client.MoveTo({{5, 5}});
  for (int edits = 0; client.LodAt(client.Shown(), {5, 5}) != 0 || client.Shown("nav").empty(); ++edits) {
    ASSERT_LT(edits, 1000);
    client.Publish(WithMound(Hills(), {5, 5}, 40 + edits / 100.0));
    for (int i = 0; i < 4; ++i) client.Step();
  }
}

TEST(View, ARecipeThatReshapesEverythingStartsCoarseAndOneThatRepaintsDoesNot) {
  ViewClient client = SettledClient();
  client.Publish(Hills(2));
  client.received.clear();
  while (client.LodAt(client.Shown(), {5, 5}) == 0) client.Step();
  EXPECT_THAT(client.received, Each(Field(&TileSlot::address, Field(&TileAddress::lod, 4))));
  EXPECT_THAT(client.Shown("vegetation"), IsEmpty());
  client.Settle();

  const auto heights = client.Shown();
  client.Publish(Hills(2, 40));
  EXPECT_THAT(client.Settle(), Each(Field(&TileSlot::feed, testing::Ne("height"))));
  EXPECT_EQ(client.Shown(), heights);
}

TEST(View, ShrinksToABudgetAndGrowsBack) {
  ViewClient client = SettledClient();
  const uint64_t full = client.bytes();
  for (const uint64_t budget : {full * 21 / 20, 4 * full}) {
    client.request.mutable_settings()->set_budget_bytes(budget);
    client.Ask();
    client.Settle();
    EXPECT_EQ(client.updates.back().scale() < 1, budget < 2 * full);
    EXPECT_EQ(client.bytes() < full, budget < 2 * full);
  }
}

TEST(View, OneLargeTileDoesNotShrinkAViewThatHasRoom) {
  ViewClient client = NewClient();
  client.weight = [](const TileSlot& slot) { return slot == TileSlot{"splat", {0, 0, 0}} ? 20 : 1; };
  const ViewClient unlimited = SettledClient();
  client.request.mutable_settings()->set_budget_bytes(4 * unlimited.bytes());
  client.MoveTo({{5, 5}});
  client.Settle();
  EXPECT_EQ(client.updates.back().scale(), 1);
  EXPECT_EQ(client.Shown(), unlimited.Shown());
  client.Reconnect();
  EXPECT_THAT(client.Settle(), IsEmpty());
  EXPECT_EQ(client.Shown(), unlimited.Shown());
}

RC_GTEST_PROP(ViewProperty, ItSettlesWithinItsBudgetThoughFineTilesAreFarLarger, (uint64_t seed)) {
  ViewClient client = NewClient();
  client.random.seed(seed);
  const uint32_t heavy = 2 + client.random() % 10;
  const int64_t one_in = 1 + static_cast<int64_t>(client.random() % 5);
  client.weight = [=](const TileSlot& slot) {
    return slot.feed == "splat" && slot.address.lod == 0 && slot.address.x % one_in == 0 ? heavy : 1;
  };
  client.request.mutable_settings()->set_budget_bytes(600'000 + client.random() % 2'000'000);
  for (const double x : {5.0, 70.0, 3000.0}) {
    client.MoveTo({{x, 5}});
    client.Settle(12);
    client.Ask();
    client.Settle(12);
    client.Ask();
    RC_ASSERT(client.Settle(12).empty());
  }
}

TEST(View, IsNotCoveredOnceABudgetCutHasDroppedEverything) {
  ViewClient client = SettledClient();
  client.request.mutable_settings()->set_budget_bytes(client.bytes() / 3);
  client.Ask();
  EXPECT_THAT([&client] { client.Settle(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("the ground has a hole")));
  ASSERT_THAT(client.Shown(), IsEmpty());
  EXPECT_FALSE(client.updates.back().covered());
  client.Settle();
}

TEST(View, DropsHeldTilesThatOverlap) {
  ViewClient client = SettledClient();
  client.tiles[9999] = {{"height", {0, 0, 1}}, {}, 1, true};
  client.Reconnect();
  // The client has brought it upon itself.
  EXPECT_THAT([&client] { client.Step(); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("the ground has a hole")));
  client.Settle();
  EXPECT_FALSE(client.tiles.contains(9999));
}

}  // namespace
}  // namespace terrane
