// Reads the coarse ground, rivers, roads and slabs from which long paths are planned. Nothing is baked.
#include <algorithm>

#include "core/mesh/holes.h"
#include "core/nav/footprint.h"
#include "core/pipeline/walker.h"
#include "core/settlement/settled.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

// Paints a line so that no two quads to its sides touch, and so that its own quads join side to side.
template <class Paint>
void ForEachQuadAlong(Point from, Point to, const Region& quads, Paint paint) {
  const double half = quads.spacing() / 2;
  ForEachNearSegment({from.x - half, from.z - half}, {to.x - half, to.z - half}, quads, 1.42 * half,
                     [&](size_t quad, float, float) { paint(quad); });
}

template <class Paint>
void ForEachQuadAlong(const Spline& line, const Region& quads, Paint paint) {
  for (const size_t i : line.SegmentsNear(quads.Grown(2).Bounds()))
    ForEachQuadAlong(line.vertices()[i], line.vertices()[i + 1], quads, paint);
}

bool IsTooDeep(float depth, const AgentInfo& agent) {
  return depth > agent.max_depth || (depth > 0 && agent.areas[kWaterArea].cost == kInfinity);
}

// Coarse ground has no channel for a narrow river, but its depth follows from its width.
void BarRivers(std::span<const RiverCourse> courses, const AgentInfo& agent, const Region& quads,
               Grid<uint8_t>& areas) {
  for (const RiverCourse& course : courses) {
    for (size_t i = 0; i + 1 < course.size(); ++i) {
      if (!IsTooDeep(0.3f + 0.035f * course[i + 1].width, agent)) continue;
      ForEachQuadAlong(course[i].at, course[i + 1].at, quads,
                       [&](size_t quad) { areas[quad] = kBlockedArea; });
    }
  }
}

// A drawn river or channel may have any depth, so this sounds it at one place.
bool IsBarrier(const Feature& feature, const Walker& walker, const Box& box, Scene& scene) {
  if (feature.kind != Feature::Kind::kRiver && feature.kind != Feature::Kind::kChannel) return false;
  const std::vector<size_t> segments = feature.line->SegmentsNear(box);
  if (segments.empty()) return false;
  const Point at = feature.line->vertices()[segments[segments.size() / 2]];
  const Region quad = Region{{}, 0, walker.spacing}.Covering({at, at}, 0);
  return IsTooDeep(std::ranges::max(scene.Evaluate(*walker.agent->water_depth, quad)), walker.agent->info);
}

// A road is taken to have bridges wherever it needs them.
void PaveWay(const Feature& feature, const AgentInfo& agent, const Region& quads,
             route::GuessGround& ground) {
  const auto pave = [&](size_t quad, uint8_t area) {
    if (agent.areas[area].cost == kInfinity) return;
    ground.areas[quad] = area;
    ground.built[quad] = 1;
  };
  if (feature.kind == Feature::Kind::kRoad && feature.built && feature.line != nullptr)
    ForEachQuadAlong(*feature.line, quads, [&](size_t quad) { pave(quad, kRoadArea); });
  for (const Slab& slab : feature.slabs) {
    // What bars the way is painted wider than it is, so a slab must be too.
    Footprint(slab, quads.spacing()).ForEachCell(quads.rect, 1.5, [&](int64_t x, int64_t z) {
      pave(ground.areas.IndexOf(x, z), kGroundArea);
    });
  }
}

// A long way is sought over so much land that building its roads would take most of the time. Its cells are
// too wide to tell them from their rough lines.
FeatureSource FeaturesFor(const WorldPtr& world, const Region& region) {
  constexpr double kLeastRoughQuad = 24;
  return world->country && region.spacing() >= kLeastRoughQuad
             ? settle::WithSettledRoads(DrawnFeaturesOf(world), world->country, settle::RoadDetail::kRough)
             : PlannedFeaturesOf(world);
}

route::GuessBlock ReadGuessBlock(const Walker& walker, const Region& region, StepContext& context) {
  const World& world = *walker.world;
  const AgentInfo& agent = walker.agent->info;
  const Region quads = region.With(QuadsOf(region.rect));
  const Box box = region.Grown(2).Bounds();
  std::vector<FieldPtr> fields = walker.agent->fields();
  fields.push_back(world.holes);
  Scene scene = SceneFor(world, region, fields, context);
  const Features features = FeaturesFor(walker.world, region).Near(box, context);
  const auto& rivers = world.terrain.ground.rivers;
  const std::vector<RiverCourse> courses =
      rivers ? rivers->near(region, context) : std::vector<RiverCourse>();
  if (context.stopped()) return {};

  route::GuessGround ground{region.spacing(), scene.Heights(region), PaintAreas(*walker.agent, scene, region),
                            Grid<uint8_t>(quads.rect, 0)};
  PaintQuads(scene.Evaluate(*world.holes, region), kBlockedArea, ground.areas);
  BarRivers(courses, agent, quads, ground.areas);
  for (const FeaturePtr& feature : features) {
    if (IsBarrier(*feature, walker, box, scene))
      ForEachQuadAlong(*feature->line, quads, [&](size_t quad) { ground.areas[quad] = kBlockedArea; });
  }
  for (const FeaturePtr& feature : features) PaveWay(*feature, agent, quads, ground);
  return context.stopped() ? route::GuessBlock{} : route::MakeGuessBlock(std::move(ground), agent);
}

Step<route::GuessBlock> GuessBlockStep(const Walker& walker, int level, int64_t x, int64_t z) {
  constexpr int kSide = route::kQuadsInBlock;
  const World& world = *walker.world;
  const Region region =
      Region{{x * kSide, z * kSide, kSide + 1, kSide + 1}, level, walker.spacing}.Grown(route::kQuadsInCell);
  const Box box = region.Grown(2).Bounds();
  const Key features = FeaturesFor(walker.world, region).digest(box);
  // A sounding may lie a segment's length outside the box.
  const Key soundings = features == Key{}
                            ? features
                            : EditsInReach(world, box.Grown(kSide * region.spacing()), 0, kGroundAlone);
  const Key key = MakeKey("nav_guess", world.terrain.ground.digest, walker.reads, CostDigest(walker), level,
                          x, z, EditsInReach(world, region, walker.reach), features, soundings);
  return MakeStep<route::GuessBlock>(
      {.key = key, .name = "nav_guess", .working_bytes = size_t{1} << 20, .costly = true},
      [walker, region](StepContext& context) { return ReadGuessBlock(walker, region, context); });
}

}  // namespace

route::GuessSource GuessSourceOf(const Walker& walker) {
  return {walker.spacing,
          [walker](int level, int64_t x, int64_t z) { return GuessBlockStep(walker, level, x, z); }};
}

}  // namespace terrane
