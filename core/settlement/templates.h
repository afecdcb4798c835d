// The built-in kinds of settlement, and the species and surfaces that they bring to a recipe that lacks them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/settlement/rules.h"

namespace terrane::settle {

struct Template {
  struct Building {
    Role role;
    std::string_view species;
    std::optional<Count> count;
  };

  std::string_view name;
  std::string_view ending;
  double spacing;
  double max_slope;
  std::vector<Trait> prefers;
  RoadKind road;
  Count size;
  int streets;
  double square;
  double gap;
  double fields;
  std::vector<Building> buildings;
};

// The first is the default.
std::span<const Template> Templates();

// Lists of tables, which live as long as the program.
const Value& StockSpecies();
const Value& StockSurfaces();

}  // namespace terrane::settle
