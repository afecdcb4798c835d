#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/field/field.h"
#include "core/step/step.h"
#include "core/tile/tile_data.h"

namespace terrane {

// The most metres between samples at which roads and the parts of settlements are in their masks. A coarser
// level would need too many districts.
inline constexpr double kSettledSpacing = 8;

enum class SettlementPart { kClearing, kSquare, kPlot, kFloor, kField, kPasture, kGrain, kTilled, kHedge };

// What settlements offer to masks and species. The functions are null if the recipe has none.
struct SettlementFields {
  bool known = false;              // False until they have been read, which is after the biomes.
  std::vector<std::string> names;  // Of their tables. Below, an empty name means all.
  Key digest;
  std::function<FieldPtr(SettlementPart, const std::string& name)> part;
  // Metres to the nearest centre, up to a limit.
  std::function<FieldPtr(double limit, const std::string& name)> distance;
  // Sets to 1 the samples that a generated road covers, or passes nearer to than the next sample.
  std::function<void(const Region&, StepContext&, Grid<float>&)> mark_roads;
  // The species that they build with, by name, and the seed of each one's ids (building_id.h).
  std::map<std::string, uint64_t> builders;
  // Those in a half-open square, measured from its corner. Their variants and tints are still to be drawn.
  std::function<std::vector<Instance>(const Box&, StepContext&)> buildings;
};

}  // namespace terrane
