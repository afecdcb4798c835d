// Heightmap files as people have them, decoded to one grid of numbers. See docs/heightmaps.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/tile/grid.h"

namespace terrane {

// 16,385 pixels square, which takes 1 GiB as floats.
inline constexpr int64_t kMaxHeightmapPixels = int64_t{16385} * 16385;

// What a file does not say about itself. Each member but the last is the recipe key of the same name, and
// each enum's recipe spellings follow it, in order.
struct HeightmapOptions {
  enum class ByteOrder { kLittle, kBig };
  static constexpr std::array<std::string_view, 2> kByteOrderNames = {"little", "big"};

  enum class SampleType { kUint8, kUint16, kInt16, kFloat32 };
  static constexpr std::array<std::string_view, 4> kSampleTypeNames = {"uint8", "uint16", "int16", "float32"};

  enum class Encoding { kGrey, kTerrainRgb, kTerrarium };
  static constexpr std::array<std::string_view, 3> kEncodingNames = {"gray", "terrain-rgb", "terrarium"};

  enum class CellUnits { kMetres, kFeet, kDegrees };
  static constexpr std::array<std::string_view, 3> kCellUnitsNames = {"meters", "feet", "degrees"};

  std::optional<std::array<int, 2>> pixels;  // Width and height of a RAW file that is not square.
  std::optional<ByteOrder> byte_order;       // Of a RAW file.
  std::optional<SampleType> sample_type;     // Of a RAW file.
  std::optional<Encoding> encoding;          // How a colour image holds heights.
  std::optional<CellUnits> cell_units;       // Of the cell size in an .asc file or a GeoTIFF.
  std::optional<double> no_data;             // A stored value that means "nothing here".
  int64_t max_pixels = kMaxHeightmapPixels;  // A larger file is refused before memory is taken for it.
};

// Metres on the ground between neighbouring pixels.
struct PixelSize {
  double x = 0;
  double z = 0;
};

struct Heightmap {
  // At (0, 0), with the first row northmost. Metres if is_elevation, and otherwise the file's own units.
  // NaN where there is no data, never infinite, and not all NaN.
  Grid<float> values;
  float white = 1;  // The stored value that white stands for: 255, 65535, or 1 for floats.
  bool is_elevation = false;
  std::optional<PixelSize> pixel_size;
  std::vector<std::string> warnings;
};

// Tells the format from the content, or failing that from the extension of `file_name`, in any case.
// InvalidArgument names the cause and any key that settles it, but not the file. Thread-safe, and gives the
// same bits on every machine.
absl::StatusOr<Heightmap> DecodeHeightmap(std::string_view bytes, std::string_view file_name,
                                          const HeightmapOptions& options = {});

}  // namespace terrane
