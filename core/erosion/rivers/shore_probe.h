#pragma once

#include <map>
#include <optional>
#include <utility>

#include "core/erosion/erosion_model.h"

namespace terrane {

// Reads the uncut ground at points. Fine ground is costly, so ask only where it may matter. The answers mean
// nothing once the context is stopped.
class ShoreProbe {
 public:
  struct Spot {
    float height = 0;
    float still = kNoWater;  // The level of the lake or sea that claims it.

    bool wet() const { return height < still; }
  };

  ShoreProbe(const ErosionPtr& model, const Region& area, StepContext& context);

  bool Covers(Point at) const { return fine_.Bounds().Touches({at, at}); }
  // From a coarse look. False outside the area.
  bool NearStillWater(Point at) const;
  Spot At(Point at);
  // The height without cliff bands or lake rims, which costs much less.
  float Smooth(Point at);

 private:
  ErosionPtr model_;
  Region fine_;
  Region coarse_;
  Ground overview_;
  std::map<std::pair<int64_t, int64_t>, Ground> patches_;
  std::map<std::pair<int64_t, int64_t>, std::shared_ptr<const Grid<float>>> smooth_;
  StepContext& context_;
};

}  // namespace terrane
