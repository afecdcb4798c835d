// Tiles named like "land_x0_y1". Tools differ in which way y runs, and in whether neighbours share an edge,
// so the heights along the seams tell both.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status_macros.h"
#include "core/formats/mosaic.h"

namespace terrane {
namespace {

// By column and row.
using BuildTiles = std::map<std::pair<int, int>, const Sheet*>;

// The number after the last `mark` that has one.
std::optional<int> NumberAfter(std::string_view name, std::string_view mark) {
  std::optional<int> found;
  for (size_t at = name.find(mark); at != std::string_view::npos; at = name.find(mark, at + 1)) {
    int16_t number = 0;
    if (std::from_chars(name.data() + at + mark.size(), name.data() + name.size(), number).ec == std::errc())
      found = number;
  }
  return found;
}

absl::StatusOr<BuildTiles> TilesByName(const std::vector<Sheet>& sheets) {
  BuildTiles tiles;
  for (const Sheet& sheet : sheets) {
    const std::string name = "_" + absl::AsciiStrToLower(sheet.name);
    const std::optional<int> column = NumberAfter(name, "_x");
    const std::optional<int> row =
        NumberAfter(name, "_y") ? NumberAfter(name, "_y") : NumberAfter(name, "_z");
    if (!column || !row) {
      return absl::InvalidArgumentError(
          fmt::format("several files must all be georeferenced, or all be named like land_x0_y0, and {} is "
                      "not; name fewer, as in "
                      "\"land_*.png\" or \"download.zip/land.png\"",
                      sheet.name));
    }
    const auto [other, is_new] = tiles.emplace(std::pair(*column, *row), &sheet);
    if (!is_new)
      return absl::InvalidArgumentError(
          fmt::format("{} and {} are the same tile; name only one build", other->second->name, sheet.name));
    if (sheet.raster.planes[0].rect() != sheets[0].raster.planes[0].rect())
      return absl::InvalidArgumentError(
          fmt::format("the tiles {} and {} differ in size", sheets[0].name, sheet.name));
  }
  return tiles;
}

// Sums of the steps over the seams, and of those just inside the tiles on either side.
struct SeamSteps {
  double across = 0;
  double inside = 0;

  void Add(float before, float last, float first, float after) {
    if (std::isnan(before + last + first + after)) return;
    across += std::abs(first - last);
    inside += std::abs(last - before) + std::abs(after - first);
  }
};

// `south` is 1 if rows are numbered from the north, or else -1.
SeamSteps MeasureSeams(const BuildTiles& tiles, int south) {
  SeamSteps steps;
  for (const auto& [place, sheet] : tiles) {
    const Grid<float>& a = sheet->raster.planes[0];
    const int last_x = a.width() - 1;
    const int last_z = a.height() - 1;
    if (last_x < 1 || last_z < 1) break;
    if (const auto next = tiles.find({place.first + 1, place.second}); next != tiles.end()) {
      const Grid<float>& b = next->second->raster.planes[0];
      for (int z = 0; z <= last_z; ++z)
        steps.Add(a.at(last_x - 1, z), a.at(last_x, z), b.at(0, z), b.at(1, z));
    }
    if (const auto next = tiles.find({place.first, place.second + south}); next != tiles.end()) {
      const Grid<float>& b = next->second->raster.planes[0];
      for (int x = 0; x <= last_x; ++x)
        steps.Add(a.at(x, last_z - 1), a.at(x, last_z), b.at(x, 0), b.at(x, 1));
    }
  }
  return steps;
}

}  // namespace

absl::StatusOr<FileRaster> JoinTiledBuild(const std::vector<Sheet>& sheets, const RasterOptions& options) {
  // Of the steps inside. Tiles that merely touch have about a half.
  constexpr double kSharedEdge = 0.05;
  constexpr double kCliff = 4;
  TERRANE_ASSIGN_OR_RETURN(const BuildTiles tiles, TilesByName(sheets));
  const int south = MeasureSeams(tiles, -1).across < MeasureSeams(tiles, 1).across ? -1 : 1;
  const SeamSteps steps = MeasureSeams(tiles, south);
  // A painted mask may well change along a seam.
  if (steps.across > kCliff * steps.inside && steps.inside > 0 && sheets[0].raster.white != 255) {
    return absl::InvalidArgumentError(
        "the tiles do not meet at their edges; build them without overlap, and with one range of heights for "
        "all");
  }
  const Rect tile = sheets[0].raster.planes[0].rect();
  // Level seams tell nothing, but tiles that share edges have 2^n + 1 pixels.
  const bool shares_edges =
      steps.inside + steps.across > 0 ? steps.across < kSharedEdge * steps.inside : tile.width % 2 == 1;
  const int64_t pitch_x = tile.width - (shares_edges ? 1 : 0);
  const int64_t pitch_z = tile.height - (shares_edges ? 1 : 0);
  std::vector<int> rows;
  for (const auto& [place, sheet] : tiles) rows.push_back(south * place.second);
  const int top = std::ranges::min(rows);
  const int left = tiles.begin()->first.first;
  TERRANE_ASSIGN_OR_RETURN(FileRaster whole,
                           NewRaster((tiles.rbegin()->first.first - left) * pitch_x + tile.width,
                                     (std::ranges::max(rows) - top) * pitch_z + tile.height, 1, options));
  std::ranges::fill(whole.planes[0], std::numeric_limits<float>::quiet_NaN());
  for (const auto& [place, sheet] : tiles) {
    for (int z = 0; z < tile.height; ++z) {
      std::copy_n(
          &sheet->raster.planes[0].at(0, z), tile.width,
          &whole.planes[0].at((place.first - left) * pitch_x, (south * place.second - top) * pitch_z + z));
    }
  }
  return whole;
}

}  // namespace terrane
