// Finds what is plainly wrong with water, from the tiles that a client gets and nothing else.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/worlds.h"

namespace terrane {

struct WaterFault {
  enum Kind { kWall, kStep, kFin, kDyke, kUnderground, kInTheAir, kCrossing };
  static constexpr std::array<std::string_view, 7> kNames{
      "wall of water",    "step in water",   "thin wall in water", "river on a dyke",
      "line underground", "line in the air", "lines cross"};

  Kind kind = kWall;
  Point at;
  float metres = 0;  // How high or deep it is.

  std::string Describe() const;
};

// The worst fault of each kind in one tile.
std::vector<WaterFault> FindWaterFaults(const Region& tile, const Grid<float>& heights,
                                        const WaterTile& water);
std::vector<WaterFault> FindWaterFaults(Generator& generator, const TileAddress& tile);

// Up to `count` LOD 0 tiles within a few kilometres of a place that `seed` picks. Half hold the end of a
// river or stream, if there are that many, and the rest some other part of one.
std::vector<TileAddress> TilesOnRivers(Generator& generator, uint64_t seed, size_t count);

// The recipe with another seed.
std::string Reseeded(const std::string& recipe, int seed);

}  // namespace terrane
