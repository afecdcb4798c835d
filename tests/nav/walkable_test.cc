#include "core/base/random.h"
#include "core/pipeline/nav_steps.h"
#include "tests/nav/nav_worlds.h"
#include "tests/nav/stock_navmesh.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

// By asking Detour about every polygon that is near.
double MetresToNavmesh(const StockNavMesh& mesh, Point place, float within) {
  const std::array center = {static_cast<float>(place.x), 0.0f, static_cast<float>(place.z)};
  const std::array extents = {within, 1e4f, within};
  const dtQueryFilter filter;
  std::vector<dtPolyRef> polygons(8192);
  int count = 0;
  mesh.query().queryPolygons(center.data(), extents.data(), &filter, polygons.data(), &count, 8192);
  double least = kInfinity;
  for (int i = 0; i < count; ++i) {
    std::array<float, 3> nearest{};
    mesh.query().closestPointOnPolyBoundary(polygons[i], center.data(), nearest.data());
    least = std::min(least, Length(nearest[0] - place.x, nearest[2] - place.z));
  }
  return least;
}

TEST(Walkable, IsTheNearestPlaceOfDetoursNavmesh) {
  const WorldPtr world = NavWorld(kBadlands);
  const StockNavMesh mesh(BakeTileSet(world, {-1, -1, 2, 2}));
  std::vector<PathEnd> places;
  places.reserve(250);
  for (int i = 0; i < 250; ++i)
    places.emplace_back(200 * SignedDraw(SubSeed(1, i), 0), 200 * SignedDraw(SubSeed(1, i), 1));
  const std::vector<Walkable> found = Make(FindWalkableStep(world, places, 15, "")).places;
  ASSERT_EQ(found.size(), places.size());
  int moved = 0;
  int lost = 0;
  for (size_t i = 0; i < places.size(); ++i) {
    const Point at = places[i].at;
    const double expected = MetresToNavmesh(mesh, at, 20);
    ASSERT_EQ(found[i].point.has_value(), expected <= 15) << i;
    lost += found[i].point ? 0 : 1;
    if (!found[i].point) continue;
    const auto [x, y, z] = *found[i].point;
    EXPECT_NEAR(Length(x - at.x, z - at.z), expected, 1e-3) << i;
    moved += expected > 0 ? 1 : 0;
    if (expected == 0) {
      EXPECT_NEAR(y, mesh.HeightAt(at).value(), 1e-3) << i;
    }
  }
  EXPECT_GT(moved, 20);
  EXPECT_GT(lost, 0);
}

TEST(Walkable, LooksFarAndPicksALevel) {
  const WorldPtr world = NavWorld(
      "hole = [{ where = { circle = { center = [0, 0], radius = 400 } } }]\n"
      "platform = [{ center = [600, 0], size = [9, 9], top = 5 }]");
  const std::vector<PathEnd> places = {{30, 0}, {600, 0}, {{600, 0}, 4}};
  const std::vector<Walkable> found = Make(FindWalkableStep(world, places, 512, "")).places;
  EXPECT_NEAR(found[0].point.value()[0], 400.5, 2);
  EXPECT_EQ(found[1].point, (PathPoint{600, 0, 0}));
  EXPECT_EQ(found[2].point, (PathPoint{600, 5, 0}));
  EXPECT_EQ(Make(FindWalkableStep(world, places, 0, "")).places[0].point, std::nullopt);
  EXPECT_THAT(FindWalkableStep(world, places, 513, ""),
              FailsWith(absl::StatusCode::kInvalidArgument, "512 m"));
}

TEST(RandomPoints, CanAllBeReachedByDetour) {
  const WorldPtr world = NavWorld(kBadlands);
  const StockNavMesh mesh(BakeTileSet(world, {-1, -1, 2, 2}));
  const std::vector<PathEnd> middle = {{10, 10}};
  const auto [from_x, from_y, from_z] = Make(FindWalkableStep(world, middle, 0, "")).places[0].point.value();
  const RandomPointsQuery query{{from_x, from_z}, 150, 200, /*seed=*/5};
  const std::vector<PathPoint> points = Make(RandomPointsStep(world, query, "")).points;
  ASSERT_EQ(points.size(), 200);
  EXPECT_TRUE(Make(FindPathStep(world, query.from, {points[0][0], points[0][2]}, "")).outcome ==
              NavPath::Outcome::kComplete);
  for (const auto& [x, y, z] : points) {
    EXPECT_LE(Length(x - from_x, z - from_z), 150);
    EXPECT_TRUE(mesh.FindPath({points[0][0], points[0][2]}, {{x, z}, y}).complete) << x << ", " << z;
  }
  EXPECT_EQ(Make(RandomPointsStep(world, query, "")).points, points);
  EXPECT_NE(Make(RandomPointsStep(world, {query.from, 150, 200, /*seed=*/6}, "")).points, points);
}

TEST(RandomPoints, AreEvenOverWhatCanBeReached) {
  const WorldPtr world = NavWorld("hole = [{ where = { box = { center = [-12, 0], size = [20, 9000] } } }]");
  std::array<int, 2> rings{};
  int north = 0;
  for (const auto& [x, y, z] : Make(RandomPointsStep(world, {{0, 0}, 100, 4000}, "")).points) {
    EXPECT_GT(x, -3);
    ++rings[Length(x, z) < 100 / std::sqrt(2.0) ? 0 : 1];
    north += z < 0 ? 1 : 0;
  }
  EXPECT_NEAR(rings[0], rings[1], 250);
  EXPECT_NEAR(north, 2000, 125);
  EXPECT_THAT(Make(RandomPointsStep(world, {{-12, 0}, 100, 9}, "")).points, testing::IsEmpty());
  EXPECT_THAT(RandomPointsStep(world, {{0, 0}, 2049, 9}, ""),
              FailsWith(absl::StatusCode::kInvalidArgument, "2048 m"));
  EXPECT_THAT(RandomPointsStep(world, {{0, 0}, 9, 0}, ""),
              FailsWith(absl::StatusCode::kInvalidArgument, "count is 0"));
}

}  // namespace
}  // namespace terrane
