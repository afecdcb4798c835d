#include "core/feature/features.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "core/feature/box_index.h"
#include "core/field/scene.h"

namespace terrane {
namespace {

struct NearFeatures {
  Features features;
};

size_t ByteSize(const NearFeatures& near) { return near.features.size() * sizeof(FeaturePtr); }

}  // namespace

std::vector<Box> Feature::Pieces() const {
  constexpr size_t kLeastSegments = 8;
  constexpr size_t kMostPieces = 256;
  constexpr double kRoundingRoom = 0.05;
  if (line == nullptr) {
    std::vector<Box> bounds;
    bounds.reserve(slabs.size());
    for (const Slab& slab : slabs) bounds.push_back(slab.Bounds());
    return bounds;
  }
  const std::vector<Point>& vertices = line->vertices();
  const size_t run = std::max(kLeastSegments, vertices.size() / kMostPieces);
  std::vector<Box> pieces;
  for (size_t first = 0; first + 1 < vertices.size(); first += run) {
    Box box{vertices[first], vertices[first]};
    for (size_t i = first; i < std::min(first + run + 1, vertices.size()); ++i)
      box = box.Union({vertices[i], vertices[i]});
    pieces.push_back(box.Grown(reach() + kRoundingRoom));
  }
  return pieces;
}

Feature ReadLineFeature(Section& section, Feature::Kind kind) {
  Feature feature{.kind = kind,
                  .width = section.Number({"width", "Metres from side to side."}, 6, {0.1, 10000})};
  feature.shoulder =
      section.Float({"shoulder", "Metres on each side over which it meets the ground.", "twice `width`"},
                    2 * feature.width, {0, 50 * PathStep(feature.width)});
  feature.line = Spline::Read(section, PathStep(feature.width));
  return feature;
}

Features FeatureSource::Near(const Box& box, StepContext& context) const {
  const Key key = digest(box);
  if (key == Key{}) return {};
  const auto near = context.Need(MakeStep<NearFeatures>(
      {.key = MakeKey("features", key), .name = "near_features"},
      [find = find, box](StepContext& inner) { return NearFeatures{find(box, inner)}; }));
  return near ? near->features : Features{};
}

FeatureSource ListedFeatures(Features features, const Key& ground) {
  std::vector<std::pair<Box, size_t>> pieces;
  for (size_t i = 0; i < features.size(); ++i) {
    for (const Box& piece : features[i]->Pieces()) pieces.emplace_back(piece, i);
  }
  const auto touching = [index = BoxIndex(pieces),
                         all = std::make_shared<const Features>(std::move(features))](const Box& box) {
    std::vector<size_t> numbers = index.Touching(box);
    std::ranges::sort(numbers);
    Features found;
    for (const size_t number : numbers) {
      if (found.empty() || found.back() != (*all)[number]) found.push_back((*all)[number]);
    }
    return found;
  };
  const auto digest = [touching, ground](const Box& box) {
    const Features found = touching(box);
    KeyBuilder key;
    for (const FeaturePtr& feature : found) key.Add(feature->digest).Add(feature->id);
    return found.empty() ? Key{} : key.Add(ground).Finish();
  };
  return {digest, [touching](const Box& box, StepContext&) { return touching(box); }};
}

FeatureSource WithBridges(FeatureSource source) {
  // Which of a road's bridges are near depends on the box itself.
  const auto digest = [own = std::move(source.digest)](const Box& box) {
    const Key key = own(box);
    return key == Key{} ? key : MakeKey("with_bridges", key, box.min.x, box.min.z, box.max.x, box.max.z);
  };
  return {digest, [find = std::move(source.find)](const Box& box, StepContext& context) {
            Features all;
            for (const FeaturePtr& feature : find(box, context)) {
              all.push_back(feature);
              if (feature->bridges)
                std::ranges::move(feature->bridges(box, context), std::back_inserter(all));
            }
            return all;
          }};
}

Values RoadSurfaces(const Features& features, const Region& region, StepContext& context) {
  Grid<float> values;
  for (const FeaturePtr& road : features) {
    if (road->kind != Feature::Kind::kRoad) continue;
    if (road->line == nullptr) {
      Grid<float> surface = road->where(region, context);
      for (size_t i = 0; i < std::min(values.size(), surface.size()); ++i)
        surface[i] = Max(surface[i], values[i]);
      if (!surface.empty()) values = std::move(surface);
      continue;
    }
    const double half_width = road->width / 2;
    const Region part = region.Within(road->line->bounds().Grown(half_width));
    if (part.rect.empty() || road->line->SegmentsNear(part.Bounds().Grown(half_width)).empty()) continue;
    if (values.empty()) values = Grid<float>(region.rect, 0);
    const Grid<float> distances = road->line->Distances(part, half_width);
    const Grid<float> allowed = road->where ? road->where(part, context) : Grid<float>(part.rect, 1);
    ForEachPoint(part.rect, [&](int64_t x, int64_t z) {
      if (distances.at(x, z) <= half_width) values.at(x, z) = Max(values.at(x, z), allowed.at(x, z));
    });
  }
  return values.empty() ? Values::Uniform(0) : Values(std::move(values));
}

FieldPtr RoadField(const FeatureSource& declared, const Key& digest) {
  const auto evaluate = [declared](Scene& scene, const Region& region) {
    Features roads = scene.source().roads ? scene.source().roads(region) : Features{};
    std::set<uint64_t> laid;
    for (const FeaturePtr& road : roads) laid.insert(road->id);
    for (const FeaturePtr& road : declared.find(region.Bounds(), scene.context())) {
      if (!laid.contains(road->id)) roads.push_back(road);
    }
    return RoadSurfaces(roads, region, scene.context());
  };
  // An edit that lays a road is one of those that change the ground.
  return MakeField(
      {.digest = MakeKey("roads", digest), .evaluate = evaluate, .edits = {.ground = true}, .shared = true});
}

}  // namespace terrane
