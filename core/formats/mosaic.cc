#include "core/formats/mosaic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/base/math.h"
#include "core/base/status_macros.h"

namespace terrane {
namespace {

MapArea AreaOf(const Sheet& sheet) {
  return sheet.raster.frame->AreaOf(sheet.raster.planes[0].width(), sheet.raster.planes[0].height());
}

double Extent(const MapArea& area) {
  return std::max(area.east - area.west, 0.0) * std::max(area.north - area.south, 0.0);
}

bool CoverTheSameGround(const MapArea& a, const MapArea& b) {
  const MapArea both{std::max(a.west, b.west), std::max(a.south, b.south), std::min(a.east, b.east),
                     std::min(a.north, b.north)};
  return Extent(both) > 0.9 * std::max(Extent(a), Extent(b));
}

// In the map's units.
PixelSize StepOf(const MapFrame& frame) {
  const PixelSize step{Length(frame.x_per_column, frame.y_per_column),
                       Length(frame.x_per_row, frame.y_per_row)};
  return frame.is_rotated() ? PixelSize{std::min(step.x, step.z), std::min(step.x, step.z)} : step;
}

// Bilinear, at a place that is counted from the outer corner. NaN outside, and where the nearest pixel is.
float ValueAt(const Grid<float>& plane, double column, double row) {
  // Headers round their numbers, which must not blur a file whose pixels are the mosaic's.
  constexpr double kSnap = 0.02;
  constexpr float kNothing = std::numeric_limits<float>::quiet_NaN();
  if (!(column >= -kSnap && row >= -kSnap && column <= plane.width() + kSnap &&
        row <= plane.height() + kSnap))
    return kNothing;
  const auto among_centers = [](double place, int count) {
    const double at = std::clamp(place - 0.5, 0.0, count - 1.0);
    return std::abs(at - std::floor(at + 0.5)) < kSnap ? std::floor(at + 0.5) : at;
  };
  const double x = among_centers(column, plane.width());
  const double z = among_centers(row, plane.height());
  if (std::isnan(plane.at(FloorToInt(x + 0.5), FloorToInt(z + 0.5)))) return kNothing;
  double sum = 0;
  double weights = 0;
  ForEachPoint(Rect::Spanning(FloorToInt(x), FloorToInt(z), CeilToInt(x), CeilToInt(z)),
               [&](int64_t i, int64_t j) {
                 if (std::isnan(plane.at(i, j))) return;
                 const double weight =
                     (1 - std::abs(x - static_cast<double>(i))) * (1 - std::abs(z - static_cast<double>(j)));
                 sum += weight * plane.at(i, j);
                 weights += weight;
               });
  return static_cast<float>(sum / weights);
}

// The mosaic's pixels that a sheet may cover.
Rect PixelsUnder(const Sheet& sheet, const FileRaster& mosaic) {
  const MapFrame& to = *mosaic.frame;
  const MapArea area = AreaOf(sheet);
  const auto index = [](double place, int count) { return FloorToInt(std::clamp(place, 0.0, count - 1.0)); };
  const int columns = mosaic.planes[0].width();
  const int rows = mosaic.planes[0].height();
  return Rect::Spanning(
      index((area.west - to.x) / to.x_per_column, columns), index((area.north - to.y) / to.y_per_row, rows),
      index((area.east - to.x) / to.x_per_column, columns), index((area.south - to.y) / to.y_per_row, rows));
}

// Fills only pixels that are still empty.
void Lay(const Sheet& sheet, FileRaster& mosaic) {
  const MapFrame& from = *sheet.raster.frame;
  const MapFrame& to = *mosaic.frame;
  const double determinant = from.x_per_column * from.y_per_row - from.x_per_row * from.y_per_column;
  ForEachPoint(PixelsUnder(sheet, mosaic), [&](int64_t column, int64_t row) {
    float& value = mosaic.planes[0].at(column, row);
    if (!std::isnan(value)) return;
    const double x = to.x - from.x + (static_cast<double>(column) + 0.5) * to.x_per_column;
    const double y = to.y - from.y + (static_cast<double>(row) + 0.5) * to.y_per_row;
    value = ValueAt(sheet.raster.planes[0], (x * from.y_per_row - y * from.x_per_row) / determinant,
                    (y * from.x_per_column - x * from.y_per_column) / determinant);
  });
}

absl::Status CheckFrames(const std::vector<Sheet>& sheets) {
  for (size_t i = 0; i < sheets.size(); ++i) {
    const Sheet& sheet = sheets[i];
    const double extent = Extent(AreaOf(sheet));
    const PixelSize step = StepOf(*sheet.raster.frame);
    if (!(extent > 0 && std::isfinite(extent) && step.x > 0 && step.z > 0))
      return absl::InvalidArgumentError(fmt::format("the georeferencing of {} gives it no size", sheet.name));
    if (sheet.raster.frame->system != sheets[0].raster.frame->system) {
      return absl::InvalidArgumentError(fmt::format(
          "{} and {} are in different coordinate systems; bring them into one with `gdalwarp -t_srs`",
          sheets[0].name, sheet.name));
    }
    for (size_t j = 0; j < i; ++j) {
      if (!CoverTheSameGround(AreaOf(sheet), AreaOf(sheets[j]))) continue;
      return absl::InvalidArgumentError(
          fmt::format("{} and {} cover the same ground; name only the heights, as in \"*_dem.tif\" or "
                      "\"download.zip/*_dem.tif\"",
                      sheets[j].name, sheet.name));
    }
  }
  return absl::OkStatus();
}

// Gives only the plane, the frame and the pixel size.
absl::StatusOr<FileRaster> JoinOnMap(std::vector<Sheet>& sheets, const RasterOptions& options) {
  constexpr int64_t kMostLayers = 16;
  TERRANE_RETURN_IF_ERROR(CheckFrames(sheets));
  MapFrame frame = *sheets[0].raster.frame;
  MapArea all = AreaOf(sheets[0]);
  PixelSize step = StepOf(frame);
  for (const Sheet& sheet : sheets) {
    const MapArea area = AreaOf(sheet);
    all = {std::min(all.west, area.west), std::min(all.south, area.south), std::max(all.east, area.east),
           std::max(all.north, area.north)};
    step = {std::min(step.x, StepOf(*sheet.raster.frame).x), std::min(step.z, StepOf(*sheet.raster.frame).z)};
  }
  FileRaster mosaic;
  if (sheets.size() == 1 && !frame.is_rotated()) {
    mosaic.planes = std::move(sheets[0].raster.planes);
    mosaic.frame = frame;
  } else {
    const auto count = [](double pixels) { return FloorToInt(std::min(pixels, 1e15) + 0.5); };
    TERRANE_ASSIGN_OR_RETURN(mosaic, NewRaster(count((all.east - all.west) / step.x),
                                               count((all.north - all.south) / step.z), 1, options));
    std::ranges::fill(mosaic.planes[0], std::numeric_limits<float>::quiet_NaN());
    mosaic.frame = {all.west,
                    all.north,
                    step.x,
                    0,
                    0,
                    -step.z,
                    frame.system,
                    frame.metres_per_unit,
                    frame.degrees_per_unit,
                    frame.is_web_mercator};
    // Where they overlap, the finest shows.
    std::vector<std::pair<double, size_t>> order;
    for (size_t i = 0; i < sheets.size(); ++i) order.emplace_back(StepOf(*sheets[i].raster.frame).x, i);
    std::ranges::sort(order);
    int64_t pixels_left = kMostLayers * mosaic.planes[0].rect().area();
    for (const auto& entry : order) {
      const Sheet& sheet = sheets[entry.second];
      if ((pixels_left -= PixelsUnder(sheet, mosaic).area()) < 0)
        return absl::InvalidArgumentError(
            fmt::format("the files lie over one another more than {} deep", kMostLayers));
      Lay(sheet, mosaic);
    }
  }
  const double center_y = (all.south + all.north) / 2;
  std::optional<HeightmapOptions::CellUnits> units = options.cell_units;
  if (!units && frame.system.empty()) {
    TERRANE_ASSIGN_OR_RETURN(units, GuessCellUnits(step.x, all.west, center_y));
  }
  mosaic.pixel_size = frame.OnGround(step, center_y, units);
  return mosaic;
}

}  // namespace

absl::StatusOr<FileRaster> JoinSheets(std::vector<Sheet> sheets, const RasterOptions& options) {
  if (sheets.size() == 1 && !sheets[0].raster.frame) return std::move(sheets[0].raster);
  for (const Sheet& sheet : sheets) {
    const FileRaster& first = sheets[0].raster;
    if (sheet.raster.is_elevation == first.is_elevation &&
        (first.is_elevation || sheet.raster.white == first.white))
      continue;
    return absl::InvalidArgumentError(
        fmt::format("{} and {} hold different kinds of samples; name only one kind, as in \"*.tif\"",
                    sheets[0].name, sheet.name));
  }
  const bool on_map =
      std::ranges::all_of(sheets, [](const Sheet& sheet) { return sheet.raster.frame.has_value(); });
  TERRANE_ASSIGN_OR_RETURN(FileRaster whole,
                           on_map ? JoinOnMap(sheets, options) : JoinTiledBuild(sheets, options));
  whole.white = sheets[0].raster.white;
  whole.is_float = sheets[0].raster.is_float;
  whole.is_elevation = sheets[0].raster.is_elevation;
  for (const Sheet& sheet : sheets) {
    for (const std::string& warning : sheet.raster.warnings) {
      if (std::ranges::count(whole.warnings, warning) == 0) whole.warnings.push_back(warning);
    }
  }
  return whole;
}

}  // namespace terrane
