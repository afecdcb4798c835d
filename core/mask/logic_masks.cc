// Masks made of other masks.
#include <algorithm>
#include <utility>

#include "core/field/sample_maps.h"
#include "core/field/scene.h"
#include "core/mask/mask_reader.h"

namespace terrane {
namespace {

// `combine` is symmetric, and leaves a mask as it is when given `neutral`.
template <class Combine>
Values Combined(Values a, const Field& mask, Scene& scene, const Region& region, float neutral,
                Combine combine) {
  if (a.Is(neutral)) return scene.Read(mask, region);
  const std::shared_ptr<const Values> b = scene.Look(mask, region);
  if (b->Is(neutral)) return a;
  if (b->Is(1 - neutral)) return *b;
  if (a.is_uniform() && b->is_uniform()) return Values::Uniform(combine(a.uniform, b->uniform));
  Grid<float> values = std::move(a).Over(region.rect);
  CombineWith(values, *b, combine);
  return Values::Settled(std::move(values));
}

// Stops as soon as the result is `settled` everywhere, when no further mask can change it.
template <class Combine>
FieldPtr Fold(std::string_view name, std::vector<FieldPtr> masks, float settled, std::optional<Box> bounds,
              Combine combine) {
  if (masks.size() == 1) return masks[0];
  const auto evaluate = [masks, settled, combine](Scene& scene, const Region& region) {
    Values result = scene.Read(*masks[0], region);
    for (size_t next = 1; next < masks.size() && !result.Is(settled); ++next)
      result = Combined(std::move(result), *masks[next], scene, region, 1 - settled, combine);
    return result;
  };
  return MakeField({.digest = MakeKey(name),
                    .inputs = std::move(masks),
                    .evaluate = evaluate,
                    .bounds = bounds,
                    .grain = kInfinity});
}

std::vector<FieldPtr> FindAll(Names& names, Section& section, const Param& param) {
  std::vector<FieldPtr> found;
  for (const std::string& name : section.Words(param)) found.push_back(names.Find(section, param.key, name));
  if (found.empty()) found.push_back(ConstantField(0));
  return found;
}

}  // namespace

FieldPtr AllOf(std::vector<FieldPtr> masks) {
  if (masks.empty()) return ConstantField(1);
  const auto bounded =
      std::ranges::find_if(masks, [](const FieldPtr& mask) { return mask->bounds.has_value(); });
  const std::optional<Box> bounds = bounded != masks.end() ? (*bounded)->bounds : std::nullopt;
  return Fold("all", std::move(masks), 0, bounds, [](float a, float b) { return a * b; });
}

FieldPtr AnyOf(std::vector<FieldPtr> masks) {
  if (masks.empty()) return ConstantField(0);
  std::optional<Box> bounds = masks[0]->bounds;
  for (const FieldPtr& mask : masks) {
    bounds = bounds && mask->bounds ? std::optional(bounds->Union(*mask->bounds)) : std::nullopt;
  }
  return Fold("any", std::move(masks), 1, bounds, [](float a, float b) { return Max(a, b); });
}

FieldPtr SumOf(std::vector<FieldPtr> masks) {
  if (masks.empty()) return ConstantField(0);
  return Fold("sum", std::move(masks), 1, std::nullopt, [](float a, float b) { return Min(a + b, 1); });
}

FieldPtr Not(const FieldPtr& mask) {
  return MakeField({.digest = MakeKey("not"),
                    .inputs = {mask},
                    .evaluate = [mask](Scene& scene, const Region& region) -> Values {
                      const std::shared_ptr<const Values> values = scene.Look(*mask, region);
                      if (values->is_uniform()) return Values::Uniform(1 - values->uniform);
                      return Mapped(values->grid, region.rect, [](float value) { return 1 - value; });
                    },
                    .grain = kInfinity});
}

FieldPtr ReadNamedMask(Section& section, Scope& scope) {
  int& depth = scope.recipe().mask_depth;
  ++depth;
  const std::vector<FieldPtr> masks =
      FindAll(scope.recipe().masks, section, {"name", "Of several, the greatest counts.", kRequired});
  --depth;
  return scope.recipe().inside.NoteFold(AnyOf(masks), masks, Max);
}

FieldPtr ReadSurfaceMask(Section& section, Scope& scope) {
  return SumOf(
      FindAll(scope.recipe().surfaces, section, {"name", "The weights of several add up.", kRequired}));
}

FieldPtr ReadBiomeMask(Section& section, Scope& scope) {
  return SumOf(
      FindAll(scope.recipe().biomes, section, {"name", "The weights of several add up.", kRequired}));
}

}  // namespace terrane
