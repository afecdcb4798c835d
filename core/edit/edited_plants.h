#pragma once

#include <cstddef>
#include <cstdint>

#include "core/edit/edits.h"

namespace terrane {

// A removal finds its instance within this many metres of the place that it gives.
inline constexpr double kRemovalTolerance = 1;

// The ground that instances are laid out on: that of the recipe, with the edits' paint but not their heights.
GroundSource LayoutGround(const GroundSource& edited);

// The three stages of a LOD 0 tile, whose samples are `tile`. The instances that the recipe gives it;
VegetationTile LayOut(const Ecology& ecology, const GroundSource& edited, const Region& tile,
                      StepContext& context);
// those of them that outlive the edits of the scene's heights, standing on those;
VegetationTile SeatedVegetation(VegetationTile layout, const Ecology& ecology, Scene& scene,
                                const Region& tile);
// and what there is after keeping, clearing, placing and removing.
VegetationTile EditedVegetation(const VegetationTile& scattered, const Edits& edits, const Ecology& ecology,
                                Scene& scene, const Region& tile);

// What the recipe and the kept areas give such a tile, before any other edit but paint.
std::vector<KeptArea::Standing> WildInstances(const Ecology& ecology, const GroundSource& edited,
                                              const Edits& edits, const Region& tile, StepContext& context);

// Thin out densities over the region where the species or cover has been cleared.
void ClearSpecies(const Edits& edits, size_t species, Scene& scene, const Region& region,
                  Grid<float>& densities);
void ClearCover(const Edits& edits, size_t cover, Scene& scene, const Region& region, Grid<float>& densities);

// The species of the instance with this id, if one has been placed or kept, or may have been scattered near
// `at`.
std::optional<size_t> SpeciesAt(uint64_t id, Point at, const Edits& edits, const Ecology& ecology);

}  // namespace terrane
