// Worlds for tests and benchmarks. Whatever does not return a status throws on an error.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/pipeline/tile_steps.h"
#include "core/pipeline/world.h"
#include "core/step/inline_runner.h"

namespace terrane {

using Files = std::map<std::string, std::string>;

// The recipe is "test.toml", with `files` beside it.
absl::StatusOr<WorldPtr> TryWorld(std::string_view recipe, Files files = {});
WorldPtr WorldFrom(std::string_view recipe, Files files = {});
// With each table of `edits` as one more edit. Unless it `proves` them, they are as those of an earlier
// recipe.
WorldPtr Edited(const WorldPtr& world, std::string_view edits, bool proves = true);
std::string BundledRecipe(std::string_view name);
// The same up to its first settlement: the land alone.
std::string WildRecipe(std::string_view name);
// A bundled recipe as the first release had it, with generator 1.
std::string ReleasedRecipe(std::string_view name);

// Makes one world's tiles on the calling thread, keeping the steps between.
class Generator {
 public:
  explicit Generator(WorldPtr world) : world_(std::move(world)) {}
  explicit Generator(std::string_view recipe, Files files = {})
      : world_(WorldFrom(recipe, std::move(files))) {}

  const WorldPtr& world() const { return world_; }

  template <class T>
  std::shared_ptr<const T> Run(const absl::StatusOr<Step<T>>& step) {
    auto product = step.ok() ? runner_.Run(*step) : step.status();
    if (!product.ok()) throw std::runtime_error(product.status().ToString());
    return *std::move(product);
  }
  Grid<float> Heights(const TileAddress& tile) { return Run(HeightStep(world_, tile))->heights; }
  SplatTile Splat(const TileAddress& tile) { return *Run(SplatStep(world_, tile)); }
  WaterTile Water(const TileAddress& tile) { return *Run(WaterStep(world_, tile)); }
  VegetationTile Vegetation(const TileAddress& tile) { return *Run(VegetationStep(world_, tile)); }
  Grid<uint8_t> Mask(const TileAddress& tile, std::string_view name) {
    return Run(MaskStep(world_, tile, name))->values;
  }

  // Any rectangle of any level.
  Ground GroundOver(const Rect& rect, int level = 0);
  Grid<float> FieldOver(const FieldPtr& field, const Rect& rect, int level = 0);

 private:
  WorldPtr world_;
  InlineRunner runner_;
};

// 1 where a lake, a river or the sea covers the ground.
Grid<uint8_t> WetSamples(const Ground& ground, std::optional<float> sea_level = {});

// `side` samples square, centred on a point.
Rect SquareAround(Point center, int side, double spacing);

}  // namespace terrane
