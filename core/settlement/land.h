// The wild ground at a coarse level, with the streams that are too narrow for it to show. Sites, routes and
// layouts are all chosen on this, so that none of them needs the finest ground.
#pragma once

#include <functional>
#include <vector>

#include "core/settlement/geometry.h"
#include "core/settlement/rules.h"

namespace terrane::settle {

// The least metres between samples: for sites and the links between them, and for roads and layouts.
inline constexpr double kRoughSpacing = 48;
inline constexpr double kRoadSpacing = 12;

// A brook or a river passes closer than the next sample. Open water covers the sample itself.
enum class Wet : uint8_t { kDry, kBrook, kRiver, kOpen };

struct Land {
  struct Reach {
    Point from;
    Point to;
    float width = 0;
  };

  Region region;
  Grid<float> height;
  Grid<float> water;  // Its level, where it is wet.
  Grid<float> grade;  // Rise over run, the steepest way.
  Grid<Wet> wet;
  std::vector<Reach> reaches;  // Of brooks and rivers. Some may come twice.

  Point PlaceOf(int64_t x, int64_t z) const { return {region.Metres(x), region.Metres(z)}; }
  // Of the sample that is nearest to a point.
  size_t IndexAt(Point at) const;
  // Between the samples.
  float HeightAt(Point at) const;
};

size_t ByteSize(const Land& land);

// It covers the box, at the finest level whose samples are `spacing` apart. It is put together from cached
// blocks, and those that are not `wanted` are left level and dry. Empty if the context is stopped.
Land ReadLand(const CountryPtr& country, const Box& box, double spacing, StepContext& context,
              const std::function<bool(const Box&)>& wanted = nullptr);

// The open water, brooks and rivers within a box, as discs that also cover their banks.
Discs WaterIn(const Land& land, const Box& box);

// The recipe's own roads that may touch a box.
Features DrawnRoadsNear(const Country& country, const Box& box, StepContext& context);

}  // namespace terrane::settle
