#pragma once

#include <cstdint>

#include "core/base/math.h"

namespace terrane {

// An upright solid: a trunk, a rock, a building or a wall. Metres and degrees.
struct Obstacle {
  enum class Shape : uint8_t { kCylinder = 1, kBox = 2 };  // Numbered as in meshes.proto and terrane.h.

  Shape shape = Shape::kCylinder;
  uint64_t id = 0;  // Of the instance that it stands for.
  float x = 0;      // The middle of its base, relative to the tile's corner.
  float y = 0;
  float z = 0;
  float half_x = 0;  // Half its extents before it is turned. For a cylinder, both are the radius.
  float half_z = 0;
  float height = 0;
  float yaw = 0;        // Clockwise from above.
  bool raised = false;  // Whether it has a height of its own. If not, it reaches down to the ground.

  // How far its footprint goes from the middle.
  float reach() const { return shape == Shape::kBox ? Length(half_x, half_z) : half_x; }

  friend bool operator==(const Obstacle&, const Obstacle&) = default;
};

}  // namespace terrane
