#include "core/water/ponds.h"

#include <algorithm>
#include <optional>
#include <queue>
#include <tuple>

#include "core/water/river_graph.h"

namespace terrane {
namespace {

// Metres that a pond may stand over the ground at the end of its reach. It sinks by them over the outer half.
constexpr float kOverReach = 1.5f;
// Metres that a pond must rise to be one.
constexpr float kLeastPond = 0.05f;
constexpr float kWidestSpillway = 8;

struct Sample {
  int64_t x = 0;
  int64_t z = 0;

  friend bool operator==(const Sample&, const Sample&) = default;
};

// Calls visit(sample, whether the river is buried there) along a segment, from end to end, until it returns
// false.
template <class Visit>
bool AlongSegment(const RiverVertex& from, const RiverVertex& to, DugGround& ground, double spacing,
                  Visit visit) {
  const int64_t steps = CeilToInt(2 * Length(to.at.x - from.at.x, to.at.z - from.at.z) / spacing) + 1;
  for (int64_t step = 0; step <= steps; ++step) {
    const double t = static_cast<double>(step) / static_cast<double>(steps);
    const auto nearest = [&](double a, double b) {
      return FloorToInt((a * (1 - t) + b * t) / spacing + 0.5);
    };
    const Sample at{nearest(from.at.x, to.at.x), nearest(from.at.z, to.at.z)};
    const DugSample* sample = ground.At(at.x, at.z);
    if (sample == nullptr) continue;
    const auto level = static_cast<float>(from.level * (1 - t) + to.level * t);
    if (!visit(at, sample->raised && !sample->wet() && sample->height >= level)) return false;
  }
  return true;
}

class Reservoir {
 public:
  Reservoir(const Dam& dam, DugGround& ground, const Region& lattice)
      : dam_(dam),
        ground_(ground),
        spacing_(lattice.spacing()),
        reach_(FloodReach(lattice).pond),
        came_from_(Rect{dam.x, dam.z, 1, 1}.Grown(reach_), kUnseen) {}

  // Finds where the river comes out again, if it does so within reach.
  void FindOutfall(std::span<const RiverCourse> rivers) {
    const RiverGraph graph(rivers);
    int from = graph.Find(dam_.segment);
    if (from == RiverGraph::kNone) return;
    bool at_dam = false;
    bool buried = false;
    graph.Downstream(from, [&](int to, float) {
      return AlongSegment(graph[std::exchange(from, to)], graph[to], ground_, spacing_,
                          [&](Sample at, bool under) {
                            if (at_dam && Out(at) >= static_cast<float>(reach_ - 2)) return false;
                            at_dam = at_dam || at == Sample{dam_.x, dam_.z};
                            if (buried && !under) outfall_ = at;
                            buried = at_dam && under;
                            return !outfall_;
                          });
    });
  }

  // Takes in the lowest sample beside the water, again and again, until one lets it out. False if a page was
  // not ready.
  bool Rise() {
    // Of equal heights the nearest comes first, so that water crosses a level crest by the shortest way.
    using Entry = std::tuple<float, float, int64_t, int64_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> shore;
    const auto offer = [&](Sample at, int8_t side) {
      const DugSample* sample = ground_.At(at.x, at.z);
      if (sample == nullptr) return false;
      came_from_.at(at.x, at.z) = side;
      shore.emplace(sample->surface() + (AtReach(at) ? kOverReach : 0), Out(at), at.x, at.z);
      return true;
    };
    if (!offer({dam_.x, dam_.z}, 0)) return false;
    while (true) {
      const auto [surface, out, x, z] = shore.top();
      shore.pop();
      if (surface > level_) {
        level_ = surface;
        held_ = taken_.size();
      }
      taken_.push_back({x, z});
      if (AtReach({x, z}) || outfall_ == Sample{x, z}) return true;
      for (int8_t side = 0; side < 4; ++side) {
        const Sample next{x + kEast[side], z + kSouth[side]};
        if (came_from_.at(next.x, next.z) == kUnseen && !offer(next, side)) return false;
      }
    }
  }

  Pond Result() {
    if (level_ < Surface(taken_[0]) + kLeastPond) return {};
    Pond pond{{came_from_.rect(), kNoWater}};
    Rect wet{dam_.x, dam_.z, 1, 1};
    const auto raise = [&](Sample at, float level) {
      if (level <= Surface(at)) return;
      pond.levels.at(at.x, at.z) = Max(pond.levels.at(at.x, at.z), level);
      wet = wet.Union({at.x, at.z, 1, 1});
    };
    Grid<bool> held(came_from_.rect(), false);
    for (size_t i = 0; i < held_; ++i) {
      held.at(taken_[i].x, taken_[i].z) = true;
      raise(taken_[i],
            level_ - kOverReach * SmoothStep(0.5f, 1, (Out(taken_[i]) + 1) / static_cast<float>(reach_)));
    }
    const float half_width = Min(dam_.width, kWidestSpillway) / 2;
    const int samples = std::max(1, static_cast<int>(half_width / spacing_));
    float level = level_ + kFilm;
    for (const Sample at : WayOut(held)) {
      level = Min(level, Surface(at) + kFilm);
      pond.spillway.push_back({{static_cast<double>(at.x) * spacing_, static_cast<double>(at.z) * spacing_},
                               level,
                               2 * half_width});
      ForEachPoint(Rect{at.x, at.z, 1, 1}.Grown(samples).Overlap(held.rect()), [&](int64_t x, int64_t z) {
        const DugSample* sample = ground_.At(x, z);
        const bool near = Length(static_cast<float>(x - at.x), static_cast<float>(z - at.z)) <
                          static_cast<float>(samples) + 0.5f;
        if (near && sample != nullptr && !sample->wet() && !held.at(x, z) &&
            sample->height < Surface(at) + kFilm)
          raise({x, z}, sample->height + kFilm);
      });
    }
    pond.levels = std::move(pond.levels).Cropped(wet);
    return pond;
  }

 private:
  static constexpr int8_t kUnseen = -1;
  static constexpr std::array<int, 4> kEast{1, 0, -1, 0};
  static constexpr std::array<int, 4> kSouth{0, 1, 0, -1};

  float Out(Sample at) const {
    return Length(static_cast<float>(at.x - dam_.x), static_cast<float>(at.z - dam_.z));
  }
  bool AtReach(Sample at) const { return Out(at) >= static_cast<float>(reach_ - 1); }
  // REQUIRES: it has been read.
  float Surface(Sample at) { return ground_.At(at.x, at.z)->surface(); }

  // From the pond's edge to the first water that the flood came down to. None if it only met its reach.
  std::vector<Sample> WayOut(const Grid<bool>& held) {
    std::vector<Sample> way;
    for (Sample at = taken_.back(); !held.at(at.x, at.z);) {
      if (ground_.At(at.x, at.z)->wet()) way.clear();
      way.push_back(at);
      const int8_t side = came_from_.at(at.x, at.z);
      at = {at.x - kEast[side], at.z - kSouth[side]};
    }
    std::ranges::reverse(way);
    return way.size() > 1 && !AtReach(way.back()) ? way : std::vector<Sample>{};
  }

  Dam dam_;
  DugGround& ground_;
  double spacing_;
  int reach_;
  std::optional<Sample> outfall_;
  Grid<int8_t> came_from_;
  std::vector<Sample> taken_;
  float level_ = kNoWater;
  size_t held_ = 0;  // So many of `taken_` lie behind the highest crest.
};

}  // namespace

void FindDams(const RiverVertex& from, const RiverVertex& to, DugGround& ground, const Region& lattice,
              std::vector<Dam>& dams) {
  std::optional<Sample> open;
  AlongSegment(from, to, ground, lattice.spacing(), [&](Sample at, bool buried) {
    if (buried && open) dams.push_back({open->x, open->z, from.at, from.width});
    open = buried ? std::nullopt : std::optional(at);
    return true;
  });
}

Pond FillPond(const Dam& dam, std::span<const RiverCourse> rivers, DugGround& ground, const Region& lattice) {
  Reservoir reservoir(dam, ground, lattice);
  reservoir.FindOutfall(rivers);
  if (reservoir.Rise()) return reservoir.Result();
  // Ask for the rest at once, or each page would start the flood again.
  const Rect all = Rect{dam.x, dam.z, 1, 1}.Grown(FloodReach(lattice).pond).Blocks(DugGround::kPage);
  ForEachPoint(all, [&ground](int64_t column, int64_t row) { ground.PageAt(column, row); });
  return {};
}

}  // namespace terrane
