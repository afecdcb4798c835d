#pragma once

#include <vector>

#include "core/step/key.h"
#include "core/tile/region.h"
#include "core/edit/water_proof.h"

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
};

// The numbers that belong to an edit beside its table: what it found on the ground when it was made, or what
// a brush sent. With them it reads no ground but the sample that it changes, so stacked edits need no halo.
struct Readings {
  std::vector<float> footings;  // As LayerEffect::footings gave them.
  Raster mask;                  // Stands in for `where`. Of a patch, the weights.
  Raster heights;               // Added to the ground, in place of a whole layer. Of a patch, the heights.
  std::string species;          // Of the instance that it removes.
  WaterProof proof;

  Key Digest() const;
};

inline size_t ByteSize(const Readings& readings) {
  return readings.footings.size() * sizeof(float) + ByteSize(readings.mask.values) +
         ByteSize(readings.heights.values);
}

}  // namespace terrane
