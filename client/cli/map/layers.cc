#include "client/cli/map/layers.h"

#include <cmath>
#include <utility>

#include "client/cli/map/canvas.h"

namespace terrane::map {
namespace {

constexpr float kMinCrown = 0.5f;

}  // namespace

Layers::Layers(WorldInfo world, const Rect& samples, int lod)
    : world_(std::move(world)),
      spacing_(world_.grid.Spacing(lod)),
      heights_(samples, 0),
      ground_(samples, {}),
      water_levels_(samples, NAN),
      flowing_(samples, false) {}

void Layers::Add(const TileAddress& /*address*/, const HeightTile& tile) { heights_.Paste(tile.heights); }

void Layers::Add(const TileAddress& address, const SplatTile& tile) {
  std::vector<Rgb> palette;
  for (const SurfaceInfo& surface : world_.surfaces)
    palette.push_back(Rgb::From(surface.color) * (1.0f / 255));
  Grid<Color> colors(world_.grid.Samples(address));
  if (tile.weights.size() != colors.size() * palette.size()) return;
  const uint8_t* weight = tile.weights.data();
  for (Color& color : colors) {
    Rgb sum;
    for (const Rgb& surface : palette) sum = sum + surface * static_cast<float>(*weight++);
    color = sum.ToColor();
  }
  ground_.Paste(colors);
}

void Layers::Add(const TileAddress& /*address*/, const ImageTile& colors) {
  ForEachPoint(samples().Overlap(colors.pixels.rect()), [&](int64_t x, int64_t z) {
    const auto& pixel = colors.pixels.at(x, z);
    ground_.at(x, z) = {pixel[0], pixel[1], pixel[2]};
  });
}

void Layers::Add(const TileAddress& address, const WaterTile& tile) {
  water_levels_.Paste(tile.level);
  ForEachPoint(samples().Overlap(tile.level.rect()), [&](int64_t x, int64_t z) {
    flowing_.at(x, z) = tile.flow_x.at(x, z) != 0 || tile.flow_z.at(x, z) != 0;
  });
  const auto scale = static_cast<float>(1 / spacing_);
  for (const RiverLine& river : tile.rivers) {
    for (size_t i = 1; i < river.points.size(); ++i) {
      const RiverPoint& from = river.points[i - 1];
      const RiverPoint& to = river.points[i];
      rivers_.push_back({ToPixels(address, from.x, from.z), ToPixels(address, to.x, to.z), from.width * scale,
                         to.width * scale});
    }
  }
}

void Layers::Add(const TileAddress& address, const VegetationTile& tile) {
  for (const Instance& instance : tile.instances) {
    if (instance.species >= world_.species.size()) continue;
    const SpeciesInfo& species = world_.species[instance.species];
    const auto scale = static_cast<float>(instance.scale / spacing_);
    plants_.push_back({.id = instance.id,
                       .place = ToPixels(address, instance.x, instance.z),
                       .radius = std::max({kMinCrown, species.radius, species.crown}) * scale,
                       .height = species.height * scale,
                       .color = species.color,
                       .foot = instance.raised ? instance.y : INFINITY,
                       .half = {species.footprint_x * scale / 2, species.footprint_z * scale / 2},
                       .yaw = instance.yaw});
  }
}

void Layers::Add(const TileAddress& address, const FeaturesTile& tile) {
  for (const TileFeature& feature : tile.features) {
    if (!feature.type.empty() && !feature.line.empty() && feature.kind != FeatureKind::kField) {
      SettledShape& shape =
          settled_.emplace_back(SettledShape{feature.kind, {}, feature.width, feature.type == "main"});
      for (size_t i = 0; i < feature.line.size(); i += 3)
        shape.points.push_back(ToPixels(address, feature.line[i], feature.line[i + 2]));
    }
    for (size_t first = 0; first < feature.slabs.size(); first += 12) {
      Deck& deck = decks_.emplace_back(Deck{.is_bridge = feature.kind == FeatureKind::kBridge});
      for (size_t i = 0; i < 4; ++i) {
        const float* corner = &feature.slabs[first + 3 * i];
        deck.corners[i] = ToPixels(address, corner[0], corner[2]);
        deck.height += corner[1] / 4;
      }
    }
  }
}

Point Layers::ToPixels(const TileAddress& address, float x, float z) const {
  const Rect tile = world_.grid.Samples(address);
  return {static_cast<double>(tile.x) + x / spacing_, static_cast<double>(tile.z) + z / spacing_};
}

}  // namespace terrane::map
