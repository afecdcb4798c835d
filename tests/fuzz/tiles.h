#pragma once

#include "core/edit/readings.h"
#include "core/pipeline/world.h"

namespace terrane::fuzz {

// The first choices, which are all at the origin.
enum Reader : char {
  kMasks,
  kSplat,
  kPlants,
  kWater,
  kCover,
  kColor,
  kMeshes,
  kNav,
  kProbe,
  kEnvironment,
  kFeatures,
  kVolume,
  kRays,
  kExplanation,
  kReaders
};

// Makes one kind of tile, at one place, both by `choice`. It passes over worlds that are merely slow.
void MakeSomeTile(const WorldPtr& world, int choice);

// A Surveyor that works on the calling thread.
absl::StatusOr<std::shared_ptr<const Readings>> TakeReadings(const Step<Readings>& step);

}  // namespace terrane::fuzz
