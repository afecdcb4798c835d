#pragma once

#include <string>

namespace terrane {

// Rare and common species that compete in every way, and want each other's company.
inline std::string Wood(uint64_t seed = 1, double cell_size = 1) {
  return "name = 'wood'\nsea_level = -9\nseed = " + std::to_string(seed) +
         "\ngrid = { cells = 64, cell_size = " + std::to_string(cell_size) + R"( }
height = [{ type = "noise", wavelength = 170, amplitude = 22, octaves = 4 },
          { type = "path", name = "lane", points = [[-300, 20], [0, 40], [300, -30]] }]
surface = [{ name = "grass" }, { name = "rock", where = { slope = [22, 90], height = [-5, inf] }, breakup = 0.5 },
           { name = "snow", where = { height = [2, inf] } }]
species = [
  { name = "oak", density = 160, spacing = 4, radius = 0.5, height = 18, stands = { size = 120, share = 0.7 } },
  { name = "hut", kind = "building", density = 6, spacing = 15, footprint = [6, 4], max_relief = 2 },
  { name = "well", kind = "rock", density = 60, radius = 1, near = { species = "hut", within = 25, strength = 0.9 } },
  { name = "cep", kind = "bush", density = 25, surface = "grass", near = { species = "oak", within = 5 } },
  { name = "ore", kind = "resource", density = 25, server_only = true, slope = [8, 40], where = { noise = { wavelength = 90, range = [-0.2, 0.2, 1, 1] }, height = [-6, inf] } },
  { name = "fern", kind = "bush", density = 500 },
]
)";
}

}  // namespace terrane
