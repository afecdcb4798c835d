#include "client/split/navmeshes.h"

#include <bit>
#include <cmath>
#include <random>

#include "client/cpp/editor.h"
#include "client/split/served_tiles.h"
#include "core/base/status_macros.h"
#include "core/tile/detour_format.h"
#include "support/export/detour_set.h"

namespace terrane::exports {
namespace {

constexpr size_t kEditsPerCall = 10000;
constexpr size_t kMaxTrees = 1'000'000;  // A world's limit on edits.
constexpr int kReferences = 1 << 22;

// No coarser than the file, and with a whole number of the world's tiles along the shorter side of one of
// ours.
GridSpec GridFor(const Cuts& cuts) {
  const double side = std::min(cuts.x.tile_size(), cuts.z.tile_size());
  const double finest = std::min(cuts.x.spacing(), cuts.z.spacing());
  const auto cells =
      static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(32.0, std::ceil(side / finest - 1e-6)))));
  return {std::min(cells, 256), side / cells};
}

// Around the heightmap, and in its gaps, lies a floor that is all hole.
std::string Recipe(const std::string& name, const HeightRange& ground, const NavSettings& settings,
                   const Cuts& cuts) {
  const GridSpec grid = GridFor(cuts);
  const double drop = std::min(10 + 10 * grid.cell_size, 2000.0);
  // By default the usual cell, or on coarse ground one that is as fine as the ground warrants.
  const std::optional<double> cell =
      settings.cell_size || grid.cell_size <= 1 ? settings.cell_size : std::min(grid.cell_size / 2, 32.0);
  return fmt::format(
      R"(name = "{}"
grid = {{ cells = {}, cell_size = {} }}
height = [
  {{ type = "constant", height = {} }},
  {{ type = "stamp", image = "heights.r32", pixels = [{}, {}], byte_order = "little", center = [{}, {}], size = [{}, {}], scale = 1, falloff = 0, blend = "replace" }},
]
hole = [{{ where = {{ height = [-inf, {}] }} }}]
species = [{{ name = "tree", radius = {}, height = 10, density = 1e-6, where = {{ height = [16384, inf] }} }}]
agent = [{{ name = "agent", radius = {}, max_slope = {}{} }}]
)",
      name, grid.cells, grid.cell_size, ground.low - drop, cuts.x.pixels, cuts.z.pixels, cuts.x.size / 2,
      cuts.z.size / 2, cuts.x.size, cuts.z.size, ground.low - drop / 2, settings.tree_radius,
      settings.agent_radius, settings.max_slope, cell ? fmt::format(", cell_size = {}", *cell) : "");
}

absl::Status PlantTrees(const client::Editor& editor, const std::string& world,
                        std::span<const Point> trees) {
  for (size_t first = 0; first < trees.size(); first += kEditsPerCall) {
    std::vector<client::EditOperation> edits;
    for (const Point at : trees.subspan(first, std::min(kEditsPerCall, trees.size() - first))) {
      edits.emplace_back(std::in_place_type<client::EditContent>, client::PlaceInstance{"tree", at});
    }
    TERRANE_RETURN_IF_ERROR(editor.ApplyEdits({.world = world}, edits).status());
  }
  return absl::OkStatus();
}

absl::Status WriteSets(const client::Client& client, const std::string& name, const Cuts& cuts,
                       const StartProgress& progress, Folder& folder, Manifest& manifest) {
  TERRANE_ASSIGN_OR_RETURN(const client::WorldDescription world, client.GetWorld(name));
  const client::ReadOptions reading = {.world = name, .bulk = true};
  Source source{.get_tiles = ServedTiles(client, reading), .world = world.info, .progress = progress};
  NavLayout layout = NavLayoutFor(world.info.grid, world.info.agents.front());
  const auto covering = [&](double size) {
    return static_cast<int>(std::ceil(size / world.info.grid.TileSize(0) - 1e-9));
  };
  std::vector<DetourSet> sets;
  for (int tile = 0; tile < cuts.count(); ++tile)
    sets.emplace_back(folder.Write(cuts.Name(tile) + "_navmesh.bin"));
  TERRANE_RETURN_IF_ERROR(source.Fetch(
      {0, 0, covering(cuts.x.size), covering(cuts.z.size)}, {source.Query(client::TileKind::kNav)},
      [&](size_t, const Tile& tile) {
        for (const std::string& bytes : std::get<NavTile>(tile.data).detour_tiles) {
          TERRANE_ASSIGN_OR_RETURN(const detour::Header header, detour::CheckTile(bytes));
          const Point middle = {(header.x + 0.5) * layout.tile_width, (header.z + 0.5) * layout.tile_width};
          TERRANE_RETURN_IF_ERROR(sets[cuts.TileAt(middle)].Add(bytes));
        }
        return folder.status();
      }));

  // Every set gets room for the tiles of all, or as many as references allow.
  int total = 0;
  layout.max_polygons = 1;
  for (const DetourSet& set : sets) {
    total += set.tile_count();
    layout.max_polygons = std::max<int>(layout.max_polygons, std::bit_ceil<unsigned>(set.most_polygons()));
  }
  layout.max_tiles = std::clamp(total, 1, kReferences / layout.max_polygons);
  if (total == 0)
    manifest.warnings.emplace_back("no ground is walkable; check --size, --height and --max-slope");
  if (total > layout.max_tiles) {
    manifest.warnings.push_back(fmt::format(
        "one navmesh holds {} of these {} Detour tiles, so load only those nearby", layout.max_tiles, total));
  }
  for (DetourSet& set : sets) {
    NavLayout own = layout;
    TERRANE_RETURN_IF_ERROR(set.Finish(own));
  }
  manifest.Add(
      "navmesh",
      {{"cell_size", layout.cell_size()}, {"tile_width", layout.tile_width}, {"detour_tiles", total}});
  return absl::OkStatus();
}

}  // namespace

absl::Status BakeNavmeshes(const client::Client& client, const Grid<float>& metres, const HeightRange& ground,
                           std::span<const Point> trees, const NavSettings& settings, const Cuts& cuts,
                           const StartProgress& progress, Folder& folder, Manifest& manifest) {
  if (settings.tree_radius == 0) trees = {};
  if (trees.size() > kMaxTrees) {
    return absl::InvalidArgumentError(
        fmt::format("at most {} trees can block a navmesh; give --tree-radius 0 or --no-nav", kMaxTrees));
  }
  if (ground.low < 2000 - kMaxHeight || ground.high >= kMaxHeight) {
    return absl::InvalidArgumentError(
        fmt::format("ground from {} to {} m is out of range for a navmesh; check --height, or give --no-nav",
                    ground.low, ground.high));
  }
  const client::Editor editor(client);
  const std::string name = fmt::format("split-{:08x}{:08x}", std::random_device()(), std::random_device()());
  client::Toml recipe{.text = Recipe(name, ground, settings, cuts), .file_name = "the navmesh's recipe"};
  TERRANE_ASSIGN_OR_RETURN(recipe.images["heights.r32"], editor.UploadFile(BytesOf(metres.values())));
  TERRANE_RETURN_IF_ERROR(editor.PutWorld({.world = name}, recipe).status());
  absl::Status status = PlantTrees(editor, name, trees);
  if (status.ok()) status = WriteSets(client, name, cuts, progress, folder, manifest);
  status.Update(editor.DeleteWorld(name));
  return status;
}

}  // namespace terrane::exports
