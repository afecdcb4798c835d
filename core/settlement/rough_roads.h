// Where the roads between hubs will roughly run. It reads only rough land, and so costs a small share of the
// roads themselves.
#pragma once

#include "core/settlement/rules.h"

namespace terrane::settle {

// They have no bridges.
void AddRoughRoadsNear(const CountryPtr& country, const Box& box, StepContext& context, Features& roads);

}  // namespace terrane::settle
