#include "core/pipeline/nav_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/status_macros.h"
#include "core/edit/edit_types.h"
#include "core/mesh/holes.h"
#include "core/mesh/lattice.h"
#include "core/mesh/mesh_builder.h"
#include "core/mesh/slab_triangles.h"
#include "core/nav/bake.h"
#include "core/nav/path_search.h"
#include "core/nav/walk_grid.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/obstacles.h"
#include "core/pipeline/slabs.h"
#include "core/pipeline/tile_steps.h"

namespace terrane {
namespace {

// One agent of one world.
struct Walker {
  WorldPtr world;
  const AgentRules* agent;
  NavLayout layout;
  double spacing;
  Key reads;
  EditReach reach;

  StepInfo Info(std::string_view name, const TileAddress& tile, const Key& edits, int part = 0) const {
    return TileStepInfo(name, *world, tile, MakeKey(reads, part), edits);
  }
  Box Square(const TileAddress& tile) const { return Region::OfTile(world->info.grid, tile).Bounds(); }

  // Quads around a square that baking it reads.
  int margin() const { return GroundMargin(agent->info, spacing, layout.cell_size()); }
  // RecastDemo's border is the radius in whole cells, and three more.
  int border() const {
    return static_cast<int>(CeilToInt((agent->info.radius + 4 * layout.cell_size()) / spacing));
  }
  int geometry_margin() const { return border() + StepReach(agent->info, spacing); }

  // Of the edits and slabs that can change a square and `quads` around it.
  Key Edits(const Box& square, int quads) const {
    const Box box = square.Grown(quads * spacing);
    const Key slabs = SlabDigest(world, box);
    if (world->edits.empty()) return slabs;
    // Only over a slab does it matter how high a wall stands.
    return Joined({EditsInReach(*world, box, 0, reach), ObstacleEdits(*world, box), slabs,
                   slabs == Key{} ? Key{} : SeatingEdits(*world, box)});
  }
};

absl::StatusOr<Walker> FindWalker(const WorldPtr& world, std::string_view name) {
  TERRANE_ASSIGN_OR_RETURN(const AgentInfo* info, FindAgent(world->info, name));
  const AgentRules& agent = world->agents[info - world->info.agents.data()];
  return Walker{world,
                &agent,
                NavLayoutFor(world->info.grid, *info),
                world->info.grid.cell_size,
                MakeKey(agent.digest, world->holes->digest, ObstacleDigest(*world)),
                TotalEditReach(agent.fields()).Widest(world->holes->edits).Widest(kGroundAlone)};
}

// The ground of a whole tile, and of `margin` quads around it.
NavGround ReadGround(const Walker& walker, const TileAddress& tile, int margin, bool seated,
                     StepContext& context) {
  const World& world = *walker.world;
  const Region own = Region::OfTile(world.info.grid, tile);
  const Region region = own.Grown(margin);
  NavGround ground{.quads = world.info.grid.cells,
                   .spacing = walker.spacing,
                   .slabs = SlabsNear(walker.world, region.Bounds(), own.Bounds().min, context)};
  ground.obstacles =
      ObstaclesNear(walker.world, tile, margin * walker.spacing, seated || !ground.slabs.empty(), context);
  if (context.stopped()) return {};
  std::vector<FieldPtr> fields = walker.agent->fields();
  fields.push_back(world.holes);
  Scene scene(world.ground, context);
  scene.GroundOver(region.Grown(TotalReach(fields).halo[0]));
  if (context.stopped()) return {};

  const auto rebased = [&](const auto& grid) { return Rebased(grid, own.rect.x, own.rect.z); };
  ground.heights = rebased(scene.Heights(region));
  ground.holes = rebased(FindHoles(*world.holes, scene, region));
  ground.areas = rebased(PaintAreas(*walker.agent, scene, region));
  std::ranges::transform(ground.areas, ground.holes, ground.areas.begin(),
                         [](uint8_t area, uint8_t hole) { return hole ? kBlockedArea : area; });
  if (!ground.slabs.empty()) ground.water_levels = rebased(FindWaterLevels(*walker.agent, scene, region));
  return ground;
}

// Shared by the tile's Detour tiles, since masks and erosion cost less over one large region than many small.
Step<NavGround> GroundStep(const Walker& walker, const TileAddress& tile) {
  const Key edits = walker.Edits(walker.Square(tile), walker.margin());
  return MakeStep<NavGround>(walker.Info("nav_ground", tile, edits), [walker, tile](StepContext& context) {
    return ReadGround(walker, tile, walker.margin(), /*seated=*/false, context);
  });
}

// Each top has the area type of its middle.
void AddSlabs(const NavGround& ground, const Box& square, const AgentInfo& agent, GeometryTile& geometry) {
  for (const Slab& slab : ground.slabs) {
    for (const SlabFace& face : FacesIn(slab, square)) {
      AddFace(face, geometry);
      std::array<float, 3> middle{};
      for (const auto& corner : face.corners) {
        for (int axis = 0; axis < 3; ++axis)
          middle[axis] += corner[axis] / static_cast<float>(face.corners.size());
      }
      const float depth = ground.WaterLevelAt({middle[0], middle[2]}) - middle[1];
      geometry.areas.resize(geometry.indices.size() / 3, face.is_top && !IsTooSteep(slab, agent)
                                                             ? SlabArea(slab, depth, agent)
                                                             : kBlockedArea);
    }
  }
}

// A tile that holds only one of its Detour tiles. An edit elsewhere in the tile leaves its key alone.
Step<NavTile> PartStep(const Walker& walker, const TileAddress& tile, int column, int row) {
  const double width = walker.layout.tile_width;
  const Point corner = walker.Square(tile).min;
  const Box square =
      Box::Around({corner.x + (column + 0.5) * width, corner.z + (row + 0.5) * width}, width / 2);
  const StepInfo info = walker.Info("nav_part", tile, walker.Edits(square, walker.margin()),
                                    row * walker.layout.split + column);
  return MakeStep<NavTile>(info, [walker, tile, column, row](StepContext& context) {
    const auto whole = context.Need(GroundStep(walker, tile));
    if (context.stopped()) return NavTile{};
    absl::StatusOr<std::string> bytes = BakeDetourTile(CropGround(*whole, walker.layout.split, column, row),
                                                       walker.agent->info, walker.layout, column, row);
    NavTile part;
    if (!bytes.ok()) context.Fail(bytes.status());
    if (bytes.ok() && !bytes->empty()) part.detour_tiles.push_back(*std::move(bytes));
    return part;
  });
}

// One Detour tile, counted from the corner of the path's origin.
struct Cell {
  int64_t x;
  int64_t z;
};

// The Detour tiles whose middles are within `width` tiles of the line.
std::vector<Cell> Band(Point from, Point to, double tile_width, double width) {
  const Box box = Box::Spanning(from, to).Grown(width * tile_width);
  const Region middles = Region{{}, 0, tile_width}.Covering(box.Grown(tile_width), 0);
  const auto shifted = [&](Point point) { return Point{point.x - tile_width / 2, point.z - tile_width / 2}; };
  std::vector<Cell> cells;
  ForEachNearSegment(shifted(from), shifted(to), middles, width * tile_width,
                     [&](size_t index, float, float) {
                       cells.push_back({middles.rect.x + static_cast<int64_t>(index % middles.rect.width),
                                        middles.rect.z + static_cast<int64_t>(index / middles.rect.width)});
                     });
  return cells;
}

std::vector<std::string> PlacedTiles(const Walker& walker, const std::vector<Cell>& cells,
                                     const NavOrigin& origin, StepContext& context) {
  const int split = walker.layout.split;
  std::vector<std::pair<TileAddress, std::shared_ptr<const NavTile>>> parts;
  for (const auto [x, z] : cells) {
    const TileAddress tile{origin.x + FloorDiv(x, split), origin.z + FloorDiv(z, split)};
    if (!walker.world->info.grid.Check(tile).ok()) continue;
    const auto within = [&](int64_t cell) { return static_cast<int>(cell & (split - 1)); };
    parts.emplace_back(tile, context.Need(PartStep(walker, tile, within(x), within(z))));
  }
  std::vector<std::string> tiles;
  for (const auto& [tile, part] : parts) {
    if (context.stopped()) break;
    absl::StatusOr<NavTile> placed = PlaceNavTile(*part, walker.layout, tile, origin);
    if (!placed.ok()) context.Fail(placed.status());
    if (placed.ok()) std::ranges::move(placed->detour_tiles, std::back_inserter(tiles));
  }
  return tiles;
}

// The ends are relative to the origin.
NavPath SearchWiderBands(const Walker& walker, const NavOrigin& origin, const PathEnd& start,
                         const PathEnd& goal, StepContext& context) {
  const NavLayout& layout = walker.layout;
  const Point from = start.at;
  const Point to = goal.at;
  const size_t limit = layout.max_path_tiles();
  NavPath path{NavPath::Outcome::kLimitReached};
  // A way found in a narrow band may not be the shortest, so a longer path starts with a wider one.
  double width = 1.5 + Length(to.x - from.x, to.z - from.z) / layout.tile_width / 8;
  for (size_t searched = 0; path.outcome == NavPath::Outcome::kLimitReached; width *= 2) {
    std::vector<Cell> cells = Band(from, to, layout.tile_width, width);
    const bool is_last = cells.size() > limit;
    while (cells.size() > limit) cells = Band(from, to, layout.tile_width, width *= 0.9);
    if (cells.size() <= searched) break;
    searched = cells.size();
    std::vector<std::string> tiles = PlacedTiles(walker, cells, origin, context);
    if (context.stopped()) break;
    absl::StatusOr<NavPath> found = SearchPath(std::move(tiles), walker.agent->info, layout, start, goal);
    if (!found.ok()) {
      context.Fail(found.status());
      break;
    }
    path = *std::move(found);
    if (is_last) break;
  }
  return path;
}

}  // namespace

double NavMargin(const World& world) {
  int quads = 0;
  for (const AgentRules& agent : world.agents) {
    const Walker walker{nullptr, &agent, NavLayoutFor(world.info.grid, agent.info),
                        world.info.grid.cell_size};
    quads = std::max({quads, walker.margin(), walker.geometry_margin()});
  }
  return quads * world.info.grid.cell_size;
}

absl::StatusOr<Step<NavTile>> NavStep(const WorldPtr& world, const TileAddress& tile,
                                      std::string_view agent) {
  TERRANE_RETURN_IF_ERROR(CheckFinestTile(*world, tile, "nav"));
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  const Key edits = walker.Edits(walker.Square(tile), walker.margin());
  return MakeStep<NavTile>(walker.Info("nav", tile, edits), [walker, tile](StepContext& context) {
    std::vector<std::shared_ptr<const NavTile>> parts;
    for (int row = 0; row < walker.layout.split; ++row) {
      for (int column = 0; column < walker.layout.split; ++column) {
        parts.push_back(context.Need(PartStep(walker, tile, column, row)));
      }
    }
    NavTile whole;
    if (context.stopped()) return whole;
    for (const auto& part : parts)
      std::ranges::copy(part->detour_tiles, std::back_inserter(whole.detour_tiles));
    return whole;
  });
}

absl::StatusOr<Step<GeometryTile>> NavGeometryStep(const WorldPtr& world, const TileAddress& tile,
                                                   std::string_view agent) {
  TERRANE_RETURN_IF_ERROR(CheckFinestTile(*world, tile, "nav geometry"));
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  const int margin = walker.geometry_margin();
  const Box square = walker.Square(tile);
  const Key edits =
      Joined({walker.Edits(square, margin), SeatingEdits(*world, square.Grown(margin * walker.spacing))});
  return MakeStep<GeometryTile>(
      walker.Info("nav_geometry", tile, edits), [walker, tile](StepContext& context) {
        const AgentInfo& info = walker.agent->info;
        const NavGround ground = ReadGround(walker, tile, walker.geometry_margin(), /*seated=*/true, context);
        if (context.stopped()) return GeometryTile{};

        const Region own{{0, 0, ground.quads + 1, ground.quads + 1}, 0, ground.spacing};
        const Rect samples = own.rect.Grown(walker.border());
        const Grid<uint8_t> holes = ground.holes.Cropped(QuadsOf(samples));
        GeometryTile geometry = BuildGeometry(ground.heights.Cropped(samples), holes, own, /*max_error=*/0);
        const Grid<uint8_t> steep = FindSteepHalves(ground, holes.rect(), info);
        ForEachPoint(holes.rect(), [&](int64_t x, int64_t z) {
          if (holes.at(x, z) != 0) return;
          for (const uint8_t half : {kNorthWestHalf, kSouthEastHalf}) {
            geometry.areas.push_back((steep.at(x, z) & half) != 0 ? kBlockedArea : ground.areas.at(x, z));
          }
        });
        AddSlabs(ground, own.Grown(walker.border()).Bounds(), info, geometry);
        std::ranges::copy_if(ground.obstacles, std::back_inserter(geometry.obstacles),
                             [&](const Obstacle& obstacle) { return Blocks(obstacle, info); });
        return geometry;
      });
}

absl::StatusOr<Step<NavPath>> FindPathStep(const WorldPtr& world, const PathEnd& start, const PathEnd& goal,
                                           std::string_view agent) {
  const Point from = start.at;
  const Point to = goal.at;
  const GridSpec& grid = world->info.grid;
  TERRANE_ASSIGN_OR_RETURN(const TileAddress first, grid.TileAt(from, 0));
  TERRANE_RETURN_IF_ERROR(grid.TileAt(to, 0).status());
  TERRANE_ASSIGN_OR_RETURN(const Walker walker, FindWalker(world, agent));
  const double distance = Length(to.x - from.x, to.z - from.z);
  if (const double limit = walker.layout.max_path_distance(); distance > limit) {
    return absl::InvalidArgumentError(fmt::format(
        "the ends of the path are {:.0f} m apart; allowed: {:.0f} m. Ask for it in stages", distance, limit));
  }
  KeyBuilder reads;
  reads.Add(walker.reads).Add(from.x).Add(from.z).Add(to.x).Add(to.z);
  for (const std::optional<double> y : {start.y, goal.y}) {
    if (y && !(std::abs(*y) <= 2 * kMaxHeight)) {
      return absl::InvalidArgumentError(
          fmt::format("an end of the path has the height {}; allowed: within {} m of 0", *y, 2 * kMaxHeight));
    }
    reads.Add(y.has_value()).Add(y.value_or(0));
  }
  for (const NavArea& area : walker.agent->info.areas) reads.Add(area.cost);
  // No band of max_path_tiles is this many tiles wide.
  const double widest = std::sqrt(walker.layout.max_path_tiles()) + 2;
  const Box box =
      Box::Spanning(from, to).Grown(widest * walker.layout.tile_width + walker.margin() * walker.spacing);
  // As Walker::Edits, but without reading each of the walls in so large an area.
  const Key edits = Joined({EditsInReach(*world, box.Grown(1.5 * kLongestObstacle), 0, walker.reach),
                            ObstacleEdits(*world, box), SlabDigest(world, box)});
  StepInfo info = TileStepInfo("path", *world, first, reads.Finish(), edits);
  info.working_bytes = size_t{64} << 20;
  return MakeStep<NavPath>(info, [walker, first, start, goal](StepContext& context) {
    const Point corner = walker.world->info.grid.Corner(first);
    const auto local = [&](const PathEnd& end) {
      return PathEnd({end.at.x - corner.x, end.at.z - corner.z}, end.y);
    };
    NavPath path = SearchWiderBands(walker, {first.x, first.z}, local(start), local(goal), context);
    for (std::array<double, 3>& point : path.points)
      point = {point[0] + corner.x, point[1], point[2] + corner.z};
    return path;
  });
}

}  // namespace terrane
