#include "core/erosion/pyramid.h"

#include <utility>
#include <vector>

#include "core/erosion/rivers/river_network.h"
#include "core/erosion/window/bent_window.h"
#include "core/erosion/window/carving.h"
#include "core/field/filters.h"
#include "core/noise/simd.h"
#include "core/step/flat_bytes.h"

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

std::string WriteLand(const void* value) {
  std::string bytes;
  for (const Grid<float>& channel : *static_cast<const Land*>(value)) {
    AppendFlat(std::span(&channel.rect(), 1), bytes);
    AppendFlat(channel.values(), bytes);
  }
  return bytes;
}

Product ReadLand(std::string_view bytes) {
  Land land;
  for (Grid<float>& channel : land) {
    Rect rect;
    if (!TakeFlat(bytes, std::span(&rect, 1)) || rect.empty() || rect.area() > bytes.size() / sizeof(float))
      return {};
    if (&channel != land.data() && rect.area() > 1 && rect != land[0].rect()) return {};
    channel = Grid<float>(rect);
    TakeFlat(bytes, std::span(channel.data(), channel.size()));
  }
  return bytes.empty() ? MakeProduct(std::move(land)) : Product{};
}

constexpr ProductFormat kLandFormat{WriteLand, ReadLand};

Step<Land> WindowStep(const ErosionPtr& model, int level, int64_t x, int64_t z) {
  const size_t bytes_per_sample = model->passes.bent_windows ? 300 : 160;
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
    if (model->passes.bent_windows) erode = region.level < model->top_level ? CarveValleys : ErodeBent;
    return FinishWindow(*model, erode(*model, std::move(window)), allowed, kept);
  });
}

}  // namespace

Grid<float> BlendWindows(const ErosionPtr& model, Channel channel, const Region& region,
                         StepContext& context) {
  const Layout layout = LayoutAt(*model, region.level);
  const int side = layout.stride + layout.fade;
  std::vector<float> weights(side, 1.0f);
  for (int i = 0; i < layout.fade; ++i) {
    weights[i] = Ease((static_cast<float>(i) + 0.5f) / static_cast<float>(layout.fade));
    weights[layout.stride + i] = 1 - weights[i];
  }
  const Rect& rect = region.rect;
  const Rect shifted{rect.x + side / 2 - layout.fade, rect.z + side / 2 - layout.fade,
                     rect.width + layout.fade, rect.height + layout.fade};
  Grid<float> sum(rect, 0.0f);
  ForEachPoint(shifted.Blocks(layout.stride), [&](int64_t x, int64_t z) {
    const auto land = context.Need(WindowStep(model, region.level, x, z));
    if (context.stopped()) return;
    const Grid<float>& values = (*land)[channel];
    const Rect& kept = (*land)[kChange].rect();
    const Rect shared = rect.Overlap(kept);
    const bool is_uniform = values.size() == 1;
    if (is_uniform && values[0] == 0) return;
    const std::vector<float> uniform(is_uniform ? shared.width : 0, values[0]);
    const float* across = &weights[shared.x - kept.x];
    Vectorized([&, shared, across] {
      for (int64_t row = shared.z; row < shared.end_z(); ++row) {
        const float down = weights[row - kept.z];
        const float* from = is_uniform ? uniform.data() : &values.at(shared.x, row);
        float* to = &sum.at(shared.x, row);
        TERRANE_INDEPENDENT_LOOP
        for (int i = 0; i < shared.width; ++i) to[i] += from[i] * (across[i] * down);
      }
    });
  });
  return sum;
}

Grid<float> ReadChannel(const ErosionPtr& model, Channel channel, const Region& region,
                        StepContext& context) {
  return AtLevel(model->finest_level, region, [&](const Region& eroded) {
    if (channel == kChange && eroded.level == model->river_level)
      return RiverLevelChange(model, eroded.rect, context);
    return BlendWindows(model, channel, eroded, context);
  });
}

}  // namespace terrane
