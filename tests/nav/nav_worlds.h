// Worlds and whole-region bakes for the navigation tests and benchmarks. All throw on failure.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/pipeline/world.h"
#include "core/step/inline_runner.h"
#include "core/tile/nav_tile.h"
#include "tests/support/value_of.h"

namespace terrane {

// Rolling ground with a few steep banks, and the same under 150 trunks a hectare.
extern const std::string kOpenHills;
extern const std::string kForest;
// Cliffs, lakes, trees, rocks and huts, with much that cannot be reached.
extern const std::string kBadlands;

// `recipe` is all but the name.
WorldPtr NavWorld(std::string_view recipe);
// A world whose ground has this height at each metre from -128 to 256, under the rest of a recipe.
WorldPtr ShapedWorld(const std::function<float(int x, int z)>& height, std::string_view keys,
                     std::string_view tables = "");

// The first agent's navmesh over these tiles, as a tile set.
std::string BakeTileSet(const WorldPtr& world, const Rect& tiles, const NavOrigin& origin = {});
// The same from plain Recast, given the world's nav geometry.
std::string BakeTileSetWithRecast(const WorldPtr& world, const Rect& tiles);

template <class T>
T Make(const absl::StatusOr<Step<T>>& step) {
  return *ValueOf(InlineRunner().Run(ValueOf(step)));
}

}  // namespace terrane
