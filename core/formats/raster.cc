#include "core/formats/raster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/math.h"

namespace terrane {
namespace {

void Transpose(FileRaster& raster) {
  for (Grid<float>& plane : raster.planes) {
    Grid<float> turned({0, 0, plane.height(), plane.width()});
    ForEachPoint(plane.rect(), [&](int64_t x, int64_t z) { turned.at(z, x) = plane.at(x, z); });
    plane = std::move(turned);
  }
}

}  // namespace

absl::StatusOr<FileRaster> NewRaster(int64_t width, int64_t height, int planes,
                                     const RasterOptions& options) {
  if (width < 1 || height < 1) {
    return absl::InvalidArgumentError(
        fmt::format("the image is {} x {} pixels, so it is empty", width, height));
  }
  const int64_t limit = std::min(options.max_pixels, kMaxHeightmapPixels);
  if (width > limit / height) {
    return absl::InvalidArgumentError(
        fmt::format("the image is {} x {} pixels, over the limit of {} in all; crop it or scale it down",
                    width, height, limit));
  }
  FileRaster raster;
  for (int i = 0; i < planes; ++i) {
    raster.planes.emplace_back(Rect{0, 0, static_cast<int>(width), static_cast<int>(height)});
  }
  return raster;
}

absl::StatusOr<int> SampleOfChannel(Channel channel, int samples_per_pixel) {
  if (channel != Channel::kAlpha) return samples_per_pixel < 3 ? 0 : static_cast<int>(channel);
  if (samples_per_pixel == 2 || samples_per_pixel >= 4) return samples_per_pixel == 2 ? 1 : 3;
  return absl::InvalidArgumentError("`channel` is \"a\", but the image has no alpha");
}

void MirrorColumns(FileRaster& raster) {
  for (Grid<float>& plane : raster.planes) {
    for (int z = 0; z < plane.height(); ++z) std::reverse(&plane.at(0, z), &plane.at(0, z) + plane.width());
  }
}

void MirrorRows(FileRaster& raster) {
  for (Grid<float>& plane : raster.planes) {
    for (int z = 0; z < plane.height() / 2; ++z) {
      std::swap_ranges(&plane.at(0, z), &plane.at(0, z) + plane.width(),
                       &plane.at(0, plane.height() - 1 - z));
    }
  }
}

void Orient(FileRaster& raster, int orientation) {
  if (orientation < 2 || orientation > 8) return;
  if (orientation >= 5) Transpose(raster);
  // Where the first pixel now belongs: top left, top right, bottom right or bottom left.
  const int corner = (orientation - 1) % 4;
  if (corner == 1 || corner == 2) MirrorColumns(raster);
  if (corner >= 2) MirrorRows(raster);
}

PixelSize PixelSizeOfDegrees(double longitude_step, double latitude_step, double latitude) {
  constexpr double kEccentricitySquared = 6.69437999014e-3;
  const double sine = SinDegrees(latitude);
  const double squash = 1 - kEccentricitySquared * sine * sine;
  const double east_radius = kEquatorialRadius / std::sqrt(squash);
  const double north_radius = east_radius * (1 - kEccentricitySquared) / squash;
  return {east_radius * CosDegrees(latitude) * longitude_step * (kPi / 180),
          north_radius * latitude_step * (kPi / 180)};
}

}  // namespace terrane
