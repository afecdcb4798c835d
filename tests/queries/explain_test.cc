#include "core/pipeline/explain_steps.h"
#include "core/pipeline/for_readers.h"
#include "tests/life/life_worlds.h"
#include "tests/queries/wood.h"

namespace terrane {
namespace {

using testing::ElementsAre;

Explanation ExplainOne(Generator& world, const ExplainQuery& query) {
  return world.Run(ExplainStep(world.world(), {query}))->explanations[0];
}

std::vector<std::string> RuleNames(const Explanation& explanation) {
  std::vector<std::string> names;
  for (const RuleOutcome& rule : explanation.rules) names.push_back(rule.rule);
  return names;
}

RuleOutcome RuleNamed(const Explanation& explanation, std::string_view name) {
  return explanation.rules.at(std::ranges::find(explanation.rules, name, &RuleOutcome::rule) -
                              explanation.rules.begin());
}

TEST(Explain, AccountsForEveryInstanceInTheTiles) {
  Generator wood(Wood());
  const Box area{{-150, -100.5}, {128, 170}};
  const std::vector<Placed> all = InstancesIn(wood, {-3, -2, 6, 5});
  const std::vector<SpeciesInfo>& species = wood.world()->info.species;
  for (size_t i = 0; i < species.size(); ++i) {
    const Explanation why = ExplainOne(wood, {.species = species[i].name, .area = area});
    EXPECT_EQ(why.got, std::ranges::count_if(all, [&](const Placed& one) {
                return one.species == i && InHalfOpen(area, one.at);
              }));
    double left = why.asked;
    for (const RuleOutcome& rule : why.rules)
      EXPECT_EQ(std::exchange(left, rule.after), rule.before) << rule.rule;
    EXPECT_EQ(left, why.got);
    EXPECT_THAT(RuleNames(why), testing::Not(testing::Contains("edits"))) << species[i].name;
  }
  EXPECT_THAT(RuleNames(ExplainOne(wood, {.species = "ore", .area = area})),
              testing::IsSupersetOf(
                  {"spacing", "slope", "where.height", "where.noise", "water", "roads", "yields to oak"}));
  Generator cleared(Edited(wood.world(), "clear = [{ where = { circle = { radius = 500 } } }]"));
  const RuleOutcome edits = RuleNamed(ExplainOne(cleared, {.species = "oak", .area = area}), "edits");
  EXPECT_EQ(edits.before, ExplainOne(wood, {.species = "oak", .area = area}).got);
  EXPECT_EQ(edits.after, 0);
}

TEST(Explain, BlamesARuleForWhatTakingItOutWouldGive) {
  const auto dungeons = [](double relief) {
    Generator world(Small(fmt::format("species = [{{ name = 'dungeon', kind = 'building', density = 1, "
                                      "footprint = [9, 9], max_relief = {} }}]\n",
                                      relief)) +
                    kHills);
    return ExplainOne(world, {.species = "dungeon", .area = Box{{0, 0}, {640, 640}}});
  };
  const Explanation few = dungeons(9);
  EXPECT_NEAR(few.asked, 40.96, 1e-9);
  EXPECT_LT(few.got, few.asked / 2);
  EXPECT_EQ(RuleNamed(few, "max_relief").before, dungeons(1000).got);
  EXPECT_EQ(RuleNamed(few, "max_relief").after, few.got);
}

TEST(Explain, GivesTheValuesAndTheChanceAtAPlace) {
  Generator world(Small("species = [{ name = 'hut', kind = 'building', footprint = [4, 4], slope = [0, 30], "
                        "where = { strength = 0.5 } }]\n") +
                  Hill({0, 0}, 50, 100));
  const Explanation level = ExplainOne(world, {.species = "hut", .at = {200, 0}});
  EXPECT_THAT(RuleNames(level), ElementsAre("slope", "where", "water", "roads", "max_relief"));
  EXPECT_EQ(level.got, 0.5);
  const Explanation steep = ExplainOne(world, {.species = "hut", .at = {30, 0}});
  EXPECT_EQ(steep.got, 0);
  EXPECT_NEAR(*RuleNamed(steep, "slope").value, SlopeOf(world.GroundOver({29, -1, 3, 3}).height, 30, 0),
              0.01);
  EXPECT_GT(*RuleNamed(steep, "max_relief").value, 10);
}

TEST(Explain, AccountsForEverySurfacesShareOfTheSplatTile) {
  for (const std::string& recipe :
       {Wood(),
        Small(
            "biome = [{ template = 'grassland' }, { template = 'snow', where = { height = [60, inf] } }]\n") +
            kHills}) {
    Generator world(recipe);
    const SplatTile splat = world.Splat({});
    const std::vector<SurfaceInfo>& surfaces = world.world()->info.surfaces;
    for (size_t surface = 0; surface < surfaces.size(); ++surface) {
      double share = 0;
      ForEachPoint({0, 0, 65, 65}, [&](int64_t x, int64_t z) {
        share += splat.weights[(z * 65 + x) * surfaces.size() + surface] / (255.0 * 65 * 65);
      });
      const Explanation why =
          ExplainOne(world, {.surface = surfaces[surface].name, .area = Box{{0, 0}, {65, 65}}});
      EXPECT_NEAR(why.got, share, 1e-9);
      EXPECT_NEAR(why.rules.empty() ? 1 : why.rules.back().after, share, 0.004) << surfaces[surface].name;
      EXPECT_THAT(RuleNames(why), testing::Not(testing::Contains("edits"))) << surfaces[surface].name;
    }
  }
  Generator wood(Wood());
  EXPECT_THAT(RuleNames(ExplainOne(wood, {.surface = "rock", .area = Box::Around({}, 200)})),
              ElementsAre("where.height", "where.slope", "breakup", "under snow"));
}

TEST(Explain, LeavesOutACoatThatPaintsOnlyElsewhere) {
  const std::string biomes = Small("biome = [{ template = 'grassland' }]\n") + kHills;
  Generator plain(biomes);
  Generator painted(
      biomes + "\n[[surface]]\nname = 'rock'\nwhere = { circle = { center = [900, 0], radius = 30 } }\n");
  const ExplainQuery query{.surface = "rock", .area = Box::Around({}, 200)};
  EXPECT_THAT(RuleNames(ExplainOne(plain, query)), testing::Not(testing::IsEmpty()));
  EXPECT_EQ(RuleNames(ExplainOne(painted, query)), RuleNames(ExplainOne(plain, query)));
}

TEST(Explain, RefusesWhatItCannotAnswer) {
  using enum absl::StatusCode;
  const WorldPtr wood = ForReaders(WorldFrom(Wood()));
  EXPECT_THAT(ExplainStep(wood, {{.species = "ore"}}), FailsWith(kNotFound, "no species is named"));
  EXPECT_THAT(ExplainStep(wood, {{.surface = "snowy"}}), FailsWith(kNotFound, "snow"));
  EXPECT_THAT(ExplainStep(wood, {{}}), FailsWith(kInvalidArgument, "one species or one surface"));
  EXPECT_THAT(ExplainStep(wood, {{.species = "oak", .area = Box{}}}),
              FailsWith(kInvalidArgument, "no sample"));
  EXPECT_THAT(ExplainStep(wood, {{.species = "oak", .area = Box::Around({}, 4e9)}}),
              FailsWith(kInvalidArgument, "16384 tiles"));
}

}  // namespace
}  // namespace terrane
