// The erosion layer, as the rest of the pipeline sees it.
#pragma once

#include "core/erosion/erosion_model.h"
#include "core/field/ground.h"
#include "core/height/layer.h"
#include "core/mask/recipe_context.h"

namespace terrane {

// The eroded ground, with its rivers and lakes.
GroundSource ErodedGround(const ErosionPtr& model);

DrainageFields DrainageOf(const ErosionPtr& model);

}  // namespace terrane
