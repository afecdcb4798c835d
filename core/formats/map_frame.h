#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/heightmap.h"

namespace terrane {

// A rectangle of a map, in the map's units.
struct MapArea {
  double west = 0;
  double south = 0;
  double east = 0;
  double north = 0;
};

// Where a file's pixels lie on its map, whose y runs north.
struct MapFrame {
  double x = 0;  // Of the first pixel's outer corner.
  double y = 0;
  double x_per_column = 0;
  double y_per_column = 0;
  double x_per_row = 0;
  double y_per_row = 0;

  std::string system;           // The same for files of one map. Empty if the file names none.
  double metres_per_unit = 1;   // Of a projected map.
  double degrees_per_unit = 0;  // Of any other.
  bool is_web_mercator = false;

  bool is_rotated() const { return y_per_column != 0 || x_per_row != 0; }
  // Holds the whole of each pixel.
  MapArea AreaOf(int columns, int rows) const;
  // The metres of a pixel that is `size` on the map. Zero if there can be none at `center_y`.
  PixelSize OnGround(PixelSize size, double center_y, std::optional<HeightmapOptions::CellUnits> units) const;
};

// For a file that does not name its map's units.
absl::StatusOr<HeightmapOptions::CellUnits> GuessCellUnits(double cell, double x, double y);

struct MappedFile {
  std::string system;
  MapArea area;
  int columns = 0;
  int rows = 0;
  PixelSize pixel_size;
};
// Nothing if the file is not georeferenced, or cannot be read without options.
std::optional<MappedFile> FindOnMap(std::string_view bytes, std::string_view file_name);

// What a TIFF file's tags say. All false and 0 for any other file.
struct TiffOutline {
  double sample_bytes = 0;  // Of all its pixels, without compression.
  bool is_placed = false;
  bool names_system = false;
  bool map_unit_in_doubt = false;
  bool needs_bundle = false;  // Alone, it is read as release 0.1 read it, and that is wrong.
};
TiffOutline OutlineTiff(std::string_view bytes);

}  // namespace terrane
