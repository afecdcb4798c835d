#include <fmt/core.h>

#include <cstdio>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

absl::StatusOr<SiteQuery> ReadSiteQuery(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--mask", "--agent"}));
  SiteQuery query{.mask = arguments.Text("--mask"), .agent = arguments.Text("--agent")};
  TERRANE_ASSIGN_OR_RETURN(query.near, ReadPoint(arguments, "--near"));
  TERRANE_ASSIGN_OR_RETURN(query.within, arguments.Number("--within", 0.001, 1e8));
  TERRANE_ASSIGN_OR_RETURN(query.count, arguments.Integer("--count", 1, kMaxSites));
  TERRANE_ASSIGN_OR_RETURN(query.spacing, arguments.Number("--spacing", 0, 1e8));
  TERRANE_ASSIGN_OR_RETURN(query.least_score, arguments.Number("--least-score", 0.001, 1));
  TERRANE_ASSIGN_OR_RETURN(query.seed, arguments.Integer("--seed", 0, INT64_MAX));
  if (arguments.Has("--reachable-from")) {
    TERRANE_ASSIGN_OR_RETURN(query.reachable_from, ReadPathEnd(arguments, "--reachable-from"));
  }
  return query;
}

absl::Status RunSites(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const SiteQuery query, ReadSiteQuery(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const FoundSites found,
                           session.client.FindSites(query, session.Reading(/*bulk=*/false)));
  if (found.start_blocked) {
    return absl::FailedPreconditionError(
        "there is no walkable ground near --reachable-from; `terrane walkable` finds the nearest");
  }
  Json sites = Json::array();
  std::string text;
  for (const FoundSite& site : found.sites) {
    sites.push_back({{"x", site.x}, {"y", site.y}, {"z", site.z}, {"score", Rounded(site.score, 4)}});
    text += fmt::format("{:12.2f} {:10.2f} {:12.2f} {:7.3f}\n", site.x, site.y, site.z, site.score);
  }
  if (found.limit_reached)
    fmt::print(stderr, "Some places were too much work to check. A smaller --within may find more.\n");
  return Report(arguments, sites, fmt::format("{}Found {} of {}.\n", text, found.sites.size(), query.count));
}

}  // namespace

Command SitesCommand() {
  return {
      .name = "sites",
      .summary = "Find places that satisfy a mask, best first, and print their x, y, z and score",
      .examples =
          "  terrane sites --mask biome/forest --near 0,0 --within 2000 --count 5 --spacing 300\n"
          "  terrane sites --mask '{ slope = [0, 8], water_distance = [5, 100] }' --near 0,0 --within 1000 "
          "\\\n"
          "    --count 3 --spacing 200 --reachable-from 0,0 --json",
      .options = {Required({"--mask", "NAME", "One of the world's masks, or a table of conditions"}),
                  Required({"--near", "X,Z", "The middle of the circle to search, in metres"}),
                  Required({"--within", "M", "Its radius"}),
                  Required({"--count", "N", "How many to find"}),
                  {"--spacing", "M", "The least distance between two sites", "0"},
                  {"--least-score", "S", "The least value of the mask that will do", "0.5"},
                  {"--seed", "N", "Take equally good places in a random order, and not the nearest first"},
                  {"--reachable-from", "X,Z", "Only places that the agent can walk to from here; also X,Y,Z"},
                  AgentOption()},
      .run = RunSites};
}

}  // namespace terrane::cli
