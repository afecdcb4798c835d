// The roads of one district as a graph, and the heights that keep them within their grade.
#pragma once

#include <span>
#include <vector>

#include "core/settlement/router.h"

namespace terrane::settle {

// About the metres from one station to the next.
inline constexpr double kStationStep = 4;

// A point on a road's centre line.
struct Station {
  // A gate keeps its planned height, and an end on a drawn road takes that road's. A seam, where two parts of
  // a layout meet, takes the ground's.
  enum class Pin : uint8_t { kFree, kGate, kDrawnRoad, kSeam };

  Point at;
  float height = 0;  // As planned on coarse land.
  Pin pin = Pin::kFree;
  bool level = false;  // It is on a square.
  bool easy = false;   // The road is planned on dry ground here, and well within its grade.
};

// A road from one junction, settlement or gate to the next, or a street. Ways that meet share a station.
struct Way {
  uint64_t id = 0;
  RoadKind kind = RoadKind::kNone;
  std::vector<int> stations;
  uint64_t from = 0;  // The ids of what a road's ends are at.
  uint64_t to = 0;
  uint64_t settlement = 0;  // That of a street.
};

struct Network {
  std::vector<Station> stations;
  std::vector<Way> ways;

  std::vector<Point> LineOf(const Way& way) const;
};
size_t ByteSize(const Network& network);

// A smooth line with a point about every kStationStep, through the first and last of `route`. It strays from
// the others less where the land is steep. Its first `straight` metres keep their heading.
std::vector<Waypoint> Smoothed(std::span<const Waypoint> route, double straight, const Land& land);

// The most that the road may rise or fall between two stations.
struct Span {
  int a = 0;
  int b = 0;
  float rise = 0;
};

// A road is nearly level at a junction, and gentler round a bend, whose inner edge is the steeper.
std::vector<Span> SpansOf(const Network& network, const RoadRules& rules, float grade);

// What is asked of the height of one station.
struct Demand {
  float wanted = 0;
  float least = kNoWater;
  bool exact = false;  // It must be `least`.
};

struct Levels {
  std::vector<float> heights;
  // The most metres by which the demands conflict. If above 0, some span is that much too steep.
  float conflict = 0;
};

// Smooth heights near those that are wanted, which meet every demand and every span's limit if any can.
Levels SolveLevels(std::span<const Span> spans, std::span<const Demand> demands);

// What a road wants: the ground, unless it was planned far from that, as in a tunnel.
inline float WantedHeight(float ground, float planned) {
  return Lerp(ground, planned, SmoothStep(4, 9, std::abs(planned - ground)));
}

}  // namespace terrane::settle
