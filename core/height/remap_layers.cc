// Layers that map each sample's height to another.
#include <cmath>

#include <array>
#include <utility>

#include "core/base/random.h"
#include "core/height/layer.h"
#include "core/mask/curve.h"
#include "core/noise/noise.h"
#include "core/noise/simd.h"

namespace terrane {
namespace {

template <class Remap>
LayerEffect RemapEffect(double cost, Remap remap) {
  return {.paint =
              [remap](Scene& scene, Canvas& canvas) {
                Grid<float> heights = scene.Heights(canvas.region());
                for (float& height : heights) height = remap(height);
                canvas.Paint({std::move(heights)});
              },
          .cost = cost};
}

struct Terraces {
  uint64_t seed;
  float step;
  float cliff;
  float tread;
  float variation;

  // Where the step numbered `index` starts, in steps.
  float Start(int64_t index) const {
    return static_cast<float>(index) + 0.4f * variation * SignedDraw(HashCell(seed, index, 0), 0);
  }

  void Apply(const Grid<float>& lift, Grid<float>& heights) const {
    Grid<float> lows(heights.rect());
    Grid<float> highs(heights.rect());
    // Neighbours are mostly on the same step.
    int64_t known = 0;
    std::array<float, 3> starts = {Start(-1), Start(0), Start(1)};
    for (size_t i = 0; i < heights.size(); ++i) {
      const float steps = heights[i] = (heights[i] - lift[i]) / step;
      if (const int64_t index = FloorToInt(steps + 0.5f); std::exchange(known, index) != index)
        starts = {Start(index - 1), Start(index), Start(index + 1)};
      lows[i] = steps < starts[1] ? starts[0] : starts[1];
      highs[i] = steps < starts[1] ? starts[1] : starts[2];
    }
    Vectorized([own = *this, count = heights.size(), height = heights.data(), low = lows.data(),
                high = highs.data(), raised = lift.data()] {
      TERRANE_INDEPENDENT_LOOP
      for (size_t i = 0; i < count; ++i) height[i] = own.Shaped(height[i], low[i], high[i]) + raised[i];
    });
  }

  float Shaped(float steps, float low, float high) const {
    const float along = (steps - low) / (high - low);
    // Under each cliff the tread steepens, as scree does.
    const float foot = Saturate(along / (1.001f - cliff));
    const float shaped =
        tread * (0.4f * along + 0.6f * foot * foot * foot) + (1 - tread) * SmoothStep(1 - cliff, 1, along);
    return Lerp(low, high, shaped) * step;
  }
};

}  // namespace

LayerEffect ReadCurveLayer(Section& section, LayerScope&) {
  const std::optional<Curve> curve = Curve::Read(
      section, {"points", "[[from, to], ...] in metres. Ground beyond the ends moves with them.", kRequired},
      kHeights);
  return RemapEffect(10, [curve](float height) {
    return (*curve)(height) + (height - Clamp(height, curve->first_input(), curve->last_input()));
  });
}

LayerEffect ReadClampLayer(Section& section, LayerScope&) {
  const float low = section.Float({"min", "Metres."}, kHeights.min, kHeights);
  const float high = section.Float({"max", "Metres."}, kHeights.max, kHeights);
  const float soft = section.Float({"soft", "Metres of height over which it eases in."}, 0, {0, 10000});
  if (low > high) section.Refuse("max", "no less than `min`");
  const float width = Max(soft, 1e-6f);
  return RemapEffect(3, [=](float height) { return SmoothMin(SmoothMax(height, low, width), high, width); });
}

LayerEffect ReadTerraceLayer(Section& section, LayerScope& scope) {
  section.Mix(scope.seed());
  const Terraces terraces{
      .seed = scope.seed(),
      .step = section.Float({"step", "Metres of height from one terrace to the next."}, 40, {0.1, 10000}),
      .cliff = section.Float({"cliff", "The share of the old slope that the risers take: less is sheerer."},
                             0.3, {0.02, 1}),
      .tread = section.Float({"tread", "The share of each step's height that its tread climbs. 0 is level."},
                             0.25, kShare),
      .variation = section.Float({"variation", "How unequal the steps are."}, 0.6, kShare)};
  const float dip =
      section.Float({"dip", "Metres by which the beds rise and dip over 40 steps' distance."}, 0, {0, 1000});
  const NoiseSpec beds{
      .seed = scope.seed(), .wavelength = 40.0 * terraces.step, .octaves = 3, .persistence = 0.35};
  return {.paint =
              [=](Scene& scene, Canvas& canvas) {
                Grid<float> heights = scene.Heights(canvas.region());
                const Grid<float> lift = FillNoise(beds, canvas.region(), 2 * dip);
                terraces.Apply(lift, heights);
                canvas.Paint({std::move(heights)});
              },
          .cost = 30};
}

}  // namespace terrane
