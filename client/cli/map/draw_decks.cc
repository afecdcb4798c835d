#include "client/cli/map/draw_decks.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace terrane::map {
namespace {

constexpr Color kBridgeColor = {176, 160, 134};
constexpr Color kPlatformColor = {186, 150, 104};
constexpr Rgb kDeckShadow = {0.45f, 0.5f, 0.6f};

// How far inside a convex outline a pixel's middle lies.
double DepthInside(const Deck& deck, Point at) {
  double depth = std::numeric_limits<double>::infinity();
  for (size_t i = 0; i < 4; ++i) {
    const Point a = deck.corners[i];
    const Point b = deck.corners[(i + 1) % 4];
    depth = std::min(depth, ((b.z - a.z) * (at.x - a.x) - (b.x - a.x) * (at.z - a.z)) /
                                std::max(Length(b.x - a.x, b.z - a.z), 1e-9));
  }
  return depth;
}

}  // namespace

void DrawDecks(const Layers& layers, const Daylight& light, Canvas& canvas) {
  struct Top {
    float cover = 0;
    float height = -std::numeric_limits<float>::infinity();
    bool is_bridge = false;
  };
  const Rect& samples = layers.samples();
  Grid<Top> tops(samples, {});
  for (const Deck& deck : layers.decks()) {
    const Box box = Box::Spanning(deck.corners[0], deck.corners[1])
                        .Union(Box::Spanning(deck.corners[2], deck.corners[3]));
    const Rect near = Rect::Spanning(FloorToInt(box.min.x), FloorToInt(box.min.z), CeilToInt(box.max.x),
                                     CeilToInt(box.max.z));
    ForEachPoint(samples.Overlap(near), [&](int64_t x, int64_t z) {
      // Full up to the edge, so that no line shows between two slabs.
      const float cover = Saturate(
          1 + 2 * static_cast<float>(DepthInside(deck, {static_cast<double>(x), static_cast<double>(z)})));
      const bool is_buried = deck.height + layers.spacing() < layers.heights().at(x, z);
      Top& top = tops.at(x, z);
      if (!is_buried && cover > 0 &&
          std::tie(cover, deck.height, deck.is_bridge) > std::tie(top.cover, top.height, top.is_bridge))
        top = {cover, deck.height, deck.is_bridge};
    });
  }
  ForEachPoint(samples, [&](int64_t x, int64_t z) {
    Rgb& pixel = canvas.pixels().at(x, z);
    if (samples.Contains(x - 1, z - 1)) pixel = Mix(pixel, pixel * kDeckShadow, tops.at(x - 1, z - 1).cover);
    const Top& top = tops.at(x, z);
    if (top.cover > 0)
      pixel = Mix(pixel, Rgb::From(top.is_bridge ? kBridgeColor : kPlatformColor) * light.At(x, z, {}),
                  top.cover);
  });
}

}  // namespace terrane::map
