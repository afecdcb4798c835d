// Where a valley just reaches still water, a coarse level drowns a sample or two, and the cove that is left
// has the shape of the grid. Its river silts it up into bars and points.
#pragma once

#include <optional>
#include <span>

#include "core/erosion/rivers/shore_probe.h"

namespace terrane {

struct Cove {
  Point at;
  float depth = 0;
};

// Metres from a river's mouth within which the silt of its cove lies.
float CoveReach(const ErosionModel& model);

// The shallow pocket of water, if any, that a river runs into at `mouth`.
std::optional<Cove> CoveAt(const ErosionModel& model, Point mouth, ShoreProbe& shores);

// Only raises ground, and only near the water's level. The ground is the uncut one, over the region.
void SiltUp(const ErosionModel& model, std::span<const Cove> coves, const Region& region, Ground& ground);

}  // namespace terrane
