// What the heightmap decoders share. Each turns one format into a FileRaster; heightmap.cc does the rest.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/channel.h"
#include "core/formats/doubts.h"
#include "core/formats/heightmap.h"
#include "core/formats/map_frame.h"
#include "core/tile/grid.h"

namespace terrane {

struct RasterOptions : HeightmapOptions {
  std::optional<Channel> channel;  // With one, a decoder gives that plane alone.
};

// A file's stored samples, north row first, without alpha.
struct FileRaster {
  std::vector<Grid<float>> planes;  // Grey, or red, green and blue. NaN for no data.
  float white = 1;                  // 1 for floats.
  bool is_float = false;
  bool is_lossy = false;
  bool is_elevation = false;
  double metres_per_unit = 1;  // With `metres_at_zero`, turns an elevation file's values into metres.
  double metres_at_zero = 0;
  std::optional<PixelSize> pixel_size;
  std::vector<std::string> warnings;

  // Only a bundle applies these. A file that is stored alone keeps the terrain that it has always given.
  std::optional<MapFrame> frame;
  double applied_height_unit = 1;     // The metres in `metres_per_unit` and `metres_at_zero`.
  std::optional<double> height_unit;  // Those that the file states.
  std::vector<std::string> doubts_if_alone;
};

// Which of a pixel's samples the channel is. Grey stands for each of the colours.
absl::StatusOr<int> SampleOfChannel(Channel channel, int samples_per_pixel);

// Checks the size against the limit, and only then takes the memory. The samples are unset.
absl::StatusOr<FileRaster> NewRaster(int64_t width, int64_t height, int planes, const RasterOptions& options);

void MirrorColumns(FileRaster& raster);
void MirrorRows(FileRaster& raster);
// Turns a raster upright, given its TIFF or Exif orientation, 1 to 8.
void Orient(FileRaster& raster, int orientation);

// A pixel of so many degrees, in metres on the WGS 84 ellipsoid.
PixelSize PixelSizeOfDegrees(double longitude_step, double latitude_step, double latitude);
inline constexpr double kMetresPerFoot = 0.3048;
inline constexpr double kEquatorialRadius = 6378137;

absl::StatusOr<FileRaster> DecodePng(std::string_view bytes, const RasterOptions& options);
absl::StatusOr<FileRaster> DecodeJpeg(std::string_view bytes, const RasterOptions& options);
absl::StatusOr<FileRaster> DecodeExr(std::string_view bytes, const RasterOptions& options);
absl::StatusOr<FileRaster> DecodeTiff(std::string_view bytes, const RasterOptions& options);
absl::StatusOr<FileRaster> DecodeRaw(std::string_view bytes, const RasterOptions& options);
// `name` is the file's, in lower case: it gives the latitude.
absl::StatusOr<FileRaster> DecodeHgt(std::string_view bytes, std::string_view name,
                                     const RasterOptions& options);
absl::StatusOr<FileRaster> DecodeAsc(std::string_view bytes, const RasterOptions& options);
bool StartsLikeAsc(std::string_view bytes);

}  // namespace terrane
