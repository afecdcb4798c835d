// What a change of the ground does to the instances that stand on it. Each is judged by its own footing, the
// quads under its solid part, so the loss of one never costs another its place.
#pragma once

#include <vector>

#include "core/ecology/species.h"
#include "core/field/scene.h"
#include "core/tile/tile_data.h"

namespace terrane {

// Whether a change of the ground can take it away. Buildings and resources stay whatever happens.
inline bool IsLoose(SpeciesKind kind) { return kind >= SpeciesKind::kRock; }

// Both take instances of a LOD 0 tile, whose samples are `tile`, that stand on the ground of `before`.

// Takes out the loose ones that cannot live on the ground of `now`, though they could on that of `before`.
void DropUnfit(const Ecology& ecology, Scene& before, Scene& now, const Region& tile,
               std::vector<Instance>& instances);

// Stands them on the ground of `now`. A building moves with most of its floor, and so bridges a pit.
void Reseat(const Ecology& ecology, Scene& before, Scene& now, const Region& tile,
            std::vector<Instance>& instances);

}  // namespace terrane
