// What compact tiles leave out. docs/packing.md states the errors.
//
// A value is rounded by itself, with no regard to its neighbours or its tile. So whatever was equal within a
// LOD stays equal: shared edges, and the vertices on which a volume meets the ground.
#pragma once

#include "core/tile/tile_data.h"
#include "core/tile/volume_tile.h"

namespace terrane::compact {

// LOD 0 is not rounded.
struct Rounding {
  float step = 0;       // In metres, and a power of two.
  int weight_step = 0;  // Of a splat's 255.
};

// REQUIRES: lod > 0.
Rounding RoundingAt(double cell_size, int lod);

HeightTile Rounded(HeightTile tile, const Rounding& rounding);
SplatTile Rounded(SplatTile tile, const Rounding& rounding);
VegetationTile Rounded(VegetationTile tile, const Rounding& rounding);
WaterTile Rounded(WaterTile tile, const Rounding& rounding);
VolumeTile Rounded(VolumeTile tile, const Rounding& rounding);
// Only for a colour map. A control map's bytes are not amounts.
ImageTile Rounded(ImageTile tile, const Rounding& rounding);

}  // namespace terrane::compact
