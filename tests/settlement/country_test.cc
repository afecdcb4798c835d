// Slow checks on the default world's land, which scripts/check-deep runs.
#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "core/pipeline/nav_steps.h"
#include "tests/settlement/inspection.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

WorldPtr SettledContinent() {
  return WorldFrom(BundledRecipe("continent") +
                   "[[agent]]\nname = 'cart'\nmax_slope = 12\nradius = 1\nmax_depth = 0.4\n");
}

class Places : public testing::TestWithParam<Point> {};
INSTANTIATE_TEST_SUITE_P(DISABLED_Deep, Places,
                         testing::Values(Point{-61440, -20480}, Point{-45056, -36864}, Point{0, -1000}));

TEST_P(Places, AreSound) {
  Generator generator(SettledContinent());
  Inspection found;
  InspectWorks(generator, Box::Around(GetParam(), 4000), 8, found);
  InspectNetwork(generator, Box::Around(GetParam(), 4000), found);
  for (const auto& [what, amount] : found.seen) fmt::print("{} {:.0f}\n", what, amount);
  EXPECT_THAT(found.faults, testing::IsEmpty()) << found.faults.size();
  EXPECT_GT(found.seen["road"], 5000);
}

// The settlements along the longest way that a depth-first walk of the main roads finds.
class Tour {
 public:
  explicit Tour(const std::vector<Shown>& features) {
    for (const Shown& one : features) {
      if (one.kind == FeatureKind::kSettlement) centers_[one.id] = {one.points[0].x, one.points[0].z};
      if (one.type != "main") continue;
      next_[one.from].insert(one.to);
      next_[one.to].insert(one.from);
    }
    for (const auto& [start, center] : centers_) {
      std::set<uint64_t> seen;
      Walk(start, {}, seen);
    }
  }

  std::vector<Point> stops;

 private:
  void Walk(uint64_t node, std::vector<Point> so_far, std::set<uint64_t>& seen) {
    if (!seen.insert(node).second) return;
    if (centers_.contains(node)) so_far.push_back(centers_[node]);
    if (so_far.size() > stops.size()) stops = so_far;
    for (const uint64_t other : next_[node]) Walk(other, so_far, seen);
  }

  std::map<uint64_t, Point> centers_;
  std::map<uint64_t, std::set<uint64_t>> next_;
};

TEST(DISABLED_DeepDrive, ACartGoesFromVillageToVillageFor50Km) {
  Generator generator(SettledContinent());
  const std::vector<Point> stops = Tour(FeaturesIn(generator, {{-57000, -57000}, {-33000, -33000}}, 5)).stops;
  double metres = 0;
  double on_road = 0;
  for (size_t stop = 1; stop < stops.size() && metres < 50000; ++stop) {
    const auto path = generator.Run(FindPathStep(generator.world(), stops[stop - 1], stops[stop], "cart"));
    ASSERT_EQ(path->outcome, NavPath::Outcome::kComplete)
        << stops[stop - 1].x << "," << stops[stop - 1].z << " to " << stops[stop].x << "," << stops[stop].z;
    for (size_t i = 1; i < path->points.size(); ++i) {
      const PathPoint& from = path->points[i - 1];
      const PathPoint& to = path->points[i];
      const double length = std::hypot(to[0] - from[0], to[2] - from[2]);
      const Rect middle{std::llround((from[0] + to[0]) / 2), std::llround((from[2] + to[2]) / 2), 1, 1};
      const FieldPtr& roads = generator.world()->vocabulary->recipe.roads;
      metres += length;
      on_road += length * std::ranges::max(generator.FieldOver(roads, middle.Grown(1)));
    }
  }
  fmt::print("{:.0f} m, {:.0f} m of it on roads\n", metres, on_road);
  EXPECT_GE(metres, 50000);
  EXPECT_GT(on_road, 0.8 * metres);
}

}  // namespace
}  // namespace terrane
