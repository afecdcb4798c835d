#include <fmt/core.h>

#include "client/cli/bake_to_folder.h"
#include "client/cli/baker.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "support/json.h"
#include "support/tile_files/tile_formats.h"

namespace terrane::cli {
namespace {

constexpr int64_t kMaxSamples = int64_t{1} << 40;

std::vector<Option> FolderOptions() {
  return {{"--backdrop", "METRES",
           "With -o: how far coarser ground reaches around the region (default: the longest view distance)"},
          {"--time", "DAYS", "With -o: that of the stored weather and season (default: a summer morning)"},
          {"--prune", "", "With -o: remove the tiles of earlier bakes that this one does not use"},
          {"--server-only", "", "With -o: keep the species that players may not see"}};
}

absl::Status BakeToCache(const Arguments& arguments, const Session& session, const Selection& selection,
                         const std::vector<TileKind>& kinds, int calls) {
  const WorldInfo& world = session.world.info;
  const auto queries_at = [&](int64_t x, int64_t z) -> absl::StatusOr<std::vector<TileQuery>> {
    std::vector<TileQuery> queries;
    for (const TileKind kind : kinds) {
      TERRANE_ASSIGN_OR_RETURN(queries.emplace_back(),
                               ReadQuery(arguments, world, kind, {x, z, selection.lod}));
    }
    return queries;
  };
  const auto count = static_cast<int64_t>(selection.tiles.area() * kinds.size());
  double seconds = 0;
  {
    Progress progress(count, "tiles");
    TERRANE_RETURN_IF_ERROR(
        RunBakeTask(session, {selection.tiles, /*headers_only=*/true, queries_at}, calls, progress));
    seconds = progress.seconds();
  }
  return Report(
      arguments,
      {{"world", world.name},
       {"revision", session.world.revision.number},
       {"tiles", count},
       {"seconds", Rounded(seconds, 3)}},
      fmt::format("Baked {} tile{} of {} in {:.1f} s\n", count, count == 1 ? "" : "s", world.name, seconds));
}

absl::Status Bake(const Arguments& arguments) {
  const bool to_folder = arguments.Has("--output");
  for (const Option& option : FolderOptions()) {
    if (!to_folder && arguments.Has(option.name))
      return absl::InvalidArgumentError(option.name + " is only for a bake into a folder, with -o");
  }
  std::vector<TileKind> kinds = {TileKind::kNav};
  if (arguments.Has("--kinds")) {
    TERRANE_ASSIGN_OR_RETURN(kinds, ReadKinds(arguments));
  }
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--profile", "--agent", "--mask", "--cover", "--species"}));
  TERRANE_ASSIGN_OR_RETURN(const int64_t calls, arguments.Integer("--calls", 1, kMostBakeCalls));
  TERRANE_ASSIGN_OR_RETURN(Session session,
                           to_folder ? OpenOrStartSession(arguments) : OpenSession(arguments));
  TERRANE_RETURN_IF_ERROR(CheckRegionIsKnown(arguments, session.world.info));
  TERRANE_ASSIGN_OR_RETURN(const Selection selection,
                           ReadSelection(arguments, session.world.info, kMaxSamples, kMaxSamples));
  if (to_folder) return BakeToFolder(arguments, std::move(session), selection, static_cast<int>(calls));
  return BakeToCache(arguments, session, selection, kinds, static_cast<int>(calls));
}

}  // namespace

Command BakeCommand() {
  std::vector<Option> options = SelectionOptions();
  options.push_back(
      {.name = "--output",
       .value = "DIR",
       .help = "Write static files that a game can stream with no server. Only what is new is added",
       .alias = "-o"});
  options.push_back(
      {"--kinds", "KIND,...", KindChoices() + " (default: nav; with -o, all that the engines' add-ons use)"});
  options.push_back({"--lod", "L", "Level of detail, 0 to 10; with -o, the finest", "0"});
  options.push_back(
      {"--calls", "N", "Calls under way at once (default: 3 for each replica that the proxy reports)"});
  for (Option& option : FolderOptions()) options.push_back(std::move(option));
  for (Option& option : TileOptions()) options.push_back(std::move(option));
  return {.name = "bake",
          .summary = "Make a region's tiles ahead of time, into the server's cache or as static files",
          .examples =
              "  terrane bake --tiles -4,-4:3,3 --kinds height,nav\n"
              "  terrane bake --area 0,0:2048,2048 --kinds mesh --lod 2 --max-error 0.5\n"
              "  terrane bake --world valley.toml --area -1000,-1000:1000,1000 -o terrain",
          .options = std::move(options),
          .run = Bake};
}

}  // namespace terrane::cli
