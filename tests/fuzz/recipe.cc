// Recipes and edits, and the tiles of those that load. An input is a byte that chooses a tile, the recipe,
// and after a line "#edits" any edits.
#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "core/pipeline/reference.h"
#include "tests/core/examples.h"
#include "tests/core/images.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/tiles.h"
#include "tests/support/shared_data.h"
#include "tests/support/worlds.h"

namespace terrane::fuzz {
namespace {

constexpr const char* kEdits = "\n#edits\n";
constexpr const char* kTop = "name = 'a'\ngrid.cells = 32\n";
constexpr const char* kSecondTop = "name = 'a'\ngenerator = 2\nsea_level = -9\ngrid.cells = 32\n";
constexpr const char* kHills = "[[height]]\ntype = 'noise'\n";
constexpr const char* kLife =
    "[[surface]]\nname = 'rock'\n[[biome]]\nname = 'heath'\n[[mask]]\nname = 'steep'\nslope = [9, 90]\n";

std::string Filled(const std::string& pattern) {
  return fmt::format(fmt::runtime(pattern), 3, 5, 40, 50, 11);
}

std::string ExampleOf(const Form& form) {
  const double number = std::clamp(2.0, form.limits.min, form.limits.max);
  switch (form.kind) {
    case Form::Kind::kNumber:
    case Form::Kind::kInteger:
      return fmt::format("{}", number);
    case Form::Kind::kNumbers:
      return fmt::format("[{}]", fmt::join(std::vector(std::max<size_t>(2, form.count.min), number), ", "));
    case Form::Kind::kFlag:
      return "true";
    case Form::Kind::kChoice:
      return "'" + form.choices.back() + "'";
    case Form::Kind::kColor:
      return "'#102030'";
    default:
      return "";
  }
}

struct Start {
  std::string recipe;
  char reader = kMasks;
};

// What each of these tables needs before any other key, and a reader that shows it. Each follows kHills,
// which a settlement wants low.
const std::map<std::string, Start> kTables = {
    {"agent", {"[[agent]]\nname = 'n'\n", kNav}},
    {"arch", {"[[arch]]\nat = [9, 9]\n", kVolume}},
    {"biome", {"[[biome]]\nname = 'n'\n", kColor}},
    {"carve", {"[[carve]]\npoints = [[3, 0, 4], [9, -2, 7]]\nradius = 2\n", kMeshes}},
    {"cave", {"[[cave]]\nat = [9, 9]\n", kFeatures}},
    {"climate", {"[climate]\n", kProbe}},
    {"cover", {"[[cover]]\nname = 'n'\n", kCover}},
    {"environment", {"[environment]\n", kEnvironment}},
    {"hole", {"[[hole]]\nwhere.circle = { center = [9, 9], radius = 5 }\n", kMeshes}},
    {"overhang", {"[[overhang]]\nat = [9, 9]\n", kVolume}},
    {"platform", {"[[platform]]\ncenter = [9, 9]\nsize = [9, 4]\ntop = 3\n", kRays}},
    {"profile", {"[[profile]]\nname = 'n'\n", kPlants}},
    {"roads",
     {"amplitude = 9\n[[settlement]]\nname = 'a'\nat = [9, 9]\nsize = 2\n[[settlement]]\nname = 'b'\nat = "
      "[320, 9]\nsize = "
      "2\n[roads]\nreach = 400\n",
      kFeatures}},
    {"sea_cave", {"[[sea_cave]]\nat = [9, 9]\n", kVolume}},
    {"settlement", {"amplitude = 9\n[[settlement]]\nname = 'hamlet'\nat = [9, 9]\n", kPlants}},
    {"species", {"[[species]]\nname = 'n'\n", kPlants}},
    {"surface", {"[[surface]]\nname = 'n'\n", kSplat}},
    {"texturing", {"[texturing]\n", kColor}}};

// A recipe that ends in a table of this kind.
Start StartOf(const TableSchema& table) {
  if (table.name.empty()) return {kTop, kWater};
  if (table.name == "grid") return {"name = 'a'\n" + std::string(kHills) + "[grid]\ncells = 32\n", kMeshes};
  const std::string start = std::string(kSecondTop) + kHills;
  if (table.name == "height") {
    const std::string type = table.type.empty() ? "constant" : table.type;
    return {start + "[[height]]\ntype = '" + type + "'\n" + Filled(kLayers.at(type)[0]) + "\n", kWater};
  }
  if (table.name == "mask") {
    return {start + "[[mask]]\nname = 'm'\n" +
            (table.type.empty() ? "slope = [9, 90]\n" : "[mask." + table.type + "]\n")};
  }
  return {start + kTables.at(table.name).recipe, kTables.at(table.name).reader};
}

void AddKeySeeds(std::vector<std::string>& seeds) {
  for (const TableSchema& table : RecipeSchema()) {
    const auto [recipe, reader] = StartOf(table);
    for (const Declaration& key : table.keys) {
      const std::string value = ExampleOf(key.form);
      if (!value.empty()) seeds.push_back(fmt::format("{}{}{} = {}\n", reader, recipe, key.key, value));
    }
  }
}

void AddEditSeeds(const std::string& start, std::vector<std::string>& seeds) {
  const auto add = [&](std::string_view edit, std::initializer_list<char> readers) {
    for (const char reader : readers)
      seeds.push_back(
          fmt::format("{}{}[[species]]\nname = 'pine'\nradius = 0.4\n{}{}", reader, start, kEdits, edit));
  };
  for (const std::string_view edit :
       {"[[patch]]\ncorner = [1, 2]\nspacing = 2\nheights = [[1, 2], [3, 4]]\nweights = [[1, 0], [0.5, 1]]",
        "[[surface]]\nname = 'rock'\nwhere = { slope = [0, 9], circle = { center = [9, 9], radius = 5 } }",
        "[[clear]]\nonly = ['pine']\nwhere.box = { center = [9, 9], size = 7 }",
        "[[place]]\nspecies = 'pine'\nat = [4, 5]\ny = 3\nyaw = 30\nscale = 2",
        "[[remove]]\nid = '77'\nat = [4, 5]",
        "[[obstacle]]\ncenter = [9, 9]\nsize = [3, 4]\nheight = 2\nyaw = 20",
        "[[keep]]\nwhere.circle = { center = [9, 9], radius = 5 }\nmargin = 4"})
    add(edit, {kSplat, kPlants, kNav});
  for (const char* table : {"arch", "overhang", "sea_cave"})
    add(kTables.at(table).recipe + "size = 12\nyaw = 30", {kRays});
  add(kTables.at("carve").recipe + "floor = 1\n" + kTables.at("carve").recipe + "mode = 'fill'",
      {kNav, kPlants});
  add(kTables.at("platform").recipe + "slope = 9", {kNav, kFeatures});
  add("[[height]]\ntype = 'lake'\nsize = 40\n[[height]]\ntype = 'path'\npoints = [[-40, 3], [40, 9]]",
      {kFeatures});
}

}  // namespace

void Try(std::string_view input) {
  static const Files files = FloatImage(9, [](double x, double z) { return x * z / 64; });
  const int choice = Choose(input, 256);
  const std::string_view recipe = TakeUntil(input, kEdits);
  absl::StatusOr<WorldPtr> world = TryWorld(recipe, files);
  if (!world.ok())
    return Expect(absl::IsInvalidArgument(world.status()), "a bad recipe is an invalid argument");
  // With the sanitizers, its smallest pyramid takes over a minute.
  if (recipe.find("erosion") != std::string_view::npos) return;
  try {
    if (!input.empty()) world = Edited(*world, input);
  } catch (const std::runtime_error&) {
    return;
  }
  MakeSomeTile(*world, choice);
}

std::vector<std::string> Seeds() {
  const std::string start = std::string(kTop) + kLife + kHills;
  const std::string second = std::string(kSecondTop) + kLife + kHills;
  std::vector<std::string> seeds;
  AddKeySeeds(seeds);
  AddEditSeeds(second, seeds);
  const auto add = [&seeds](char reader, const std::string& text) { seeds.push_back(reader + text); };
  for (const auto& [type, examples] : kLayers) {
    for (const std::string& example : examples) {
      const std::string layer = fmt::format("[[height]]\ntype = '{}'\n{}\n", type, Filled(example));
      add(kWater, start + layer);
      add(kMeshes, Joined({start, kEdits, layer}));
    }
  }
  for (const auto& [masks, top] :
       {std::pair(kEarlyMasks, start), {kLateMasks, start}, {kNewerMasks, second}}) {
    for (const auto& [type, example] : masks)
      add(kMasks, fmt::format("{}[[mask]]\nname = 'm'\nblur = 2\nwhere = {{ {} = {} }}\n", top, type,
                              Filled(example)));
  }
  add(kExplanation,
      second + kTables.at("settlement").recipe +
          "called = ['A', 'B']\nprefers = ['pass']\nforbid = [[900, 9]]\nbuilding = [{ species = 'inn', role "
          "= 'civic', count = [1, 2] }]\n"
          "[[species]]\nname = 'hedge'\nwhere = { settlement = 'hedge', settlement_distance = [0, 90] }\n");
  add(kPlants, second + kTables.at("cave").recipe +
                   "[[species]]\nname = 'ore'\ninside = 'wall'\nwhere = { depth = [1, inf], mouth_distance = "
                   "[0, 50] }\n");
  for (const char* table : {"arch", "cave", "overhang", "sea_cave"})
    add(kVolume, fmt::format("{}[[{}]]\ndensity = 900\nwhere = {{ height = [-99, 99] }}\n", second, table));
  add(kWater, second +
                  "[[height]]\ntype = 'erosion'\nsize = 200\nice = 2\nice_where = { height = [0, 99] }\n"
                  "rock = [{ type = 'shale', where = { height = [0, 9] } }]\n");
  add(kFeatures, second + "amplitude = 9\n[[settlement]]\nname = 'camp'\nspacing = 200\nmax_slope = 25\n");
  add(kColor, std::string(kTop) + kHills + "[[biome]]\ntemplate = 'forest'\n");
  for (const auto& file : std::filesystem::directory_iterator(SourceDir() / "worlds")) {
    if (file.path().extension() == ".toml") add(kMasks, ReadFileBytes(file.path()));
  }
  std::string utf16 = std::string(1, '\0') + "\xFF\xFE";
  for (const char letter : start) utf16 += {letter, '\0'};
  seeds.push_back(utf16);
  return seeds;
}

}  // namespace terrane::fuzz
