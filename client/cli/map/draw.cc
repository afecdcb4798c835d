#include "client/cli/map/draw.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "client/cli/map/draw_decks.h"
#include "client/cli/map/draw_settlements.h"
#include "client/cli/map/draw_water.h"
#include "client/cli/map/light.h"
#include "core/base/random.h"

namespace terrane::map {
namespace {

constexpr Rgb kPlantShadow = {0.42f, 0.48f, 0.60f};
constexpr double kShadowPerHeight = 0.3;  // Each way, east and south. A true one would hide the ground.
constexpr Color kMaskTint = {255, 64, 129};

// The light on ground, or on water where there is some. Otherwise cliffs under the sea would cast shadows.
Daylight LightOn(const Layers& layers) {
  Grid<float> surface = layers.heights();
  for (size_t i = 0; i < surface.size(); ++i) surface[i] = std::fmax(surface[i], layers.water_levels()[i]);
  return {surface, layers.spacing()};
}

// What a disc covers of a pixel. One smaller than a pixel keeps its area by growing fainter.
float DiscCover(float radius, float distance) {
  const float drawn = Max(radius, 0.5f);
  return Saturate(drawn + 0.5f - distance) * Square(radius / drawn);
}

// What has a footprint has a gabled roof, whose ridge runs the long way.
class Roof {
 public:
  explicit Roof(const Plant& plant)
      : plant_(plant), cosine_(CosDegrees(plant.yaw)), sine_(SinDegrees(plant.yaw)) {}

  // Calls visit(x, z, cover, slope) for its pixels, once it is moved so many east and south.
  template <class Visit>
  void ForEachPixel(double moved, const Rect& clip, Visit visit) const {
    constexpr double kPitch = 0.8;
    const Point half = plant_.half;
    const Point middle{plant_.place.x + moved, plant_.place.z + moved};
    ForEachPixelNear(
        middle, middle, Length(half.x, half.z) + 1, clip, [&](int64_t x, int64_t z, float, float) {
          const Point offset{static_cast<double>(x) - middle.x, static_cast<double>(z) - middle.z};
          const Point own{offset.x * cosine_ + offset.z * sine_, offset.z * cosine_ - offset.x * sine_};
          const double inside = std::min(half.x - std::abs(own.x), half.z - std::abs(own.z));
          const Point across = half.x > half.z ? Point{-sine_, cosine_} : Point{cosine_, sine_};
          const double rise = -kPitch * std::clamp(2 * (half.x > half.z ? own.z : own.x), -1.0, 1.0);
          visit(x, z, Saturate(static_cast<float>(inside + 0.5)),
                Slope{static_cast<float>(rise * across.x), static_cast<float>(rise * across.z)});
        });
  }

 private:
  const Plant& plant_;
  double cosine_;
  double sine_;
};

void DrawPlants(const Layers& layers, const Daylight& light, Canvas& canvas) {
  std::vector<Plant> plants = layers.plants();
  std::erase_if(plants, [&](const Plant& plant) {
    const int64_t x = FloorToInt(plant.place.x + 0.5);
    const int64_t z = FloorToInt(plant.place.z + 0.5);
    return layers.samples().Contains(x, z) ? plant.foot + 1 < layers.heights().at(x, z)
                                           : std::isfinite(plant.foot);
  });
  std::ranges::sort(plants, {}, [](const Plant& plant) { return std::tie(plant.height, plant.id); });

  Grid<float> shadow(layers.samples(), 0);
  for (const Plant& plant : plants) {
    const double length = kShadowPerHeight * plant.height;
    if (plant.half.x > 0) {
      for (const double moved : {length / 2, length}) {
        Roof(plant).ForEachPixel(moved, layers.samples(), [&](int64_t x, int64_t z, float cover, Slope) {
          shadow.at(x, z) = Max(shadow.at(x, z), cover);
        });
      }
      continue;
    }
    ForEachPixelNear(plant.place, {plant.place.x + length, plant.place.z + length}, plant.radius + 1,
                     layers.samples(), [&](int64_t x, int64_t z, float distance, float along) {
                       const float cover = DiscCover(plant.radius * (1 - 0.45f * along), distance);
                       shadow.at(x, z) = Max(shadow.at(x, z), cover);
                     });
  }
  Grid<Rgb>& pixels = canvas.pixels();
  for (size_t i = 0; i < pixels.size(); ++i) pixels[i] = Mix(pixels[i], pixels[i] * kPlantShadow, shadow[i]);

  for (const Plant& plant : plants) {
    const uint64_t hash = Scramble(plant.id);
    const Rgb color =
        Rgb::From(plant.color) * Rgb{1 + 0.2f * SignedDraw(hash, 0), 1, 1} * (1 + 0.2f * SignedDraw(hash, 1));
    if (plant.half.x > 0) {
      Roof(plant).ForEachPixel(0, layers.samples(), [&](int64_t x, int64_t z, float cover, Slope slope) {
        pixels.at(x, z) = Mix(pixels.at(x, z), color * light.At(x, z, slope), cover);
      });
      continue;
    }
    ForEachPixelNear(plant.place, plant.place, plant.radius + 1, layers.samples(),
                     [&](int64_t x, int64_t z, float distance, float /*along*/) {
                       // A dome, tilted with the ground so that a wooded hill still looks like a hill.
                       const Slope ground = SlopeAt(layers.heights(), layers.spacing(), x, z);
                       const double curve = 1.1 / Max(plant.radius, 1.5f);
                       const Slope crown = {
                           ground.x + static_cast<float>(curve * (plant.place.x - static_cast<double>(x))),
                           ground.z + static_cast<float>(curve * (plant.place.z - static_cast<double>(z)))};
                       pixels.at(x, z) = Mix(pixels.at(x, z), color * light.At(x, z, crown) * 1.15f,
                                             DiscCover(plant.radius, distance));
                     });
  }
}

// Rolls the brightest light off, so that sunlit snow keeps its shape.
float Highlight(float value) {
  constexpr float kKnee = 0.62f;
  const float over = Max(value - kKnee, 0);
  return Min(value, kKnee) + over / std::sqrt(1 + Square(over / (1 - kKnee)));
}

}  // namespace

Canvas DrawMap(const Layers& layers) {
  const Daylight light = LightOn(layers);
  Canvas canvas(layers.samples(), layers.spacing());
  ForEachPoint(layers.samples(), [&](int64_t x, int64_t z) {
    canvas.pixels().at(x, z) = Rgb::From(layers.ground().at(x, z)) *
                               light.At(x, z, SlopeAt(layers.heights(), layers.spacing(), x, z));
  });
  DrawWater(layers, light, canvas);
  DrawSettlements(layers, canvas);
  if (!layers.decks().empty()) DrawDecks(layers, light, canvas);
  if (!layers.plants().empty()) DrawPlants(layers, light, canvas);
  for (Rgb& pixel : canvas.pixels())
    pixel = {Highlight(pixel.red), Highlight(pixel.green), Highlight(pixel.blue)};
  return canvas;
}

void DrawMask(const Grid<uint8_t>& mask, Canvas& canvas) {
  const Rgb tint = Rgb::From(kMaskTint);
  for (size_t i = 0; i < mask.size(); ++i) {
    Rgb& pixel = canvas.pixels()[i];
    const float brightness = pixel.Brightness();
    const Rgb outside = Mix(pixel, {brightness, brightness, brightness}, 0.7f);
    pixel = Mix(outside, tint * Min(0.2f + 1.3f * std::sqrt(brightness), 1),
                0.85f * static_cast<float>(mask[i]) / 255);
  }
}

}  // namespace terrane::map
