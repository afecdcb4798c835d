// Stream-power erosion within a window; window_rules.h gives the law and the terms. Each round routes the
// water, then moves every cell, from the outlets up. Staying above the receiver makes no pits.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/erosion/sample_loops.h"
#include "core/erosion/window/flow_tree.h"
#include "core/erosion/window/window_rules.h"

namespace terrane {
namespace {

// The slope law, in metres at the tuned scale. A slope halves once it drains the square of the first length;
// rivers flatten further past the square of the second, sooner on plains than in mountains.
constexpr float kHillslopeLength = 1500;
constexpr float kChannelLength = 620;
constexpr float kLeastGrade = 4e-4f;
// No level raises a cell by more than this share of one step up that slope.
constexpr float kMostRise = 0.8f;
// To keep a summit, a slope may be this many times steeper than it would settle to.
constexpr float kMostCrestSteepening = 1.5f;
// Where rivers silt a basin up past its ceiling, the ground between them keeps this share of its slope.
constexpr float kSiltedRelief = 0.3f;
// Below the rivers' level, a pit is breached if it is shallower than this many spacings, plus as many again
// as this share of the made-up ruggedness.
constexpr float kShallowPit = 0.15f;
constexpr float kRuggedPit = 0.8f;

// Ground whose base is steeper than these gradients gets back this share of what it loses on average.
constexpr float kRebound = 0.8f;
constexpr float kGentleBase = 0.12f;
constexpr float kSteepBase = 0.35f;

// Fitting the crests stops this many rounds before the end, for the ground to settle within its limits.
constexpr int kSettlingRounds = 3;
// It needs to see where they would go if nothing held them, so it lifts the ceiling by this many spacings and
// lowers the floor by this share of the deepest cut.
constexpr float kFittingHeadroom = 0.5f;
constexpr float kFittingDepth = 0.7f;
// A fitted crest lies this many spacings under the base for each unit of ruggedness.
constexpr float kCrestRoom = 0.3f;
// In a round, ruggedness grows by this much for each spacing that a crest is short, or loses at most this
// share.
constexpr float kFittingGain = 0.15f;
constexpr float kFittingDrop = 0.05f;
constexpr float kMostFittedRugged = 0.95f;

// With geology, rivers cut this many times further back, above the river level and from it down. A cell above
// the gullies has this share of the pull.
constexpr float kCoarseDeeper = 5;
constexpr float kFineDeeper = 3;
constexpr float kHillPull = 0.8f;

// Resampling blurs a diagonal crease more than a straight one, so a bent window makes more of them. Nodes
// are not resampled.
constexpr float kBentDiagonals = 1.4f;
constexpr float kNodeDiagonals = 1.05f;

float Incision(const ErosionModel& model, int level) {
  const float deeper = level > model.river_level ? kCoarseDeeper : kFineDeeper;
  return model.incision * model.steepness * (model.passes.geology ? Lerp(deeper, 1, Plateaus(model)) : 1);
}

// S(A): the slope that ground settles to where it drains A = `root` squared metres. Near a crest it is the
// ruggedness; along rivers it falls as the area to the power of about -0.35, as real ones do.
float Grade(float rugged, float root, float incision) {
  const float channel = incision * root / (kChannelLength * (0.2f + 1.1f * Min(rugged, 1.3f)));
  return kLeastGrade +
         rugged / (1 + std::sqrt(root * (1 / kHillslopeLength)) + std::sqrt(channel * std::sqrt(channel)));
}

FlowTree MakeTree(const ErosionModel& model, const Window& window) {
  const Rect& rect = window.region.rect;
  const uint64_t seed = model.Seed("dice", window.level);
  std::vector<uint32_t> dice(rect.area());
  uint32_t* next = dice.data();
  ForEachPoint(rect, [&](int64_t x, int64_t z) { *next++ = static_cast<uint32_t>(HashCell(seed, x, z)); });
  const float diagonals = window.level == window.region.level ? kBentDiagonals : kNodeDiagonals;
  return {rect.width,
          std::move(dice),
          {window.outlet.begin(), window.outlet.end()},
          model.passes.carved_valleys ? diagonals : 1};
}

// Cuts through the dam of each pit (a cell with no way down), and fills what cannot be cut. Below the rivers'
// level a deep pit is the artist's, such as a crater, and stays.
void Drain(const ErosionModel& model, const Grid<float>& inflow, float drop, FlowTree& tree, Window& window) {
  Grid<float>& heights = window.height;
  Grid<float> deepest(heights.rect(), 1e9f);
  if (window.level < model.river_level) {
    const float spacing = model.Spacing(window.level);
    for (size_t i = 0; i < deepest.size(); ++i) {
      const float own_ruggedness = Max(window.rugged[i] - window.base_slope[i], 0);
      deepest[i] = spacing * (kShallowPit + kRuggedPit * own_ruggedness);
    }
  }
  tree.Route(heights);
  tree.LinkPits(heights, deepest);
  std::vector<float> unused(heights.size() + 1);
  tree.Accumulate(inflow, unused);
  const auto order = tree.downstream_order();
  for (const FlowTree::Cell cell : order) {
    const FlowTree::Cell next = tree.receivers()[cell];
    if (next == tree.nowhere() || window.outlet[next] == kPinned) continue;
    heights[next] = Min(heights[next], Max(heights[cell] - drop, window.water[next] + drop));
  }
  for (auto cell = order.rbegin(); cell != order.rend(); ++cell) {
    const FlowTree::Cell next = tree.receivers()[*cell];
    if (next != tree.nowhere()) heights[*cell] = Max(heights[*cell], heights[next] + drop);
  }
}

// A cell moves to `free` plus its pull times its receiver's height, but no higher than `capped`. It stays at
// `least` unless that is more than `most_rise` above the receiver.
struct Goal {
  float free;
  float capped;
  float least;
  float most_rise;
};

// `cells` counts those that drain through each cell, itself included. `fitting` is for FitCrests.
void SetGoals(const ErosionModel& model, const Window& window, const Rules& rules, const FlowTree& tree,
              const std::vector<float>& cells, const Grid<float>& pull, bool fitting,
              std::vector<Goal>& goals, std::vector<float>& least_rises) {
  const ptrdiff_t side = window.height.width();
  const ptrdiff_t count = side * side;
  const auto spacing = static_cast<float>(window.region.spacing());
  const float tuned_spacing = spacing / model.unit;
  const float incision = Incision(model, window.level);
  const float* height = window.height.data();

  const float least_share = window.level >= model.river_level ? kSiltedRelief * (1 - Plateaus(model)) : 0;
  const float unfloored = fitting ? kFittingDepth : 0;
  const float uncapped = fitting && Plateaus(model) < 0.5f ? kFittingHeadroom * spacing : 0;
  Vectorized([&, side, count, spacing, tuned_spacing, incision, height, uncapped, unfloored, least_share] {
    TERRANE_INDEPENDENT_LOOP
    for (ptrdiff_t i = side; i < count - side; ++i) {
      const float root = tuned_spacing * std::sqrt(cells[i] - 0.8f);
      const float step = spacing * rules.hardness[i] * Grade(window.rugged[i], root, incision);
      const float mean = 0.25f * ((height[i - 1] + height[i + 1]) + (height[i - side] + height[i + side]));
      const float crept =
          height[i] + rules.creep[i] * (mean - height[i]) * Min(1, rules.creep_cells[i] / cells[i]);
      // 0 for a crest, nearing 1 for a large valley.
      const float valley = 1 - 1 / std::sqrt(std::sqrt(0.3f + 0.7f * cells[i]));
      const float own = crept * (1 - pull[i]);
      const float cap = Min(rules.start[i] + kMostRise * step, rules.ceiling[i] - rules.notch[i] * valley) +
                        uncapped * Square(1 - valley);
      goals[i].free = own + pull[i] * step * tree.lengths()[i];
      goals[i].capped = own + pull[i] * cap;
      goals[i].least = rules.crest_floor[i] - rules.deepest_cut[i] * (valley * valley + unfloored);
      least_rises[i] = least_share * step * Square(1 - valley) * SmoothStep(0.2f, 0.1f, window.base_slope[i]);
      goals[i].most_rise =
          kMostCrestSteepening * spacing * Max(rules.hardness[i] * window.rugged[i], rules.held_slope[i]);
    }
  });
}

// Valleys should be cut into the base, which should be neither planed down nor left with flat tops. So the
// ruggedness is nudged until the crests stand just under the base, leaving finer levels room to sharpen them.
void FitCrests(const ErosionModel& model, Window& window) {
  const auto spacing = static_cast<float>(window.region.spacing());
  const Grid<float> wanted = Greatest(Greatest(window.base));
  Grid<float> lost = Greatest(Greatest(window.height));
  for (size_t i = 0; i < lost.size(); ++i) {
    lost[i] = Lerp(window.base[i], wanted[i], 0.7f) - kCrestRoom * spacing * window.rugged[i] - lost[i];
  }
  lost = Softened(Softened(Softened(lost)));
  const float gain = kFittingGain / (spacing * model.steepness);
  const float most_drop = kFittingDrop * (1 - Plateaus(model));
  for (size_t i = 0; i < lost.size(); ++i) {
    const float rugged = window.rugged[i];
    const float least = Max(rugged * (1 - most_drop), Min(rugged, kLeastRugged + window.base_slope[i]));
    window.rugged[i] = Clamp(rugged + gain * lost[i], least, Max(rugged, kMostFittedRugged));
  }
}

// Land rises as its load is worn away, so a mountain keeps its bulk while valleys are cut into it.
void Rebound(const ErosionModel& model, const Rules& rules, Window& window) {
  const float share = kRebound * (1 - Plateaus(model));
  Grid<float> lift(window.height.rect());
  for (size_t i = 0; i < lift.size(); ++i) {
    const float lost = Max(rules.start[i], window.inherited[i]) - window.height[i];
    lift[i] = share * SmoothStep(kGentleBase, kSteepBase, window.base_slope[i]) * lost;
  }
  for (int pass = 0; pass < 5; ++pass) lift = Softened(lift);
  for (size_t i = 0; i < lift.size(); ++i)
    window.height[i] += Max(Min(lift[i], rules.ceiling[i] - window.height[i]), 0);
}

// A diagonal channel is a string of pits once it is resampled, so lower the lower cell beside each such link.
void OpenDiagonals(const FlowTree& tree, const std::vector<float>& cells, Window& window) {
  Grid<float>& heights = window.height;
  const int side = heights.width();
  for (int i = 0; i < side * side; ++i) {
    const int next = tree.receivers()[i];
    if (cells[i] <= 4 || tree.lengths()[i] == 1 || next == tree.nowhere()) continue;
    const int vertical = next > i ? side : -side;
    const int lower = heights[i + vertical] < heights[next - vertical] ? i + vertical : next - vertical;
    if (window.outlet[lower] == kPinned) continue;
    heights[lower] = Min(heights[lower], Lerp(heights[lower], 0.5f * (heights[i] + heights[next]), 0.8f));
  }
}

}  // namespace

void BreachDams(const ErosionModel& model, float gradient, Window& window) {
  const Grid<float> before = window.height;
  Grid<float>& heights = window.height;
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = Max(heights[i], window.water[i]);
  FlowTree tree = MakeTree(model, window);
  Drain(model, Grid<float>(heights.rect(), 0.0f), gradient * static_cast<float>(window.region.spacing()),
        tree, window);
  for (size_t i = 0; i < heights.size(); ++i)
    heights[i] = Lerp(before[i], Min(heights[i], before[i]), window.freedom[i]);
}

ErodedWindow ErodeWindow(const ErosionModel& model, Window window) {
  const auto spacing = static_cast<float>(window.region.spacing());
  if (std::ranges::find(window.outlet, kErodes) == window.outlet.end()) return {std::move(window)};
  // The least fall along a link: enough to survive rounding at any height that is served.
  const float drop = 1e-4f * spacing + 2e-3f;
  const Rules rules = MakeRules(model, window);
  FlowTree tree = MakeTree(model, window);

  // Water runs to the surface of a lake or sea, not to its bed.
  Grid<float>& heights = window.height;
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = Max(heights[i], window.water[i]);
  Drain(model, rules.inflow, drop, tree, window);

  std::vector<float> cells(heights.size() + 1);
  std::vector<Goal> goals(heights.size());
  std::vector<float> least_rises(heights.size());
  Grid<float> pull = rules.pull;
  std::vector<float> cutting(rules.gully_cells.size());  // The cells that count as draining through each.
  for (int round = 0; round < rules.rounds; ++round) {
    tree.Route(heights);
    std::ranges::fill(cells, 1.0f);
    tree.Accumulate(rules.inflow, cells);
    ForEachIndex(rules.gully_cells.rect(), [&](size_t i) {
      const float gully = cells[i] / (cells[i] + rules.gully_cells[i]);
      pull[i] = rules.pull[i] * Lerp(kHillPull, 1, gully);
      cutting[i] = 1 + (cells[i] - 1) * gully;
    });
    const bool fitting = window.level >= model.top_level && round + kSettlingRounds < rules.rounds;
    SetGoals(model, window, rules, tree, rules.gully_cells.empty() ? cells : cutting, pull, fitting, goals,
             least_rises);
    const auto order = tree.downstream_order();
    for (auto cell = order.rbegin(); cell != order.rend(); ++cell) {
      const FlowTree::Cell next = tree.receivers()[*cell];
      if (next == tree.nowhere()) continue;
      const Goal& goal = goals[*cell];
      const float below = heights[next];
      const float pulled = Min(goal.free + pull[*cell] * below, goal.capped);
      heights[*cell] =
          Max(Max(pulled, Min(goal.least, below + goal.most_rise)), below + (drop + least_rises[*cell]));
    }
    if (fitting && round >= 1) FitCrests(model, window);
  }
  if (window.level >= model.river_level) Rebound(model, rules, window);
  if (window.level == window.region.level) OpenDiagonals(tree, cells, window);
  for (size_t i = 0; i < heights.size(); ++i) {
    const bool pinned = window.outlet[i] == kPinned;
    heights[i] = Lerp(rules.start[i], heights[i], pinned ? 0 : window.freedom[i]);
    const float drained = (cells[i] - 0.95f) * spacing * spacing;
    // Nothing is routed across a valley floor, so it keeps the area of the river above.
    window.area[i] = pinned && rules.start[i] > window.water[i] ? Max(window.area[i], drained) : drained;
  }
  return {std::move(window), tree.receivers()};
}

}  // namespace terrane
