// The levels of erosion. Each is a cross-fade of overlapping windows that are anchored to the world, and a
// window reads only coarser levels, never a neighbour. So a sample is the same sum from any tile.
#pragma once

#include <memory>
#include <vector>

#include "core/erosion/erosion_model.h"
#include "core/erosion/window/window.h"

namespace terrane {

// Reads any number of channels over one region, and looks its windows up once. Finer levels than the finest
// eroded are upsampled from it.
class LandReader {
 public:
  // The model and the context must outlive it.
  LandReader(const ErosionPtr& model, const Region& region, StepContext& context)
      : model_(model), region_(region), context_(context) {}

  Grid<float> Read(Channel channel);

 private:
  const ErosionPtr& model_;
  Region region_;
  StepContext& context_;
  std::vector<std::shared_ptr<const Land>> windows_;
};

inline Grid<float> ReadChannel(const ErosionPtr& model, Channel channel, const Region& region,
                               StepContext& context) {
  return LandReader(model, region, context).Read(channel);
}

// The same straight from the windows, before the river level's are given their rivers and lakes.
Grid<float> BlendWindows(const ErosionPtr& model, Channel channel, const Region& region,
                         StepContext& context);

}  // namespace terrane
