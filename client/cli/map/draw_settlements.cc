#include "client/cli/map/draw_settlements.h"

#include <algorithm>

namespace terrane::map {
namespace {

constexpr Color kRoadCasing = {58, 44, 34};
constexpr Color kMainRoadColor = {240, 214, 150};
constexpr Color kTrackColor = {186, 160, 120};
constexpr Color kRoofsColor = {168, 84, 58};
// The most metres between pixels at which the ground shows roads, and at which plots are drawn.
constexpr double kGroundShowsRoads = 2;
constexpr double kShowsPlots = 4;

float HalfWidthOf(const SettledShape& road) { return road.is_main ? 0.95f : 0.5f; }

// The greatest cover, and not the sum, so that joints do not show.
void CoverLine(const SettledShape& road, float half_width, Grid<float>& cover) {
  for (size_t i = 1; i < road.points.size(); ++i) {
    ForEachPixelNear(road.points[i - 1], road.points[i], half_width + 0.5, cover.rect(),
                     [&](int64_t x, int64_t z, float distance, float) {
                       cover.at(x, z) = Max(cover.at(x, z), Saturate(half_width + 0.5f - distance));
                     });
  }
}

template <class Test>
void DrawRoads(const Layers& layers, Test test, float wider, Color color, float opacity, Canvas& canvas) {
  Grid<float> cover(layers.samples(), 0);
  for (const SettledShape& shape : layers.settled()) {
    if (shape.kind == FeatureKind::kRoad && test(shape)) CoverLine(shape, HalfWidthOf(shape) + wider, cover);
  }
  const Rgb ink = Rgb::From(color);
  for (size_t i = 0; i < cover.size(); ++i)
    canvas.pixels()[i] = Mix(canvas.pixels()[i], ink, opacity * cover[i]);
}

void DrawDot(Point at, float radius, Color color, Canvas& canvas) {
  ForEachPixelNear(at, at, radius + 0.5, canvas.pixels().rect(),
                   [&](int64_t x, int64_t z, float distance, float) {
                     Rgb& pixel = canvas.pixels().at(x, z);
                     pixel = Mix(pixel, Rgb::From(color), Saturate(radius + 0.5f - distance));
                   });
}

}  // namespace

void DrawSettlements(const Layers& layers, Canvas& canvas) {
  if (layers.settled().empty() || layers.spacing() < kGroundShowsRoads + 1e-6) return;
  DrawRoads(
      layers, [](const SettledShape&) { return true; }, 0.6f, kRoadCasing, 0.6f, canvas);
  DrawRoads(
      layers, [](const SettledShape& road) { return !road.is_main; }, 0, kTrackColor, 1, canvas);
  DrawRoads(
      layers, [](const SettledShape& road) { return road.is_main; }, 0, kMainRoadColor, 1, canvas);
  for (const SettledShape& shape : layers.settled()) {
    if (shape.kind == FeatureKind::kPlot) {
      const Point first = shape.points[0];
      const Point across = shape.points[(shape.points.size() - 1) / 2];
      DrawDot({(first.x + across.x) / 2, (first.z + across.z) / 2}, 1.3f, kRoofsColor, canvas);
    }
    if (shape.kind != FeatureKind::kSettlement || layers.spacing() <= kShowsPlots) continue;
    const float radius = std::clamp(shape.metres / 100, 1.5f, 7.0f);
    DrawDot(shape.points[0], radius + 1, kRoadCasing, canvas);
    DrawDot(shape.points[0], radius, kRoofsColor, canvas);
  }
}

}  // namespace terrane::map
