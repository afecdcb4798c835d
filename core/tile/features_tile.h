// Positions are relative to the tile's north-west corner. Feature in tiles.proto explains the members.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace terrane {

// Numbered as in tiles.proto and terrane.h.
enum class FeatureKind {
  kRoad = 1,
  kChannel,
  kRiver,
  kPlatform,
  kBridge,
  kWaterfall,
  kRapids,
  kPool,
  kCaveMouth,
  kCavePassage,
  kCaveChamber,
  kArch,
  kOverhang,
  kSeaCave,
  kTunnel,
  kSettlement,
  kPlot,
  kField,
  kFord
};
// From FeatureKind::kRoad on, as GeoJSON and commands spell them.
inline constexpr std::string_view kFeatureKindNames[] = {
    "road",   "channel",    "river",        "platform",     "bridge", "waterfall", "rapids",
    "pool",   "cave_mouth", "cave_passage", "cave_chamber", "arch",   "overhang",  "sea_cave",
    "tunnel", "settlement", "plot",         "field",        "ford"};

// A LOD leaves out a feature that is less than this share of its sample spacing across.
inline constexpr double kLeastFeatureShare = 0.25;

struct TileFeature {
  uint64_t id = 0;
  FeatureKind kind = FeatureKind::kRoad;
  std::string name;
  float width = 0;
  std::vector<float> line;   // Three numbers for each point.
  std::vector<float> slabs;  // Twelve for each slab.
  float thickness = 0;
  uint64_t road = 0;
  uint64_t cave = 0;
  bool walkable = false;
  std::string type;
  uint64_t from = 0;
  uint64_t to = 0;
  uint64_t settlement = 0;

  friend bool operator==(const TileFeature&, const TileFeature&) = default;
};

struct FeaturesTile {
  std::vector<TileFeature> features;
};

inline size_t ByteSize(const FeaturesTile& tile) {
  size_t bytes = 0;
  for (const TileFeature& one : tile.features)
    bytes += sizeof(one) + one.name.size() + one.type.size() +
             sizeof(float) * (one.line.size() + one.slabs.size());
  return bytes;
}

}  // namespace terrane
