#include "support/export/source.h"

#include <algorithm>
#include <map>

#include "core/base/status_macros.h"

namespace terrane::exports {

TileQuery Source::Query(TileKind kind) const {
  TileQuery query{.kind = kind};
  if (kind == TileKind::kVegetation || kind == TileKind::kCover) query.profile = options.profile;
  if (kind == TileKind::kColor) query.season = options.season;
  if (kind == TileKind::kMesh) query.mesh = options.mesh;
  if (kind == TileKind::kNav) {
    query.agent = options.agent;
    query.origin = options.origin;
  }
  return query;
}

Rect Source::TilesOf(const Rect& samples) const {
  // The last column and row are the far edge of a tile that is needed anyway.
  return Rect{samples.x, samples.z, samples.width - 1, samples.height - 1}.Blocks(world.grid.cells);
}

absl::Status Source::Fetch(const Rect& tiles, const std::vector<TileQuery>& kinds,
                           const std::function<absl::Status(size_t, const Tile&)>& receive) const {
  // A call takes a square, so that what neighbours share is still cached however wide the region is.
  const int side = std::clamp(2048 / world.grid.cells, 2, 8);
  const Ticker tick = progress(static_cast<int64_t>(tiles.area() * kinds.size()), "tiles");
  for (int64_t north = tiles.z; north < tiles.end_z(); north += side) {
    for (int64_t west = tiles.x; west < tiles.end_x(); west += side) {
      std::vector<TileQuery> queries;
      ForEachPoint(tiles.Overlap({west, north, side, side}), [&](int64_t x, int64_t z) {
        for (const TileQuery& kind : kinds) queries.emplace_back(kind).address = {x, z, lod};
      });
      std::map<size_t, Tile> early;
      size_t next = 0;
      TERRANE_RETURN_IF_ERROR(get_tiles(queries, [&](size_t index, TileData data) {
        early[index] = {queries[index].address, std::move(data)};
        tick();
        for (; early.contains(next); early.erase(next++)) {
          TERRANE_RETURN_IF_ERROR(receive(next % kinds.size(), early[next]));
        }
        return absl::OkStatus();
      }));
    }
  }
  return absl::OkStatus();
}

}  // namespace terrane::exports
