// What lies on the ground and no heightmap holds: water, roads, rivers, bridges and platforms.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "support/export/glb.h"
#include "support/export/job.h"
#include "support/export/lines.h"

namespace terrane::exports {

// How a format wants them.
struct OverlayStyle {
  Point origin;                // The place in the world that is its (0, 0).
  bool meshes = true;          // water.glb and bridges.glb.
  bool turns_meshes = false;   // By half a turn, for an engine that mirrors glTF's x and has z north.
  bool has_northings = false;  // In features.geojson.
  // If set, splines.csv is written. It takes metres east, up and south of the origin.
  std::function<std::array<double, 3>(double x, double y, double z)> spline_axes;
  double units_per_metre = 1;
};

// Gathers what lies in the job's samples. Lines are held in memory, and meshes on disk.
class Overlays {
 public:
  Overlays(Job& job, OverlayStyle style);

  // Adds the kinds that it needs, heights among them.
  static void Ask(const Job& job, std::vector<TileQuery>& kinds);
  // It passes over tiles of other kinds.
  absl::Status Add(const Tile& tile);
  // REQUIRES: this water tile was the last to be added.
  MeshTile MeshOfWater(const Tile& tile) const;
  void Write();

 private:
  struct Deck {
    TileFeature feature;
    Point corner;
  };

  Box Area() const;
  absl::Status AddWater(const Tile& tile, const WaterTile& water);
  void AddFeature(const TileFeature& feature, Point corner);
  Json NodeAt(const std::string& name, Point corner, size_t mesh) const;
  void WriteDecks() const;
  void WriteGeoJson(const std::vector<Line>& lines) const;
  void WriteSplines(const std::vector<Line>& lines) const;

  Job& job_;
  const OverlayStyle style_;
  Grid<float> ground_;  // Of the last height tile.
  Glb water_;
  const size_t water_material_;
  bool has_water_mesh_ = false;
  std::vector<Line> stretches_;
  std::vector<Deck> decks_;
  std::vector<Deck> places_;  // Settlements, plots and fields.
  std::set<uint64_t> whole_ids_;
  std::map<uint64_t, Json> ties_;  // Of the lines.
};

}  // namespace terrane::exports
