#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

using Worlds = std::vector<client::WorldDescription>;

Json NamesIn(const auto& items) {
  Json names = Json::array();
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

Json AsJson(const Worlds& worlds) {
  Json objects = Json::array();
  for (const auto& [info, revision] : worlds) {
    objects.push_back({{"name", info.name},
                       {"revision", revision.number},
                       {"revision_hash", revision.hash},
                       {"generator", info.generator},
                       {"cells", info.grid.cells},
                       {"cell_size", info.grid.cell_size},
                       {"sea_level", info.sea_level},
                       {"bounds", CornersOf(info.bounds)},
                       {"surfaces", NamesIn(info.surfaces)},
                       {"species", NamesIn(info.species)},
                       {"agents", NamesIn(info.agents)},
                       {"masks", info.masks},
                       {"covers", NamesIn(info.covers)},
                       {"biomes", NamesIn(info.biomes)},
                       {"profiles", NamesIn(info.profiles)},
                       {"max_vegetation_lod", info.max_vegetation_lod}});
  }
  return objects;
}

std::string AsTable(const Worlds& worlds) {
  std::vector<std::vector<std::string>> rows{{"NAME", "REVISION", "TILE", "SURFACES", "SPECIES", "MASKS"}};
  for (const auto& [info, revision] : worlds) {
    rows.push_back({info.name, std::to_string(revision.number),
                    fmt::format("{} x {} m", info.grid.cells, info.grid.cell_size),
                    std::to_string(info.surfaces.size()), std::to_string(info.species.size()),
                    info.masks.empty() ? "-" : absl::StrJoin(info.masks, ", ")});
  }
  return AsColumns(rows);
}

absl::Status ListWorlds(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  TERRANE_ASSIGN_OR_RETURN(const client::Client server, Connect(arguments));
  TERRANE_ASSIGN_OR_RETURN(const Worlds worlds, server.ListWorlds());
  return Report(arguments, AsJson(worlds), AsTable(worlds));
}

}  // namespace

Command WorldCommand() {
  std::vector<Command> subcommands = {{.name = "list",
                                       .summary = "List the server's worlds, the default first",
                                       .examples = "  terrane world list --json --server 127.0.0.1:7420",
                                       .run = ListWorlds}};
  std::ranges::move(WorldAdminCommands(), std::back_inserter(subcommands));
  return {.name = "world",
          .summary = "List, create, copy and delete the server's worlds",
          .examples =
              "  terrane world list\n  terrane world put valley.toml\n  terrane world fork staging --world "
              "valley",
          .subcommands = std::move(subcommands)};
}

}  // namespace terrane::cli
