#include "core/base/status_macros.h"
#include "core/formats/png_codec.h"
#include "core/formats/raster.h"

namespace terrane {

absl::StatusOr<FileRaster> DecodePng(std::string_view bytes, const RasterOptions& options) {
  FileRaster raster;
  const auto make_room = [&](const PngLayout& layout) -> absl::Status {
    const int planes = layout.channels < 3 || options.channel ? 1 : 3;
    TERRANE_ASSIGN_OR_RETURN(raster, NewRaster(layout.width, layout.height, planes, options));
    return absl::OkStatus();
  };
  TERRANE_ASSIGN_OR_RETURN(const PngImage image, ReadPng(bytes, make_room));
  TERRANE_ASSIGN_OR_RETURN(const int first,
                           SampleOfChannel(options.channel.value_or(Channel::kRed), image.channels));
  const int white = (1 << image.stored_bits) - 1;
  const int widening = ((1 << image.bits) - 1) / white;
  raster.white = static_cast<float>(white);
  const auto* pixel = reinterpret_cast<const uint8_t*>(image.samples.get());
  for (size_t i = 0; i < raster.planes[0].size(); ++i, pixel += image.pixel_bytes()) {
    for (size_t plane = 0; plane < raster.planes.size(); ++plane) {
      const size_t channel = first + plane;
      const int value =
          image.bits == 16 ? pixel[2 * channel + 1] << 8 | pixel[2 * channel] : pixel[channel] / widening;
      raster.planes[plane][i] = static_cast<float>(value);
    }
  }
  return raster;
}

}  // namespace terrane
