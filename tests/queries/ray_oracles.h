// Other ways to cast rays, which read collision tiles and share no code with core/ray.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/tile/queries.h"
#include "tests/support/worlds.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace terrane {

struct OracleHit {
  double distance = 0;
  Position normal;  // A unit vector.
  uint64_t id = 0;  // Of an obstacle. Triangles have none.
};

// What the collision tiles of some LOD 0 tiles hold, in world metres.
struct CollisionScene {
  // With the obstacles of the tiles around them, unless `with_obstacles` is false.
  CollisionScene(Generator& world, const Rect& tiles, bool with_obstacles);

  struct Upright {
    Obstacle shape;
    Point at;
  };

  double HeightAt(Point point) const;
  // Tries every triangle and every obstacle.
  std::optional<OracleHit> BruteForce(const Ray& ray) const;

  Box bounds;
  double cell_size;
  Grid<float> heights;
  std::vector<Position> vertices;
  std::vector<uint32_t> indices;
  std::vector<Upright> obstacles;
};

// Rays within the scene's bounds, at most `reach` metres long on each axis of the map. Each end is above the
// ground by a height between the two that are given.
std::vector<Ray> RandomRays(const CollisionScene& scene, size_t count, double reach,
                            std::array<double, 2> from_above, std::array<double, 2> to_above);

// A scene's triangles in Embree's own tree, built on one thread.
class EmbreeScene {
 public:
  // `robust` is for accuracy at some cost in speed.
  EmbreeScene(const CollisionScene& scene, bool robust);
  EmbreeScene(const EmbreeScene&) = delete;
  EmbreeScene& operator=(const EmbreeScene&) = delete;
  ~EmbreeScene();

  std::optional<OracleHit> Cast(const Ray& ray) const;

 private:
  Point origin_;  // Embree works in floats.
  RTCDeviceTy* device_;
  RTCSceneTy* scene_;
};

}  // namespace terrane
