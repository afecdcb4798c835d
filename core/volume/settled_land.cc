#include "core/volume/settled_land.h"

namespace terrane {

Grid<float> SettledLand(const SettlementFields& settlements, Scene& scene, const Region& region) {
  Grid<float> taken(region.rect, 0);
  if (!settlements.part) return taken;
  int level = region.level;
  while (level > 0 && Region{{}, level, region.cell_size}.spacing() > kSettledSpacing) --level;
  const int shift = region.level - level;
  const Rect& rect = region.rect;
  const Region fine{
      {rect.x << shift, rect.z << shift, rect.width << shift, rect.height << shift}, level, region.cell_size};
  const Grid<float> cleared = scene.Evaluate(*settlements.part(SettlementPart::kClearing, ""), fine);
  ForEachPoint(fine.rect, [&](int64_t x, int64_t z) {
    float& most = taken.at(x >> shift, z >> shift);
    most = Max(most, cleared.at(x, z));
  });
  settlements.mark_roads(region, scene.context(), taken);
  return taken;
}

}  // namespace terrane
