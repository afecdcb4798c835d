#include "core/erosion/window/carving.h"

#include <utility>

#include "core/erosion/sample_loops.h"
#include "core/erosion/window/climb.h"
#include "core/erosion/window/doubling.h"
#include "core/erosion/window/valley_lines.h"
#include "core/erosion/window/window_rules.h"

namespace terrane {
namespace {

// In samples from a line: its bed is round, its water counts as draining through, and its sides are drawn.
constexpr float kBedRadius = 0.35f;
constexpr float kDrainRadius = 0.62f;
constexpr float kDrawnRadius = 1.3f;
// Off the lines, no sample drains more than this many.
constexpr float kMostHillsideSamples = 3;
// The rivers' level gives back this share of what it takes, and each finer one so much more. All of it would
// flatten the valleys that only coarse levels cut. A valley that drains this many samples gets half as much.
constexpr float kCoarseBulk = 0.45f;
constexpr float kBulkPerLevel = 0.18f;
constexpr float kOpenSamples = 500;
constexpr int kBulkPasses = 5;
// In samples: the most that a pit is filled.
constexpr float kMostSilt = 3;
// Soil creeps off the brows of gentle ground: off new ones by the first share, and off all by the second.
constexpr float kBrowCreep = 0.5f;
constexpr float kHillCreep = 0.7f;

// Lowers `heights` close to each line, and raises `areas` on it.
void DrawLines(const std::vector<ValleyLine>& lines, const Grid<float>& rises, Grid<float>& heights,
               Grid<float>& areas) {
  constexpr int kSpan = 8;
  Vectorized([&, side = heights.width()] {
    for (const ValleyLine& line : lines) {
      const ValleyPoint from = line.from;
      const float drained = line.area;
      const float run_x = line.to.x - from.x;
      const float run_z = line.to.z - from.z;
      const float climb = line.to.height - from.height;
      const float inverse = 1 / (run_x * run_x + run_z * run_z + 1e-6f);
      const int left = std::clamp(static_cast<int>(from.x + 0.5f * run_x) - 3, 0, side - kSpan);
      const int first = std::max(static_cast<int>(from.z + Min(run_z, 0) - 0.3f), 0);
      const int last = std::min(static_cast<int>(from.z + Max(run_z, 0) + 1.3f), side - 1);
      // The steeper the line, the less of a side's gradient is left to climb away from it.
      const float rise =
          Square(rises[static_cast<int>(Max(from.z, 0)) * side + static_cast<int>(Max(from.x, 0))]);
      const float across_rise = std::sqrt(Max(rise - climb * climb * inverse, 0.1f * rise));
      for (int z = first; z <= last; ++z) {
        float* __restrict height = &heights[z * side + left];
        float* __restrict area = &areas[z * side + left];
        const float down = static_cast<float>(z) - from.z;
#pragma GCC unroll 1
        for (int x = 0; x < kSpan; ++x) {
          const float across = static_cast<float>(left + x) - from.x;
          const float along = Saturate((across * run_x + down * run_z) * inverse);
          const float out = Square(across - along * run_x) + Square(down - along * run_z);
          const float drawn =
              from.height + along * climb + across_rise * (std::sqrt(out + Square(kBedRadius)) - kBedRadius);
          height[x] = Min(height[x], out < Square(kDrawnRadius) ? drawn : -kNoWater);
          area[x] = Max(area[x], out < Square(kDrainRadius) ? drained : 0);
        }
      }
    }
  });
}

// What each sample drains if no line passes it. Water keeps the area that it had.
Grid<float> HillsideAreas(const Window& window, const Grid<float>& node_areas) {
  Grid<float> areas = Repeated(node_areas, window.region.rect);
  const float most = kMostHillsideSamples * Square(static_cast<float>(window.region.spacing()));
  ForEachIndex(areas.rect(), [&, most](size_t i) {
    const bool carries =
        (window.outlet[i] == kPinned) & ((window.height[i] > window.water[i]) | (window.scoured[i] > 0));
    areas[i] = Max(window.area[i] * (carries ? 1.0f : 0.0f), Min(0.25f * areas[i], most));
  });
  return areas;
}

// Gives back what the ground has lost on average, so that one LOD lies close to the next.
void KeepBulk(const ErosionModel& model, const Window& window, Grid<float>& carved) {
  if (window.level > model.river_level) return;
  const Rect& rect = window.region.rect;
  const float share =
      Min(kCoarseBulk + kBulkPerLevel * static_cast<float>(model.river_level - window.level), 1) *
      (1 - Plateaus(model));
  const float open_area = kOpenSamples * Square(static_cast<float>(window.region.spacing()));
  const Grid<float> lost =
      Softened(Tabulated(rect, [&](size_t i) { return Max(window.height[i], window.water[i]) - carved[i]; }),
               kBulkPasses);
  const Grid<float> drained = Softened(Greatest(window.area), 2);
  ForEachIndex(rect, [&, share, open_area](size_t i) {
    carved[i] += share * lost[i] * (1 - window.sediment[i]) / (1 + drained[i] / open_area);
  });
}

}  // namespace

ErodedWindow CarveValleys(const ErosionModel& model, Window window) {
  if (std::ranges::find(window.outlet, kErodes) == window.outlet.end()) return {std::move(window)};
  const Rect rect = window.region.rect;
  const Grid<float> gradients = Gradients(window.height, static_cast<float>(window.region.spacing()));
  const Grid<float> slopes = Softened(gradients);
  Hillsides sides = HillsidesOf(model, window, gradients, slopes);
  const Valleys valleys = FindValleys(model, window, slopes, sides);
  if (valleys.areas.empty()) return {std::move(window)};

  Grid<float> carved = std::move(sides.ceiling);
  window.area = HillsideAreas(window, valleys.areas);
  DrawLines(valleys.lines, sides.rise, carved, window.area);
  Climb(sides.rise, carved);

  KeepBulk(model, window, carved);

  const Grid<float> change =
      Tabulated(rect, [&](size_t i) { return carved[i] - Max(window.height[i], window.water[i]); });
  const Grid<float> soft_change = Softened(change);
  const Grid<float> soft = Softened(carved, 2);
  // Once rivers are routed, nothing sinks below them. Until then, the pits that the nodes filled stay full.
  const bool has_rivers = window.level < model.river_level;
  const Grid<float>& floors = has_rivers ? window.floor : valleys.silt;
  const float most_fill = has_rivers ? 0 : kMostSilt * static_cast<float>(window.region.spacing());
  const float hill_creep = kHillCreep * (0.4f + 1.7f * model.rounding) * (1 - Plateaus(model));
  ForEachIndex(rect, [&, most_fill, hill_creep](size_t i) {
    const float height = window.height[i];
    const float rugged = window.rugged[i];
    const float brow = kBrowCreep * SmoothStep(0.6f, 0.2f, rugged) * Min(soft_change[i] - change[i], 0);
    const float hill =
        Min(hill_creep * SmoothStep(0.5f, 0.15f, rugged) * sides.depth[i], 1) * Min(soft[i] - carved[i], 0);
    const float least = Max(Min(floors[i] - height, most_fill), Min(window.water[i] + 0.01f - height, 0));
    const float moved = Max((change[i] + brow + hill) * Lerp(0.15f, 1, sides.loose[i]), least);
    window.height[i] = height + moved * window.freedom[i] * (window.outlet[i] == kPinned ? 0.0f : 1.0f);
  });
  return {std::move(window)};
}

}  // namespace terrane
