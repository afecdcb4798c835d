// Checks roads and buildings as a game would find them: from served tiles alone, and with its own geometry.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/tile/queries.h"
#include "tests/support/worlds.h"

namespace terrane {

// A feature with its line in world metres.
struct Shown : TileFeature {
  std::vector<Position> points;
};

// Of all the tiles of one LOD that touch the box.
std::vector<Shown> FeaturesIn(Generator& generator, const Box& box, int lod);

struct Inspection {
  std::vector<std::string> faults;
  std::map<std::string, double> seen;  // Metres of road, and the number of each other thing.
};

// On the finest tiles: every road is on its ground or its deck, dry, within `max_slope` degrees and whole at
// each border, and every building is level, dry, off the roads and off the others.
void InspectWorks(Generator& generator, const Box& box, double max_slope, Inspection& found);

// On coarse tiles: every road ends at another or at a settlement, and none crosses or runs beside another.
void InspectNetwork(Generator& generator, const Box& box, Inspection& found);

}  // namespace terrane
