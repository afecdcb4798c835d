// What a window leaves behind: its landforms, and the channels that finer levels and masks read.
#include "core/erosion/close_detail.h"
#include "core/erosion/floors.h"
#include "core/erosion/sample_loops.h"
#include "core/erosion/window/alluvium.h"
#include "core/erosion/window/cirques.h"
#include "core/erosion/window/fans.h"
#include "core/erosion/window/glaciers.h"
#include "core/erosion/window/scarps.h"
#include "core/erosion/window/shores.h"
#include "core/erosion/window/trunks.h"
#include "core/erosion/window/window.h"

namespace terrane {
namespace {

// Ground turns to bare rock between these gradients.
constexpr float kSoilSlope = 0.38f;
constexpr float kRockSlope = 0.85f;

// The channels that generator 1 lacks.
void KeepLandforms(const ErosionModel& model, Window& window, const Grid<float>& allowed,
                   ChannelGrids& land) {
  land[kAbove] = Grid<float>(allowed.rect());
  ForEachIndex(allowed.rect(), [&, strength = model.strength](size_t i) {
    const float share = allowed[i] * strength;
    const float above = window.height[i] - window.floor[i];
    land[kAbove][i] = above - (window.height[i] - window.inherited[i]) * (1 - share);
    const float kept = Exposure(share) * window.freedom[i];
    window.fill[i] *= kept;
    window.sea_cliff[i] *= kept;
    const float fill = window.fill[i] + 1e-3f;
    window.sediment[i] =
        Max(window.sediment[i], SmoothStep(1.05f * fill, 0.8f * fill, above) * SmoothStep(0, 1, fill));
  });
  land[kFill] = std::move(window.fill);
  land[kTerraced] = std::move(window.terraced);
  land[kScoured] = std::move(window.scoured);
  land[kSeaCliff] = std::move(window.sea_cliff);
  land[kBedding] = std::move(window.rock.bedding);
}

// Soil is thin on knolls, on slopes, and where ice has scraped it off.
Grid<float> Stoniness(const Window& window, const ChannelGrids& land, const Grid<float>& slopes) {
  const auto spacing = static_cast<float>(window.region.spacing());
  Grid<float> stony = Softened(window.height, 4);
  ForEachIndex(stony.rect(), [&, spacing](size_t i) {
    const float knoll = Clamp((window.height[i] - stony[i]) / (0.06f * spacing), -1, 1);
    const float thin = 0.22f + 0.25f * knoll + 0.9f * Min(slopes[i], 0.7f) + 0.2f * land[kScoured][i];
    const float dry = SmoothStep(0.5f, 4, window.height[i] - Max(window.floor[i], window.water[i]));
    stony[i] = Saturate(thin * (0.35f + 0.65f * window.rock.knobs[i])) * (1 - land[kSediment][i]) * dry;
  });
  return Softened(stony);
}

}  // namespace

Land FinishWindow(const ErosionModel& model, ErodedWindow eroded, const Grid<float>& allowed,
                  const Rect& kept) {
  Window& window = eroded.window;
  if (model.passes.glaciers) CutTroughs(model, window);
  CutCirques(model, window);
  if (model.passes.far_outlets) GradeTrunks(model, window);
  if (model.passes.alluvium) BuryValleys(model, window);
  if (model.passes.geology) RaiseScarps(model, window);
  if (model.passes.glaciers) HeapMoraines(model, window);
  if (model.passes.alluvium) SpreadValleyFans(model, window);
  DepositFans(model, window);
  if (model.passes.coasts) ShapeCoast(model, window);
  const auto spacing = static_cast<float>(window.region.spacing());
  const Rect& rect = window.region.rect;
  ChannelGrids land;
  Grid<float> shown = window.height;
  if (model.passes.alluvium) {
    KeepLandforms(model, window, allowed, land);
    LevelFloors(model, window.region, land[kAbove], land[kFill], land[kTerraced], shown);
  }
  const Grid<float> slopes = Softened(Gradients(shown, spacing));
  const Grid<float> around = Softened(window.height);
  const Grid<float> steep_nearby = Softened(Greatest(Greatest(slopes)));
  for (Grid<float>& channel : std::span(land).first(kAbove)) channel = Grid<float>(rect);
  const float strength = model.strength;
  Vectorized([&, spacing, strength] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0, count = rect.area(); i < count; ++i) {
      const float inherited = window.inherited[i] - window.base[i];
      land[kChange][i] =
          inherited * Exposure(allowed[i]) + (window.height[i] - window.inherited[i]) * allowed[i] * strength;
      land[kRugged][i] = window.rugged[i];
      const float flow = Min(FlowOf(window.area[i]), 1);
      land[kFlow][i] = flow;
      land[kWetness][i] = Saturate(2.1f * flow - 0.1f) * Lerp(1, 0.3f, SmoothStep(0.02f, 0.6f, slopes[i])) +
                          0.35f * window.sediment[i] * SmoothStep(0.2f, 0, slopes[i]);
      // Scree gathers in hollows under ground that is too steep to hold it.
      const float hollow = SmoothStep(0, 0.04f * spacing, around[i] - window.height[i]);
      const float scree =
          0.8f * hollow * SmoothStep(0.65f, 1, steep_nearby[i]) * SmoothStep(0.95f, 0.7f, slopes[i]);
      const float sediment = window.sediment[i] * SmoothStep(0.75f, 0.45f, slopes[i]);
      land[kSediment][i] = Max(sediment, spacing < kMostFanSpacing ? scree : 0);
      const float erodes = window.outlet[i] == kPinned ? 0 : 1;
      land[kRock][i] = erodes * SmoothStep(kSoilSlope, kRockSlope, slopes[i]) * (1 - sediment);
    }
  });
  const bool is_finest = window.region.level == model.finest_level;
  if (model.passes.outcrops && (is_finest || spacing < kMostOutcropSpacing))
    land[kStony] = Stoniness(window, land, slopes);
  land[kWetness] = Softened(land[kWetness]);
  land[kRock] = Softened(land[kRock]);
  // Only finer windows and the rivers read these two.
  if (is_finest && model.finest_level < model.river_level) {
    land[kRugged] = {};
    land[kScoured] = {};
  }
  return StoreLand(land, kept, model.passes.alluvium);
}

}  // namespace terrane
