// What a finished window holds. A view needs hundreds at once, so they are kept small.
#pragma once

#include <array>
#include <cstdint>

#include "core/step/step.h"
#include "core/tile/grid.h"

namespace terrane {

// What a level of the pyramid holds at each sample.
enum Channel {
  kChange,    // Metres added to the base.
  kRugged,    // The gradient that slopes settle to near a crest: 0 on plains, about 1 in high mountains.
  kFlow,      // The drained area, as FlowOf gives it. Only approximate: it steers erosion, not rivers.
  kWetness,   // 0 to 1.
  kSediment,  // 0 to 1.
  kRock,      // 0 to 1: steep and bare.
  // The rest are 0 in generator 1.
  kAbove,     // Metres above the nearest water, or the floor that spreads from it.
  kFill,      // The ground up to this far above that is valley floor, which the last touches level.
  kTerraced,  // 0 to 1: beside a river that is large enough to have left terraces.
  kScoured,   // 0 to 1: under the glaciers.
  kSeaCliff,  // The sea has cut away ground that was lower than this above it.
  kBedding,   // As in Bedrock.
  kStony,     // 0 to 1: how readily rock breaks through the soil.
  kChannels
};

// The samples of one channel: `exact`, or else `steps` of `unit`, or else `unit` everywhere.
struct StoredChannel {
  Grid<float> exact;
  Grid<uint16_t> steps;
  float unit = 0;
};

struct Land {
  Rect rect;
  std::array<StoredChannel, kChannels> channels;
};

size_t ByteSize(const Land& land);

using ChannelGrids = std::array<Grid<float>, kChannels>;

// Keeps `rect` of each channel, and 0 for an empty one. With `rounds`, only heights stay exact.
Land StoreLand(const ChannelGrids& channels, const Rect& rect, bool rounds);

// For the caches outside the process.
extern const ProductFormat kLandFormat;

}  // namespace terrane
