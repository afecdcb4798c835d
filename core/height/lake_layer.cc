#include <algorithm>
#include <utility>

#include "core/height/ground_probes.h"
#include "core/height/layer.h"
#include "core/noise/noise.h"
#include "core/water/drawn_water.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

// The rim stands this many metres above the water, and is level for this share of the shoulder.
constexpr float kRimFreeboard = 0.5f;
constexpr float kRimShare = 0.25f;

struct Lake {
  Placement placement;
  Point center;
  Point size;
  double radius = 0;
  double cell_size = 1;
  std::optional<double> given;  // Its level.
  float depth = 0;
  float roughness = 0;
  float shoulder = 0;
  uint64_t seed = 0;
  Key digest;

  // 0 in the middle and 1 on the shore. A `sketch` has no bays and points.
  Grid<float> Out(const Region& region, bool sketch) const {
    // This shapes the bed and the shoulder too, which finer noise would crumple.
    Grid<float> out = FillNoise({.seed = seed,
                                 .wavelength = 1.6 * radius,
                                 .octaves = 3,
                                 .persistence = 0.25,
                                 .basis = Basis::kSimplex},
                                region);
    const Grid<float> bays = sketch ? Grid<float>(region.rect, 0.0f)
                                    : FillNoise({.seed = seed + 1,
                                                 .wavelength = 0.7 * radius,
                                                 .octaves = 6,
                                                 .persistence = 0.47,
                                                 .basis = Basis::kSimplex},
                                                region, 0.55f * roughness);
    const float inland = Min(shoulder / static_cast<float>(radius), 0.8f);
    ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
      const Point local = placement.ToLocal({region.Metres(x), region.Metres(z)});
      const auto oval = static_cast<float>(Length(2 * local.x / size.x, 2 * local.z / size.z));
      const float smooth = oval * (1 + roughness * Saturate(0.5f + out.at(x, z)));
      const float shore = smooth < 1 ? SmoothStep(0.3f, 0.9f, smooth) : SmoothStep(1 + inland, 1, smooth);
      out.at(x, z) = Max(smooth + bays.at(x, z) * shore * Min(inland / 0.6f, 1), oval);
    });
    return out;
  }

  Grid<float> Ashore(const Region& region) const {
    Grid<float> ashore = Out(region, false);
    for (float& value : ashore) value = (value - 1) * static_cast<float>(radius);
    return ashore;
  }

  float AshoreAt(const Region& lattice, Point at) const {
    return Ashore(lattice.With(
        {FloorToInt(at.x / lattice.spacing() + 0.5), FloorToInt(at.z / lattice.spacing() + 0.5), 1, 1}))[0];
  }

  // The lowest level at which a natural river comes to the shore.
  float LowestInflow(const GroundSource& below, StepContext& context) const {
    const Region lattice{{}, LevelWithSpacing(radius / 64, cell_size), cell_size};
    const Box bounds = placement.Bounds();
    float lowest = -kNoWater;
    for (const RiverCourse& course : below.rivers->near(lattice.Covering(bounds, lattice.level), context)) {
      bool was_wet = true;
      for (const RiverVertex& point : course) {
        const bool wet = bounds.Touches({point.at, point.at}) && AshoreAt(lattice, point.at) < 0;
        if (wet && !was_wet) {
          lowest = Min(lowest, point.level);
          break;
        }
        was_wet = wet;
      }
    }
    return lowest;
  }

  float Level(Scene& scene) const {
    if (given) return static_cast<float>(*given);
    const float ground = GroundHeightAt(scene, center, radius / 2, cell_size);
    if (!scene.footings().empty() || !scene.source().rivers) return ground;
    const auto inflow = scene.context().Need(MakeStep<Grid<float>>(
        {.key = MakeKey("lake_inflow", digest, scene.source().digest), .name = "ground_probe"},
        [lake = *this, below = scene.source()](StepContext& context) {
          return Grid<float>({0, 0, 1, 1}, lake.LowestInflow(below, context));
        }));
    return inflow ? Min(ground, (*inflow)[0]) : ground;
  }

  void Paint(Scene& scene, Canvas& canvas, bool sketch) const {
    const Region& region = canvas.region();
    const float level = Level(scene);
    const Grid<float> outs = Out(region, sketch);
    const Grid<float>& old_water = scene.GroundOver(region).water;
    Patch patch{scene.Heights(region)};
    Grid<float> water(region.rect, kNoWater);
    ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
      const float out = outs.at(x, z);
      const float ashore = (out - 1) * static_cast<float>(radius) / shoulder;
      float& height = patch.values.at(x, z);
      if (out < 1) {
        height = level - depth * (1 - out * out) * (1 - 0.6f * out * out);
        water.at(x, z) = level;
      } else if (!old_water.empty() && old_water.at(x, z) > height && old_water.at(x, z) >= level) {
        return;  // A drawn river comes in through the rim.
      } else if (ashore < 1) {
        height = Lerp(
            level + kRimFreeboard * SmoothStep(0, kRimShare, ashore), height,
            height > level + kRimFreeboard ? SmoothStep(0, 1, ashore) : SmoothStep(kRimShare, 1, ashore));
      }
    });
    canvas.Paint(std::move(patch));
    canvas.Flood(water);
  }
};

DrawnWaterPtr WaterOf(const Lake& lake, const Box& bounds) {
  const auto beside = [lake, bounds](Scene& scene, const Region& lattice, std::span<const Point> points) {
    const float level = lake.Level(scene);
    std::vector<DrawnWater::Beside> found;
    for (const Point at : points)
      found.push_back({bounds.Touches({at, at}) ? lake.AshoreAt(lattice, at) : lake.shoulder, level});
    return found;
  };
  return std::make_shared<const DrawnWater>(
      DrawnWater{.digest = lake.digest,
                 .bounds = bounds,
                 .shoulder = lake.shoulder,
                 .margin = lake.shoulder,
                 .ashore = [lake](const Region& region) { return lake.Ashore(region); },
                 .beside = beside});
}

}  // namespace

LayerEffect ReadLakeLayer(Section& section, LayerScope& scope) {
  section.Mix(scope.seed());
  const Point center = section.Position({"center", "[x, z] in metres."});
  const Point size =
      section.Size({"size", "[x, z] metres that the water lies within.", "200"}).value_or(Point{200, 200});
  const double rotation = section.Number({"rotation", "Degrees clockwise from above."}, 0, kAngles);
  const double radius = std::min(size.x, size.z) / 2;
  Lake lake{Placement(center, size, rotation), center, size, radius, scope.cell_size()};
  lake.given =
      section.OptionalNumber({"level", "Height of the water.",
                              "the ground's height at `center`, or that of a lower river that flows in"},
                             kHeights);
  lake.depth = section.Float({"depth", "Metres of water in the middle.", "grows with `size`"},
                             std::min(1 + 0.06 * radius, 100.0), {0.05, 5000});
  lake.roughness = section.Float({"roughness", "How far the shore strays in from an oval."}, 0.5, kShare);
  lake.shoulder =
      section.Float({"shoulder", "Metres over which the shore meets the ground.", "a third of `size`"},
                    radius * 2 / 3, kLengths);
  lake.seed = scope.seed();
  lake.digest = section.Digest();

  const double grown = 1 + lake.shoulder / radius;
  const Box bounds = Placement(center, {size.x * grown, size.z * grown}, rotation).Bounds();
  LayerEffect effect{.paint = [lake](Scene& scene, Canvas& canvas) { lake.Paint(scene, canvas, false); },
                     .bounds = bounds,
                     .width = 2 * radius,
                     .reach = Reach::Apart(lake.given ? 0 : grown * Length(size.x, size.z)),
                     .cost = 50,
                     .outlasts_erosion = true,
                     .floods = true,
                     .water = WaterOf(lake, bounds),
                     .sketch = [lake](Scene& scene, Canvas& canvas) { lake.Paint(scene, canvas, true); }};
  if (!lake.given) effect.footings = [lake](Scene& scene) { return std::vector{lake.Level(scene)}; };
  return effect;
}

}  // namespace terrane
