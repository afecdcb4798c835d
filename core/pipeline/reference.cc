#include "core/pipeline/reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "core/mask/mask_reader.h"
#include "core/mask/mask_types.h"
#include "core/pipeline/world.h"

namespace terrane {
namespace {

using Declarations = std::vector<Declaration>;

Declarations Describe(const std::function<void(Section&, LayerScope&)>& read) {
  Declarations declarations;
  Diagnostics ignored;
  RecipeContext recipe;
  LayerScope scope{{recipe, 0}};
  Section section = Section::Describing(declarations, ignored);
  read(section, scope);
  return declarations;
}

// Moves out those under `table`, without its name.
Declarations TakeUnder(std::string_view table, Declarations& declarations) {
  const std::string prefix = fmt::format("{}.", table);
  const auto taken =
      std::stable_partition(declarations.begin(), declarations.end(),
                            [&](const Declaration& one) { return !one.key.starts_with(prefix); });
  Declarations under(taken, declarations.end());
  declarations.erase(taken, declarations.end());
  for (Declaration& one : under) one.key.erase(0, prefix.size());
  return under;
}

void AddLayers(Declarations shared, std::vector<TableSchema>& tables) {
  const LayerType no_effect{.read = [](Section&, LayerScope&) { return LayerEffect{}; }};
  std::ranges::copy(Describe([&](Section& section, LayerScope& scope) {
                      ReadLayer(section, {&no_effect}, scope.recipe(), scope.latest);
                    }),
                    std::back_inserter(shared));
  tables.push_back({"height", "", "Each `[[height]]` layer takes these, and the keys of its type.", shared});
  for (const LayerType& type : LayerTypes()) {
    tables.push_back({"height", std::string(type.name), std::string(type.doc),
                      Describe([&](Section& section, LayerScope& scope) {
                        if (type.read_feature != nullptr) type.read_feature(section);
                        if (type.read != nullptr) {
                          type.read(section, scope);
                        } else {
                          ReadErosion(section, scope, {}, {});
                        }
                      })});
  }
}

void AddMasks(Declarations shared, std::vector<TableSchema>& tables) {
  std::ranges::copy(Describe(ReadMaskTable), std::back_inserter(shared));
  tables.push_back(
      {"mask", "",
       "A mask gives each place a value from 0 to 1. A `[[mask]]` has a `name`, and its other keys also "
       "serve in any `where`. Each *condition* has a section below, and those that you give are multiplied "
       "together, as in `where = { slope = [0, 20], height = { range = [100, inf], soft = 30 } }`.",
       shared});
  for (const MaskType& type : MaskTypes()) {
    const std::string bare =
        type.shorthand.empty()
            ? ""
            : fmt::format(" In place of the table, you can give just its `{}`.", type.shorthand);
    tables.push_back({"mask", std::string(type.name), std::string(type.doc) + bare, Describe(type.read)});
  }
}

std::string Heading(const TableSchema& table) {
  if (table.type.empty()) return "## " + (table.name.empty() ? "Top level" : table.name);
  if (table.name == "mask") return fmt::format("### {} = {{ ... }}", table.type);
  return fmt::format("### type = \"{}\"", table.type);
}

}  // namespace

std::vector<TableSchema> RecipeSchema() {
  Declarations top = Describe([](Section& section, LayerScope&) { ReadWorld(section, {}); });
  std::vector<TableSchema> tables(1);
  for (size_t i = 0; i < top.size(); ++i) {
    const Declaration table = top[i];
    const Declarations under = TakeUnder(table.key, top);
    if (table.key == "height") {
      AddLayers(under, tables);
    } else if (table.key == "mask") {
      AddMasks(under, tables);
    } else if (!under.empty()) {
      tables.push_back({table.key, "", table.doc, under});
    }
  }
  tables.front().keys = top;
  return tables;
}

std::string RecipeReference() {
  std::string text =
      "# Recipe reference\n\nMade from the code that reads recipes. [Recipes](recipes.md) explains how the "
      "parts fit together. A key such as `stands.size` goes in an inner table, as in `stands = { size = 100 "
      "}`. Lengths are in metres, x runs east and z runs south.\n";
  for (const TableSchema& table : RecipeSchema()) {
    text += fmt::format("\n{}\n\n{}{}| Key | Meaning | Allowed | Default |\n|---|---|---|---|\n",
                        Heading(table), table.doc, table.doc.empty() ? "" : "\n\n");
    for (const Declaration& one : table.keys) {
      text += fmt::format("| `{}` | {} | {} | {} |\n", one.key, one.doc, one.allowed, one.fallback);
    }
  }
  return text;
}

}  // namespace terrane
