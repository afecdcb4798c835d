#pragma once

#include <array>
#include <vector>

#include "core/tile/address.h"
#include "core/tile/features_tile.h"
#include "core/tile/tile_data.h"
#include "core/tile/world_info.h"

namespace terrane::map {

// Positions and sizes here are in pixels, counted from the world's origin.
struct RiverSegment {
  Point from;
  Point to;
  float from_width = 0;
  float to_width = 0;
};

struct Plant {
  uint64_t id = 0;
  Point place;
  float radius = 0;  // Of the crown.
  float height = 0;
  Color color;
  float foot = 0;  // In metres, if it has a height of its own. Otherwise infinite.
  Point half;      // Of its footprint, if it has one,
  float yaw = 0;   // before it is turned by so many degrees.
};

// The top of one slab of a bridge or platform.
struct Deck {
  std::array<Point, 4> corners;
  float height = 0;  // In metres, at its middle.
  bool is_bridge = false;
};

// A generated road, a plot or a settlement.
struct SettledShape {
  FeatureKind kind = FeatureKind::kRoad;
  std::vector<Point> points;
  float metres = 0;  // Across.
  bool is_main = false;
};

// Tiles joined into one sheet, so that drawing knows of no tile borders. They may be added in any order.
class Layers {
 public:
  Layers(WorldInfo world, const Rect& samples, int lod);

  void Add(const TileAddress& address, const HeightTile& tile);
  void Add(const TileAddress& address, const SplatTile& tile);
  void Add(const TileAddress& address, const ImageTile& colors);
  void Add(const TileAddress& address, const WaterTile& tile);
  void Add(const TileAddress& address, const VegetationTile& tile);
  void Add(const TileAddress& address, const FeaturesTile& tile);

  const Rect& samples() const { return heights_.rect(); }
  // Metres between samples.
  double spacing() const { return spacing_; }
  const Grid<float>& heights() const { return heights_; }
  // The surfaces' colours, mixed by their weights.
  const Grid<Color>& ground() const { return ground_; }
  // NaN where dry.
  const Grid<float>& water_levels() const { return water_levels_; }
  const Grid<bool>& flowing() const { return flowing_; }
  const std::vector<RiverSegment>& rivers() const { return rivers_; }
  const std::vector<Plant>& plants() const { return plants_; }
  const std::vector<Deck>& decks() const { return decks_; }
  const std::vector<SettledShape>& settled() const { return settled_; }

 private:
  Point ToPixels(const TileAddress& address, float x, float z) const;

  WorldInfo world_;
  double spacing_;
  Grid<float> heights_;
  Grid<Color> ground_;
  Grid<float> water_levels_;
  Grid<bool> flowing_;
  std::vector<RiverSegment> rivers_;
  std::vector<Plant> plants_;
  std::vector<Deck> decks_;
  std::vector<SettledShape> settled_;
};

}  // namespace terrane::map
