#include "core/settlement/survey.h"

#include <algorithm>

#include "core/tile/tile_data.h"

namespace terrane::settle {
namespace {

// Metres beyond a surface within which water could spill into a cutting.
constexpr double kSpill = 2.5;

// All that lies within `radius` of a line.
struct Probe {
  Point from;
  Point to;
  double radius = 0;
  Sounding* result = nullptr;

  Box Bounds() const { return Box::Spanning(from, to).Grown(radius + kSpill); }
};

void Sound(const Probe& probe, const Ground& ground, const Region& region, float sea_level) {
  Sounding& found = *probe.result;
  const Point cells = Between(probe.from, probe.to, 0.5) * (1 / region.spacing());
  const int64_t x = FloorToInt(cells.x);
  const int64_t z = FloorToInt(cells.z);
  const Grid<float>& heights = ground.height;
  found.ground = found.lowest = found.highest =
      HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1), heights.at(x + 1, z + 1),
                   static_cast<float>(cells.x - static_cast<double>(x)),
                   static_cast<float>(cells.z - static_cast<double>(z)));
  ForEachNearSegment(
      probe.from, probe.to, region, probe.radius + kSpill, [&](size_t i, float, float distance) {
        const float level = WaterLevel(ground.water.empty() ? kNoWater : ground.water[i], sea_level);
        found.lowest = Min(found.lowest, heights[i]);
        found.highest = Max(found.highest, heights[i]);
        found.claim = Max(found.claim, level);
        if (level <= heights[i] || distance > probe.radius) return;
        found.high_water = Max(found.high_water, level);
        found.low_water = Min(found.low_water, level);
        found.depth = Max(found.depth, level - heights[i]);
      });
}

}  // namespace

Survey SurveyLayout(const Country& country, const Layout& layout, StepContext& context) {
  constexpr double kWidestBatch = 96;
  const Network& network = layout.network;
  const Region lattice{{}, LevelWithSpacing(0.7, country.cell_size), country.cell_size};
  Survey survey{std::vector<Sounding>(network.stations.size())};
  std::vector<Probe> probes;
  probes.reserve(network.stations.size());
  for (size_t i = 0; i < network.stations.size(); ++i)
    probes.push_back({network.stations[i].at, network.stations[i].at, 0, &survey.stations[i]});
  for (const Way& way : network.ways) {
    // Wide enough to cover the road half way to the next station.
    const double radius = Length(
        country.roads.WidthOf(way.kind) / 2 + country.verge() + lattice.spacing() / 2, 0.6 * kStationStep);
    for (const int station : way.stations) probes[station].radius = std::max(probes[station].radius, radius);
  }
  survey.plots.reserve(layout.settlements.size());
  for (const Settlement& settlement : layout.settlements) {
    Sounding* result = survey.plots.emplace_back(settlement.plots.size()).data();
    for (const Plot& plot : settlement.plots) {
      const double half = std::min(plot.half.x, plot.half.z);
      const Point along =
          plot.half.x > half ? Right(plot.front) * (plot.half.x - half) : plot.front * (plot.half.z - half);
      probes.push_back(
          {plot.center - along, plot.center + along, 1.42 * half + PadMargin(country), result++});
    }
  }

  for (size_t first = 0, end = 0; first < probes.size(); first = end) {
    Box box = probes[first].Bounds();
    for (end = first + 1; end < probes.size(); ++end) {
      const Box both = box.Union(probes[end].Bounds());
      if (std::max(both.max.x - both.min.x, both.max.z - both.min.z) > kWidestBatch) break;
      box = both;
    }
    const Region region = lattice.Covering(box, lattice.level);
    const Ground ground = country.ground.evaluate(region, context);
    for (size_t i = first; i < end && !context.stopped(); ++i)
      Sound(probes[i], ground, region, country.sea_level);
  }
  return survey;
}

}  // namespace terrane::settle
