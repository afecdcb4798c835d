// Roads and dry channels.
#include <utility>

#include "core/height/layer.h"
#include "core/height/road.h"
#include "core/height/route.h"

namespace terrane {
namespace {

LayerEffect ChannelEffect(const Band& band, float depth) {
  const auto paint = [=](Scene& scene, Canvas& canvas) {
    Patch patch = band.route->Beside(scene, canvas.region(), band.half_width, band.reach());
    for (size_t i = 0; i < patch.values.size(); ++i) {
      patch.values[i] -= depth * Bed(patch.coverage[i] / band.half_width);
      patch.coverage[i] = band.Coverage(patch.coverage[i]);
    }
    canvas.Paint(std::move(patch));
  };
  return band.Effect(paint, BlendMode::kMin, /*outlasts_erosion=*/false);
}

}  // namespace

Feature ReadPathFeature(Section& section) {
  constexpr std::string_view kModes[] = {"road", "channel"};
  const std::optional<size_t> mode =
      section.OptionalChoice({"mode",
                              "A road cuts and fills to an even grade. A channel only cuts, and never "
                              "rises from its first point to its last.",
                              "road"},
                             kModes);
  return ReadLineFeature(section, mode == 1 ? Feature::Kind::kChannel : Feature::Kind::kRoad);
}

LayerEffect ReadPathLayer(Section& section, LayerScope& scope) {
  const bool road = !scope.feature || scope.feature->kind == Feature::Kind::kRoad;
  const float depth =
      section.Float({"depth", "Metres below the ground; negative raises it.", "0, or 2 for a channel"},
                    road ? 0 : 2, {-1000, 1000});
  const bool causeway = section.Flag(
      {"causeway",
       "A road fills the water that it crosses, and so dams it, in place of fording or bridging it."},
      false);
  if (causeway && !road) section.Refuse("causeway", "false for a channel, which only cuts");
  if (!scope.feature) return {};
  if (!road) return ChannelEffect(BandOf(scope, kNoWater), depth);
  const float sea_level = scope.recipe().sea_level.value_or(kNoWater);
  section.Mix(sea_level);
  return RoadEffect(Road(std::make_shared<const RoadCourse>(
      *scope.feature, RoadCourse::Settings{depth, causeway, sea_level, scope.cell_size()})));
}

}  // namespace terrane
