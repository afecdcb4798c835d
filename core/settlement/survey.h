// The finest ground and its water under a layout's stations and plots.
#pragma once

#include <vector>

#include "core/settlement/layout.h"

namespace terrane::settle {

struct Sounding {
  float ground = 0;  // At its middle.
  float lowest = 0;  // Of the ground under it and just beside it,
  float highest = 0;
  float claim = kNoWater;  // and the highest water that is there, or would be if it were dug.
  // Of the water under it. None if it is dry.
  float high_water = kNoWater;
  float low_water = -kNoWater;
  float depth = 0;

  bool wet() const { return high_water != kNoWater; }
};

struct Survey {
  std::vector<Sounding> stations;
  std::vector<std::vector<Sounding>> plots;  // For each settlement.
};

// Of no use if the context is stopped.
Survey SurveyLayout(const Country& country, const Layout& layout, StepContext& context);

}  // namespace terrane::settle
