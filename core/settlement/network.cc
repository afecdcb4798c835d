#include "core/settlement/network.h"

#include <algorithm>

namespace terrane::settle {
namespace {

// Within this many metres of a junction, no road is steeper than this.
constexpr double kJunctionReach = 10;
constexpr float kJunctionGrade = 0.03f;

std::vector<Waypoint> Resampled(std::span<const Waypoint> line, double step) {
  double length = 0;
  for (size_t i = 1; i < line.size(); ++i) length += Apart(line[i - 1].at, line[i].at);
  const int64_t pieces = std::max<int64_t>(FloorToInt(length / step + 0.5), 1);
  std::vector<Waypoint> even{line.front()};
  size_t segment = 0;
  double passed = 0;
  for (int64_t piece = 1; piece < pieces; ++piece) {
    const double along = length * static_cast<double>(piece) / static_cast<double>(pieces);
    const auto run = [&] { return Apart(line[segment].at, line[segment + 1].at); };
    for (; segment + 2 < line.size() && passed + run() <= along; ++segment) passed += run();
    const double share = (along - passed) / run();
    even.push_back({Between(line[segment].at, line[segment + 1].at, share),
                    Lerp(line[segment].height, line[segment + 1].height, static_cast<float>(share))});
  }
  even.push_back(line.back());
  return even;
}

// Moves each point from `first` on towards its neighbours, but no further than its leash from where it began.
void Relax(std::vector<Waypoint>& line, size_t first, int passes, std::span<const double> leashes = {}) {
  const std::vector<Waypoint> begun = line;
  for (int pass = 0; pass < passes && first + 1 < line.size(); ++pass) {
    Point before = line[first - 1].at;
    for (size_t i = first; i + 1 < line.size(); ++i) {
      Point moved = Between(line[i].at, Between(before, line[i + 1].at, 0.5), 0.5);
      if (const double strayed = Apart(moved, begun[i].at); !leashes.empty() && strayed > leashes[i])
        moved = Between(begun[i].at, moved, leashes[i] / strayed);
      before = std::exchange(line[i].at, moved);
    }
  }
}

// The least heights that are no lower than those given, and within every span's limit.
void RaiseWithinSpans(std::span<const Span> spans, std::vector<float>& heights) {
  for (bool changed = true; changed;) {
    changed = false;
    const auto raise = [&](const Span& span) {
      const auto [low, high] =
          heights[span.a] < heights[span.b] ? std::pair(span.a, span.b) : std::pair(span.b, span.a);
      if (heights[low] >= heights[high] - span.rise) return;
      heights[low] = heights[high] - span.rise;
      changed = true;
    };
    std::for_each(spans.begin(), spans.end(), raise);
    std::for_each(spans.rbegin(), spans.rend(), raise);
  }
}

void LowerWithinSpans(std::span<const Span> spans, std::vector<float>& heights) {
  for (float& height : heights) height = -height;
  RaiseWithinSpans(spans, heights);
  for (float& height : heights) height = -height;
}

void SmoothHeights(std::span<const Span> spans, std::span<const Demand> demands, int passes,
                   std::vector<float>& heights) {
  for (int pass = 0; pass < passes; ++pass) {
    for (size_t i = 0; i < demands.size(); ++i) heights[i] = demands[i].exact ? demands[i].least : heights[i];
    const std::vector<float> before = heights;
    for (const Span& span : spans) {
      const float flow = 0.25f * (before[span.b] - before[span.a]);
      heights[span.a] += flow;
      heights[span.b] -= flow;
    }
  }
}

}  // namespace

std::vector<Point> Network::LineOf(const Way& way) const {
  std::vector<Point> line;
  line.reserve(way.stations.size());
  for (const int station : way.stations) line.push_back(stations[station].at);
  return line;
}

size_t ByteSize(const Network& network) {
  return network.stations.capacity() * (sizeof(Station) + sizeof(int)) +
         network.ways.capacity() * sizeof(Way);
}

std::vector<Waypoint> Smoothed(std::span<const Waypoint> route, double straight, const Land& land) {
  std::vector<Waypoint> line = Resampled(route, 2 * kStationStep);
  std::vector<double> leashes;
  leashes.reserve(line.size());
  for (const Waypoint& point : line) {
    const size_t i = land.IndexAt(point.at);
    leashes.push_back(land.wet[i] != Wet::kDry ? 4 : std::clamp(1.2 / (land.grade[i] + 1e-3), 4.0, 12.0));
  }
  Relax(line, 1 + static_cast<size_t>(straight / (2 * kStationStep)), 36, leashes);
  line = Resampled(line, kStationStep);
  Relax(line, 1, 4);
  return Resampled(line, kStationStep);
}

std::vector<Span> SpansOf(const Network& network, const RoadRules& rules, float grade) {
  const std::vector<Station>& stations = network.stations;
  std::vector<int> arms(stations.size());
  std::vector<float> grades(stations.size(), grade);
  for (const Way& way : network.ways) {
    for (size_t i = 1; i < way.stations.size(); ++i) {
      ++arms[way.stations[i - 1]];
      ++arms[way.stations[i]];
      if (i + 1 == way.stations.size()) break;
      const Point in = stations[way.stations[i]].at - stations[way.stations[i - 1]].at;
      const Point out = stations[way.stations[i + 1]].at - stations[way.stations[i]].at;
      const double curvature = Apart(Unit(in), Unit(out)) / kStationStep;
      grades[way.stations[i]] *=
          static_cast<float>(std::max(1 - 0.6 * rules.WidthOf(way.kind) * curvature, 0.25));
    }
  }
  // Two ways that meet end to end may do so at any angle.
  for (const Way& way : network.ways) {
    for (const int end : {way.stations.front(), way.stations.back()}) arms[end] += arms[end] == 2 ? 1 : 0;
  }
  Discs junctions;
  for (size_t i = 0; i < stations.size(); ++i) {
    if (arms[i] > 2 || stations[i].pin == Station::Pin::kDrawnRoad) junctions.Add({stations[i].at});
  }
  const double reach = std::max<double>(kJunctionReach, 1.5 * rules.main_width);
  for (size_t i = 0; i < stations.size(); ++i) {
    if (junctions.Clearance(stations[i].at, reach) < reach) grades[i] = Min(grades[i], kJunctionGrade);
    if (stations[i].level) grades[i] = 0;
  }
  std::vector<Span> spans;
  for (const Way& way : network.ways) {
    for (size_t i = 1; i < way.stations.size(); ++i) {
      const int a = way.stations[i - 1];
      const int b = way.stations[i];
      spans.push_back(
          {a, b, (grades[a] + grades[b]) / 2 * static_cast<float>(Apart(stations[a].at, stations[b].at))});
    }
  }
  return spans;
}

// The greater, the lesser and the mean of two sets of heights that are within the limits are so too.
Levels SolveLevels(std::span<const Span> spans, std::span<const Demand> demands) {
  Levels levels;
  std::vector<float> floor;
  std::vector<float> ceiling;
  for (const Demand& demand : demands) {
    levels.heights.push_back(Max(demand.wanted, demand.least));
    floor.push_back(demand.least);
    ceiling.push_back(demand.exact ? demand.least : -kNoWater);
  }
  RaiseWithinSpans(spans, floor);
  LowerWithinSpans(spans, ceiling);
  for (const int passes : {10, 6, 3}) {
    SmoothHeights(spans, demands, passes, levels.heights);
    std::vector<float> cut = levels.heights;
    LowerWithinSpans(spans, cut);
    RaiseWithinSpans(spans, levels.heights);
    for (size_t i = 0; i < cut.size(); ++i)
      levels.heights[i] = Min(Max((levels.heights[i] + cut[i]) / 2, floor[i]), ceiling[i]);
  }
  for (size_t i = 0; i < demands.size(); ++i) {
    levels.conflict = Max(levels.conflict, demands[i].least - ceiling[i]);
    levels.heights[i] = Max(levels.heights[i], demands[i].least);
  }
  return levels;
}

}  // namespace terrane::settle
