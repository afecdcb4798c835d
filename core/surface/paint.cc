#include <algorithm>
#include <utility>

#include "core/field/filters.h"
#include "core/field/sample_maps.h"
#include "core/surface/surfaces.h"

namespace terrane {
namespace {

// Each surface's share of each sample. An empty grid is 0 throughout; surface 0 is left out, as the rest.
using Shares = std::vector<Grid<float>>;

// From the top down, each coat takes its part of what still shows.
void Apply(const std::vector<Coat>& coats, Scene& scene, const Region& region, Grid<float>& showing,
           Shares& shares) {
  for (auto coat = coats.rbegin(); coat != coats.rend() && !scene.context().stopped(); ++coat) {
    std::shared_ptr<const Values> mask = scene.Look(*coat->mask, region);
    if (mask->Is(0)) continue;
    if (mask->is_uniform()) mask = std::make_shared<const Values>(Grid<float>(region.rect, mask->uniform));
    Grid<float>& share = shares[coat->surface];
    if (share.empty()) share = Grid<float>(region.rect, 0.0f);
    Vectorized([&grid = mask->grid, &showing, &share, rect = region.rect] {
      for (int64_t z = rect.z; z < rect.end_z(); ++z) {
        const float* covers = &grid.at(rect.x, z);
        float* shows = &showing.at(rect.x, z);
        float* takes = &share.at(rect.x, z);
        TERRANE_INDEPENDENT_LOOP
        for (int i = 0; i < rect.width; ++i) {
          takes[i] += shows[i] * covers[i];
          shows[i] *= 1 - covers[i];
        }
      }
    });
  }
}

Shares Paint(const Surfaces& surfaces, Scene& scene, const Region& region) {
  Shares shares(surfaces.info.size());
  std::vector<Values> weights;
  weights.reserve(surfaces.biomes.size());
  for (const BiomeCoats& biome : surfaces.biomes) weights.push_back(scene.Read(*biome.weight, region));
  Grid<float> showing(region.rect, 1.0f);
  Apply(surfaces.coats, scene, region, showing, shares);
  for (size_t biome = 0; biome < weights.size(); ++biome) {
    if (weights[biome].Is(0)) continue;
    Grid<float> weight = std::move(weights[biome]).Over(region.rect);
    CombineWith(weight, showing, std::multiplies());
    Apply(surfaces.biomes[biome].coats, scene, region, weight, shares);
  }
  return shares;
}

Shares PaintSmoothly(const Surfaces& surfaces, Scene& scene, const Region& region) {
  if (surfaces.blur == 0) return Paint(surfaces, scene, region);
  // A blur asks for the same region each time, so one painting serves every surface.
  Shares sharp;
  Shares shares(surfaces.info.size());
  for (size_t surface = 1; surface < shares.size(); ++surface) {
    if (!sharp.empty() && sharp[surface].empty()) continue;
    shares[surface] = Blur(surfaces.blur, region, [&](const Region& around) {
      if (sharp.empty()) sharp = Paint(surfaces, scene, around);
      return sharp[surface].empty() ? Grid<float>(around.rect, 0.0f) : std::move(sharp[surface]);
    });
  }
  return shares;
}

void AddOverpaint(const Overpaint& paint, const Region& region, Shares& shares) {
  if (paint.showing.empty()) return;
  for (size_t surface = 1; surface < shares.size(); ++surface) {
    if (shares[surface].empty() && paint.shares.contains(surface))
      shares[surface] = Grid<float>(region.rect, 0.0f);
    paint.Apply(surface, shares[surface]);
  }
}

}  // namespace

SplatTile PaintSurfaces(const Surfaces& surfaces, Scene& scene, const Region& region) {
  Shares shares = PaintSmoothly(surfaces, scene, region);
  AddOverpaint(scene.OverpaintOver(region), region, shares);
  const size_t count = shares.size();
  const size_t samples = region.rect.area();
  SplatTile tile{static_cast<int>(count), std::vector<uint8_t>(samples * count)};
  // Rounding the running total, and not each share, makes the bytes sum to 255. Short runs keep the
  // interleaved bytes in the fastest cache.
  constexpr size_t kRun = 512;
  Vectorized([&] {
    for (size_t start = 0; start < samples; start += kRun) {
      const size_t run = std::min(kRun, samples - start);
      float total[kRun] = {};
      int given[kRun] = {};
      int taken[kRun];
      uint8_t* const weights = tile.weights.data() + start * count;
      for (size_t surface = count - 1; surface > 0; --surface) {
        if (shares[surface].empty()) continue;
        const float* share = shares[surface].data() + start;
        int any = 0;
        for (size_t i = 0; i < run; ++i) {
          total[i] += Max(share[i], 0);
          const int rounded = static_cast<int>(255 * Min(total[i], 1) + 0.5f);
          taken[i] = rounded - given[i];
          given[i] = rounded;
          any |= taken[i];
        }
        for (size_t i = 0; any != 0 && i < run; ++i)
          weights[i * count + surface] = static_cast<uint8_t>(taken[i]);
      }
      for (size_t i = 0; i < run; ++i) weights[i * count] = static_cast<uint8_t>(255 - given[i]);
    }
  });
  return tile;
}

ImageTile ControlMap(const SplatTile& splat, int map, const Rect& samples) {
  ImageTile image{{samples, {}}};
  const int channels = std::min(4, splat.surface_count - 4 * map);
  for (size_t i = 0; i < image.pixels.size(); ++i)
    std::copy_n(&splat.weights[i * splat.surface_count + 4 * map], channels, image.pixels[i].begin());
  return image;
}

}  // namespace terrane
