#include "core/height/layer.h"

#include "core/base/random.h"
#include "core/mask/mask_reader.h"

namespace terrane {
namespace {

// A layer shields ground from erosion only as far as it acts there.
FieldPtr Weakened(const FieldPtr& cover, const FieldPtr& where, float strength) {
  std::vector<FieldPtr> inputs{cover};
  if (where) inputs.push_back(where);
  return MakeField({.digest = MakeKey("weakened", strength),
                    .inputs = inputs,
                    .evaluate =
                        [inputs, strength](Scene& scene, const Region& region) {
                          Grid<float> values(region.rect, Min(strength, 1));
                          for (const FieldPtr& input : inputs) {
                            const Grid<float> factors = scene.Evaluate(*input, region);
                            for (size_t i = 0; i < values.size(); ++i) values[i] *= factors[i];
                          }
                          return values;
                        },
                    .bounds = cover->bounds});
}

}  // namespace

HeadingReader::HeadingReader(uint64_t owner_seed) : seed_(SubSeed(owner_seed, "height")) {}

LayerHeading HeadingReader::Read(Section& section) {
  LayerHeading heading{section.Pick({"type", "What the layer does.", kRequired}, LayerTypes())};
  const LayerType* type = heading.type;
  const std::string name =
      section.Name({"name", "Lets masks name a path. Renaming a layer changes its random pattern."});
  const int seed =
      section.Integer({"seed", "Another number gives another variant of this layer alone."}, 0, {0, 1e9});
  if (type == nullptr || type->read != nullptr) {  // Erosion's strength has limits of its own.
    heading.strength =
        section.Float({"strength", "0 leaves the ground as it is, and 1 is the full effect."}, 1, {0, 10});
  }
  if (type == nullptr) return heading;
  if (!name.empty() && !names_.insert(name).second) section.Refuse("name", "a name that no other layer has");
  const uint64_t identity = name.empty() ? SubSeed(SubSeed(seed_, type->name), unnamed_[type]++)
                                         : SubSeed(SubSeed(seed_, "name"), name);
  heading.stream = SubSeed(identity, seed);
  if (type->read_feature == nullptr) return heading;
  Feature feature = type->read_feature(section);
  feature.id = MakeKey("feature", identity).Word();  // One way, so that an id gives away no seed.
  feature.name = name;
  feature.built = heading.strength != 0;
  feature.digest = section.Digest();
  if (feature.line) heading.feature = std::make_shared<Feature>(std::move(feature));
  return heading;
}

Layer ReadLayer(Section& section, const LayerHeading& heading, RecipeContext& recipe, Stage latest) {
  constexpr std::string_view kModes[] = {"add", "subtract",   "multiply",   "screen", "min",
                                         "max", "smooth_min", "smooth_max", "replace"};
  LayerScope scope{{recipe, heading.stream}, latest, heading.feature};
  Layer layer{.effect = heading.type->read(section, scope)};
  Blend& blend = layer.blend;
  blend.mode =
      section.Choice({"blend", "How the layer's heights combine with the ground below.", "suits the type"},
                     layer.effect.blend, kModes);
  blend.strength = heading.strength;
  blend.smoothness =
      section.Float({"smoothness", "Metres of height over which `smooth_min` and `smooth_max` round off."},
                    blend.smoothness, {0.01, 10000});
  blend.ceiling =
      section.Float({"ceiling", "For `screen`: the layer adds less as the ground nears this height."},
                    blend.ceiling, {0.01, kHeights.max});
  layer.where = ReadMask(section, {"where", "Scales the layer's strength.", "everywhere"}, scope, latest);
  layer.digest = section.Finish();
  if (heading.feature && heading.feature->built) layer.feature = heading.feature;
  if (blend.strength == 0) {
    layer.effect.road = nullptr;
    layer.effect.paint = [](Scene&, Canvas&) {};
    layer.effect.courses = nullptr;
    layer.effect.sketch = nullptr;
  }
  // Rivers can meet only water that is all there.
  if (layer.where || blend.strength != 1 || blend.mode != BlendMode::kReplace) layer.effect.water = nullptr;
  if (std::optional<ErodedPatch>& patch = layer.effect.already_eroded)
    patch->cover = Weakened(patch->cover, layer.where, blend.strength);

  std::vector<FieldPtr> fields = layer.effect.fields;
  fields.push_back(layer.where);
  layer.cost = layer.effect.cost + TotalCost(fields);
  const bool creases = blend.mode == BlendMode::kMin || blend.mode == BlendMode::kMax ||
                       blend.mode == BlendMode::kSmoothMin || blend.mode == BlendMode::kSmoothMax;
  layer.grain = creases ? 0 : std::min(layer.effect.grain, layer.where ? layer.where->grain : kInfinity);
  layer.reach = layer.effect.reach;
  layer.bounds = layer.effect.bounds;
  if (layer.where) {
    layer.reach = layer.reach.Widest(layer.where->reach);
    if (!layer.bounds) layer.bounds = layer.where->bounds;
  }
  return layer;
}

}  // namespace terrane
