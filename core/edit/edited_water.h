// Water after edits: core/water's trenches and ponds, as steps.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/edit/edits.h"
#include "core/edit/readings.h"
#include "core/field/ground.h"

namespace terrane {

// The recipe's finished ground, with all that floods need to know of it.
struct Waters {
  GroundSource ground;
  float sea_level = kNoWater;
  Key digest;        // Of those two.
  bool any = false;  // Whether it has a sea, erosion, or a drawn lake or river.
  // The rivers that the recipe has drawn near a region.
  std::function<std::vector<RiverCourse>(const Region&, StepContext&)> drawn;
};

// The recipe's ground with the edits' heights and paint, and with the water that they let in or hold back.
GroundSource FloodedGround(const Waters& waters, const Edits& edits);

// Every river near the region, natural or drawn, and the spillways of ponds. Buried ones are still there.
std::vector<RiverCourse> FloodedCourses(const Waters& waters, const Edits& edits, const Region& region,
                                        StepContext& context);

// Of the edits that can flood or drain the samples of one level that lie in `box`. All zero if it takes no
// more than those that change the samples themselves.
Key FloodEdits(const Waters& waters, const Edits& edits, const Box& box, const Region& lattice);

// Metres from `box` within which a change to the edits in it can change FloodEdits, for boxes up to
// `tile_size`.
double FloodedAround(const Waters& waters, const Edits& edits, const Box& box, const Region& lattice,
                     double tile_size);

}  // namespace terrane
