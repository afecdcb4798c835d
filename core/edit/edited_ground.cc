#include "core/edit/edited_ground.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/edit/edited_roads.h"
#include "core/noise/rounding.h"
#include "core/water/drawn_water.h"
#include "core/water/dug_ground.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

// Where more edits than this lie, the ground is made in blocks that are steps of their own. One more edit in
// a crowded tile then redoes only its neighbours.
constexpr size_t kFewEdits = 16;
constexpr int kBlockSide = 32;

struct Layers {
  GroundSource below;
  float sea_level = kNoWater;
  Edits edits;
  EditChannel channel = EditChannel::kGround;

  Edits::Channel index() const { return edits[channel]; }
};

// Takes the water out of what was dry `before` the edits. Floods then fill what is joined to any.
void Drain(const Ground& before, const std::vector<PlacedEdit>& edits, float sea_level, const Region& region,
           Ground& ground) {
  std::vector<Box> landforms;
  for (const PlacedEdit& edit : edits) {
    if (edit.effect->width >= kLandformWidth) landforms.push_back(edit.effect->bounds);
  }
  ForEachPoint(before.height.rect(), [&](int64_t x, int64_t z) {
    const float level = ground.LevelAt(x, z, sea_level);
    const float old_level = before.LevelAt(x, z, sea_level);
    if (level <= ground.height.at(x, z) || level != old_level || old_level > before.height.at(x, z)) return;
    const Point at{region.Metres(x), region.Metres(z)};
    if (level == sea_level && std::ranges::any_of(landforms, [at](const Box& box) {
          return box.Touches({at, at});
        }))
      return;
    if (ground.water.empty()) ground.water = Grid<float>(ground.height.rect(), -kMaxHeight);
    ground.water.at(x, z) = kDrained;
  });
}

void Apply(const Layers& layers, const Region& region, StepContext& context, Ground& ground) {
  std::vector<PlacedEdit> edits = layers.index().Near(EditableBox(region), region.spacing());
  std::erase_if(edits, [](const PlacedEdit& edit) { return edit.effect->keeping != nullptr; });
  if (edits.empty() || context.stopped()) return;
  Box extent = edits[0].effect->bounds;
  for (const PlacedEdit& edit : edits) extent = extent.Union(edit.effect->bounds);
  const Rect touched = region.Within(extent).rect;
  const Ground before{ground.height.Cropped(touched),
                      ground.water.empty() ? Grid<float>() : ground.water.Cropped(touched)};
  // Edits read only the samples that they change, which the scene is lent.
  Scene scene({.digest = layers.below.digest, .rivers = layers.below.rivers}, context);
  scene.Lend(ground, region);
  for (const PlacedEdit& edit : edits) {
    const Effect& effect = *edit.effect;
    const Region part = region.Within(effect.bounds);
    if (part.rect.empty()) continue;
    Grid<float> mask;
    if (effect.where) {
      mask = scene.Evaluate(*effect.where, part);
      if (AllEqual(mask, 0)) continue;
    }
    scene.SetFootings(effect.ground->footings);
    Canvas canvas(ground, part, effect.ground->blend, std::move(mask));
    const auto paint = [&] { effect.ground->paint(scene, canvas); };
    if (effect.ground->water) {
      PaintAmongRivers(effect.ground->water, scene, part, ground, paint);
    } else {
      paint();
    }
  }
  RoundHeights(ground.height);
  RoundHeights(ground.water);
  if (FloodReach(region).shown()) Drain(before, edits, layers.sea_level, region, ground);
}

Step<Ground> BlockStep(const std::shared_ptr<const Layers>& layers, const Region& block, const Key& edits) {
  return MakeStep<Ground>({.key = MakeKey("edited_ground", layers->below.digest, layers->sea_level,
                                          block.level, block.rect.x, block.rect.z, edits),
                           .name = "edited_ground",
                           .working_bytes = 16 * sizeof(float) * block.rect.area()},
                          [layers, block](StepContext& context) {
                            Ground ground = layers->below.evaluate(block, context);
                            Apply(*layers, block, context, ground);
                            return ground;
                          });
}

void PasteBlocks(const std::shared_ptr<const Layers>& layers, const Region& region, StepContext& context,
                 Ground& ground) {
  ForEachPoint(region.rect.Blocks(kBlockSide), [&](int64_t x, int64_t z) {
    const Region block = region.With({x * kBlockSide, z * kBlockSide, kBlockSide, kBlockSide});
    const Key edits = layers->index().Digest(EditableBox(block), block.spacing());
    if (edits == Key{}) return;
    const auto edited = context.Need(BlockStep(layers, block, edits));
    if (!context.stopped()) ground.Paste(*edited);
  });
}

Ground Evaluate(const std::shared_ptr<const Layers>& layers, const Region& region, StepContext& context) {
  Ground ground = layers->below.evaluate(region, context);
  if (layers->index().HasMoreThan(kFewEdits, EditableBox(region), region.spacing())) {
    PasteBlocks(layers, region, context, ground);
  } else {
    Apply(*layers, region, context, ground);
  }
  return ground;
}

// From the top down, each stroke takes its part of what still shows.
Overpaint Paint(const Edits::Channel& index, const Region& region, StepContext& context) {
  const std::vector<PlacedEdit> strokes = index.Near(EditableBox(region), region.spacing());
  if (strokes.empty()) return {};
  Overpaint paint{{region.rect, 1.0f}};
  Scene scene({}, context);
  for (auto stroke = strokes.rbegin(); stroke != strokes.rend(); ++stroke) {
    const Effect& effect = *stroke->effect;
    const Region part = region.Within(effect.bounds);
    if (part.rect.empty()) continue;
    const Grid<float> mask = scene.Evaluate(*effect.where, part);
    Grid<float>& share = paint.shares.try_emplace(*effect.surface, region.rect, 0.0f).first->second;
    ForEachPoint(part.rect, [&](int64_t x, int64_t z) {
      share.at(x, z) += paint.showing.at(x, z) * mask.at(x, z);
      paint.showing.at(x, z) *= 1 - mask.at(x, z);
    });
  }
  return paint;
}

}  // namespace

GroundSource EditedGround(const GroundSource& ground, float sea_level, const Edits& edits) {
  if (edits[EditChannel::kGround].empty() && edits[EditChannel::kPaint].empty()) return ground;
  const auto layers = std::make_shared<const Layers>(Layers{ground, sea_level, edits});
  return {
      .digest = MakeKey(ground.digest, sea_level, edits.history()),
      .evaluate = [layers](const Region& region,
                           StepContext& context) { return Evaluate(layers, region, context); },
      .rivers = ground.rivers,
      .unedited =
          ground.unedited ? ground.unedited : std::shared_ptr<const GroundSource>(layers, &layers->below),
      .overpaint =
          [layers](const Region& region, StepContext& context) {
            return Paint(layers->edits[EditChannel::kPaint], region, context);
          },
      .roads = [layers](const Region& region) { return EditedRoads(layers->below, layers->edits, region); }};
}

Ground WithDrawnEdits(const GroundSource& ground, float sea_level, const Edits& edits, const Region& region,
                      StepContext& context) {
  if (edits[EditChannel::kDrawn].empty()) return ground.evaluate(region, context);
  return Evaluate(std::make_shared<const Layers>(Layers{ground, sea_level, edits, EditChannel::kDrawn}),
                  region, context);
}

std::vector<RiverCourse> EditedCourses(const GroundSource& ground, const Edits& edits, const Region& region,
                                       StepContext& context) {
  std::vector<RiverCourse> courses;
  std::vector<RiverCourse> natural =
      ground.rivers ? ground.rivers->near(region, context) : std::vector<RiverCourse>{};
  Scene scene({.digest = ground.digest, .rivers = ground.rivers}, context);
  for (const PlacedEdit& edit : edits[EditChannel::kWater].Near(EditableBox(region), region.spacing())) {
    if (edit.effect->keeping) continue;
    const GroundChange& change = *edit.effect->ground;
    scene.SetFootings(change.footings);
    if (change.courses)
      std::ranges::move(change.courses(scene, region.Bounds()), std::back_inserter(courses));
    if (change.water) natural = Rerouted(change.water, std::move(natural), scene, region);
  }
  std::ranges::move(natural, std::back_inserter(courses));
  return courses;
}

}  // namespace terrane
