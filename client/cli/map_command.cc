#include <fmt/core.h>

#include <algorithm>

#include "client/cli/commands.h"
#include "client/cli/map/draw.h"
#include "client/cli/map/draw_caves.h"
#include "client/cli/nav_overlays.h"
#include "client/cli/output.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "client/cli/tile_options.h"
#include "core/base/status_macros.h"
#include "core/formats/png_codec.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

using client::TileKind;

constexpr int64_t kFittingWidth = 2049;
constexpr int64_t kMaxPixels = int64_t{8193} * 8193;

// Fetches these kinds of every tile in the selection, and calls receive(address, data) for each.
template <class Receive>
absl::Status Fetch(const Session& session, const Selection& selection,
                   const std::vector<client::TileQuery>& kinds, Receive receive) {
  std::vector<client::TileQuery> queries;
  ForEachPoint(selection.tiles, [&](int64_t x, int64_t z) {
    for (const client::TileQuery& kind : kinds) queries.emplace_back(kind).address = {x, z, selection.lod};
  });
  return session.client.GetTiles(queries, session.Reading(/*bulk=*/true),
                                 [&](size_t, const absl::StatusOr<client::Tile>& tile) {
                                   if (tile.ok()) receive(tile->address, tile->data);
                                   return tile.status();
                                 });
}

absl::StatusOr<map::Layers> FetchLayers(const Session& session, const Selection& selection, Season season) {
  const WorldInfo& world = session.world.info;
  std::vector<client::TileQuery> kinds = {{TileKind::kHeight}, {TileKind::kWater}, {TileKind::kFeatures}};
  // Only LOD 0 has every instance. Further out, and in a season, the colour map paints the forests.
  if (selection.lod == 0 && season == Season::kNone) {
    kinds.push_back({TileKind::kSplat});
  } else {
    kinds.push_back({.kind = TileKind::kColor, .season = season});
  }
  // Beyond LOD 1 a crown is about a pixel, and is not worth placing.
  if (selection.lod <= 1 && season == Season::kNone) kinds.push_back({TileKind::kVegetation});
  map::Layers layers(world, selection.samples, selection.lod);
  TERRANE_RETURN_IF_ERROR(
      Fetch(session, selection, kinds, [&](const TileAddress& address, const client::TileData& data) {
        std::visit(
            [&](const auto& tile) {
              if constexpr (requires { layers.Add(address, tile); }) layers.Add(address, tile);
            },
            data);
      }));
  return layers;
}

// Features tiles have caves up to this LOD.
constexpr int kCoarsestCaveLod = 1;

absl::Status DrawCaves(const Session& session, const Selection& selection, const map::Layers& layers,
                       map::Canvas& canvas) {
  constexpr size_t kMostTiles = 4096;
  const GridSpec& grid = session.world.info.grid;
  Selection fine = selection;
  fine.lod = std::min(selection.lod, kCoarsestCaveLod);
  const int scale = 1 << (selection.lod - fine.lod);
  if (scale > 1 && selection.tiles.area() * scale * scale > kMostTiles) {
    return absl::InvalidArgumentError(
        fmt::format("--caves would read {} tiles of LOD {}; the limit is {}, so draw a smaller area",
                    selection.tiles.area() * scale * scale, fine.lod, kMostTiles));
  }
  fine.tiles = {selection.tiles.x * scale, selection.tiles.z * scale, selection.tiles.width * scale,
                selection.tiles.height * scale};
  std::vector<client::TileQuery> kinds = {{TileKind::kFeatures}};
  if (fine.lod == 0) kinds.push_back({TileKind::kVolume});
  map::CavePlan plan(canvas);
  TERRANE_RETURN_IF_ERROR(
      Fetch(session, fine, kinds, [&](const TileAddress& address, const client::TileData& data) {
        if (const auto* features = std::get_if<FeaturesTile>(&data))
          plan.Add(grid.Corner(address), *features, fine.lod > 0);
        if (const auto* volume = std::get_if<VolumeTile>(&data))
          plan.Add(grid.Corner(address), *volume, layers.heights());
      }));
  plan.Draw(canvas);
  return absl::OkStatus();
}

// Something drawn over the map if its option is given.
struct Overlay {
  Option option;
  absl::Status (*draw)(const Arguments&, const Session&, const Selection&, map::Canvas&);
};

absl::Status OverlayMask(const Arguments& arguments, const Session& session, const Selection& selection,
                         map::Canvas& canvas) {
  Grid<uint8_t> mask(selection.samples, 0);
  TERRANE_RETURN_IF_ERROR(Fetch(session, selection,
                                {{.kind = TileKind::kMask, .mask = arguments.Text("--mask")}},
                                [&](const TileAddress&, const client::TileData& data) {
                                  mask.Paste(std::get<MaskTile>(data).values);
                                }));
  map::DrawMask(mask, canvas);
  return absl::OkStatus();
}

std::vector<Overlay> Overlays() {
  return {
      {{"--mask", "NAME", "Show one of the recipe's named masks"}, OverlayMask},
      {{"--nav", "", "Show the navmesh of --agent"}, OverlayNavMesh},
      {{"--path", "X0,Z0:X1,Z1", "Show the path of --agent between two places, in metres"}, OverlayPath},
  };
}

absl::Status Map(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const Session session, OpenOrStartSession(arguments));
  const WorldInfo& world = session.world.info;
  TERRANE_ASSIGN_OR_RETURN(const Selection selection,
                           ReadSelection(arguments, world, kFittingWidth, kMaxPixels));
  TERRANE_ASSIGN_OR_RETURN(const TileQuery color, ReadQuery(arguments, world, TileKind::kColor, {}));
  TERRANE_ASSIGN_OR_RETURN(const map::Layers layers, FetchLayers(session, selection, color.season));
  map::Canvas canvas = map::DrawMap(layers);
  if ((selection.lod <= kCoarsestCaveLod || arguments.Has("--caves")) && !arguments.Has("--no-caves"))
    TERRANE_RETURN_IF_ERROR(DrawCaves(session, selection, layers, canvas));
  for (const Overlay& overlay : Overlays()) {
    if (!arguments.Has(overlay.option.name)) continue;
    TERRANE_RETURN_IF_ERROR(overlay.draw(arguments, session, selection, canvas));
  }

  const Rect& pixels = selection.samples;
  TERRANE_ASSIGN_OR_RETURN(const std::string png,
                           EncodePng(canvas.ToSrgb(), {pixels.width, pixels.height, /*channels=*/3}));
  const double spacing = canvas.spacing();
  const auto metres = [spacing](int64_t index) { return static_cast<double>(index) * spacing; };
  const auto [lowest, highest] = std::ranges::minmax(layers.heights());
  return WriteOutput(
      arguments, png,
      fmt::format("{} at LOD {}, {} x {} pixels of {} m, ground from {:.0f} to {:.0f} m", world.name,
                  selection.lod, pixels.width, pixels.height, spacing, lowest, highest),
      {{"world", world.name},
       {"revision", session.world.revision.number},
       {"lod", selection.lod},
       {"pixels", {pixels.width, pixels.height}},
       {"area",
        {{metres(pixels.x), metres(pixels.z)}, {metres(pixels.end_x() - 1), metres(pixels.end_z() - 1)}}},
       {"heights", {lowest, highest}}});
}

}  // namespace

Command MapCommand() {
  std::vector<Option> options = SelectionOptions();
  options.push_back(
      {"--lod", "L", "Level of detail, 0 to 10 (default: 0 for --tiles, or else what fits 2,049 pixels)"});
  options.push_back(OutputOption("The PNG file to write"));
  for (const Overlay& overlay : Overlays()) options.push_back(overlay.option);
  options.push_back({"--caves", "", "Show caves, arches and tunnels above LOD 1 too, which is slow"});
  options.push_back({"--no-caves", "", "Leave them out"});
  options.push_back({"--season", "SEASON", "Show the snow and leaves of spring, summer, autumn or winter"});
  options.push_back(AgentOption());
  return {.name = "map",
          .summary = "Draw a shaded map of a region, one pixel to a sample",
          .examples =
              "  terrane map -o world.png\n"
              "  terrane map --tiles -2,-2:1,1 --lod 3 -o valleys.png\n"
              "  terrane map --area -500,-500:500,500 --mask biome/forest -o forest.png\n"
              "  terrane map --tiles 0,0:1,1 --nav --path 20,20:480,400 -o route.png",
          .options = std::move(options),
          .run = Map};
}

}  // namespace terrane::cli
