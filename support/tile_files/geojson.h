#pragma once

#include <string>
#include <string_view>

#include "core/tile/address.h"
#include "core/tile/features_tile.h"

namespace terrane {

// Such as "road", or "unknown".
std::string_view FeatureKindName(FeatureKind kind);

// A FeatureCollection whose positions are [x, z, y] in world metres. `corner` is the tile's.
std::string EncodeGeoJson(const FeaturesTile& tile, Point corner);

}  // namespace terrane
