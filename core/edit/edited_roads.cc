#include "core/edit/edited_roads.h"

#include <memory>
#include <utility>

#include "core/height/road.h"

namespace terrane {

Features EditedRoads(const GroundSource& ground, const Edits& edits, const Region& region) {
  Features roads = ground.roads ? ground.roads(region) : Features{};
  for (const PlacedEdit& edit : edits[EditChannel::kFeature].Near(region.Bounds(), region.spacing())) {
    if (edit.effect->feature->kind == Feature::Kind::kRoad) roads.push_back(edit.effect->feature);
  }
  return roads;
}

void BuildFeature(const Layer& layer, Effect& effect) {
  Feature feature = *layer.feature;
  if (effect.where) {
    feature.where = [where = effect.where](const Region& region, StepContext& context) {
      return Scene({}, context).Evaluate(*where, region);
    };
  }
  if (layer.effect.road) {
    const auto road =
        std::make_shared<const StoredRoad>(layer.effect.road->course(), effect.ground->footings);
    effect.ground->paint = [road](Scene& scene, Canvas& canvas) { road->Paint(scene, canvas); };
    effect.ground->footings = {};
    feature.bridges = [road, laid = feature](const Box& box, StepContext& context) {
      return road->Bridges(laid, box, context);
    };
  }
  effect.feature = std::make_shared<const Feature>(std::move(feature));
}

}  // namespace terrane
