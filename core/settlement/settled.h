// What settlements and their roads give to the rest of a world. Each is of no use if the context is stopped.
#pragma once

#include <vector>

#include "core/settlement/works.h"
#include "core/tile/features_tile.h"
#include "core/tile/queries.h"
#include "core/tile/tile_data.h"

namespace terrane::settle {

// The most metres between samples at which distances to roads and settlements are known.
inline constexpr double kFarSpacing = 64;

// A part of a district that may have something in a box.
struct Built {
  std::shared_ptr<const Layout> layout;
  std::shared_ptr<const Works> works;  // Null unless they were asked for, and may touch the box.
};
std::vector<Built> BuiltNear(const CountryPtr& country, const Box& box, bool with_works,
                             StepContext& context);

// The wild ground with the works dug into it, and the roads laid on it.
GroundSource SettledGround(const CountryPtr& country);

// `others`, and then the roads between settlements and their streets, each with its bridges.
// With kRough, it is only the lines of rough_roads.h.
enum class RoadDetail { kBuilt, kRough };
FeatureSource WithSettledRoads(FeatureSource others, const CountryPtr& country, RoadDetail detail);

// Whether a level with this many metres between samples can have any.
inline bool ShowsTunnels(const Country& country, double spacing) {
  return country.roads.joins && country.roads.tunnels && spacing <= kWorksSpacing;
}
Formations TunnelsNear(const CountryPtr& country, const Box& box, StepContext& context);

// Those in the half-open square, measured from its corner. Their variants and tints are still to be drawn.
std::vector<Instance> BuildingsIn(const CountryPtr& country, const Box& square, StepContext& context);

SettlementFields MakeSettlementFields(const CountryPtr& country);

// Whether a tile with these samples shows anything.
bool ShowsFeatures(const Region& tile);
void AddFeatures(const CountryPtr& country, const Region& tile, StepContext& context, FeaturesTile& features);

// The settlements whose centres are in the box. This makes no road.
std::vector<Found> SettlementsIn(const CountryPtr& country, const Box& box, StepContext& context);

}  // namespace terrane::settle
