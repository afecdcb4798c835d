#pragma once

#include "core/edit/edits.h"

namespace terrane {

// The roads near a region: those of `ground`, and then those that edits have laid on it.
Features EditedRoads(const GroundSource& ground, const Edits& edits, const Region& region);

// Makes an effect, which has its `where` and its ground, build the layer's feature. REQUIRES: the layer has
// one.
void BuildFeature(const Layer& layer, Effect& effect);

}  // namespace terrane
