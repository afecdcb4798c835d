// A formation is one cave, arch or carve: signed-distance shapes that are cut from the ground or added to it,
// in order. Positions are in world metres.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/step/key.h"
#include "core/tile/points.h"
#include "core/tile/queries.h"

namespace terrane {

inline Point OnMap(const Position& at) { return {at.x, at.z}; }
inline Point Stepped(Point from, Point way, double metres) {
  return {from.x + way.x * metres, from.z + way.z * metres};
}
// The unit vector that is east at 0 degrees, and turns clockwise from above.
inline Point Heading(double yaw) { return {CosDegrees(yaw), SinDegrees(yaw)}; }
inline Point Across(Point way) { return {-way.z, way.x}; }

// A level shows a shape only if its radius is at least this share of the samples' spacing.
inline constexpr double kLeastRadiusShare = 0.75;
// Metres from a cave's mouth beyond which only the finest level has it.
inline constexpr float kSeenFromOutside = 48;

// An egg that is swept along a straight line.
struct RockShape {
  struct End {
    Position at;
    float radius = 0;           // On the map.
    float floor = -kInfinity;   // Nothing is cut under it. Both ends have one, or neither.
    float mouth_distance = -1;  // Metres along its cave. Negative if it is part of none.
  };

  End from;
  End to;
  float stretch = 1;    // Its height over its width.
  float roughness = 0;  // From 0 to 1.
  float dish = 0;       // The grade at which its floor rises away from its line.
  bool fills = false;
  // These shape its upper half. From -1, a pointed roof, to 1, a flat one on upright walls;
  float corners = 0;
  // and the grades along x and z at which its walls lean and its roof tilts.
  float skew_x = 0;
  float skew_z = 0;

  float widest() const { return Max(from.radius, to.radius); }
  bool has_floor() const { return from.floor > -kInfinity; }
  // The most metres by which its surface is pushed out, and the most by which ledges then widen it, as a
  // share.
  float Swell(double cell_size) const;
  float Bulge(double cell_size) const;
  float Ledges() const { return 0.2f * roughness; }
  // These hold it however rough it is.
  Box Bounds(double cell_size) const;
  double Top(double cell_size) const;
  double Bottom(double cell_size) const;
};

// Standing water, which fills what has been cut within a circle.
struct CavePool {
  Point center;
  float radius = 0;
  float level = 0;
};

// What a formation adds to features tiles.
struct Landmark {
  FeatureKind kind = FeatureKind::kTunnel;
  uint64_t id = 0;
  std::vector<Position> line;
  float width = 0;
  uint64_t cave = 0;
  bool walkable = false;
};

struct Formation {
  std::string name;  // May be empty.
  std::vector<RockShape> shapes;
  std::vector<CavePool> pools;
  std::vector<Landmark> landmarks;

  // A few boxes that hold all the shapes. A long tunnel touches few of the tiles in its bounds.
  std::vector<Box> Pieces(double cell_size) const;
  // A level whose samples are further apart has none of it.
  double Width() const;
};
using FormationPtr = std::shared_ptr<const Formation>;
using Formations = std::vector<FormationPtr>;

size_t ByteSize(const Formation& formation);

}  // namespace terrane
