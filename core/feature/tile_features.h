#pragma once

#include "core/feature/features.h"
#include "core/field/scene.h"

namespace terrane {

// What a tile, whose samples are `tile`, shows of the features near it. Each road is followed by its bridges.
FeaturesTile MakeFeaturesTile(const Features& features, Scene& scene, const Region& tile, float sea_level);

}  // namespace terrane
