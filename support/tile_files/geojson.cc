#include "support/tile_files/geojson.h"

#include <span>
#include <string_view>
#include <utility>

#include "support/json.h"

namespace terrane {
namespace {

Json GeoPositions(std::span<const float> numbers, Point corner) {
  Json positions = Json::array();
  for (size_t i = 0; i + 2 < numbers.size(); i += 3)
    positions.push_back(
        {corner.x + numbers[i], corner.z + numbers[i + 2], static_cast<double>(numbers[i + 1])});
  return positions;
}

Json GeoGeometry(const TileFeature& feature, Point corner) {
  if (feature.line.size() == 3)
    return {{"type", "Point"}, {"coordinates", GeoPositions(feature.line, corner)[0]}};
  // GeoJSON's rings turn from the first axis towards the second, which is the other way from an outline and
  // from a slab's corners.
  if (IsOutline(feature.kind)) {
    const Json corners = GeoPositions(feature.line, corner);
    return {{"type", "Polygon"},
            {"coordinates", Json::array({Json::array_t(corners.rbegin(), corners.rend())})}};
  }
  if (!feature.line.empty())
    return {{"type", "LineString"}, {"coordinates", GeoPositions(feature.line, corner)}};
  if (feature.slabs.empty()) return nullptr;
  const Json corners = GeoPositions(feature.slabs, corner);
  const Json ring = Json::array({corners[0], corners[3], corners[2], corners[1], corners[0]});
  return {{"type", "Polygon"}, {"coordinates", Json::array({ring})}};
}

}  // namespace

std::string_view FeatureKindName(FeatureKind kind) {
  const auto index = static_cast<size_t>(kind) - 1;
  return index < std::size(kFeatureKindNames) ? kFeatureKindNames[index] : "unknown";
}

Json TiesOf(const TileFeature& feature) {
  Json ties = Json::object();
  if (!feature.type.empty()) ties["type"] = feature.type;
  for (const auto& [key, id] : {std::pair("road", feature.road),
                                {"from", feature.from},
                                {"to", feature.to},
                                {"settlement", feature.settlement}}) {
    if (id != 0) ties[key] = std::to_string(id);
  }
  return ties;
}

std::string EncodeGeoJson(const FeaturesTile& tile, Point corner) {
  Json features = Json::array();
  for (const TileFeature& feature : tile.features) {
    const std::string id = std::to_string(feature.id);
    Json properties{{"kind", FeatureKindName(feature.kind)}, {"id", id}, {"width", feature.width}};
    if (!feature.name.empty()) properties["name"] = feature.name;
    if (!feature.slabs.empty()) properties["thickness"] = feature.thickness;
    properties.update(TiesOf(feature));
    if (feature.cave != 0)
      properties.update({{"cave", std::to_string(feature.cave)}, {"walkable", feature.walkable}});
    features.push_back({{"type", "Feature"},
                        {"id", id},
                        {"geometry", GeoGeometry(feature, corner)},
                        {"properties", std::move(properties)}});
  }
  return JsonLine({{"type", "FeatureCollection"}, {"features", std::move(features)}});
}

}  // namespace terrane
