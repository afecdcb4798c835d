#include <fmt/format.h>

#include <algorithm>

#include "absl/strings/str_split.h"
#include "client/cli/commands.h"
#include "client/cli/flight.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "client/cli/tile_options.h"
#include "client/cpp/baked_view.h"
#include "core/base/status_macros.h"
#include "proto/codec/world_codec.h"
#include "support/files.h"
#include "support/json.h"
#include "support/tile_files/tile_formats.h"

namespace terrane::cli {
namespace {

// 0 if the option is not given.
absl::StatusOr<double> ReadNumber(const Arguments& arguments, const std::string& name, double low) {
  if (!arguments.Has(name)) return 0.0;
  return arguments.Number(name, low, 1e6);
}

absl::StatusOr<std::vector<Point>> ReadRoute(const Arguments& arguments, const GridSpec& grid) {
  std::vector<Point> route;
  for (const std::string& text : std::vector<std::string>(absl::StrSplit(arguments.Text("--route"), ':'))) {
    Arguments stop;
    stop.Set("stop", {text});
    const absl::StatusOr<Point> point = ReadPoint(stop, "stop");
    if (!point.ok())
      return arguments.Refuse("--route", "X,Z:X,Z:... in metres, such as 0,0:2000,0:2000,-500");
    TERRANE_RETURN_IF_ERROR(grid.TileAt(*point, 0).status());
    route.push_back(*point);
  }
  return route;
}

absl::StatusOr<client::ViewSettings> ReadSettings(const Arguments& arguments, const WorldInfo& world,
                                                  Point start) {
  client::ViewSettings settings = {
      .world = world.name, .profile = arguments.Text("--profile"), .compact = arguments.Has("--compact")};
  TERRANE_ASSIGN_OR_RETURN(const TileAddress first, world.grid.TileAt(start, 0));
  TERRANE_ASSIGN_OR_RETURN(std::vector<client::TileKind> kinds, ReadKinds(arguments));
  if (std::ranges::count(kinds, client::TileKind::kHeight) == 0) kinds.push_back(client::TileKind::kHeight);
  for (const client::TileKind kind : kinds) {
    TERRANE_ASSIGN_OR_RETURN(settings.feeds.emplace_back().query, ReadQuery(arguments, world, kind, first));
  }
  TERRANE_ASSIGN_OR_RETURN(settings.view_distance, ReadNumber(arguments, "--view-distance", 1));
  TERRANE_ASSIGN_OR_RETURN(settings.detail_distance, ReadNumber(arguments, "--detail-distance", 1));
  TERRANE_ASSIGN_OR_RETURN(settings.budget_bytes, arguments.Bytes("--budget"));
  return settings;
}

absl::StatusOr<FlightPlan> ReadPlan(const Arguments& arguments, const WorldInfo& world) {
  FlightPlan plan = {.options = {ServerAddress(arguments), arguments.Text("--cache")},
                     .one_stream = arguments.Has("--one-stream")};
  plan.options.baked = arguments.Text("--baked");
  TERRANE_ASSIGN_OR_RETURN(plan.options.credentials, ReadCredentials(arguments));
  TERRANE_ASSIGN_OR_RETURN(plan.route, ReadRoute(arguments, world.grid));
  TERRANE_ASSIGN_OR_RETURN(plan.settings, ReadSettings(arguments, world, plan.route.front()));
  TERRANE_ASSIGN_OR_RETURN(plan.speed, ReadNumber(arguments, "--speed", 0.1));
  TERRANE_ASSIGN_OR_RETURN(plan.height, ReadNumber(arguments, "--above", 0));
  TERRANE_ASSIGN_OR_RETURN(plan.spread, ReadNumber(arguments, "--spread", 0));
  TERRANE_ASSIGN_OR_RETURN(plan.viewers, arguments.Integer("--viewers", 1, 100'000));
  if (arguments.Has("--timeout")) {
    TERRANE_ASSIGN_OR_RETURN(plan.loading_limit, ReadNumber(arguments, "--timeout", 0));
  }
  return plan;
}

double Megabytes(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

void PrintJson(const FlightPlan& plan, const FlightReport& report) {
  const auto spread = [](const Durations& times) {
    return Json{{"p50", Rounded(times.Percentile(0.5), 6)},
                {"p99", Rounded(times.Percentile(0.99), 6)},
                {"max", Rounded(times.Percentile(1), 6)}};
  };
  const Json json = {{"world", plan.settings.world},
                     {"viewers", plan.viewers},
                     {"covered_seconds", Rounded(report.covered, 3)},
                     {"detailed_seconds", Rounded(report.detailed, 3)},
                     {"complete_seconds", Rounded(report.complete, 3)},
                     {"length", report.metres},
                     {"seconds", Rounded(report.seconds, 3)},
                     {"poll_seconds", spread(report.polls)},
                     {"wait_seconds", spread(report.waits)},
                     {"detailed_share", Rounded(report.detailed_share, 4)},
                     {"groundless_frames", report.groundless_frames},
                     {"received_bytes", report.received_bytes},
                     {"received_tiles", report.received_tiles},
                     {"cached_tiles", report.cached_tiles},
                     {"errors", report.errors},
                     {"peak_held_bytes", report.peak_held_bytes},
                     {"resident_bytes", report.resident_bytes}};
  fmt::print("{}", JsonLine(json));
}

void PrintText(const FlightPlan& plan, const FlightReport& report) {
  const auto spread = [](const Durations& times) {
    return fmt::format("{:.3f} ms median, {:.3f} ms at the 99th percentile, {:.3f} ms at most",
                       1e3 * times.Percentile(0.5), 1e3 * times.Percentile(0.99), 1e3 * times.Percentile(1));
  };
  std::vector<double> resident;
  std::ranges::transform(report.resident_bytes, std::back_inserter(resident), Megabytes);
  fmt::print("Flew {} viewer{} {:.0f} m over {} in {:.1f} s\n", plan.viewers, plan.viewers == 1 ? "" : "s",
             report.metres, plan.settings.world, report.seconds);
  fmt::print("Loading   covered in {:.2f} s, detailed underfoot in {:.2f} s, complete in {:.2f} s\n",
             report.covered, report.detailed, report.complete);
  fmt::print("Ground    detailed underfoot in {:.1f}% of frames, and missing in {}\n",
             100 * report.detailed_share, report.groundless_frames);
  fmt::print("Waits     {}\nPolls     {}\n", spread(report.waits), spread(report.polls));
  fmt::print("Received  {} tiles in {:.1f} MB, and read {} from the cache\n", report.received_tiles,
             Megabytes(report.received_bytes), report.cached_tiles);
  fmt::print("Memory    at most {:.1f} MB of tiles on a stream; the process, along the way: {:.0f} MB\n",
             Megabytes(report.peak_held_bytes), fmt::join(resident, " "));
}

absl::StatusOr<WorldInfo> FindWorld(const Arguments& arguments) {
  if (!arguments.Has("--baked")) {
    TERRANE_ASSIGN_OR_RETURN(const Session session, OpenSession(arguments));
    return session.world.info;
  }
  TERRANE_ASSIGN_OR_RETURN(const client::Credentials credentials, ReadCredentials(arguments));
  const auto files = client::BakedFiles::Open(arguments.Text("--baked"), credentials.ca_pem);
  TERRANE_ASSIGN_OR_RETURN(const bake::Index index, client::FetchBakeIndex(*files, /*cancelled=*/false));
  return FromProto(index.world());
}

absl::Status Run(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  TERRANE_ASSIGN_OR_RETURN(const WorldInfo world, FindWorld(arguments));
  TERRANE_ASSIGN_OR_RETURN(const FlightPlan plan, ReadPlan(arguments, world));
  RaiseOpenFileLimit();
  TERRANE_ASSIGN_OR_RETURN(const FlightReport report, Fly(plan));
  (arguments.Has("--json") ? PrintJson : PrintText)(plan, report);
  if (report.errors == 0) return absl::OkStatus();
  return absl::UnavailableError(fmt::format("{} calls or tiles failed{}{}", report.errors,
                                            report.last_error.ok() ? "" : ": ",
                                            std::string(report.last_error.message())));
}

}  // namespace

Command FlyCommand() {
  std::vector<Option> options = {
      {"--route", "X,Z:X,Z:...", "Where to go, in metres", "0,0:1000,0"},
      {"--speed", "M/S", "How fast", "100"},
      {"--above", "METRES", "How far above the ground", "2"},
      {"--viewers", "N", "How many, each on a connection of its own", "1"},
      {"--spread", "METRES", "The width of the square that they are spread over", "1000"},
      {"--one-stream", "", "Follow them all on one stream, as a game server does"},
      {"--kinds", "KIND,...", "What to stream, to which height is always added: " + KindChoices(),
       "height,splat,vegetation"},
      {"--view-distance", "METRES", "How far the coarsest ground reaches (default: that of --profile)"},
      {"--detail-distance", "METRES", "How far LOD 0 reaches (default: one tile)"},
      {"--compact", "", "Ask for compact tiles, as the viewer, Godot and Unity do"},
      {"--budget", "SIZE", "For the tiles of each stream", "1GB"},
      {"--cache", "DIR", "Keep up to 1 GB of tiles here between runs"},
      {"--baked", "DIR|URL", "Stream what `terrane bake -o` wrote, in place of a server"},
  };
  for (Option& option : TileOptions()) options.push_back(std::move(option));
  return {.name = "fly",
          .summary = "Stream tiles along a route as a game would, and report latency, bytes and memory",
          .examples =
              "  terrane fly --route 0,0:5000,0:5000,5000 --speed 200 --profile console\n"
              "  terrane fly --viewers 100 --kinds height --view-distance 1000 --speed 30 --route 0,0:300,0\n"
              "  terrane fly --viewers 64 --one-stream --kinds collision,nav --view-distance 200",
          .options = std::move(options),
          .run = Run};
}

}  // namespace terrane::cli
