// One window of the pyramid: a small landscape-evolution run that sees nothing but the level above.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/erosion/erosion_model.h"
#include "core/erosion/geology.h"
#include "core/erosion/land.h"
#include "core/tile/grid.h"
#include "core/tile/region.h"

namespace terrane {

// Square metres on a nearly logarithmic scale: 0 at 10 and 1 at 10^9. A float's bits are nearly its
// logarithm.
inline constexpr int32_t kNoFlowBits = std::bit_cast<int32_t>(10.0f);
inline constexpr auto kFlowBits = static_cast<float>(std::bit_cast<int32_t>(1e9f) - kNoFlowBits);
constexpr float FlowOf(float area) {
  return static_cast<float>(std::bit_cast<int32_t>(Max(area, 10)) - kNoFlowBits) * (1 / kFlowBits);
}
constexpr float AreaOf(float flow) {
  return std::bit_cast<float>(kNoFlowBits + static_cast<int32_t>(flow * kFlowBits));
}

// Even a plain has this much.
inline constexpr float kLeastRugged = 0.022f;

enum Outlet : uint8_t {
  kErodes,
  kPinned,  // Water, and the floors of valleys with rivers.
  kRim,     // May be cut, or it would dam the valleys that leave.
};

struct Cirque {
  Point at;
  float radius = 0;
  float floor = 0;     // Its height at the middle.
  float uphill_x = 0;  // One metre towards its headwall.
  float uphill_z = 0;
};

// The ground that is being eroded. Heights are metres, and slopes are rise over run.
struct Window {
  Region region;
  Grid<float> base;        // The heights that the layers before erosion give.
  Grid<float> base_slope;  // The steepest of the base nearby.
  Grid<float> freedom;     // 0 where the base was eroded at this level already, as real ground is.
  Grid<float> inherited;   // The heights with the erosion of the levels above and none of this one's.
  Grid<float> height;
  Grid<float> rugged;  // As kRugged.
  Grid<float> sediment;
  Grid<float> area;   // Square metres drained: at first as the level above has it.
  Grid<float> water;  // The level of the sea or lake there. Nothing is cut below it.
  Grid<Outlet> outlet;

  // These are empty in generator 1.
  Bedrock rock;
  Grid<float> floor;  // The height that kAbove is measured from.
  Grid<float> fill;   // These four are as the channels.
  Grid<float> terraced;
  Grid<float> scoured;
  Grid<float> sea_cliff;
  Grid<float> ice;  // Scales how deep glaciers cut. Also empty on the levels that they do not cut.
  std::vector<Cirque> cirques;

  // The level whose rules it erodes by. Only a window of nodes (valley_lines.h) has other samples than that
  // level's.
  int level = region.level;
};

struct ErodedWindow {
  Window window;
  // Empty if nothing could erode. Otherwise the sample that each drains to, or their count for none.
  std::vector<uint16_t> receivers;
};

// All that ErodeWindow reads, with each grid as `read` gives it for `region`. The caller marks its rim.
template <class Read>
Window Resampled(const Window& window, const Region& region, Read read) {
  Window result{.region = region,
                .base = read(window.base),
                .base_slope = read(window.base_slope),
                .freedom = read(window.freedom),
                .inherited = read(window.inherited),
                .height = read(window.height),
                .rugged = read(window.rugged),
                .sediment = read(window.sediment),
                .area = read(window.area),
                .water = read(window.water),
                .outlet = read(window.outlet),
                .rock = {read(window.rock.toughness), read(window.rock.hillslope)},
                .scoured = read(window.scoured)};
  for (Outlet& outlet : result.outlet) outlet = outlet == kRim ? kErodes : outlet;
  return result;
}

// The three stages. Each takes what the one before gives, which fixes their order.
// The first gives an empty window if the context is stopped.
Window StartWindow(const ErosionPtr& model, const Region& region, StepContext& context);
ErodedWindow ErodeWindow(const ErosionModel& model, Window window);
Land FinishWindow(const ErosionModel& model, ErodedWindow eroded, const Grid<float>& allowed,
                  const Rect& kept);

constexpr std::array<float, 4> CatmullRomWeights(float t) {
  const float u = 1 - t;
  return {-0.5f * t * u * u, 1 + t * t * (1.5f * t - 2.5f), 1 + u * u * (1.5f * u - 2.5f), -0.5f * t * t * u};
}

// Cuts a way out of every hollow, which falls by at least this gradient.
void BreachDams(const ErosionModel& model, float gradient, Window& window);

// Pins what is under water, and marks the rest of the edge as rim.
void MarkOutlets(Window& window);

// Rise over run. The edge repeats the samples inside it.
Grid<float> Gradients(const Grid<float>& heights, float spacing);
// A 3 x 3 binomial blur, and the greatest and least of each 3 x 3. All leave the edge as it is.
Grid<float> Softened(const Grid<float>& values);
Grid<float> Softened(Grid<float> values, int passes);
Grid<float> Greatest(const Grid<float>& values);
Grid<float> Least(const Grid<float>& values);

}  // namespace terrane
