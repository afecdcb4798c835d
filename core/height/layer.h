#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/field/field.h"
#include "core/field/scene.h"
#include "core/height/canvas.h"
#include "core/mask/recipe_context.h"
#include "core/recipe/section.h"

namespace terrane {

struct DrawnWater;

// Ground that nature has eroded already, as far as samples `spacing` metres apart can show.
struct ErodedPatch {
  FieldPtr cover;  // A mask with bounds.
  double spacing = 0;
  bool hollow = false;  // It is also left alone on the levels that fill every pit.
};

class Road;

// What one type of layer does, given its parameters.
struct LayerEffect {
  // The scene holds the ground below this layer. A sample's result must not depend on the canvas's rectangle.
  std::function<void(Scene&, Canvas&)> paint;
  BlendMode blend = BlendMode::kReplace;  // The default.
  std::optional<Box> bounds;              // It changes nothing outside.
  double width = kInfinity;               // A level whose samples are further apart leaves it out.
  Reach reach;
  double cost = 2;               // Roughly, in plain passes over a grid.
  std::vector<FieldPtr> fields;  // Those that `paint` evaluates.
  double grain = 0;              // As for a Field.
  // Built things: if it stands before erosion, to steer the water, it is also laid again afterwards.
  bool outlasts_erosion = false;
  std::optional<ErodedPatch> already_eroded;
  // For a drawn river: its stretches near a box, given the ground below it.
  std::function<std::vector<RiverCourse>(Scene&, const Box&)> courses;
  bool floods = false;  // Whether it lays water.
  // For a drawn lake or river: where its water lies, for the natural rivers that meet it.
  std::shared_ptr<const DrawnWater> water;
  // Stands in for `paint` in the ground that erosion starts from, if it differs.
  std::function<void(Scene&, Canvas&)> sketch;
  // For a layer that probes the ground below it: all that it finds there, for Scene::SetFootings.
  std::function<std::vector<float>(Scene&)> footings;
  std::shared_ptr<const Road> road;  // If it is one.
};

// What a layer's reader may use beyond its own table.
struct LayerScope : Scope {
  Stage latest = Stage::kHeight;  // That its masks may read.
  FeaturePtr feature;             // That of its heading.
};

struct LayerType {
  std::string_view name;
  std::string_view doc;
  // Null for erosion, which is no local effect: it takes the whole stack below as its input.
  LayerEffect (*read)(Section&, LayerScope&);
  // For a layer that builds a feature: reads the keys that say what it is and where.
  Feature (*read_feature)(Section&) = nullptr;
};

std::span<const LayerType> LayerTypes();

// The keys of a [[height]] table that need no mask, and so can be read before any.
struct LayerHeading {
  const LayerType* type = nullptr;  // Null if there is an error.
  uint64_t stream = 0;              // Its own, which adding a layer of another type or name does not move.
  float strength = 1;
  std::shared_ptr<Feature> feature;  // Null if it builds none.
};

// Reads the headings of one list of layers, in order.
class HeadingReader {
 public:
  explicit HeadingReader(uint64_t owner_seed);

  LayerHeading Read(Section& section);

 private:
  uint64_t seed_;
  std::map<const LayerType*, int> unnamed_;
  std::set<std::string> names_;
};

// One [[height]] table.
struct Layer {
  LayerEffect effect;
  Blend blend;
  FieldPtr where;  // Null for everywhere.
  Key digest;
  FeaturePtr feature;  // Null unless it builds one.
  // Of the effect and `where` together.
  std::optional<Box> bounds;
  Reach reach;
  double cost = 0;
  double grain = 0;
};

// Reads the rest of the table. Its masks may read the `latest` stage. REQUIRES: the type has a `read`.
Layer ReadLayer(Section& section, const LayerHeading& heading, RecipeContext& recipe, Stage latest);

}  // namespace terrane
