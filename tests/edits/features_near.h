#pragma once

#include "tests/support/testing.h"
#include "tests/support/worlds.h"

namespace terrane {

struct FoundFeatures {
  Features features;
};
inline size_t ByteSize(const FoundFeatures&) { return 0; }

inline Features FeaturesNear(const WorldPtr& world, const Box& box) {
  const auto step = MakeStep<FoundFeatures>(
      {}, [&](StepContext& context) { return FoundFeatures{FeaturesOf(world).Near(box, context)}; });
  return ValueOf(InlineRunner().Run(step))->features;
}

}  // namespace terrane
