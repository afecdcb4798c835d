// How well a spot on rough ground has each trait that draws people.
#pragma once

#include "core/settlement/land.h"

namespace terrane::settle {

// Metres around a spot within which its traits read the land.
inline constexpr double kTraitReach = 640;

class TraitReader {
 public:
  explicit TraitReader(const Land& land);

  // From 0 to 1.
  float Of(Trait trait, int64_t x, int64_t z) const;

 private:
  float Bay(Point at) const;
  float Pass(Point at) const;
  float Rise(Point at, double metres) const;

  const Land& land_;
  // Metres to any water, to open water, and to a place where a river can be crossed.
  Grid<float> water_;
  Grid<float> open_;
  Grid<float> crossing_;
};

}  // namespace terrane::settle
