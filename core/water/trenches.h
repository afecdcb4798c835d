// Water spreads from rivers, lakes and the sea into the edited ground that is joined to them. It keeps the
// level of the nearest, but stands no higher than it can be held: where it would spill on to lower, untouched
// ground, it sinks to that. Every rule moves one sample a round for a fixed number of rounds, so a sample's
// level does not depend on the rectangle that is asked for.
#pragma once

#include "core/water/dug_ground.h"

namespace terrane {

// The level of each changed sample of the region that is wet, and kNoWater for the rest. Empty if none is, or
// if a page is not ready. `pages` are those in the region that edits may have changed.
Grid<float> FillTrenches(DugGround& ground, const std::vector<Rect>& pages, const Region& region);

}  // namespace terrane
