// Recipes and edits, and the tiles of those that load. An input is a byte that chooses a tile, the recipe,
// and after a line "#edits" any edits.
#include <fmt/format.h>

#include <map>

#include "core/pipeline/reference.h"
#include "tests/core/examples.h"
#include "tests/core/images.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/tiles.h"
#include "tests/support/worlds.h"

namespace terrane::fuzz {
namespace {

constexpr const char* kEdits = "\n#edits\n";
constexpr const char* kTop = "name = 'a'\ngrid.cells = 32\n";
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

// A recipe that ends in a table of this kind, and the number of a kind of tile that reads it.
std::pair<std::string, char> StartOf(const TableSchema& table) {
  const std::map<std::string, char> readers = {
      {"surface", 1}, {"texturing", 5}, {"species", 2}, {"profile", 2}, {"cover", 4},
      {"biome", 5},   {"hole", 6},      {"agent", 7},   {"climate", 8}, {"environment", 9}};
  const char reader = readers.contains(table.name) ? readers.at(table.name) : '\0';
  if (table.name.empty()) return {kTop, 3};
  if (table.name == "grid") return {"name = 'a'\n" + std::string(kHills) + "[grid]\ncells = 32\n", 6};
  const std::string start = std::string(kTop) + kHills;
  if (table.name == "height") {
    const std::string type = table.type.empty() ? "constant" : table.type;
    return {start + "[[height]]\ntype = '" + type + "'\n" + Filled(kLayers.at(type)[0]) + "\n", 3};
  }
  if (table.name == "mask") {
    return {start + "[[mask]]\nname = 'm'\n" +
                (table.type.empty() ? "slope = [9, 90]\n" : "[mask." + table.type + "]\n"),
            0};
  }
  if (table.name == "hole")
    return {start + "[[hole]]\nwhere.circle = { center = [9, 9], radius = 5 }\n", reader};
  if (table.name == "climate" || table.name == "texturing" || table.name == "environment")
    return {start + "[" + table.name + "]\n", reader};
  return {start + "[[" + table.name + "]]\nname = 'n'\n", reader};
}

}  // namespace

void Try(std::string_view input) {
  static const Files files = FloatImage(9, [](double x, double z) { return x * z / 64; });
  const int choice = Choose(input, 256);
  const std::string_view recipe = TakeUntil(input, kEdits);
  absl::StatusOr<WorldPtr> world = TryWorld(recipe, files);
  if (!world.ok())
    return Expect(absl::IsInvalidArgument(world.status()), "a bad recipe is an invalid argument");
  // Its pyramid takes as long as thousands of other inputs.
  if (recipe.find("erosion") != std::string_view::npos && choice != 255) return;
  try {
    if (!input.empty()) world = Edited(*world, input);
  } catch (const std::runtime_error&) {
    return;
  }
  MakeSomeTile(*world, choice);
}

std::vector<std::string> Seeds() {
  const std::string start = std::string(kTop) + kLife + kHills;
  std::vector<std::string> seeds;
  for (const TableSchema& table : RecipeSchema()) {
    const auto [recipe, reader] = StartOf(table);
    for (const Declaration& key : table.keys) {
      const std::string value = ExampleOf(key.form);
      if (!value.empty()) seeds.push_back(fmt::format("{}{}{} = {}\n", reader, recipe, key.key, value));
    }
  }
  for (const auto& [type, examples] : kLayers) {
    for (const std::string& example : examples) {
      const std::string layer = fmt::format("[[height]]\ntype = '{}'\n{}\n", type, Filled(example));
      seeds.push_back(fmt::format("\3{}{}", start, layer));
      seeds.push_back(fmt::format("\6{}{}{}", start, kEdits, layer));
    }
  }
  for (const auto& masks : {kEarlyMasks, kLateMasks}) {
    for (const auto& [type, example] : masks) {
      seeds.push_back(fmt::format("{}{}[[mask]]\nname = 'm'\nblur = 2\nwhere = {{ {} = {} }}\n", '\0', start,
                                  type, Filled(example)));
    }
  }
  for (const std::string_view edit :
       {"[[patch]]\ncorner = [1, 2]\nspacing = 2\nheights = [[1, 2], [3, 4]]\nweights = [[1, 0], [0.5, 1]]",
        "[[surface]]\nname = 'rock'\nwhere = { slope = [0, 9], circle = { center = [9, 9], radius = 5 } }",
        "[[clear]]\nonly = ['pine']\nwhere.box = { center = [9, 9], size = 7 }",
        "[[place]]\nspecies = 'pine'\nat = [4, 5]\nyaw = 30\nscale = 2", "[[remove]]\nid = '77'\nat = [4, 5]",
        "[[obstacle]]\ncenter = [9, 9]\nsize = [3, 4]\nheight = 2\nyaw = 20"}) {
    for (const char reader : {1, 2, 7})
      seeds.push_back(
          fmt::format("{}{}[[species]]\nname = 'pine'\nradius = 0.4\n{}{}", reader, start, kEdits, edit));
  }
  seeds.push_back(
      '\0' + start +
      "[[settlement]]\nname = 'hamlet'\nat = [9, 9]\nbuilding = [{ species = 'inn', count = [1, 2] }]\n"
      "[[settlement]]\nname = 'mine'\nat = [300, 9]\n[roads]\nreach = 600\n");
  seeds.push_back('\5' + std::string(kTop) + kHills + "[[biome]]\ntemplate = 'forest'\n");
  for (const char* name : {"alpine", "archipelago", "canyons", "classic", "continent"})
    seeds.push_back('\0' + BundledRecipe(name));
  std::string utf16 = std::string(1, '\0') + "\xFF\xFE";
  for (const char letter : start) utf16 += {letter, '\0'};
  seeds.push_back(utf16);
  return seeds;
}

}  // namespace terrane::fuzz
