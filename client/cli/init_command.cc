#include <fmt/core.h>

#include <filesystem>

#include "absl/strings/ascii.h"
#include "client/cli/commands.h"
#include "client/cli/output.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"
#include "support/files.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

constexpr std::string_view kStarter = R"(
seed = 1                                  # Any number or string. Another gives another world.
sea_level = 0                             # Leave it out for no sea.
bounds = [[-1024, -1024], [1024, 1024]]   # What `map` and `export` take by default. The world goes on beyond.

[grid]
cells = 256                               # Along a tile's edge.
cell_size = 1.0                           # Metres between samples.

# Height layers apply in order. Lengths are in metres; x runs east and z south.
[[height]]
type = "noise"
wavelength = 3000
amplitude = 150
base = -35
octaves = 6

[[height]]
type = "stamp"
shape = "mountain"                        # Or your own heightmap: image = "massif.png"
center = [-300, -300]
size = 1800
height = 350

[[height]]
type = "erosion"                          # Cuts valleys, and adds rivers and lakes.

# Later surfaces paint over earlier ones.
[[surface]]
name = "grass"
color = "#5f8a45"

[[surface]]
name = "sand"
color = "#d6c79a"
where = { height = [-inf, 3] }

[[surface]]
name = "rock"
color = "#85807a"
where = { slope = [35, 90] }

[[species]]
name = "pine"
density = 80                              # Per hectare, where it is most at home.
spacing = 4                               # The least distance between two.
radius = 0.4                              # Its trunk, which blocks navigation.
where = { surface = "grass", height = [10, 250], slope = [0, 30] }

# Grass and flowers come as density maps.
[[cover]]
name = "daisies"
where = { surface = "grass", slope = [0, 15] }

# For villages and the roads between them, take the # off these three lines.
# [[settlement]]
# name = "village"
# [roads]

# Who the navmesh is for.
[[agent]]
name = "human"
radius = 0.5
max_slope = 45
)";

// The file's name, in the characters that suit a world's.
std::string WorldName(const std::filesystem::path& file) {
  std::string name;
  for (const char c : file.stem().string().substr(0, 64)) {
    if (absl::ascii_isalnum(c)) {
      name += absl::ascii_tolower(c);
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  if (name.ends_with('-')) name.pop_back();
  return name.empty() ? "world" : name;
}

absl::Status Init(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckNoRevision(arguments));
  std::filesystem::path file = arguments.Text("FILE");
  const std::string recipe = fmt::format(
      "# A Terrane recipe. docs/recipes.md explains it, and docs/recipe-reference.md lists every key.\n"
      "name = \"{}\"\n"
      "generator = {:<30}# Its terrain stays the same in every later release.{}",
      WorldName(file), kNewestGenerator, kStarter);
  if (file == "-") return WriteStandardOutput(recipe);
  if (!file.has_filename()) return arguments.Refuse("FILE", "a file's name, such as valley.toml");
  if (file.extension() != ".toml") file += ".toml";
  std::error_code unknown;
  if (exists(symlink_status(file, unknown))) {
    return absl::AlreadyExistsError(fmt::format("{} exists already; give another name", file.string()));
  }
  TERRANE_RETURN_IF_ERROR(WriteFile(file, recipe));
  return Report(arguments, {{"file", file.string()}},
                fmt::format("Wrote {0}. Next:\n"
                            "  terrane map --world {0} -o map.png\n"
                            "  terrane-server --world {0} --watch\n",
                            file.string()));
}

}  // namespace

Command InitCommand() {
  return {.name = "init",
          .summary = "Write a commented recipe to start from",
          .examples = "  terrane init valley.toml",
          .options = {{"FILE", "FILE", "The recipe to write, or - for standard output", "world.toml"}},
          .run = Init};
}

}  // namespace terrane::cli
