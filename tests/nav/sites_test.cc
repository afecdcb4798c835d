#include "core/pipeline/for_readers.h"
#include "core/pipeline/site_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

const std::string kCamps = kBadlands + R"(
  [[mask]]
  name = "camp"
  slope = [0, 0, 0, 40]
  water_depth = [0, 0]
  [[mask]]
  name = "dry"
  water_depth = [0, 0]
)";

double Between(const FoundSite& site, Point place) { return Length(site.x - place.x, site.z - place.z); }

void ExpectSound(const std::vector<FoundSite>& sites, const SiteQuery& query, Generator& generator) {
  for (size_t i = 0; i < sites.size(); ++i) {
    const Rect sample{FloorToInt(sites[i].x), FloorToInt(sites[i].z), 1, 1};
    EXPECT_EQ(sites[i].score, generator.FieldOver(generator.world()->masks.at(query.mask), sample)[0]);
    EXPECT_EQ(sites[i].y, generator.GroundOver(sample).height[0]);
    EXPECT_GE(sites[i].score, 0.5f);
    EXPECT_LE(Between(sites[i], query.near), query.within);
    for (size_t j = 0; j < i; ++j) {
      EXPECT_GE(sites[j].score, sites[i].score);
      EXPECT_GE(Between(sites[i], {sites[j].x, sites[j].z}), query.spacing);
    }
  }
}

TEST(Sites, AreThoseOfAGreedyPassOverEverySample) {
  Generator generator(NavWorld(kCamps));
  for (const char* mask : {"camp", "dry"}) {
    const SiteQuery query{mask, {10.3, -20.1}, 200, 1000, /*spacing=*/37};
    const Grid<float> scores = generator.FieldOver(generator.world()->masks.at(mask), {-256, -256, 512, 512});
    std::vector<FoundSite> all;
    ForEachPoint(scores.rect(), [&](int64_t x, int64_t z) {
      const FoundSite site{static_cast<double>(x), 0, static_cast<double>(z), scores.at(x, z)};
      if (site.score >= 0.5f && Between(site, query.near) <= query.within) all.push_back(site);
    });
    std::ranges::stable_sort(
        all, {}, [&](const FoundSite& site) { return std::pair(-site.score, Between(site, query.near)); });
    std::vector<Point> expected;
    for (const FoundSite& site : all) {
      if (std::ranges::all_of(expected, [&](Point taken) { return Between(site, taken) >= query.spacing; }))
        expected.push_back({site.x, site.z});
    }
    const FoundSites found = *generator.Run(FindSitesStep(generator.world(), query));
    ASSERT_GT(expected.size(), 20);
    ASSERT_EQ(found.sites.size(), expected.size());
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(Between(found.sites[i], expected[i]), 0) << i;
    EXPECT_FALSE(found.limit_reached);
    ExpectSound(found.sites, query, generator);
  }
}

TEST(Sites, HoldOnTheFinestGroundWhenTheScanIsCoarse) {
  Generator generator(NavWorld(kCamps));
  for (const uint64_t seed : {0, 1}) {
    const SiteQuery query{"dry", {-1e9, 7}, 20000, 30, /*spacing=*/500, 0, seed};
    const FoundSites found = *generator.Run(FindSitesStep(generator.world(), query));
    ASSERT_EQ(found.sites.size(), 30);
    ExpectSound(found.sites, query, generator);
    EXPECT_EQ(
        std::ranges::any_of(found.sites, [&](const auto& site) { return Between(site, query.near) > 5000; }),
        seed != 0);
  }
  const SiteQuery small{"{ circle = { center = [9000, 5], radius = 2 } }", {}, 60000, 1};
  EXPECT_NEAR(Make(FindSitesStep(generator.world(), small)).sites.at(0).x, 8998.5, 1);
}

TEST(Sites, CanBeReachedIfThatIsAskedFor) {
  const WorldPtr world =
      NavWorld(kCamps +
               "[[hole]]\nwhere = { not = { circle = { center = [0, 0], radius = 250 } } }\n"
               "[[hole]]\nwhere = { box = { center = [90, 0], size = [3, 900] } }");
  const StockNavMesh mesh(BakeTileSet(world, {-1, -1, 2, 2}));
  SiteQuery query{"camp", {}, 240, 1000, /*spacing=*/25};
  const std::vector<FoundSite> anywhere = Make(FindSitesStep(world, query)).sites;
  const FoundSite& home = *std::ranges::find_if(anywhere, [&](const FoundSite& site) {
    return mesh.HeightAt({site.x, site.z}).has_value();
  });
  const auto is_reached = [&](const FoundSite& site) {
    return std::ranges::any_of(
        std::array{Point{1, 2}, Point{-2, 1}, Point{-1, -2}, Point{2, -1}}, [&](Point off) {
          return mesh.FindPath({home.x, home.z}, {site.x + 1e-3 * off.x, site.z + 1e-3 * off.z}).complete;
        });
  };
  query.reachable_from = PathEnd(home.x, home.z);
  const FoundSites found = Make(FindSitesStep(world, query));
  EXPECT_FALSE(found.limit_reached);
  EXPECT_FALSE(std::ranges::all_of(anywhere, is_reached));
  EXPECT_TRUE(std::ranges::all_of(found.sites, is_reached));
  EXPECT_GE(std::ssize(found.sites), std::ranges::count_if(anywhere, is_reached));
  query.reachable_from = PathEnd(900, 0);
  EXPECT_TRUE(Make(FindSitesStep(world, query)).start_blocked);
}

TEST(Sites, FollowEditsAndTakeTheirOwnMask) {
  const WorldPtr world =
      NavWorld("[[mask]]\nname = 'east'\nbox = { center = [500, 0], size = [1000, 1000] }");
  const SiteQuery query{"{ mask = 'east', height = [3, inf] }", {}, 300, 2, 100};
  EXPECT_THAT(Make(FindSitesStep(world, query)).sites, testing::IsEmpty());
  const auto mound = [](const std::string& x) {
    return "[[height]]\ntype = 'constant'\nheight = 5\nwhere = { circle = { center = [" + x +
           ", 0], radius = 9 } }\n";
  };
  const std::vector<FoundSite> sites =
      Make(FindSitesStep(Edited(world, mound("-50") + mound("120")), query)).sites;
  ASSERT_EQ(sites.size(), 1);
  EXPECT_LE(Between(sites[0], {120, 0}), 9.5);
  EXPECT_GE(sites[0].y, 3);
}

TEST(Sites, TellAReaderNothingOfAHiddenMask) {
  const WorldPtr world = NavWorld(R"(
    seed = 9
    mask = [{ name = "vein", noise = { name = "ore", wavelength = 90 } }]
    species = [{ name = "gold", where = "vein", server_only = true }]
  )");
  const auto best = [](const WorldPtr& seen, const char* mask) {
    const FoundSite site = Make(FindSitesStep(seen, {mask, {}, 200, 1})).sites.at(0);
    return Point{site.x, site.z};
  };
  const WorldPtr readers = ForReaders(world);
  EXPECT_EQ(best(world, "vein"), best(world, "{ mask = 'vein' }"));
  EXPECT_NE(best(world, "vein"), best(readers, "{ noise = { name = 'ore', wavelength = 90 } }"));
  EXPECT_THAT(FindSitesStep(readers, {"vein", {}, 9}), FailsWith(absl::StatusCode::kNotFound, "no mask"));
  const absl::Status refusal = FindSitesStep(readers, {"{ mask = 'vain' }", {}, 9}).status();
  EXPECT_THAT(refusal, FailsWith(absl::StatusCode::kInvalidArgument, "no mask"));
  EXPECT_THAT(std::string(refusal.message()), testing::Not(testing::HasSubstr("vein")));
}

TEST(Sites, NameTheFaultInARequest) {
  const WorldPtr world = NavWorld(kCamps);
  const auto refuses = [&](const SiteQuery& query, const char* words) {
    EXPECT_THAT(FindSitesStep(world, query), FailsWith(absl::StatusCode::kInvalidArgument, words));
  };
  refuses({"camp", {}, 0}, "within is 0");
  refuses({"camp", {}, 65537}, "65536 m");
  refuses({"camp", {}, 9, 1025}, "count is 1025");
  refuses({"camp", {}, 9, 1, NAN}, "spacing is nan");
  refuses({"camp", {}, 9, 1, 0, 2}, "least_score is 2");
  refuses({"camp", {}, 9, 1, 0, 0, 0, PathEnd(2e5, 0)}, "reachable_from is 200000 m");
  refuses({"{ slop = [0, 9] }", {}, 9}, "did you mean \"slope\"");
  refuses({"{ slope = ", {}, 9}, "request:1");
  refuses({"{}\nseed = 1", {}, 9}, "seed");
  refuses({"{ image = 'a.png' }", {}, 9}, "a.png");
  refuses({"{" + std::string(5000, ' ') + "}", {}, 9}, "the limit is 4096");
  EXPECT_THAT(FindSitesStep(world, {"cmap", {}, 9}), FailsWith(absl::StatusCode::kNotFound, "camp"));
}

}  // namespace
}  // namespace terrane
