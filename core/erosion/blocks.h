// Grids that are made and cached in square blocks, laid from the origin.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/erosion/erosion_model.h"
#include "core/step/step.h"
#include "core/tile/grid.h"

namespace terrane {

// Roughly the most that making one block holds.
inline constexpr size_t kBlockWorkingBytes = size_t{1} << 20;

inline StepInfo Quick(StepInfo info) {
  info.quick = true;
  return info;
}

template <class T>
using BlockMaker = Grid<T> (*)(const ErosionPtr&, const Rect& block, StepContext&);

constexpr Rect BlockRect(int64_t x, int64_t z, int side) { return {x * side, z * side, side, side}; }

template <class T>
Step<Grid<T>> BlockStep(const ErosionPtr& model, std::string_view name, BlockMaker<T> make, int side,
                        int64_t x, int64_t z) {
  return MakeStep<Grid<T>>(model->StepFor(name, 0, x, z, kBlockWorkingBytes),
                           [=](StepContext& context) { return make(model, BlockRect(x, z, side), context); });
}

// Copies `rect` out of its blocks. If the context is stopped, it holds T{}.
template <class T>
Grid<T> ReadBlocks(const ErosionPtr& model, std::string_view name, BlockMaker<T> make, int side,
                   const Rect& rect, StepContext& context) {
  Grid<T> whole(rect, T{});
  ForEachPoint(rect.Blocks(side), [&](int64_t x, int64_t z) {
    const auto block = context.Need(BlockStep(model, name, make, side, x, z));
    if (!context.stopped()) whole.Paste(*block);
  });
  return whole;
}

}  // namespace terrane
