// The ground that a window starts from: the base at the top of the pyramid, and below that the level above
// plus whatever the base holds that the level above was too coarse to show.
#include <array>

#include "core/base/random.h"
#include "core/erosion/pyramid.h"
#include "core/erosion/rivers/lake_shores.h"
#include "core/erosion/rivers/river_curves.h"
#include "core/erosion/sample_loops.h"
#include "core/erosion/window/cirques.h"
#include "core/erosion/window/doubling.h"
#include "core/erosion/window/glaciers.h"
#include "core/erosion/window/knobs.h"
#include "core/erosion/window/riversides.h"
#include "core/erosion/window/shores.h"
#include "core/erosion/window/valley_floors.h"
#include "core/erosion/window/window.h"
#include "core/erosion/window/window_rules.h"
#include "core/field/filters.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// Ruggedness comes from the height above the lowest ground within this many top-level samples,
constexpr double kReliefRadius = 14;
// and is half its greatest value at this many metres.
constexpr float kHalfRuggedRelief = 1000;
constexpr float kMostRugged = 0.9f;

// Slopes settle at least this many times as steep as the base's own, so that a stamp is not worn flat.
constexpr float kRuggedPerBaseSlope = 1.15f;
// The level above is read through a warp of this many of its samples, which bends its straight links.
constexpr float kCoarseWarp = 1.15f;
constexpr float kFineWarp = 0.42f;
constexpr float kCarvedWarp = 0.4f;  // Carved valleys have this on the rivers' level, and twice it above.
constexpr double kWarpSamples = 6.7;
constexpr int kParentHalo = 4;
// Swells this many samples across, and metres high for each unit of ruggedness, make the first valleys wander
// where the base is an even slope.
constexpr double kSwellSamples = 11;
constexpr float kSwellHeight = 300;
constexpr float kFoldedSwellHeight = 450;
// New gullies start from bumps this many samples across, whose height is a share of the fall between samples:
// large on coarse levels and steep rock, and small on soil.
constexpr double kGrainSamples = 2.7;
constexpr float kRoughGrain = 0.33f;
constexpr float kSmoothGrain = 0.11f;

using Quad = std::array<float, 4>;

// North-west, north-east, south-west and south-east.
void ReadQuad(const float* corner, ptrdiff_t down, float* quad) {
  std::copy_n(corner, 2, quad);
  std::copy_n(corner + down, 2, quad + 2);
}

// Samples are read from the level above in runs, so that only the reading itself is done one at a time.
constexpr size_t kRun = 256;
struct Run {
  int corner[kRun];  // Indices into the level above.
  int nearest[kRun];
  float u[kRun];
  float v[kRun];
  float along[4][kRun];
  float columns[kRun][4];
  float heights[kRun][4];
  float rugged[kRun][4];
  float sediment[kRun][4];
  float flow[kRun];
};

// Where `count` samples of one row of `fine`, from its sample `start` on, fall in `above` once they are
// warped.
void Locate(const Rect& fine, const Rect& above, size_t start, size_t count, const float* warp_x,
            const float* warp_z, Run& run) {
  // In halves of the samples above, from their corner.
  const int first_x = static_cast<int>(fine.x - 2 * above.x) + static_cast<int>(start % fine.width);
  const int z = static_cast<int>(fine.z - 2 * above.z) + static_cast<int>(start / fine.width);
  for (int i = 0; i < static_cast<int>(count); ++i) {
    const int x = first_x + i;
    // Adding 2 makes truncation round down.
    const float warped_x = 0.5f * static_cast<float>(x & 1) + warp_x[i] + 2;
    const float warped_z = 0.5f * static_cast<float>(z & 1) + warp_z[i] + 2;
    const int whole_x = static_cast<int>(warped_x);
    const int whole_z = static_cast<int>(warped_z);
    run.u[i] = warped_x - static_cast<float>(whole_x);
    run.v[i] = warped_z - static_cast<float>(whole_z);
    run.corner[i] = ((z >> 1) + whole_z - 2) * above.width + (x >> 1) + whole_x - 2;
    run.nearest[i] = run.corner[i] + (run.u[i] > 0.5f ? 1 : 0) + (run.v[i] > 0.5f ? above.width : 0);
    const Quad along = CatmullRomWeights(run.v[i]);
    for (int k = 0; k < 4; ++k) run.along[k][i] = along[k];
  }
}

void StartFromBase(const ErosionModel& model, Window& window, StepContext& context) {
  const Region& region = window.region;
  // Above the top of the pyramid the same metres are fewer samples.
  const double radius = std::max(kReliefRadius * model.Spacing(model.top_level), 1.5 * region.spacing());
  const Grid<float> around =
      model.base.evaluate(region.Grown(static_cast<int>(2 * radius / region.spacing()) + 1), context).height;
  const Grid<float> low = Blur(0.7 * radius, region, [&](const Region& blurred) {
    return Dilate(-radius, blurred, [&](const Region& searched) {
      Grid<float> land = around.Cropped(searched.rect);
      for (float& height : land) height = Max(height, model.sea_level);
      return land;
    });
  });
  window.inherited = window.height = window.base = around.Cropped(region.rect);
  window.rugged = Grid<float>(region.rect);
  for (size_t i = 0; i < low.size(); ++i) window.rugged[i] = Max(window.base[i] - low[i], 0);
  window.rugged = Softened(Softened(window.rugged));

  const Grid<float> swell = FillNoise({.seed = model.Seed("swell", region.level),
                                       .wavelength = kSwellSamples * region.spacing(),
                                       .octaves = 3,
                                       .persistence = 0.6},
                                      region);
  const float swell_height =
      model.passes.geology ? Lerp(kFoldedSwellHeight, kSwellHeight, Plateaus(model)) : kSwellHeight;
  for (size_t i = 0; i < low.size(); ++i) {
    const float relief = window.rugged[i];
    window.rugged[i] = kLeastRugged + kMostRugged * relief / (relief + kHalfRuggedRelief * model.unit);
    window.height[i] += swell_height * model.unit * window.rugged[i] * swell[i];
  }
  window.sediment = window.area = Grid<float>(region.rect, 0.0f);
}

// Writes a run to the window from its sample `start` on. Gentle ground has `least_grain`.
void Refine(const Run& run, size_t count, float spacing, float least_grain, const float* grain,
            const float* plain_base, size_t start, Window& window) {
  const float* base = &window.base[start];
  float* heights = &window.height[start];
  float* inherited = &window.inherited[start];
  float* rugged = &window.rugged[start];
  float* sediment = &window.sediment[start];
  float* area = &window.area[start];
  TERRANE_INDEPENDENT_LOOP
  for (size_t i = 0; i < count; ++i) {
    const float u = run.u[i];
    const float v = run.v[i];
    const auto bilinear = [u, v](const float* at) {
      return Lerp(Lerp(at[0], at[1], u), Lerp(at[2], at[3], u), v);
    };
    const Quad across = CatmullRomWeights(u);
    const float* columns = run.columns[i];
    const float* at = run.heights[i];
    float height =
        (across[0] * columns[0] + across[1] * columns[1]) + (across[2] * columns[2] + across[3] * columns[3]);
    const float loose = bilinear(run.sediment[i]);
    const float slope =
        Min(1.2f, Length(Lerp(at[1] - at[0], at[3] - at[2], v), Lerp(at[2] - at[0], at[3] - at[1], u)) /
                      (2 * spacing));
    const float roughness = Lerp(least_grain, kRoughGrain, SmoothStep(0.5f, 1, slope));
    height += spacing * (slope + 0.004f) * roughness * grain[i] * (1 - loose);
    // Never dig below the valley floor above: each window would drain such a pit differently.
    height = Max(height, Min(Min(at[0], at[1]), Min(at[2], at[3])));
    const float base_detail = base[i] - plain_base[i];
    heights[i] = height + base_detail;
    inherited[i] += base_detail;
    rugged[i] = bilinear(run.rugged[i]);
    sediment[i] = loose;
    area[i] = AreaOf(run.flow[i]);
  }
}

Region Above(const Region& region) { return region.Coarsened(region.level + 1).Grown(kParentHalo); }

void StartFromParent(const ErosionPtr& model, LandReader& parent, Window& window, StepContext& context) {
  const Region& region = window.region;
  Grid<float> heights = parent.Read(kChange);
  if (context.stopped()) return;
  const Grid<float> rugged = parent.Read(kRugged);
  const Grid<float> flow = parent.Read(kFlow);
  const Grid<float> sediment = parent.Read(kSediment);
  const Grid<float> base_above = model->base.evaluate(Above(region), context).height;
  window.base = model->base.evaluate(region, context).height;
  if (context.stopped()) return;
  for (size_t i = 0; i < heights.size(); ++i) heights[i] += base_above[i];

  const Grid<float> plain_base = Doubled(base_above, region.rect);
  window.inherited = Doubled(heights, region.rect);

  const bool is_carved = model->passes.carved_valleys;
  if (is_carved && region.level < model->river_level) {
    window.height = DoubledWithoutDips(heights, region.rect);
    window.rugged = DoubledWithoutDips(rugged, region.rect);
    window.sediment = DoubledWithoutDips(sediment, region.rect);
    window.area = Repeated(flow, region.rect);
    ForEachIndex(region.rect, [&](size_t i) {
      const float base_detail = window.base[i] - plain_base[i];
      window.height[i] += base_detail;
      window.inherited[i] += base_detail;
      window.sediment[i] = Min(window.sediment[i], 1);
      window.area[i] = AreaOf(window.area[i]);
    });
    return;
  }
  const float warp = is_carved ? kCarvedWarp * static_cast<float>(region.level - model->river_level + 1)
                     : region.level >= model->river_level ? kCoarseWarp
                                                          : kFineWarp;
  const Grid<float> warp_x = Grain(model->Seed("warp x", region.level), region, kWarpSamples, warp);
  const Grid<float> warp_z = Grain(model->Seed("warp z", region.level), region, kWarpSamples, warp);
  const Grid<float> grain = is_carved ? Grid<float>(region.rect, 0.0f)
                                      : Grain(model->Seed("grain", region.level), region, kGrainSamples);
  for (Grid<float>* grid : {&window.height, &window.rugged, &window.sediment, &window.area})
    *grid = Grid<float>(region.rect);

  const auto spacing = static_cast<float>(region.spacing());
  const bool coarse = region.level >= model->river_level - 2;
  const Rect& rect = region.rect;
  const ptrdiff_t down = heights.width();
  Vectorized([&] {
    for (size_t start = 0, count = 0; start < rect.area(); start += count) {
      count = std::min(kRun, rect.width - start % rect.width);
      Run run;
      Locate(rect, heights.rect(), start, count, &warp_x[start], &warp_z[start], run);
      for (size_t i = 0; i < count; ++i) {
        const float* at = &heights[run.corner[i]];
        for (ptrdiff_t k = 0; k < 4; ++k) {
          run.columns[i][k] = (run.along[0][i] * at[k - 1 - down] + run.along[1][i] * at[k - 1]) +
                              (run.along[2][i] * at[k - 1 + down] + run.along[3][i] * at[k - 1 + 2 * down]);
        }
        ReadQuad(at, down, run.heights[i]);
        ReadQuad(&rugged[run.corner[i]], down, run.rugged[i]);
        ReadQuad(&sediment[run.corner[i]], down, run.sediment[i]);
        run.flow[i] = flow[run.nearest[i]];
      }
      Refine(run, count, spacing, coarse ? kRoughGrain : kSmoothGrain, &grain[start], &plain_base[start],
             start, window);
    }
  });
}

// What generator 1 has no channels for.
void InheritLandforms(const ErosionPtr& model, LandReader& parent, Window& window) {
  const Region& region = window.region;
  if (region.level >= model->top_level) {
    window.floor = window.height;
    window.fill = window.terraced = window.scoured = window.sea_cliff = Grid<float>(region.rect, 0.0f);
    return;
  }
  const auto inherit = [&](Channel channel, float least, float most) {
    const Grid<float> coarse = parent.Read(channel);
    if (AllEqual(coarse, 0)) return Grid<float>(region.rect, 0.0f);
    Grid<float> values = Doubled(coarse, region.rect);
    ForEachIndex(region.rect, [&, least, most](size_t i) { values[i] = Clamp(values[i], least, most); });
    return values;
  };
  window.floor = Doubled(parent.Read(kAbove), region.rect);
  ForEachIndex(region.rect, [&](size_t i) { window.floor[i] = window.inherited[i] - window.floor[i]; });
  window.fill = inherit(kFill, 0, -kNoWater);
  window.terraced = inherit(kTerraced, 0, 1);
  window.scoured = inherit(kScoured, 0, 1);
  window.sea_cliff = region.level >= SeaCliffLevel(*model) ? Grid<float>(region.rect, 1.0f)
                                                           : inherit(kSeaCliff, 0, -kNoWater);
}

}  // namespace

void MarkOutlets(Window& window) {
  const size_t count = window.outlet.size();
  const size_t width = window.outlet.width();
  Outlet* const outlets = window.outlet.data();
  const float* const heights = window.height.data();
  const float* const water = window.water.data();
  TERRANE_INDEPENDENT_LOOP
  for (size_t i = 0; i < count; ++i) outlets[i] = heights[i] <= water[i] ? kPinned : outlets[i];
  const auto on_rim = [outlets](size_t i) {
    if (outlets[i] == kErodes) outlets[i] = kRim;
  };
  for (size_t i = 0; i < width; ++i) {
    on_rim(i);
    on_rim(count - 1 - i);
  }
  for (size_t row = width; row < count; row += width) {
    on_rim(row);
    on_rim(row - 1);
  }
}

Window StartWindow(const ErosionPtr& model, const Region& region, StepContext& context) {
  Window window{region};
  const bool below_rivers = region.level < model->river_level;
  const NearRivers rivers = below_rivers ? RiversToErodeTowards(model, region, context) : NearRivers{};
  const NearLakes lakes = below_rivers ? LakesNear(model, region, context) : NearLakes{};
  LandReader parent(model, Above(region), context);
  if (region.level >= model->top_level) {
    StartFromBase(*model, window, context);
  } else {
    StartFromParent(model, parent, window, context);
  }
  if (context.stopped()) return {};
  if (model->passes.geology) window.rock = BedrockOver(*model, region, context);
  window.freedom = model->Freedom(region, context);
  ForEachIndex(region.rect, [&](size_t i) {
    window.height[i] = Lerp(window.inherited[i], window.height[i], window.freedom[i]);
  });
  if (model->passes.alluvium) InheritLandforms(model, parent, window);
  if (model->passes.geology && region.level <= model->river_level) Roughen(*model, window);
  window.cirques = CirquesNear(model, region, context);
  if (HasIce(*model, region.level)) window.ice = IceOver(*model, window, context);
  if (context.stopped()) return {};
  window.base_slope = Softened(Greatest(Gradients(window.base, static_cast<float>(region.spacing()))));
  ForEachIndex(region.rect, [&](size_t i) {
    window.rugged[i] = Max(window.rugged[i], kRuggedPerBaseSlope * window.base_slope[i]);
  });
  window.water = Grid<float>(region.rect, below_rivers ? model->sea_level : model->old_sea_level());
  window.outlet = Grid<Outlet>(region.rect, kErodes);
  CloseShores(*model, lakes, region, Beds::kCut, window.height, window.water);
  if (model->passes.river_forms) LayDeltas(*model, rivers, window);
  if (model->passes.valley_floors) LayValleyFloors(*model, rivers, window);
  if (model->passes.alluvium && below_rivers) ShapeRiversides(*model, rivers, window);
  MarkOutlets(window);
  return window;
}

}  // namespace terrane
