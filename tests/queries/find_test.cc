#include "core/pipeline/find_steps.h"
#include "core/pipeline/for_readers.h"
#include "tests/life/life_worlds.h"
#include "tests/queries/wood.h"
#include "tests/support/counted.h"

namespace terrane {
namespace {

using enum absl::StatusCode;
using testing::ElementsAre;

const std::string kWoodEdits = R"(
height = [{ type = "stamp", shape = "crater", center = [10, -20], size = 60, height = 12 }]
surface = [{ name = "rock", where = { circle = { center = [-30, -10], radius = 25 } } }]
clear = [{ where = { circle = { center = [40, -50], radius = 20 } } }]
place = [{ species = "ore", at = [3, 3] }, { species = "hut", at = [-64, -30] }]
keep = [{ where = { circle = { center = [-40, 50], radius = 20 } } }]
)";

FindResult FindOne(Generator& world, const FindQuery& query) {
  return world.Run(FindStep(world.world(), {query}))->results[0];
}

std::vector<uint64_t> IdsOf(const FindResult& result) {
  std::vector<uint64_t> ids;
  for (const Found& one : result.found) ids.push_back(one.id);
  return ids;
}

// Returns how many instances it compared.
size_t CompareFilteredTiles(Generator& world, const TileAddress& tile) {
  const std::vector<SpeciesInfo>& species = world.world()->info.species;
  const VegetationTile whole = world.Vegetation(tile);
  for (size_t i = 0; i < species.size(); ++i) {
    std::vector<Instance> expected = whole.instances;
    std::erase_if(expected, [i](const Instance& one) { return one.species != i; });
    EXPECT_EQ(world.Run(VegetationStep(world.world(), tile, "", {&species[i].name, 1}))->instances, expected)
        << species[i].name << " in " << tile.x << "," << tile.z;
  }
  return whole.instances.size();
}

TEST(SpeciesFilter, GivesJustThoseOfTheWholeTile) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    const WorldPtr wild = WorldFrom(Wood(seed, seed % 2 == 0 ? 1 : 0.7));
    Generator world(seed <= 2 ? Edited(wild, kWoodEdits) : wild);
    size_t compared = CompareFilteredTiles(world, {-1, 0, 1}) + CompareFilteredTiles(world, {50'000'000, -3});
    ForEachPoint({-2, -2, 4, 4}, [&](int64_t x, int64_t z) {
      compared += CompareFilteredTiles(world, {x, z});
    });
    EXPECT_GT(compared, 500U);
  }
}

TEST(SpeciesFilter, HoldsAmongBiomesAndErosion) {
  Generator continent(BundledRecipe("continent"));
  EXPECT_GT(CompareFilteredTiles(continent, {-3, 2}) + CompareFilteredTiles(continent, {-4, 2}), 500U);
}

TEST(Find, AgreesWithSortingTheTiles) {
  Generator world(Edited(WorldFrom(Wood()), kWoodEdits));
  const std::vector<Placed> all = InstancesIn(world, {-4, -4, 8, 8});
  const std::vector<SpeciesInfo>& species = world.world()->info.species;
  EXPECT_TRUE(rc::check([&] {
    const auto metres = [](int low, int high) {
      return static_cast<double>(*rc::gen::resize(100, rc::gen::inRange(low, high)));
    };
    const auto wanted = static_cast<size_t>(metres(0, 6));
    FindQuery query{.near = Point{metres(-100, 100), metres(-100, 100)},
                    .within = metres(1, 150),
                    .count = static_cast<uint32_t>(metres(0, 9))};
    const bool by_kind = *rc::gen::arbitrary<bool>();
    if (by_kind) query.kinds = {species[wanted].kind};
    if (!by_kind) query.species = {species[wanted].name};
    if (*rc::gen::arbitrary<bool>())
      query.area = {{metres(-130, 0), metres(-130, 0)}, {metres(0, 130), metres(0, 130)}};
    std::map<std::pair<double, uint64_t>, const Placed*> expected;
    for (const Placed& one : all) {
      const double distance = Length(one.at.x - query.near->x, one.at.z - query.near->z);
      const bool is_wanted =
          by_kind ? species[one.species].kind == species[wanted].kind : one.species == wanted;
      if (is_wanted && distance <= query.within && (!query.area || query.area->Touches({one.at, one.at})))
        expected[{distance, one.id}] = &one;
    }
    const std::vector<Found> found = FindOne(world, query).found;
    RC_ASSERT(found.size() == std::min<size_t>(expected.size(), query.count > 0 ? query.count : SIZE_MAX));
    auto next = expected.begin();
    for (const Found& one : found) {
      const Placed& same = *next++->second;
      RC_ASSERT(std::tie(one.id, one.x, one.z, one.yaw) == std::tie(same.id, same.at.x, same.at.z, same.yaw));
      RC_ASSERT(one.y == same.y);
    }
  }));
}

TEST(Find, ARareSpeciesScattersNoTileAndANearOneReadsFew) {
  const WorldPtr world = WorldFrom(Wood());
  CountingContext context;
  EXPECT_GT(
      context.Need(ValueOf(FindStep(world, {{.species = {"ore"}, .within = 300}})))->results[0].found.size(),
      30U);
  EXPECT_EQ(context.made["scatter"] + context.made["vegetation"], 0);
  context.made.clear();
  EXPECT_EQ(context.Need(ValueOf(FindStep(world, {{.species = {"fern"}, .near = Point{30, 30}}})))
                ->results[0]
                .found.size(),
            10U);
  EXPECT_LE(context.made["find_tile"], 4);
}

TEST(Find, HidesServerOnlySpeciesFromReaders) {
  Generator keeper(Edited(WorldFrom(Wood()), kWoodEdits));
  Generator reader(ForReaders(keeper.world()));
  const FindQuery resources{.kinds = {SpeciesKind::kResource}, .within = 99};
  EXPECT_NE(ValueOf(FindStep(keeper.world(), {{.within = 99}})).info.key,
            ValueOf(FindStep(reader.world(), {{.within = 99}})).info.key);
  EXPECT_EQ(FindOne(keeper, {.within = 99}).found.size(),
            FindOne(reader, {.within = 99}).found.size() + FindOne(keeper, resources).found.size());
  EXPECT_FALSE(FindOne(keeper, resources).found.empty());
  EXPECT_TRUE(FindOne(reader, resources).found.empty());
  EXPECT_THAT(FindStep(reader.world(), {{.species = {"ore"}}}), FailsWith(kNotFound, "no species is named"));
}

TEST(Find, GivesEachFeatureOnceAtItsNearestPoint) {
  Generator world(Edited(
      WorldFrom(Small("platform = [{ center = [200, 0], size = [100, 20], top = 4 }]\n"
                      "height = [{ type = 'path', name = 'lane', points = [[-500, 90], [500, 90]] }]")),
      "platform = [{ center = [0, -300], size = [10, 10], top = 7 }]"));
  const auto places = [&](FindQuery query) {
    query.features = {FeatureKind::kRoad, FeatureKind::kPlatform};
    std::vector<std::array<double, 3>> all;
    for (const Found& one : FindOne(world, query).found)
      all.push_back({RoundedToStep(one.x), RoundedToStep(one.y), RoundedToStep(one.z)});
    return all;
  };
  using At = std::array<double, 3>;
  EXPECT_THAT(places({.near = Point{3, 1}}), ElementsAre(At{3, 0, 90}, At{150, 4, 1}, At{3, 7, -295}));
  EXPECT_THAT(places({.near = Point{190, 2}, .count = 1}), ElementsAre(At{190, 4, 2}));
  EXPECT_THAT(places({.near = Point{}, .area = Box{{170, 5}, {180, 99}}}),
              ElementsAre(At{170, 4, 5}, At{170, 0, 90}));
  EXPECT_THAT(places({.within = 89}), ElementsAre());
  EXPECT_EQ(FindOne(world, {.features = {FeatureKind::kRoad}}).found.at(0).name, "lane");
}

TEST(Find, SaysWhenThereAreMoreAndRefusesTooMuch) {
  Generator wood(Wood());
  const auto results =
      wood.Run(FindStep(wood.world(), {{.within = 1, .count = kMaxFound - 40}, {.within = 200}}))->results;
  EXPECT_TRUE(results[1].truncated && !results[0].truncated);
  EXPECT_EQ(IdsOf(results[1]), IdsOf(FindOne(wood, {.count = 40})));

  const auto refusal = [&](const std::vector<FindQuery>& queries) {
    return FindStep(wood.world(), queries).status();
  };
  EXPECT_THAT(refusal({{.within = 5000}}), FailsWith(kInvalidArgument, "allowed: 0 to 4096 m"));
  EXPECT_THAT(refusal({{.within = NAN}}), FailsWith(kInvalidArgument, "within"));
  EXPECT_THAT(refusal({{.area = Box{{}, {9000, 1}}}}), FailsWith(kInvalidArgument, "9000 m across"));
  EXPECT_THAT(refusal({{.near = Point{1e10, 0}}}), FailsWith(kOutOfRange, "beyond the world"));
  EXPECT_THAT(refusal({{.count = kMaxFound + 1}}), FailsWith(kInvalidArgument, "the limit is 20000"));
  EXPECT_THAT(refusal(std::vector<FindQuery>(100)), FailsWith(kInvalidArgument, "lower `within`"));
  EXPECT_THAT(refusal(std::vector<FindQuery>(1025)), FailsWith(kInvalidArgument, "1025 queries"));
}

}  // namespace
}  // namespace terrane
