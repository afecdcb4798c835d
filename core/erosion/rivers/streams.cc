#include "core/erosion/rivers/streams.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/random.h"
#include "core/erosion/neighbours.h"
#include "core/erosion/pyramid.h"
#include "core/erosion/rivers/lake_shores.h"
#include "core/erosion/sample_loops.h"

namespace terrane {
namespace {

// In nodes of the stream level.
constexpr int kStreamBlock = 56;
constexpr int kMostLinksToMouth = 26;
constexpr int kMostCountedStreamLinks = 18;
constexpr int kLeastStreamNodes = 55;

constexpr int kStreamStray = 5;
// A stream ends at a node this close to a river's point.
constexpr float kMouthRadius = 1.5f;
// Within this many nodes of a river, flat ground is tilted towards it for routing, by this gradient.
constexpr float kDrawRadius = 10;
constexpr float kDraw = 0.03f;
// For routing, slopes have swales this many nodes apart, as deep as this share of the fall between nodes.
constexpr double kSwaleNodes = 7;
constexpr float kSwaleDepth = 0.7f;
// A full stream runs this many metres below the ground that it was traced on, and deeper by this share of its
// fall to the next node, up to this gradient.
constexpr float kStreamIncision = 2;
constexpr float kSteepIncision = 0.1f;
constexpr float kSteepestIncised = 0.25f;

struct StreamNode {
  RiverNode node;  // `drained` is 0 unless its water gets to a mouth.
  bool joins_river = false;
  float mouth_level = 0;
  Point mouth;
};

struct Landscape {
  Grid<float> heights;
  Grid<float> routing;  // Water runs down this.
  Grid<RiverNode> nodes;
  Grid<const CurvePoint*> mouths;  // Null for a node that joins no river.
};

// Streams on an even slope would run side by side and never meet.
void AddSwales(const ErosionModel& model, const Region& region, Landscape& land) {
  const auto spacing = static_cast<float>(region.spacing());
  const Grid<float> swales = TurnedGrain(model.Seed("swales"), region, kSwaleNodes, kSwaleDepth * spacing);
  const Grid<float> slopes = Gradients(land.heights, spacing);
  for (size_t i = 0; i < swales.size(); ++i) land.routing[i] += swales[i] * Min(slopes[i], 0.3f);
}

// Marks the nodes where streams end, and tilts the floors towards their rivers.
void MarkMouths(const NearRivers& rivers, const Region& region, Landscape& land) {
  const auto spacing = static_cast<float>(region.spacing());
  const float reach = kDrawRadius * spacing;
  Grid<float> nearest(region.rect, reach);
  Grid<int> which(region.rect, -1);
  std::vector<const CurvePoint*> points;
  rivers.ForEachCurve(region.Bounds().Grown(reach), [&](const RiverCurve& curve) {
    // At this level a curve has only points that every finer level has too.
    for (const CurvePoint& point : curve.points) points.push_back(&point);
  });
  std::vector<double> columns(region.rect.width);
  for (int i = 0; i < region.rect.width; ++i) columns[i] = region.Metres(region.rect.x + i);
  Vectorized([&] {
    for (int number = 0; number < static_cast<int>(points.size()); ++number) {
      const Point at = points[number]->at;
      const Rect near = region.Within(Box::Around(at, reach)).rect;
      for (int64_t z = near.z; z < near.end_z(); ++z) {
        const double down = region.Metres(z) - at.z;
        const double* across = &columns[near.x - region.rect.x];
        float* least = &nearest.at(near.x, z);
        int* chosen = &which.at(near.x, z);
        TERRANE_INDEPENDENT_LOOP
        for (int i = 0; i < near.width; ++i) {
          const auto distance = static_cast<float>(Length(across[i] - at.x, down));
          chosen[i] = distance < least[i] ? number : chosen[i];
          least[i] = Min(least[i], distance);
        }
      }
    }
  });
  for (size_t i = 0; i < nearest.size(); ++i) {
    land.routing[i] += kDraw * nearest[i];
    if (which[i] >= 0 && !land.nodes[i].still &&
        nearest[i] < kMouthRadius * spacing + points[which[i]]->half_width)
      land.mouths[i] = points[which[i]];
  }
}

void Route(const ErosionModel& model, Landscape& land) {
  const Rect& rect = land.nodes.rect();
  const int side = rect.width;
  // The steeper the ground, the less it wanders.
  const float wandering = model.passes.carved_valleys ? 0.08f * model.Spacing(model.stream_level) : 0;
  std::array<Grid<uint32_t>, 2> dice{Grid<uint32_t>(rect), Grid<uint32_t>(rect)};
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    const uint64_t hash = HashCell(model.seed + 1, x, z);
    dice[0].at(x, z) = static_cast<uint32_t>(hash);
    dice[1].at(x, z) = static_cast<uint32_t>(hash >> 32);
  });
  Grid<float> steepest(rect, 0.0f);
  Grid<int> links(rect, kNoLink);
  for (int link = 0; link < kLinks; ++link) {
    ForEachIndex(side + 1, rect.area() - side - 1,
                 [link, wandering, length = LinkLength(link), here = land.routing.data(),
                  offset = LinkOffset(link, side), draws = dice[link / 4].data(), most = steepest.data(),
                  chosen = links.data()](size_t i) {
                   float slope = (here[i] - here[i + offset]) / length;
                   slope +=
                       Clamp(slope, 0, wandering) * (LinkWeight(draws[i] >> 8 * (link % 4) & 255, 0) - 1);
                   chosen[i] = slope > most[i] ? link : chosen[i];
                   most[i] = Max(most[i], slope);
                 });
  }
  ForEachPoint(rect.Grown(-1), [&](int64_t x, int64_t z) {
    const size_t i = land.nodes.IndexOf(x, z);
    if (!land.nodes[i].still && land.mouths[i] == nullptr && land.heights[i] != kWall)
      land.nodes[i].link = static_cast<int8_t>(links[i]);
  });
}

// Each node comes before the one that it drains to.
std::vector<uint32_t> DownstreamOrder(const Grid<RiverNode>& nodes) {
  const auto next = [&](uint32_t i) { return i + LinkOffset(nodes[i].link, nodes.width()); };
  std::vector<uint8_t> donors(nodes.size());
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].link != kNoLink) ++donors[next(i)];
  }
  std::vector<uint32_t> order(nodes.size() + 1);
  size_t end = 0;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    order[end] = i;
    end += donors[i] == 0 ? 1 : 0;
  }
  for (size_t done = 0; done < end; ++done) {
    if (nodes[order[done]].link == kNoLink) continue;
    order[end] = next(order[done]);
    end += --donors[order[end]] == 0 ? 1 : 0;
  }
  order.pop_back();
  return order;
}

// Sets each node's size and level. Both are the same from any block, as neither looks past the block's halo.
void Measure(const ErosionModel& model, Landscape& land) {
  const int side = land.nodes.width();
  const std::vector<uint32_t> order = DownstreamOrder(land.nodes);
  std::vector<int> counts(order.size(), 1);
  std::vector<int> links(order.size(), 0);
  for (const uint32_t i : order) {
    if (land.nodes[i].link == kNoLink) continue;
    const size_t next = i + LinkOffset(land.nodes[i].link, side);
    counts[next] += counts[i];
    links[next] = std::max(links[next], links[i] + 1);
  }
  std::vector<int> to_mouth(order.size(), kMostLinksToMouth + 1);
  for (auto entry = order.rbegin(); entry != order.rend(); ++entry) {
    const uint32_t i = *entry;
    RiverNode& node = land.nodes[i];
    const CurvePoint* mouth = land.mouths[i];
    if (node.still || mouth != nullptr) to_mouth[i] = 0;
    const float length = Min(static_cast<float>(links[i]) / kMostCountedStreamLinks, 1);
    const int size = std::min(
        std::max(counts[i], static_cast<int>(kMostStreamNodes * Square(Square(length)))), kMostStreamNodes);
    if (mouth != nullptr) node.level = Max(node.level, mouth->level);
    if (model.passes.river_forms && mouth != nullptr) node.level = Lerp(mouth->level, node.level, 0.5f);
    if (node.link != kNoLink) {
      const size_t next = i + LinkOffset(node.link, side);
      to_mouth[i] = to_mouth[next] + 1;
      if (model.passes.river_forms) {
        const float fall = Clamp(land.heights[i] - land.heights[next], 0,
                                 kSteepestIncised * model.Spacing(model.stream_level));
        const float cut = (kStreamIncision + kSteepIncision * fall) *
                          std::sqrt(static_cast<float>(size) / kMostStreamNodes);
        node.level = Max(node.level - cut, Lerp(land.nodes[next].level, node.level, 0.25f));
      }
      node.level = Max(node.level, land.nodes[next].level);
    }
    if (to_mouth[i] <= kMostLinksToMouth) node.drained = static_cast<int16_t>(size);
  }
}

Grid<StreamNode> StreamBlock(const ErosionPtr& model, const Rect& block, StepContext& context) {
  const Region region =
      model->At(model->stream_level, block.Grown(kMostLinksToMouth + (model->passes.carved_valleys ? 3 : 2)));
  const NearRivers rivers = RiversNear(model, region, kDrawRadius * region.spacing(), context);
  const NearLakes lakes = LakesNear(model, region, context);
  Landscape land{.heights = ReadChannel(model, kChange, region, context),
                 .nodes = Grid<RiverNode>(region.rect),
                 .mouths = {region.rect, nullptr}};
  if (context.stopped()) return {};
  const Grid<float> base = model->base.evaluate(region, context).height;
  const Grid<float> allowed = model->LeastAllowed(region, context);
  if (context.stopped()) return {};
  for (size_t i = 0; i < base.size(); ++i) land.heights[i] += base[i];
  Grid<float> water(region.rect, model->sea_level);
  CloseShores(*model, lakes, region, Beds::kCut, land.heights, water);
  // Finer levels move a shore a little, so a stream runs on to water that is surely there.
  const float sure_depth = 0.03f * static_cast<float>(region.spacing());
  for (size_t i = 0; i < base.size(); ++i) {
    if (allowed[i] == 0) land.heights[i] = kWall;
    land.nodes[i] = {.level = Max(land.heights[i], water[i]),
                     .still = land.heights[i] < water[i] - sure_depth};
  }
  land.routing = land.heights;
  if (model->passes.carved_valleys) AddSwales(*model, region, land);
  MarkMouths(rivers, region, land);
  Route(*model, land);
  Measure(*model, land);
  Grid<StreamNode> kept(block);
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    const CurvePoint* mouth = land.mouths.at(x, z);
    const RiverNode& node = land.nodes.at(x, z);
    kept.at(x, z) = mouth != nullptr ? StreamNode{node, true, mouth->level, mouth->at} : StreamNode{node};
  });
  return kept;
}

Step<CurveBlock> StreamCurveStep(const ErosionPtr& model, int pieces, int64_t x, int64_t z) {
  return MakeStep<CurveBlock>(
      Quick(model->StepFor("stream_curves", pieces, x, z, kBlockWorkingBytes)), [=](StepContext& context) {
        const Rect rect = BlockRect(x, z, kCurveBlock);
        const Grid<StreamNode> streams =
            ReadBlocks(model, "streams", StreamBlock, kStreamBlock, rect.Grown(2), context);
        CurveBlock block;
        if (context.stopped()) return block;
        Grid<RiverNode> nodes(streams.rect());
        std::ranges::transform(streams, nodes.begin(), &StreamNode::node);
        const CurveTracer tracer(*model, model->stream_level, pieces);
        const int least =
            static_cast<int>(std::min<float>(kLeastStreamNodes / model->rivers, kMostStreamNodes));
        ForEachPoint(rect, [&](int64_t i, int64_t j) {
          const StreamNode& stream = streams.at(i, j);
          const CurvePoint mouth{stream.mouth, stream.mouth_level};
          tracer.Trace(nodes, i, j, least, stream.joins_river ? &mouth : nullptr, block);
        });
        return block;
      });
}

}  // namespace

void AddStreamsNear(const ErosionPtr& model, const Region& region, double reach, StepContext& context,
                    NearRivers& near) {
  if (model->stream_level == model->river_level || region.level >= model->stream_level || model->rivers == 0)
    return;
  const int pieces = PiecesAt(*model, model->stream_level, region.level);
  const Rect nodes =
      region.Covering(region.Bounds().Grown(reach), model->stream_level).rect.Grown(kStreamStray);
  ForEachPoint(nodes.Blocks(kCurveBlock), [&](int64_t x, int64_t z) {
    if (auto block = context.Need(StreamCurveStep(model, pieces, x, z)))
      near.blocks.push_back(std::move(block));
  });
}

}  // namespace terrane
