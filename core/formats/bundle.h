// A bundle is what is stored of a heightmap that came as more than one plain file: with sidecars, in an
// archive, in tiles, or in a format that GDAL had to convert. Stored worlds hold bundles, so neither the
// layout nor its meaning may change.
//
// After the signature comes a line with the number of parts. Each part is then a line of "SIZE UPSIDE_DOWN
// PICTURE HEIGHT_UNIT NAME", and SIZE bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace terrane {

struct BundlePart {
  std::string name;             // Gives a tile's place, and the format of a file that has no header.
  std::string_view bytes;       // In a format that has a decoder here.
  bool is_upside_down = false;  // Its georeferencing has north at the wrong end.
  bool is_picture = false;      // Georeferencing does not make it an elevation file.
  double height_unit = 0;       // In metres, if that is known better than the bytes say.
};

bool IsBundle(std::string_view bytes);
std::string EncodeBundle(std::span<const BundlePart> parts);
// The parts point into `bytes`.
absl::StatusOr<std::vector<BundlePart>> DecodeBundle(std::string_view bytes);

}  // namespace terrane
