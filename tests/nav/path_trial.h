// Paths between random pairs of places, beside stock Detour's search of the whole navmesh.
#pragma once

#include <cstdint>
#include <string>

#include "core/pipeline/world.h"

namespace terrane {

struct PathTrial {
  int pairs = 0;
  int agreed = 0;         // On whether there is a way.
  int reachable = 0;      // By Detour.
  int walls_cut = 0;      // Of our paths, those that leave the navmesh.
  int compared = 0;       // Those that both searches find.
  double mean_ratio = 0;  // Of our cost to Detour's, where both arrive.
  double worst_ratio = 0;
  double our_seconds = 0;  // For all the searches, with every tile baked.
  double detour_seconds = 0;
};

// A square of `metres` with lakes, fords and cliffs, and nothing to walk on around it.
WorldPtr LakesAndCliffs(int metres);

PathTrial TryPaths(const WorldPtr& world, int metres, int pairs, uint64_t seed);

}  // namespace terrane
