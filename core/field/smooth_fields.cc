#include "core/field/smooth_fields.h"

#include <memory>
#include <utility>

#include "core/field/centered_blocks.h"
#include "core/noise/simd.h"
#include "core/noise/upsample.h"

namespace terrane {
namespace {

constexpr int kSide = 64;
// Ground around a block: enough for any one filter. A field that reads further fetches its own.
constexpr int kMargin = 18;

StepInfo BlockInfo(std::string_view name, const Key& digest, const Region& block) {
  return {.key = MakeKey(name, digest, block.level, block.rect.x, block.rect.z),
          .name = name,
          .working_bytes = 16 * sizeof(float) * block.rect.Grown(kMargin).area(),
          .quick = true};
}

Step<Grid<float>> BlockStep(const FieldPtr& field, const GroundSource& source, const Region& block) {
  const auto make = [field, source, block](StepContext& context) {
    const Region around = block.Grown(kMargin);
    const auto ground = context.Need(
        MakeStep<Ground>(BlockInfo("coarse_ground", source.digest, block),
                         [source, around](StepContext& inner) { return source.evaluate(around, inner); }));
    if (context.stopped()) return Grid<float>();
    Scene scene(source, context);
    scene.Lend(*ground, around);
    return scene.Evaluate(*field, block);
  };
  return MakeStep<Grid<float>>(BlockInfo("coarse_field", MakeKey(field->digest, source.digest), block), make);
}

}  // namespace

Values EvaluateAtLevel(const Field& field, int level, Scene& scene, const Region& region) {
  if (region.level >= level) return scene.Read(field, region);
  Values coarse = Values::Settled(scene.Evaluate(field, region.Coarsened(level).Grown(1)));
  if (coarse.is_uniform()) return coarse;
  return AtLevel(level, region, [&](const Region&) { return std::move(coarse.grid); });
}

Extremes UpsampledExtremes(const Grid<float>& coarse) {
  const auto [least, most] = ExtremesOf(coarse, coarse.rect());
  // The spline stays between its points but for rounding.
  const float slack = least == most ? 0 : 1e-5f * Max(-least, most);
  return {least - slack, most + slack};
}

FieldPtr Upsampled(const FieldPtr& field, int level, double cell_size, float most) {
  return MakeField({.digest = MakeKey("upsampled", level, most),
                    .inputs = {field},
                    .evaluate =
                        [=](Scene& scene, const Region& region) {
                          Values values = EvaluateAtLevel(*field, level, scene, region);
                          values.uniform = Clamp(values.uniform, 0, most);
                          Vectorized([most, all = std::span(values.grid)] {
                            for (float& value : all) value = Clamp(value, 0, most);
                          });
                          return values;
                        },
                    .reach = Reach::Of(cell_size, 0, 0, level),
                    .cost = 3,
                    .shared = true,
                    .extremes =
                        [=](Scene& scene, const Region& region) {
                          if (region.level >= level) return Extremes{0, most};
                          const Extremes found =
                              UpsampledExtremes(scene.Evaluate(*field, region.Coarsened(level).Grown(1)));
                          return Extremes{Clamp(found.least, 0, most), Clamp(found.most, 0, most)};
                        }});
}

FieldPtr InBlocks(const FieldPtr& field, int level) {
  if (field->stage == Stage::kPlace) return Shared(field);
  auto blocks = std::make_shared<Field>(*field);
  blocks->digest = MakeKey("in_blocks", field->digest);
  blocks->reach.halo[level] = 0;
  blocks->edits = {};
  blocks->shared = true;
  blocks->extremes = nullptr;
  blocks->evaluate = [field, level](Scene& edited, const Region& region) -> Values {
    Scene& scene = edited.Unedited();
    if (region.level != level) return field->evaluate(scene, region);
    Grid<float> values(region.rect, 0.0f);
    ForEachCenteredBlock(region, kSide, [&](const Region& block) {
      if (const auto made = scene.context().Need(BlockStep(field, scene.source(), block)))
        values.Paste(*made);
    });
    return values;
  };
  return blocks;
}

}  // namespace terrane
