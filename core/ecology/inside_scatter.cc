// Each triangle offers each species one site, with a chance in proportion to its area. Of two sites that are
// too close, the one with the lesser id stays (Matern's second process).
#include "core/ecology/inside_scatter.h"

#include <algorithm>
#include <bit>

#include "core/ecology/competition.h"

namespace terrane {
namespace {

using Face = InsideHome::Face;

struct RockSite {
  uint64_t id = 0;
  Position at;
  Vector normal;
  bool is_in_tile = false;
};

Face FaceOf(const Vector& normal) {
  return normal.y > 0.7f ? Face::kFloor : normal.y < -0.5f ? Face::kCeiling : Face::kWall;
}

bool IsUnderPool(const VolumeBlock& block, const RockVertex& place) {
  return std::ranges::any_of(block.pools, [&](const VolumeBlock::PoolCell& pool) {
    const float depth = pool.level - place.y;
    return pool.x == static_cast<int>(place.x) && pool.z == static_cast<int>(place.z) && depth > 0 &&
           depth < 3 * block.cells.spacing();
  });
}

void AddRockSites(const Species& species, const VolumeBlock& block, std::span<const BlockPtr> around,
                  const Region& tile, const Rect& cells, std::vector<RockSite>& sites, RockSpots& spots) {
  constexpr double kPerHectare = 1e-4;
  const auto spacing = static_cast<float>(block.cells.spacing());
  const auto density = static_cast<float>(species.habitat.density * kPerHectare);
  std::optional<Daylight> daylight;
  for (const auto& triangle : block.triangles) {
    const RockVertex& a = block.vertices[triangle[0]];
    const RockVertex& b = block.vertices[triangle[1]];
    const RockVertex& c = block.vertices[triangle[2]];
    const auto [x, z] = block.CellOf(triangle);
    if (a.depth == 0 || b.depth == 0 || c.depth == 0 || !cells.Contains(x, z)) continue;
    const uint64_t id =
        IdInside(species.seed, x, z,
                 HashCell(std::bit_cast<uint32_t>(a.y + b.y + c.y), FloorToInt(256 * (a.x + b.x + c.x)),
                          FloorToInt(256 * (a.z + b.z + c.z))));
    const Vector ab{(b.x - a.x) * spacing, b.y - a.y, (b.z - a.z) * spacing};
    const Vector ac{(c.x - a.x) * spacing, c.y - a.y, (c.z - a.z) * spacing};
    const Vector cross{ab.y * ac.z - ab.z * ac.y, ab.z * ac.x - ab.x * ac.z, ab.x * ac.y - ab.y * ac.x};
    const float twice_area = Length(Length(cross.x, cross.z), cross.y);
    const uint64_t dice = SubSeed(id, 0);
    if (static_cast<float>(dice >> 32) * 0x1p-32f >= density * twice_area / 2) continue;

    // Clear of its edges, and so of the tile's.
    const float first = 0.05f + 0.85f * UnitDraw(dice, 0);
    const float second = 0.05f + (0.9f - first) * UnitDraw(dice, 1);
    const auto mixed = [&](float RockVertex::*part) {
      return a.*part + first * (b.*part - a.*part) + second * (c.*part - a.*part);
    };
    const RockVertex place{
        mixed(&RockVertex::x),     mixed(&RockVertex::z),
        mixed(&RockVertex::y),     {cross.x / twice_area, cross.y / twice_area, cross.z / twice_area},
        mixed(&RockVertex::depth), a.mouth_distance};
    if (FaceOf(place.normal) != species.inside->face ||
        (!species.inside->in_water && IsUnderPool(block, place)))
      continue;
    if (!daylight) daylight.emplace(block, around);
    spots.all.push_back(daylight->SpotOf(place));
    sites.push_back(
        {id, block.PlaceOf(place), place.normal,
         Rect{tile.rect.x, tile.rect.z, tile.rect.width - 1, tile.rect.height - 1}.Contains(x, z)});
  }
}

std::vector<RockSite> SuitableSites(const Species& species, std::span<const BlockPtr> blocks, Scene& scene,
                                    const Region& tile) {
  const Region around = tile.Grown(static_cast<int>(CeilToInt(species.spacing / tile.cell_size)));
  const Rect cells{around.rect.x, around.rect.z, around.rect.width - 1, around.rect.height - 1};
  std::vector<RockSite> sites;
  RockSpots spots{around};
  for (const BlockPtr& block : blocks) {
    if (!block->cells.rect.Overlap(cells).empty())
      AddRockSites(species, *block, blocks, tile, cells, sites, spots);
  }
  if (sites.empty()) return {};
  std::vector<float> suitability(sites.size(), 1);
  for (const auto& [liking, field] : species.inside->likings) {
    const Grid<float> values = field.evaluate(spots, scene);
    for (size_t i = 0; i < sites.size(); ++i) suitability[i] *= liking.Score(values[i]);
  }
  std::vector<RockSite> suitable;
  for (size_t i = 0; i < sites.size(); ++i) {
    if (suitability[i] > DrawOf(sites[i].id, Draw::kSuits)) suitable.push_back(sites[i]);
  }
  std::ranges::sort(suitable, {}, [](const RockSite& site) { return std::pair(site.at.x, site.id); });
  return suitable;
}

// The sites are in the order of their x.
bool IsCrowdedOut(const RockSite& site, std::span<const RockSite> sites, double spacing) {
  auto other =
      std::ranges::lower_bound(sites, site.at.x - spacing, {}, [](const RockSite& one) { return one.at.x; });
  for (; other != sites.end() && other->at.x < site.at.x + spacing; ++other) {
    if (other->id < site.id &&
        Length(Apart(OnMap(other->at), OnMap(site.at)), other->at.y - site.at.y) < spacing)
      return true;
  }
  return false;
}

// How far under its hold an instance has its foot.
float Hang(const Ecology& ecology, uint32_t species, float scale) {
  return ecology.species[species].inside->face == Face::kCeiling ? ecology.info[species].height * scale : 0;
}

Instance PlantInside(const Ecology& ecology, uint32_t index, const RockSite& site, const Region& tile) {
  const Species& species = ecology.species[index];
  const float tilt = species.inside->face == Face::kCeiling ? 0 : species.tilt;
  const Vector up{tilt * site.normal.x, Lerp(1, Max(site.normal.y, 0), tilt), tilt * site.normal.z};
  const float length = Length(Length(up.x, up.z), up.y);
  const Box square = tile.Bounds();
  const auto from_corner = [](double metres, double low, double high) {
    return static_cast<float>(
        std::clamp(RoundedToStep(metres - low), 0.0, high - low - 1.0 / kHeightStepsPerMetre));
  };
  const float scale = ScaleOf(species, site.id);
  return {.id = site.id,
          .species = index,
          .x = from_corner(site.at.x, square.min.x, square.max.x),
          .y = static_cast<float>(site.at.y) - Hang(ecology, index, scale),
          .z = from_corner(site.at.z, square.min.z, square.max.z),
          .yaw = 360 * DrawOf(site.id, Draw::kYaw),
          .scale = scale,
          .tilt_x = up.x / length + 0.0f,
          .tilt_z = up.z / length + 0.0f,
          .variant = static_cast<uint32_t>(static_cast<float>(ecology.info[index].variants) *
                                           DrawOf(site.id, Draw::kVariant)),
          .tint = DrawOf(site.id, Draw::kTint),
          .raised = true};
}

}  // namespace

int InsideHalo(const Ecology& ecology, double cell_size) {
  int halo = 0;
  for (const Species& species : ecology.species) {
    if (species.inside)
      halo = std::max(
          halo, static_cast<int>(CeilToInt(species.spacing / cell_size)) + DaylightCells({{}, 0, cell_size}));
  }
  return halo;
}

VegetationTile ScatterInside(const Ecology& ecology, std::span<const BlockPtr> blocks, Scene& scene,
                             const Region& tile) {
  VegetationTile inside;
  for (uint32_t index = 0; index < ecology.species.size(); ++index) {
    const Species& species = ecology.species[index];
    if (!species.inside) continue;
    const std::vector<RockSite> sites = SuitableSites(species, blocks, scene, tile);
    for (const RockSite& site : sites) {
      if (site.is_in_tile && !IsCrowdedOut(site, sites, species.spacing))
        inside.instances.push_back(PlantInside(ecology, index, site, tile));
    }
  }
  return inside;
}

Position HoldOf(const Ecology& ecology, const Instance& instance, const Region& tile) {
  const Point corner = tile.Bounds().min;
  return {corner.x + instance.x, instance.y + Hang(ecology, instance.species, instance.scale),
          corner.z + instance.z};
}

}  // namespace terrane
