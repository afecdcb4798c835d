#include "core/edit/edited_plants.h"
#include "core/pipeline/find_steps.h"
#include "core/pipeline/for_readers.h"
#include "tests/life/life_worlds.h"
#include "tests/queries/wood.h"

namespace terrane {
namespace {

std::string WoodWith(const std::string& species) {
  std::string recipe = Wood();
  return recipe.insert(recipe.rfind(']'), species);
}

std::vector<Placed> Only(Generator& world, std::vector<Placed> all, std::string_view name) {
  std::erase_if(all,
                [&](const Placed& one) { return one.species != IndexOf(world.world()->info.species, name); });
  return all;
}

std::vector<Found> FindIn(Generator& world, const std::string& name, const Box& area) {
  return world.Run(FindStep(world.world(), {{.species = {name}, .area = area}}))->results[0].found;
}

TEST(OnePerCell, FillsEveryCellOnceAndKeepsEveryRule) {
  Generator world(WoodWith(R"(
    { name = "tower", kind = "building", one_per_cell = 128, spacing = 30, footprint = [5, 5], height = 30, max_relief = 1 },
    { name = "guard", kind = "rock", density = 300, near = { species = "tower", within = 15 } },
    { name = "chest", kind = "resource", one_per_cell = 96, server_only = true })"));
  const std::vector<Placed> all = InstancesIn(world, {-6, -6, 12, 12});
  for (const auto& [name, cell] : {std::pair("tower", 128), std::pair("chest", 96)}) {
    std::set<std::pair<int64_t, int64_t>> cells;
    std::set<uint64_t> ids;
    for (const Placed& one : Only(world, all, name)) {
      EXPECT_TRUE(cells.insert({FloorToInt(one.at.x / cell), FloorToInt(one.at.z / cell)}).second);
      EXPECT_FALSE(ProbeOf(world, one.at).water_level);
      EXPECT_EQ(SpeciesAt(one.id, one.at, world.world()->edits, world.world()->ecology), one.species);
      ids.insert(one.id);
    }
    EXPECT_EQ(cells.size(), static_cast<size_t>(768 / cell * 768 / cell)) << name;
    for (const Found& one : FindIn(world, name, Box::Around({}, 384))) EXPECT_EQ(ids.erase(one.id), 1U);
    EXPECT_TRUE(ids.empty());
  }
  const std::vector<Placed> towers = Only(world, all, "tower");
  ForEachPair(towers, 30, [](const Placed&, const Placed&) { ADD_FAILURE() << "two towers are too close"; });
  for (const Placed& tower : towers) {
    const Grid<float> under = world.GroundOver(SquareAround(tower.at, 5, 1)).height;
    EXPECT_LE(std::ranges::max(under) - std::ranges::min(under), 1);
  }
  const std::vector<SpeciesInfo>& species = world.world()->info.species;
  ForEachPair(all, 6, [&](const Placed& a, const Placed& b) {
    if (species[a.species].name != "tower" && species[a.species].name != "chest") return;
    EXPECT_GE(Between(a, b),
              std::max(2.0f, species[a.species].body() * a.scale + species[b.species].body() * b.scale));
  });
  EXPECT_GT(Only(world, all, "guard").size(), 100U);
  Generator reader(ForReaders(world.world()));
  EXPECT_EQ(InstancesIn(reader, {-6, -6, 12, 12}).size(), all.size() - 64 - Only(world, all, "ore").size());
}

TEST(OnePerCell, ShowsAtEveryLod) {
  Generator world(Small("species = [{ name = 'tower', one_per_cell = 64 }]"));
  EXPECT_EQ(world.Vegetation({0, 0, 2}).instances.size(), 16U);
}

TEST(OnePerCell, TakesTheBestSpot) {
  for (const int cell : {128, 1024}) {
    Generator hills(Small(fmt::format("species = [{{ name = 'beacon', one_per_cell = {}, where = {{ height = "
                                      "[-99, 999, inf, inf] }} }}]\n",
                                      cell)) +
                    kHills);
    ForEachPoint({-1, 0, 2, 1}, [&](int64_t x, int64_t z) {
      const Region square{{x * cell, z * cell, cell, cell}};
      const std::vector<Found> found = FindIn(hills, "beacon", square.Bounds());
      ASSERT_EQ(found.size(), 1U);
      const Rect allowed{square.rect.x + 2, square.rect.z + 2, cell - 3, cell - 3};
      EXPECT_NEAR(found[0].y, std::ranges::max(hills.GroundOver(allowed).height), 0.01) << cell;
    });
  }
}

TEST(OnePerCell, LeavesACellEmptyIfNothingSuits) {
  Generator flat(
      Small("species = [{ name = 'shrine', one_per_cell = 100, where = { circle = { center = [150, 50], "
            "radius = 3 } } }]"));
  const std::vector<Found> found = FindIn(flat, "shrine", Box::Around({}, 300));
  ASSERT_EQ(found.size(), 1U);
  EXPECT_LE(Length(found[0].x - 150, found[0].z - 50), 3);
}

TEST(OnePerCell, NoEditMovesIt) {
  Generator wild(WoodWith(
      "{ name = 'tower', kind = 'building', one_per_cell = 256, footprint = [5, 5], surface = 'grass' }"));
  const Box cell{{0, 0}, {255, 255}};
  const Found before = FindIn(wild, "tower", cell).at(0);
  const std::string where =
      fmt::format("where = {{ circle = {{ center = [{}, {}], radius = 40 }} }}", before.x, before.z);
  Generator edited(Edited(
      wild.world(),
      fmt::format("surface = [{{ name = 'rock', {0} }}]\nheight = [{{ type = 'constant', height = 5, {0} }}]",
                  where)));
  const Found after = FindIn(edited, "tower", cell).at(0);
  EXPECT_EQ(std::tie(after.id, after.x, after.z), std::tie(before.id, before.x, before.z));
  EXPECT_NEAR(after.y, before.y + 5, 1);
}

TEST(OnePerCell, RefusesWhatCannotBe) {
  const auto with = [](const std::string& keys) {
    return TryWorld(Small("species = [{ name = 'oak' }, { name = 'a', " + keys + " }]"));
  };
  EXPECT_THAT(with("one_per_cell = 4"), IsRefused("at least 8 m"));
  EXPECT_THAT(with("one_per_cell = 50, spacing = 60"), IsRefused("for its `spacing`"));
  EXPECT_THAT(with("one_per_cell = 50, near = { species = 'oak' }"), IsRefused("cannot have `near`"));
  EXPECT_THAT(ValueOf(with("one_per_cell = 50, density = 3"))->warnings,
              testing::ElementsAre(testing::HasSubstr("no effect")));
}

}  // namespace
}  // namespace terrane
