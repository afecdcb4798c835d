#include "core/pipeline/terrain.h"

#include <map>
#include <string>
#include <utility>

#include "core/erosion/erosion.h"
#include "core/field/centered_blocks.h"
#include "core/height/road.h"
#include "core/noise/rounding.h"
#include "core/noise/upsample.h"
#include "core/water/drawn_water.h"

namespace terrane {
namespace {

GroundSource Rounded(const GroundSource& source) {
  return {MakeKey("rounded", source.digest),
          [source](const Region& region, StepContext& context) {
            Ground ground = source.evaluate(region, context);
            RoundHeights(ground.height);
            RoundHeights(ground.water);
            return ground;
          },
          source.rivers};
}

struct Blocking {
  std::string_view name;
  int side = 0;
  bool quick = false;
};

Ground FromBlocks(const GroundSource& source, const Blocking& blocking, const Region& region,
                  StepContext& context) {
  Ground ground{Grid<float>(region.rect)};
  ForEachCenteredBlock(region, blocking.side, [&](const Region& block) {
    const auto made = context.Need(MakeStep<Ground>(
        {.key = MakeKey(blocking.name, source.digest, block.level, block.rect.x, block.rect.z),
         .name = blocking.name,
         .working_bytes = 16 * sizeof(float) * block.rect.area(),
         .quick = blocking.quick},
        [evaluate = source.evaluate, block](StepContext& inner) { return evaluate(block, inner); }));
    if (!context.stopped()) ground.Paste(*made);
  });
  if (context.stopped()) std::ranges::fill(ground.height, 0.0f);
  return ground;
}

// Every kind of tile reads the same ground, each with its own halo, so costly ground is made once, in blocks.
GroundSource CachedInBlocks(const GroundSource& source, int coarsest) {
  constexpr int kSide = 128;
  return {source.digest,
          [source, coarsest](const Region& region, StepContext& context) {
            // A glance at coarse ground is seldom repeated, and blocks would widen it by much.
            const bool glance = region.level > 0 && 2 * region.rect.area() < size_t{kSide} * kSide;
            if (glance || region.level > coarsest) return source.evaluate(region, context);
            return FromBlocks(source, {.name = "ground", .side = kSide}, region, context);
          },
          source.rivers};
}

// The same stack, but its first layers, as long as they are smooth, are made at a coarse level and upsampled.
// That moves heights by centimetres, so it suits ground that erosion is about to reshape all over.
GroundSource SmoothLayersCoarsely(const GroundSource& start, const std::vector<Layer>& layers,
                                  double cell_size) {
  auto rest = layers.begin();
  int level = kMaxLevel;
  for (; rest != layers.end() && ResolvingLevel(rest->grain, cell_size) > 0; ++rest) {
    level = std::min(level, ResolvingLevel(rest->grain, cell_size));
  }
  const GroundSource smooth =
      std::make_shared<const HeightStack>(start, std::vector(layers.begin(), rest))->Top();
  const GroundSource upsampled{
      MakeKey("upsampled", smooth.digest), [=](const Region& region, StepContext& context) {
        return Ground{AtLevel(level, region, [&](const Region& coarse) {
          return FromBlocks(smooth, {.name = "base", .side = 64, .quick = true}, coarse, context).height;
        })};
      }};
  return std::make_shared<const HeightStack>(upsampled, std::vector(rest, layers.end()))->Top();
}

// The heights of `ground`, less the change from `before` to `after`.
GroundSource Without(const GroundSource& ground, const GroundSource& before, const GroundSource& after) {
  return {MakeKey("without", ground.digest, after.digest),
          [=](const Region& region, StepContext& context) {
            Grid<float> heights = before.evaluate(region, context).height;
            const Grid<float> changed = after.evaluate(region, context).height;
            Ground now = ground.evaluate(region, context);
            for (size_t i = 0; i < heights.size(); ++i) heights[i] += now.height[i] - changed[i];
            return Ground{std::move(heights), std::move(now.water)};
          },
          ground.rivers};
}

// The layers as erosion sees them.
std::vector<Layer> Sketched(std::vector<Layer> layers) {
  for (Layer& layer : layers) {
    if (layer.effect.sketch) layer.effect.paint = layer.effect.sketch;
  }
  return layers;
}

// The built layers, to lay again over the eroded ground. Each probes that ground without its own first
// cut, or it would sink by its depth twice.
std::vector<Layer> LaidAgain(const GroundSource& start, const std::vector<Layer>& layers) {
  const auto stack = std::make_shared<const HeightStack>(start, Sketched(layers));
  std::vector<Layer> again;
  for (size_t i = 0; i < layers.size(); ++i) {
    if (!layers[i].effect.outlasts_erosion) continue;
    LayerEffect& effect = again.emplace_back(layers[i]).effect;
    if (effect.road) {
      effect = RoadEffect(
          effect.road->Probing([before = stack->Below(i), after = stack->Below(i + 1)](
                                   const GroundSource& ground) { return Without(ground, before, after); }));
      continue;
    }
    const auto uncut = [before = stack->Below(i), after = stack->Below(i + 1)](const Scene& scene) {
      return Scene(Without(scene.source(), before, after), scene.context());
    };
    effect.paint = [uncut, paint = effect.paint](Scene& scene, Canvas& canvas) {
      Scene probed = uncut(scene);
      probed.Lend(scene.GroundOver(canvas.region()), canvas.region());
      paint(probed, canvas);
    };
    if (effect.water) {
      DrawnWater water = *effect.water;
      water.digest = MakeKey("laid again", water.digest, stack->Below(i).digest);
      water.beside = [uncut, beside = water.beside](Scene& scene, const Region& lattice,
                                                    std::span<const Point> points) {
        Scene probed = uncut(scene);
        return beside(probed, lattice, points);
      };
      effect.water = std::make_shared<const DrawnWater>(std::move(water));
    }
    if (!effect.courses) continue;
    effect.courses = [uncut, courses = effect.courses](Scene& scene, const Box& box) {
      Scene probed = uncut(scene);
      return courses(probed, box);
    };
  }
  return again;
}

}  // namespace

DeclaredLayers DeclareLayers(std::vector<Section> tables, RecipeContext& recipe) {
  DeclaredLayers declared{std::move(tables)};
  HeadingReader reader(recipe.seed);
  Features& built = declared.built;
  Key roads;
  for (Section& section : declared.tables) {
    const FeaturePtr feature = declared.headings.emplace_back(reader.Read(section)).feature;
    if (feature && !feature->name.empty()) recipe.paths[feature->name] = feature;
    if (!feature || !feature->built) continue;
    built.push_back(feature);
    if (feature->kind == Feature::Kind::kRoad) roads = MakeKey(roads, feature->digest);
  }
  recipe.roads = RoadField(ListedFeatures(built, {}), roads);
  return declared;
}

BareTerrain ReadLayers(DeclaredLayers& declared, RecipeContext& recipe) {
  BareTerrain terrain{.start = FlatGround(recipe)};
  auto& [erosion, start, layers, budget] = terrain;
  for (size_t i = 0; i < declared.tables.size(); ++i) {
    Section& section = declared.tables[i];
    const LayerHeading& heading = declared.headings[i];
    if (heading.type == nullptr) continue;
    if (heading.type->read != nullptr) {
      layers.push_back(ReadLayer(section, heading, recipe, erosion ? Stage::kDrainage : Stage::kHeight));
      budget.Add(layers.back(), section);
      continue;
    }
    if (erosion) section.Error("type", "found a second erosion layer; allowed: one");
    std::vector<ErodedPatch> already_eroded;
    for (const Layer& layer : layers) {
      if (layer.effect.already_eroded) already_eroded.push_back(*layer.effect.already_eroded);
    }
    Scope scope(recipe, heading.stream);
    erosion = ReadErosion(section, scope,
                          section.Has("where")
                              ? std::make_shared<const HeightStack>(start, Sketched(layers))->Top()
                              : SmoothLayersCoarsely(start, Sketched(layers), recipe.grid.cell_size),
                          std::move(already_eroded));
    if (erosion->strength == 0) continue;
    recipe.drainage = DrainageOf(erosion);
    layers = LaidAgain(start, layers);
    start = ErodedGround(erosion);
  }
  if (erosion && erosion->strength == 0) erosion = nullptr;
  return terrain;
}

Terrain FinishTerrain(BareTerrain bare, const std::vector<Layer>& landforms) {
  std::vector<Layer>& layers = bare.layers;
  const auto built = [](const Layer& layer) { return layer.effect.outlasts_erosion; };
  layers.insert(bare.erosion ? layers.begin() : std::ranges::find_if(layers, built), landforms.begin(),
                landforms.end());
  const auto stack = std::make_shared<const HeightStack>(std::move(bare.start), std::move(layers));
  GroundSource ground = Rounded(stack->Top());
  if (bare.erosion) ground = CachedInBlocks(ground, std::max(bare.erosion->top_level - 4, 0));
  ground.roads = stack->Top().roads;
  return {std::move(ground), bare.erosion, stack};
}

Features LaidFeatures(const Terrain& terrain, const DeclaredLayers& declared) {
  Features all = declared.built;
  std::map<uint64_t, size_t> places;
  for (size_t i = 0; i < all.size(); ++i) places[all[i]->id] = i;
  for (FeaturePtr& laid : terrain.top_layers->Built(terrain.ground)) {
    const auto place = places.find(laid->id);
    (place != places.end() ? all[place->second] : all.emplace_back()) = std::move(laid);
  }
  return all;
}

Waters WatersOf(const Terrain& terrain, std::optional<float> sea_level) {
  return {.ground = terrain.ground,
          .sea_level = sea_level.value_or(kNoWater),
          .digest = MakeKey(terrain.ground.digest, sea_level.value_or(kNoWater)),
          .any = sea_level || terrain.erosion || terrain.top_layers->draws_water(),
          .drawn = [stack = terrain.top_layers](const Region& region, StepContext& context) {
            return stack->CoursesNear(region.Bounds(), context);
          }};
}

}  // namespace terrane
