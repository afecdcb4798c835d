#include "core/water/drawn_water.h"

#include <algorithm>
#include <set>

#include "core/water/channels.h"
#include "core/water/natural_rivers.h"
#include "core/water/rerouting.h"
#include "core/water/valleys.h"

namespace terrane {
namespace {

constexpr int kReroutedBlock = 512;
// Metres over which the rivers' new banks give way to their old ones.
constexpr float kBlendBack = 6;
// The bank of the drawn water may be cut down by this many metres, times the square of those ashore, and
// still hold.
constexpr float kBankCut = 0.25f;

struct Reroutings {
  CourseChanges changes;
};

size_t ByteSize(const Reroutings& reroutings) { return reroutings.changes.size() * 128; }

Step<Reroutings> RerouteStep(const DrawnWaterPtr& water, const Scene& below, const Region& block) {
  const std::vector<float> footings(below.footings().begin(), below.footings().end());
  KeyBuilder key;
  key.Add("rerouted")
      .Add(water->digest)
      .Add(below.source().digest)
      .Add(block.level)
      .Add(block.rect.x)
      .Add(block.rect.z);
  for (const float footing : footings) key.Add(footing);
  return MakeStep<Reroutings>(
      {.key = key.Finish(), .name = "rerouted_rivers"},
      [water, source = below.source(), footings, block](StepContext& context) {
        const Region around =
            block.Covering(block.Bounds().Grown(RerouteReach(*water)), block.level).Within(water->bounds);
        RiverGraph graph(source.rivers->near(around, context));
        std::vector<Point> points(graph.size());
        for (int vertex = 0; vertex < graph.size(); ++vertex) points[vertex] = graph[vertex].at;
        Scene scene(source, context);
        scene.SetFootings(footings);
        if (context.stopped()) return Reroutings{};
        const std::vector<DrawnWater::Beside> beside = water->beside(scene, block, points);
        if (context.stopped()) return Reroutings{};
        Reroute(*water, beside, graph);
        return Reroutings{graph.ChangesIn(block.Bounds())};
      });
}

CourseChanges ChangesTo(const DrawnWaterPtr& water, const std::vector<RiverCourse>& courses, Scene& below,
                        const Region& region) {
  const double size = kReroutedBlock * region.spacing();
  std::set<std::pair<int64_t, int64_t>> blocks;
  for (const RiverCourse& course : courses) {
    for (const RiverVertex& point : course) {
      if (water->bounds.Touches({point.at, point.at}))
        blocks.emplace(FloorToInt(point.at.x / size), FloorToInt(point.at.z / size));
    }
  }
  CourseChanges changes;
  for (const auto& [x, z] : blocks) {
    const Region block =
        region.With({x * kReroutedBlock, z * kReroutedBlock, kReroutedBlock + 1, kReroutedBlock + 1});
    if (const auto found = below.context().Need(RerouteStep(water, below, block)))
      changes.insert(found->changes.begin(), found->changes.end());
  }
  return changes;
}

}  // namespace

std::vector<RiverCourse> Rerouted(const DrawnWaterPtr& water, std::vector<RiverCourse> courses, Scene& below,
                                  const Region& region) {
  CourseChanges changes = ChangesTo(water, courses, below, region);
  for (auto& [place, change] : changes) {
    change.moved = 0;  // The layer shapes their valleys itself.
    if (change.joins) change.joins->moved = 0;
  }
  return Changed(std::move(courses), changes);
}

void PaintAmongRivers(const DrawnWaterPtr& water, Scene& below, const Region& region, Ground& ground,
                      const std::function<void()>& paint) {
  const std::shared_ptr<const NaturalRivers> rivers = below.source().rivers;
  const std::vector<RiverCourse> before =
      rivers ? rivers->near(region, below.context()) : std::vector<RiverCourse>{};
  const CourseChanges changes = ChangesTo(water, before, below, region);
  if (below.context().stopped() || before.empty()) return paint();
  const Grid<float> ashore = water->ashore(region);
  if (ground.water.empty()) ground.water = Grid<float>(ground.height.rect(), kNoWater);

  // Their old water goes first, so that the layer does not take it for a lake.
  const Channels old = FindChannels(before, rivers->banks, region);
  const auto is_too_wide = [&](int64_t x, int64_t z) {
    return water->widest > 0 && !old.level.empty() && 2 * old.half_width.at(x, z) > water->widest;
  };
  ForEachPoint(old.level.empty() ? Rect{} : region.rect, [&](int64_t x, int64_t z) {
    float& level = ground.water.at(x, z);
    if (ashore.at(x, z) < water->margin && old.past_bank.at(x, z) < 0 && !is_too_wide(x, z) &&
        std::abs(level - old.level.at(x, z)) < 1)
      level = kNoWater;
  });
  paint();

  const std::vector<RiverCourse> after = Changed(before, changes);
  Ground cut{ground.height.Cropped(region.rect), ground.water.Cropped(region.rect)};
  ShapeValleys(after, rivers->banks.seed, rivers->sea_level, region, cut);
  const Channels channels = FindChannels(after, rivers->banks, region);
  CutChannels(channels, rivers->sea_level, region, cut);
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    const float out = ashore.at(x, z);
    float& height = ground.height.at(x, z);
    if (out >= water->margin || is_too_wide(x, z)) return;
    if (ground.water.at(x, z) > height) {
      height = Min(height, cut.height.at(x, z));
      return;
    }
    const bool wet = cut.water.at(x, z) > cut.height.at(x, z);
    ground.water.at(x, z) = cut.water.at(x, z);
    const float bank = Max(cut.height.at(x, z), height - kBankCut * Square(Max(out, 0)));
    height = wet ? cut.height.at(x, z) : Lerp(height, bank, Saturate((water->margin - out) / kBlendBack));
  });
}

}  // namespace terrane
