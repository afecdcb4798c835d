// Follows one ray from tile to tile. Whoever holds the tiles drives it, so the server and the streamers get
// the same bits:
//
//   RayCast cast(grid, ray);
//   for (; !cast.done(); cast.Advance()) cast.Test(TileAt(cast.tile()));
//   return cast.hit();
//
// RayCast.cs does the same arithmetic in the same order.
#pragma once

#include "absl/status/status.h"
#include "core/tile/address.h"
#include "core/tile/queries.h"
#include "core/tile/rays_tile.h"

namespace terrane {

// InvalidArgument or OutOfRange for a ray that is not finite, is too long or leaves the world.
absl::Status CheckRay(const GridSpec& grid, const Ray& ray);

class RayCast {
 public:
  // REQUIRES: CheckRay(grid, ray) is OK, and the ray outlives this.
  RayCast(const GridSpec& grid, const Ray& ray);

  // Whether it has hit something, or reached its end.
  bool done() const { return done_; }
  const TileAddress& tile() const { return tile_; }
  // The ray's least height over that tile.
  double lowest() const { return ray_.from.y + delta_.y * (delta_.y < 0 ? exit_ : entry_); }
  // Leave it out for a tile that holds nothing so high. REQUIRES: `rays` is tile(), indexed.
  void Test(const RaysTile& rays);
  void Advance();
  // REQUIRES: done().
  const RayHit& hit() const { return hit_; }

 private:
  void FindExit();

  const Ray& ray_;
  double tile_size_;
  Position delta_;
  TileAddress tile_;
  TileAddress last_;
  // The shares of the ray at which it enters the tile and leaves it.
  double entry_ = 0;
  double exit_ = 0;
  bool exits_along_x_ = false;
  bool done_ = false;
  RayHit hit_;
};

}  // namespace terrane
