#include "client/c/terrane.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>

#include "client/c/boundary.h"
#include "client/cpp/streamer.h"
#include "core/base/status_macros.h"
#include "proto/codec/message_json.h"
#include "proto/codec/world_codec.h"
#include "terrane/v1/stream_service.pb.h"

namespace terrane::client {
namespace {

static_assert(TERRANE_FEATURE_FORD == static_cast<int>(FeatureKind::kFord));
static_assert(sizeof(terrane_obstacle) == sizeof(Obstacle) &&
              offsetof(terrane_obstacle, raised) == offsetof(Obstacle, raised));
static_assert(TERRANE_SHAPE_CYLINDER == static_cast<int>(Obstacle::Shape::kCylinder) &&
              TERRANE_SHAPE_BOX == static_cast<int>(Obstacle::Shape::kBox));
static_assert(TERRANE_HIT_BRIDGE == static_cast<int>(HitKind::kBridge));
static_assert(sizeof(RiverPoint) == 4 * sizeof(float));

absl::StatusOr<v1::ViewSettings> ParseSettings(const char* json) {
  v1::ViewSettings settings;
  const auto status = google::protobuf::util::JsonStringToMessage(OrEmpty(json), &settings);
  if (status.ok()) return settings;
  return absl::InvalidArgumentError("the settings are not a valid ViewSettings: " +
                                    std::string(status.message()));
}

// What C lays out in another way than a tile does.
struct Lists {
  std::vector<terrane_feature> features;
  std::vector<terrane_instance> instances;
  std::vector<uint8_t> raised;
};

struct Change : terrane_change {
  const StreamedTile* tile;
  std::string error_text;
  const Lists* lists;  // Null if it has none.
};

// Those of each tile, kept for as long as the tile.
class TileLists {
 public:
  const Lists* Of(const StreamedTilePtr& tile) {
    const auto* features = std::get_if<FeaturesTile>(&tile->data);
    const auto* vegetation = std::get_if<VegetationTile>(&tile->data);
    if (features == nullptr && vegetation == nullptr) return nullptr;
    const auto [known, is_new] = by_tile_.try_emplace(tile);
    Lists& lists = known->second;
    for (size_t i = 0; is_new && features != nullptr && i < features->features.size(); ++i) {
      const TileFeature& one = features->features[i];
      lists.features.push_back({one.id, one.road, static_cast<int32_t>(one.kind), one.width, one.thickness,
                                one.name.c_str(), one.line.data(), one.line.size() / 3, one.slabs.data(),
                                one.slabs.size() / 12, one.type.c_str(), one.from, one.to, one.settlement});
    }
    for (size_t i = 0; is_new && vegetation != nullptr && i < vegetation->instances.size(); ++i) {
      const Instance& one = vegetation->instances[i];
      lists.instances.push_back({one.id, one.species, one.x, one.y, one.z, one.yaw, one.scale, one.tilt_x,
                                 one.tilt_z, one.variant, one.tint});
      lists.raised.push_back(one.raised ? 1 : 0);
    }
    return &lists;
  }

  void DropUnused() {
    std::erase_if(by_tile_, [](const auto& held) { return held.first.expired(); });
  }

 private:
  std::map<StreamedTilePtr::weak_type, Lists, std::owner_less<>> by_tile_;
};

struct Array {
  const void* data = nullptr;
  size_t count = 0;

  Array() = default;
  Array(const void* first, size_t size) : data(first), count(size) {}
  template <class Values>
  explicit Array(const Values& values) : data(values.data()), count(values.size()) {}
};

template <class T, class Values>
Array Member(const TileData& data, Values T::*member) {
  const T* tile = std::get_if<T>(&data);
  return tile == nullptr ? Array() : Array(tile->*member);
}

Array FindArray(const TileData& data, int32_t array, size_t which) {
  const bool mesh = std::holds_alternative<MeshTile>(data);
  if (const auto* water = std::get_if<WaterTile>(&data); water != nullptr && array == TERRANE_RIVER) {
    if (which >= water->rivers.size()) return {};
    return {water->rivers[which].points.data(), 4 * water->rivers[which].points.size()};
  }
  if (const auto* nav = std::get_if<NavTile>(&data); nav != nullptr && array == TERRANE_DETOUR_TILE) {
    return which < nav->detour_tiles.size() ? Array(nav->detour_tiles[which]) : Array();
  }
  if (which > 0) return {};
  // clang-format off
  if (const auto* volume = std::get_if<VolumeTile>(&data)) {
    switch (array) {
      case TERRANE_POSITIONS: return Array(volume->positions);
      case TERRANE_NORMALS: return Array(volume->normals);
      case TERRANE_COLORS: return Array(volume->colors);
      case TERRANE_INDICES: return Array(volume->indices);
      case TERRANE_HOLES: return Array(volume->holes);
      case TERRANE_SURFACES: return Array(volume->surfaces);
      case TERRANE_BARE: return Array(volume->bare);
      case TERRANE_DAYLIGHT: return Array(volume->daylight);
      case TERRANE_POOL_CELLS: return Array(volume->pool_cells);
      case TERRANE_POOL_LEVELS: return Array(volume->pool_levels);
      default: return {};
    }
  }
  switch (array) {
    case TERRANE_HEIGHTS: return Member(data, &HeightTile::heights);
    case TERRANE_WEIGHTS: return Member(data, &SplatTile::weights);
    case TERRANE_WATER_LEVELS: return Member(data, &WaterTile::level);
    case TERRANE_WATER_DEPTHS: return Member(data, &WaterTile::depth);
    case TERRANE_FLOW_X: return Member(data, &WaterTile::flow_x);
    case TERRANE_FLOW_Z: return Member(data, &WaterTile::flow_z);
    case TERRANE_VALUES: return Member(data, &MaskTile::values);
    case TERRANE_PIXELS: return std::holds_alternative<ImageTile>(data) ? Array(std::get<ImageTile>(data).bytes()) : Array();
    case TERRANE_POSITIONS: return mesh ? Member(data, &MeshTile::positions) : Member(data, &GeometryTile::positions);
    case TERRANE_NORMALS: return Member(data, &MeshTile::normals);
    case TERRANE_UVS: return Member(data, &MeshTile::uvs);
    case TERRANE_COLORS: return Member(data, &MeshTile::colors);
    case TERRANE_INDICES: return mesh ? Member(data, &MeshTile::indices) : Member(data, &GeometryTile::indices);
    case TERRANE_AREAS: return Member(data, &GeometryTile::areas);
    case TERRANE_OBSTACLES: return Member(data, &GeometryTile::obstacles);
    default: return {};
  }
  // clang-format on
}

void Describe(const TileChange& from, Change& change) {
  const StreamedTile& tile = *from.tile;
  const GridSpec& grid = tile.world->grid;
  const Point corner = grid.Corner(tile.address);
  change.tile = &tile;
  change.error_text = std::string(tile.error.message());
  static_cast<terrane_change&>(change) = {.type = static_cast<int32_t>(from.type),
                                          .kind = static_cast<int32_t>(tile.kind),
                                          .feed = tile.feed.c_str(),
                                          .x = tile.address.x,
                                          .z = tile.address.z,
                                          .lod = tile.address.lod,
                                          .samples = grid.cells + 1,
                                          .corner_x = corner.x,
                                          .corner_z = corner.z,
                                          .size = grid.TileSize(tile.address.lod),
                                          .key = tile.key.c_str(),
                                          .error = tile.error.ok() ? nullptr : change.error_text.c_str()};
}

}  // namespace
}  // namespace terrane::client

using namespace terrane::client;

struct terrane_streamer {
  std::unique_ptr<Streamer> streamer;
  std::vector<Change> changes;
  TileLists lists;
  terrane_status status{};
  std::string error;
  std::string world_json;  // Empty until it is asked for.
};

terrane_streamer* terrane_open(const terrane_options* options) {
  terrane_streamer* opened = nullptr;
  Succeeds([&]() -> absl::Status {
    TERRANE_ASSIGN_OR_RETURN(const StreamerOptions read, ReadStreamerOptions(options));
    TERRANE_ASSIGN_OR_RETURN(const terrane::v1::ViewSettings settings, ParseSettings(options->settings_json));
    TERRANE_ASSIGN_OR_RETURN(std::unique_ptr<Streamer> streamer, Streamer::StartWith(settings, read));
    opened = new terrane_streamer{std::move(streamer)};
    return absl::OkStatus();
  });
  return opened;
}

void terrane_close(terrane_streamer* streamer) { delete streamer; }

const char* terrane_last_error() { return last_error.c_str(); }

int32_t terrane_set_token(terrane_streamer* streamer, const char* token) {
  return Succeeds([&] {
    streamer->streamer->SetToken(OrEmpty(token));
    return absl::OkStatus();
  });
}

int32_t terrane_set_settings(terrane_streamer* streamer, const char* settings_json) {
  return Succeeds([&]() -> absl::Status {
    TERRANE_ASSIGN_OR_RETURN(const terrane::v1::ViewSettings settings, ParseSettings(settings_json));
    streamer->streamer->SetSettingsWith(settings);
    return absl::OkStatus();
  });
}

int32_t terrane_set_viewers(terrane_streamer* streamer, const terrane_viewer* viewers, size_t count) {
  return Succeeds([&] {
    std::vector<Viewer> all;
    for (const terrane_viewer& viewer : std::span(viewers, count)) {
      all.push_back(
          {{viewer.x, viewer.z}, viewer.height_above_ground, {viewer.velocity_x, viewer.velocity_z}});
    }
    streamer->streamer->SetViewers(all);
    return absl::OkStatus();
  });
}

size_t terrane_poll(terrane_streamer* streamer, size_t enough_tiles) {
  streamer->changes.clear();
  const bool polled = Succeeds([&] {
    const ViewChanges& changes = streamer->streamer->Poll(enough_tiles > 0 ? enough_tiles : SIZE_MAX);
    streamer->changes.resize(changes.tiles.size());
    streamer->lists.DropUnused();
    for (size_t i = 0; i < changes.tiles.size(); ++i) {
      Describe(changes.tiles[i], streamer->changes[i]);
      streamer->changes[i].lists = streamer->lists.Of(changes.tiles[i].tile);
    }
    streamer->status.edited = changes.edited;
    streamer->status.described = changes.described;
    if (changes.described) streamer->world_json.clear();
    return absl::OkStatus();
  });
  return polled ? streamer->changes.size() : 0;
}

const terrane_change* terrane_change_at(const terrane_streamer* streamer, size_t index) {
  return index < streamer->changes.size() ? &streamer->changes[index] : nullptr;
}

const void* terrane_array(const terrane_change* change, int32_t array, size_t which, size_t* count) {
  const Change& whole = *static_cast<const Change*>(change);
  const Lists* lists = which == 0 ? whole.lists : nullptr;
  Array found = FindArray(whole.tile->data, array, which);
  if (lists != nullptr && array == TERRANE_FEATURES) found = Array(lists->features);
  if (lists != nullptr && array == TERRANE_INSTANCES) found = Array(lists->instances);
  if (lists != nullptr && array == TERRANE_RAISED) found = Array(lists->raised);
  if (count != nullptr) *count = found.count;
  return found.count > 0 ? found.data : nullptr;
}

int32_t terrane_ground_at(const terrane_streamer* streamer, double x, double z, float* height) {
  const std::optional<Streamer::Ground> ground = streamer->streamer->GroundAt({x, z});
  if (ground && height != nullptr) *height = ground->height;
  return ground ? ground->lod : -1;
}

size_t terrane_cast_rays(const terrane_streamer* streamer, const terrane_ray* rays, size_t count,
                         terrane_hit* hits) {
  size_t known = 0;
  for (size_t i = 0; i < count; ++i) {
    hits[i] = {.what = TERRANE_HIT_UNKNOWN, .surface = -1, .species = -1};
    known += Succeeds([&]() -> absl::Status {
      const terrane_ray& ray = rays[i];
      TERRANE_ASSIGN_OR_RETURN(const terrane::RayHit hit,
                               streamer->streamer->CastRay({{ray.from[0], ray.from[1], ray.from[2]},
                                                            {ray.to[0], ray.to[1], ray.to[2]},
                                                            ray.water != 0,
                                                            ray.ground_only != 0,
                                                            ray.ignore}));
      hits[i] = {static_cast<int32_t>(hit.what),
                 hit.surface.value_or(-1),
                 hit.species.value_or(-1),
                 {hit.normal.x, hit.normal.y, hit.normal.z},
                 {hit.point.x, hit.point.y, hit.point.z},
                 hit.distance,
                 hit.id};
      return absl::OkStatus();
    });
  }
  return known;
}

const terrane_status* terrane_get_status(terrane_streamer* streamer) {
  Succeeds([&] {
    const StreamerStatus now = streamer->streamer->status();
    streamer->error = std::string(now.error.message());
    streamer->status = {.revision = now.revision.number,
                        .covered = now.covered,
                        .complete = now.complete,
                        .edited = streamer->status.edited,
                        .described = streamer->status.described,
                        .pending_tiles = now.pending_tiles,
                        .scale = now.scale,
                        .connected = now.connected,
                        .error_code = now.error.raw_code(),
                        .error = streamer->error.c_str(),
                        .held_bytes = now.held_bytes,
                        .received_bytes = now.received_bytes,
                        .waiting = now.waiting,
                        .joiners_ahead = now.joiners_ahead};
    return absl::OkStatus();
  });
  return &streamer->status;
}

const char* terrane_world_json(terrane_streamer* streamer) {
  Succeeds([&] {
    if (streamer->streamer->world() == nullptr || !streamer->world_json.empty()) return absl::OkStatus();
    streamer->world_json = terrane::ToJson(terrane::ToProto(*streamer->streamer->world()));
    return absl::OkStatus();
  });
  return streamer->world_json.empty() ? nullptr : streamer->world_json.c_str();
}
