#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/random.h"
#include "core/field/filters.h"
#include "core/formats/doubts.h"
#include "core/height/ground_probes.h"
#include "core/height/layer.h"
#include "core/height/stamp_shapes.h"
#include "core/mask/mask_reader.h"

namespace terrane {
namespace {

enum class FalloffCurve { kSmooth, kLinear, kSharp, kRound };
enum class FalloffShape { kSquare, kCircle };

// A stamp's height is taken from the ground within this share of its width.
constexpr double kFootingShare = 0.125;
// A scattered stamp is left out of a level that gives it fewer samples across than this.
constexpr double kLeastScatteredSamples = 4;
constexpr double kMaxScatteredOverlap = 16;

// What is stamped, apart from where.
struct Stamp {
  const StampShape* shape = nullptr;
  std::shared_ptr<const Image> image;
  Point size;
  double scale = 1;  // Metres for each unit of the shape or image.
  float base = 0;
  bool relative = false;
  bool eroded = false;
  float falloff = 0;
  FalloffCurve falloff_curve = FalloffCurve::kSmooth;
  FalloffShape falloff_shape = FalloffShape::kSquare;
  BlendMode blend = BlendMode::kAdd;
};

// One use of a stamp.
struct Imprint {
  Placement placement;
  uint64_t seed = 0;
  double scale = 1;
  float footing = 0;
};

float Fade(const Stamp& stamp, float in_from_edge) {
  const float t = Saturate(in_from_edge / stamp.falloff);
  switch (stamp.falloff_curve) {
    case FalloffCurve::kSmooth:
      return Ease(t);
    case FalloffCurve::kSharp:
      return t * t;
    case FalloffCurve::kRound:
      return t * (2 - t);
    case FalloffCurve::kLinear:
      break;
  }
  return t;
}

Patch Draw(const Stamp& stamp, const Imprint& imprint, const Region& region) {
  const Placement& placement = imprint.placement;
  Patch patch = stamp.image ? stamp.image->Sample(placement, region)
                            : DrawShape(*stamp.shape, imprint.seed, placement, region);
  const double scale = stamp.scale * imprint.scale;
  const double base = stamp.base + imprint.footing;
  for (float& value : patch.values) value = static_cast<float>(std::clamp(base + value * scale, -1e6, 1e6));
  if (stamp.falloff == 0) return patch;
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    const Point local = placement.ToLocal({region.Metres(x), region.Metres(z)});
    const auto u = static_cast<float>(std::abs(2 * local.x / placement.size().x));
    const auto v = static_cast<float>(std::abs(2 * local.z / placement.size().z));
    patch.coverage.at(x, z) *= stamp.falloff_shape == FalloffShape::kCircle
                                   ? Fade(stamp, 1 - Length(u, v))
                                   : Fade(stamp, 1 - u) * Fade(stamp, 1 - v);
  });
  return patch;
}

void Press(const Stamp& stamp, const Imprint& imprint, Canvas& canvas) {
  const Region region = canvas.region().Within(imprint.placement.Bounds());
  if (!region.rect.empty()) canvas.Paint(Draw(stamp, imprint, region));
}

std::optional<ErodedPatch> ErodedPatchOf(const Stamp& stamp, const Imprint& imprint, const Key& digest) {
  // Erosion would silt up a hollow that has fewer samples across than this.
  constexpr double kSamplesAcrossShape = 40;
  if (!stamp.eroded) return std::nullopt;
  const auto cover = [=](Scene&, const Region& region) { return Draw(stamp, imprint, region).coverage; };
  return ErodedPatch{
      MakeField({.digest = digest, .evaluate = cover, .bounds = imprint.placement.Bounds()}),
      stamp.image ? 0.75 * std::min(stamp.size.x / stamp.image->width(), stamp.size.z / stamp.image->height())
                  : std::min(stamp.size.x, stamp.size.z) / kSamplesAcrossShape,
      stamp.shape != nullptr && stamp.shape->digs};
}

Stamp ReadStamp(Section& section, LayerScope& scope) {
  constexpr std::string_view kCurves[] = {"smooth", "linear", "sharp", "round"};
  constexpr std::string_view kShapes[] = {"square", "circle"};
  Stamp stamp;
  stamp.shape = section.Pick({"shape", "A built-in landform, in place of an image. Long ones run along x."},
                             StampShapes());
  const LoadedImage* file =
      scope.recipe().images.Read(section, {"image", "A heightmap file, from the recipe's folder."});
  if (section.Has("shape") == section.Has("image"))
    section.Error("type", "a stamp needs either an `image` or a `shape`");
  const Point natural = file != nullptr
                            ? file->SizeOnMap(scope.cell_size())
                            : Point{1000, 1000 * (stamp.shape != nullptr ? stamp.shape->width_share : 1)};
  const std::optional<Point> size = section.Size(
      {"size", "[x, z] metres between the corner pixels' centres. One number is x, and z keeps proportion.",
       "an elevation file's own; one cell a pixel; 1,000 for a shape"},
      natural);
  const std::optional<double> height = section.OptionalNumber(
      {"height",
       "Metres that white, or an elevation file's highest point, stands for; or a shape's height or depth.",
       "in proportion to `size`"},
      kHeights);
  const std::optional<double> scale = section.OptionalNumber(
      {"scale", "Metres for each unit in the file, in place of `height`.", "1 for an elevation file"},
      {-1e6, 1e6});
  if (height && scale) section.Error("scale", "a stamp takes `height` or `scale`, not both");

  const bool elevation = file != nullptr && file->facts.is_elevation;
  if (file != nullptr) {
    stamp.image = file->image;
    for (const std::string& warning : file->facts.warnings) {
      if (!IsDoubt(warning)) section.Warn("image", warning);
    }
    if (elevation && !size && !file->facts.pixel_size) {
      section.Warn("image", "the file does not say how large it is, so a pixel is one cell; set `size`");
    }
  }
  stamp.size = size.value_or(natural);
  const double fitting_height =
      std::min(stamp.size.x * (stamp.shape != nullptr ? stamp.shape->height_share : 0.2), 4000.0);
  const double white = file != nullptr ? file->facts.white : 1;
  stamp.scale = scale.value_or(elevation && !height ? 1 : height.value_or(fitting_height) / white);
  stamp.base = section.Float({"base", "Metres added to the stamp: the height of black."}, 0, kHeights);
  if (elevation && std::abs(stamp.scale) * white > kHeights.max + std::abs(stamp.base)) {
    section.Warn("image", fmt::format("it reaches {:.0f} m, and heights are cut off at {:.0f} m",
                                      stamp.scale * white, kHeights.max));
  }
  const Value* blend = section.table().Find("blend");
  const bool adds =
      blend != nullptr && (blend->text == "add" || blend->text == "subtract" || blend->text == "screen");
  stamp.relative = section.Flag({"relative", "Also adds the height of the ground under its centre.",
                                 "true for a plateau, unless it is added"},
                                stamp.shape != nullptr && stamp.shape->relative && !adds);
  stamp.eroded = section.Flag({"eroded", "It has its large forms already, so erosion adds only finer ones.",
                               "true for an elevation file, and for a shape that digs"},
                              elevation || (stamp.shape != nullptr && stamp.shape->digs));
  stamp.falloff = section.Float({"falloff", "The share of the half-size that fades out; 0 is a hard edge.",
                                 "0.2 for a picture, otherwise 0"},
                                file != nullptr && !elevation ? 0.2 : 0, kShare);
  stamp.falloff_curve = section.Choice({"falloff_curve", "How it fades."}, FalloffCurve::kSmooth, kCurves);
  stamp.falloff_shape =
      section.Choice({"falloff_shape", "The outline that it fades to."}, FalloffShape::kSquare, kShapes);
  stamp.blend = stamp.shape != nullptr ? stamp.shape->blend
                : elevation            ? BlendMode::kReplace
                                       : BlendMode::kAdd;
  section.Mix(stamp.size.z, stamp.scale, stamp.blend == BlendMode::kReplace);
  return stamp;
}

// One candidate in each square cell of the world, kept if its hash is under the mask there.
struct Scatter {
  Stamp stamp;
  uint64_t seed = 0;
  double cell = 0;
  double least_scale = 1;
  double most_scale = 1;
  double rotation = 0;
  double turn = 0;
  FieldPtr sites;
  double radius = 0;  // No imprint reaches further from its centre.
  int level = 0;      // At which the sites and footings are read, whatever the tile's level.

  void operator()(Scene& scene, Canvas& canvas) const {
    const Box near = canvas.region().Bounds().Grown(radius);
    const Region lattice = canvas.region().Covering(near, level).Grown(1);
    const Grid<float> heights = stamp.relative ? scene.Heights(lattice) : Grid<float>();
    const Grid<float> chances = sites ? scene.Evaluate(*sites, lattice) : Grid<float>();
    const Rect cells = Rect::Spanning(FloorToInt(near.min.x / cell), FloorToInt(near.min.z / cell),
                                      FloorToInt(near.max.x / cell), FloorToInt(near.max.z / cell));
    ForEachPoint(cells, [&](int64_t x, int64_t z) {
      const uint64_t dice = HashCell(seed, x, z);
      const uint64_t more = Scramble(dice);
      const Point center{(static_cast<double>(x) + UnitDraw(dice, 0)) * cell,
                         (static_cast<double>(z) + UnitDraw(dice, 1)) * cell};
      if (!near.Touches({center, center}) || scene.context().stopped()) return;
      const Point at{center.x / lattice.spacing(), center.z / lattice.spacing()};
      if (sites && UnitDraw(dice, 2) >= chances.at(FloorToInt(at.x + 0.5), FloorToInt(at.z + 0.5))) return;
      const double scale = least_scale + (most_scale - least_scale) * UnitDraw(more, 0);
      const Placement placement(center, {stamp.size.x * scale, stamp.size.z * scale},
                                rotation + turn * SignedDraw(more, 1));
      Press(stamp, {placement, more, scale, stamp.relative ? SplineAt(heights, at.x, at.z) : 0}, canvas);
    });
  }
};

LayerEffect ReadScatter(Section& section, LayerScope& scope, const Stamp& stamp, double rotation) {
  Scatter scatter{.stamp = stamp, .seed = scope.seed(), .rotation = rotation};
  const double density =
      section.Number({"density", "Stamps per square kilometre.", kRequired}, 1e-6, {1e-6, 1e5});
  const std::vector<double> scales =
      section.Numbers({"scale", "[least, most] factor on size and height.", "[0.7, 1.3]"}, {1, 2}, {0.1, 10});
  scatter.least_scale = scales.empty() ? 0.7 : std::ranges::min(scales);
  scatter.most_scale = scales.empty() ? 1.3 : std::ranges::max(scales);
  scatter.turn =
      section.Number({"turn", "Degrees that each may turn from `rotation`, either way."}, 180, {0, 180});
  scatter.sites = ReadMask(section, {"where", "The chance of a stamp, read at its centre.", "everywhere"},
                           scope, scope.latest);
  scatter.cell = 1000 / std::sqrt(density);
  scatter.radius = scatter.most_scale * Length(stamp.size.x, stamp.size.z) / 2;
  const double overlap = density * 1e-6 * 2 * scatter.radius * scatter.radius;
  if (overlap > kMaxScatteredOverlap) {
    section.Refuse("density", fmt::format("at most {:.3g} for stamps of this size",
                                          density * kMaxScatteredOverlap / overlap));
  }
  // A read of finer levels than the tile's would grow without bound. `width` keeps it to one level finer.
  const double width = scatter.most_scale * std::min(stamp.size.x, stamp.size.z) / kLeastScatteredSamples;
  scatter.level = LevelWithSpacing(std::max(width / 2, scatter.radius / 8), scope.cell_size());
  Reach reach;
  if (scatter.sites || stamp.relative) {
    reach =
        Reach::Of(scope.cell_size(), 3, scatter.radius, scatter.level).Over(TotalReach({&scatter.sites, 1}));
  }
  return {.paint = scatter,
          .blend = stamp.blend,
          .width = width,
          .reach = reach,
          .cost = 80 * std::max(1.0, overlap),
          .fields = {scatter.sites}};
}

}  // namespace

LayerEffect ReadStampLayer(Section& section, LayerScope& scope) {
  const Point center = section.Position({"center", "[x, z] in metres."});
  const double rotation = section.Number({"rotation", "Degrees clockwise from above."}, 0, kAngles);
  const Stamp stamp = ReadStamp(section, scope);
  Section scatter =
      section.Table({"scatter", "Repeats the stamp over the endless world, in place of `center`."});
  if (stamp.shape != nullptr || section.Has("scatter")) section.Mix(scope.seed());
  if (section.Has("scatter") || section.describing()) {
    if (stamp.eroded && section.Has("eroded")) section.Refuse("eroded", "only false, with `scatter`");
    LayerEffect effect = ReadScatter(scatter, scope, stamp, rotation);
    section.Mix(scatter.Finish());
    return effect;
  }
  const Imprint imprint{{center, stamp.size, rotation}, scope.seed()};
  const double width = std::min(stamp.size.x, stamp.size.z);
  const double cell_size = scope.cell_size();
  return {.paint =
              [=](Scene& scene, Canvas& canvas) {
                Imprint seated = imprint;
                if (stamp.relative)
                  seated.footing = GroundHeightAt(scene, center, kFootingShare * width, cell_size);
                Press(stamp, seated, canvas);
              },
          .blend = stamp.blend,
          .bounds = imprint.placement.Bounds(),
          .width = width,
          .reach = Reach::Apart(stamp.relative ? Length(stamp.size.x, stamp.size.z) : 0),
          .cost = 80,
          .already_eroded = ErodedPatchOf(stamp, imprint, section.Digest()),
          .footings = OneFooting(stamp.relative, center, kFootingShare * width, cell_size)};
}

}  // namespace terrane
