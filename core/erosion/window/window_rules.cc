#include "core/erosion/window/window_rules.h"

#include <algorithm>

#include "core/erosion/sample_loops.h"

namespace terrane {
namespace {

// Hardness varies, by the share that is its contrast, in broad beds and in veins a few samples across.
// Lengths are metres at the tuned scale (ErosionModel::unit).
constexpr float kBedLength = 1700;
constexpr float kBedContrast = 0.25f;
constexpr float kVeinSamples = 4.3f;
constexpr float kVeinContrast = 0.22f;
constexpr float kLeastPatternSamples = 3;

// Soil lies in patches on ground less rugged than a limit, which runs between these as `rounding` rises.
constexpr float kLeastSoilLimit = 0.15f;
constexpr float kMostSoilLimit = 0.9f;
constexpr float kFullSoilShare = 0.1f;  // Below this share of the limit, soil covers everything.
constexpr float kSoilPatchLength = 900;
constexpr float kSoilPatchContrast = 0.35f;
// Soil creeps freely, fills larger gullies than bare ground does, and resists the pull. So does sediment.
constexpr float kSoilCreep = 0.8f;
constexpr float kBareCreepCells = 6;
constexpr float kSoilCreepCells = 46;
constexpr float kSoilResistance = 0.75f;
constexpr float kSedimentResistance = 0.9f;

// With geology, veins have this contrast, and bare rock creeps this share as much.
constexpr float kRockVeins = 0.25f;
constexpr float kBareCreep = 0.7f;
// Soil covers at most this share of a hillslope, and half that of one this many cells in area.
constexpr float kCreepShare = 0.15f;
constexpr float kCreepCells = 6;
// However long its hillslopes are, rock has rills that drain this many cells for each metre of them.
constexpr float kRillCellsPerMetre = 0.12f;
constexpr float kMostGullyCells = 120;
constexpr float kScouredResistance = 0.3f;
// With geology, coarse levels may cut this many times deeper, and nodes between plateaus this share as deep.
constexpr float kCoarseCut = 1.5f;
constexpr float kPlateauNodeCut = 0.4f;

// A summit of the base is held if the slope beside it is above the first, and fully above the second.
constexpr float kBluntSummit = 0.07f;
constexpr float kSharpSummit = 0.19f;
constexpr int kSummitSamples = 4;  // How far around it the ground is held too.
// Each level may steepen a held summit, but from no more than this slope, or it would become a needle.
constexpr float kSteepestHeld = 0.6f;
// The top level has few samples to a landform, so it also holds flanks, between these slopes.
constexpr float kGentleFlank = 0.15f;
constexpr float kSteepFlank = 0.4f;
// As kFreeBaseSlope, for held ground and for all at the top level.
constexpr float kHeldBaseSlope = 1.8f;
// Held ground may sink this share as far as free ground.
constexpr float kHeldShare = 0.2f;
// The ceiling is at least this share of the way from the base to the highest base beside it.
constexpr float kTowardsHighest = 0.3f;

// How hard a level works. Coarse levels settle the valleys; fine ones only cut gullies into their sides.
struct Effort {
  int rounds;
  float pull;  // This and `creep` are as in Rules, for bare ground.
  float creep;
  bool soil = false;  // Whether soil softens gentle ground.
};

Effort EffortAt(const ErosionModel& model, int level) {
  const bool coarse = level >= model.river_level - 2 && level > model.finest_level + 1;
  if (level >= model.top_level) return {.rounds = 15, .pull = 0.85f, .creep = 0.05f};
  if (level >= model.river_level) return {.rounds = 7, .pull = 0.55f, .creep = 0.05f};
  if (coarse) return {.rounds = 6, .pull = 0.5f, .creep = 0.22f};
  if (level > model.finest_level) return {.rounds = 4, .pull = 0.36f, .creep = 0.16f, .soil = true};
  return {.rounds = 3, .pull = 0.42f, .creep = 0.2f, .soil = true};
}

// How far one level may move the ground, in its own sample spacings.
struct Allowance {
  float rise = 0.45f;         // A crest may rise by this much for each unit of made-up ruggedness,
  float sink;                 // or sink by this much.
  float cut;                  // A large valley may be cut this much further.
  float rugged_notch = 0;     // Its notch is this deep for each unit of ruggedness,
  float slope_notch = 0.75f;  // or of slope if that is deeper.
};
constexpr Allowance kAtTop{.sink = 0.25f, .cut = 2.1f, .rugged_notch = 0.7f};
constexpr Allowance kBelowTop{.sink = 0.04f, .cut = 1.35f};

// How readily each cell moves, from its rock, soil and sediment.
void SetMaterials(const ErosionModel& model, const Window& window, const Effort& effort, Rules& rules) {
  const Region& region = window.region;
  const auto samples = [&](float metres) {
    return std::max(kLeastPatternSamples, metres * model.unit / static_cast<float>(region.spacing()));
  };
  const Grid<float> beds = Grain(model.Seed("beds"), region, samples(kBedLength), kBedContrast);
  const Grid<float> veins = Grain(model.Seed("veins", region.level), region, kVeinSamples, kVeinContrast);
  const Grid<float> patches =
      Grain(model.Seed("soil"), region, samples(kSoilPatchLength), kSoilPatchContrast);
  const float soil_limit = Lerp(kLeastSoilLimit, kMostSoilLimit, model.rounding);
  const float soil_share = effort.soil ? 1 : 0;
  Vectorized([&, steepness = model.steepness, effort, soil_limit, soil_share] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0, count = region.rect.area(); i < count; ++i) {
      const float sediment = window.sediment[i];
      const float soil =
          Max(soil_share * SmoothStep(soil_limit, kFullSoilShare * soil_limit, window.rugged[i] + patches[i]),
              sediment);
      const float moves = window.outlet[i] == kErodes ? 1 : 0;
      rules.hardness[i] = steepness * (1 + beds[i] + veins[i]);
      rules.pull[i] =
          moves * effort.pull * (1 - kSoilResistance * soil) * (1 - kSedimentResistance * sediment);
      rules.creep[i] = moves * Lerp(effort.creep, kSoilCreep, soil);
      rules.creep_cells[i] = Lerp(kBareCreepCells, kSoilCreepCells, soil);
    }
  });
}

// Gullies begin only a hillslope's length from the crests, and above them the ground creeps into a curve.
void SetBedrock(const ErosionModel& model, const Window& window, const Effort& effort, Rules& rules) {
  const auto spacing = static_cast<float>(window.region.spacing());
  const Grid<float> veins = Grain(model.Seed("veins", window.level), window.region, kVeinSamples, kRockVeins);
  rules.gully_cells = Grid<float>(window.region.rect);
  Vectorized([&, steepness = model.steepness, effort, spacing] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0, count = veins.size(); i < count; ++i) {
      const float sediment = window.sediment[i];
      const float scoured = window.scoured[i];
      // Hillslopes are longest in middling country.
      const float length = Max(Min(1.3f - window.rugged[i], 0.3f + 2 * window.rugged[i]), 0.25f);
      const float cells = Square(window.rock.hillslope[i] * length / spacing);
      const float soil = Max(
          kCreepShare * cells / (cells + kCreepCells) * Saturate(1.4f - 1.6f * window.rugged[i]), sediment);
      const float moves = window.outlet[i] == kErodes ? 1 : 0;
      rules.hardness[i] = steepness * (window.rock.toughness[i] + veins[i]);
      rules.pull[i] =
          moves * effort.pull * (1 - kSedimentResistance * sediment) * (1 - kScouredResistance * scoured);
      rules.creep[i] = moves * Lerp(kBareCreep * effort.creep, kSoilCreep, soil) * (1 - 0.8f * scoured);
      rules.creep_cells[i] = Clamp(0.5f * cells, kBareCreepCells, kSoilCreepCells);
      rules.gully_cells[i] =
          Min(0.4f * cells, Min(kMostGullyCells, kRillCellsPerMetre * window.rock.hillslope[i]));
    }
  });
}

// How far each cell may move. Made-up relief may grow and sink freely, while held ground stays put.
void SetLimits(const ErosionModel& model, const Window& window, Rules& rules) {
  const auto spacing = static_cast<float>(window.region.spacing());
  const bool top = window.level >= model.top_level;
  Allowance allowed = top ? kAtTop : kBelowTop;
  allowed.rise *= 1 - Plateaus(model);
  allowed.rugged_notch *= 1 - Plateaus(model);
  allowed.cut *= model.incision;
  if (window.level != window.region.level) allowed.cut *= Lerp(1, kPlateauNodeCut, Plateaus(model));
  if (model.passes.carved_valleys && window.level > model.river_level)
    allowed.cut *= Lerp(kCoarseCut, 1, Plateaus(model));
  const float hold_flanks = top ? 1 : 0;
  const Grid<float> near_summits = NearSummits(window.base, window.base_slope);
  const Grid<float> highest_base = Greatest(window.base);
  const Grid<float> highest = Greatest(Greatest(window.inherited));
  const Grid<float> slopes = Gradients(window.inherited, spacing);
  const Grid<float> steepest = Greatest(slopes);
  Vectorized([&, spacing, allowed, hold_flanks] {
    TERRANE_INDEPENDENT_LOOP
    for (size_t i = 0, count = slopes.size(); i < count; ++i) {
      const float rugged = window.rugged[i];
      const float inherited = window.inherited[i];
      const float base_slope = window.base_slope[i];
      // 0 for free ground, and 1 for ground that is fully held.
      const float hold =
          Max(near_summits[i], hold_flanks * SmoothStep(kGentleFlank, kSteepFlank, base_slope));
      const float made_up =
          Max(rugged - Lerp(kFreeBaseSlope, kHeldBaseSlope, Max(hold, hold_flanks)) * base_slope, 0);
      const float sink_share = Lerp(1, kHeldShare, hold);
      // Free ground is measured from where StartWindow warped and roughened it to, and held ground is not.
      const float anchor = Lerp(window.height[i], inherited, hold);
      rules.ceiling[i] = Max(Lerp(window.base[i], highest_base[i], kTowardsHighest),
                             anchor + spacing * allowed.rise * made_up);
      rules.notch[i] =
          spacing * Max(allowed.slope_notch * Min(slopes[i], rugged), allowed.rugged_notch * rugged);
      rules.crest_floor[i] =
          Min(anchor, inherited) - sink_share * (highest[i] - inherited) - spacing * allowed.sink * made_up;
      rules.deepest_cut[i] = spacing * allowed.cut * sink_share;
      rules.held_slope[i] = Min(steepest[i], Max(kSteepestHeld, base_slope)) * hold;
    }
  });
}

// Water comes in just inside the rim, on two rings so that no diagonal link slips between.
Grid<float> Inflow(const Window& window) {
  Grid<float> inflow(window.region.rect, 0.0f);
  const float cell_area = Square(static_cast<float>(window.region.spacing()));
  const Rect ring = inflow.rect().Grown(-2);
  for (const Rect& side :
       {Rect{ring.x, ring.z, ring.width, 2}, Rect{ring.x, ring.end_z() - 2, ring.width, 2},
        Rect{ring.x, ring.z, 2, ring.height}, Rect{ring.end_x() - 2, ring.z, 2, ring.height}}) {
    ForEachPoint(side, [&](int64_t x, int64_t z) { inflow.at(x, z) = window.area.at(x, z) / cell_area; });
  }
  return inflow;
}

}  // namespace

Grid<float> NearSummits(const Grid<float>& base, const Grid<float>& slopes) {
  Grid<float> summits(base.rect(), 0.0f);
  const Grid<float> highest = Greatest(Greatest(base));
  const Rect inside = base.rect().Grown(-2);
  for (int64_t z = inside.z; z < inside.end_z(); ++z) {
    const size_t start = base.IndexOf(inside.x, z);
    ForEachIndex(start, start + inside.width, [&](size_t i) {
      summits[i] = SmoothStep(kBluntSummit, kSharpSummit, slopes[i]) * (highest[i] == base[i] ? 1.0f : 0.0f);
    });
  }
  if (AllEqual(summits, 0)) return summits;
  for (int pass = 0; pass < kSummitSamples; ++pass) summits = Greatest(summits);
  return Softened(Softened(summits));
}

Rules MakeRules(const ErosionModel& model, const Window& window) {
  const Effort effort = EffortAt(model, window.level);
  Rules rules{.rounds = effort.rounds, .start = window.height, .inflow = Inflow(window)};
  for (Grid<float>* grid : {&rules.hardness, &rules.pull, &rules.creep, &rules.creep_cells, &rules.ceiling,
                            &rules.notch, &rules.crest_floor, &rules.deepest_cut, &rules.held_slope}) {
    *grid = Grid<float>(window.region.rect);
  }
  (model.passes.geology ? SetBedrock : SetMaterials)(model, window, effort, rules);
  SetLimits(model, window, rules);
  return rules;
}

}  // namespace terrane
