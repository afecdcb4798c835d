#include "core/volume/carve.h"

#include <fmt/core.h>

#include <algorithm>

namespace terrane {
namespace {

// These bound the time that one carve costs. All but the first count cells.
constexpr int kMostCarvePoints = 4096;
constexpr double kWidestCarveRadius = 64;
constexpr double kLongestCarve = 65536;
constexpr double kLargestCarve = 1e8;

double Span(const Position& a, const Position& b) { return Length(Apart(OnMap(a), OnMap(b)), b.y - a.y); }

std::vector<Position> ReadCarvePoints(Section& section, const GridSpec& grid) {
  std::vector<Position> points;
  for (const std::vector<double>& row : section.Rows(
           {"points", "[[x, y, z], ...], joined by straight lines. One point makes a ball.", kRequired},
           {1, kMostCarvePoints}, {3, 3}, kCoordinates)) {
    if (!grid.TileAt({row[0], row[2]}, 0).ok() || std::abs(row[1]) > kHeights.max) {
      section.Error(
          "points",
          fmt::format("found [{}, {}, {}]; allowed: a place within the world, with y within {} m of 0",
                      row[0], row[1], row[2], kHeights.max));
      return {};
    }
    points.push_back({row[0], row[1], row[2]});
  }
  return points;
}

}  // namespace

Formation ReadCarve(Section& section, const GridSpec& grid, uint64_t id) {
  constexpr std::string_view kModes[] = {"dig", "fill"};
  const double cell = grid.cell_size;
  const std::vector<Position> points = ReadCarvePoints(section, grid);
  const std::optional<double> given =
      section.OptionalNumber({"radius", "Metres from the line. Its limit is 64 cells.", kRequired},
                             {0.01 * cell, kWidestCarveRadius * cell});
  const bool fills = section.Choice({"mode", "Whether it takes rock away or adds it."}, false, kModes);
  const float roughness =
      section.Float({"roughness", "From 0, smooth, to 1, like the walls of a cave."}, 0.3, kShare);
  const std::optional<double> floor = section.OptionalNumber(
      {"floor", "Gives what it digs a floor, this many metres under the line.", "it is round"}, {0, 1e5});
  if (floor && fills) section.Error("floor", "only a carve that digs can have one; take it out");
  if (points.empty() || !given) return {};

  const double radius = *given;
  double length = 0;
  for (size_t i = 1; i < points.size(); ++i) length += Span(points[i - 1], points[i]);
  const double cubes =
      Pow(2 * radius / cell, 2) * (length + 2 * radius * static_cast<double>(points.size())) / cell;
  if (length > kLongestCarve * cell || cubes > kLargestCarve) {
    section.Error("points", fmt::format("it is {:.0f} cells long and passes over {:.0f} cubic cells; "
                                        "allowed: {:.0f} and {:.0f}. Split it up",
                                        length / cell, cubes, kLongestCarve, kLargestCarve));
    return {};
  }
  if (radius < cell)
    section.Warn("radius",
                 fmt::format("it is under a cell, {:g} m, so it will be ragged or do nothing", cell));

  Formation carve;
  const auto end = [&](const Position& at) {
    return RockShape::End{at, static_cast<float>(radius),
                          static_cast<float>(floor ? at.y - *floor : -kInfinity)};
  };
  for (size_t i = points.size() > 1 ? 1 : 0; i < points.size(); ++i) {
    const Position& from = points[i > 0 ? i - 1 : 0];
    const Position& to = points[i];
    // Short shapes fill most of their boxes, whichever way they run.
    const int64_t count = std::max<int64_t>(CeilToInt(Span(from, to) / std::max(4 * radius, 16 * cell)), 1);
    const auto partway = [&](int64_t step) {
      const double share = static_cast<double>(step) / static_cast<double>(count);
      return Position{from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share,
                      from.z + (to.z - from.z) * share};
    };
    for (int64_t step = 0; step < count; ++step)
      carve.shapes.push_back({end(partway(step)), end(partway(step + 1)), 1, roughness, 0, fills});
  }
  if (!fills && length > 4 * radius)
    carve.landmarks.push_back({FeatureKind::kTunnel, id, points, static_cast<float>(2 * radius)});
  return carve;
}

}  // namespace terrane
