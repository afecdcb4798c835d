#include "core/erosion/rivers/basins.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include "core/base/random.h"
#include "core/erosion/neighbours.h"
#include "core/erosion/pyramid.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// Nodes that a breach or a lake may extend from its pit. A block then needs only the blocks beside it.
constexpr int kPitReach = kNodeBlock / 2;
// A hollow of fewer nodes silts up.
constexpr size_t kLeastLakeNodes = 4;
// Metres that a lake's surface falls with each link towards its outlet.
constexpr double kLakeTilt = 1e-9;
// In node spacings. A river runs on through a shallower lake, which keeps its parts joined.
constexpr float kSureDepth = 0.015f;
// Lake basins are hashed from squares of this many nodes.
constexpr int64_t kBasinCell = 40;
// This share of the squares has one, of about this radius in nodes. Its depth in metres, at the tuned scale,
// is the first on a plain and grows by the second with ruggedness.
constexpr float kBasinShare = 0.4f;
constexpr float kBasinRadius = 9;
constexpr float kPlainBasinDepth = 5;
constexpr float kRuggedBasinDepth = 330;

// Where glaciers have a pass of their own: the share of the basins that need none, and of the depth.
constexpr float kIceFreeShare = 0.45f;
constexpr float kFlatFloorDepth = 0.8f;

// A river that drains this many nodes ends in the largest lake, which drowns ground up to this many metres
// high for each unit of ruggedness.
constexpr float kSprawlingNodes = 500;
constexpr float kLeastSinkDepth = 14;
constexpr float kDrownedHeight = 340;

struct Bed {
  float height = 0;  // kWall on protected ground.
  float base = 0;
  float scoop = 0;   // As ScoopDepth gives it.
  float sprawl = 0;  // Nodes that a lake with no outlet spreads from here. Larger rivers have larger lakes.
  float rugged = 0;
};

// Water rising in one pit until it finds lower ground or the sea, or has spread kPitReach.
class Flood {
 public:
  Flood(const Grid<Bed>& beds, float sea_level)
      : beds_(beds), sea_level_(sea_level), from_(beds.size(), kUnseen) {}

  // Calls visit(pit) after flooding each pit whose flood stays within the grid.
  template <class Visit>
  void ForEachPit(Visit visit) {
    ForEachPoint(beds_.rect().Grown(-kPitReach), [&](int64_t x, int64_t z) {
      const auto pit = static_cast<int>(beds_.IndexOf(x, z));
      if (height(pit) <= sea_level_ || height(pit) == kWall) return;
      for (int link = 0; link < kLinks; ++link) {
        if (height(Next(pit, link)) < height(pit)) return;
      }
      Run(pit);
      visit(pit);
    });
  }

  // The nodes in the order that the water reached them.
  const std::vector<int>& reached() const { return reached_; }
  // Whether the last of them is a way out.
  bool escaped() const { return escaped_; }
  int CameFrom(int node) const { return from_[node]; }
  float height(int node) const { return beds_[node].height; }
  int Next(int node, int link) const { return node + LinkOffset(link, beds_.width()); }

 private:
  static constexpr int kUnseen = -1;

  void Run(int pit) {
    for (const int node : touched_) from_[node] = kUnseen;
    touched_ = {pit};
    reached_.clear();
    from_[pit] = pit;
    std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> frontier;
    frontier.push(HeightOrder(height(pit), pit));
    for (escaped_ = false; !frontier.empty();) {
      const auto node = static_cast<int>(static_cast<uint32_t>(frontier.top()));
      frontier.pop();
      reached_.push_back(node);
      escaped_ = height(node) < height(pit) - 0.01f || height(node) <= sea_level_;
      const int dx = node % beds_.width() - pit % beds_.width();
      const int dz = node / beds_.width() - pit / beds_.width();
      if (escaped_ || dx * dx + dz * dz >= (kPitReach - 2) * (kPitReach - 2)) return;
      for (int link = 0; link < kLinks; ++link) {
        const int next = Next(node, link);
        if (from_[next] != kUnseen || height(next) == kWall) continue;
        from_[next] = node;
        touched_.push_back(next);
        frontier.push(HeightOrder(height(next), next));
      }
    }
  }

  const Grid<Bed>& beds_;
  float sea_level_;
  std::vector<int> from_;
  std::vector<int> touched_;
  std::vector<int> reached_;
  bool escaped_ = false;
};

// Metres scooped from a valley floor here, as glaciers do. The hollows become the lakes.
float ScoopDepth(const ErosionModel& model, int64_t x, int64_t z, float rugged, float wander, float scoured) {
  const int64_t cell_x = FloorDiv(x, kBasinCell);
  const int64_t cell_z = FloorDiv(z, kBasinCell);
  const uint64_t dice = HashCell(SubSeed(model.seed, 0), cell_x, cell_z);
  const bool needs_ice =
      model.passes.glaciers && UnitDraw(dice, 3) >= kIceFreeShare * kBasinShare * model.lakes;
  if (UnitDraw(dice, 3) >= kBasinShare * model.lakes) return 0;
  // Where floors are level, less depth makes a longer lake.
  if (model.passes.glaciers) rugged *= kFlatFloorDepth;
  const auto offset = [&](int64_t inside, int draw) {
    return static_cast<float>(inside) - kBasinCell * (0.5f + 0.18f * SignedDraw(dice, draw));
  };
  const float out = Length(offset(x - cell_x * kBasinCell, 0), offset(z - cell_z * kBasinCell, 1));
  const float depth =
      kPlainBasinDepth * std::sqrt(model.unit) + kRuggedBasinDepth * model.unit * Min(rugged, 0.7f);
  return model.strength * depth * (needs_ice ? scoured : 1) *
         SmoothStep(kBasinRadius * (1 + 0.39f * SignedDraw(dice, 2)), 1, out * (1.25f + Max(wander, -0.35f)));
}

Grid<Bed> BedBlock(const ErosionPtr& model, const Rect& block, StepContext& context) {
  const Region region = model->At(model->river_level, block);
  const Grid<float> change = BlendWindows(model, kChange, region, context);
  if (context.stopped()) return {};
  const Grid<float> rugged = BlendWindows(model, kRugged, region, context);
  const Grid<float> scoured =
      model->passes.glaciers ? BlendWindows(model, kScoured, region, context) : Grid<float>();
  const Grid<float> base = model->base.evaluate(region, context).height;
  const Grid<float> allowed = model->LeastAllowed(region, context);
  const Grid<float> freedom = model->Freedom(region, context);
  const Grid<float> wander = FillNoise(
      {.seed = model->Seed("basins"), .wavelength = 8 * region.spacing(), .octaves = 3, .persistence = 0.6},
      region, 2.2f);
  Grid<Bed> beds(block);
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    const size_t i = beds.IndexOf(x, z);
    beds[i] = {allowed[i] > 0 ? base[i] + change[i] : kWall, base[i],
               ScoopDepth(*model, x, z, rugged[i], wander[i], scoured.empty() ? 0 : scoured[i]) * allowed[i] *
                   freedom[i]};
  });
  if (!model->passes.far_outlets) return beds;
  const Grid<float> flow = Greatest(BlendWindows(model, kFlow, region.Grown(1), context));
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    const size_t i = beds.IndexOf(x, z);
    const float nodes = AreaOf(flow.at(x, z)) / Square(model->Spacing(model->river_level));
    beds[i].rugged = rugged[i];
    beds[i].sprawl = (kPitReach - 3) * Min(2 * model->lakes, 1) *
                     SmoothStep(0, 1, std::sqrt(nodes / kSprawlingNodes)) *
                     Clamp(0.9f + 0.25f * wander[i], 0.7f, 1) * freedom[i];
  });
  return beds;
}

// Sinks the valley floor around a pit that has no way out, so that its lake is large enough to lose a river.
void WidenLake(const ErosionModel& model, const Grid<Bed>& beds, const Flood& flood, int pit,
               Grid<Bed>& cut) {
  float sprawl = 0;
  for (const int node : flood.reached()) sprawl = Max(sprawl, beds[node].sprawl);
  const float bottom = flood.height(pit);
  const float top = bottom + kDrownedHeight * model.detail_unit() * Clamp(beds[pit].rugged, 0.05f, 0.5f);
  std::vector<int> open{pit};
  std::vector<bool> seen(beds.size());
  while (!open.empty()) {
    const int node = open.back();
    open.pop_back();
    const int across = node % beds.width() - pit % beds.width();
    const int down = node / beds.width() - pit / beds.width();
    // Towards its ends it takes only the lowest ground.
    const float out = Length(static_cast<float>(across), static_cast<float>(down)) / (sprawl + 1e-3f);
    const float inside = (top - flood.height(node)) / (top - bottom) - out * out * out;
    if (out >= 1 || inside <= 0) continue;
    const float depth = Max(0.3f * (top - bottom), kLeastSinkDepth * model.detail_unit());
    cut[node].height = Min(cut[node].height, bottom - depth * (inside - 0.1f));
    for (int link = 0; link < kLinks; ++link) {
      const int next = flood.Next(node, link);
      if (!seen[next]) open.push_back(next);
      seen[next] = true;
    }
  }
}

Grid<Bed> BreachBlock(const ErosionPtr& model, const Rect& block, StepContext& context) {
  const Grid<Bed> beds = ReadBlocks(model, "beds", BedBlock, kNodeBlock, block.Grown(2 * kPitReach), context);
  if (context.stopped()) return {};
  Grid<Bed> cut = beds;
  Flood flood(beds, model->open_sea_level());
  std::vector<int> path;
  flood.ForEachPit([&](int pit) {
    if (!flood.escaped())
      return model->passes.far_outlets ? WidenLake(*model, beds, flood, pit, cut) : void();
    path.clear();
    for (int node = flood.reached().back(); node != pit; node = flood.CameFrom(node)) path.push_back(node);
    const float end = Max(flood.height(path[0]), model->open_sea_level());
    for (size_t i = 0; i < path.size(); ++i) {
      const float height =
          Lerp(end, flood.height(pit), static_cast<float>(i) / static_cast<float>(path.size()));
      cut[path[i]].height = Min(cut[path[i]].height, height);
    }
  });

  Grid<Bed> result = cut.Cropped(block);
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    float& height = result.at(x, z).height;
    const float depth = result.at(x, z).scoop;
    if (depth == 0) return;
    // Only ground near the valley floor sinks, and none into the sea.
    float floor = height;
    ForEachPoint(Rect{x, z, 1, 1}.Grown(3),
                 [&](int64_t i, int64_t j) { floor = Min(floor, beds.at(i, j).height); });
    height -= Min(depth * SmoothStep(2.5f * depth + 1e-3f, 0, height - floor),
                  0.8f * Max(height - model->sea_level, 0));
  });
  return result;
}

// Fills one flooded pit to its spill point. With no way out in reach, it becomes a lake with no outlet.
void FillPit(const Flood& flood, std::vector<int>& links_to_spill, Grid<Node>& nodes) {
  const std::vector<int>& reached = flood.reached();
  const auto spill = std::ranges::max_element(reached, {}, [&](int node) { return flood.height(node); });
  const float level = flood.height(*spill);
  // Past its highest node the flood was already running downhill, so then the lake has an outlet.
  const bool closed = !flood.escaped() && spill == reached.end() - 1;
  const std::span<const int> lake(reached.begin(), closed || spill == reached.begin() ? spill + 1 : spill);

  constexpr int kUncounted = -1;
  for (const int node : lake) links_to_spill[node] = kUncounted;
  // A closed lake tilts towards its pit, so that rivers run on to deep water.
  std::vector<int> queue{closed ? reached.front() : *spill};
  links_to_spill[queue[0]] = 0;
  for (size_t i = 0; i < queue.size(); ++i) {
    for (int link = 0; link < kLinks; ++link) {
      const int next = flood.Next(queue[i], link);
      if (links_to_spill[next] != kUncounted) continue;
      links_to_spill[next] = links_to_spill[queue[i]] + 1;
      queue.push_back(next);
    }
  }
  for (const int node : lake) {
    nodes[node].surface = std::max(nodes[node].surface, level + kLakeTilt * links_to_spill[node]);
    if (closed || lake.size() >= kLeastLakeNodes) nodes[node].lake = Max(nodes[node].lake, level);
  }
}

Grid<Node> FillBlock(const ErosionPtr& model, const Rect& block, StepContext& context) {
  const Grid<Bed> beds =
      ReadBlocks(model, "breach", BreachBlock, kNodeBlock, block.Grown(2 * kPitReach), context);
  if (context.stopped()) return {};
  Grid<Node> nodes(beds.rect());
  for (size_t i = 0; i < beds.size(); ++i) nodes[i].surface = beds[i].height;
  Flood flood(beds, model->open_sea_level());
  std::vector<int> links_to_spill(beds.size());
  flood.ForEachPit([&](int) { FillPit(flood, links_to_spill, nodes); });

  const float least_depth = 1.5f * std::sqrt(model->unit);
  Grid<Node> result = nodes.Cropped(block);
  ForEachPoint(block, [&](int64_t x, int64_t z) {
    Node& node = result.at(x, z);
    if (node.surface == kWall) return;
    if (node.surface > model->open_sea_level()) {
      double steepest = 0;
      for (int link = 0; link < kLinks; ++link) {
        const double slope =
            (node.surface - nodes.at(x + kLinkX[link], z + kLinkZ[link]).surface) / LinkLength(link) *
            (model->passes.carved_valleys ? LinkWeight(HashCell(model->seed, x, z), link) : 1);
        if (slope <= steepest) continue;
        steepest = slope;
        node.link = static_cast<int8_t>(link);
      }
      if (node.link == kNoLink) node.lake = static_cast<float>(node.surface);
    }
    const Bed& bed = beds.at(x, z);
    const float ground =
        node.lake == kNoWater ? static_cast<float>(node.surface) : Min(bed.height, node.lake - least_depth);
    node.change = ground - bed.base;
    node.deep = node.link == kNoLink || node.lake - ground > kSureDepth * model->Spacing(model->river_level);
  });
  return result;
}

}  // namespace

Step<Grid<Node>> NodeBlockStep(const ErosionPtr& model, int64_t x, int64_t z) {
  return BlockStep(model, "basins", FillBlock, kNodeBlock, x, z);
}

Grid<Node> ReadNodes(const ErosionPtr& model, const Rect& rect, StepContext& context) {
  return ReadBlocks(model, "basins", FillBlock, kNodeBlock, rect, context);
}

}  // namespace terrane
