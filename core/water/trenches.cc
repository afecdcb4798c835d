#include "core/water/trenches.h"

#include <algorithm>
#include <array>

namespace terrane {
namespace {

// The steepest that the surface falls, unless it is a film on a steeper bed.
constexpr float kSteepestWater = 0.3f;
constexpr float kHeld = -kNoWater;
constexpr int kNoCell = -1;

// A sample that edits have changed.
struct Cell {
  int64_t x = 0;
  int64_t z = 0;
  float height = 0;
  float water = kNoWater;  // Of the river, lake or sea over it, which may fall into a trench.
  std::array<int, 4> beside{kNoCell, kNoCell, kNoCell, kNoCell};
  // Among its other neighbours: the highest and the lowest water, and the lowest dry ground.
  float source = kNoWater;
  float outlet = kHeld;
  float leak = kHeld;
  float lowest = kHeld;  // Of the ground under any neighbour.

  float spill = kHeld;  // The highest that water can stand here.
  float level = kNoWater;
};

// Metres that a level gives up over `share` of its last stretch: little at first, and any depth by the end.
float Sunk(float share) { return share <= 0 ? 0 : 2 * share + 400 * Square(share * share * share); }

class Trenches {
 public:
  Trenches(DugGround& ground, const Region& region)
      : ground_(ground), reach_(region), fall_(kSteepestWater * static_cast<float>(region.spacing())) {}

  // Finds the cells in `rects`, and those joined to them that can matter. False if a page was not ready.
  bool Explore(const std::vector<Rect>& rects) {
    for (const Rect& rect : rects) ForEachPoint(rect, [this](int64_t x, int64_t z) { Meet(x, z, true); });
    size_t next = 0;
    for (int round = 0; round <= reach_.trench_halo(); ++round) {
      for (const size_t end = cells_.size(); next < end; ++next)
        LookAround(next, round < reach_.trench_halo());
    }
    return ready_;
  }

  // Sets each cell's level. False if no water touches any.
  bool Fill() {
    float highest = kNoWater;
    for (const Cell& cell : cells_)
      highest = Max(highest, Max(cell.water, cell.source > cell.height ? cell.source : kNoWater));
    if (highest == kNoWater) return false;
    FindSpills(highest);
    Spread();
    Settle();
    return true;
  }

  const std::vector<Cell>& cells() const { return cells_; }

 private:
  struct Met {
    const DugSample* sample;
    int cell = kNoCell;
  };

  Met Meet(int64_t x, int64_t z, bool adds) {
    const DugSample* sample = ground_.At(x, z);
    ready_ = ready_ && sample != nullptr;
    if (sample == nullptr || !sample->changed) return {sample};
    if (numbers_ == nullptr || !numbers_->rect().Contains(x, z)) {
      constexpr int kSide = DugGround::kPage;
      const std::pair page(FloorDiv(x, kSide), FloorDiv(z, kSide));
      const Rect rect{page.first * kSide, page.second * kSide, kSide, kSide};
      numbers_ = &pages_.try_emplace(page, rect, kNoCell).first->second;
    }
    int& number = numbers_->at(x, z);
    if (number == kNoCell && adds) {
      number = static_cast<int>(cells_.size());
      cells_.push_back({x, z, sample->height, sample->water});
    }
    return {sample, number};
  }

  void LookAround(size_t number, bool adds) {
    constexpr std::array<int, 4> kEast{1, 0, -1, 0};
    constexpr std::array<int, 4> kSouth{0, 1, 0, -1};
    for (size_t side = 0; side < kEast.size(); ++side) {
      const auto [sample, other] =
          Meet(cells_[number].x + kEast[side], cells_[number].z + kSouth[side], adds);
      Cell& cell = cells_[number];
      cell.beside[side] = other;
      if (sample == nullptr) continue;
      cell.lowest = Min(cell.lowest, sample->height);
      if (sample->changed) continue;
      if (sample->wet()) {
        cell.source = Max(cell.source, sample->water);
        cell.outlet = Min(cell.outlet, sample->water);
      } else {
        cell.leak = Min(cell.leak, sample->height);
      }
    }
  }

  // Runs rounds in which each cell that has just changed makes offers to those beside it, and then all take
  // their best at once. `offer` gives kNoWater for none. `take` gets the round, and the cells that it changes
  // go on.
  template <class Offer, class Better, class Take>
  void Rounds(std::vector<int> changed, int rounds, Offer offer, Better better, Take take) {
    std::vector<float> best(cells_.size(), kNoWater);
    std::vector<int> offered;
    for (int round = 1; round <= rounds && !changed.empty(); ++round) {
      for (const int from : changed) {
        for (const int to : cells_[from].beside) {
          const float value = to == kNoCell ? kNoWater : offer(from, to, round);
          if (value == kNoWater) continue;
          if (best[to] == kNoWater) offered.push_back(to);
          if (best[to] == kNoWater || better(value, best[to])) best[to] = value;
        }
      }
      for (const int cell : offered) take(cell, std::exchange(best[cell], kNoWater), round);
      changed = std::exchange(offered, {});
    }
  }

  template <class Test>
  std::vector<int> CellsWhere(Test test) {
    std::vector<int> found;
    for (size_t i = 0; i < cells_.size(); ++i) {
      if (test(cells_[i])) found.push_back(static_cast<int>(i));
    }
    return found;
  }

  // The lowest crest on any way out, which counts for less the further off the way out is.
  void FindSpills(float highest) {
    std::vector<float> crests(cells_.size());
    for (size_t i = 0; i < cells_.size(); ++i) crests[i] = cells_[i].spill = cells_[i].leak;
    Rounds(
        CellsWhere([highest](const Cell& cell) { return cell.leak < highest; }), reach_.sink,
        [&](int from, int to, int) {
          const float crest = Max(crests[from], cells_[from].height + fall_);
          return crest < Min(crests[to], highest) ? crest : kNoWater;
        },
        std::less<>(),
        [&](int cell, float crest, int round) {
          crests[cell] = crest;
          const float share = static_cast<float>(round) / static_cast<float>(reach_.sink);
          cells_[cell].spill = Min(cells_[cell].spill, crest + Sunk(2 * share - 1));
        });
  }

  // The level that water at `level` gives a cell that it comes to, if it wets that. Where it is not held, it
  // thins by `thinning`, to a film if it `runs`.
  static float Wetting(const Cell& to, float level, float thinning, bool runs) {
    const float onward =
        Min(level, Max(Max(to.spill, level - thinning), runs ? to.height + kFilm : kNoWater));
    return onward > to.height ? onward : kNoWater;
  }

  // A film takes only the steepest ways down, and so does not coat a hillside.
  float Onward(const Cell& from, float level, const Cell& to) const {
    const bool runs = to.height < from.height && to.height <= from.lowest + kFilm / 2;
    return Wetting(to, level, fall_ + Max(from.height - to.height, 0), runs);
  }

  void Spread() {
    const auto sunk = [this](int round) {
      return Sunk(static_cast<float>(round - reach_.full) / static_cast<float>(reach_.sink));
    };
    for (Cell& cell : cells_)
      cell.level =
          cell.water != kNoWater ? cell.water : Wetting(cell, cell.source, fall_, cell.height < cell.source);
    Rounds(
        CellsWhere([](const Cell& cell) { return cell.level != kNoWater; }), reach_.full + reach_.sink,
        [&](int from, int to, int round) {
          if (cells_[to].level != kNoWater) return kNoWater;
          return Onward(cells_[from], cells_[from].level - (sunk(round) - sunk(round - 1)), cells_[to]);
        },
        std::greater<>(), [this](int cell, float level, int) { cells_[cell].level = level; });
  }

  // The lower level that a cell must take beside a surface, if it must.
  float Beside(float surface, const Cell& cell) const {
    const float most = Max(surface + fall_, cell.height + kFilm);
    return most < cell.level ? most : kNoWater;
  }

  // Brings the water down to any surface beside it that is much lower.
  void Settle() {
    for (Cell& cell : cells_) {
      if (const float level = Beside(Min(cell.leak, cell.outlet), cell); level != kNoWater)
        cell.level = level;
    }
    Rounds(
        CellsWhere([](const Cell&) { return true; }), reach_.settle,
        [this](int from, int to, int) {
          return Beside(Max(cells_[from].level, cells_[from].height), cells_[to]);
        },
        std::less<>(), [this](int cell, float level, int) { cells_[cell].level = level; });
  }

  DugGround& ground_;
  FloodReach reach_;
  float fall_;  // From one sample to the next.
  std::vector<Cell> cells_;
  std::map<std::pair<int64_t, int64_t>, Grid<int>> pages_;  // Each sample's cell.
  Grid<int>* numbers_ = nullptr;
  bool ready_ = true;
};

}  // namespace

Grid<float> FillTrenches(DugGround& ground, const std::vector<Rect>& pages, const Region& region) {
  Trenches trenches(ground, region);
  if (!trenches.Explore(pages) || !trenches.Fill()) return {};
  Grid<float> levels;
  for (const Cell& cell : trenches.cells()) {
    if (cell.level == kNoWater || !region.rect.Contains(cell.x, cell.z)) continue;
    if (levels.empty()) levels = Grid<float>(region.rect, kNoWater);
    levels.at(cell.x, cell.z) = cell.level;
  }
  return levels;
}

}  // namespace terrane
