#pragma once

#include <tiffio.h>

#include <optional>

#include "core/formats/raster.h"

namespace terrane {

// GDAL's mark for missing samples, if the file has one.
std::optional<double> GeoTiffNoData(TIFF* tiff);

// Sets the pixel size and the vertical scale from the file's GeoTIFF tags, if any, and turns north to the
// top.
void ApplyGeoreferencing(TIFF* tiff, const HeightmapOptions& options, FileRaster& raster);

}  // namespace terrane
