// The features of a HeightStack. They hold the stack, since a `where` or a bridge may read the ground below
// its layer.
#include <memory>
#include <utility>

#include "core/height/height_stack.h"
#include "core/height/road.h"

namespace terrane {

Feature HeightStack::Laid(size_t layer) const {
  Feature feature = *layers_[layer].feature;
  if (const FieldPtr& where = layers_[layer].where) {
    feature.where = [where, below = Below(layer)](const Region& region, StepContext& context) {
      return Scene(below, context).Evaluate(*where, region);
    };
  }
  return feature;
}

Features HeightStack::RoadsNear(size_t count, const Region& region) const {
  Features roads;
  for (const size_t layer : LayersNear(count, region.Bounds())) {
    if (!layers_[layer].effect.road) continue;
    roads.push_back(layers_[layer].where ? std::make_shared<const Feature>(Laid(layer))
                                         : layers_[layer].feature);
  }
  return roads;
}

Features HeightStack::Built(const GroundSource& finished) const {
  Features built;
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    if (!layers_[layer].feature) continue;
    Feature feature = Laid(layer);
    if (const std::shared_ptr<const Road>& road = layers_[layer].effect.road) {
      feature.bridges = [road, laid = feature, below = Below(layer), finished](const Box& box,
                                                                               StepContext& context) {
        return road->Bridges(laid, below, finished, box, context);
      };
    }
    built.push_back(std::make_shared<const Feature>(std::move(feature)));
  }
  return built;
}

}  // namespace terrane
