#include "core/erosion/rivers/streams.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "core/base/random.h"
#include "core/erosion/neighbours.h"
#include "core/erosion/pyramid.h"
#include "core/erosion/rivers/lake_shores.h"
#include "core/feature/spline.h"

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
  CurvePoint mouth;
};

struct Landscape {
  Grid<float> heights;
  Grid<float> routing;  // Water runs down this.
  Grid<StreamNode> nodes;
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
  Grid<float> nearest(region.rect, kDrawRadius * spacing);
  rivers.ForEachCurve(region.Bounds().Grown(kDrawRadius * spacing), [&](const RiverCurve& curve) {
    // At this level a curve has only points that every finer level has too.
    for (const CurvePoint& point : curve.points) {
      ForEachNearSegment(point.at, point.at, region, kDrawRadius * spacing,
                         [&](size_t i, float, float distance) {
                           if (distance >= nearest[i]) return;
                           nearest[i] = distance;
                           land.nodes[i].mouth = point;
                         });
    }
  });
  for (size_t i = 0; i < nearest.size(); ++i) {
    land.routing[i] += kDraw * nearest[i];
    land.nodes[i].joins_river =
        !land.nodes[i].node.still && nearest[i] < kMouthRadius * spacing + land.nodes[i].mouth.half_width;
  }
}

void Route(const ErosionModel& model, Landscape& land) {
  const int side = land.nodes.width();
  const float wandering = 0.08f * model.Spacing(model.stream_level);
  ForEachPoint(land.nodes.rect().Grown(-1), [&](int64_t x, int64_t z) {
    const size_t i = land.nodes.IndexOf(x, z);
    if (land.nodes[i].node.still || land.nodes[i].joins_river || land.heights[i] == kWall) return;
    float steepest = 0;
    for (int link = 0; link < kLinks; ++link) {
      float slope = (land.routing[i] - land.routing[i + LinkOffset(link, side)]) / LinkLength(link);
      // The steeper the ground, the less it wanders.
      if (model.passes.bent_windows)
        slope += Clamp(slope, 0, wandering) * (LinkWeight(HashCell(model.seed + 1, x, z), link) - 1);
      if (slope <= steepest) continue;
      steepest = slope;
      land.nodes[i].node.link = static_cast<int8_t>(link);
    }
  });
}

// Sets each node's size and level. Both are the same from any block, as neither looks past the block's halo.
void Measure(const ErosionModel& model, Landscape& land) {
  const int side = land.nodes.width();
  std::vector<uint64_t> order;
  for (uint32_t i = 0; i < land.nodes.size(); ++i) order.push_back(HeightOrder(land.routing[i], i));
  std::ranges::sort(order);

  std::vector<int> counts(order.size(), 1);
  std::vector<int> links(order.size(), 0);
  for (auto entry = order.rbegin(); entry != order.rend(); ++entry) {
    const auto i = static_cast<uint32_t>(*entry);
    if (land.nodes[i].node.link == kNoLink) continue;
    const size_t next = i + LinkOffset(land.nodes[i].node.link, side);
    counts[next] += counts[i];
    links[next] = std::max(links[next], links[i] + 1);
  }
  std::vector<int> to_mouth(order.size(), kMostLinksToMouth + 1);
  for (const uint64_t entry : order) {
    const auto i = static_cast<uint32_t>(entry);
    StreamNode& stream = land.nodes[i];
    RiverNode& node = stream.node;
    if (node.still || stream.joins_river) to_mouth[i] = 0;
    const float length = Min(static_cast<float>(links[i]) / kMostCountedStreamLinks, 1);
    const int size = std::min(
        std::max(counts[i], static_cast<int>(kMostStreamNodes * Square(Square(length)))), kMostStreamNodes);
    if (stream.joins_river) node.level = Max(node.level, stream.mouth.level);
    if (model.passes.river_forms && stream.joins_river)
      node.level = Lerp(stream.mouth.level, node.level, 0.5f);
    if (node.link != kNoLink) {
      const size_t next = i + LinkOffset(node.link, side);
      to_mouth[i] = to_mouth[next] + 1;
      if (model.passes.river_forms) {
        const float fall = Clamp(land.heights[i] - land.heights[next], 0,
                                 kSteepestIncised * model.Spacing(model.stream_level));
        const float cut = (kStreamIncision + kSteepIncision * fall) *
                          std::sqrt(static_cast<float>(size) / kMostStreamNodes);
        node.level = Max(node.level - cut, Lerp(land.nodes[next].node.level, node.level, 0.25f));
      }
      node.level = Max(node.level, land.nodes[next].node.level);
    }
    if (to_mouth[i] <= kMostLinksToMouth) node.drained = static_cast<int16_t>(size);
  }
}

Grid<StreamNode> StreamBlock(const ErosionPtr& model, const Rect& block, StepContext& context) {
  const Region region =
      model->At(model->stream_level, block.Grown(kMostLinksToMouth + (model->passes.bent_windows ? 3 : 2)));
  const NearRivers rivers = RiversNear(model, region, kDrawRadius * region.spacing(), context);
  const NearLakes lakes = LakesNear(model, region, context);
  Landscape land{.heights = ReadChannel(model, kChange, region, context),
                 .nodes = Grid<StreamNode>(region.rect)};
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
    land.nodes[i].node = {.level = Max(land.heights[i], water[i]),
                          .still = land.heights[i] < water[i] - sure_depth};
  }
  land.routing = land.heights;
  if (model->passes.bent_windows) AddSwales(*model, region, land);
  MarkMouths(rivers, region, land);
  Route(*model, land);
  Measure(*model, land);
  return land.nodes.Cropped(block);
}

Step<CurveBlock> StreamCurveStep(const ErosionPtr& model, int pieces, int64_t x, int64_t z) {
  return MakeStep<CurveBlock>(
      model->StepFor("stream_curves", pieces, x, z, kBlockWorkingBytes), [=](StepContext& context) {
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
          tracer.Trace(nodes, i, j, least, stream.joins_river ? &stream.mouth : nullptr, block);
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
