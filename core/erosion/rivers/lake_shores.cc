#include "core/erosion/rivers/lake_shores.h"

#include "core/erosion/rivers/river_network.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// In node spacings from the nearest lake node. The nodes around a lake are at or above its level, so a rim
// just short of them has little to raise.
constexpr float kShoreRim = 0.9f;
constexpr float kRimWander = 0.16f;
constexpr float kReach = 2;
// This close to a lake node, ground that finer levels have raised is cut back under the water.
constexpr float kSurelyWet = 0.1f;
// Metres that the rim stands above the water.
constexpr float kShoreFreeboard = 0.25f;

}  // namespace

NearLakes LakesNear(const ErosionPtr& model, const Region& region, StepContext& context) {
  if (region.level > model->river_level) return {};
  const Grid<Node> nodes =
      ReadNodes(model, region.Coarsened(model->river_level).rect.Grown(kReach + 1), context);
  NearLakes lakes;
  ForEachPoint(nodes.rect(), [&](int64_t x, int64_t z) {
    const float level = nodes.at(x, z).lake;
    if (level <= model->sea_level) return;
    lakes[level].emplace_back(2 * x, 2 * z);
    const auto same = [&](int64_t i, int64_t j) {
      return nodes.rect().Contains(i, j) && nodes.at(i, j).lake == level;
    };
    if (region.level < model->river_level && same(x + 1, z) && same(x, z + 1) && same(x + 1, z + 1))
      lakes[level].emplace_back(2 * x + 1, 2 * z + 1);
  });
  return lakes;
}

void CloseShores(const ErosionModel& model, const NearLakes& lakes, const Region& region, Beds beds,
                 Grid<float>& heights, Grid<float>& water) {
  if (lakes.empty()) return;
  const int64_t step = int64_t{1} << (model.river_level - region.level);
  const float per_sample = 1 / static_cast<float>(step);
  const float node_spacing = model.Spacing(model.river_level);
  const auto around = [&](int64_t x, int64_t z) {
    const auto reach = static_cast<int64_t>(kReach) * step;
    return Rect::Spanning(std::max(x * step / 2 - reach, region.rect.x),
                          std::max(z * step / 2 - reach, region.rect.z),
                          std::min(x * step / 2 + reach, region.rect.end_x() - 1),
                          std::min(z * step / 2 + reach, region.rect.end_z() - 1));
  };
  const Grid<float> wander = FillNoise(
      {.seed = model.Seed("shore"), .wavelength = 0.9 * node_spacing, .octaves = 4}, region, kRimWander);
  for (const auto& [level, nodes] : lakes) {
    Rect touched;
    for (const auto& [x, z] : nodes) {
      if (const Rect part = around(x, z); !part.empty())
        touched = touched.empty() ? part : touched.Union(part);
    }
    Grid<float> nearest(touched, kReach * kReach);
    for (const auto& [x, z] : nodes) {
      const Rect part = around(x, z);
      const auto first = static_cast<int>(part.x - x * step / 2);
      const int64_t node_row = z * step / 2;
      for (int64_t row = part.z; row < part.end_z(); ++row) {
        const float down = Square(static_cast<float>(row - node_row) * per_sample);
        float* to = &nearest.at(part.x, row);
        for (int i = 0; i < part.width; ++i)
          to[i] = Min(to[i], down + Square(static_cast<float>(first + i) * per_sample));
      }
    }
    ForEachPoint(touched, [&, level = level](int64_t x, int64_t z) {
      if (nearest.at(x, z) >= kReach * kReach) return;
      const float past_rim = std::sqrt(nearest.at(x, z)) + wander.at(x, z) - kShoreRim;
      if (past_rim < 0) water.at(x, z) = Max(water.at(x, z), level);
      // The crest is wide enough outside to hold the first dry sample, and falls away ever faster.
      const float off_crest = Max(-past_rim, Max(past_rim - 1.5f * per_sample, 0));
      const float fall = node_spacing * off_crest * (0.04f + 0.6f * off_crest + 3 * off_crest * off_crest);
      // Between the nodes of one lake there must be no rim at all.
      const float open_water = 1e5f * Square(Max(-past_rim - 0.15f, 0));
      const float ashore = Max(std::sqrt(nearest.at(x, z)) - kSurelyWet, 0);
      const float bed = level - 2 * kShoreFreeboard + node_spacing * ashore * (0.1f + 6 * ashore);
      if (step == 1) return;
      float& height = heights.at(x, z);
      if (beds == Beds::kCut) height = Min(height, bed);
      height = Max(height, level + kShoreFreeboard - fall - open_water);
    });
  }
}

}  // namespace terrane
