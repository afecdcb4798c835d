#include "client/cli/places.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"

namespace terrane::cli {
namespace {

// For a world without bounds, in LOD 0 cells.
constexpr double kDefaultReach = 8192;

bool Parse(const std::string& text, int64_t& value) { return absl::SimpleAtoi(text, &value); }
bool Parse(const std::string& text, double& value) {
  return absl::SimpleAtod(text, &value) && std::isfinite(value);
}

template <class T>
std::optional<std::array<T, 2>> ParsePair(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text, ',');
  std::array<T, 2> pair{};
  if (words.size() != 2 || !Parse(words[0], pair[0]) || !Parse(words[1], pair[1])) return std::nullopt;
  return pair;
}

// West, north, east and south, from any two opposite corners or from one alone.
template <class T>
std::optional<std::array<T, 4>> ParseCorners(const std::string& text) {
  const std::vector<std::string> corners = absl::StrSplit(text, ':');
  const auto a = ParsePair<T>(corners.front());
  const auto b = ParsePair<T>(corners.back());
  if (corners.size() > 2 || !a || !b) return std::nullopt;
  return std::array{std::min((*a)[0], (*b)[0]), std::min((*a)[1], (*b)[1]), std::max((*a)[0], (*b)[0]),
                    std::max((*a)[1], (*b)[1])};
}

// From the first and last column and row of samples.
absl::StatusOr<Selection> Select(const std::array<int64_t, 4>& edges, const GridSpec& grid, int lod,
                                 int64_t max_samples) {
  const auto [west, north, east, south] = edges;
  const int64_t width = east - west + 1;
  const int64_t height = south - north + 1;
  if (width > max_samples / height || std::max(width, height) > std::numeric_limits<int>::max()) {
    return absl::InvalidArgumentError(fmt::format(
        "the region is {} x {} samples at LOD {}, and the limit is {} in all; choose less, or a coarser LOD",
        width, height, lod, max_samples));
  }
  // The last column and row are the far edge of a tile that is needed anyway.
  return Selection{lod, Rect::Spanning(west, north, east - 1, south - 1).Blocks(grid.cells),
                   Rect::Spanning(west, north, east, south)};
}

absl::StatusOr<std::array<int64_t, 4>> ReadTileEdges(const Arguments& arguments, const GridSpec& grid,
                                                     int lod) {
  const auto corners = ParseCorners<int64_t>(arguments.Text("--tiles"));
  if (!corners) return arguments.Refuse("--tiles", "X0,Z0:X1,Z1 in whole tiles, such as -2,-2:1,1");
  const auto [west, north, east, south] = *corners;
  TERRANE_RETURN_IF_ERROR(grid.Check({west, north, lod}));
  TERRANE_RETURN_IF_ERROR(grid.Check({east, south, lod}));
  return std::array{west * grid.cells, north * grid.cells, (east + 1) * grid.cells, (south + 1) * grid.cells};
}

absl::StatusOr<Box> ReadArea(const Arguments& arguments, const WorldInfo& world) {
  if (!arguments.Has("--area"))
    return world.bounds.value_or(Box::Around({}, kDefaultReach * world.grid.cell_size));
  const auto corners = ParseCorners<double>(arguments.Text("--area"));
  if (!corners || (*corners)[0] == (*corners)[2] || (*corners)[1] == (*corners)[3]) {
    return arguments.Refuse("--area", "opposite corners X0,Z0:X1,Z1 in metres, such as -500,-500:500,500");
  }
  const Box area = {{(*corners)[0], (*corners)[1]}, {(*corners)[2], (*corners)[3]}};
  TERRANE_RETURN_IF_ERROR(world.grid.TileAt(area.min, 0).status());
  TERRANE_RETURN_IF_ERROR(world.grid.TileAt(area.max, 0).status());
  return area;
}

}  // namespace

absl::StatusOr<TileAddress> ReadTile(const Arguments& arguments, const std::string& name) {
  const auto pair = ParsePair<int64_t>(arguments.Text(name));
  if (!pair) return arguments.Refuse(name, "X,Z in whole tiles, such as -3,5");
  return TileAddress{(*pair)[0], (*pair)[1]};
}

absl::StatusOr<Point> ReadPoint(const Arguments& arguments, const std::string& name) {
  const auto pair = ParsePair<double>(arguments.Text(name));
  if (!pair) return arguments.Refuse(name, "X,Z in metres, such as -120.5,300");
  return Point{(*pair)[0], (*pair)[1]};
}

absl::StatusOr<PathEnd> ReadPathEnd(const Arguments& arguments, const std::string& name) {
  const std::vector<std::string> words = absl::StrSplit(arguments.Text(name), ',');
  Point at;
  double y = 0;
  if (Parse(words.front(), at.x) && Parse(words.back(), at.z)) {
    if (words.size() == 2) return PathEnd(at);
    if (words.size() == 3 && Parse(words[1], y)) return PathEnd(at, y);
  }
  return arguments.Refuse(name, "X,Z or X,Y,Z in metres, such as -120.5,300");
}

absl::StatusOr<std::array<Point, 2>> ReadEnds(const Arguments& arguments, const std::string& name) {
  const std::vector<std::string> ends = absl::StrSplit(arguments.Text(name), ':');
  const auto from = ParsePair<double>(ends.front());
  const auto to = ParsePair<double>(ends.back());
  if (ends.size() != 2 || !from || !to)
    return arguments.Refuse(name, "X0,Z0:X1,Z1 in metres, such as 0,0:250,-80");
  return std::array<Point, 2>{{{(*from)[0], (*from)[1]}, {(*to)[0], (*to)[1]}}};
}

std::vector<Option> SelectionOptions() {
  return {{"--tiles", "X0,Z0:X1,Z1", "The region in tiles, both ends included (default: the world's bounds)"},
          {"--area", "X0,Z0:X1,Z1", "The region in metres"}};
}

absl::Status CheckRegionIsKnown(const Arguments& arguments, const WorldInfo& world) {
  if (world.bounds || arguments.Has("--tiles") || arguments.Has("--area")) return absl::OkStatus();
  return absl::InvalidArgumentError("the world has no bounds, so give --tiles or --area");
}

absl::StatusOr<Selection> ReadSelection(const Arguments& arguments, const WorldInfo& world,
                                        int64_t fitting_width, int64_t max_samples) {
  const GridSpec& grid = world.grid;
  TERRANE_ASSIGN_OR_RETURN(int lod, arguments.Integer("--lod", 0, kMaxLod));
  if (arguments.Has("--tiles")) {
    if (arguments.Has("--area")) return absl::InvalidArgumentError("give --tiles or --area, not both");
    TERRANE_ASSIGN_OR_RETURN(const auto edges, ReadTileEdges(arguments, grid, lod));
    return Select(edges, grid, lod, max_samples);
  }
  TERRANE_ASSIGN_OR_RETURN(const Box area, ReadArea(arguments, world));
  const double across = std::max(area.max.x - area.min.x, area.max.z - area.min.z);
  while (!arguments.Has("--lod") && lod < kMaxLod &&
         across / grid.Spacing(lod) + 1 > static_cast<double>(fitting_width)) {
    ++lod;
  }
  const double spacing = grid.Spacing(lod);
  const int64_t west = FloorToInt(area.min.x / spacing);
  const int64_t north = FloorToInt(area.min.z / spacing);
  return Select({west, north, std::max(west + 1, CeilToInt(area.max.x / spacing)),
                 std::max(north + 1, CeilToInt(area.max.z / spacing))},
                grid, lod, max_samples);
}

}  // namespace terrane::cli
