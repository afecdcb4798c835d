// A feature is a typed line on the map with a stable id. It is the same thing wherever it came from.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/feature/slab.h"
#include "core/feature/spline.h"
#include "core/field/field.h"
#include "core/step/step.h"
#include "core/tile/features_tile.h"

namespace terrane {

struct Feature;
using FeaturePtr = std::shared_ptr<const Feature>;
using Features = std::vector<FeaturePtr>;

struct Feature {
  using Kind = FeatureKind;

  Kind kind = Kind::kRoad;
  uint64_t id = 0;
  std::string name;                    // May be empty.
  bool built = true;                   // False for a line that only masks follow.
  std::shared_ptr<const Spline> line;  // Null for a platform or a bridge.
  double width = 0;
  float shoulder = 0;       // Metres on each side over which it meets the ground.
  std::vector<Slab> slabs;  // What it adds to collision and navigation, whatever its kind.
  Key digest;
  // These two are set once it has been laid on the ground. Its layer's `where`, or null for all of the line.
  // A road with no line stands for all the generated ones: this is their surface, and empty where they have
  // none.
  std::function<Grid<float>(const Region&, StepContext&)> where;
  // For a road: the whole of each of its bridges that may touch a box.
  std::function<Features(const Box&, StepContext&)> bridges;

  // Metres from the line within which it changes the ground.
  float reach() const { return static_cast<float>(width / 2) + shoulder; }
  // Boxes that hold all within that reach. A long line touches few of the tiles in its bounds.
  std::vector<Box> Pieces() const;
};

// Reads `width`, `shoulder` and `points`. It has no line if there is an error.
Feature ReadLineFeature(Section& section, Feature::Kind kind);

// Where features come from: a recipe, edits or generation.
struct FeatureSource {
  // Of the features that may touch a box, without making them. Equal digests mean equal features, and all
  // zero means none.
  std::function<Key(const Box&)> digest;
  std::function<Features(const Box&, StepContext&)> find;

  // Those features, through the one step that gives them. None if the context is stopped.
  Features Near(const Box& box, StepContext& context) const;
};

// These features, found by place. `ground` is the digest of the ground that they lie on.
FeatureSource ListedFeatures(Features features, const Key& ground);

// The same features, and after each road its bridges.
FeatureSource WithBridges(FeatureSource source);

// 1 on the surface of each road among them, as far as its `where` allows.
Values RoadSurfaces(const Features& features, const Region& region, StepContext& context);

// The surfaces of the roads that have been laid on a scene's ground, and the whole lines of those among
// `declared` that are still to come. `digest` is that of the declared roads.
FieldPtr RoadField(const FeatureSource& declared, const Key& digest);

}  // namespace terrane
