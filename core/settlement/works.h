// What is built for a layout, now on the finest ground: the heights of its roads and floors, and
// its fords, bridges and tunnels. No line moves.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/settlement/layout.h"
#include "core/volume/formation.h"

namespace terrane::settle {

// Only levels whose samples are at most this many metres apart show the works, so distant tiles never need
// the finest ground.
inline constexpr double kWorksSpacing = 4;

// What carries a road from one station to the next.
enum class Bed : uint8_t { kGround, kFord, kDeck, kTunnel };

// A length of road, a square or a building's pad, and the bank around it.
struct Earthwork {
  Point from;  // The ends of its centre line.
  Point to;
  float from_height = 0;
  float to_height = 0;
  float half_width = 0;  // Of what is made level.
  float bank = 0;        // Metres beyond that within which it meets the ground.
  Bed bed = Bed::kGround;
  bool is_pad = false;    // Its ends are square, and not round.
  float pool = kNoWater;  // The level of a ford's water.

  Box Bounds() const { return Box::Spanning(from, to).Grown((is_pad ? 1.42 : 1) * half_width + bank); }
};

// A ford, a bridge or a tunnel: stations `first` to `last` of a way.
struct Crossing {
  uint64_t id = 0;
  Bed bed = Bed::kDeck;
  size_t way = 0;
  size_t first = 0;
  size_t last = 0;
  FeaturePtr bridge;  // One or the other, for what it is.
  FormationPtr tunnel;
  Box bounds;
};

struct Works {
  std::vector<float> heights;          // Of each station.
  std::vector<std::vector<Bed>> beds;  // For each way, after each station but its last.
  // For each plot of each settlement. None where the ground has turned out to be too wet or too steep.
  std::vector<std::vector<std::optional<float>>> floors;
  std::vector<Earthwork> earthworks;
  std::vector<Crossing> crossings;
};
size_t ByteSize(const Works& works);

// Null if the context is stopped.
std::shared_ptr<const Works> WorksOf(const CountryPtr& country, const std::shared_ptr<const Layout>& layout,
                                     StepContext& context);

}  // namespace terrane::settle
