#pragma once

#include <string>
#include <string_view>

#include "core/tile/address.h"
#include "core/tile/features_tile.h"
#include "support/json.h"

namespace terrane {

// Whether its line is the outline of an area.
inline bool IsOutline(FeatureKind kind) { return kind == FeatureKind::kPlot || kind == FeatureKind::kField; }

// The properties that give its type, and the ids of what it belongs to and joins.
Json TiesOf(const TileFeature& feature);

// Such as "road", or "unknown".
std::string_view FeatureKindName(FeatureKind kind);

// A FeatureCollection whose positions are [x, z, y] in world metres. `corner` is the tile's.
std::string EncodeGeoJson(const FeaturesTile& tile, Point corner);

}  // namespace terrane
