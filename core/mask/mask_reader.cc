#include "core/mask/mask_reader.h"

#include <fmt/core.h>

#include <utility>

#include "core/field/filters.h"
#include "core/field/scene.h"
#include "core/mask/curve.h"
#include "core/mask/mask_types.h"

namespace terrane {
namespace {

constexpr int kMaxDepth = 32;
constexpr std::string_view kMaskForms = "a mask: a table of conditions, or the name of a [[mask]]";

FieldPtr ReadFactors(Section& table, Scope& scope, std::vector<MaskFactor>* factors);

// `value` is written under the `key` of `parent`.
FieldPtr ReadMaskValue(const Section& parent, std::string_view key, const Value& value, Scope& scope,
                       std::vector<MaskFactor>* factors = nullptr) {
  int& depth = scope.recipe().mask_depth;
  if (depth >= kMaxDepth) {
    parent.Error(
        key, fmt::format("masks are nested too deeply; allowed: {} deep, counting named ones", kMaxDepth));
    return ConstantField(0);
  }
  if (!value.is_text() && !value.is_table()) {
    parent.Error(key, fmt::format("found {}; allowed: {}", value.Show(), kMaskForms));
    return ConstantField(0);
  }
  ++depth;
  Section table = parent.Child(value, key);
  FieldPtr mask = value.is_text() ? scope.recipe().masks.Find(parent, key, value.text)
                                  : ReadFactors(table, scope, factors);
  --depth;
  return mask;
}

std::vector<FieldPtr> ReadMaskList(Section& table, const Param& param, Scope& scope) {
  constexpr std::string_view kAllowed = "a list of one or more masks";
  const Value* list = table.Raw(param, kAllowed);
  if (list == nullptr) return {};
  if (!list->is_list() || list->items.empty()) {
    table.Refuse(param.key, kAllowed);
    return {};
  }
  std::vector<FieldPtr> masks;
  masks.reserve(list->items.size());
  for (const Value& item : list->items) masks.push_back(ReadMaskValue(table, param.key, item, scope));
  return masks;
}

FieldPtr ReadCondition(const Section& table, const MaskType& type, const Value& value, Scope& scope) {
  Value expanded{.place = value.place};
  if (!value.is_table()) {
    if (type.shorthand.empty()) {
      table.Refuse(type.name, "a table");
      return ConstantField(0);
    }
    expanded.items.push_back(value);
    expanded.items.back().key = type.shorthand;
  }
  Section section = table.Child(value.is_table() ? value : expanded, type.name);
  section.Mix(type.name);
  FieldPtr mask = type.read(section, scope);
  section.Finish();
  return mask;
}

FieldPtr Filtered(const FieldPtr& mask, std::string_view name, decltype(Blur) filter, double radius,
                  double cell_size) {
  if (radius == 0) return mask;
  return MakeField(
      {.digest = MakeKey(name, radius),
       .inputs = {mask},
       .evaluate =
           [=](Scene& scene, const Region& region) {
             Grid<float> values =
                 filter(radius, region, [&](const Region& in) { return scene.Evaluate(*mask, in); });
             for (float& value : values) value = Saturate(value);
             return Values::Settled(std::move(values));
           },
       .reach = FilterReach(radius, cell_size),
       .cost = kFilterCost,
       .bounds = mask->bounds ? std::optional(mask->bounds->Grown(FilterReach(radius, cell_size).metres))
                              : std::nullopt});
}

FieldPtr Curved(const FieldPtr& mask, const Curve& curve, const Key& digest) {
  return MakeField({.digest = digest,
                    .inputs = {mask},
                    .evaluate =
                        [=](Scene& scene, const Region& region) {
                          Values values = scene.Read(*mask, region);
                          values.uniform = Saturate(curve(values.uniform));
                          for (float& value : values.grid) value = Saturate(curve(value));
                          return values;
                        },
                    .cost = 8,
                    .bounds = curve(0) == 0 ? mask->bounds : std::nullopt,
                    .grain = mask->grain / 2});
}

std::string_view WhenMade(Stage stage) {
  switch (stage) {
    case Stage::kPlace:
    case Stage::kHeight:
      return "the height layers";
    case Stage::kDrainage:
      return "an erosion layer";
    case Stage::kWater:
      return "the last height layer";
    case Stage::kClimate:
      return "the height layers and water";
    case Stage::kSurface:
      break;
  }
  return "the surfaces";
}

// Leaves `factors`, which may be null, empty unless the mask is just their product.
FieldPtr ReadFactors(Section& table, Scope& scope, std::vector<MaskFactor>* factors) {
  InsideFields& inside = scope.recipe().inside;
  std::vector<FieldPtr> conditions;
  const auto add = [&](std::string_view name, FieldPtr mask) {
    if (factors != nullptr) factors->push_back({std::string(name), mask});
    conditions.push_back(std::move(mask));
  };
  for (const MaskType& type : MaskTypes()) {
    const Value* value = table.Raw({type.name, type.doc}, "a condition");
    if (value != nullptr) add(type.name, ReadCondition(table, type, *value, scope));
  }
  int listed = 0;
  for (FieldPtr& mask : ReadMaskList(table, {"all", "Masks that are multiplied together."}, scope)) {
    add(fmt::format("all[{}]", listed++), std::move(mask));
  }
  if (auto masks = ReadMaskList(table, {"any", "Masks of which the greatest counts."}, scope);
      !masks.empty()) {
    add("any", inside.NoteFold(AnyOf(masks), masks, Max));
  }
  if (const Value* value =
          table.Raw({"where", "Another mask, which is multiplied with the rest."}, kMaskForms)) {
    add("where", ReadMaskValue(table, "where", *value, scope));
  }
  if (const Value* value = table.Raw({"not", "A mask to turn inside out."}, kMaskForms)) {
    const FieldPtr mask = ReadMaskValue(table, "not", *value, scope);
    add("not", inside.NoteReshaped(Not(mask), mask, [](float share) { return 1 - share; }));
  }
  const double grow = table.Number(
      {"grow", "Then spreads the mask by this many metres, or shrinks it if negative."}, 0, {-1e5, 1e5});
  const double blur = table.Number({"blur", "Then blurs it over this radius in metres."}, 0, {0, 1e5});
  const std::optional<Curve> curve =
      Curve::Read(table, {"curve", "Then reshapes it: [[in, out], ...]."}, kShare);
  const float strength = table.Float({"strength", "Then scales it."}, 1, kShare);
  const Key digest = table.Finish();

  if (factors != nullptr && (grow != 0 || blur > 0 || curve || strength < 1)) factors->clear();
  FieldPtr mask = inside.NoteFold(AllOf(conditions), conditions, [](float a, float b) { return a * b; });
  if ((grow != 0 || blur > 0) && inside.Of(mask).asks)
    table.Error(grow != 0 ? "grow" : "blur",
                "it works on the map, and so not on `depth` or `mouth_distance`; use their `soft`");
  mask = Filtered(mask, "grow", Dilate, grow, scope.cell_size());
  mask = Blurred(mask, blur, scope.cell_size());
  if (curve) {
    mask = inside.NoteReshaped(Curved(mask, *curve, digest), mask,
                               [curve](float share) { return Saturate((*curve)(share)); });
  }
  if (strength == 1) return mask;
  return inside.NoteReshaped(AllOf({mask, ConstantField(strength)}), mask,
                             [strength](float share) { return share * strength; });
}

FieldPtr ReadStagedMask(Section& section, const Param& param, Scope& scope, Stage latest,
                        std::vector<MaskFactor>* factors) {
  const Value* value = section.Raw(param, kMaskForms);
  if (value == nullptr) return nullptr;
  FieldPtr mask = ReadMaskValue(section, param.key, *value, scope, factors);
  if (mask->stage > latest) {
    section.Error(param.key,
                  fmt::format("reads `{}`, which belongs to a later stage: it is known only after {}",
                              mask->reads, WhenMade(mask->stage)));
    return ConstantField(0);
  }
  section.Mix(param.key, mask->digest);
  return mask;
}

}  // namespace

FieldPtr Blurred(const FieldPtr& mask, double radius, double cell_size) {
  return Filtered(mask, "blur", Blur, radius, cell_size);
}

std::string ReadMaskName(Section& table) {
  return table.Name({"name", "What other masks, and requests for mask tiles, call it.", kRequired});
}

FieldPtr ReadMaskTable(Section& table, Scope& scope) { return ReadFactors(table, scope, nullptr); }

FieldPtr ReadMask(Section& section, const Param& param, Scope& scope, Stage latest) {
  return ReadStagedMask(section, param, scope, latest, nullptr);
}

FieldPtr ReadMask(Section& section, const Param& param, Scope& scope, Stage latest,
                  std::vector<MaskFactor>& factors) {
  FieldPtr mask = ReadStagedMask(section, param, scope, latest, &factors);
  for (MaskFactor& factor : factors) factor.name = fmt::format("{}.{}", param.key, factor.name);
  if (mask && factors.empty()) factors.push_back({std::string(param.key), mask});
  return mask;
}

}  // namespace terrane
