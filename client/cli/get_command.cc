#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "support/json.h"
#include "support/tile_files/tile_formats.h"

namespace terrane::cli {
namespace {

// That of --format, or else of the file's extension, or else the kind's default.
absl::StatusOr<const TileFormat*> ReadFormat(const Arguments& arguments) {
  const std::string kind = arguments.Text("KIND");
  const std::string output = absl::AsciiStrToLower(arguments.Text("--output"));
  const std::string wanted =
      arguments.Has("--format") ? arguments.Text("--format") : output.substr(output.rfind('.') + 1);
  const TileFormat* usual = nullptr;
  for (const TileFormat& format : TileFormats()) {
    if (KindName(format.kind) != kind) continue;
    if (format.name == wanted) return &format;
    if (usual == nullptr) usual = &format;
  }
  if (usual == nullptr) return arguments.Refuse("KIND", KindChoices());
  if (arguments.Has("--format")) return arguments.Refuse("--format", FormatChoices(kind));
  const auto is_wanted = [&](const TileFormat& format) { return format.name == wanted; };
  if (std::ranges::any_of(TileFormats(), is_wanted)) {
    return absl::InvalidArgumentError(fmt::format(
        "a {} tile is not a .{} file; allowed: {}. `terrane export` and `terrane map` write images", kind,
        wanted, FormatChoices(kind)));
  }
  return usual;
}

absl::Status Get(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const TileFormat* format, ReadFormat(arguments));
  TERRANE_ASSIGN_OR_RETURN(TileAddress address, ReadTile(arguments, "--tile"));
  TERRANE_ASSIGN_OR_RETURN(address.lod, arguments.Integer("--lod", 0, kMaxLod));
  if ((format->kind == TileKind::kMask) != arguments.Has("--mask")) {
    return absl::InvalidArgumentError("the kind `mask` and --mask NAME go together");
  }
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  TERRANE_ASSIGN_OR_RETURN(const TileQuery query,
                           ReadQuery(arguments, session.world.info, format->kind, address));
  TERRANE_ASSIGN_OR_RETURN(const client::Tile tile,
                           session.client.GetTile(query, session.Reading(/*bulk=*/false)));
  const WorldInfo& world = session.world.info;
  TERRANE_ASSIGN_OR_RETURN(const std::string bytes, format->write({tile.data, query, world}));
  const auto [x, z, lod] = tile.address;
  std::string summary = fmt::format("{} tile {},{} of {} at LOD {}, {} bytes", KindName(format->kind), x, z,
                                    world.name, lod, bytes.size());
  Json json = {{"world", world.name},
               {"revision", tile.revision.number},
               {"kind", KindName(format->kind)},
               {"format", format->name},
               {"tile", {x, z}},
               {"lod", lod},
               {"key", tile.key}};
  // Far from the world's origin, a nav tile may have been given an origin that the user did not name.
  if (query.kind == TileKind::kNav) {
    summary += fmt::format(", with origin {},{}", query.origin.x, query.origin.z);
    json["origin"] = {query.origin.x, query.origin.z};
  }
  return WriteOutput(arguments, bytes, summary, json);
}

std::string FormatHelp() {
  std::vector<std::string> lines;
  for (const TileKindInfo& kind : kTileKinds)
    lines.push_back(fmt::format("{}: {}", kind.name, FormatChoices(kind.name)));
  return absl::StrJoin(lines, "\n");
}

}  // namespace

Command GetCommand() {
  std::vector<Option> options = {
      Required({"KIND", "KIND", KindChoices()}),
      Required({"--tile", "X,Z", "Which tile; x runs east and z south"}),
      {"--lod", "L", "Level of detail, 0 to 10. Each doubles a tile's size", "0"},
      {"--format", "FORMAT", "By default the file's extension, or else the first of:\n" + FormatHelp()},
      OutputOption("The file to write"),
  };
  for (Option& option : TileOptions()) options.push_back(std::move(option));
  return {.name = "get",
          .summary = "Save one tile as a file",
          .examples =
              "  terrane get height --tile -3,5 --format r32 -o height.r32\n"
              "  terrane get splat --tile 0,0 --lod 3 -o splat.u8\n"
              "  terrane get vegetation --tile 0,0 -o trees.csv\n"
              "  terrane get color --tile 0,0 --lod 6 --season autumn -o minimap.png\n"
              "  terrane get water --tile 0,0 --lod 4 --format json -o -\n"
              "  terrane get mask --mask biome/forest --tile 0,0 -o forest.png\n"
              "  terrane get mesh --tile 0,0 --max-error 0.25 --coarser n,ne -o tile.glb\n"
              "  terrane get nav --tile 9000,0 --origin 9000,0 -o navmesh.bin",
          .options = std::move(options),
          .run = Get};
}

}  // namespace terrane::cli
