// The commands that ask where an agent can go.
#include <fmt/core.h>

#include <cmath>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

struct OutcomeWords {
  std::string_view name;
  std::string_view sentence;
};
// In the order of NavPath::Outcome.
constexpr OutcomeWords kOutcomes[] = {
    {"complete", "Complete"},
    {"unreachable", "Not complete: there is no way to the goal"},
    {"limit_reached", "Not complete: there is no way within the search's limit"},
    {"start_blocked", "Not complete: the start is not on walkable ground"},
    {"goal_blocked", "Not complete: the goal is not on walkable ground"},
    {"partial", "The first stretch"},
};

struct ListedPoints {
  explicit ListedPoints(const std::vector<PathPoint>& points) {
    for (size_t i = 0; i < points.size(); ++i) {
      const auto [x, y, z] = points[i];
      if (i > 0) length += std::hypot(x - points[i - 1][0], z - points[i - 1][2]);
      json.push_back({Rounded(x, 3), Rounded(y, 3), Rounded(z, 3)});
      lines += fmt::format("{:12.2f} {:10.2f} {:12.2f}\n", x, y, z);
    }
  }

  double length = 0;
  Json json = Json::array();
  std::string lines;
};

absl::Status Path(const Arguments& arguments) {
  PathQuery query;
  TERRANE_ASSIGN_OR_RETURN(query.from, ReadPathEnd(arguments, "--from"));
  TERRANE_ASSIGN_OR_RETURN(query.to, ReadPathEnd(arguments, "--to"));
  if (arguments.Has("--detail")) {
    TERRANE_ASSIGN_OR_RETURN(query.detail_distance, arguments.Number("--detail", 1, 1e9));
  }
  TERRANE_ASSIGN_OR_RETURN(query.max_tiles,
                           arguments.Integer("--max-tiles", 1, NavLayout{}.max_path_tiles()));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const NavPath path, session.client.FindRoute(query, arguments.Text("--agent"),
                                                                        session.Reading(/*bulk=*/false)));
  const ListedPoints points(path.points);
  const OutcomeWords& outcome = kOutcomes[static_cast<int>(path.outcome) - 1];
  Json json = {{"complete", path.outcome == NavPath::Outcome::kComplete},
               {"outcome", outcome.name},
               {"length", Rounded(points.length, 3)},
               {"points", points.json}};
  std::string text = fmt::format("{}{}. {:.1f} m through {} points.\n", points.lines, outcome.sentence,
                                 points.length, path.points.size());
  const ListedPoints route(path.route);
  if (arguments.Has("--detail")) {
    json.update(
        {{"route_length", Rounded(route.length, 3)}, {"route", route.json}, {"doubtful", path.doubtful}});
  }
  if (!path.route.empty()) {
    text += fmt::format("{}The coarse route goes on for {:.0f} m{}.\n", route.lines, route.length,
                        path.doubtful ? ", and crosses what seems to bar the way" : "");
  }
  return Report(arguments, json, text);
}

absl::Status RunWalkable(const Arguments& arguments) {
  RandomPointsQuery query;
  TERRANE_ASSIGN_OR_RETURN(query.from, ReadPathEnd(arguments, "--near"));
  if (arguments.Has("--within")) {
    TERRANE_ASSIGN_OR_RETURN(query.within, arguments.Number("--within", 0.001, 1e9));
  }
  TERRANE_ASSIGN_OR_RETURN(query.count, arguments.Integer("--random", 1, kMaxRandomPoints));
  TERRANE_ASSIGN_OR_RETURN(query.seed, arguments.Integer("--seed", 0, INT64_MAX));
  if (query.count > 0 && query.within == 0) return absl::InvalidArgumentError("--random needs --within");
  if (query.count == 0 && arguments.Has("--seed")) return absl::InvalidArgumentError("--seed needs --random");
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  const std::string agent = arguments.Text("--agent");
  const client::ReadOptions options = session.Reading(/*bulk=*/false);
  std::vector<PathPoint> found;
  if (query.count > 0) {
    TERRANE_ASSIGN_OR_RETURN(found, session.client.FindRandomPoints(query, agent, options));
  } else {
    TERRANE_ASSIGN_OR_RETURN(const std::vector<Walkable> nearest,
                             session.client.FindWalkable({&query.from, 1}, query.within, agent, options));
    if (nearest.front().point) found.push_back(*nearest.front().point);
  }
  const ListedPoints points(found);
  return Report(arguments, points.json, found.empty() ? "There is no walkable ground near.\n" : points.lines);
}

}  // namespace

Command PathCommand() {
  return {
      .name = "path",
      .summary = "Find a way between two places, and print its corners as x, y, z",
      .examples =
          "  terrane path --from 0,0 --to 600,-250\n"
          "  terrane path --from -30,12.5 --to 80,40 --agent truck --json\n"
          "  terrane path --from 128,20,64 --to 128,3,64    from a bridge to the ground below it\n"
          "  terrane path --from 0,0 --to -40000,-30000 --detail 500",
      .options = {Required({"--from", "X,Z", "The start, in metres; X,Y,Z picks one of several levels"}),
                  Required({"--to", "X,Z", "The goal, in the same way"}),
                  {"--detail", "M", "Find only so many metres in detail, and a coarse route for the rest"},
                  {"--max-tiles", "N",
                   "The most Detour tiles to bake; by default 4,096, and more for a long way"},
                  AgentOption()},
      .run = Path};
}

Command WalkableCommand() {
  return {.name = "walkable",
          .summary = "Print the nearest place where an agent can stand, or random ones that it can walk to",
          .examples =
              "  terrane walkable --near 120,-45\n"
              "  terrane walkable --near 0,0 --within 200 --random 10 --seed 7 --json",
          .options = {Required({"--near", "X,Z", "In metres; X,Y,Z picks one of several levels"}),
                      {"--within", "M",
                       "How far away to look; for the nearest, by default a Detour tile's width"},
                      {"--random", "N", "Give so many random places that can be reached from there"},
                      {"--seed", "N", "Picks the random places"},
                      AgentOption()},
          .run = RunWalkable};
}

}  // namespace terrane::cli
