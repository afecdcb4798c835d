#pragma once

#include <tiffio.h>

#include <optional>

#include "core/formats/raster.h"

namespace terrane {

// GDAL's mark for missing samples, if the file has one.
std::optional<double> GeoTiffNoData(TIFF* tiff);

// Sets the pixel size and the frame from the file's GeoTIFF tags, if any, and turns north to the top.
void ApplyGeoreferencing(TIFF* tiff, const RasterOptions& options, FileRaster& raster);
// Makes an elevation file of a raster that has a frame, with the vertical scale that the tags give.
void ApplyHeightUnits(TIFF* tiff, FileRaster& raster);

// All but `sample_bytes`.
TiffOutline OutlineGeoreferencing(TIFF* tiff);

}  // namespace terrane
