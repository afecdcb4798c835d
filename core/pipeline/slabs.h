// The platforms and bridge decks of a world, for meshes, collision and navigation.
#pragma once

#include <vector>

#include "core/feature/slab.h"
#include "core/pipeline/world.h"

namespace terrane {

// Of all that decides which slabs touch `box`. All zero if none can.
Key SlabDigest(const WorldPtr& world, const Box& box);

// Those whose bounds touch `box`, relative to `corner`.
std::vector<Slab> SlabsNear(const WorldPtr& world, const Box& box, Point corner, StepContext& context);

}  // namespace terrane
