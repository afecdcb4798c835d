// What a game with many players needs of the store: who felled a tree, edits that end, and choosing edits.
#include <random>
#include <thread>

#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/tile_steps.h"
#include "core/step/inline_runner.h"
#include "tests/edits/backends.h"

namespace terrane {
namespace {

using absl::StatusCode;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr char kWoodland[] = "name = 'woods'\ngrid.cells = 32\nspecies = [{ name = 'oak', density = 300 }]";

std::vector<Instance> TreesOf(Replica& server, const std::string& world = "") {
  return ValueOf(InlineRunner().Run(ValueOf(VegetationStep(ValueOf(server.Read(world)).world, {}))))
      ->instances;
}

std::string Fell(const Instance& tree, std::string_view more = "") {
  return fmt::format("operations {{ add {{ remove {{ id: {} at {{ x: {} z: {} }} }} {} }} }}", tree.id,
                     tree.x, tree.z, more);
}

std::vector<bool> Felled(const absl::StatusOr<v1::ApplyEditsResponse>& reply) {
  EXPECT_THAT(reply, IsOk());
  std::vector<bool> felled;
  for (int i = 0; reply.ok() && i < reply->added_size(); ++i)
    felled.push_back(reply->added(i).removed_instance());
  return felled;
}

std::string Wall(double x, std::string_view more = "") {
  return fmt::format("operations {{ add {{ obstacle {{ center {{ x: {} }} size_x: 2 size_z: 2 }} {} }} }}", x,
                     more);
}

std::vector<uint64_t> IdsIn(const std::vector<v1::Edit>& edits) {
  std::vector<uint64_t> ids;
  for (const v1::Edit& edit : edits) ids.push_back(edit.id());
  return ids;
}

TEST_P(StoreTest, OnlyTheFirstToFellATreeIsToldSoAndARetryIsToldAgain) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  const auto other = Another();
  const std::string first = Fell(TreesOf(*server)[0]) + "options { author: 'ada' request_id: 'chop' }";
  const std::string second = Fell(TreesOf(*server)[0]) + "options { author: 'bob' request_id: 'chop' }";
  const auto expect_same_answers = [&] {
    EXPECT_THAT(Felled(server->Apply(first)), ElementsAre(true));
    EXPECT_THAT(Felled(other->Apply(second)), ElementsAre(false));
    EXPECT_THAT(Felled(other->Apply(first)), ElementsAre(true));
  };
  expect_same_answers();
  ASSERT_THAT(server->worlds().Settle(/*now=*/true), IsOk());
  Restart();
  expect_same_answers();
  ASSERT_THAT(server->Compact(), IsOk());
  expect_same_answers();
}

TEST_P(StoreTest, ReplicasThatRaceForTreesFellEachOnce) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  std::vector<Instance> trees = TreesOf(*server);
  trees.resize(12);
  std::vector<std::atomic<int>> winners(trees.size());
  {
    std::vector<std::jthread> players;
    for (int i = 0; i < 3; ++i) {
      players.emplace_back([&, replica = Another()] {
        for (size_t tree = 0; tree < trees.size(); ++tree)
          winners[tree] += Felled(replica->Apply(Fell(trees[tree]))).at(0);
      });
    }
  }
  for (const std::atomic<int>& count : winners) EXPECT_EQ(count, 1);
}

TEST_P(StoreTest, ARemovalSeesWhatItsBatchHasDone) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  const std::vector<Instance> trees = TreesOf(*server);
  EXPECT_THAT(Felled(server->Apply(Fell(trees[0]) + Fell(trees[1]) + Fell(trees[0]))),
              ElementsAre(true, true, false));
  EXPECT_THAT(Felled(server->Apply(Fell(trees[1]) +
                                   "operations { remove { id: 2 } } operations { remove { id: 4 } }" +
                                   Fell(trees[1]))),
              ElementsAre(false, true));
  const std::string clearing = "operations { add { toml: 'clear = [{ where.circle.radius = 99 }]' } }";
  EXPECT_THAT(Felled(server->Apply(Fell(trees[2]) + clearing + Fell(trees[3]))),
              ElementsAre(true, false, false));
  // It stands just over the border from where the removal looks.
  EXPECT_THAT(Felled(server->Apply("operations { add { place { species: 'oak' at { x: 32.2 z: 5 } } } }" +
                                   Fell({.id = InstanceIdOf(9), .x = 31.7f, .z = 5}))),
              ElementsAre(false, true));
}

TEST_P(StoreTest, AnEditExpiresOnceOnWhicheverReplicaLooksFirst) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  const std::vector<Instance> trees = TreesOf(*server);
  ASSERT_THAT(
      server->Apply(Fell(trees[0], "lifetime_seconds: 60") + Wall(0) + Wall(9, "lifetime_seconds: 90.5")),
      IsOk());
  EXPECT_EQ(server->Edits()[2].expire_time(), now + 90'500);
  ASSERT_THAT(server->Fork("name: 'copy'"), IsOk());
  ASSERT_THAT(server->Compact(), IsOk());
  now += 59'999;
  Restart();
  const auto other = Another();
  ASSERT_THAT(server->worlds().Expire(), IsOk());
  EXPECT_EQ(TreesOf(*server).size(), trees.size() - 1);

  now += 1;
  for (Replica* replica : {server.get(), other.get()}) {
    ASSERT_THAT(replica->worlds().Expire(), IsOk());
    EXPECT_EQ(replica->Revisions().back().revision().number(), 3);
    EXPECT_EQ(replica->Revisions().back().author(), "expiry");
    for (const char* world : {"woods", "copy"})
      EXPECT_EQ(TreesOf(*replica, world).size(), trees.size()) << world;
  }
  EXPECT_THAT(IdsIn(server->Edits()), ElementsAre(2, 3));
  EXPECT_THAT(Felled(server->Apply(Fell(trees[0]))), ElementsAre(true));
  EXPECT_THAT(server->Verify().findings(), IsEmpty());
}

TEST_P(StoreTest, ChangesAndUndoKeepAnEditsEndUnlessTheyGiveAnother) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  const auto change = [&](std::string_view more) {
    return server->Apply(fmt::format(
        "operations {{ change {{ id: 1 content {{ obstacle {{ center {{}} size_x: 1 size_z: 1 }} {} }} }} }}",
        more));
  };
  ASSERT_THAT(server->Apply(Wall(0, "lifetime_seconds: 10")), IsOk());
  const WallTime end = now + 10'000;
  now += 4000;
  ASSERT_THAT(change(""), IsOk());
  EXPECT_EQ(server->Edits()[0].expire_time(), end);
  ASSERT_THAT(change("lifetime_seconds: 100"), IsOk());
  now = end;
  ASSERT_THAT(server->worlds().Expire(), IsOk());
  EXPECT_THAT(IdsIn(server->Edits()), ElementsAre(1));
  ASSERT_THAT(server->Undo(), IsOk());
  ASSERT_THAT(server->worlds().Expire(), IsOk());
  EXPECT_THAT(server->Edits(), IsEmpty());
  ASSERT_THAT(server->Undo(), IsOk());
  EXPECT_THAT(server->Edits(), IsEmpty());

  for (const char* wrong : {"lifetime_seconds: -1", "lifetime_seconds: nan", "lifetime_seconds: 1e10"})
    EXPECT_THAT(server->Apply(Wall(0, wrong)), FailsWith(StatusCode::kInvalidArgument, "lifetime_seconds"));
}

TEST_P(StoreTest, AFilterRemovesJustWhatItListsAndUndoBringsThatBack) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  struct Made {
    int author;
    int x;
    WallTime time;
  };
  std::mt19937 dice(4);
  const auto below = [&](int count) { return static_cast<int>(dice() % count); };
  const WallTime start = now;
  std::vector<Made> made;
  for (int i = 0; i < 30; ++i) {
    const Made& one = made.emplace_back(Made{below(3), 10 * below(10), now += below(3)});
    ASSERT_THAT(server->Apply(Wall(one.x) + fmt::format("options {{ author: '{}' }}", one.author)), IsOk());
    if (i == 15) {
      ASSERT_THAT(server->worlds().Settle(/*now=*/true), IsOk());
    }
  }
  for (int uses = 1; uses < 32; ++uses) {
    const Made least{below(3), 10 * below(5), start + below(15)};
    const WallTime until = least.time + below(25);
    std::string filter;
    if (uses & 1) filter += fmt::format("author: '{}' ", least.author);
    if (uses & 2) filter += fmt::format("area {{ min {{ x: {} }} max {{ x: {} }} }} ", least.x, least.x + 45);
    if (uses & 4) filter += fmt::format("since_time: {} ", least.time);
    if (uses & 8) filter += fmt::format("until_time: {} ", until);
    if (uses & 16) filter += "tag: ''";
    std::vector<uint64_t> chosen;
    std::vector<uint64_t> others;
    for (uint64_t id = 1; const Made& one : made) {
      const bool matches = (!(uses & 1) || one.author == least.author) &&
                           (!(uses & 2) || (one.x >= least.x && one.x <= least.x + 45)) &&
                           (!(uses & 4) || one.time >= least.time) && (!(uses & 8) || one.time < until);
      (matches ? chosen : others).push_back(id++);
    }
    EXPECT_EQ(IdsIn(server->Edits(filter)), chosen) << filter;
    const auto removed =
        server->Apply(fmt::format("operations {{ remove {{ matching {{ {} }} }} }}", filter));
    EXPECT_EQ(IdsIn(server->Edits()), others) << filter;
    if (chosen.empty()) {
      EXPECT_THAT(removed, FailsWith(StatusCode::kNotFound, "no edit matches"));
    } else {
      EXPECT_EQ(ValueOf(removed).removed(), chosen.size());
      ASSERT_THAT(server->Undo(), IsOk());
    }
  }
}

TEST_P(StoreTest, AFilterThatCannotBeMeantOrAnsweredIsRefused) {
  ASSERT_THAT(server->Put(kWoodland), IsOk());
  const auto remove = [&](const std::string& filter) {
    return server->Apply("operations { remove { matching { " + filter + " } } }");
  };
  for (const char* author : {"ada", "bob", "bob"}) {
    now += 1000;
    ASSERT_THAT(server->Apply(Wall(0) + fmt::format("options {{ author: '{}' }}", author)), IsOk());
  }
  EXPECT_THAT(remove(""), FailsWith(StatusCode::kInvalidArgument, "an author, an area or a time"));
  EXPECT_THAT(remove("since_time: 9 until_time: 1"), FailsWith(StatusCode::kInvalidArgument, "later than"));
  EXPECT_THAT(remove("area { min { x: nan } }"), FailsWith(StatusCode::kInvalidArgument, "not a number"));
  ASSERT_THAT(server->Compact("keep: 2"), IsOk());
  const std::string early = fmt::format("since_time: {} ", now - 1500);
  EXPECT_THAT(remove(early),
              FailsWith(StatusCode::kFailedPrecondition, "when edit 1 was added is no longer known"));
  EXPECT_THAT(IdsIn(server->Edits(early + "author: 'bob'")), ElementsAre(2, 3));
  EXPECT_THAT(IdsIn(server->Edits(fmt::format("until_time: {}", now))), ElementsAre(1, 2));
}

TEST_P(StoreTest, RoadsThatCrossEachOtherAndARiverOutlastARestart) {
  ASSERT_THAT(
      server->Put(
          "name = 'a'\nheight = [{ type = 'river', width = 20, depth = 4, points = [[0, -200], [0, 200]] }]"),
      IsOk());
  ASSERT_THAT(server->Add("height = [{ type = 'path', points = [[-90, 0], [90, 0]] }, { type = 'path', "
                          "points = [[60, -50], [60, 50]] }]"),
              IsOk());
  const auto key = [&] { return ValueOf(CollisionStep(ValueOf(server->Read()).world, {}, 0)).info.key; };
  const Key before = key();
  Restart();
  EXPECT_EQ(key(), before);
  EXPECT_FALSE(ValueOf(InlineRunner().Run(ValueOf(FeaturesStep(ValueOf(server->Read()).world, {}))))
                   ->features.empty());
}

}  // namespace
}  // namespace terrane
