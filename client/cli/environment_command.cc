#include <fmt/format.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

// It fits a float. The server has the true limits.
constexpr double kHuge = 1e30;

// In the order of TimePreset.
constexpr std::string_view kPresets[] = {"", "dawn", "noon", "dusk", "night"};

absl::StatusOr<EnvironmentQuery> ReadEnvironmentQuery(const Arguments& arguments) {
  EnvironmentQuery query;
  TERRANE_ASSIGN_OR_RETURN(query.point, ReadPoint(arguments, "--at"));
  TERRANE_ASSIGN_OR_RETURN(query.time, arguments.Number("--time", -kHuge, kHuge));
  if (arguments.Has("--height")) {
    TERRANE_ASSIGN_OR_RETURN(const double height, arguments.Number("--height", -kHuge, kHuge));
    query.height = static_cast<float>(height);
  }
  const auto* preset = std::ranges::find(kPresets, arguments.Text("--preset"));
  if (preset == std::end(kPresets)) return arguments.Refuse("--preset", "dawn, noon, dusk or night");
  query.preset = static_cast<TimePreset>(preset - kPresets);
  return query;
}

Json Describe(const Environment& now) {
  const auto number = [](float value) { return std::stod(fmt::format("{:.5g}", value)); };
  const auto triple = [](const auto& three) {
    const auto [a, b, c] = three;
    return Json{Rounded(a, 4), Rounded(b, 4), Rounded(c, 4)};
  };
  return {{"time", Rounded(now.time, 5)},
          {"season", kSeasonNames[static_cast<int>(now.season)]},
          {"year_share", number(now.year_share)},
          {"sun_direction", triple(now.sun_direction)},
          {"sun_color", triple(now.sun_color)},
          {"ambient", triple(now.ambient)},
          {"sky_zenith", triple(now.sky_zenith)},
          {"sky_horizon", triple(now.sky_horizon)},
          {"fog_color", triple(now.fog_color)},
          {"fog_density", number(now.fog_density)},
          {"fog_halving", number(now.fog_halving)},
          {"wind", triple(now.wind)},
          {"cloud", number(now.cloud)},
          {"rain", number(now.rain)},
          {"snow", number(now.snow)},
          {"temperature", number(now.temperature)},
          {"snow_line", number(now.snow_line)}};
}

absl::Status RunEnvironment(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const EnvironmentQuery query, ReadEnvironmentQuery(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Environment now,
                           session.client.GetEnvironment(query, session.Reading(/*bulk=*/false)));
  const Json json = Describe(now);
  std::string text;
  for (const auto& member : json.items())
    text += fmt::format("{:<14} {}", member.key(), JsonLine(member.value()));
  return Report(arguments, json, text);
}

}  // namespace

Command EnvironmentCommand() {
  return {
      .name = "environment",
      .summary = "Print the sun, sky, fog, weather and season at a place and time",
      .examples =
          "  terrane environment --at 0,0 --preset dusk\n"
          "  terrane environment --at 300,-80 --time 315.25 --height 1500 --json",
      .options = {{"--at", "X,Z", "In metres", "0,0"},
                  {"--time", "DAYS", "World time: day 0 is the first of spring, and noon is at .5", "0.5"},
                  {"--preset", "WHEN", "Replaces the time of day: dawn, noon, dusk or night"},
                  {"--height", "METRES", "Of the viewer, above y = 0 (default: on the ground)"}},
      .run = RunEnvironment};
}

}  // namespace terrane::cli
