// Layers that read nothing.
#include "core/height/layer.h"
#include "core/noise/noise.h"

namespace terrane {

LayerEffect ReadConstantLayer(Section& section, LayerScope&) {
  const float height = section.Float({"height", "Metres."}, 0, kHeights);
  return {.paint =
              [height](Scene&, Canvas& canvas) {
                canvas.Paint({{canvas.region().rect, height}});
              },
          .blend = BlendMode::kAdd,
          .grain = kInfinity};
}

LayerEffect ReadNoiseLayer(Section& section, LayerScope& scope) {
  const float amplitude = section.Float(
      {"amplitude", "Metres that the noise can reach each way. Most of it stays within half of that."}, 100,
      {0, kHeights.max});
  const float base = section.Float({"base", "Metres added to it."}, 0, kHeights);
  const NoiseSpec spec = ReadNoiseSpec(section, {.seed = scope.seed(), .wavelength = 1000, .octaves = 6});
  return {.paint =
              [=](Scene&, Canvas& canvas) {
                Grid<float> noise = FillNoise(spec, canvas.region(), amplitude);
                if (base != 0) {
                  for (float& value : noise) value += base;
                }
                canvas.Paint({std::move(noise)});
              },
          .blend = BlendMode::kAdd,
          .cost = 1 + NoiseCost(spec),
          .grain = NoiseGrain(spec)};
}

}  // namespace terrane
