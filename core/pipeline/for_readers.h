#pragma once

#include "core/pipeline/world.h"

namespace terrane {

// The world without its server-only species, scattered or placed. All else is the same, and so are
// the keys of steps that read no species.
WorldPtr ForReaders(const WorldPtr& world);

}  // namespace terrane
