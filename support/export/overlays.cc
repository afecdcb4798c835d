#include "support/export/overlays.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/export/overlay_meshes.h"
#include "support/tile_files/geojson.h"
#include "support/tile_files/tile_formats.h"

namespace terrane::exports {
namespace {

std::vector<LinePoint> PointsOf(const std::vector<float>& numbers, Point corner, float width) {
  std::vector<LinePoint> points;
  for (size_t i = 0; i + 2 < numbers.size(); i += 3)
    points.push_back({{corner.x + numbers[i], corner.z + numbers[i + 2]}, numbers[i + 1], width});
  return points;
}

// A drawn river is a "river", and also among the courses of all running water.
std::string_view KindOf(const Line& line) {
  return line.id == 0 ? "watercourse" : FeatureKindName(line.kind);
}

Json PropertiesOf(const Line& line) {
  Json properties = {{"kind", KindOf(line)}};
  if (line.id != 0) properties["id"] = std::to_string(line.id);
  if (!line.name.empty()) properties["name"] = line.name;
  properties["width"] = line.points.back().width;
  if (line.id != 0) return properties;
  for (const LinePoint& point : line.points) properties["widths"].push_back(Rounded(point.width, 2));
  return properties;
}

}  // namespace

Overlays::Overlays(Job& job, OverlayStyle style)
    : job_(job),
      style_(std::move(style)),
      water_(job.folder),
      water_material_(water_.AddMaterial("water", kWaterColor, kWaterOpacity)) {}

void Overlays::Ask(const Job& job, std::vector<TileQuery>& kinds) {
  for (const TileKind kind : {TileKind::kHeight, TileKind::kWater, TileKind::kFeatures})
    kinds.push_back(job.source.Query(kind));
}

Box Overlays::Area() const {
  const Rect& samples = job_.samples;
  return {{job_.Metres(samples.x), job_.Metres(samples.z)},
          {job_.Metres(samples.end_x() - 1), job_.Metres(samples.end_z() - 1)}};
}

absl::Status Overlays::Add(const Tile& tile) {
  if (const auto* heights = std::get_if<HeightTile>(&tile.data))
    ground_ = heights->heights.Cropped(heights->heights.rect());
  if (const auto* water = std::get_if<WaterTile>(&tile.data)) return AddWater(tile, *water);
  if (const auto* features = std::get_if<FeaturesTile>(&tile.data)) {
    for (const TileFeature& feature : features->features)
      AddFeature(feature, job_.world().grid.Corner(tile.address));
  }
  return absl::OkStatus();
}

MeshTile Overlays::MeshOfWater(const Tile& tile) const {
  return WaterMesh(std::get<WaterTile>(tile.data).level, ground_, job_.samples, job_.spacing());
}

absl::Status Overlays::AddWater(const Tile& tile, const WaterTile& water) {
  if (water.level.rect() != ground_.rect())
    return absl::DataLossError("the server sent water of another size");
  const Point corner = job_.world().grid.Corner(tile.address);
  for (const RiverLine& river : water.rivers) {
    Line line;
    for (const RiverPoint& point : river.points)
      line.points.push_back({{corner.x + point.x, corner.z + point.z}, point.level, point.width});
    AddWithin(Area(), line, stretches_);
  }
  const MeshTile mesh = style_.meshes ? MeshOfWater(tile) : MeshTile();
  if (mesh.indices.empty()) return absl::OkStatus();
  const std::string name = fmt::format("water_{}_{}", tile.address.x, tile.address.z);
  water_.AddRoot(NodeAt(name, corner, water_.AddMesh(name, mesh, water_material_)));
  has_water_mesh_ = true;
  return water_.CheckSize();
}

void Overlays::AddFeature(const TileFeature& feature, Point corner) {
  const bool is_place = feature.kind == FeatureKind::kSettlement || IsOutline(feature.kind);
  if (feature.slabs.empty() && !is_place) {
    const Line line = {feature.kind, feature.id, feature.name, PointsOf(feature.line, corner, feature.width)};
    ties_[feature.id] = TiesOf(feature);
    return AddWithin(Area(), line, stretches_);
  }
  const std::vector<LinePoint> corners = PointsOf(is_place ? feature.line : feature.slabs, corner, 0);
  if (corners.empty()) return;
  Box bounds = Box::Around(corners.front().at, 0);
  for (const LinePoint& point : corners) bounds = bounds.Union(Box::Around(point.at, 0));
  // It comes whole in every tile that it touches.
  if (bounds.Touches(Area()) && whole_ids_.insert(feature.id).second)
    (is_place ? places_ : decks_).push_back({feature, corner});
}

Json Overlays::NodeAt(const std::string& name, Point corner, size_t mesh) const {
  const double sign = style_.turns_meshes ? -1 : 1;
  Json node = {
      {"name", name},
      {"mesh", mesh},
      {"translation", {sign * (corner.x - style_.origin.x), 0, sign * (corner.z - style_.origin.z)}}};
  if (style_.turns_meshes) node["rotation"] = {0, 1, 0, 0};
  return node;
}

void Overlays::WriteDecks() const {
  Glb glb(job_.folder);
  const size_t material = glb.AddMaterial("deck", kDeckColor);
  for (const auto& [feature, corner] : decks_) {
    const std::string name = fmt::format("{}_{}", FeatureKindName(feature.kind), feature.id);
    const MeshTile mesh = DeckMesh(feature);
    if (!mesh.indices.empty()) glb.AddRoot(NodeAt(name, corner, glb.AddMesh(name, mesh, material)));
  }
  glb.Write(job_.folder.Write("bridges.glb"));
}

void Overlays::WriteGeoJson(const std::vector<Line>& lines) const {
  File file = job_.folder.Write("features.geojson");
  file.Append(R"({"type":"FeatureCollection",)");
  // GIS programs would otherwise take the numbers for degrees.
  if (style_.has_northings) {
    file.Append(
        R"("crs":{"type":"name","properties":{"name":"LOCAL_CS[\"Terrane local metres\",UNIT[\"metre\",1]]"}},)");
  }
  file.Append(R"("features":[)");
  const char* separator = "\n";
  const auto add = [&](const Json& properties, const std::vector<LinePoint>& points, bool is_ring) {
    Json positions = Json::array();
    for (const auto& [at, y, width] : points)
      positions.push_back(
          {Rounded(at.x, 3), Rounded(style_.has_northings ? 0 - at.z : at.z, 3), Rounded(y, 3)});
    Json geometry = {{"type", is_ring ? "Polygon" : "LineString"},
                     {"coordinates", is_ring ? Json::array({positions}) : positions}};
    if (points.size() == 1) geometry = {{"type", "Point"}, {"coordinates", positions[0]}};
    file.Append(std::exchange(separator, ",\n") +
                JsonString({{"type", "Feature"}, {"properties", properties}, {"geometry", geometry}}));
  };
  for (const Line& line : lines) {
    Json properties = PropertiesOf(line);
    if (line.id != 0) properties.update(ties_.at(line.id));
    add(properties, line.points, /*is_ring=*/false);
  }
  for (const auto& [feature, corner] : places_) {
    Line line = {feature.kind, feature.id, feature.name, PointsOf(feature.line, corner, feature.width)};
    Json properties = PropertiesOf(line);
    properties.update(TiesOf(feature));
    if (!style_.has_northings) std::ranges::reverse(line.points);
    add(properties, line.points, IsOutline(feature.kind));
  }
  for (const auto& [feature, corner] : decks_) {
    const bool is_ring = feature.line.empty();
    Line line = {feature.kind, feature.id, feature.name,
                 PointsOf(is_ring ? feature.slabs : feature.line, corner, feature.width)};
    Json properties = PropertiesOf(line);
    properties["thickness"] = feature.thickness;
    properties.update(TiesOf(feature));
    // A ring turns from the first axis towards the second.
    const std::vector<LinePoint>& at = line.points;
    const int second = style_.has_northings ? 1 : 3;
    add(properties, is_ring ? std::vector{at[0], at[second], at[2], at[4 - second], at[0]} : at, is_ring);
  }
  file.Append("\n]}\n");
}

void Overlays::WriteSplines(const std::vector<Line>& lines) const {
  File file = job_.folder.Write("splines.csv");
  file.Append("row,spline,kind,name,x,y,z,width\n");
  size_t row = 0;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string text;
    for (const auto& [at, height, width] : lines[i].points) {
      const auto [x, y, z] = style_.spline_axes(at.x - style_.origin.x, height, at.z - style_.origin.z);
      const double unit = style_.units_per_metre;
      text += fmt::format("{},{},{},{},{:.3f},{:.3f},{:.3f},{:.3f}\n", row++, i, KindOf(lines[i]),
                          CsvText(lines[i].name), unit * x, unit * y, unit * z, unit * width);
    }
    file.Append(text);
  }
}

void Overlays::Write() {
  std::vector<Line> lines = Joined(std::exchange(stretches_, {}));
  WriteGeoJson(lines);
  for (const auto& [feature, corner] : decks_) {
    if (!feature.line.empty())
      lines.push_back(
          {feature.kind, feature.id, feature.name, PointsOf(feature.line, corner, feature.width)});
  }
  if (style_.spline_axes) WriteSplines(lines);
  if (has_water_mesh_) water_.Write(job_.folder.Write("water.glb"));
  if (style_.meshes && !decks_.empty()) WriteDecks();
}

}  // namespace terrane::exports
