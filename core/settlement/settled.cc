#include "core/settlement/settled.h"

#include <algorithm>

#include "core/field/centered_blocks.h"
#include "core/settlement/earthworks.h"
#include "core/settlement/place_names.h"
#include "core/settlement/rough_roads.h"

namespace terrane::settle {
namespace {

std::vector<Earthwork> EarthworksIn(const CountryPtr& country, const Box& box, StepContext& context) {
  std::vector<Earthwork> near;
  for (const Built& part : BuiltNear(country, box, /*with_works=*/true, context)) {
    if (!part.works) continue;
    std::ranges::copy_if(part.works->earthworks, std::back_inserter(near),
                         [&](const Earthwork& work) { return work.Bounds().Touches(box); });
  }
  return near;
}

// REQUIRES: there are earthworks, unless the context is stopped.
Ground DugGround(const Country& country, std::span<const Earthwork> near, const Region& region,
                 StepContext& context) {
  const GroundSource& wild = country.ground;
  Ground ground = wild.evaluate(region.Grown(kRimSamples), context);
  const Values drawn = RoadSurfaces(wild.roads ? wild.roads(region) : Features{}, region, context);
  if (!context.stopped()) Dig(near, drawn.grid, country.sea_level, region, ground);
  ground.height = std::move(ground.height).Cropped(region.rect);
  if (!ground.water.empty()) ground.water = std::move(ground.water).Cropped(region.rect);
  return ground;
}

Step<Ground> DugBlock(const CountryPtr& country, const Region& block) {
  return MakeStep<Ground>({.key = MakeKey("settled_ground", country->digest, block.rect.x, block.rect.z),
                           .name = "settled_ground",
                           .working_bytes = 64 * block.rect.area(),
                           .quick = true},
                          [country, block](StepContext& context) {
                            return DugGround(*country, EarthworksIn(country, block.Bounds(), context), block,
                                             context);
                          });
}

Ground Settled(const CountryPtr& country, const Region& region, StepContext& context) {
  // Every kind of tile reads the finest ground, so that is dug once, in blocks.
  constexpr int kSide = 64;
  const GroundSource& wild = country->ground;
  const Rect& rect = region.rect;
  if (region.spacing() > kWorksSpacing || rect.empty()) return wild.evaluate(region, context);
  const std::vector<Earthwork> near = EarthworksIn(country, region.Bounds(), context);
  if (near.empty() || context.stopped()) return wild.evaluate(region, context);
  if (region.level > 0 || rect.area() < size_t{kSide} * kSide)
    return DugGround(*country, near, region, context);
  Ground ground = wild.evaluate(region, context);
  ForEachCenteredBlock(region, kSide, [&](const Region& block) {
    const auto reaches = [box = block.Bounds()](const Earthwork& work) { return work.Bounds().Touches(box); };
    if (std::ranges::none_of(near, reaches)) return;
    if (const auto dug = context.Need(DugBlock(country, block))) ground.Paste(*dug);
  });
  return ground;
}

// Empty if there is none.
Grid<float> SurfacesOfRoads(const CountryPtr& country, const Region& region, StepContext& context) {
  Grid<float> values;
  if (region.spacing() > kSettledSpacing || region.rect.empty()) return values;
  const Box box = region.Bounds();
  for (const auto& [layout, works] : BuiltNear(country, box, region.spacing() <= kWorksSpacing, context)) {
    const Network& network = layout->network;
    for (size_t number = 0; number < network.ways.size(); ++number) {
      const Way& way = network.ways[number];
      // On a coarse level it is widened, or it would break up.
      const double half_width = std::max<double>(country->roads.WidthOf(way.kind), region.spacing()) / 2;
      const Box near = box.Grown(half_width);
      for (size_t i = 0; i + 1 < way.stations.size(); ++i) {
        const Point from = network.stations[way.stations[i]].at;
        const Point to = network.stations[way.stations[i + 1]].at;
        if (!Box::Spanning(from, to).Touches(near) || (works && works->beds[number][i] == Bed::kTunnel))
          continue;
        if (values.empty()) values = Grid<float>(region.rect, 0);
        ForEachNearSegment(from, to, region, half_width,
                           [&](size_t sample, float, float) { values[sample] = 1; });
      }
    }
  }
  return values;
}

bool MayBuildIn(const Layout& layout, const Box& box) {
  return std::ranges::any_of(layout.built, [&](const Box& built) { return built.Touches(box); });
}

Features BridgesOf(const CountryPtr& country, const std::shared_ptr<const Layout>& layout, size_t way,
                   const Box& box, StepContext& context) {
  Features bridges;
  const auto works = MayBuildIn(*layout, box) ? WorksOf(country, layout, context) : nullptr;
  if (!works) return bridges;
  for (const Crossing& crossing : works->crossings) {
    if (crossing.bridge && crossing.way == way && crossing.bounds.Touches(box))
      bridges.push_back(crossing.bridge);
  }
  return bridges;
}

void AddRoadsNear(const CountryPtr& country, const Box& box, StepContext& context, Features& roads) {
  for (const Built& part : BuiltNear(country, box, /*with_works=*/false, context)) {
    const std::shared_ptr<const Layout> layout = part.layout;
    for (size_t number = 0; number < layout->network.ways.size(); ++number) {
      const Way& way = layout->network.ways[number];
      const float width = country->roads.WidthOf(way.kind);
      const Box near = box.Grown(width + kStationStep);
      const auto is_near = [&](int station) {
        return near.Touches(BoxAt(layout->network.stations[station].at));
      };
      if (std::ranges::none_of(way.stations, is_near)) continue;
      roads.push_back(std::make_shared<const Feature>(
          Feature{.id = way.id,
                  .line = Spline::Through(layout->network.LineOf(way)),
                  .width = width,
                  .digest = MakeKey(country->digest, layout->key, number),
                  .bridges = [country, layout, number](const Box& around, StepContext& inner) {
                    return BridgesOf(country, layout, number, around, inner);
                  }}));
    }
  }
}

}  // namespace

std::vector<Built> BuiltNear(const CountryPtr& country, const Box& box, bool with_works,
                             StepContext& context) {
  std::vector<Built> parts;
  for (const Site& head : HeadsNear(country, box, context)) {
    for (const auto& layout : LayoutsIn(country, head, box, context))
      parts.push_back(
          {layout, with_works && MayBuildIn(*layout, box) ? WorksOf(country, layout, context) : nullptr});
  }
  return parts;
}

GroundSource SettledGround(const CountryPtr& country) {
  const auto network =
      std::make_shared<const Feature>(Feature{.id = country->digest.Word(),
                                              .digest = country->digest,
                                              .where = [country](const Region& region, StepContext& context) {
                                                return SurfacesOfRoads(country, region, context);
                                              }});
  GroundSource ground = country->ground;
  ground.digest = MakeKey("settled", country->digest);
  ground.evaluate = [country](const Region& region, StepContext& context) {
    return Settled(country, region, context);
  };
  ground.roads = [drawn = country->ground.roads, network](const Region& region) {
    Features roads = drawn ? drawn(region) : Features{};
    roads.push_back(network);
    return roads;
  };
  return ground;
}

FeatureSource WithSettledRoads(FeatureSource others, const CountryPtr& country, RoadDetail detail) {
  return {[country, detail, own = std::move(others.digest)](const Box& box) {
            return MakeKey("settled_roads", static_cast<int>(detail), own(box), country->digest, box.min.x,
                           box.min.z, box.max.x, box.max.z);
          },
          [country, detail, find = std::move(others.find)](const Box& box, StepContext& context) {
            Features found = find(box, context);
            (detail == RoadDetail::kRough ? AddRoughRoadsNear : AddRoadsNear)(country, box, context, found);
            return found;
          }};
}

Formations TunnelsNear(const CountryPtr& country, const Box& box, StepContext& context) {
  Formations tunnels;
  for (const Built& part : BuiltNear(country, box, /*with_works=*/true, context)) {
    if (!part.works) continue;
    for (const Crossing& crossing : part.works->crossings) {
      if (crossing.tunnel && crossing.bounds.Touches(box)) tunnels.push_back(crossing.tunnel);
    }
  }
  return tunnels;
}

std::vector<Instance> BuildingsIn(const CountryPtr& country, const Box& square, StepContext& context) {
  std::vector<Instance> buildings;
  for (const auto& [layout, works] : BuiltNear(country, square, /*with_works=*/true, context)) {
    for (size_t number = 0; works && number < layout->settlements.size(); ++number) {
      const Settlement& settlement = layout->settlements[number];
      for (size_t i = 0; i < settlement.plots.size(); ++i) {
        const Plot& plot = settlement.plots[i];
        const std::optional<float> floor = works->floors[number][i];
        const Point at = plot.center;
        if (!floor || !square.Touches(BoxAt(at)) || at.x == square.max.x || at.z == square.max.z) continue;
        // Before it is turned, its front faces south.
        const float yaw = Atan2Degrees(static_cast<float>(-plot.front.x), static_cast<float>(plot.front.z));
        buildings.push_back(
            {.id = plot.id,
             .species = country->tables[settlement.site.table].buildings[plot.building].species,
             .x = static_cast<float>(at.x - square.min.x),
             .y = *floor,
             .z = static_cast<float>(at.z - square.min.z),
             .yaw = yaw < 0 ? Min(yaw + 360, 359.999f) : yaw + 0.0f,
             .scale = plot.scale});
      }
    }
  }
  return buildings;
}

std::vector<Found> SettlementsIn(const CountryPtr& country, const Box& box, StepContext& context) {
  std::vector<Found> found;
  for (const Site& site : SitesIn(country, box.Grown(kCenterShift), context, IsAny)) {
    const Center center = CenterOf(country, site, context);
    if (!box.Touches(BoxAt(center.at))) continue;
    found.push_back({.id = site.id,
                     .feature = FeatureKind::kSettlement,
                     .name = NameOf(*country, site),
                     .x = center.at.x,
                     .y = RoundedToStep(center.height),
                     .z = center.at.z,
                     .type = country->tables[site.table].name});
  }
  return found;
}

}  // namespace terrane::settle
