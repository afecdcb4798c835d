// One binary glTF scene of whole tiles: a node for each, and under it a node for each instance. tinygltf
// holds a whole scene in memory, so this writes the parts to disk as they come, and joins them at the end.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/base/status_macros.h"
#include "support/export/instances.h"
#include "support/export/layers.h"
#include "support/json.h"

namespace terrane::exports {
namespace {

constexpr int kShort = 5123;
constexpr int kInt = 5125;
constexpr int kFloat = 5126;
constexpr int kVertices = 34962;
constexpr int kIndices = 34963;
// A file's length has 32 bits. The rest is for its headers.
constexpr uint64_t kMaxBytes = (uint64_t{1} << 32) - 4096;
// Of a node's index in a JSON list, with its comma.
constexpr uint64_t kMaxIndexBytes = 11;

// glTF's colours are linear.
double Linear(int level) {
  const double share = level / 255.0;
  return share <= 0.04045 ? share / 12.92 : Pow((share + 0.055) / 1.055, 2.4);
}

// The items of a JSON array.
struct List {
  File file;
  size_t count = 0;

  size_t Add(const Json& item) {
    file.Append(std::string(count == 0 ? "" : ",").append(JsonString(item)));
    return count++;
  }
};

class Scene {
 public:
  explicit Scene(Job& job)
      : world_(job.world()),
        data_(job.folder.Scratch()),
        nodes_{job.folder.Scratch()},
        meshes_{job.folder.Scratch()},
        materials_{job.folder.Scratch()},
        accessors_{job.folder.Scratch()},
        views_{job.folder.Scratch()} {
    for (int level = 0; level < 256; ++level)
      linear_[level] = static_cast<uint16_t>(std::lround(65535 * Linear(level)));
    for (const SpeciesInfo& species : world_.species) AddStandIn(species);
    ground_material_ = AddMaterial("ground", {255, 255, 255});
  }

  // They go under the next tile.
  absl::Status AddInstances(const VegetationTile& tile) {
    for (const Instance& instance : tile.instances) {
      if (instance.species >= world_.species.size())
        return absl::DataLossError("the server sent an unknown species");
      // The lean, times a turn about y. Yaw is clockwise, and glTF's turns are not.
      const auto [x, y, z] = UpOf(instance);
      const double length = std::sqrt(x * x + z * z + (1 + y) * (1 + y));
      const double sine = std::sin(-instance.yaw * std::numbers::pi / 360) / length;
      const double cosine = std::cos(instance.yaw * std::numbers::pi / 360) / length;
      const std::array rotation = {Rounded(z * cosine + x * sine, 7), Rounded((1 + y) * sine, 7),
                                   Rounded(z * sine - x * cosine, 7), Rounded((1 + y) * cosine, 7)};
      children_.push_back(nodes_.Add(
          {{"name", world_.species[instance.species].name},
           {"mesh", instance.species},
           {"translation", {instance.x, instance.y, instance.z}},
           {"rotation", rotation},
           {"scale", {instance.scale, instance.scale, instance.scale}},
           {"extras",
            {{"id", std::to_string(instance.id)}, {"variant", instance.variant}, {"tint", instance.tint}}}}));
    }
    return absl::OkStatus();
  }

  void AddTile(const TileAddress& address, const MeshTile& mesh) {
    const Point corner = world_.grid.Corner(address);
    const std::string name = fmt::format("tile_{}_{}_lod{}", address.x, address.z, address.lod);
    Json node = {{"name", name}, {"translation", {corner.x, 0, corner.z}}};
    // glTF has no empty mesh, so a tile that is all hole is a bare node.
    if (!mesh.indices.empty()) node["mesh"] = AddGround(name, mesh);
    if (!children_.empty()) node["children"] = std::exchange(children_, {});
    roots_.push_back(nodes_.Add(node));
  }

  uint64_t size() const {
    return data_.size() + kMaxIndexBytes * roots_.size() + nodes_.file.size() + meshes_.file.size() +
           materials_.file.size() + accessors_.file.size() + views_.file.size();
  }

  void Write(File file) const {
    constexpr uint32_t kJsonStart = 20;
    Json head = {{"asset", {{"version", "2.0"}, {"generator", "Terrane"}}}, {"scene", 0}};
    head["scenes"][0]["nodes"] = roots_;
    if (data_.size() > 0) head["buffers"][0]["byteLength"] = data_.size();
    // The lists may not fit in memory, so they are copied in before the object's closing brace.
    std::string opening = JsonString(head);
    opening.pop_back();
    file.WriteAt(kJsonStart, opening);
    for (const auto& [name, list] : {std::pair{"nodes", &nodes_},
                                     {"meshes", &meshes_},
                                     {"materials", &materials_},
                                     {"accessors", &accessors_},
                                     {"bufferViews", &views_}}) {
      if (list->count == 0) continue;
      file.Append(std::string(",").append(JsonString(name)).append(":["));
      file.Append(list->file);
      file.Append("]");
    }
    file.Append("}");
    file.Append(std::string(-file.size() % 4, ' '));
    const auto word = [](uint64_t value) {
      return std::string(BytesOf(std::array{static_cast<uint32_t>(value)}));
    };
    const uint64_t json_size = file.size() - kJsonStart;
    if (data_.size() > 0) file.Append(word(data_.size()) + std::string("BIN\0", 4));
    file.Append(data_);
    file.WriteAt(0, "glTF" + word(2) + word(file.size()) + word(json_size) + "JSON");
  }

 private:
  // REQUIRES: the values are a multiple of 4 bytes, which keeps the next ones aligned.
  template <class T>
  size_t AddAccessor(const std::vector<T>& values, int component, int width,
                     const Json& more = Json::object()) {
    const size_t view = views_.Add({{"buffer", 0},
                                    {"byteOffset", data_.size()},
                                    {"byteLength", BytesOf(values).size()},
                                    {"target", width == 1 ? kIndices : kVertices}});
    data_.Append(BytesOf(values));
    Json accessor = {{"bufferView", view},
                     {"componentType", component},
                     {"count", values.size() / width},
                     {"type", width == 1 ? "SCALAR" : fmt::format("VEC{}", width)}};
    accessor.update(more);
    return accessors_.Add(accessor);
  }

  size_t AddPositions(const std::vector<float>& positions) {
    std::array<double, 3> low = {positions[0], positions[1], positions[2]};
    std::array<double, 3> high = low;
    for (size_t i = 0; i < positions.size(); ++i) {
      low[i % 3] = std::min<double>(low[i % 3], positions[i]);
      high[i % 3] = std::max<double>(high[i % 3], positions[i]);
    }
    return AddAccessor(positions, kFloat, 3, {{"min", low}, {"max", high}});
  }

  size_t AddMaterial(const std::string& name, Color color) {
    const Json factor = {Rounded(Linear(color.red), 4), Rounded(Linear(color.green), 4),
                         Rounded(Linear(color.blue), 4), 1};
    return materials_.Add(
        {{"name", name}, {"pbrMetallicRoughness", {{"baseColorFactor", factor}, {"metallicFactor", 0}}}});
  }

  size_t AddMesh(const std::string& name, const Json& attributes, const std::vector<uint32_t>& indices,
                 size_t material) {
    const Json primitive = {
        {"attributes", attributes}, {"indices", AddAccessor(indices, kInt, 1)}, {"material", material}};
    return meshes_.Add({{"name", name}, {"primitives", Json::array({primitive})}});
  }

  // A pyramid of the species' size, for an artist to replace. Its mesh has the species' index.
  void AddStandIn(const SpeciesInfo& species) {
    const float crown = std::max({species.crown, species.radius, 0.1f});
    const float x = species.footprint_x > 0 ? species.footprint_x / 2 : crown;
    const float z = species.footprint_z > 0 ? species.footprint_z / 2 : crown;
    const size_t positions =
        AddPositions({-x, 0, -z, -x, 0, z, x, 0, z, x, 0, -z, 0, std::max(species.height, 0.1f), 0});
    AddMesh(species.name, {{"POSITION", positions}}, {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4},
            AddMaterial(species.name, species.color));
  }

  size_t AddGround(const std::string& name, const MeshTile& mesh) {
    std::vector<uint16_t> colors(mesh.colors.size());
    std::ranges::transform(mesh.colors, colors.begin(), [this](uint8_t level) { return linear_[level]; });
    const Json attributes = {{"POSITION", AddPositions(mesh.positions)},
                             {"NORMAL", AddAccessor(mesh.normals, kFloat, 3)},
                             {"TEXCOORD_0", AddAccessor(mesh.uvs, kFloat, 2)},
                             {"COLOR_0", AddAccessor(colors, kShort, 4, {{"normalized", true}})}};
    return AddMesh(name, attributes, mesh.indices, ground_material_);
  }

  const WorldInfo& world_;
  File data_;
  List nodes_, meshes_, materials_, accessors_, views_;
  std::array<uint16_t, 256> linear_{};
  size_t ground_material_ = 0;
  std::vector<size_t> roots_;
  std::vector<size_t> children_;
};

}  // namespace

absl::Status ExportGltf(Job& job) {
  const Rect tiles = job.GrowToWholeTiles();
  const auto too_large = [] {
    return absl::OutOfRangeError(
        "the scene passes glTF's limit of 4 GB; choose less, a coarser --lod, or a --max-error");
  };
  constexpr uint64_t kBytesPerSample = 64;  // Of the full grid: a vertex and two triangles.
  if (job.source.options.mesh.max_error == 0 && job.samples.area() * kBytesPerSample > kMaxBytes)
    return too_large();
  std::vector<TileQuery> kinds;
  AskForInstances(job, kinds);
  kinds.emplace_back(job.source.Query(TileKind::kMesh)).mesh.slabs = true;
  File file = job.folder.Write("scene.glb");
  Scene scene(job);
  TERRANE_RETURN_IF_ERROR(job.source.Fetch(tiles, kinds, [&](size_t, const Tile& tile) {
    if (const auto* vegetation = std::get_if<VegetationTile>(&tile.data))
      return scene.AddInstances(*vegetation);
    scene.AddTile(tile.address, std::get<MeshTile>(tile.data));
    return scene.size() > kMaxBytes ? too_large() : job.folder.status();
  }));
  scene.Write(std::move(file));
  job.manifest.settings = {{"Scene", "scene.glb, in world metres with y up"}};
  return absl::OkStatus();
}

}  // namespace terrane::exports
