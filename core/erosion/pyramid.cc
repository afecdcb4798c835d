#include "core/erosion/pyramid.h"

#include <utility>
#include <vector>

#include "core/erosion/rivers/river_network.h"
#include "core/erosion/window/bent_window.h"
#include "core/erosion/window/carving.h"
#include "core/field/filters.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

// In samples.
struct Layout {
  int stride;  // From one window to the next.
  int fade;    // The overlap in which one gives way to the next.
  int margin;  // Eroded on each side and thrown away, since the rim distorts it.
};

// The top has no coarser level to agree on, so its windows see further. Fine levels change little, and so
// need to overlap little.
Layout LayoutAt(const ErosionModel& model, int level) {
  if (level >= model.top_level) return {128, 32, 32};
  return level >= model.river_level - 2 ? Layout{96, 12, 10} : Layout{112, 8, 6};
}

Rect KeptBy(const Layout& layout, int64_t x, int64_t z) {
  // Shifted so that the origin, where most maps are, lies in the middle of a window.
  const int side = layout.stride + layout.fade;
  return {x * layout.stride - side / 2, z * layout.stride - side / 2, side, side};
}

Step<Land> WindowStep(const ErosionPtr& model, int level, int64_t x, int64_t z) {
  const size_t bytes_per_sample = model->passes.carved_valleys ? 300 : 160;
  const Layout layout = LayoutAt(*model, level);
  const Rect kept = KeptBy(layout, x, z);
  const Region region = model->At(level, kept.Grown(layout.margin));
  StepInfo info = model->StepFor("erosion_window", level, x, z, bytes_per_sample * region.rect.area());
  info.format = &kLandFormat;
  return MakeStep<Land>(info, [model, kept, region](StepContext& context) {
    Window window = StartWindow(model, region, context);
    if (context.stopped()) return Land{};
    const Grid<float> allowed = model->LeastAllowed(region, context);
    if (context.stopped()) return Land{};
    auto erode = ErodeWindow;
    if (model->passes.carved_valleys) erode = region.level < model->top_level ? CarveValleys : ErodeBent;
    return FinishWindow(*model, erode(*model, std::move(window)), allowed, kept);
  });
}

using Lands = std::vector<std::shared_ptr<const Land>>;

// None if the context is stopped.
Lands WindowsOver(const ErosionPtr& model, const Region& region, StepContext& context) {
  const Layout layout = LayoutAt(*model, region.level);
  const int shift = (layout.stride + layout.fade) / 2 - layout.fade;
  const Rect& rect = region.rect;
  const Rect shifted{rect.x + shift, rect.z + shift, rect.width + layout.fade, rect.height + layout.fade};
  Lands lands;
  ForEachPoint(shifted.Blocks(layout.stride), [&](int64_t x, int64_t z) {
    lands.push_back(context.Need(WindowStep(model, region.level, x, z)));
  });
  if (context.stopped()) lands.clear();
  return lands;
}

Grid<float> Blended(const Lands& lands, const Layout& layout, Channel channel, const Rect& rect) {
  const int side = layout.stride + layout.fade;
  std::vector<float> weights(side, 1.0f);
  for (int i = 0; i < layout.fade; ++i) {
    weights[i] = Ease((static_cast<float>(i) + 0.5f) / static_cast<float>(layout.fade));
    weights[layout.stride + i] = 1 - weights[i];
  }
  Grid<float> sum(rect, 0.0f);
  for (const auto& land : lands) {
    const StoredChannel& stored = land->channels[channel];
    const Rect& kept = land->rect;
    const Rect shared = rect.Overlap(kept);
    // `read` takes an index into the window's grids.
    const auto add = [&](auto read) {
      Vectorized([&, read, shared, across = &weights[shared.x - kept.x]] {
        for (int64_t row = shared.z; row < shared.end_z(); ++row) {
          const float down = weights[row - kept.z];
          const ptrdiff_t from = (row - kept.z) * kept.width + (shared.x - kept.x);
          float* to = &sum.at(shared.x, row);
          TERRANE_INDEPENDENT_LOOP
          for (ptrdiff_t i = 0; i < shared.width; ++i) to[i] += read(from + i) * (across[i] * down);
        }
      });
    };
    const float unit = stored.unit;
    if (!stored.exact.empty()) {
      add([values = stored.exact.data()](ptrdiff_t i) { return values[i]; });
    } else if (!stored.steps.empty()) {
      add([unit, steps = stored.steps.data()](ptrdiff_t i) { return unit * static_cast<float>(steps[i]); });
    } else if (unit != 0) {
      add([unit](ptrdiff_t) { return unit; });
    }
  }
  return sum;
}

}  // namespace

Grid<float> BlendWindows(const ErosionPtr& model, Channel channel, const Region& region,
                         StepContext& context) {
  return Blended(WindowsOver(model, region, context), LayoutAt(*model, region.level), channel, region.rect);
}

Grid<float> LandReader::Read(Channel channel) {
  return AtLevel(model_->finest_level, region_, [&](const Region& eroded) {
    if (channel == kChange && eroded.level == model_->river_level)
      return RiverLevelChange(model_, eroded.rect, context_);
    if (windows_.empty()) windows_ = WindowsOver(model_, eroded, context_);
    return Blended(windows_, LayoutAt(*model_, eroded.level), channel, eroded.rect);
  });
}

}  // namespace terrane
