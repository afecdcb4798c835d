#pragma once

#include <string>
#include <vector>

#include "core/edit/water_proof.h"
#include "core/field/ground.h"
#include "core/step/key.h"
#include "core/tile/region.h"

namespace terrane {

// Values on a grid that is laid out in metres, and so outlasts a change of the world's own.
struct Raster {
  Point corner;        // Of the north-west point.
  double spacing = 1;  // Metres between points.
  Grid<float> values;  // From (0, 0). Either empty, or at least 2 x 2.

  static Raster Of(const Grid<float>& samples, const Region& region);

  bool empty() const { return values.empty(); }
  Box Bounds() const;
  // Interpolated between the points. 0 outside them, where `inside`, if given, is 0 and not 1.
  Grid<float> Sample(const Region& region, Grid<float>* inside = nullptr) const;
  // The value at the nearest point.
  float Nearest(Point at) const;
};

// What the recipe gave an area, without any edit's heights.
struct KeptArea {
  struct Level {
    Raster heights;
    Raster water;  // As Ground::water, at the same points.
    std::vector<RiverCourse> rivers;
    std::vector<RiverCourse> drawn_rivers;
  };
  struct Standing {
    uint64_t id = 0;
    uint32_t species = 0;  // Index into `species`.
    Point at;
    float yaw = 0;
    float scale = 1;
    uint32_t variant = 0;
    float tint = 0;
  };

  std::vector<Level> levels;  // From the finest.
  float sea_level = kNoWater;
  std::vector<std::string> species;
  std::vector<Standing> instances;
};

// The numbers that belong to an edit beside its table: what it found on the ground when it was made, or what
// a brush sent. With them it reads no ground but the sample that it changes, so stacked edits need no halo.
struct Readings {
  std::vector<float> footings;  // As LayerEffect::footings gave them.
  Raster mask;                  // Stands in for `where`. Of a patch, the weights.
  Raster heights;               // Added to the ground, in place of a whole layer. Of a patch, the heights.
  std::string species;          // Of the instance that it removes.
  WaterProof proof;
  KeptArea kept;  // With it, `mask` is 1 in the area and falls to 0 across its margin.

  Key Digest() const;
};

size_t ByteSize(const Readings& readings);

}  // namespace terrane
