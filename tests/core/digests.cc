#include "tests/core/digests.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "core/base/random.h"
#include "core/pipeline/image_steps.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/place_steps.h"

namespace terrane {
namespace {

using Kinds = std::map<std::string, Digest>;

void AddGrids(Generator& world, const TileAddress& tile, Kinds& kinds) {
  kinds["height"].AddAll(world.Heights(tile));
  kinds["splat"].AddAll(world.Splat(tile).weights);
  kinds["control"].AddAll(world.Run(ControlStep(world.world(), tile, 0))->pixels);
  kinds["color"].AddAll(world.Run(ColorStep(world.world(), tile, Season::kWinter))->pixels);
  kinds["cover"].AddAll(world.Run(CoverStep(world.world(), tile, ""))->values);
  for (const std::string& name : world.world()->info.masks) kinds["mask"].AddAll(world.Mask(tile, name));
  const WaterTile water = world.Water(tile);
  kinds["water"].AddAll(water.level, water.depth, water.flow_x, water.flow_z);
  for (const RiverLine& river : water.rivers) {
    for (const RiverPoint& point : river.points)
      kinds["water"].Add(point.x, point.level, point.z, point.width);
  }
}

void AddPlants(const VegetationTile& tile, Digest& digest) {
  for (const Instance& one : tile.instances) {
    digest.Add(one.id, one.species, one.x, one.y, one.z, one.yaw, one.scale, one.tilt_x, one.tilt_z,
               one.variant, one.tint);
  }
}

// Whatever the order of its triangles and vertices, which is meshoptimizer's choice.
void AddMesh(const MeshTile& mesh, Digest& digest) {
  std::vector<uint64_t> vertices(mesh.positions.size() / 3);
  const auto mix = [&](const auto& values, size_t each) {
    for (size_t i = 0; i < values.size(); ++i)
      vertices[i / each] = Scramble(vertices[i / each] + std::bit_cast<uint32_t>(1.0f * values[i]));
  };
  mix(mesh.positions, 3);
  mix(mesh.normals, 3);
  mix(mesh.uvs, 2);
  mix(mesh.colors, 4);
  uint64_t sum = 0;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    std::array corners = {vertices[mesh.indices[i]], vertices[mesh.indices[i + 1]],
                          vertices[mesh.indices[i + 2]]};
    std::rotate(corners.begin(), std::ranges::min_element(corners), corners.end());
    sum += Scramble(Scramble(Scramble(corners[0]) + corners[1]) + corners[2]);
  }
  digest.Add(sum);
}

void AddGeometry(const GeometryTile& tile, Digest& digest) {
  digest.AddAll(tile.positions, tile.indices, tile.areas);
  for (const Obstacle& one : tile.obstacles)
    digest.Add(static_cast<uint8_t>(one.shape == Obstacle::Shape::kBox), one.id, one.x, one.y, one.z,
               one.half_x, one.half_z, one.height, one.yaw);
}

void AddPoint(Generator& world, Point point, Kinds& kinds) {
  const Probe probe = world.Run(ProbeStep(world.world(), {point}))->points[0];
  kinds["probe"].Add(probe.height, probe.normal.x, probe.normal.y, probe.normal.z, probe.slope,
                     probe.water_depth, probe.temperature, probe.moisture, probe.sun, probe.soil);
  kinds["probe"].AddAll(probe.surface_weights, probe.biome_weights);
  const Environment air = *world.Run(EnvironmentStep(world.world(), {.point = point, .time = 100.3}));
  Digest& digest = kinds["environment"];
  for (const Vector& vector : {air.sun_direction, air.wind}) digest.Add(vector.x, vector.y, vector.z);
  for (const Light& light : {air.sun_color, air.ambient, air.sky_zenith, air.sky_horizon, air.fog_color})
    digest.Add(light.red, light.green, light.blue);
  digest.Add(air.fog_density, air.fog_halving, air.cloud, air.rain, air.snow, air.temperature);
}

}  // namespace

std::string DigestLines(Generator& world, const TileAddress& tile, bool with_geometry) {
  const WorldPtr& rules = world.world();
  Kinds kinds;
  AddGrids(world, tile, kinds);
  if (tile.lod <= rules->info.max_vegetation_lod) AddPlants(world.Vegetation(tile), kinds["vegetation"]);
  if (with_geometry) {
    AddMesh(*world.Run(MeshStep(rules, tile, {.max_error = 0.3f, .coarser = {1}, .skirt_depth = 2})),
            kinds["mesh"]);
  }
  if (with_geometry && tile.lod == 0) {
    AddGeometry(*world.Run(CollisionStep(rules, tile, 0.2f)), kinds["collision"]);
    AddGeometry(*world.Run(NavGeometryStep(rules, tile, "")), kinds["nav_geometry"]);
    Digest& nav = kinds["nav"];
    const auto baked = world.Run(NavStep(rules, tile, ""));
    for (const std::string& part : baked->detour_tiles) nav.AddAll(part);
    const Point corner = rules->info.grid.Corner(tile);
    AddPoint(world, {corner.x + 10.3, corner.z + 20.7}, kinds);
  }
  std::string lines;
  for (const auto& [kind, digest] : kinds)
    lines += fmt::format("{} {} {},{} lod {}\n", digest.Hex(), kind, tile.x, tile.z, tile.lod);
  return lines;
}

}  // namespace terrane
