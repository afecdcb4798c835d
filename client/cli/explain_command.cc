#include <fmt/core.h>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

// Where the queries are about.
absl::StatusOr<ExplainQuery> ReadExplainedPlace(const Arguments& arguments) {
  const int given = arguments.Has("--at") + arguments.Has("--area") + arguments.Has("--near");
  if (given != 1 || arguments.Has("--near") != arguments.Has("--within"))
    return absl::InvalidArgumentError("give --at, or --area, or --near with --within");
  ExplainQuery query;
  if (arguments.Has("--area")) {
    TERRANE_ASSIGN_OR_RETURN(const auto corners, ReadEnds(arguments, "--area"));
    query.area = Box::Spanning(corners[0], corners[1]);
    return query;
  }
  TERRANE_ASSIGN_OR_RETURN(query.at, ReadPoint(arguments, arguments.Has("--at") ? "--at" : "--near"));
  if (arguments.Has("--within")) {
    TERRANE_ASSIGN_OR_RETURN(const double within, arguments.Number("--within", 0.001, 1e9));
    query.area = Box::Around(query.at, within);
  }
  return query;
}

std::vector<ExplainQuery> ExplainQueries(const Arguments& arguments, const ExplainQuery& place,
                                         const WorldInfo& world) {
  std::vector<std::string> species = arguments.All("--species");
  std::vector<std::string> surfaces = arguments.All("--surface");
  if (species.empty() && surfaces.empty()) {
    for (const SpeciesInfo& one : world.species) species.push_back(one.name);
    for (const SurfaceInfo& one : world.surfaces) surfaces.push_back(one.name);
  }
  std::vector<ExplainQuery> queries;
  for (const std::string& name : species) queries.emplace_back(place).species = name;
  for (const std::string& name : surfaces) queries.emplace_back(place).surface = name;
  return queries;
}

Json ExplanationJson(const ExplainQuery& query, const Explanation& explanation) {
  Json rules = Json::array();
  for (const RuleOutcome& rule : explanation.rules) {
    rules.push_back(
        {{"rule", rule.rule}, {"before", Rounded(rule.before, 6)}, {"after", Rounded(rule.after, 6)}});
    if (rule.value) rules.back()["value"] = Rounded(*rule.value, 3);
  }
  return {{query.species.empty() ? "surface" : "species", query.species + query.surface},
          {"asked", Rounded(explanation.asked, 6)},
          {"got", Rounded(explanation.got, 6)},
          {"rules", std::move(rules)}};
}

std::string ExplanationText(const ExplainQuery& query, const Explanation& explanation) {
  const bool counts = query.area && !query.species.empty();
  const auto amount = [counts](double number) {
    return counts ? fmt::format("{}", Rounded(number, number < 1 ? 2 : 1))
                  : fmt::format("{:.1f}%", 100 * number);
  };
  std::string heading = fmt::format("Surface {}: {} of the ground", query.surface, amount(explanation.got));
  if (counts) {
    heading = fmt::format("Species {}: {} of the {} asked for", query.species, amount(explanation.got),
                          amount(explanation.asked));
  } else if (!query.species.empty()) {
    heading = fmt::format("Species {}: {} as likely as where it is most at home", query.species,
                          amount(explanation.got));
  }
  std::vector<std::vector<std::string>> rows = {{"  RULE", "LETS THROUGH", "LEAVES"}};
  if (!query.area && !query.species.empty()) rows[0].emplace_back("VALUE HERE");
  for (const RuleOutcome& rule : explanation.rules) {
    rows.push_back({"  " + rule.rule,
                    rule.before > 0 ? fmt::format("{:.1f}%", 100 * rule.after / rule.before) : "-",
                    amount(rule.after)});
    if (rule.value) rows.back().push_back(fmt::format("{:.2f}", *rule.value));
  }
  return AsColumns({{heading}}) + (explanation.rules.empty() ? "" : AsColumns(rows));
}

absl::Status RunExplain(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--species", "--surface"}));
  TERRANE_ASSIGN_OR_RETURN(const ExplainQuery place, ReadExplainedPlace(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  const std::vector<ExplainQuery> queries = ExplainQueries(arguments, place, session.world.info);
  TERRANE_ASSIGN_OR_RETURN(const std::vector<Explanation> explanations,
                           session.client.Explain(queries, session.Reading(/*bulk=*/place.area.has_value())));
  for (size_t i = 0; i < queries.size(); ++i) {
    TERRANE_RETURN_IF_ERROR(Report(arguments, ExplanationJson(queries[i], explanations[i]),
                                   (i > 0 ? "\n" : "") + ExplanationText(queries[i], explanations[i])));
  }
  return absl::OkStatus();
}

}  // namespace

Command ExplainCommand() {
  return {
      .name = "explain",
      .summary = "Show what each rule of a species or surface lets through, at a place or over an area",
      .examples =
          "  terrane explain --species iron_ore --area -2000,-2000:2000,2000\n"
          "  terrane explain --surface snow --at 120,-45\n"
          "  terrane explain --at 120,-45 --world my.toml    every species and surface of a recipe file",
      .options = {Repeated(
                      {"--species", "NAME",
                       "The species to explain. Repeat it for more; --json then gives one object a line"}),
                  Repeated({"--surface", "NAME", "The same for surfaces (default: all of both)"}),
                  {"--at", "X,Z", "One place, in metres"},
                  {"--area", "X0,Z0:X1,Z1", "A rectangle, in metres"},
                  {"--near", "X,Z", "The middle of a square"},
                  {"--within", "METRES", "Half of that square's side"}},
      .run = RunExplain};
}

}  // namespace terrane::cli
