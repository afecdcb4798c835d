// Rivers are traced on coarse nodes, before the finer levels have drawn the shores. Settling fits them to the
// finished ground: a river comes down to a lake or the sea where it really meets it, leaves a lake at the
// lake's level, and ends on the first river that it runs into. Nothing else about it moves.
#pragma once

#include <vector>

#include "core/erosion/erosion_model.h"
#include "core/erosion/rivers/coves.h"

namespace terrane {

struct SettledRivers {
  std::vector<RiverCourse> courses;  // A curve at a time, with the levels from before the beaches are planed.
  std::vector<Cove> coves;
};

// Those that may touch the region.
SettledRivers SettledRiversNear(const ErosionPtr& model, const Region& region, StepContext& context);

}  // namespace terrane
