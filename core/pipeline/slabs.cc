#include "core/pipeline/slabs.h"

namespace terrane {

Key SlabDigest(const WorldPtr& world, const Box& box) { return FeaturesOf(world).digest(box); }

std::vector<Slab> SlabsNear(const WorldPtr& world, const Box& box, Point corner, StepContext& context) {
  std::vector<Slab> slabs;
  for (const FeaturePtr& feature : FeaturesOf(world).Near(box, context)) {
    for (const Slab& slab : feature->slabs) {
      if (slab.Bounds().Touches(box)) slabs.push_back(Moved(slab, corner));
    }
  }
  return slabs;
}

}  // namespace terrane
