#include "core/noise/rounding.h"

#include "core/tile/tile_data.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/noise/rounding.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace terrane::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Ties go to the even number.
template <class Tag>
HWY_INLINE hn::Vec<Tag> NearestWhole([[maybe_unused]] Tag d, hn::Vec<Tag> value) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // Highway's stand-in for the instruction adds a half, which can itself round. Adding 2^23 rounds a smaller
  // magnitude as the instruction does, and a larger one is whole already.
  const auto size = hn::Abs(value);
  const auto shift = hn::IfThenElseZero(size < hn::Set(d, 0x1p23f), hn::Set(d, 0x1p23f));
  return hn::CopySignToAbs((size + shift) - shift, value);
#else
  return hn::Round(value);
#endif
}

template <class Tag>
HWY_INLINE void RoundVector(Tag d, float* at) {
  auto height = hn::LoadU(d, at);
  height = hn::IfThenZeroElse(hn::IsNaN(height), height);
  height = hn::Min(hn::Max(height, hn::Set(d, -kMaxHeight)), hn::Set(d, kMaxHeight));
  const auto rounded = NearestWhole(d, height * hn::Set(d, kHeightStepsPerMetre));
  hn::StoreU(rounded * hn::Set(d, 1 / kHeightStepsPerMetre) + hn::Zero(d), d, at);
}

void RoundKernel(float* heights, size_t count) {
  const hn::ScalableTag<float> d;
  size_t i = 0;
  for (; i + hn::Lanes(d) <= count; i += hn::Lanes(d)) RoundVector(d, heights + i);
  for (; i < count; ++i) RoundVector(hn::CappedTag<float, 1>(), heights + i);
}

}  // namespace terrane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace terrane {

HWY_EXPORT(RoundKernel);

void RoundHeights(Grid<float>& heights) { HWY_DYNAMIC_DISPATCH(RoundKernel)(heights.data(), heights.size()); }

}  // namespace terrane
#endif
