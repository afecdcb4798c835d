#include "core/ecology/scatter.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/ecology/one_per_cell.h"
#include "core/ecology/site_reader.h"

namespace terrane {
namespace {

bool Within(Point at, double size, double margin) {
  return at.x >= -margin && at.x < size + margin && at.z >= -margin && at.z < size + margin;
}

// Adds the sites where one species would stand if it were alone.
void FindSites(const Species& species, uint32_t index, const Box& square, double size, SiteReader& reader,
               std::vector<Site>& sites) {
  const Habitat& habitat = species.habitat;
  if (!habitat.likings.empty()) {
    const Liking& first = habitat.likings.front();
    if (first.Score(0) == 0 && reader.Read(*first.field, first.level).Is(0)) return;
  }
  struct Hopeful {
    Site site;
    int64_t cell_x;
    int64_t cell_z;
    float needs;  // It stays while its suitability is above this.
    float suitability;
  };
  std::vector<Hopeful> hopefuls;
  const Rect cells = species.sites.CellsIn(square.Grown(species.margin));
  const SpacedPoints::Table candidates = species.sites.Tabulate(cells);
  hopefuls.reserve(cells.area());
  ForEachPoint(cells, [&](int64_t x, int64_t z) {
    const auto& candidate = candidates.at(x, z);
    if (!candidate) return;
    const auto [at, id] = *candidate;
    const Point inside{at.x - square.min.x, at.z - square.min.z};
    if (Within(inside, size, species.margin))
      hopefuls.push_back({{inside, id, index}, x, z, DrawOf(id, Draw::kSuits), 1});
  });
  for (const Liking& liking : habitat.likings) {
    if (hopefuls.empty()) return;
    if (reader.IsFullyMet(liking)) continue;
    const Values& values = reader.Read(*liking.field, liking.level);
    if (values.is_uniform() && liking.Score(values.uniform) == 1) continue;
    size_t kept = 0;
    for (Hopeful hopeful : hopefuls) {
      hopeful.suitability *= liking.Score(
          values.is_uniform() ? values.uniform : reader.At(values.grid, liking.level, hopeful.site.at));
      hopefuls[kept] = hopeful;
      kept += hopeful.suitability > hopeful.needs ? 1 : 0;
    }
    hopefuls.resize(kept);
  }
  if (hopefuls.empty()) return;

  std::vector<const Grid<float>*> bans;
  for (const FieldPtr& ban : habitat.bans) {
    const Values& values = reader.Read(*ban, 0);
    if (!values.is_uniform()) bans.push_back(&values.grid);
    if (values.is_uniform() && values.uniform > 0) return;
  }
  for (Hopeful& hopeful : hopefuls) {
    Site& site = hopeful.site;
    site.scale = ScaleOf(species, site.id);
    const double body = species.body * site.scale;
    const auto banned = [&](const Grid<float>* ban) {
      return reader.ExtremesNear(*ban, site.at, body).most > 0;
    };
    if (std::ranges::any_of(bans, banned) ||
        !species.sites.Stands(hopeful.cell_x, hopeful.cell_z, candidates))
      continue;
    if (species.max_relief) {
      const auto [lowest, highest] = reader.ExtremesNear(reader.heights(), site.at, body);
      if (highest - lowest > *species.max_relief) continue;
    }
    sites.push_back(site);
  }
}

}  // namespace

GroundPoint GroundAt(const Grid<float>& heights, const Region& region, Point from_corner) {
  const Point cells{from_corner.x / region.cell_size, from_corner.z / region.cell_size};
  const int column = std::clamp(static_cast<int>(cells.x), 0, region.rect.width - 2);
  const int row = std::clamp(static_cast<int>(cells.z), 0, region.rect.height - 2);
  const float* north = &heights.at(region.rect.x + column, region.rect.z + row);
  const float* south = north + heights.width();
  const auto x = static_cast<float>(cells.x - column);
  const auto z = static_cast<float>(cells.z - row);
  const bool north_west = x + z <= 1.0f;
  const float fall_x = north_west ? north[0] - north[1] : south[0] - south[1];
  const float fall_z = north_west ? north[0] - south[0] : north[1] - south[1];
  const auto run = static_cast<float>(region.cell_size);
  const float length = std::sqrt(fall_x * fall_x + run * run + fall_z * fall_z);
  return {HeightInQuad(north[0], north[1], south[0], south[1], x, z),
          {fall_x / length, run / length, fall_z / length}};
}

Instance Plant(const Ecology& ecology, const Site& site, const Grid<float>& heights, const Region& tile) {
  const GroundPoint ground = GroundAt(heights, tile, site.at);
  const float tilt = ecology.species[site.species].tilt;
  const Vector up{tilt * ground.normal.x, Lerp(1, ground.normal.y, tilt), tilt * ground.normal.z};
  const float length = std::sqrt(up.x * up.x + up.y * up.y + up.z * up.z);
  const auto variants = static_cast<float>(ecology.info[site.species].variants);
  return {.id = site.id,
          .species = site.species,
          .x = static_cast<float>(site.at.x),
          .y = ground.height,
          .z = static_cast<float>(site.at.z),
          .yaw = 360 * DrawOf(site.id, Draw::kYaw),
          .scale = site.scale,
          .tilt_x = up.x / length + 0.0f,
          .tilt_z = up.z / length + 0.0f,
          .variant = static_cast<uint32_t>(variants * DrawOf(site.id, Draw::kVariant)),
          .tint = DrawOf(site.id, Draw::kTint)};
}

std::vector<Instance> BuiltIn(const Ecology& ecology, const Region& tile, StepContext& context) {
  if (!ecology.buildings) return {};
  std::vector<Instance> buildings = ecology.buildings(tile.Bounds(), context);
  for (Instance& one : buildings) {
    const auto variants = static_cast<float>(ecology.info[one.species].variants);
    one.variant = static_cast<uint32_t>(variants * DrawOf(one.id, Draw::kVariant));
    one.tint = DrawOf(one.id, Draw::kTint);
  }
  return buildings;
}

VegetationTile Scatter(const Ecology& ecology, Scene& scene, const Region& tile) {
  const Box square = tile.Bounds();
  const double size = square.max.x - square.min.x;
  SiteReader reader(scene, tile, tile.rect.Grown(ecology.halo));
  const std::vector<Instance> buildings = BuiltIn(ecology, tile, scene.context());
  std::vector<Site> sites;
  for (uint32_t index = 0; index < ecology.species.size() && !scene.context().stopped(); ++index) {
    const Species& species = ecology.species[index];
    if (species.cell == 0) {
      FindSites(species, index, square, size, reader, sites);
      continue;
    }
    const Box around = Box{{0, 0}, {size, size}}.Grown(species.margin);
    std::ranges::copy(SitesOfCells(ecology, index, tile, around, scene), std::back_inserter(sites));
  }
  if (sites.empty() || scene.context().stopped()) return {buildings};
  Compete(ecology, size, sites);
  std::erase_if(sites, [size](const Site& site) { return !Within(site.at, size, 0); });

  const Grid<float>& heights = reader.heights();
  VegetationTile result;
  result.instances.reserve(sites.size() + buildings.size());
  for (const Site& site : sites) result.instances.push_back(Plant(ecology, site, heights, tile));
  result.instances.insert(result.instances.end(), buildings.begin(), buildings.end());
  return result;
}

bool ShowsAtLod(const Instance& instance, int lod) {
  return DrawOf(instance.id, Draw::kLod) * static_cast<float>(1 << lod) < 1;
}

}  // namespace terrane
