#include "client/files/tile_options.h"

#include <algorithm>
#include <charconv>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "client/files/tile_formats.h"
#include "core/base/status_macros.h"

namespace terrane {
namespace {

absl::StatusOr<float> ReadMetres(const Arguments& arguments, const std::string& name) {
  TERRANE_ASSIGN_OR_RETURN(const double metres, arguments.Number(name, 0, 1e6));
  return static_cast<float>(metres);
}

// "a=1,b" as {"a", "1"} and {"b", ""}.
std::vector<std::pair<std::string, std::string>> Assignments(const std::string& text) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto item : absl::StrSplit(text, ',', absl::SkipEmpty())) {
    pairs.emplace_back(absl::StrSplit(item, absl::MaxSplits('=', 1)));
  }
  return pairs;
}

absl::Status ReadCoarser(const Arguments& arguments, MeshOptions& options) {
  constexpr std::string_view kNeighbours[] = {"n", "ne", "e", "se", "s", "sw", "w", "nw"};
  for (const auto& [name, value] : Assignments(arguments.Text("--coarser"))) {
    const auto* neighbour = std::ranges::find(kNeighbours, name);
    int steps = 1;
    if (neighbour == std::end(kNeighbours) || (!value.empty() && !absl::SimpleAtoi(value, &steps))) {
      return arguments.Refuse("--coarser", "any of n, ne, e, se, s, sw, w and nw, such as n,ne or n=2,e");
    }
    options.coarser[neighbour - kNeighbours] = steps;
  }
  return absl::OkStatus();
}

absl::Status ReadColors(const Arguments& arguments, MeshOptions& options) {
  const std::string text = arguments.Text("--colors");
  if (text == "surfaces") return absl::OkStatus();
  options.colors = MeshOptions::Colors::kHeight;
  if (text == "height") return absl::OkStatus();
  for (auto [height, color] : Assignments(text)) {
    if (color.starts_with('#')) color.erase(0, 1);
    GradientStop& stop = options.gradient.emplace_back();
    uint32_t bits = 0;
    const char* end = color.data() + color.size();
    if (color.size() != 6 || std::from_chars(color.data(), end, bits, 16).ptr != end ||
        !absl::SimpleAtof(height, &stop.height)) {
      return arguments.Refuse("--colors", "surfaces, height, or a gradient such as 0=336633,900=ffffff");
    }
    stop.color = {static_cast<uint8_t>(bits >> 16), static_cast<uint8_t>(bits >> 8),
                  static_cast<uint8_t>(bits)};
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Season> ReadSeason(const Arguments& arguments) {
  if (!arguments.Has("--season")) return Season::kNone;
  const auto* found = std::ranges::find(kSeasonNames, arguments.Text("--season"));
  if (found == std::end(kSeasonNames))
    return arguments.Refuse("--season", "spring, summer, autumn or winter");
  return static_cast<Season>(found - kSeasonNames);
}

absl::StatusOr<std::vector<client::TileKind>> ReadKinds(const Arguments& arguments) {
  std::vector<client::TileKind> kinds;
  for (const std::string& name : std::vector<std::string>(absl::StrSplit(arguments.Text("--kinds"), ','))) {
    const auto format = std::ranges::find(TileFormats(), name, &TileFormat::kind_name);
    if (format == TileFormats().end()) return arguments.Refuse("--kinds", "any of " + KindChoices());
    if (std::ranges::find(kinds, format->kind) == kinds.end()) kinds.push_back(format->kind);
  }
  return kinds;
}

Option AgentOption(const std::string& uses) {
  const std::string start = uses.empty() ? "Which" : "For " + uses + ": which";
  return {"--agent", "NAME", start + " of the recipe's agents (default: the first)"};
}

std::vector<Option> TileOptions() {
  return {
      {"--mask", "NAME", "For mask: which of the recipe's named masks"},
      {"--profile", "NAME",
       "For vegetation and cover: pc, console, mobile or the recipe's own (default: full density)"},
      {"--cover", "NAME", "For cover: which grass or flower (default: the first)"},
      {"--control-map", "N", "For control: map N holds surfaces 4N to 4N + 3", "0"},
      {"--season", "SEASON", "For color: spring, summer, autumn or winter"},
      AgentOption("nav and nav_geometry"),
      {"--origin", "X,Z",
       "For nav: the tile whose corner is Detour's (0, 0) (default: 0,0, unless that is too far)"},
      {"--max-error", "METRES", "For mesh and collision: simplify to within this height", "0"},
      {"--coarser", "SIDES", "For mesh: neighbours that are a LOD coarser, such as n,ne; n=2 is two LODs"},
      {"--skirt-depth", "METRES", "For mesh: hang a wall this deep from the border", "0"},
      {"--colors", "FROM", "For mesh: surfaces, height, or a gradient such as 0=336633,900=ffffff",
       "surfaces"},
  };
}

absl::StatusOr<client::TileQuery> ReadQuery(const Arguments& arguments, const WorldInfo& world,
                                            client::TileKind kind, const TileAddress& address) {
  client::TileQuery query{
      .kind = kind, .address = address, .mask = arguments.Text("--mask"), .agent = arguments.Text("--agent")};
  query.profile = arguments.Text("--profile");
  query.cover = arguments.Text("--cover");
  TERRANE_ASSIGN_OR_RETURN(const int64_t control_map, arguments.Integer("--control-map", 0, 7));
  query.control_map = static_cast<int>(control_map);
  TERRANE_ASSIGN_OR_RETURN(query.season, ReadSeason(arguments));
  if (arguments.Has("--origin")) {
    const std::vector<std::string> words = absl::StrSplit(arguments.Text("--origin"), ',');
    if (words.size() != 2 || !absl::SimpleAtoi(words[0], &query.origin.x) ||
        !absl::SimpleAtoi(words[1], &query.origin.z)) {
      return arguments.Refuse("--origin", "X,Z in whole tiles, such as -3,5");
    }
  } else if (kind == client::TileKind::kNav) {
    TERRANE_ASSIGN_OR_RETURN(const AgentInfo* agent, FindAgent(world, query.agent));
    query.origin = NavOriginFor(NavLayoutFor(world.grid, *agent), address);
  }
  TERRANE_ASSIGN_OR_RETURN(query.max_error, ReadMetres(arguments, "--max-error"));
  query.mesh.max_error = query.max_error;
  TERRANE_ASSIGN_OR_RETURN(query.mesh.skirt_depth, ReadMetres(arguments, "--skirt-depth"));
  TERRANE_RETURN_IF_ERROR(ReadCoarser(arguments, query.mesh));
  TERRANE_RETURN_IF_ERROR(ReadColors(arguments, query.mesh));
  return query;
}

}  // namespace terrane
