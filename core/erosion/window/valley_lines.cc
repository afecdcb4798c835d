#include "core/erosion/window/valley_lines.h"

#include <utility>

#include "core/base/random.h"
#include "core/erosion/sample_loops.h"
#include "core/erosion/window/glaciers.h"

namespace terrane {
namespace {

// The lattice of the nodes is bent, or lines would run along it. The bends are this many nodes long and
// samples large, and die away within this many nodes of the edge.
constexpr double kNodeBendLength = 10;
constexpr float kNodeBend = 4.5f;
constexpr float kUnbentNodes = 4;
static_assert(kNodeBend < 1.4f * kUnbentNodes, "A node would leave the window");
// In samples: how far a node strays from the one that it stands for.
constexpr float kNodeStray = 0.45f;
// Chance picks that sample unless one is hollow by this share of the fall between them.
constexpr float kChanceHollow = 0.05f;
// New valleys start from bumps this many nodes across, whose height is a share of the fall between nodes:
// down to the streams' level, and below it.
constexpr double kBumpNodes = 3.1;
constexpr float kCoarseBumps = 0.5f;
constexpr float kFineBumps = 0.25f;
// Nodes that a line must drain: at least and at most, and at least on the first level under ice.
constexpr float kLeastLineNodes = 1.8f;
constexpr float kMostLineNodes = 12;
constexpr float kIcedLineNodes = 5;
// Even massive rock has ravines, which are half cut when they drain this many squares of Hillsides::length.
constexpr float kRavineSquares = 120;
// The share of the way that a line's corner moves towards the middle of its neighbours.
constexpr float kStraightening = 0.38f;

struct Nodes {
  Region region;
  std::vector<int> samples;         // The one that each stands for.
  std::vector<ValleyPoint> points;  // With heights above that sample.
};

// Each node takes the most hollow of its samples, so the valleys of the levels above stay where they are.
Nodes PlaceNodes(const ErosionModel& model, const Window& window, const Grid<float>& slopes) {
  const Rect& fine = window.region.rect;
  const Rect rect{fine.x / 2, fine.z / 2, fine.width / 2, fine.height / 2};
  Grid<float> bulges = Softened(window.height);
  ForEachIndex(fine, [&](size_t i) {
    bulges[i] = window.height[i] - bulges[i] - (window.outlet[i] == kPinned ? 1e3f : 0.0f);
  });
  const float chance = kChanceHollow * static_cast<float>(window.region.spacing()) / 255;
  const uint64_t seed = model.Seed("nodes", window.level);
  Nodes nodes{model.At(window.level + 1, rect), std::vector<int>(rect.area()),
              std::vector<ValleyPoint>(rect.area())};
  const Grid<float> bend_x = Grain(seed + 1, nodes.region, kNodeBendLength, kNodeBend);
  const Grid<float> bend_z = Grain(seed + 2, nodes.region, kNodeBendLength, kNodeBend);
  for (int z = 0, node = 0; z < rect.height; ++z) {
    for (int x = 0; x < rect.width; ++x, ++node) {
      const uint64_t dice = HashCell(seed, rect.x + x, rect.z + z);
      const auto draw = [dice](int byte) {
        return static_cast<float>(static_cast<int>(dice >> (8 * byte) & 255));
      };
      const float inside = Min(
          static_cast<float>(std::min({x, z, rect.width - 1 - x, rect.height - 1 - z})) / kUnbentNodes, 1);
      const auto column = static_cast<int>(static_cast<float>(2 * x) + 0.5f + inside * bend_x[node]);
      const auto row = static_cast<int>(static_cast<float>(2 * z) + 0.5f + inside * bend_z[node]);
      const int corner = row * fine.width + column;
      const auto bulge = [&](int east, int south) {
        return bulges[corner + east + south * fine.width] + chance * slopes[corner] * draw(east + 2 * south);
      };
      const float quarters[2][2] = {{bulge(0, 0), bulge(1, 0)}, {bulge(0, 1), bulge(1, 1)}};
      const int south = Min(quarters[1][0], quarters[1][1]) < Min(quarters[0][0], quarters[0][1]) ? 1 : 0;
      const int east = quarters[south][1] < quarters[south][0] ? 1 : 0;
      nodes.samples[node] = corner + east + south * fine.width;
      const float stray_x = inside * kNodeStray * (draw(4) / 128 - 1);
      const float stray_z = inside * kNodeStray * (draw(5) / 128 - 1);
      const float* at = &window.height[nodes.samples[node]];
      const float climb =
          inside == 0 ? 0
                      : 0.5f * (stray_x * (at[1] - at[-1]) + stray_z * (at[fine.width] - at[-fine.width]));
      nodes.points[node] = {static_cast<float>(column + east) + stray_x,
                            static_cast<float>(row + south) + stray_z, climb};
    }
  }
  return nodes;
}

template <class T>
Grid<T> AtNodes(const Nodes& nodes, const Grid<T>& values) {
  Grid<T> result(nodes.region.rect);
  ForEachIndex(result.rect(), [to = result.data(), from = values.data(),
                               samples = nodes.samples.data()](size_t i) { to[i] = from[samples[i]]; });
  return result;
}

Window WindowOfNodes(const ErosionModel& model, const Window& window, const Nodes& nodes,
                     const Grid<float>& slopes) {
  Window sparse = Resampled(window, nodes.region, [&](const auto& values) { return AtNodes(nodes, values); });
  sparse.level = window.level;
  const float share = window.level >= model.stream_level ? kCoarseBumps : kFineBumps;
  const Grid<float> bumps = TurnedGrain(model.Seed("bumps", window.level), nodes.region, kBumpNodes,
                                        share * static_cast<float>(nodes.region.spacing()));
  const Grid<float> falls = AtNodes(nodes, slopes);
  ForEachIndex(nodes.region.rect, [&](size_t i) {
    sparse.height[i] += bumps[i] * (Min(falls[i], 1) + 0.004f) *
                        Lerp(0.5f, 1, Mountainous(sparse.rugged[i])) * (1 - sparse.sediment[i]) *
                        sparse.freedom[i] * (sparse.outlet[i] == kPinned ? 0.0f : 1.0f);
  });
  MarkOutlets(sparse);
  return sparse;
}

// For each node, the largest that drains to it, or itself.
std::vector<uint16_t> MainDonors(const ErodedWindow& eroded) {
  const Grid<float>& areas = eroded.window.area;
  std::vector<uint64_t> largest(areas.size() + 1);
  for (size_t node = 0; node < areas.size(); ++node) {
    uint64_t& donor = largest[eroded.receivers[node]];
    donor = std::max(donor, uint64_t{std::bit_cast<uint32_t>(areas[node])} << 16 | node);
  }
  std::vector<uint16_t> donors(areas.size());
  for (size_t node = 0; node < areas.size(); ++node)
    donors[node] = static_cast<uint16_t>(largest[node] == 0 ? node : largest[node]);
  return donors;
}

// 0 for a node that drains too little to have a line, growing to 1.
Grid<float> Growth(const ErosionModel& model, const Window& sparse) {
  const float node_area = Square(static_cast<float>(sparse.region.spacing()));
  const float iced_nodes = sparse.level > model.river_level ? kIcedLineNodes : kLeastLineNodes;
  return Tabulated(sparse.region.rect, [&, node_area, iced_nodes](size_t i) {
    const float fewest = Lerp(kLeastLineNodes, iced_nodes, Iced(sparse.scoured[i]));
    const float least =
        Clamp(Square(sparse.rock.hillslope[i]), node_area * fewest, node_area * kMostLineNodes);
    return SmoothStep(0.5f * least, 2 * least, sparse.area[i]);
  });
}

// The height of a line at each node. It sinks out of the lifted ground as it grows.
Grid<float> Levels(const Window& window, const Hillsides& sides, const Nodes& nodes, const Window& sparse,
                   const Grid<float>& grown) {
  const Grid<float> starts = AtNodes(nodes, window.height);
  const Grid<float> lifts = AtNodes(nodes, sides.lift);
  const Grid<float> rises = AtNodes(nodes, sides.rise);
  const Grid<float> lengths = AtNodes(nodes, sides.length);
  const Grid<float> depths = AtNodes(nodes, sides.depth);
  return Tabulated(nodes.region.rect, [&](size_t i) {
    const float depth =
        Lerp(depths[i], 1, sparse.area[i] / (sparse.area[i] + kRavineSquares * Square(lengths[i])));
    const float level =
        starts[i] + Lerp(lifts[i], Min((sparse.height[i] - starts[i]) * depth, lifts[i]), grown[i]);
    // The round bed of a shallow line would cut more than the line does.
    const float bed = 0.25f * rises[i] * (1 - depth * grown[i]) * (sparse.outlet[i] == kPinned ? 0.0f : 1.0f);
    return Max(level + bed, sparse.water[i]);
  });
}

std::vector<ValleyLine> Lines(const ErodedWindow& eroded, const Grid<float>& grown,
                              const std::vector<ValleyPoint>& points) {
  std::vector<uint16_t> heads(points.size());
  size_t count = 0;
  for (size_t node = 0; node < points.size(); ++node) {
    heads[count] = static_cast<uint16_t>(node);
    count += ((grown[node] > 0) & (eroded.receivers[node] != points.size())) ? 1 : 0;
  }
  heads.resize(count);
  const std::vector<uint16_t> donors = MainDonors(eroded);
  std::vector<ValleyPoint> straighter = points;
  for (const uint16_t node : heads) {
    const ValleyPoint& above = points[donors[node]];
    const ValleyPoint& below = points[eroded.receivers[node]];
    for (const auto axis : {&ValleyPoint::x, &ValleyPoint::z, &ValleyPoint::height})
      straighter[node].*axis = Lerp(points[node].*axis, 0.5f * (above.*axis + below.*axis), kStraightening);
  }
  std::vector<ValleyLine> lines(count);
  for (size_t i = 0; i < count; ++i)
    lines[i] = {straighter[heads[i]], straighter[eroded.receivers[heads[i]]], eroded.window.area[heads[i]]};
  return lines;
}

Grid<float> Silt(const Rect& rect, const Nodes& nodes, const Grid<float>& heights) {
  constexpr float kNoNode = -kNoWater;
  Grid<float> silt(rect, kNoNode);
  for (size_t i = 0; i < heights.size(); ++i) silt[nodes.samples[i]] = heights[i];
  silt = Least(Least(Least(silt)));
  // Least leaves the rim as it is.
  std::ranges::replace(silt, kNoNode, kNoWater);
  return silt;
}

}  // namespace

Valleys FindValleys(const ErosionModel& model, const Window& window, const Grid<float>& slopes,
                    const Hillsides& sides) {
  Nodes nodes = PlaceNodes(model, window, slopes);
  const ErodedWindow eroded = ErodeWindow(model, WindowOfNodes(model, window, nodes, slopes));
  if (eroded.receivers.empty()) return {};
  const Window& sparse = eroded.window;
  const Grid<float> grown = Growth(model, sparse);
  const Grid<float> levels = Levels(window, sides, nodes, sparse, grown);
  for (size_t node = 0; node < levels.size(); ++node) nodes.points[node].height += levels[node];
  return {Lines(eroded, grown, nodes.points), sparse.area,
          window.level < model.river_level ? Grid<float>() : Silt(window.region.rect, nodes, sparse.height)};
}

}  // namespace terrane
