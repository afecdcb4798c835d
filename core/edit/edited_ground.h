#pragma once

#include <vector>

#include "core/edit/edits.h"
#include "core/field/ground.h"

namespace terrane {

// Only an edit that touches this can change a sample of the region.
inline Box EditableBox(const Region& region) { return region.Bounds().Grown(region.spacing()); }

// An edit this many metres wide is a landform, which the sea fills as it does one in a recipe.
inline constexpr double kLandformWidth = 512;

// `ground`, which is rounded as it is served, with the edits' heights and paint. What they dig is dry, unless
// it was under water already.
GroundSource EditedGround(const GroundSource& ground, float sea_level, const Edits& edits);

// The same with only the edits that draw a lake, a river or a road. Those shape their own banks, as in a
// recipe.
Ground WithDrawnEdits(const GroundSource& ground, float sea_level, const Edits& edits, const Region& region,
                      StepContext& context);

// The rivers that edits have drawn near the region, and then the natural ones as those edits leave them.
std::vector<RiverCourse> EditedCourses(const GroundSource& ground, const Edits& edits, const Region& region,
                                       StepContext& context);

}  // namespace terrane
