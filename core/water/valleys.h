#pragma once

#include <span>

#include "core/field/ground.h"

namespace terrane {

// Metres from its bank within which the ground follows a river that has been moved.
inline constexpr float kMostValley = 40;

// Brings the dry ground beside each moved river up or down with it, so that it runs in neither a slot nor a
// gutter. REQUIRES: the ground has a grid of water, and both are over the region.
void ShapeValleys(std::span<const RiverCourse> courses, uint64_t seed, float sea_level, const Region& region,
                  Ground& ground);

}  // namespace terrane
