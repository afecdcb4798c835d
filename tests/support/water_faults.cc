#include "tests/support/water_faults.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>

#include "core/base/random.h"

namespace terrane {
namespace {

// Metres that water may stand over the dry ground beside it, or over the water beside it, or a line off its
// water. A steep river gets its fall over a sample or two besides.
constexpr float kTolerance = 0.5f;
// A thin wall has water this many metres deep within this many samples on both sides.
constexpr float kFinHeight = 2.5f;
constexpr int kFinSamples = 4;
// A dyke stands this many metres over the ground this many samples off.
constexpr float kDykeHeight = 4;
constexpr float kDykeSamples = 5;

struct Segment {
  RiverPoint from;
  RiverPoint to;

  float length() const { return std::hypot(to.x - from.x, to.z - from.z); }
};

class Scan {
 public:
  Scan(const Region& tile, const Grid<float>& heights, const WaterTile& water)
      : heights_(heights),
        water_(water),
        corner_(tile.Bounds().min),
        spacing_(static_cast<float>(tile.spacing())),
        falls_(heights_.rect(), 0.0f) {
    for (const RiverLine& line : water_.rivers) {
      for (size_t i = 0; i + 1 < line.points.size(); ++i)
        segments_.push_back({line.points[i], line.points[i + 1]});
    }
    for (const Segment& segment : segments_) NoteFall(segment);
    ForEachPoint(heights_.rect(), [this](int64_t x, int64_t z) {
      if (Wet(x, z)) {
        CheckSurface(x, z);
      } else {
        CheckFin(x, z);
      }
    });
    for (size_t i = 0; i < segments_.size(); ++i) {
      CheckLine(segments_[i]);
      CheckDyke(segments_[i]);
      for (size_t j = 0; j < i; ++j) CheckCrossing(segments_[i], segments_[j]);
    }
  }

  std::vector<WaterFault> faults() const {
    std::vector<WaterFault> faults;
    for (const auto& [kind, fault] : worst_) faults.push_back(fault);
    return faults;
  }

 private:
  bool Wet(int64_t x, int64_t z) const { return heights_.rect().Contains(x, z) && water_.depth.at(x, z) > 0; }

  // The samples within `reach` metres, each way, of a place in the tile.
  Rect Around(float x, float z, float reach) const {
    const Rect& rect = heights_.rect();
    const auto index = [this](float metres) { return std::lround(metres / spacing_); };
    return rect.Overlap(Rect::Spanning(rect.x + index(x - reach), rect.z + index(z - reach),
                                       rect.x + index(x + reach), rect.z + index(z + reach)));
  }

  void Report(WaterFault::Kind kind, Point at, float metres) {
    if (!worst_.contains(kind) || metres > worst_[kind].metres) worst_[kind] = {kind, at, metres};
  }
  void Report(WaterFault::Kind kind, int64_t x, int64_t z, float metres) {
    Report(kind, Point{static_cast<double>(x) * spacing_, static_cast<double>(z) * spacing_}, metres);
  }

  void NoteFall(const Segment& segment) {
    const float fall = (segment.from.level - segment.to.level) * spacing_ / std::max(segment.length(), 0.01f);
    const float reach = segment.length() / 2 + segment.to.width + 2 * spacing_;
    ForEachPoint(Around((segment.from.x + segment.to.x) / 2, (segment.from.z + segment.to.z) / 2, reach),
                 [&](int64_t x, int64_t z) { falls_.at(x, z) = std::max(falls_.at(x, z), fall); });
  }

  void CheckSurface(int64_t x, int64_t z) {
    const float level = water_.level.at(x, z);
    for (const auto& [i, j] : {std::pair(x - 1, z), {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
      if (!heights_.rect().Contains(i, j)) continue;
      if (!Wet(i, j)) {
        if (level - heights_.at(i, j) > kTolerance)
          Report(WaterFault::kWall, x, z, level - heights_.at(i, j));
        continue;
      }
      // At the edge, the fall may be that of a line in the next tile.
      const float step = level - water_.level.at(i, j);
      if (step > kTolerance + 2 * falls_.at(x, z) && heights_.rect().Grown(-kFinSamples).Contains(x, z))
        Report(WaterFault::kStep, x, z, step);
    }
  }

  // Dry ground that has deep water close on both sides.
  void CheckFin(int64_t x, int64_t z) {
    for (const auto& [dx, dz] : {std::pair(1, 0), {0, 1}}) {
      float shallower = INFINITY;
      for (const int side : {-1, 1}) {
        float depth = 0;
        for (int out = 1; out <= kFinSamples; ++out) {
          const int64_t i = x + int64_t{side} * out * dx;
          const int64_t j = z + int64_t{side} * out * dz;
          if (Wet(i, j)) depth = std::max(depth, water_.depth.at(i, j));
        }
        shallower = std::min(shallower, depth);
      }
      if (shallower > kFinHeight * spacing_) Report(WaterFault::kFin, x, z, shallower);
    }
  }

  void CheckLine(const Segment& segment) {
    const RiverPoint& point = segment.from;
    if (point.width < 1.2f * spacing_) return;  // It is only a line.
    float lowest = INFINITY;
    float highest = -INFINITY;
    float fall = 0;
    ForEachPoint(Around(point.x, point.z, spacing_), [&](int64_t x, int64_t z) {
      const float surface = Wet(x, z) ? water_.level.at(x, z) : heights_.at(x, z);
      lowest = std::min(lowest, surface);
      highest = std::max(highest, surface);
      fall = std::max(fall, falls_.at(x, z));
    });
    const Point at{corner_.x + point.x, corner_.z + point.z};
    const float slack = kTolerance + fall;
    if (lowest - point.level > slack) Report(WaterFault::kUnderground, at, lowest - point.level);
    if (point.level - highest > slack) Report(WaterFault::kInTheAir, at, point.level - highest);
  }

  // A river with the ground far below it on both sides.
  void CheckDyke(const Segment& segment) {
    const RiverPoint& point = segment.from;
    if (segment.length() < spacing_) return;
    float higher = -INFINITY;
    for (const float side : {-1.0f, 1.0f}) {
      const float out = side * (point.width + kDykeSamples * spacing_) / segment.length();
      const Rect beside =
          Around(point.x - out * (segment.to.z - point.z), point.z + out * (segment.to.x - point.x), 0);
      if (beside.empty()) return;
      higher = std::max(higher, heights_.at(beside.x, beside.z) + water_.depth.at(beside.x, beside.z));
    }
    if (point.level - higher > kDykeHeight * spacing_)
      Report(WaterFault::kDyke, Point{corner_.x + point.x, corner_.z + point.z}, point.level - higher);
  }

  // Lines may cross where they join, and in still water, where nothing shows them.
  void CheckCrossing(const Segment& a, const Segment& b) {
    const auto side = [](const Segment& line, const RiverPoint& point) {
      return ((line.to.x - line.from.x) * (point.z - line.from.z) -
              (line.to.z - line.from.z) * (point.x - line.from.x)) /
             std::max(line.length(), 1e-3f);
    };
    const auto passes = [&](const Segment& line, const Segment& other) {
      return side(line, other.from) * side(line, other.to) < 0;
    };
    if (!passes(a, b) || !passes(b, a)) return;
    const bool level = a.from.level == a.to.level && b.from.level == b.to.level && a.to.level == b.to.level;
    const float reach = 2 * std::max(a.to.width, b.to.width) + a.length() + b.length();
    const bool joins = std::ranges::any_of(water_.rivers, [&](const RiverLine& line) {
      return std::hypot(line.points.back().x - a.to.x, line.points.back().z - a.to.z) < reach;
    });
    if (!level && !joins) {
      Report(WaterFault::kCrossing, Point{corner_.x + a.to.x, corner_.z + a.to.z},
             std::abs(a.to.level - b.to.level));
    }
  }

  const Grid<float>& heights_;
  const WaterTile& water_;
  Point corner_;
  float spacing_;
  Grid<float> falls_;  // Metres from one sample to the next, along the steepest line nearby.
  std::vector<Segment> segments_;
  std::map<WaterFault::Kind, WaterFault> worst_;
};

}  // namespace

std::string WaterFault::Describe() const {
  return fmt::format("{} at {:.0f},{:.0f}: {:.2f} m", kNames[kind], at.x, at.z, metres);
}

std::vector<WaterFault> FindWaterFaults(const Region& tile, const Grid<float>& heights,
                                        const WaterTile& water) {
  return Scan(tile, heights, water).faults();
}

std::vector<WaterFault> FindWaterFaults(Generator& generator, const TileAddress& tile) {
  return FindWaterFaults(Region::OfTile(generator.world()->info.grid, tile), generator.Heights(tile),
                         generator.Water(tile));
}

std::vector<TileAddress> TilesOnRivers(Generator& generator, uint64_t seed, size_t count) {
  constexpr int kSurveyLod = 4;
  constexpr int kTries = 12;
  const GridSpec& grid = generator.world()->info.grid;
  const auto size = static_cast<float>(grid.TileSize(kSurveyLod));
  std::set<TileAddress> ends;
  std::set<TileAddress> others;
  for (int attempt = 0; attempt < kTries && ends.size() + others.size() < count; ++attempt) {
    const uint64_t dice = SubSeed(seed, attempt);
    const TileAddress coarse{FloorToInt(3 * SignedDraw(dice, 0)), FloorToInt(3 * SignedDraw(dice, 1)),
                             kSurveyLod};
    const Point corner = grid.Corner(coarse);
    const auto tile_of = [&](const RiverPoint& point) {
      return grid.TileAt({corner.x + point.x, corner.z + point.z}, 0).value_or(TileAddress{});
    };
    const WaterTile water = generator.Water(coarse);
    std::set<std::pair<float, float>> continued;
    for (const RiverLine& line : water.rivers) {
      for (size_t i = 0; i + 1 < line.points.size(); ++i)
        continued.emplace(line.points[i].x, line.points[i].z);
    }
    for (const RiverLine& line : water.rivers) {
      const RiverPoint& end = line.points.back();
      const bool inside = std::min(end.x, end.z) > 0 && std::max(end.x, end.z) < size;
      if (inside && !continued.contains({end.x, end.z})) ends.insert(tile_of(end));
      others.insert(tile_of(end));
      others.insert(tile_of(line.points.front()));
    }
  }
  const auto shuffled = [seed](const std::set<TileAddress>& tiles) {
    std::vector<TileAddress> list(tiles.begin(), tiles.end());
    std::ranges::sort(list, {}, [seed](const TileAddress& tile) { return HashCell(seed, tile.x, tile.z); });
    return list;
  };
  std::vector<TileAddress> picked = shuffled(ends);
  picked.resize(std::min(picked.size(), count / 2));
  for (const TileAddress& tile : shuffled(others)) {
    if (picked.size() < count && std::ranges::count(picked, tile) == 0) picked.push_back(tile);
  }
  return picked;
}

std::string Reseeded(const std::string& recipe, int seed) {
  return std::regex_replace(recipe, std::regex("\nseed = \\d+"), "\nseed = " + std::to_string(seed),
                            std::regex_constants::format_first_only);
}

}  // namespace terrane
