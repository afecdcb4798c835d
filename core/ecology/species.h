#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/climate/seasons.h"
#include "core/ecology/habitat.h"
#include "core/ecology/spaced_points.h"
#include "core/tile/world_info.h"

namespace terrane {

inline constexpr size_t kMaxSpecies = 256;

// A wish to stand near another species.
struct Company {
  size_t species = 0;
  float within = 0;
  float strength = 0;  // The share that is lost away from it.
};

// How a species lives in caves and tunnels.
struct InsideHome {
  enum class Face { kFloor, kWall, kCeiling };
  // Its `spacing` may be at most this many cells.
  static constexpr int kWidestSpacing = 16;

  Face face = Face::kFloor;
  double cell_size = 1;  // The world's.
  std::vector<std::pair<Liking, InsideField>> likings;
  bool in_water = false;
};

// Lengths are in metres.
struct Species {
  Habitat habitat;
  SpacedPoints sites;
  float spacing = 0;
  float least_scale = 1;
  float most_scale = 1;
  float tilt = 0;
  float body = 0;  // How far from its middle it is solid, at scale 1.
  float clearance = 0;
  float shade_tolerance = 0;
  std::optional<float> max_relief;  // The most that the ground under it may rise and fall.
  std::optional<Company> company;
  SeasonColors colors;
  // If above 0, it has one instance in each square of this side (one_per_cell.h), and none at its `sites`.
  double cell = 0;
  uint64_t seed = 0;
  std::optional<InsideHome> inside;
  std::optional<uint64_t> built;  // If settlements build with it: the seed of those buildings' ids.

  size_t rank = 0;   // Of two that are too close, the lower stays.
  float sway = 0;    // No instance displaces or shades another from further off.
  float margin = 0;  // Its instances this far outside a tile can change what is in it.
};

struct Ecology {
  std::vector<SpeciesInfo> info;
  std::vector<Species> species;
  std::vector<FieldPtr> fields;  // They reach and cost what the habitats do,
  int halo = 0;                  // over this many samples around a tile.
  Key digest;                    // Of what decides the instances: not of colours.
  Key shown_digest;              // The same without the server-only species, which act on no other.
  // The named masks that server-only species are the first to use, which would tell readers where those
  // stand.
  std::vector<std::string> hidden_masks;
  // The buildings of settlements in a half-open square. Null if there are none anywhere.
  std::function<std::vector<Instance>(const Box&, StepContext&)> buildings;
  // If any species has a `cell`: a copy of all the above, which the steps that search cells keep alive.
  std::shared_ptr<const Ecology> copy;
};

// Whether the recipe may have put an instance with this id in `box`.
bool MayHaveScattered(const Species& species, uint64_t id, const Box& box);

// The id of an instance inside, under one cell of the ground. `which` tells apart those of that cell.
constexpr uint64_t IdInside(uint64_t seed, int64_t x, int64_t z, uint64_t which) {
  const uint64_t cell = HashCell(seed, x, z);
  return (cell & ~uint64_t{UINT32_MAX}) | Scramble(cell + which) >> 32;
}

// The tables of each species of the recipe and its biomes.
std::vector<TableGroup> GroupSpecies(Section& root, BiomeTables& tables);

// The surfaces have been read.
Ecology ReadEcology(std::vector<TableGroup>& groups, const Biomes& biomes, RecipeContext& recipe);

}  // namespace terrane
