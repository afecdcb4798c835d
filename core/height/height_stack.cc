#include "core/height/height_stack.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/water/drawn_water.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

// Layers with bounds are each within the budget alone. This is how much work they may pile on one place.
constexpr double kMaxPiledCost = 10 * kMaxCost;

std::vector<std::pair<Box, size_t>> BoundsOf(const std::vector<Layer>& layers) {
  std::vector<std::pair<Box, size_t>> boxes;
  for (size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].bounds) boxes.emplace_back(*layers[i].bounds, i);
  }
  return boxes;
}

}  // namespace

HeightStack::HeightStack(GroundSource start, std::vector<Layer> layers)
    : start_(std::move(start)),
      layers_(std::move(layers)),
      digests_{start_.digest},
      bounded_(BoundsOf(layers_)) {
  for (size_t i = 0; i < layers_.size(); ++i) {
    digests_.push_back(MakeKey(digests_.back(), layers_[i].digest));
    if (!layers_[i].bounds) endless_.push_back(i);
    if (layers_[i].effect.water) first_water_ = std::min(first_water_, i);
  }
}

GroundSource HeightStack::Below(size_t count) const {
  const auto stack = shared_from_this();
  return {
      .digest = digests_[count],
      .evaluate = [stack, count](const Region& region,
                                 StepContext& context) { return stack->Evaluate(count, region, context); },
      .rivers = RiversBelow(count),
      .roads = [stack, count](const Region& region) { return stack->RoadsNear(count, region); }};
}

std::shared_ptr<const NaturalRivers> HeightStack::RiversBelow(size_t count) const {
  if (!start_.rivers || count <= first_water_) return start_.rivers;
  NaturalRivers rivers = *start_.rivers;
  rivers.near = [stack = shared_from_this(), count](const Region& region, StepContext& context) {
    std::vector<RiverCourse> courses = stack->start_.rivers->near(region, context);
    Box extent = region.Bounds();
    for (const RiverCourse& course : courses) {
      for (const RiverVertex& point : course) extent = extent.Union({point.at, point.at});
    }
    for (const size_t index : stack->LayersNear(count, extent)) {
      const LayerEffect& effect = stack->layers_[index].effect;
      if (!effect.water || effect.width < region.spacing()) continue;
      Scene below(stack->Below(index), context);
      courses = Rerouted(effect.water, std::move(courses), below, region);
    }
    return courses;
  };
  return std::make_shared<const NaturalRivers>(std::move(rivers));
}

std::vector<size_t> HeightStack::LayersNear(size_t count, const Box& box) const {
  std::vector<size_t> near = bounded_.Touching(box);
  near.insert(near.end(), endless_.begin(), endless_.end());
  std::erase_if(near, [count](size_t layer) { return layer >= count; });
  std::ranges::sort(near);
  return near;
}

std::vector<HeightStack::Visit> HeightStack::Plan(size_t count, Region& needed, StepContext& context) const {
  const Region wanted = needed;
  // The halo is known only once the layers are, so search wider until it fits in what was searched.
  for (int margin = 4; margin <= kMaxHalo; margin *= 4) {
    needed = wanted;
    std::vector<Visit> visits;
    const std::vector<size_t> near = LayersNear(count, wanted.Grown(margin + 1).Bounds());
    for (auto index = near.rbegin(); index != near.rend(); ++index) {
      const Layer& layer = layers_[*index];
      const Region part = layer.bounds ? needed.Within(*layer.bounds) : needed;
      if (part.rect.empty() || layer.effect.width < wanted.spacing()) continue;
      visits.push_back({*index, part});
      needed.rect = needed.rect.Union(part.rect.Grown(layer.reach.halo[wanted.level]));
    }
    std::ranges::reverse(visits);
    if (wanted.rect.Grown(margin).Contains(needed.rect)) return visits;
  }
  context.Fail(absl::ResourceExhaustedError(fmt::format(
      "the height layers that overlap here together read more than {} samples around them", kMaxHalo)));
  needed = wanted;
  return {};
}

Ground HeightStack::Evaluate(size_t count, const Region& region, StepContext& context) const {
  Region needed = region;
  const std::vector<Visit> visits = Plan(count, needed, context);
  double work = 0;
  for (const auto& [index, part] : visits)
    work += layers_[index].cost * static_cast<double>(part.rect.area());
  if (work > kMaxPiledCost * static_cast<double>(needed.rect.area())) {
    context.Fail(absl::ResourceExhaustedError(fmt::format(
        "the height layers that overlap here together cost more than {} passes over a tile", kMaxPiledCost)));
  }
  Ground ground = start_.evaluate(needed, context);
  // If a layer's own input is missing, the later ones still run, to ask for theirs in the same pass.
  const bool started = !context.stopped();
  for (const auto& [index, part] : visits) {
    if (!started || (context.stopped() && !context.waiting())) break;
    const Layer& layer = layers_[index];
    // Only the layer's own halo is sure to be up to date, and a layer reads no further at this level.
    Scene scene(Below(index), context);
    scene.Lend(ground, part.Grown(layer.reach.halo[region.level]));
    Grid<float> mask;
    if (layer.where) {
      Values where = scene.Read(*layer.where, part);
      if (where.Is(0)) continue;
      mask = std::move(where).Over(part.rect);
      if (AllEqual(mask, 0)) continue;
    }
    Canvas canvas(ground, part, layer.blend, std::move(mask));
    const auto paint = [&] { layer.effect.paint(scene, canvas); };
    if (layer.effect.water) {
      PaintAmongRivers(layer.effect.water, scene, part, ground, paint);
    } else {
      paint();
    }
  }
  ground.height = std::move(ground.height).Cropped(region.rect);
  if (!ground.water.empty()) ground.water = std::move(ground.water).Cropped(region.rect);
  return ground;
}

bool HeightStack::draws_water() const {
  return std::ranges::any_of(layers_, [](const Layer& layer) { return layer.effect.floods; });
}

std::vector<RiverCourse> HeightStack::CoursesNear(const Box& box, StepContext& context) const {
  std::vector<RiverCourse> courses;
  for (const size_t index : LayersNear(layers_.size(), box)) {
    if (!layers_[index].effect.courses) continue;
    Scene scene(Below(index), context);
    std::ranges::move(layers_[index].effect.courses(scene, box), std::back_inserter(courses));
  }
  return courses;
}

GroundSource FlatGround(const RecipeContext& recipe) {
  return {MakeKey("flat", recipe.generator->Digest(), recipe.grid.cell_size),
          [](const Region& region, StepContext&) {
            return Ground{{region.rect, 0.0f}};
          }};
}

void StackBudget::Add(const Layer& layer, const Section& section) {
  // A read of a coarser level makes the whole stack below again, over about a quarter as many samples.
  constexpr double kCoarseShare = 0.25;
  if (exceeded_) return;
  std::array<int, kMaxLevel + 1> halo = halo_;
  std::array<double, kMaxLevel + 1> work = work_;
  for (int level = 0; level <= kMaxLevel; ++level) {
    halo[level] += layer.reach.halo[level];
    work[level] += layer.cost;
    for (int coarse = level + 1; coarse <= kMaxLevel; ++coarse) {
      if ((layer.reach.coarse_levels >> coarse & 1) != 0) work[level] += kCoarseShare * work_[coarse];
    }
  }
  if (const int widest = std::ranges::max(halo); widest > kMaxHalo) {
    section.Error("type", fmt::format("with this layer, filters read {} samples around a tile; allowed: {}",
                                      widest, kMaxHalo));
    exceeded_ = true;
  } else if (const double most = std::ranges::max(work); most > kMaxCost) {
    section.Error("type", fmt::format("with this layer, heights cost {:.0f} passes over a tile; allowed: {}",
                                      most, kMaxCost));
    exceeded_ = true;
  }
  if (layer.bounds) return;
  halo_ = halo;
  work_ = work;
}

}  // namespace terrane
