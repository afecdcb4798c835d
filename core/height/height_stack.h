#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/feature/box_index.h"
#include "core/field/ground.h"
#include "core/height/layer.h"

namespace terrane {

// No region is grown by more samples than this to feed the layers' filters.
inline constexpr int kMaxHalo = 256;

// Layers applied in order over some starting ground. Immutable. Make it with std::make_shared.
class HeightStack : public std::enable_shared_from_this<HeightStack> {
 public:
  HeightStack(GroundSource start, std::vector<Layer> layers);

  // The ground after every layer.
  GroundSource Top() const { return Below(layers_.size()); }
  // The ground after the first `count`.
  GroundSource Below(size_t count) const;

  // Whether any layer is a lake or a river.
  bool draws_water() const;
  // The drawn rivers that may touch `box`.
  std::vector<RiverCourse> CoursesNear(const Box& box, StepContext& context) const;

  // What the layers build, in order. Bridges are fitted to `finished`, which is the top as it is served.
  Features Built(const GroundSource& finished) const;

 private:
  // The layer's feature, with its `where`. REQUIRES: it has one.
  Feature Laid(size_t layer) const;
  Features RoadsNear(size_t count, const Region& region) const;

  // A layer that touches a region, and the samples that it must get right for the layers above.
  struct Visit {
    size_t layer;
    Region region;
  };

  std::shared_ptr<const NaturalRivers> RiversBelow(size_t count) const;
  Ground Evaluate(size_t count, const Region& region, StepContext& context) const;
  // Bottom first. Grows `needed` to the samples that the starting ground must supply.
  std::vector<Visit> Plan(size_t count, Region& needed, StepContext& context) const;
  std::vector<size_t> LayersNear(size_t count, const Box& box) const;

  GroundSource start_;
  std::vector<Layer> layers_;
  std::vector<Key> digests_;  // Of the ground below each layer, then of the top.
  std::vector<size_t> endless_;
  BoxIndex bounded_;
  size_t first_water_ = SIZE_MAX;  // The first layer that reroutes rivers.
};

// Level ground at height 0. All that is built on it takes the generator and the cell size into its digest
// from here.
GroundSource FlatGround(const RecipeContext& recipe);

// Adds up the halo and the work of the layers that reach every tile, so that a recipe can be refused at the
// layer that takes it past a limit.
class StackBudget {
 public:
  // Reports any excess at `section`.
  void Add(const Layer& layer, const Section& section);

 private:
  std::array<int, kMaxLevel + 1> halo_{};
  std::array<double, kMaxLevel + 1> work_{};
  bool exceeded_ = false;
};

// The most work, in plain passes over a grid, that a recipe may ask of one stage.
inline constexpr double kMaxCost = 20000;

}  // namespace terrane
