// Roads and dry channels.
#include <utility>

#include "core/height/layer.h"
#include "core/height/route.h"

namespace terrane {

Feature ReadPathFeature(Section& section) {
  constexpr std::string_view kModes[] = {"road", "channel"};
  return ReadLineFeature(
      section, section.Choice({"mode",
                               "A road cuts and fills to an even grade. A channel only cuts, and never "
                               "rises from its first point to its last."},
                              Feature::Kind::kRoad, kModes));
}

LayerEffect ReadPathLayer(Section& section, LayerScope& scope) {
  const bool road = !scope.feature || scope.feature->kind == Feature::Kind::kRoad;
  const Band band = BandOf(scope, kNoWater);
  const float depth =
      section.Float({"depth", "Metres below the ground; negative raises it.", "0, or 2 for a channel"},
                    road ? 0 : 2, {-1000, 1000});
  const auto paint = [=](Scene& scene, Canvas& canvas) {
    Patch patch = band.route->Beside(scene, canvas.region(), band.half_width, band.reach());
    for (size_t i = 0; i < patch.values.size(); ++i) {
      patch.values[i] -= road ? depth : depth * Bed(patch.coverage[i] / band.half_width);
      patch.coverage[i] = band.Coverage(patch.coverage[i]);
    }
    canvas.Paint(std::move(patch));
  };
  return band.Effect(paint, road ? BlendMode::kReplace : BlendMode::kMin, /*outlasts_erosion=*/road);
}

}  // namespace terrane
