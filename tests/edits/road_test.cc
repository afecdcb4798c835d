// A road can be driven from end to end, and leaves water as it found it.
#include <fmt/core.h>

#include <random>

#include "core/formats/toml/toml.h"
#include "core/height/road.h"
#include "tests/edits/features_near.h"

namespace terrane {
namespace {

const std::string kEmpty = "name = 'a'\ngrid.cells = 64\n";

std::string Table(std::string_view type, std::string_view keys) {
  return fmt::format("[[height]]\ntype = '{}'\n{}\n", type, keys);
}

// Rises by `slope` for each metre south.
std::string Hillside(double slope) {
  return Table("path", fmt::format("mode = 'channel'\ndepth = 0\nblend = 'replace'\nwidth = 4000\n"
                                   "points = [[0, {}, 2000], [0, {}, -2000]]",
                                   2000 * slope, -2000 * slope));
}

// What is under a wheel.
class Traveller {
 public:
  Traveller(const WorldPtr& world, const Rect& rect)
      : world_(world), ground_(Generator(world).GroundOver(rect)) {
    for (const FeaturePtr& feature : FeaturesNear(world, Region{rect}.Bounds())) {
      if (feature->kind == Feature::Kind::kRoad) roads.push_back(feature);
      if (feature->kind == Feature::Kind::kBridge) bridges.push_back(feature);
    }
  }

  const Ground& ground() const { return ground_; }
  float WaterAt(int64_t x, int64_t z) const {
    return Max(ground_.water.empty() ? kNoWater : ground_.water.at(x, z),
               world_->info.sea_level.value_or(kNoWater));
  }
  float HeightAt(Point at) const {
    float height = HeightAtPoint(ground_.height, {}, at);
    for (const FeaturePtr& bridge : bridges) {
      for (const Slab& slab : bridge->slabs) height = Max(height, TopAt(slab, at));
    }
    return height;
  }

  struct Ride {
    float steepest = 0;  // The greatest rise in a metre.
    float deepest = 0;   // Of the water over the wheel.
  };
  // `offset` metres to the side of the centre line.
  Ride Along(const Feature& road, double offset = 0) const {
    Ride ride;
    const std::vector<Point>& line = road.line->vertices();
    for (size_t i = 0; i + 1 < line.size(); ++i) {
      const double length = Length(line[i + 1].x - line[i].x, line[i + 1].z - line[i].z);
      const Point ahead{(line[i + 1].x - line[i].x) / length, (line[i + 1].z - line[i].z) / length};
      for (double metres = 0.01; metres + 0.5 < length + (i + 2 < line.size() && offset == 0 ? 0.4 : 0);
           metres += 0.25) {
        const Point at{line[i].x + ahead.x * metres - ahead.z * offset,
                       line[i].z + ahead.z * metres + ahead.x * offset};
        ride.steepest = Max(ride.steepest,
                            2 * std::abs(HeightAt({at.x + ahead.x / 2, at.z + ahead.z / 2}) - HeightAt(at)));
        const Point sample{std::round(at.x), std::round(at.z)};
        ride.deepest = Max(ride.deepest, WaterAt(FloorToInt(sample.x), FloorToInt(sample.z)) -
                                             Max(HeightAt(at), HeightAt(sample)));
      }
    }
    return ride;
  }

  Features roads;
  Features bridges;

 private:
  static float TopAt(const Slab& slab, Point at) {
    for (const size_t second : {1, 2}) {
      const Point a = slab.corners[0], b = slab.corners[second], c = slab.corners[second + 1];
      const double area = (b.x - a.x) * (c.z - a.z) - (c.x - a.x) * (b.z - a.z);
      const double u = ((at.x - a.x) * (c.z - a.z) - (c.x - a.x) * (at.z - a.z)) / area;
      const double v = ((b.x - a.x) * (at.z - a.z) - (at.x - a.x) * (b.z - a.z)) / area;
      if (u >= -1e-6 && v >= -1e-6 && u + v <= 1 + 1e-6)
        return static_cast<float>((1 - u - v) * slab.tops[0] + u * slab.tops[second] +
                                  v * slab.tops[second + 1]);
    }
    return kNoWater;
  }

  WorldPtr world_;
  Ground ground_;
};

// Whether the roads are edits.
class Roads : public testing::TestWithParam<bool> {
 protected:
  static WorldPtr With(const std::string& recipe, const std::string& roads) {
    return GetParam() ? Edited(WorldFrom(recipe), roads) : WorldFrom(recipe + roads);
  }

  static void ExpectWaterUnchanged(const Traveller& before, const Traveller& after) {
    ForEachPoint(before.ground().height.rect().Grown(-1), [&](int64_t x, int64_t z) {
      const float old_height = before.ground().height.at(x, z);
      const float height = after.ground().height.at(x, z);
      if (before.WaterAt(x, z) > old_height + 0.002f) {
        ASSERT_NEAR(height, old_height, 0.002) << "a bed moved at " << x << ", " << z;
        return;
      }
      ForEachPoint(Rect{x, z, 1, 1}.Grown(1), [&](int64_t near_x, int64_t near_z) {
        const float water = before.WaterAt(near_x, near_z);
        if (water <= before.ground().height.at(near_x, near_z) + 0.002f) return;
        ASSERT_GE(height, Min(old_height, water) - 0.002f) << "a rim was cut at " << x << ", " << z;
      });
    });
  }
};

constexpr Rect kArea{-160, -160, 321, 321};

TEST_P(Roads, CanBeDrivenRoundHairpins) {
  for (const char* points :
       {"[[-90, -30], [100, -12], [-90, 8], [100, 26]]", "[[-100, 0, -9], [60, 9, 0], [-100, 18, 9]]"}) {
    const Traveller traveller(
        With(kEmpty + Hillside(0.55), Table("path", fmt::format("width = 7\npoints = {}", points))), kArea);
    for (const double offset : {-2.0, 0.0, 2.0})
      EXPECT_LT(traveller.Along(*traveller.roads.at(0), offset).steepest, 0.25) << points << " at " << offset;
    // Nor is there a cliff between the legs.
    const Grid<float>& heights = traveller.ground().height;
    float steepest = 0;
    ForEachPoint({-40, -40, 130, 80}, [&](int64_t x, int64_t z) {
      steepest = Max(steepest, std::abs(heights.at(x, z + 1) - heights.at(x, z)));
    });
    EXPECT_LT(steepest, 2.4) << points;
  }
}

TEST_P(Roads, CrossThemselvesAtOneHeight) {
  const Traveller traveller(
      With(kEmpty,
           Table("path", "points = [[-120, 0, 0], [60, 1, 0], [60, 2, 70], [0, 4, 70], [0, 6, -120]]")),
      kArea);
  for (const double offset : {-2.0, 0.0, 2.0})
    EXPECT_LT(traveller.Along(*traveller.roads.at(0), offset).steepest, 0.2);
}

TEST_P(Roads, MeetAnEarlierRoadAtItsHeightAndLeaveItAsItWas) {
  const std::string first = kEmpty + Table("noise", "name = 'n'\nwavelength = 300\namplitude = 8") +
                            Table("path", "depth = -2.5\npoints = [[-140, 0], [140, 10]]");
  const Traveller before(WorldFrom(first), kArea);
  for (const char* points : {"[[0, -130], [10, 130]]", "[[-90, -60], [90, 70]]", "[[20, 130], [20, 6]]",
                             "[[0, 7, -130], [0, 7, 130]]"}) {
    const Traveller after(With(first, Table("path", fmt::format("points = {}", points))), kArea);
    EXPECT_LT(after.Along(*after.roads.at(1)).steepest, 0.22) << points;
    for (double x = -130; x < 130; ++x) {
      for (const double side : {-1.5, 0.0, 1.5}) {
        const Point at{x, 5 + x / 28 + side};
        ASSERT_NEAR(after.HeightAt(at), before.HeightAt(at), 0.002) << points;
      }
    }
  }
}

TEST_P(Roads, BridgeRiversLakesAndTheSea) {
  const std::string plain = Table("constant", "height = 12");
  for (const std::string& land :
       {kEmpty + plain + Table("river", "width = 30\npoints = [[-20, -900], [20, 900]]"),
        kEmpty + plain + Table("lake", "size = [90, 120]\nlevel = 10"),
        "sea_level = 9\n" + kEmpty + plain +
            Table("constant", "height = -15\nwhere.box = { size = [150, 900], soft = 60 }")}) {
    for (const char* points : {"[[-150, -20], [150, 25]]", "[[-150, 16, 0], [150, 16, 0]]"}) {
      SCOPED_TRACE(land + points);
      const Traveller after(With(land, Table("path", fmt::format("points = {}", points))), kArea);
      EXPECT_EQ(after.bridges.size(), 1);
      for (const double offset : {-2.0, 0.0, 2.0}) {
        EXPECT_EQ(after.Along(*after.roads.at(0), offset).deepest, 0);
        EXPECT_LT(after.Along(*after.roads.at(0), offset).steepest, 0.4);
      }
      ExpectWaterUnchanged(Traveller(WorldFrom(land), kArea), after);
    }
  }
}

TEST_P(Roads, FordShallowWater) {
  const std::string land = kEmpty + Table("river", "width = 8\ndepth = 0.3\npoints = [[0, -900], [0, 900]]");
  const Traveller after(With(land, Table("path", "depth = -0.6\npoints = [[-100, 0], [100, 0]]")), kArea);
  EXPECT_THAT(after.bridges, testing::IsEmpty());
  EXPECT_NEAR(after.Along(*after.roads.at(0)).deepest, 0.3, 0.01);
  EXPECT_LT(after.Along(*after.roads.at(0)).steepest, 0.35);
  ExpectWaterUnchanged(Traveller(WorldFrom(land), kArea), after);
}

TEST_P(Roads, LeaveTheRimOfALakeAboveThem) {
  const std::string land = kEmpty + Table("lake", "size = 80\nlevel = 4\nroughness = 0\nshoulder = 12");
  const Traveller after(With(land, Table("path", "points = [[-100, -1, 47], [100, -1, 47]]")), kArea);
  ExpectWaterUnchanged(Traveller(WorldFrom(land), kArea), after);
}

TEST_P(Roads, FillWaterOnlyAsACauseway) {
  const std::string land = "sea_level = 0\n" + kEmpty + Table("constant", "height = -5");
  const Traveller after(With(land, Table("path", "causeway = true\npoints = [[-100, 0], [100, 0]]")), kArea);
  EXPECT_THAT(after.bridges, testing::IsEmpty());
  EXPECT_NEAR(after.ground().height.at(0, 0), 0.8, 0.01);
}

TEST_P(Roads, HaveNoBridgeOutsideTheirWhere) {
  const std::string land = kEmpty + Table("river", "width = 20\npoints = [[-70, -900], [-70, 900]]") +
                           Table("river", "width = 20\npoints = [[70, -900], [70, 900]]");
  const Traveller after(
      With(land,
           Table("path", "points = [[-150, 0], [150, 0]]\nwhere.circle = { center = [70, 0], radius = 60 }")),
      kArea);
  ASSERT_EQ(after.bridges.size(), 1);
  EXPECT_GT(after.bridges[0]->slabs[0].corners[0].x, 0);
}

TEST_P(Roads, HaveTheSameBridgesAndGroundWhateverIsAskedFor) {
  const WorldPtr world = With("sea_level = 0\n" + kEmpty + Table("noise", "wavelength = 160\namplitude = 12"),
                              Table("path", "points = [[-150, -100], [140, -60], [-120, -40], [150, 140]]") +
                                  Table("path", "points = [[0, -150], [9, 150]]"));
  const Traveller whole(world, kArea);
  ASSERT_GT(whole.bridges.size(), 1);
  for (const FeaturePtr& bridge : whole.bridges) {
    const Features near = FeaturesNear(world, Box::Around(bridge->slabs.back().corners[2], 0.1));
    const auto same = std::ranges::find(near, bridge->id, &Feature::id);
    ASSERT_NE(same, near.end());
    EXPECT_EQ((*same)->slabs.size(), bridge->slabs.size());
    EXPECT_EQ((*same)->slabs[0].tops, bridge->slabs[0].tops);
  }
  Generator generator(world);
  std::mt19937 random(2);
  for (int i = 0; i < 400; ++i) {
    const Rect one{static_cast<int>(random() % 300) - 150, static_cast<int>(random() % 300) - 150, 1, 1};
    ASSERT_EQ(generator.GroundOver(one).height[0], whole.ground().height.at(one.x, one.z))
        << one.x << ", " << one.z;
  }
}

TEST_P(Roads, NeitherSinkNorDamWhereverTheyCrossGeneratedWater) {
  const std::string land = "seed = 4\nsea_level = -60\n" + kEmpty +
                           Table("noise", "name = 'n'\nwavelength = 2500\namplitude = 150") +
                           Table("erosion", "size = 2000");
  const WorldPtr plain = WorldFrom(land);
  Generator finder(plain);
  std::mt19937 random(5);
  size_t bridges = 0;
  for (int64_t tile = 0, tried = 0; tried < 6; ++tile) {
    ASSERT_LT(tile, 64);
    const std::vector<RiverLine> rivers = finder.Water({tile % 8, tile / 8, 2}).rivers;
    if (rivers.empty()) continue;
    ++tried;
    const RiverPoint& point = rivers[0].points[rivers[0].points.size() / 2];
    const int64_t row = tile / 8;
    const Point at{static_cast<double>(tile % 8 * 256) + point.x, static_cast<double>(row * 256) + point.z};
    const auto angle = static_cast<double>(random() % 180);
    const Point half{70 * CosDegrees(angle), 70 * SinDegrees(angle)};
    const std::string road = Table("path", fmt::format("points = [[{}, {}], [{}, {}]]", at.x - half.x,
                                                       at.z - half.z, at.x + half.x, at.z + half.z));
    SCOPED_TRACE(road);
    const Rect around = SquareAround(at, 180, 1);
    const Traveller after(With(land, road), around);
    EXPECT_LE(after.Along(*after.roads.at(0)).deepest, 0.5);
    ExpectWaterUnchanged(Traveller(plain, around), after);
    bridges += after.bridges.size();
  }
  EXPECT_GT(bridges, 0);
}

INSTANTIATE_TEST_SUITE_P(FromRecipesAndEdits, Roads, testing::Bool());

TEST(Road, BridgesWaterThatALaterLayerDraws) {
  const std::string road =
      kEmpty + Table("constant", "height = 12") + Table("path", "points = [[-150, -20], [150, 25]]");
  for (const std::string& water : {Table("river", "width = 30\npoints = [[-20, -900], [20, 900]]"),
                                   Table("lake", "size = 90\nlevel = 11")}) {
    const Traveller traveller(WorldFrom(road + water), kArea);
    EXPECT_EQ(traveller.bridges.size(), 1) << water;
    EXPECT_EQ(traveller.Along(*traveller.roads.at(0)).deepest, 0) << water;
    EXPECT_LT(traveller.Along(*traveller.roads.at(0)).steepest, 0.3) << water;
  }
}

TEST(Road, BendsToWaterAndOtherRoadsOnlyNearThem) {
  const std::string hills = kEmpty + Table("noise", "wavelength = 200\namplitude = 20");
  const std::string lake = Table("lake", "center = [800, 0]\nsize = 60");
  const std::string other = Table("path", "depth = -4\npoints = [[500, -90], [500, 90]]");
  const std::string lane = Table("path", "points = [[0, 0], [900, 0]]");
  const Grid<float> alone = Generator(hills + lane).GroundOver({0, -20, 500, 41}).height;
  const Grid<float> crossing = Generator(hills + lake + other + lane).GroundOver({0, -20, 500, 41}).height;
  EXPECT_TRUE(std::ranges::equal(alone.Cropped({0, -20, 370, 41}), crossing.Cropped({0, -20, 370, 41})));
  EXPECT_GT(crossing.at(480, 0), alone.at(480, 0) + 1);
}

TEST(Road, AsRelease01StoredItStillLiesWhereItDid) {
  const WorldPtr world = WorldFrom(kEmpty);
  for (const char* points : {"[[0, 0], [12, 0]]", "[[0, 7, 0], [12, 7, 0]]"}) {
    const Value file = ValueOf(ParseToml(Table("path", fmt::format("points = {}", points)), ""));
    Diagnostics diagnostics;
    Section root(file, "", diagnostics);
    const auto readings = points[5] == '0' ? std::make_shared<const Readings>(Readings{{7, 7, 7}}) : nullptr;
    const EffectPtr effect =
        EditReader(world->vocabulary).Read(EditTables(root).at(0), readings, {}, 1).effect;
    ASSERT_NE(effect, nullptr) << points;
    const auto painted = MakeStep<Ground>({}, [&](StepContext& context) {
      const Region region{{6, 0, 1, 1}};
      Ground ground{{region.rect, 0.0f}, {region.rect, 3.0f}};
      Scene scene({}, context);
      scene.Lend(ground, region);
      Canvas canvas(ground, region, {}, {});
      effect->ground->paint(scene, canvas);
      return ground;
    });
    EXPECT_EQ(ValueOf(InlineRunner().Run(painted))->height[0], 7) << points;
  }
}

}  // namespace
}  // namespace terrane
