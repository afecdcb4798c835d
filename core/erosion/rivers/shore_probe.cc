#include "core/erosion/rivers/shore_probe.h"

#include <algorithm>

#include "core/erosion/blocks.h"
#include "core/erosion/pyramid.h"
#include "core/erosion/uncut_ground.h"

namespace terrane {
namespace {

float Bilinear(const Grid<float>& heights, Point at, double spacing) {
  const int64_t x = FloorToInt(at.x / spacing);
  const int64_t z = FloorToInt(at.z / spacing);
  const auto across = static_cast<float>(at.x / spacing - static_cast<double>(x));
  const auto row = [&](int64_t j) { return Lerp(heights.at(x, j), heights.at(x + 1, j), across); };
  return Lerp(row(z), row(z + 1), static_cast<float>(at.z / spacing - static_cast<double>(z)));
}

// The square patch, this many cells across, that holds a point.
std::pair<int64_t, int64_t> PatchOf(Point at, double spacing, int side) {
  return {FloorDiv(FloorToInt(at.x / spacing), side), FloorDiv(FloorToInt(at.z / spacing), side)};
}

}  // namespace

ShoreProbe::ShoreProbe(const ErosionPtr& model, const Region& area, StepContext& context)
    : model_(model),
      fine_(area.Covering(area.Bounds(), std::max(area.level, model->finest_level))),
      coarse_(area.Covering(area.Bounds(), std::max(fine_.level, model->stream_level))),
      overview_(UncutGround(model, coarse_.Grown(2), context)),
      context_(context) {}

bool ShoreProbe::NearStillWater(Point at) const {
  if (!Covers(at)) return false;
  bool near = false;
  const Rect around = coarse_.Covering({at, at}, coarse_.level).rect.Grown(1);
  ForEachPoint(around.Overlap(overview_.height.rect()), [&](int64_t x, int64_t z) {
    near = near || overview_.water.at(x, z) > kNoWater || overview_.height.at(x, z) < model_->sea_level;
  });
  return near;
}

ShoreProbe::Spot ShoreProbe::At(Point at) {
  constexpr int kPatch = 24;
  const double spacing = fine_.spacing();
  const auto [x, z] = PatchOf(at, spacing, kPatch);
  Ground& ground = patches_[{x, z}];
  if (ground.height.empty())
    ground = UncutGround(model_, fine_.With({x * kPatch, z * kPatch, kPatch + 1, kPatch + 1}), context_);
  return {
      Bilinear(ground.height, at, spacing),
      ground.LevelAt(FloorToInt(at.x / spacing + 0.5), FloorToInt(at.z / spacing + 0.5), model_->sea_level)};
}

float ShoreProbe::Smooth(Point at) {
  constexpr int kPatch = 64;
  const auto [x, z] = PatchOf(at, fine_.spacing(), kPatch);
  const auto [found, is_new] = smooth_.try_emplace({x, z});
  if (is_new) {
    const Region patch = fine_.With({x * kPatch, z * kPatch, kPatch + 1, kPatch + 1});
    found->second = context_.Need(
        MakeStep<Grid<float>>(Quick(model_->StepFor("smooth_ground", patch.level, x, z, kBlockWorkingBytes)),
                              [model = model_, patch](StepContext& inner) {
                                Grid<float> heights = ReadChannel(model, kChange, patch, inner);
                                if (inner.stopped()) return heights;
                                const Grid<float> base = model->base.evaluate(patch, inner).height;
                                for (size_t i = 0; i < base.size(); ++i) heights[i] += base[i];
                                return heights;
                              }));
  }
  return found->second ? Bilinear(*found->second, at, fine_.spacing()) : 0;
}

}  // namespace terrane
