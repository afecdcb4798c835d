// Height edits move instances up and down, and take away only loose ones whose own ground is unfit.
#include <fmt/core.h>

#include <map>
#include <random>

#include "core/ecology/scatter.h"
#include "core/pipeline/image_steps.h"
#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

enum : uint32_t { kWell, kHut, kOre, kStone, kPine, kFern };

constexpr std::string_view kVillage = R"(
name = "village"
seed = 11
sea_level = -9
grid.cells = 64
height = [{ type = "noise", wavelength = 130, amplitude = 22 }]
species = [
  { name = "well", kind = "building", density = 9, spacing = 14, footprint = 2, clearance = 1 },
  { name = "hut", kind = "building", density = 25, spacing = 11, footprint = [6, 5], clearance = 1, max_relief = 3, near = { species = "well", within = 30 } },
  { name = "ore", kind = "resource", density = 90, slope = [6, 12, 90, 90] },
  { name = "stone", kind = "rock", density = 60 },
  { name = "pine", density = 300, spacing = 3, slope = [0, 0, 8, 30] },
  { name = "fern", kind = "bush", density = 400, where = { slope = [0, 14], blur = 6 } },
]
)";

// By id, with positions in world metres.
std::map<uint64_t, Instance> InstancesOf(Generator& world) {
  std::map<uint64_t, Instance> all;
  ForEachPoint({-1, -1, 2, 2}, [&](int64_t x, int64_t z) {
    for (Instance one : world.Vegetation({x, z}).instances) {
      one.x += 64.0f * static_cast<float>(x);
      one.z += 64.0f * static_cast<float>(z);
      all[one.id] = one;
    }
  });
  return all;
}

std::string RandomHeightEdit(std::mt19937& random) {
  const auto metres = [&] { return static_cast<int>(random() % 110) - 55; };
  const int x = metres();
  const int z = metres();
  const unsigned size = 2 + random() % 18;
  const std::string circle = fmt::format("where.circle = {{ center = [{}, {}], radius = {} }}", x, z, size);
  const std::string kinds[] = {
      fmt::format("type = 'constant'\nheight = {}\n{}", metres() / 3, circle),
      fmt::format("type = 'flatten'\ncenter = [{}, {}]\nradius = {}", x, z, size),
      fmt::format("type = 'stamp'\nshape = 'crater'\ncenter = [{}, {}]\nsize = {}", x, z, 2 * size),
      fmt::format("type = 'lake'\ncenter = [{}, {}]\nsize = {}", x, z, 2 * size),
      fmt::format("type = 'smooth'\nradius = 6\n{}", circle)};
  return fmt::format("[[height]]\n{}\n", kinds[random() % std::size(kinds)]);
}

TEST(Footing, RandomHeightEditsAddNothingAndTakeOnlyWhatTheyMadeUnfit) {
  Generator plain(kVillage);
  const Region area{{-70, -70, 141, 141}};
  const Grid<float> old_heights = plain.GroundOver(area.rect).height;
  const std::map<uint64_t, Instance> before = InstancesOf(plain);
  std::map<uint32_t, int> moved;
  std::map<uint32_t, int> lost;
  std::mt19937 random(3);
  for (int trial = 0; trial < 12; ++trial) {
    std::string edits;
    for (int i = 0; i < 5; ++i) edits += RandomHeightEdit(random);
    SCOPED_TRACE(edits);
    Generator world(Edited(plain.world(), edits));
    const Ground ground = world.GroundOver(area.rect);
    const std::map<uint64_t, Instance> after = InstancesOf(world);
    for (const auto& [id, one] : after) ASSERT_TRUE(before.contains(id));
    for (const auto& [id, old] : before) {
      bool disturbed = false;
      bool wet = false;
      ForEachPoint({FloorToInt(old.x), FloorToInt(old.z), 2, 2}, [&](int64_t x, int64_t z) {
        const float height = ground.height.at(x, z);
        disturbed = disturbed || height != old_heights.at(x, z);
        wet = wet || ground.LevelAt(x, z, -9) > height;
      });
      if (!after.contains(id)) {
        ++lost[old.species];
        ASSERT_GE(old.species, kStone);
        ASSERT_TRUE(wet || (disturbed && old.species != kStone));
        continue;
      }
      const Instance& now = after.at(id);
      ASSERT_FALSE(wet && now.species >= kStone);
      ASSERT_EQ(std::tie(now.x, now.z, now.yaw, now.scale), std::tie(old.x, old.z, old.yaw, old.scale));
      moved[now.species] += now.y != old.y ? 1 : 0;
      if (now.species <= kHut) continue;
      ASSERT_NEAR(now.y, GroundAt(ground.height, area, {now.x + 70, now.z + 70}).height, 1e-3);
    }
  }
  for (const uint32_t species : {kWell, kHut, kOre, kStone, kPine, kFern})
    EXPECT_GT(moved[species], 0) << species;
  for (const uint32_t species : {kStone, kPine, kFern}) EXPECT_GT(lost[species], 0) << species;
}

TEST(Footing, ADigUnderAHouseOrItsWellLeavesTheVillageAsItWas) {
  Generator plain(kVillage);
  const std::map<uint64_t, Instance> before = InstancesOf(plain);
  int huts = 0;
  for (const auto& [id, one] : before) {
    if (one.species > kHut) continue;
    huts += one.species == kHut ? 1 : 0;
    const float x = one.species == kHut ? one.x : one.x + 2;
    Generator dug(Edited(plain.world(), fmt::format("[[height]]\ntype = 'constant'\nheight = -4\n"
                                                    "where.circle = {{ center = [{}, {}], radius = 1.2 }}",
                                                    x, one.z)));
    const std::map<uint64_t, Instance> after = InstancesOf(dug);
    for (const auto& [other, building] : before) {
      if (building.species > kHut) continue;
      ASSERT_TRUE(after.contains(other));
      EXPECT_EQ(after.at(other), building);
    }
  }
  EXPECT_GT(huts, 3);
}

TEST(Footing, LevellingKeepsHutsAndOreOnTheNewGroundEvenOverAPit) {
  Generator plain(kVillage);
  const WorldPtr level = Edited(plain.world(), "[[height]]\ntype = 'flatten'\nradius = 120\nheight = 30");
  Generator levelled(level);
  const std::map<uint64_t, Instance> after = InstancesOf(levelled);
  const std::map<uint64_t, Instance> before = InstancesOf(plain);
  EXPECT_EQ(after.size(), before.size());
  for (const auto& [id, one] : before) EXPECT_EQ(after.at(id).y, 30);

  Generator placed(
      Edited(level,
             "[[place]]\nspecies = 'hut'\nat = [20, 20]\n[[height]]\ntype = 'constant'\nheight = -3\n"
             "where.circle = { center = [20, 20], radius = 1.2 }"));
  EXPECT_EQ(placed.Vegetation({}).instances.back().y, 30);
}

TEST(Footing, ATreeGoesFromAWallButNotFromAGentlerSlope) {
  Generator plain(
      "name = 'a'\ngrid.cells = 64\nspecies = [{ name = 'pine', density = 500, slope = [0, 0, 5, 40] }]");
  const auto trees = [&](int rise) {
    const std::string ramp =
        fmt::format("[[patch]]\ncorner = [-8, -8]\nspacing = 80\nheights = [[0, {0}], [0, {0}]]", rise);
    return Generator(Edited(plain.world(), ramp)).Vegetation({}).instances.size();
  };
  EXPECT_EQ(trees(50), plain.Vegetation({}).instances.size());
  EXPECT_EQ(trees(80), 0);
}

TEST(Footing, TheColourMapShowsNoForestWhereLevellingGrewNone) {
  const WorldPtr steep = WorldFrom(R"(name = 'a'
    grid.cells = 32
    height = [{ type = 'constant', height = 90 }]
    species = [{ name = 'pine', density = 500, where.height = [0, 50] }])");
  Generator lowered(Edited(steep, "[[height]]\ntype = 'flatten'\nradius = 60\nheight = 10"));
  EXPECT_THAT(lowered.Vegetation({}).instances, testing::IsEmpty());
  EXPECT_EQ(lowered.Run(ColorStep(lowered.world(), {}, Season::kNone))->pixels.at(9, 9)[3], 0);
}

}  // namespace
}  // namespace terrane
