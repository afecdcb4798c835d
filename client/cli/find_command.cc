#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"
#include "support/tile_files/geojson.h"
#include "support/tile_files/tile_parameters.h"

namespace terrane::cli {
namespace {

// In the order of SpeciesKind.
const std::vector<std::string> kSpeciesKindWords = {"building", "resource", "rock", "tree", "bush"};

std::vector<std::string> FeatureKindWords() {
  std::vector<std::string> words;
  for (int kind = 1; FeatureKindName(static_cast<FeatureKind>(kind)) != "unknown"; ++kind)
    words.emplace_back(FeatureKindName(static_cast<FeatureKind>(kind)));
  return words;
}

std::string FindableKinds() {
  return absl::StrJoin(kSpeciesKindWords, ", ") + ", " + absl::StrJoin(FeatureKindWords(), ", ");
}

// Adds the kind that is numbered as the word is among `words`, from 1.
template <class Kind>
bool AddKindNamed(const std::string& word, const std::vector<std::string>& words, std::vector<Kind>& kinds) {
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) kinds.push_back(static_cast<Kind>(found - words.begin() + 1));
  return found != words.end();
}

template <class Kind>
std::string WordOfKind(Kind kind, const std::vector<std::string>& words) {
  const size_t index = static_cast<size_t>(kind) - 1;
  return index < words.size() ? words[index] : "unknown";
}

absl::StatusOr<FindQuery> ReadFindQuery(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--species"}));
  FindQuery query;
  for (const std::string& names : arguments.All("--species"))
    std::ranges::move(SplitNames(names), std::back_inserter(query.species));
  for (const std::string& word : arguments.All("--kind")) {
    if (!AddKindNamed(word, kSpeciesKindWords, query.kinds) &&
        !AddKindNamed(word, FeatureKindWords(), query.features))
      return absl::InvalidArgumentError(fmt::format("--kind is \"{}\"; allowed: {}", word, FindableKinds()));
  }
  if (!arguments.Has("--near") && !arguments.Has("--area"))
    return absl::InvalidArgumentError("give --near or --area");
  if (arguments.Has("--near")) {
    TERRANE_ASSIGN_OR_RETURN(query.near, ReadPoint(arguments, "--near"));
  }
  if (arguments.Has("--area")) {
    TERRANE_ASSIGN_OR_RETURN(const auto corners, ReadEnds(arguments, "--area"));
    query.area = Box::Spanning(corners[0], corners[1]);
  }
  if (arguments.Has("--within")) {
    TERRANE_ASSIGN_OR_RETURN(query.within, arguments.Number("--within", 0.001, 1e9));
  }
  TERRANE_ASSIGN_OR_RETURN(query.count, arguments.Integer("--count", 1, kMaxFound));
  return query;
}

absl::Status RunFind(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const FindQuery query, ReadFindQuery(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const std::vector<FindResult> results,
                           session.client.Find({&query, 1}, session.Reading(/*bulk=*/false)));
  const std::vector<SpeciesInfo>& species = session.world.info.species;
  Json all = Json::array();
  std::vector<std::vector<std::string>> rows = {{"ID", "KIND", "NAME", "X", "Y", "Z", "DISTANCE"}};
  for (const Found& one : results.front().found) {
    if (one.species && static_cast<size_t>(*one.species) >= species.size())
      return absl::DataLossError("the server sent an unknown species");
    const std::string kind = one.species ? WordOfKind(species[*one.species].kind, kSpeciesKindWords)
                                         : WordOfKind(one.feature, FeatureKindWords());
    Json& json = all.emplace_back(Json{{"id", std::to_string(one.id)},
                                       {"kind", kind},
                                       {one.species ? "species" : "name", one.name},
                                       {"x", one.x},
                                       {"y", one.y},
                                       {"z", one.z},
                                       {"distance", Rounded(one.distance, 3)}});
    if (one.species) json.update({{"yaw", one.yaw}, {"scale", one.scale}, {"variant", one.variant}});
    if (!one.type.empty()) json["type"] = one.type;
    std::vector<std::string>& row = rows.emplace_back(std::vector{
        std::to_string(one.id), one.type.empty() ? kind : fmt::format("{} ({})", kind, one.type), one.name});
    for (const double number : {one.x, one.y, one.z, one.distance})
      row.push_back(fmt::format("{:.2f}", number));
  }
  if (results.front().truncated)
    fmt::print(stderr, "There are more than these {}, which are the nearest. Search a smaller area.\n",
               all.size());
  return Report(arguments, all, all.empty() ? "None found.\n" : AsColumns(rows));
}

}  // namespace

Command FindCommand() {
  return {.name = "find",
          .summary = "List instances and features, nearest first",
          .examples =
              "  terrane find --species iron_ore --near 0,0 --count 5\n"
              "  terrane find --species iron_ore --area -2000,-2000:2000,2000 --json\n"
              "  terrane find --kind building --kind bridge --near 300,-120 --within 1500",
          .options = {Repeated({"--species", "NAME",
                                "One of the world's. Repeat it for more (default: all, unless --kind)"}),
                      Repeated({"--kind", "KIND", "Also all of a kind: " + FindableKinds()}),
                      {"--near", "X,Z", "Where distances are measured from (default: the middle of --area)"},
                      {"--within", "METRES",
                       "The greatest distance (default: all of --area, or 32 tiles' width)"},
                      {"--area", "X0,Z0:X1,Z1", "Only what lies in this rectangle, in metres"},
                      {"--count", "N",
                       "How many at most (default: all with --within or --area, and otherwise 10)"}},
          .run = RunFind};
}

}  // namespace terrane::cli
