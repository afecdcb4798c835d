// The surface is painted again and again, each time with one more of its rules in force.
#include "core/surface/explain_surface.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace terrane {
namespace {

class PartialPainter {
 public:
  PartialPainter(const Surfaces& surfaces, size_t surface, Scene& scene, const Region& region)
      : surfaces_(surfaces), surface_(surface), scene_(scene), region_(region) {}

  std::set<std::string> factors;  // Those of the surface's own masks that are in force,
  bool whole_masks = false;       // or else all of those masks.
  std::set<size_t> covering;      // The other surfaces that paint over it.
  std::set<const Coat*> left_out;

  double Sum() {
    const float bare = surface_ == 0 ? 1 : 0;
    Grid<float> total(region_.rect, bare);
    for (const BiomeCoats& biome : surfaces_.biomes) {
      const Values& weight = Read(*biome.weight);
      if (weight.Is(0)) continue;
      Grid<float> share(region_.rect, bare);
      Paint(biome.coats, share);
      for (size_t i = 0; i < total.size(); ++i) total[i] += ValueOf(weight, i) * (share[i] - bare);
    }
    Paint(surfaces_.coats, total);
    return std::accumulate(total.begin(), total.end(), 0.0);
  }

 private:
  static float ValueOf(const Values& values, size_t i) {
    return values.is_uniform() ? values.uniform : values.grid[i];
  }

  const Values& Read(const Field& field) {
    const auto [known, is_new] = values_.try_emplace(field.digest);
    if (is_new) known->second = scene_.Read(field, region_);
    return known->second;
  }

  void Paint(const std::vector<Coat>& coats, Grid<float>& share) {
    for (const Coat& coat : coats) {
      const bool is_own = coat.surface == surface_;
      if (left_out.contains(&coat)) continue;
      if (!is_own && (!covering.contains(coat.surface) || Read(*coat.mask).Is(0))) continue;
      Grid<float> mask(region_.rect, 1.0f);
      const auto multiply = [&mask](const Values& values) {
        for (size_t i = 0; i < mask.size(); ++i) mask[i] *= ValueOf(values, i);
      };
      if (!is_own || whole_masks) {
        multiply(Read(*coat.mask));
      } else {
        for (const MaskFactor& factor : coat.factors) {
          if (factors.contains(factor.name)) multiply(Read(*factor.mask));
        }
      }
      for (size_t i = 0; i < share.size(); ++i) share[i] = Lerp(share[i], is_own ? 1 : 0, mask[i]);
    }
  }

  const Surfaces& surfaces_;
  const size_t surface_;
  Scene& scene_;
  const Region region_;
  std::map<Key, Values> values_;
};

std::vector<const Coat*> CoatsOf(const Surfaces& surfaces, size_t surface) {
  std::vector<const Coat*> own;
  const auto add = [&](const std::vector<Coat>& coats) {
    for (const Coat& coat : coats) {
      if (coat.surface == surface) own.push_back(&coat);
    }
  };
  for (const BiomeCoats& biome : surfaces.biomes) add(biome.coats);
  add(surfaces.coats);
  return own;
}

}  // namespace

std::vector<RuleOutcome> ExplainSurface(const Surfaces& surfaces, size_t surface, Scene& scene,
                                        const Region& region) {
  PartialPainter painter(surfaces, surface, scene, region);
  std::vector<RuleOutcome> outcomes;
  const auto note = [&](std::string rule, double left) {
    outcomes.push_back({std::move(rule),
                        outcomes.empty() ? static_cast<double>(region.rect.area()) : outcomes.back().after,
                        left});
  };
  // Each coat paints by itself, so one that paints nothing here would only hide what the others do.
  std::vector<const Coat*> coats = CoatsOf(surfaces, surface);
  bool from_biomes = surface > 0;
  for (const Coat& coat : surfaces.coats) {
    if (coat.surface != surface) continue;
    if (coats.size() > 1 && AllEqual(scene.Evaluate(*coat.mask, region), 0)) {
      painter.left_out.insert(&coat);
      std::erase(coats, &coat);
    } else {
      from_biomes = false;
    }
  }
  if (from_biomes) note("biome", painter.Sum());
  for (const Coat* coat : coats) {
    for (const MaskFactor& factor : coat->factors) {
      if (painter.factors.insert(factor.name).second) note(factor.name, painter.Sum());
    }
  }
  painter.whole_masks = true;
  if (std::ranges::any_of(coats, &Coat::broken_up)) note("breakup", painter.Sum());
  for (size_t other = 0; other < surfaces.info.size(); ++other) {
    if (other == surface || scene.context().stopped()) continue;
    painter.covering.insert(other);
    note("under " + surfaces.info[other].name, painter.Sum());
  }
  const SplatTile splat = PaintSurfaces(surfaces, scene, region);
  double painted = 0;
  for (size_t i = surface; i < splat.weights.size(); i += splat.surface_count) painted += splat.weights[i];
  note(surfaces.blur > 0 ? "blur and edits" : "edits", painted / 255);
  return outcomes;
}

}  // namespace terrane
