// The recipe's ground and water, with kept areas in place of what it now says there.
#pragma once

#include "core/edit/edited_water.h"

namespace terrane {

// The digests stay the recipe's, so a step that reads the result must have the ground's edits in its key.
Waters KeptWaters(const Waters& waters, const Edits& edits);

// The ground alone, under a digest of its own.
GroundSource KeptGround(const GroundSource& ground, const Edits& edits);

}  // namespace terrane
