#pragma once

#include <optional>

#include "core/tile/features_tile.h"
#include "core/tile/queries.h"

namespace terrane {

// The point within `area` of a feature's centre line, or failing that of its slabs' tops, that is nearest on
// the map to `near`. None if it has none there. All are measured from the corner of its tile.
std::optional<Position> NearestPointOf(const TileFeature& feature, Point near, const Box& area);

}  // namespace terrane
