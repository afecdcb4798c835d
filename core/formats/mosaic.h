// Makes one grid of a bundle's files.
#pragma once

#include <string>
#include <vector>

#include "core/formats/raster.h"

namespace terrane {

// One file, reduced to one plane.
struct Sheet {
  std::string name;
  FileRaster raster;
};

// Lays the sheets out north-up by their frames, or else by names such as "land_x0_y1". REQUIRES: not empty.
absl::StatusOr<FileRaster> JoinSheets(std::vector<Sheet> sheets, const RasterOptions& options);

// The second way. Gives only the plane.
absl::StatusOr<FileRaster> JoinTiledBuild(const std::vector<Sheet>& sheets, const RasterOptions& options);

}  // namespace terrane
