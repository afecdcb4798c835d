#pragma once

#include <string_view>
#include <vector>

#include "core/pipeline/world.h"
#include "core/tile/tile_data.h"

namespace terrane {

// What the first agent must keep off, worked out from height, water and vegetation tiles with none of the
// baker's code. Points are in world metres, within the tiles given.
class Hazards {
 public:
  Hazards(const WorldPtr& world, const Rect& tiles);

  // "cliff", "deep water", "solid" or empty.
  std::string_view At(Point point) const;
  // The first met at steps of 5 cm. A path may graze a cliff, so it counts only if 1 mm to each side does
  // too.
  std::string_view Along(const std::vector<Point>& corners) const;
  // Metres to the nearest solid instance that is taller than a step, or at least two cells.
  double RoomAt(Point point) const;
  float GroundAt(Point point) const;

 private:
  struct Solid {
    Point center;
    Instance instance;
  };
  // Not over 0 inside it.
  double Distance(const Solid& solid, Point point) const;

  WorldPtr world_;
  Grid<float> heights_;
  Grid<float> depths_;
  std::vector<Solid> solids_;
  Rect quads_;
  std::vector<std::vector<size_t>> solids_near_;  // By quad.
};

}  // namespace terrane
