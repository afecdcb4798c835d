#include "tests/queries/ray_oracles.h"

#include <embree3/rtcore.h>

#include <cmath>
#include <random>

#include "core/pipeline/mesh_steps.h"

namespace terrane {
namespace {

Position operator-(Position a, Position b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Position Along(Position from, Position way, double t) {
  return {from.x + way.x * t, from.y + way.y * t, from.z + way.z * t};
}
double Dot(Position a, Position b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Position Cross(Position a, Position b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Position Unit(Position a) { return Along({}, a, 1 / std::sqrt(Dot(a, a))); }

// Calls found(t, normal) for each face of an obstacle that the line meets. One on the ground has no floor.
template <class Visit>
void MeetFaces(const CollisionScene::Upright& upright, Position from, Position way, Visit found) {
  const Obstacle& shape = upright.shape;
  const bool is_box = shape.shape == Obstacle::Shape::kBox;
  const Position east{std::cos(shape.yaw * kPi / 180), 0, std::sin(shape.yaw * kPi / 180)};
  const Position south{-east.z, 0, east.x};
  const Position start = from - Position{upright.at.x, shape.y, upright.at.z};
  const auto meet = [&](double t, Position normal) {
    constexpr double kRoom = 1e-7;
    const Position at = Along(start, way, t);
    const bool is_over = is_box ? std::abs(Dot(at, east)) <= shape.half_x + kRoom &&
                                      std::abs(Dot(at, south)) <= shape.half_z + kRoom
                                : std::hypot(at.x, at.z) <= shape.half_x + kRoom;
    if (is_over && at.y <= shape.height + kRoom && (!shape.raised || at.y >= -kRoom)) found(t, normal);
  };
  const auto plane = [&](Position normal, double offset) {
    meet((offset - Dot(start, normal)) / Dot(way, normal), normal);
  };
  plane({0, 1, 0}, shape.height);
  if (shape.raised) plane({0, -1, 0}, 0);
  const double a = way.x * way.x + way.z * way.z;
  const double b = 2 * (start.x * way.x + start.z * way.z);
  const double c = start.x * start.x + start.z * start.z - double{shape.half_x} * shape.half_x;
  for (const double sign : {-1.0, 1.0}) {
    if (is_box) {
      plane(Along({}, east, sign), shape.half_x);
      plane(Along({}, south, sign), shape.half_z);
    } else if (b * b > 4 * a * c) {
      const double t = (-b + sign * std::sqrt(b * b - 4 * a * c)) / (2 * a);
      meet(t, {start.x + way.x * t, 0, start.z + way.z * t});
    }
  }
}

}  // namespace

CollisionScene::CollisionScene(Generator& world, const Rect& tiles, bool with_obstacles) {
  const GridSpec& grid = world.world()->info.grid;
  bounds = {grid.Corner({tiles.x, tiles.z}), grid.Corner({tiles.end_x(), tiles.end_z()})};
  cell_size = grid.cell_size;
  heights = Grid<float>(
      grid.Samples({tiles.x, tiles.z}).Union(grid.Samples({tiles.end_x() - 1, tiles.end_z() - 1})));
  ForEachPoint(tiles.Grown(with_obstacles ? 1 : 0), [&](int64_t x, int64_t z) {
    const auto tile = world.Run(CollisionStep(world.world(), {x, z}, 0));
    const Point corner = grid.Corner({x, z});
    for (size_t i = 0; with_obstacles && i < tile->obstacles.size(); ++i)
      obstacles.push_back(
          {tile->obstacles[i], {corner.x + tile->obstacles[i].x, corner.z + tile->obstacles[i].z}});
    if (!tiles.Contains(x, z)) return;
    heights.Paste(world.Heights({x, z}));
    for (const uint32_t index : tile->indices) indices.push_back(index + vertices.size());
    for (size_t i = 0; i < tile->positions.size(); i += 3)
      vertices.push_back(
          {corner.x + tile->positions[i], tile->positions[i + 1], corner.z + tile->positions[i + 2]});
  });
}

double CollisionScene::HeightAt(Point point) const {
  const int64_t x = FloorToInt(point.x / cell_size);
  const int64_t z = FloorToInt(point.z / cell_size);
  return HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1), heights.at(x + 1, z + 1),
                      static_cast<float>(point.x / cell_size - static_cast<double>(x)),
                      static_cast<float>(point.z / cell_size - static_cast<double>(z)));
}

std::optional<OracleHit> CollisionScene::BruteForce(const Ray& ray) const {
  const Position way = Unit(ray.to - ray.from);
  double nearest = Dot(ray.to - ray.from, way);
  std::optional<OracleHit> hit;
  const auto found = [&](double t, Position normal, uint64_t id) {
    if (t > 0 && t < nearest) hit = {nearest = t, Unit(normal), id};
  };
  for (size_t i = 0; i < indices.size(); i += 3) {
    const Position a = vertices[indices[i]] - ray.from;
    const Position b = vertices[indices[i + 1]] - ray.from;
    const Position c = vertices[indices[i + 2]] - ray.from;
    // The line passes all three edges on the same side.
    const double side = Dot(way, Cross(a, b));
    if (side * Dot(way, Cross(b, c)) < 0 || side * Dot(way, Cross(c, a)) < 0) continue;
    const Position normal = Cross(b - a, c - a);
    found(Dot(a, normal) / Dot(way, normal), normal, 0);
  }
  for (const Upright& upright : obstacles) {
    MeetFaces(upright, ray.from, way, [&](double t, Position normal) {
      const Position at = Along(ray.from, way, t);
      if (t > 0 && t < nearest &&
          (upright.shape.raised || at.y >= upright.shape.y || at.y >= HeightAt({at.x, at.z})))
        found(t, normal, upright.shape.id);
    });
  }
  return hit;
}

std::vector<Ray> RandomRays(const CollisionScene& scene, size_t count, double reach,
                            std::array<double, 2> from_above, std::array<double, 2> to_above) {
  std::mt19937_64 random(count);
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
  };
  const auto end_in = [&](const Box& box, std::array<double, 2> above) {
    const Point at{between(std::max(box.min.x, scene.bounds.min.x), std::min(box.max.x, scene.bounds.max.x)),
                   between(std::max(box.min.z, scene.bounds.min.z), std::min(box.max.z, scene.bounds.max.z))};
    return Position{at.x, scene.HeightAt(at) + between(above[0], above[1]), at.z};
  };
  std::vector<Ray> rays(count);
  for (Ray& ray : rays) {
    ray.from = end_in(scene.bounds, from_above);
    ray.to = end_in(Box::Around({ray.from.x, ray.from.z}, reach), to_above);
  }
  return rays;
}

EmbreeScene::EmbreeScene(const CollisionScene& scene, bool robust)
    : origin_(scene.bounds.min), device_(rtcNewDevice("threads=1")), scene_(rtcNewScene(device_)) {
  RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
  auto* vertex = static_cast<float*>(rtcSetNewGeometryBuffer(
      mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), scene.vertices.size()));
  for (const Position& at : scene.vertices) {
    for (const double number : {at.x - origin_.x, at.y, at.z - origin_.z})
      *vertex++ = static_cast<float>(number);
  }
  std::ranges::copy(scene.indices, static_cast<uint32_t*>(rtcSetNewGeometryBuffer(
                                       mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(uint32_t),
                                       scene.indices.size() / 3)));
  rtcCommitGeometry(mesh);
  rtcAttachGeometry(scene_, mesh);
  rtcReleaseGeometry(mesh);
  if (robust) rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_ROBUST);
  rtcCommitScene(scene_);
  if (rtcGetDeviceError(device_) != RTC_ERROR_NONE)
    throw std::runtime_error("Embree could not build the scene");
}

EmbreeScene::~EmbreeScene() {
  rtcReleaseScene(scene_);
  rtcReleaseDevice(device_);
}

std::optional<OracleHit> EmbreeScene::Cast(const Ray& ray) const {
  const Position way = ray.to - ray.from;
  const auto narrow = [](double number) { return static_cast<float>(number); };
  RTCRayHit cast{.ray = {.org_x = narrow(ray.from.x - origin_.x),
                         .org_y = narrow(ray.from.y),
                         .org_z = narrow(ray.from.z - origin_.z),
                         .dir_x = narrow(way.x),
                         .dir_y = narrow(way.y),
                         .dir_z = narrow(way.z),
                         .tfar = 1,
                         .mask = ~0U},
                 .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene_, &context, &cast);
  if (cast.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  return OracleHit{cast.ray.tfar * std::sqrt(Dot(way, way)),
                   Unit({cast.hit.Ng_x, cast.hit.Ng_y, cast.hit.Ng_z})};
}

}  // namespace terrane
