// The options that some kinds of tile take, as they are written in a URL or on a command line.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/tile/tile_kinds.h"

namespace terrane {

struct TileParameter {
  const char* name;   // As a URL has it: "max_error".
  const char* value;  // What help calls its value.
  const char* help;
  // False unless the text is among those `allowed`.
  bool (*read)(const std::string& text, TileQuery& query);
  const char* allowed = "";
  const char* preset = "";  // For help: the text that changes nothing.
};

std::span<const TileParameter> TileParameters();
// "oak/pine" as two names. A name may hold a comma, but no slash.
std::vector<std::string> SplitNames(const std::string& text);
// The parameters' names, for errors.
std::string ParameterChoices();

// For a query whose origin was not given. That of a nav tile becomes (0, 0), unless that is too far away.
absl::Status ChooseOrigin(const WorldInfo& world, TileQuery& query);

}  // namespace terrane
