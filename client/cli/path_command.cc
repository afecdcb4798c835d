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
};

absl::Status Path(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const PathEnd from, ReadPathEnd(arguments, "--from"));
  TERRANE_ASSIGN_OR_RETURN(const PathEnd to, ReadPathEnd(arguments, "--to"));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const NavPath path, session.client.FindPath(from, to, arguments.Text("--agent"),
                                                                       session.Reading(/*bulk=*/false)));
  double length = 0;
  std::string lines;
  Json points = Json::array();
  for (size_t i = 0; i < path.points.size(); ++i) {
    const auto [x, y, z] = path.points[i];
    if (i > 0) length += std::hypot(x - path.points[i - 1][0], z - path.points[i - 1][2]);
    points.push_back({Rounded(x, 3), Rounded(y, 3), Rounded(z, 3)});
    lines += fmt::format("{:12.2f} {:10.2f} {:12.2f}\n", x, y, z);
  }
  const OutcomeWords& outcome = kOutcomes[static_cast<int>(path.outcome) - 1];
  return Report(arguments,
                {{"complete", path.outcome == NavPath::Outcome::kComplete},
                 {"outcome", outcome.name},
                 {"length", Rounded(length, 3)},
                 {"points", points}},
                fmt::format("{}{}. {:.1f} m through {} points.\n", lines, outcome.sentence, length,
                            path.points.size()));
}

}  // namespace

Command PathCommand() {
  return {.name = "path",
          .summary = "Find a way between two places, and print its corners as x, y, z",
          .examples =
              "  terrane path --from 0,0 --to 600,-250\n"
              "  terrane path --from -30,12.5 --to 80,40 --agent truck --json\n"
              "  terrane path --from 128,20,64 --to 128,3,64    from a bridge to the ground below it",
          .options = {Required({"--from", "X,Z", "The start, in metres; X,Y,Z picks one of several levels"}),
                      Required({"--to", "X,Z", "The goal, in the same way"}), AgentOption()},
          .run = Path};
}

}  // namespace terrane::cli
