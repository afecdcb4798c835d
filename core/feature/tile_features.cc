#include "core/feature/tile_features.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "core/tile/tile_data.h"

namespace terrane {
namespace {

Point Partway(Point from, Point to, double share) {
  return share == 1 ? to : Point{from.x + (to.x - from.x) * share, from.z + (to.z - from.z) * share};
}

// The middle of a deck's slab at its start or its end.
Point DeckMiddle(const Slab& slab, bool at_end) {
  return Partway(slab.corners[at_end ? 2 : 0], slab.corners[at_end ? 3 : 1], 0.5);
}

// The top of one of these decks, if the point is on its centre line.
std::optional<float> DeckHeight(std::span<const FeaturePtr> bridges, Point at) {
  constexpr double kOnTheLine = 0.01;
  for (const FeaturePtr& bridge : bridges) {
    for (const Slab& slab : bridge->slabs) {
      const Point from = DeckMiddle(slab, false);
      const Point to = DeckMiddle(slab, true);
      const double before = Length(at.x - from.x, at.z - from.z);
      const double length = Length(to.x - from.x, to.z - from.z);
      if (before + Length(to.x - at.x, to.z - at.z) <= length + kOnTheLine)
        return Lerp(slab.tops[0], slab.tops[2], static_cast<float>(before / length));
    }
  }
  return std::nullopt;
}

// The stretches of a line that lie in the tile and within its `where`, with no more points than the level can
// use.
std::vector<std::vector<Point>> StretchesIn(const Feature& feature, const Region& tile,
                                            StepContext& context) {
  const Grid<float> allowed = feature.where ? feature.where(tile, context) : Grid<float>();
  const auto is_allowed = [&](Point at) {
    return allowed.empty() || allowed.at(FloorToInt(at.x / tile.spacing() + 0.5),
                                         FloorToInt(at.z / tile.spacing() + 0.5)) >= 0.5f;
  };
  const std::vector<Point>& vertices = feature.line->vertices();
  std::vector<std::vector<Point>> stretches;
  bool open = false;
  for (size_t i = 0; i + 1 < vertices.size(); ++i) {
    const auto at = [&](double share) { return Partway(vertices[i], vertices[i + 1], share); };
    const auto inside = ClipSegment(vertices[i], vertices[i + 1], tile.Bounds());
    const bool shown = inside && is_allowed(at((inside->first + inside->second) / 2));
    if (shown) {
      if (!open) stretches.push_back({at(inside->first)});
      std::vector<Point>& points = stretches.back();
      const size_t count = points.size();
      if (count > 1 && Length(points[count - 1].x - points[count - 2].x,
                              points[count - 1].z - points[count - 2].z) < tile.spacing() / 2)
        points.pop_back();
      points.push_back(at(inside->second));
    }
    open = shown && inside->second == 1;
  }
  return stretches;
}

class TileWriter {
 public:
  TileWriter(Scene& scene, const Region& tile, float sea_level)
      : scene_(scene), tile_(tile), sea_level_(sea_level) {}

  void AddLine(const Feature& feature, std::span<const FeaturePtr> bridges) {
    if (2 * feature.reach() < kLeastFeatureShare * tile_.spacing()) return;
    for (const std::vector<Point>& stretch : StretchesIn(feature, tile_, scene_.context())) {
      TileFeature& shown = Add(feature);
      for (const Point point : stretch) {
        const std::optional<float> deck = DeckHeight(bridges, point);
        Append(point, deck ? *deck : SurfaceAt(feature.kind, point), shown.line);
      }
    }
  }

  // `road` is the id of a bridge's road.
  void AddSlabs(const Feature& feature, uint64_t road) {
    const auto touches = [&](const Slab& slab) { return slab.Bounds().Touches(tile_.Bounds()); };
    if (std::ranges::none_of(feature.slabs, touches)) return;
    const Box bounds = feature.slabs.front().Bounds().Union(feature.slabs.back().Bounds());
    const bool is_bridge = feature.kind == FeatureKind::kBridge;
    if (!is_bridge && std::max(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z) <
                          kLeastFeatureShare * tile_.spacing())
      return;
    TileFeature& shown = Add(feature);
    shown.thickness = feature.slabs.front().thickness;
    for (const Slab& slab : feature.slabs) {
      for (size_t i = 0; i < 4; ++i) Append(slab.corners[i], slab.tops[i], shown.slabs);
      if (is_bridge) Append(DeckMiddle(slab, false), slab.tops[0], shown.line);
    }
    if (!is_bridge) return;
    Append(DeckMiddle(feature.slabs.back(), true), feature.slabs.back().tops[2], shown.line);
    shown.road = road;
  }

  FeaturesTile Take() { return std::move(made_); }

 private:
  TileFeature& Add(const Feature& feature) {
    return made_.features.emplace_back(
        TileFeature{feature.id, feature.kind, feature.name, static_cast<float>(feature.width)});
  }

  void Append(Point at, float height, std::vector<float>& numbers) const {
    const Point corner = tile_.Bounds().min;
    for (const double number : {at.x - corner.x, static_cast<double>(height), at.z - corner.z})
      numbers.push_back(static_cast<float>(RoundedToStep(number)));
  }

  float SurfaceAt(FeatureKind kind, Point at) {
    const Ground& ground = scene_.GroundOver(tile_);
    if (scene_.context().stopped()) return 0;
    const Rect& rect = tile_.rect;
    const Point cells{at.x / tile_.spacing(), at.z / tile_.spacing()};
    const int64_t x = std::clamp(FloorToInt(cells.x), rect.x, rect.end_x() - 2);
    const int64_t z = std::clamp(FloorToInt(cells.z), rect.z, rect.end_z() - 2);
    const Grid<float>& heights = ground.height;
    const float height =
        HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1), heights.at(x + 1, z + 1),
                     static_cast<float>(cells.x - static_cast<double>(x)),
                     static_cast<float>(cells.z - static_cast<double>(z)));
    const float water = ground.LevelAt(FloorToInt(cells.x + 0.5), FloorToInt(cells.z + 0.5), sea_level_);
    // A road that has no deck at this level still passes over deep water.
    const bool floats = kind == FeatureKind::kRiver || (kind == FeatureKind::kRoad && tile_.level > 0);
    return floats ? Max(height, water) : height;
  }

  Scene& scene_;
  Region tile_;
  float sea_level_;
  FeaturesTile made_;
};

}  // namespace

FeaturesTile MakeFeaturesTile(const Features& features, Scene& scene, const Region& tile, float sea_level) {
  const auto is_bridge = [](const FeaturePtr& feature) { return feature->kind == FeatureKind::kBridge; };
  TileWriter writer(scene, tile, sea_level);
  uint64_t road = 0;
  for (auto next = features.begin(); next != features.end(); ++next) {
    const Feature& feature = **next;
    if (feature.line) {
      road = feature.id;
      writer.AddLine(feature, {next + 1, std::find_if_not(next + 1, features.end(), is_bridge)});
    } else {
      writer.AddSlabs(feature, road);
    }
  }
  return writer.Take();
}

}  // namespace terrane
