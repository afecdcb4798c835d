#include "core/pipeline/ray_steps.h"
#include "core/ray/ray_cast.h"
#include "proto/codec/tile_codec.h"
#include "tests/life/life_worlds.h"
#include "tests/queries/ray_oracles.h"
#include "tests/support/counted.h"

namespace terrane {
namespace {

using enum HitKind;

// Something of every kind, some of it across the borders of tiles.
const std::string kYard = R"(
name = "yard"
seed = 3
grid = { cells = 32, cell_size = 1.5 }
height = [{ type = "noise", wavelength = 60, amplitude = 14, octaves = 5 }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [25, 90] } }]
hole = [{ where = { circle = { center = [2, -9], radius = 9 } } }]
platform = [{ center = [-3, 12], size = [50, 8], top = 9, yaw = 25, slope = 10 }]
species = [{ name = "pine", density = 150, spacing = 3, radius = 0.6 }, { name = "fern", kind = "bush" },
           { name = "hut", kind = "building", density = 12, spacing = 12, footprint = [7, 4], max_relief = 20 }]
)";
const std::string kYardEdits = R"(
obstacle = [{ center = [40, -20], size = [70, 1], height = 12, yaw = 160 },
            { center = [-20, -25], size = [9, 6], height = 2, base = 11, yaw = 40 }]
place = [{ species = "pine", at = [0.2, 30], scale = 4 }]
height = [{ type = "stamp", shape = "crater", center = [-25, 25], size = 24, height = 6 }]
)";

std::vector<RayHit> Cast(Generator& world, const std::vector<Ray>& rays) {
  return world.Run(CastRaysStep(world.world(), rays))->hits;
}
RayHit CastOne(Generator& world, const Ray& ray) { return Cast(world, {ray})[0]; }
Ray Down(double x, double z, bool water = false) { return {{x, 9000, z}, {x, -9000, z}, water}; }

double Facing(const RayHit& hit, const OracleHit& other) {
  return hit.normal.x * other.normal.x + hit.normal.y * other.normal.y + hit.normal.z * other.normal.z;
}

TEST(Rays, AgreeWithBruteForceOnTheCollisionTiles) {
  Generator yard(Edited(WorldFrom(kYard), kYardEdits));
  const CollisionScene scene(yard, {-1, -1, 2, 2}, /*with_obstacles=*/true);
  const std::vector<Ray> rays = RandomRays(scene, 10000, 96, {-2, 20}, {-6, 14});
  const std::vector<RayHit> hits = Cast(yard, rays);
  std::map<HitKind, int> kinds;
  for (size_t i = 0; i < rays.size(); ++i) {
    const std::optional<OracleHit> expected = scene.BruteForce(rays[i]);
    ++kinds[hits[i].what];
    ASSERT_EQ(hits[i].clear(), !expected) << "ray " << i;
    if (!expected) continue;
    ASSERT_NEAR(hits[i].distance, expected->distance, 1e-3) << "ray " << i;
    ASSERT_GT(Facing(hits[i], *expected), 0.99999) << "ray " << i;
    ASSERT_EQ(hits[i].what == kPlatform ? 0 : hits[i].id, expected->id) << "ray " << i;
  }
  for (const HitKind kind : {kNone, kGround, kInstance, kObstacle, kPlatform}) EXPECT_GT(kinds[kind], 200);
}

TEST(Rays, AgreeWithEmbree) {
  Generator hills(
      "name = 'hills'\nheight = [{ type = 'noise', wavelength = 300, amplitude = 70, octaves = 8 }]\n"
      "platform = [{ center = [10, 0], size = [200, 30], top = 25, yaw = 70, slope = 5 }]\n"
      "hole = [{ where = { circle = { center = [90, 5], radius = 25 } } }]");
  const CollisionScene scene(hills, {0, -1, 1, 2}, /*with_obstacles=*/false);
  const EmbreeScene embree(scene, /*robust=*/true);
  const std::vector<Ray> rays = RandomRays(scene, 10000, 500, {0.5, 40}, {-10, 20});
  const std::vector<RayHit> hits = Cast(hills, rays);
  int struck = 0;
  int other_normals = 0;
  for (size_t i = 0; i < rays.size(); ++i) {
    const std::optional<OracleHit> expected = embree.Cast(rays[i]);
    ASSERT_EQ(hits[i].clear(), !expected) << "ray " << i;
    if (!expected) continue;
    ++struck;
    // Embree's floats are off by more along a ray that grazes the ground, and may pick the next triangle.
    ASSERT_NEAR(hits[i].distance, expected->distance, 0.02) << "ray " << i;
    other_normals += Facing(hits[i], *expected) < 0.99999 ? 1 : 0;
  }
  EXPECT_THAT(struck, testing::AllOf(testing::Gt(3000), testing::Lt(9000)));
  EXPECT_LT(other_normals, 20);
}

TEST(Rays, SightIsMutual) {
  Generator yard(Edited(WorldFrom(kYard), kYardEdits));
  std::vector<Ray> rays = RandomRays({yard, {-1, -1, 2, 2}, false}, 3000, 40, {-1, 12}, {-1, 12});
  const std::vector<RayHit> there = Cast(yard, rays);
  for (Ray& ray : rays) std::swap(ray.from, ray.to);
  const std::vector<RayHit> back = Cast(yard, rays);
  for (size_t i = 0; i < rays.size(); ++i) ASSERT_EQ(there[i].clear(), back[i].clear()) << "ray " << i;
}

// Through corners, along edges and on the borders of tiles, where rounding could let one slip between
// triangles.
TEST(Rays, NoneLeaksAtAVertex) {
  for (const int64_t far : {int64_t{0}, int64_t{-60'000'000}}) {
    Generator hills("name = 'hills'\ngrid = { cells = 32, cell_size = 0.3 }\n" + kHills);
    const Grid<float> heights = hills.Heights({far, far});
    std::vector<Ray> rays;
    ForEachPoint(heights.rect(), [&](int64_t x, int64_t z) {
      const Position at{static_cast<double>(x) * 0.3, heights.at(x, z), static_cast<double>(z) * 0.3};
      ForEachPoint({-1, -1, 3, 3}, [&](int64_t east, int64_t south) {
        const Point way{0.6 * static_cast<double>(east), 0.6 * static_cast<double>(south)};
        rays.push_back({{at.x + way.x, at.y + 50, at.z + way.z}, {at.x - way.x, at.y - 50, at.z - way.z}});
      });
    });
    const std::vector<RayHit> hits = Cast(hills, rays);
    for (size_t i = 0; i < rays.size(); ++i)
      ASSERT_NEAR(hits[i].point.y, rays[i].to.y + 50, 1e-4) << "ray " << i;
  }
}

TEST(Rays, MayStartAndEndOnASurface) {
  Generator flat(Edited(WorldFrom(Small("platform = [{ center = [0, 40], size = [8, 8], top = 5 }]")),
                        "obstacle = [{ center = [0, 80], size = [8, 8], height = 5 }]"));
  for (const Position on : {Position{1, 0, 1}, Position{1, 5, 41}, Position{1, 5, 81}}) {
    EXPECT_TRUE(CastOne(flat, {on, {2, 9, on.z}}).clear());
    EXPECT_TRUE(CastOne(flat, {{2, 9, on.z}, on}).clear());
    EXPECT_TRUE(CastOne(flat, {on, {-70, on.y, on.z}}).clear());
    EXPECT_TRUE(CastOne(flat, {on, on}).clear());
    const RayHit into = CastOne(flat, {on, {1, on.y - 0.1, on.z}});
    EXPECT_FALSE(into.clear());
    EXPECT_EQ(into.point, on);
  }
}

TEST(Rays, NameWhatTheyHitAndPassWhatTheyAreToldTo) {
  Generator yard(kYard);
  int solids = 0;
  for (const Placed& one : InstancesIn(yard, {1, 1, 2, 2})) {
    Ray ray = Down(one.at.x, one.at.z);
    const SpeciesInfo& species = yard.world()->info.species[one.species];
    const RayHit hit = CastOne(yard, ray);
    ASSERT_EQ(hit.what, species.solid() ? kInstance : kGround);
    if (!species.solid()) continue;
    ++solids;
    EXPECT_EQ(hit.id, one.id);
    EXPECT_EQ(hit.species, one.species);
    EXPECT_NEAR(hit.point.y, one.y + species.height * one.scale, 1e-4);
    for (const Ray& passing :
         {Ray{ray.from, ray.to, false, true}, Ray{ray.from, ray.to, false, false, one.id}}) {
      const RayHit under = CastOne(yard, passing);
      EXPECT_NEAR(under.point.y, one.y, 1e-4);
      EXPECT_EQ(under.surface, ProbeOf(yard, one.at).surface);
    }
  }
  EXPECT_GT(solids, 50);
}

TEST(Rays, StopAtWaterAndBridges) {
  Generator lake(Small("sea_level = -40\n") + Hill({100, 0}, 40, -60) +
                 "[[height]]\ntype = 'lake'\ncenter = [0, 0]\nsize = 50\nroughness = 0\ndepth = 6\n"
                 "[[height]]\ntype = 'path'\npoints = [[0, -90], [0, 90]]\n");
  std::map<HitKind, int> kinds;
  ForEachPoint({-40, 7, 190, 2}, [&](int64_t x, int64_t z) {
    Ray ray = Down(static_cast<double>(x), static_cast<double>(z), /*water=*/true);
    ++kinds[CastOne(lake, ray).what];
    ray.ground_only = true;
    const Probe probe = ProbeOf(lake, {ray.to.x, ray.to.z});
    const RayHit hit = CastOne(lake, ray);
    EXPECT_EQ(hit.what, probe.water_level ? kWater : kGround) << x;
    EXPECT_NEAR(hit.point.y, probe.water_level.value_or(probe.height), 1e-4) << x;
    ray.water = false;
    EXPECT_NEAR(CastOne(lake, ray).point.y, probe.height, 1e-4) << x;
  });
  for (const HitKind kind : {kGround, kWater, kBridge}) EXPECT_GT(kinds[kind], 6);
  EXPECT_EQ(CastOne(lake, {{100, -50, 0}, {100, 90, 0}, /*water=*/true}).point.y, -40);
}

TEST(Rays, HighAboveAForestScatterNoTree) {
  const WorldPtr yard = WorldFrom(kYard);
  CountingContext context;
  EXPECT_TRUE(context.Need(ValueOf(CastRaysStep(yard, {{{100, 90, 100}, {900, 80, 300}}})))->hits[0].clear());
  EXPECT_GT(context.made["ray_ceiling"], 15);
  EXPECT_EQ(context.made["rays"] + context.made["vegetation"], 0);
}

TEST(Rays, FarApartAreAnsweredInOrder) {
  Generator hills("name = 'hills'\n" + kHills);
  std::vector<Ray> rays;
  for (int i = 0; i < 110; ++i)
    rays.push_back({{i * 37 % 110 * 300.0, 500, 9}, {i * 37 % 110 * 300.0, 600.0 + i, 9}});
  rays[77].to.y = -500;
  CountingContext context;
  const std::vector<RayHit> hits = context.Need(ValueOf(CastRaysStep(hills.world(), rays)))->hits;
  EXPECT_EQ(context.made["cast_rays"], 2);
  for (int i = 0; i < 110; ++i)
    EXPECT_NEAR(hits[i].point.y, i == 77 ? ProbeOf(hills, {rays[i].to.x, 9}).height : 600.0 + i, 1e-3);
}

TEST(Rays, PastALimitAreRefused) {
  using enum absl::StatusCode;
  const WorldPtr flat = WorldFrom(Small(""));
  EXPECT_THAT(CastRaysStep(flat, {{}, {{0, 0, 0}, {16385, 0, 0}}}),
              FailsWith(kInvalidArgument, "rays[1]: a ray is 16385 m"));
  EXPECT_THAT(CastRaysStep(flat, {{{0, NAN, 0}, {}}}), FailsWith(kInvalidArgument, "height"));
  EXPECT_THAT(CastRaysStep(flat, {{{}, {0, 0, NAN}}}), FailsWith(kInvalidArgument, "not finite"));
  EXPECT_THAT(CastRaysStep(flat, {Down(1e10, 0)}), FailsWith(kOutOfRange, "beyond the world"));
  EXPECT_THAT(CastRaysStep(flat, std::vector<Ray>(kMaxRays + 1)),
              FailsWith(kInvalidArgument, "the limit is 16384"));
  std::vector<Ray> wide;
  for (int i = 0; i < 100; ++i) wide.push_back({{0, 9, 64.0 * i}, {16000, 9, 64.0 * i}});
  EXPECT_THAT(CastRaysStep(flat, wide), FailsWith(kInvalidArgument, "different tiles"));
}

TEST(RaysTile, IsRefusedIfItsListsOrNumbersAreEndless) {
  const auto journey = [](const RaysTile& tile) {
    return DecodeTile(TileKind::kRays, {}, EncodeParts(tile, v1::ENCODING_PACKED)).status().code();
  };
  const Rect samples{0, 0, 1025, 1025};
  const RaysTile sound{
      .heights = Grid<float>(samples, 0.0f),
      .marks = Grid<uint8_t>(samples, 0),
      .solids = {{.half_x = 2000, .height = 1}},
      .slabs = {{.corners = {0, 1, 0, 1024, 1, 0, 1024, 1, 1024, 0, 1, 1024}}},
      .volume = {
          .positions = {0, 0, 0, 1024, 0, 0, 0, 0, 1024}, .indices = {0, 1, 2}, .surfaces = {0, 0, 0}}};
  EXPECT_EQ(journey(sound), absl::StatusCode::kOk);
  std::vector<RaysTile> odd(6, sound);
  odd[0].solids.resize(20'000, sound.solids[0]);
  odd[1].slabs.resize(20'000, sound.slabs[0]);
  // These come to 2^32 entries.
  for (uint32_t i = 3; i < 3 * 65536; ++i) odd[2].volume.indices.push_back(i % 3);
  odd[3].cell_size = 5e-324;
  odd[4].heights[7] = std::numeric_limits<float>::infinity();
  odd[5].levels = odd[4].heights;
  for (const RaysTile& tile : odd) EXPECT_EQ(journey(tile), absl::StatusCode::kDataLoss);
}

TEST(RaysTile, GivesTheSameHitsAfterItsJourneyInParts) {
  Generator world(
      "name = 'wide'\nsea_level = 45\ngrid.cells = 512\nplatform = [{ center = [99, 160], size = [80, 80], "
      "top = 150 }]\n"
      "species = [{ name = 'post', density = 1500, spacing = 1, radius = 0.1, in_water = true }]\n" +
      kHills);
  const auto sent = world.Run(RaysStep(world.world(), {}));
  for (const v1::Encoding encoding : {v1::ENCODING_PLAIN, v1::ENCODING_PACKED}) {
    const EncodedTile encoded = EncodeParts(*sent, encoding);
    std::vector<v1::RaysPart> parts(encoded.parts.size());
    std::vector<const v1::RaysPart*> pointers;
    for (size_t i = 0; i < parts.size(); ++i) {
      ASSERT_TRUE(encoded.parts[i].size() < kMaxPartBytes && parts[i].ParseFromString(encoded.parts[i]));
      pointers.push_back(&parts[i]);
    }
    const RaysTile received = ValueOf(DecodeParts(Parts<v1::RaysPart>(pointers), {}));
    std::set<HitKind> kinds;
    for (int i = 0; i < 500; ++i) {
      const Ray ray{{i + 0.5, 200, 100}, {200, -100, 510.0 - i}, /*water=*/true};
      RayCast ours(world.world()->info.grid, ray);
      RayCast theirs = ours;
      ours.Test(*sent);
      theirs.Test(received);
      kinds.insert(ours.hit().what);
      ASSERT_TRUE(ours.hit().point == theirs.hit().point && ours.hit().id == theirs.hit().id) << i;
    }
    EXPECT_EQ(kinds, (std::set{kGround, kWater, kInstance, kPlatform}));
    parts.back().mutable_slabs(0)->mutable_corners()->RemoveLast();
    EXPECT_THAT(DecodeParts(Parts<v1::RaysPart>(pointers), {}), FailsWith(absl::StatusCode::kDataLoss, ""));
  }
}

}  // namespace
}  // namespace terrane
