#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/edit/edited_plants.h"
#include "core/pipeline/find_steps.h"
#include "core/pipeline/nav_steps.h"
#include "tests/settlement/inspection.h"
#include "tests/support/counted.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::IsEmpty;
using testing::Lt;

constexpr std::string_view kPeople = R"(
[[settlement]]
name = "village"
spacing = 1000
[[settlement]]
name = "hamlet"
spacing = 800
[roads]
reach = 2400
[[mask]]
name = "near"
any = [{ settlement = "plot" }, { road_distance = [5, 9, 20, 40] }, { settlement_distance = [90, 100, 110, 120] }]
)";

// Once eroded, they have rivers, lakes and a coast.
std::string Hills(int seed, std::string_view finish) {
  return fmt::format(R"(
name = "hills"
generator = 2
seed = {}
sea_level = 0
grid.cells = 128
height = [{{ type = "noise", wavelength = 9000, amplitude = 220, base = 150, octaves = 3 }},
          {}]
{})",
                     seed, finish, kPeople);
}

std::string Plain(std::string_view rest) {
  return fmt::format(
      "name = \"plain\"\n{}\n[[height]]\ntype = \"noise\"\nwavelength = 3000\namplitude = 12\noctaves = 2",
      rest);
}

// Two villages, 1.6 km apart from west to east.
constexpr std::string_view kPair = R"(
[[settlement]]
name = "west"
at = [-800, 10]
called = "Weston"
[[settlement]]
name = "east"
at = [800, 10]
[roads]
)";

std::vector<Shown> OfKind(std::vector<Shown> features, FeatureKind kind) {
  std::erase_if(features, [kind](const Shown& one) { return one.kind != kind; });
  return features;
}

std::vector<Found> Nearest(Generator& generator, Point near, uint32_t count) {
  const FindQuery query{.features = {FeatureKind::kSettlement}, .near = near, .count = count};
  return generator.Run(FindStep(generator.world(), {query}))->results[0].found;
}

Point NearestVillage(Generator& generator) {
  for (const Found& one : Nearest(generator, {}, 8)) {
    for (const Shown& shown : FeaturesIn(generator, Box::Around({one.x, one.z}, 0), 5)) {
      if (shown.id == one.id && shown.type == "village") return {one.x, one.z};
    }
  }
  throw std::runtime_error("there are only hamlets");
}

// The length of the first agent's way, or infinity if it has none.
double Drive(Generator& generator, Point from, Point to) {
  const NavPath path = *generator.Run(FindPathStep(generator.world(), from, to, ""));
  double metres = 0;
  for (size_t i = 1; i < path.points.size(); ++i)
    metres +=
        std::hypot(path.points[i][0] - path.points[i - 1][0], path.points[i][2] - path.points[i - 1][2]);
  return path.outcome == NavPath::Outcome::kComplete ? metres : kInfinity;
}

// The least metres from a feature of one kind to a point of one of another.
double Gap(const std::vector<Shown>& features, FeatureKind one, FeatureKind other) {
  double nearest = kInfinity;
  const std::vector<Shown> places = OfKind(features, one);
  for (const Shown& built : OfKind(features, other)) {
    for (const auto& point : built.points) {
      for (const Shown& place : places)
        nearest = std::min(nearest, std::hypot(point.x - place.points[0].x, point.z - place.points[0].z));
    }
  }
  return nearest;
}

TEST(Settlements, CavesDoNotOpenInRoadsOrVillages) {
  // A large one is kept away on a coarser level.
  for (const auto& [cave, least] :
       {std::pair("density = 20", 35), {"size = 8\nextent = 200\ndensity = 25", 60}}) {
    Generator generator(Plain(fmt::format("{}[[cave]]\n{}\nchambers = 2\n", kPair, cave)) +
                        "\n[[height]]\ntype = 'noise'\nwavelength = 300\namplitude = 25\n");
    const std::vector<Shown> features = FeaturesIn(generator, {{-1000, -250}, {1000, 250}}, 1);
    EXPECT_GE(OfKind(features, FeatureKind::kCaveMouth).size(), 5);
    for (const FeatureKind built : {FeatureKind::kRoad, FeatureKind::kPlot, FeatureKind::kField})
      EXPECT_THAT(Gap(features, FeatureKind::kCaveMouth, built), AllOf(Gt(least), Lt(500))) << cave;
  }
}

TEST(Settlements, ArchesAndOverhangsKeepAwayUnlessTheyArePutThere) {
  // The road runs along the first cliff, which ends among the villages' fields.
  Generator generator(R"(
name = "cliffs"
settlement = [{ name = "west", at = [-700, 130] }, { name = "east", at = [700, 130] }]
roads = {}
arch = [{ density = 14 }]
overhang = [{ density = 15 }]
sea_cave = [{ at = [700, 130] }]
height = [{ type = "constant", height = 25, where.box = { center = [0, 300], size = [1200, 360], soft = 4 } },
          { type = "constant", height = 25, where.box = { center = [0, -220], size = [2000, 320], soft = 4 } }]
)");
  const std::vector<Shown> features = FeaturesIn(generator, {{-1000, -250}, {1000, 250}}, 1);
  for (const FeatureKind form : {FeatureKind::kArch, FeatureKind::kOverhang}) {
    for (const FeatureKind built : {FeatureKind::kRoad, FeatureKind::kPlot, FeatureKind::kField})
      EXPECT_THAT(Gap(features, form, built), AllOf(Gt(30), Lt(400)));
  }
  EXPECT_LT(Gap(features, FeatureKind::kSeaCave, FeatureKind::kPlot), 80);
}

class Seeds : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Settlements, Seeds, testing::Values(1, 2, 3));

TEST_P(Seeds, RoadsAndBuildingsAreSound) {
  Generator generator(Hills(GetParam(), "{ type = 'erosion' }"));
  const Point village = NearestVillage(generator);
  const GridSpec& grid = generator.world()->info.grid;
  const Point corner = grid.Corner(*grid.TileAt(village, 5));
  Inspection found;
  InspectWorks(generator, Box::Around(village, 800), 8, found);
  InspectNetwork(generator, Box::Around({corner.x + 2048, corner.z + 2048}, 1980), found);
  EXPECT_THAT(found.faults, IsEmpty());
  EXPECT_GT(found.seen["road"], 1000);
  EXPECT_GT(found.seen["building"], 10);
  EXPECT_GT(found.seen["field"], 5);
}

TEST_P(Seeds, AreTheSameInAnyOrderAndFromAnyTile) {
  Generator first(Hills(GetParam(), "{ type = 'noise', wavelength = 600, amplitude = 25 }"));
  const Found village = Nearest(first, {}, 1).at(0);
  const Box box = Box::Around({village.x, village.z}, 300);
  const std::vector<Shown> fine = FeaturesIn(first, box, 0);
  Generator second(first.world());
  const std::vector<Shown> coarse = FeaturesIn(second, box, 5);
  EXPECT_TRUE(std::ranges::equal(fine, FeaturesIn(second, box, 0), std::equal_to<TileFeature>()));

  for (const Shown& one : fine) {
    if (one.kind != FeatureKind::kSettlement && (one.kind != FeatureKind::kRoad || one.type == "street"))
      continue;
    EXPECT_TRUE(std::ranges::any_of(coarse, [&](const Shown& other) {
      return std::tie(one.id, one.name, one.type, one.from, one.to) ==
             std::tie(other.id, other.name, other.type, other.from, other.to);
    })) << one.type;
  }
  for (const int level : {0, 2}) {
    const TileAddress tile = *first.world()->info.grid.TileAt({village.x, village.z}, level);
    const Grid<uint8_t> own = first.Mask(tile, "near");
    EXPECT_GT(std::ranges::max(own), 0);
    for (const int64_t x : {tile.x - 1, tile.x + 1}) {
      const Grid<uint8_t> other = second.Mask({x, tile.z, level}, "near");
      const Rect edge = own.rect().Overlap(other.rect());
      EXPECT_TRUE(std::ranges::equal(own.Cropped(edge), other.Cropped(edge)));
    }
    const Rect whole = SquareAround({village.x, village.z}, 160, 1 << level);
    const Grid<float> all = first.GroundOver(whole, level).height;
    for (const Rect& part : {Rect{whole.x + 77, whole.z, 9, 160}, Rect{whole.x + 3, whole.z + 85, 150, 1}})
      EXPECT_TRUE(std::ranges::equal(second.GroundOver(part, level).height, all.Cropped(part)));
  }
}

TEST(Settlements, KeepTheirSpacingAndTheirMask) {
  Generator generator(
      Plain("[[settlement]]\nname = 'camp'\nspacing = 700\nwhere = { circle = { radius = 3000 } }"));
  const std::vector<Found> camps = Nearest(generator, {}, 200);
  ASSERT_GT(camps.size(), 10);
  for (const Found& one : camps) {
    EXPECT_LE(one.distance, 3000);
    // A centre lies within 100 m of the spot that was spaced.
    for (const Found& other : camps)
      EXPECT_TRUE(one.id == other.id || std::hypot(one.x - other.x, one.z - other.z) >= 500);
  }
}

TEST(Settlements, ForbiddingOneMovesNoOther) {
  constexpr std::string_view kTable = "[[settlement]]\nname = 'village'\n";
  Generator before(Plain(kTable));
  const std::vector<Found> all = Nearest(before, {}, 8);
  Generator after(Plain(fmt::format("{}forbid = [[{}, {}]]", kTable, all[0].x, all[0].z)));
  const std::vector<Found> rest = Nearest(after, {}, 7);
  for (size_t i = 0; i < 7; ++i)
    EXPECT_EQ(std::tie(rest.at(i).id, rest[i].name, rest[i].x),
              std::tie(all.at(i + 1).id, all[i + 1].name, all[i + 1].x));
}

TEST(Settlements, BuildWithTheRecipesSpeciesAndFaceTheirStreets) {
  Generator generator(Plain(R"(
species = [{ name = "oak", density = 200, radius = 0.4 },
           { name = "hut", kind = "building", footprint = [6, 4] },
           { name = "post", kind = "rock", density = 900, spacing = 1, where = { settlement = "hedge" } }]
[[settlement]]
name = "village"
at = [128, 128]
size = 12
building = [{ species = "hut" }, { species = "inn", role = "civic", count = 2 }, { species = "barn", role = "farm", count = 0 }]
)"));
  const std::vector<Shown> features = FeaturesIn(generator, Box::Around({128, 128}, 1), 0);
  std::map<std::string, int> counts;
  for (const Instance& one : generator.Vegetation({}).instances) {
    const std::string& name = generator.world()->info.species[one.species].name;
    ++counts[name];
    if (name == "oak") {
      EXPECT_GT(std::hypot(one.x - 128, one.z - 128), 23);
    }
    if (name != "hut") continue;
    EXPECT_EQ(SpeciesAt(one.id, {one.x, one.z}, {}, generator.world()->ecology), one.species);
    // Its front is south before it is turned. Within 16 m of that lies a street, or the square.
    bool faces = false;
    for (int out = 0; out < 16; ++out) {
      const Point at{one.x - out * std::sin(one.yaw * kPi / 180),
                     one.z + out * std::cos(one.yaw * kPi / 180)};
      faces = faces || std::hypot(at.x - 128, at.z - 128) < 13;
      for (const Shown& road : OfKind(features, FeatureKind::kRoad)) {
        for (const Position& point : road.points)
          faces = faces || std::hypot(point.x - at.x, point.z - at.z) < 2.5;
      }
    }
    EXPECT_TRUE(faces) << one.x << "," << one.z;
  }
  EXPECT_GT(counts["oak"] * counts["post"], 0);
  EXPECT_THAT(counts,
              testing::IsSupersetOf(std::map<std::string, int>{{"hut", 12}, {"inn", 2}, {"well", 1}}));
  EXPECT_EQ(counts["barn"] + counts["house"] + counts["hall"], 0);
}

TEST(Settlements, MasksMeasureTheWayToThem) {
  Generator generator(Plain(fmt::format(R"({}
[[mask]]
name = "roadside"
road_distance = [0, 10]
[[mask]]
name = "near"
settlement_distance = {{ range = [0, 700], name = "west" }})",
                                        kPair)));
  const std::vector<Shown> roads =
      OfKind(FeaturesIn(generator, {{-300, -50}, {50, 300}}, 0), FeatureKind::kRoad);
  int beside = 0;
  for (const TileAddress tile : {TileAddress{-1, 0}, TileAddress{-1, -1}}) {
    const Grid<uint8_t> roadside = generator.Mask(tile, "roadside");
    const Grid<uint8_t> near = generator.Mask(tile, "near");
    for (int64_t z = near.rect().z + 20; z < near.rect().end_z() - 20 + 20 * -tile.z; z += 3) {
      for (int64_t x = -236; x < -20; x += 12) {
        const double out = std::hypot(x + 800, z - 10);
        EXPECT_TRUE(std::abs(out - 700) < 0.01 || (near.at(x, z) == 255) == (out < 700));
        double metres = kInfinity;
        for (const Shown& road : roads) {
          for (const Position& at : road.points)
            metres = std::min(metres, std::hypot(at.x - x, at.z - z) - road.width / 2);
        }
        EXPECT_TRUE(std::abs(metres - 10) < 1.5 || (roadside.at(x, z) == 255) == (metres < 10))
            << x << "," << z;
        beside += metres < 10 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(beside, 20);
}

// The pair, on level ground with something between them.
std::string Parted(std::string_view layer, std::string_view roads = "") {
  return fmt::format(
      "name = 'parted'\nheight = [{}]\nagent = [{{ name = 'cart', max_slope = 12, radius = 1, max_depth = "
      "0.4 }}]{}{}",
      layer, kPair, roads);
}

Inspection DriveAcross(Generator& generator) {
  Inspection found;
  InspectWorks(generator, {{-1000, -700}, {1000, 700}}, 8, found);
  EXPECT_THAT(found.faults, IsEmpty());
  EXPECT_LT(Drive(generator, {-800, 10}, {800, 10}), found.seen["road"]);
  return found;
}

TEST(GeneratedRoads, BridgeARiver) {
  Generator generator(
      Parted("{ type = 'river', points = [[300, -4000], [300, 4000]], width = 30, depth = 3 }"));
  EXPECT_EQ(DriveAcross(generator).seen["bridge"], 1);
}

TEST(GeneratedRoads, GuideALongWayToTheirBridge) {
  Generator generator(
      Parted("{ type = 'river', points = [[300, -30000], [300, 30000]], width = 30, depth = 3 }"));
  EXPECT_LT(Drive(generator, {-8000, 4000}, {8600, 4000}), 1.1 * 2 * std::hypot(8300, 4000));
}

TEST(GeneratedRoads, AreBuiltOnlyAtTheEndsOfALongWaysFirstStretch) {
  const WorldPtr world = WorldFrom(Plain(fmt::format("generator = 2\ngrid.cells = 128\n{}", kPeople)));
  CountingContext context;
  const PathQuery query{.from = Point{0, 0}, .to = Point{16000, 0}, .detail_distance = 100};
  const auto path = context.Need(*FindPathStep(world, query, ""));
  EXPECT_EQ(path->outcome, NavPath::Outcome::kPartial);
  EXPECT_THAT(context.made["settled_draft"], AllOf(Gt(0), Lt(context.made["settled_rough_link"] / 4)));
}

TEST(GeneratedRoads, TunnelThroughARidge) {
  Generator generator(
      Parted("{ type = 'constant', height = 70, where = { box = { center = [380, 0], size = [150, 9000], "
             "soft = 70 } } }"));
  EXPECT_EQ(DriveAcross(generator).seen["tunnel"], 1);
}

TEST(GeneratedRoads, ClimbAScarpInSwitchbacks) {
  Generator generator(
      Parted("{ type = 'constant', height = 90, where = { box = { center = [5150, 0], size = 10000, soft = "
             "380 } } }",
             "tunnels = false"));
  EXPECT_GT(DriveAcross(generator).seen["road"], 1600 + 90 / std::tan(8 * kPi / 180) - 380);
}

TEST(GeneratedRoads, JoinADrawnRoad) {
  Generator generator(Parted("{ type = 'path', name = 'old', points = [[-900, 400], [-600, 900]] }"));
  bool joins = false;
  for (const Shown& road : OfKind(FeaturesIn(generator, {{-1000, 300}, {-800, 500}}, 0), FeatureKind::kRoad))
    joins =
        joins || (road.type == "main" && std::hypot(road.points[0].x + 900, road.points[0].z - 400) < 0.01);
  EXPECT_TRUE(joins);
  EXPECT_LT(Drive(generator, {-600, 900}, {800, 10}), 3000);
}

// Its floor is twice as steep as a road may be, and its sides are steeper still.
TEST(GeneratedRoads, WindUpASteepValley) {
  Generator generator(
      Parted("{ type = 'constant', height = 260, where = { box = { center = [5500, 0], size = 10000, soft = "
             "1000 } } }, "
             "{ type = 'noise', wavelength = 400, amplitude = 14, octaves = 2 }",
             "tunnels = false"));
  Inspection found;
  InspectWorks(generator, {{-1000, -900}, {1000, 900}}, 8, found);
  InspectNetwork(generator, {{-1000, -900}, {1000, 900}}, found);
  EXPECT_THAT(found.faults, IsEmpty());
  EXPECT_GT(found.seen["road"], 260 / std::tan(8 * kPi / 180));
}

class CellSizes : public testing::TestWithParam<double> {};
INSTANTIATE_TEST_SUITE_P(Settlements, CellSizes, testing::Values(0.5, 2, 4));

TEST_P(CellSizes, RoadsAndBuildingsAreSound) {
  Generator generator(fmt::format(R"(
name = "cells"
grid = {{ cells = 128, cell_size = {} }}
height = [{{ type = "noise", wavelength = 1500, amplitude = 30, octaves = 3 }},
          {{ type = "river", points = [[-500, -4000], [-500, 4000]], width = 20, depth = 2 }}]
{})",
                                  GetParam(), kPair));
  Inspection found;
  InspectWorks(generator, {{-1000, -400}, {-200, 400}}, 8, found);
  EXPECT_THAT(found.faults, IsEmpty());
  EXPECT_GT(found.seen["building"], 10);
  EXPECT_GT(found.seen["bridge"], 0);
}

TEST(Settlements, GoWhereTheyPrefer) {
  const auto mean_height = [](std::string_view prefers) {
    Generator generator(fmt::format(R"(
name = "downs"
height = [{{ type = "noise", wavelength = 1200, amplitude = 60, octaves = 1 }}]
settlement = [{{ name = "ruin", spacing = 1500, prefers = "{}" }}])",
                                    prefers));
    double sum = 0;
    for (const Found& one : Nearest(generator, {}, 10)) sum += one.y;
    return sum / 10;
  };
  EXPECT_GT(mean_height("hilltop"), 20);
  EXPECT_LT(mean_height("hillside"), -20);
}

TEST(Settlements, TakeTheKeysThatTheRecipeGivesOfAStockSpecies) {
  const WorldPtr world =
      WorldFrom(Plain("species = [{ name = 'house', height = 20 }]\nsettlement = [{ name = 'village' }]"));
  const SpeciesInfo& house = world->info.species.at(0);
  EXPECT_EQ(std::tie(house.name, house.kind, house.height, house.footprint_x),
            std::tuple("house", SpeciesKind::kBuilding, 20, 10));
}

TEST(Settlements, PaintTheirRoadsUnlessTheRecipeDoes) {
  const auto stock_roads = [](std::string_view where) {
    const WorldPtr world =
        WorldFrom(Plain(fmt::format("surface = [{{ name = 'grass' }}, {{ name = 'paving', where = {} "
                                    "}}]\nsettlement = [{{ name = 'a' }}]",
                                    where)));
    return std::ranges::count(world->info.surfaces, "road", &SurfaceInfo::name);
  };
  EXPECT_EQ(stock_roads("{ road = false }"), 1);
  EXPECT_EQ(stock_roads("{ road = true }"), 0);
}

TEST(Settlements, RefuseWhatCannotBeBuilt) {
  const std::pair<std::string_view, std::string_view> kCases[] = {
      {"settlement = [{ name = 'a', building = [{ species = 'huose' }] }]", "did you mean \"house\""},
      {"settlement = [{ name = 'a', spacing = 300 }]", "for settlements of this size"},
      {"settlement = [{ name = 'a', size = [9, 3] }]", "[least, most]"},
      {"settlement = [{ name = 'a', prefers = 'frod' }]", "did you mean \"ford\""},
      {"settlement = [{ name = 'a' }, { name = 'a' }]", "no other settlement table"},
      {"settlement = [{ name = 'a', at = [0, 0] }, { name = 'b', at = [50, 0] }]", "m from \"a\""},
      {"settlement = [{ name = 'a', where = { road_distance = [0, 9] } }]", "only after the settlements"},
      {"settlement = [{ name = 'a' }]\ngrid.cell_size = 10", "at most 4 m"},
      {"settlement = [{ name = 'a' }]\nspecies = [{ name = 'house', server_only = true }]", "give it away"},
      {"settlement = [{ name = 'camp', spacing = 400 }]\nroads.reach = 20000", "lower `reach`"},
      {"mask = [{ name = 'm', settlement = { name = 'b' } }]\nsettlement = [{ name = 'a' }]",
       "no settlement table"},
  };
  for (const auto& [recipe, message] : kCases)
    EXPECT_THAT(TryWorld(Plain(recipe)), FailsWith(absl::StatusCode::kInvalidArgument, std::string(message)))
        << recipe;
}

}  // namespace
}  // namespace terrane
