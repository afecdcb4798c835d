#pragma once

#include <string>

#include "core/settlement/sites.h"

namespace terrane::settle {

// A made-up name tells of the site, as "Alderford" does. No two of one table within eight cells share one.
std::string NameOf(const Country& country, const Site& site);

}  // namespace terrane::settle
