// Kept areas, and the report of what a recipe would do to edits.
#include <fmt/core.h>

#include "absl/strings/str_replace.h"
#include "core/pipeline/for_readers.h"
#include "core/pipeline/tile_steps.h"
#include "core/step/inline_runner.h"
#include "tests/edits/backends.h"

namespace terrane {
namespace {

using testing::HasSubstr;

constexpr char kValley[] = R"(name = 'valley'
seed = 1
sea_level = -40
grid.cells = 64
species = [{ name = 'oak', density = 50 }, { name = 'fir', density = 30 }, { name = 'ore', density = 20, server_only = true }]
[[height]]
type = 'noise'
wavelength = 300
amplitude = 12
[[height]]
type = 'lake'
center = [70, 0]
size = 90
[[height]]
type = 'river'
points = [[-20, -300], [-30, 300]]
width = 6
)";
constexpr char kKeep[] = "[[keep]]\nwhere.circle.radius = 60\n";
constexpr Rect kAround{-160, -160, 321, 321};

std::string ValleyWith(std::initializer_list<std::pair<absl::string_view, absl::string_view>> changes) {
  return absl::StrReplaceAll(kValley, changes);
}

const std::string kOtherValley = ValleyWith(
    {{"seed = 1", "seed = 2"},
     {"[70, 0]", "[-40, 110]"},
     {"[-30, 300]", "[300, 0]"},
     {"{ name = 'oak', density = 50 }", "{ name = 'ash', density = 9 }, { name = 'oak', density = 51 }"}});

struct Seen {
  Ground ground;
  std::map<uint64_t, std::tuple<std::string, double, float, double, float>> instances;
  std::vector<RiverLine> rivers;  // In the tile north-west of the origin.
};

Seen Look(const WorldPtr& world, double radius, int level = 0) {
  InlineRunner runner;
  const Region region{kAround, level, world->info.grid.cell_size};
  Seen seen{*ValueOf(runner.Run(
      MakeStep<Ground>({}, [&](StepContext& context) { return world->ground.evaluate(region, context); })))};
  ForEachPoint({-3, -3, 6, 6}, [&](int64_t x, int64_t z) {
    const Point corner = world->info.grid.Corner({x, z});
    const auto tile = ValueOf(runner.Run(ValueOf(VegetationStep(world, {x, z}))));
    for (const Instance& one : tile->instances) {
      const Point at{corner.x + one.x, corner.z + one.z};
      if (Length(at.x, at.z) < radius)
        seen.instances[one.id] = {world->info.species[one.species].name, at.x, one.y, at.z, one.yaw};
    }
  });
  seen.rivers = ValueOf(runner.Run(ValueOf(WaterStep(world, {-1, -1}))))->rivers;
  return seen;
}

float SurfaceAt(const Ground& ground, int64_t x, int64_t z) {
  return std::max(ground.height.at(x, z), ground.LevelAt(x, z, -40));
}

// Among the samples that are `from` to `to` cells from the origin.
int Differences(const Seen& a, const Seen& b, double from, double to) {
  int count = 0;
  ForEachPoint(kAround, [&](int64_t x, int64_t z) {
    if (Length(x * 1.0, z * 1.0) < from || Length(x * 1.0, z * 1.0) > to) return;
    count += a.ground.height.at(x, z) != b.ground.height.at(x, z) ||
             SurfaceAt(a.ground, x, z) != SurfaceAt(b.ground, x, z);
  });
  return count;
}

class Keep : public StoreTest {
 protected:
  void SetUp() override { ASSERT_THAT(server->Put(kValley), IsOk()); }
  WorldPtr World() { return ValueOf(server->Read()).world; }
  std::string Fell(uint64_t id) {
    const auto [species, x, y, z, yaw] = Look(World(), 1e9).instances.at(id);
    return fmt::format("[[remove]]\nid = '{}'\nat = [{}, {}]\n", id, x, z);
  }
  v1::EditReport Report(const std::string& recipe, double seconds = 600) {
    v1::PutWorldRequest request;
    request.set_recipe(recipe);
    request.set_check_only(true);
    request.set_report_seconds(seconds);
    InlineRunner runner;
    return ValueOf(PutWorld(server->worlds(), request,
                            [&](const Step<RecipeShift>& step) { return runner.Run(step); }))
        .report();
  }
};

TEST_P(Keep, ChangesNothingUnderItsOwnRecipe) {
  ASSERT_THAT(server->Add(Raise(-2)), IsOk());
  const WorldPtr before = World();
  ASSERT_THAT(server->Add(kKeep), IsOk());
  for (const int level : {0, 1, 4})
    EXPECT_EQ(Differences(Look(before, 0, level), Look(World(), 0, level), 0, 1e9), 0) << level;
  EXPECT_EQ(Look(World(), 1e9).instances, Look(before, 1e9).instances);
  EXPECT_EQ(Look(World(), 0).rivers, Look(before, 0).rivers);
}

TEST_P(Keep, HoldsGroundWaterAndInstancesAndBlendsIntoAnotherRecipe) {
  ASSERT_THAT(server->Add(Raise(-2) + kKeep + Fell(Look(World(), 50).instances.begin()->first)), IsOk());
  const WorldPtr before = World();
  ASSERT_THAT(server->Put(kOtherValley), IsOk());
  Restart();
  const Seen was = Look(before, 59);
  const Seen now = Look(World(), 59);
  ASSERT_THAT(server->Put(kOtherValley, "world: 'bare'"), IsOk());
  const Seen bare = Look(ValueOf(server->Read("bare")).world, 59);

  EXPECT_GT(Differences(was, bare, 0, 60), 10000);
  EXPECT_EQ(Differences(was, now, 0, 60), 0);
  EXPECT_EQ(Differences(Look(before, 0, 2), Look(World(), 0, 2), 0, 15), 0);
  EXPECT_EQ(Differences(bare, now, 124, 1e9), 0);
  EXPECT_GT(was.instances.size(), 30);
  EXPECT_EQ(now.instances, was.instances);
  ASSERT_FALSE(now.rivers.empty());
  EXPECT_EQ(now.rivers.back().points.back(), was.rivers.back().points.back());

  ForEachPoint(kAround.Grown(-1), [&](int64_t x, int64_t z) {
    for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
      const auto step = [&, i = i, j = j](const Seen& seen) {
        return std::abs(seen.ground.height.at(x, z) - seen.ground.height.at(i, j));
      };
      ASSERT_LT(step(now), std::max(step(was), step(bare)) + 1) << "a cliff at " << x << "," << z;
      ASSERT_LT(
          SurfaceAt(now.ground, x, z) - std::max(SurfaceAt(now.ground, i, j), now.ground.height.at(x, z)),
          0.5)
          << "a wall of water at " << x << "," << z;
    }
  });
}

TEST_P(Keep, LiesUnderOtherEditsSoThatTheyCanStillBeTakenBack) {
  const Seen wild = Look(World(), 59);
  ASSERT_THAT(server->Add(Raise(-2) + Fell(wild.instances.begin()->first), "options { tag: 'harm' }"),
              IsOk());
  ASSERT_THAT(server->Add(kKeep), IsOk());
  ASSERT_THAT(server->Put(kOtherValley), IsOk());
  EXPECT_TRUE(ValueOf(server->Add(Fell(wild.instances.rbegin()->first), "options { tag: 'harm' }"))
                  .added(0)
                  .removed_instance());
  EXPECT_EQ(Look(World(), 59).instances.size(), wild.instances.size() - 2);
  ASSERT_THAT(server->Apply("operations { remove { tag: 'harm' } }"), IsOk());
  EXPECT_EQ(Differences(Look(World(), 0), wild, 0, 60), 0);
  EXPECT_EQ(Look(World(), 59).instances, wild.instances);
}

TEST_P(Keep, ALaterOneKeepsWhatAnEarlierOneGave) {
  const Seen wild = Look(World(), 59);
  ASSERT_THAT(server->Add(kKeep), IsOk());
  ASSERT_THAT(server->Put(kOtherValley), IsOk());
  ASSERT_THAT(server->Add("[[keep]]\nmargin = 20\nwhere.circle = { center = [50, 0], radius = 40 }"), IsOk());
  ASSERT_THAT(server->Put(ValleyWith({{"seed = 1", "seed = 3"}})), IsOk());
  EXPECT_EQ(Differences(Look(World(), 0), wild, 0, 60), 0);
  EXPECT_EQ(Look(World(), 59).instances, wild.instances);
}

TEST_P(Keep, OutlastsLostSpeciesAndAnotherGridAndHidesServerOnlyInstances) {
  ASSERT_THAT(server->Add(kKeep), IsOk());
  const float height = server->HeightAt({10, 10});
  const auto count = [](const WorldPtr& world, std::string_view species) {
    return std::ranges::count_if(Look(world, 59).instances,
                                 [&](const auto& one) { return std::get<0>(one.second) == species; });
  };
  const auto oaks = count(World(), "oak");
  ASSERT_THAT(server->Put(ValleyWith({{"seed = 1", "seed = 2\ngrid.cell_size = 2"}, {"'fir'", "'elm'"}})),
              IsOk());
  EXPECT_EQ(server->HeightAt({10, 10}), height);
  EXPECT_EQ(count(World(), "oak"), oaks);
  EXPECT_EQ(count(World(), "elm"), 0);
  EXPECT_GT(count(World(), "ore"), 0);
  EXPECT_EQ(Look(ForReaders(World()), 59).instances.size(), oaks);
}

TEST_P(Keep, NeedsBoundsOfALimitedSize) {
  EXPECT_THAT(server->Add("[[keep]]\nwhere.slope = [0, 9]").status().ToString(), HasSubstr("needs bounds"));
  EXPECT_THAT(server->Add("[[keep]]\nwhere.circle.radius = 5000").status().ToString(),
              HasSubstr("1,000 x 1,000"));
}

TEST_P(Keep, TheReportNamesWhatWouldGoIdleOrMove) {
  const Seen wild = Look(World(), 59);
  const auto first = [&](std::string_view species) {
    return std::ranges::find_if(wild.instances,
                                [&](const auto& one) { return std::get<0>(one.second) == species; })
        ->first;
  };
  ASSERT_THAT(
      server->Add(Fell(first("oak")) + Fell(first("fir")) +
                  "[[place]]\nspecies = 'fir'\nat = [500, 0]\n[[obstacle]]\ncenter = [-400, 0]\nsize = 4"),
      IsOk());
  EXPECT_EQ(Report(kValley).ByteSizeLong(), 0);

  const v1::EditReport denser = Report(ValleyWith({{"density = 50", "density = 90"}}));
  ASSERT_GE(denser.idle_count(), 1);
  EXPECT_EQ(denser.idle(0).id(), 1);
  EXPECT_EQ(denser.moved_count(), 0);
  const v1::EditReport renamed = Report(ValleyWith({{"'fir'", "'elm'"}}));
  EXPECT_THAT(renamed.idle(renamed.idle_size() - 1).reason(), HasSubstr("fir"));

  const std::string hill =
      std::string(kValley) +
      "[[height]]\ntype = 'constant'\nheight = 21\nwhere.circle = { center = [-400, 0], radius = 30 }\n";
  const v1::EditReport moved = Report(hill);
  ASSERT_EQ(moved.moved_count(), 1);
  EXPECT_EQ(moved.moved(0).id(), 4);
  EXPECT_NEAR(moved.moved(0).ground_rise(), 21, 0.01);
  EXPECT_EQ(moved.idle_count() + moved.unexamined_count(), 0);
  EXPECT_EQ(Report(hill, 0).unexamined_count(), 4);

  // The sea leaves the pattern of places as it is, and drowns the trees.
  const v1::EditReport flooded = Report(ValleyWith({{"sea_level = -40", "sea_level = 40"}}));
  EXPECT_EQ(flooded.idle_count(), 2);
  EXPECT_GT(flooded.moved(0).depth_rise(), 20);

  ASSERT_THAT(server->Add(kKeep), IsOk());
  const v1::EditReport kept = Report(kOtherValley);
  EXPECT_EQ(kept.idle_count(), 0);
  EXPECT_EQ(kept.moved_count(), 2);
  EXPECT_EQ(ValueOf(server->Read()).revision, 3);
}

INSTANTIATE_TEST_SUITE_P(Stores, Keep, testing::Values(TestBackends().front()));

}  // namespace
}  // namespace terrane
