// Where the roads between hubs will roughly run. It reads only rough land, and so costs a small share of the
// roads themselves.
#pragma once

#include "core/settlement/rules.h"

namespace terrane::settle {

// `others`, and then those lines. They have no bridges.
FeatureSource WithRoughRoads(FeatureSource others, const CountryPtr& country);

}  // namespace terrane::settle
