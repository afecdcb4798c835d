#include "core/pipeline/obstacles.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/ecology/scatter.h"
#include "core/edit/edited_ground.h"
#include "core/edit/kept_ground.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/tile_steps.h"

namespace terrane {
namespace {

// At scale 1 and at the origin. Its extents are 0 if the species is not solid.
Obstacle ShapeOf(const SpeciesInfo& species) {
  if (species.footprint_x == 0)
    return {.half_x = species.radius, .half_z = species.radius, .height = species.height};
  return {.shape = Obstacle::Shape::kBox,
          .half_x = species.footprint_x / 2,
          .half_z = species.footprint_z / 2,
          .height = species.height};
}

std::vector<Obstacle> SolidInstances(const WorldPtr& world, const TileAddress& tile, StepContext& context) {
  std::vector<Obstacle> obstacles;
  if (ObstacleReach(*world) == 0) return obstacles;
  const absl::StatusOr<Step<VegetationTile>> step = VegetationStep(world, tile);
  if (!step.ok()) return obstacles;  // Beyond the end of the world.
  const auto vegetation = context.Need(*step);
  if (context.stopped()) return obstacles;
  for (const Instance& instance : vegetation->instances) {
    const Obstacle shape = ShapeOf(world->info.species[instance.species]);
    if (shape.half_x == 0) continue;
    obstacles.push_back({.shape = shape.shape,
                         .id = instance.id,
                         .x = instance.x,
                         .y = instance.y,
                         .z = instance.z,
                         .half_x = shape.half_x * instance.scale,
                         .half_z = shape.half_z * instance.scale,
                         .height = shape.height * instance.scale,
                         .yaw = instance.yaw,
                         .raised = instance.raised});
  }
  return obstacles;
}

Region QuadUnder(const World& world, Point point) {
  return Region{{}, 0, world.info.grid.cell_size}.Covering({point, point}, 0);
}

// Where a box feels for the ground: its middle, its corners and the middles of its sides.
std::array<Point, 9> FeetOf(const Effect& effect) {
  const Obstacle& box = *effect.obstacle;
  const double cosine = CosDegrees(box.yaw);
  const double sine = SinDegrees(box.yaw);
  std::array<Point, 9> feet;
  ForEachPoint({-1, -1, 3, 3}, [&](int64_t column, int64_t row) {
    const double x = static_cast<double>(column) * box.half_x;
    const double z = static_cast<double>(row) * box.half_z;
    feet[3 * row + column + 4] = {effect.at.x + x * cosine - z * sine, effect.at.z + x * sine + z * cosine};
  });
  return feet;
}

float GroundUnder(const World& world, Point at, Scene& scene) {
  const Region quad = QuadUnder(world, at);
  const Point corner = quad.Bounds().min;
  return GroundAt(scene.GroundOver(quad).height, quad, {at.x - corner.x, at.z - corner.z}).height;
}

// A box stands on the ground that the edits before it left under its middle. It stays there through later
// ones, unless they leave all its feet in the air, or all buried; then it moves as little as it can.
float BaseOf(const World& world, const PlacedEdit& edit, Scene& scene) {
  const Point at = edit.effect->at;
  const Box under = EditableBox(QuadUnder(world, at));
  const float now = GroundUnder(world, at, scene);
  const std::vector<PlacedEdit> heights = world.edits[EditChannel::kGround].Near(under);
  if (heights.empty() || heights.back().position < edit.position) return now;
  const GroundSource earlier = EditedGround(KeptGround(world.terrain.ground, world.edits),
                                            world.waters.sea_level, world.edits.Before(edit.position, under));
  Scene before(earlier, scene.context());
  float lowest = now;
  float highest = now;
  for (const Point foot : FeetOf(*edit.effect)) {
    const float height = GroundUnder(world, foot, scene);
    lowest = Min(lowest, height);
    highest = Max(highest, height);
  }
  return Clamp(GroundUnder(world, at, before), lowest, highest);
}

// Adds the edits' boxes that touch `wanted` and pass the test, relative to the tile's corner.
void AddBoxes(const World& world, const TileAddress& tile, const Box& wanted, bool seated,
              const std::function<bool(Point)>& test, StepContext& context,
              std::vector<Obstacle>& obstacles) {
  const Region region = Region::OfTile(world.info.grid, tile);
  const Point corner = region.Bounds().min;
  Scene scene(world.ground, context);
  for (const PlacedEdit& edit : world.edits[EditChannel::kObstacle].Near(wanted)) {
    const Point at = edit.effect->at;
    if (!test(at)) continue;
    Obstacle& box = obstacles.emplace_back(*edit.effect->obstacle);
    box.x = static_cast<float>(at.x - corner.x);
    box.z = static_cast<float>(at.z - corner.z);
    if (!seated || box.raised) continue;
    scene.GroundOver(region);  // Most stand on the tile itself.
    box.y = BaseOf(world, edit, scene);
  }
}

}  // namespace

double ObstacleReach(const World& world) {
  // Room for an edit to place an instance that is larger than any scattered one.
  constexpr double kPlacedReach = 4;
  double widest = 0;
  for (size_t i = 0; i < world.info.species.size(); ++i) {
    widest = std::max<double>(widest,
                              ShapeOf(world.info.species[i]).reach() * world.ecology.species[i].most_scale);
  }
  return widest == 0 ? 0 : std::max(widest, std::min(kPlacedReach, world.info.grid.TileSize(0) / 2));
}

Key ObstacleDigest(const World& world) {
  KeyBuilder digest;
  if (ObstacleReach(world) == 0) return digest.Finish();
  digest.Add(world.ecology.shown_digest);
  for (const SpeciesInfo& species : world.info.species) {
    if (species.server_only) continue;
    digest.Add(species.radius).Add(species.footprint_x).Add(species.footprint_z).Add(species.height);
  }
  return digest.Finish();
}

Key ObstacleEdits(const World& world, const Box& box) {
  if (world.edits.empty() && !world.volumes && !world.country) return {};
  const double reach = ObstacleReach(world);
  return Joined({reach > 0 ? VegetationEdits(world, box.Grown(reach)) : Key{},
                 world.edits[EditChannel::kObstacle].Digest(box)});
}

Key SeatingEdits(const World& world, const Box& box) {
  Key edits = EditsInReach(world, box, 0, kHeightsAlone);
  for (const PlacedEdit& edit : world.edits[EditChannel::kObstacle].Near(box)) {
    const Box& bounds = edit.effect->bounds;
    const bool is_inside = box.Touches({bounds.min, bounds.min}) && box.Touches({bounds.max, bounds.max});
    if (is_inside || edit.effect->obstacle->raised) continue;
    for (const Point foot : FeetOf(*edit.effect))
      edits = Joined({edits, EditsInReach(world, QuadUnder(world, foot), kHeightsAlone)});
  }
  return edits;
}

std::vector<Obstacle> ObstaclesIn(const WorldPtr& world, const TileAddress& tile, StepContext& context) {
  std::vector<Obstacle> obstacles = SolidInstances(world, tile, context);
  const Box square = Region::OfTile(world->info.grid, tile).Bounds();
  const auto inside = [&](Point at) { return InHalfOpen(square, at); };
  AddBoxes(*world, tile, square, /*seated=*/true, inside, context, obstacles);
  return obstacles;
}

std::vector<Obstacle> ObstaclesNear(const WorldPtr& world, const TileAddress& tile, double margin,
                                    bool seated, StepContext& context) {
  constexpr int64_t kMostRings = 8;
  const double size = world->info.grid.TileSize(0);
  const int64_t rings = CeilToInt((margin + ObstacleReach(*world)) / size);
  std::vector<Obstacle> near;
  if (rings > kMostRings) {
    context.Fail(absl::FailedPreconditionError(
        fmt::format("a species reaches {:.0f} m, which is over {} tiles; make it smaller, or tiles larger",
                    ObstacleReach(*world), kMostRings)));
    return near;
  }
  const Box wanted = Box{{0, 0}, {size, size}}.Grown(margin);
  // Rounding first keeps a position the same whichever corner it is measured from.
  const auto moved = [&](float position, int64_t tiles) {
    return static_cast<float>(RoundedToStep(position) + static_cast<double>(tiles) * size);
  };
  ForEachPoint(Rect{0, 0, 1, 1}.Grown(static_cast<int>(rings)), [&](int64_t x, int64_t z) {
    for (Obstacle obstacle : SolidInstances(world, {tile.x + x, tile.z + z}, context)) {
      obstacle.x = moved(obstacle.x, x);
      obstacle.z = moved(obstacle.z, z);
      if (Box::Around({obstacle.x, obstacle.z}, obstacle.reach()).Touches(wanted)) near.push_back(obstacle);
    }
  });
  const Box around = Region::OfTile(world->info.grid, tile).Bounds().Grown(margin);
  AddBoxes(
      *world, tile, around, seated, [](Point) { return true; }, context, near);
  return near;
}

}  // namespace terrane
