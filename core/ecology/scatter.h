#pragma once

#include "core/ecology/competition.h"
#include "core/ecology/species.h"
#include "core/field/scene.h"
#include "core/tile/place.h"
#include "core/tile/tile_data.h"

namespace terrane {

// Above this LOD a tile would need too many LOD 0 tiles under it.
inline constexpr int kMaxVegetationLod = 3;

struct GroundPoint {
  float height = 0;
  Vector normal;
};

// The ground's triangle at a point of a LOD 0 region, in metres from its corner. `heights` covers the region.
GroundPoint GroundAt(const Grid<float>& heights, const Region& region, Point from_corner);

// Stands an instance at a site of a LOD 0 tile, whose samples are `tile`.
Instance Plant(const Ecology& ecology, const Site& site, const Grid<float>& heights, const Region& tile);

// The buildings that settlements have in the half-open square of a LOD 0 tile.
std::vector<Instance> BuiltIn(const Ecology& ecology, const Region& tile, StepContext& context);

// The instances in the half-open square of a LOD 0 tile, whose samples are `tile`.
VegetationTile Scatter(const Ecology& ecology, Scene& scene, const Region& tile);

// Whether a tile of this LOD holds the instance. Each LOD keeps half of the one before.
bool ShowsAtLod(const Instance& instance, int lod);

}  // namespace terrane
