#include "core/formats/map_frame.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/math.h"
#include "core/formats/raster.h"

namespace terrane {

MapArea MapFrame::AreaOf(int columns, int rows) const {
  const auto least = [&](double a, double b) { return std::min(a * columns, 0.0) + std::min(b * rows, 0.0); };
  return {x + least(x_per_column, x_per_row), y + least(y_per_column, y_per_row),
          x - least(-x_per_column, -x_per_row), y - least(-y_per_column, -y_per_row)};
}

PixelSize MapFrame::OnGround(PixelSize size, double center_y,
                             std::optional<HeightmapOptions::CellUnits> units) const {
  if (units ? *units == HeightmapOptions::CellUnits::kDegrees : degrees_per_unit != 0) {
    const double degrees = units ? 1 : degrees_per_unit;
    const double latitude = center_y * degrees;
    return std::abs(latitude) < 90 ? PixelSizeOfDegrees(size.x * degrees, size.z * degrees, latitude)
                                   : PixelSize{};
  }
  double metres = metres_per_unit;
  if (units) {
    metres = *units == HeightmapOptions::CellUnits::kFeet ? kMetresPerFoot : 1;
  } else if (is_web_mercator && std::abs(center_y) < 10 * kEquatorialRadius) {
    // Mercator stretches by 1 / cos(latitude), which is cosh(y / radius).
    constexpr double kLog2OfE = 1.4426950408889634;
    const double growth = Exp2(center_y / kEquatorialRadius * kLog2OfE);
    metres = 2 / (growth + 1 / growth);
  }
  return {size.x * metres, size.z * metres};
}

// Nobody surveys terrain at under a centimetre, or maps it at over a tenth of a degree; between the two, only
// the author knows.
absl::StatusOr<HeightmapOptions::CellUnits> GuessCellUnits(double cell, double x, double y) {
  if (cell >= 0.1 || std::abs(x) > 360 || std::abs(y) >= 90) return HeightmapOptions::CellUnits::kMetres;
  if (cell < 0.01) return HeightmapOptions::CellUnits::kDegrees;
  return absl::InvalidArgumentError(
      fmt::format("the grid's cell size of {} could be in degrees or in metres; set `cell_units`", cell));
}

}  // namespace terrane
