// Where an export's tiles come from.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/tile/tile_kinds.h"
#include "core/tile/world_info.h"

namespace terrane::exports {

// Called once for each unit of work that is done.
using Ticker = std::function<void()>;
using StartProgress = std::function<Ticker(int64_t total, std::string unit)>;

struct Tile {
  TileAddress address;
  TileData data;
};

// Takes a tile's index among the queries. Returning an error ends the fetching.
using TakeTile = std::function<absl::Status(size_t index, TileData)>;
// Gives each tile once, in any order.
using GetTiles = std::function<absl::Status(std::span<const TileQuery>, const TakeTile&)>;

struct Source {
  GetTiles get_tiles;
  uint64_t revision = 0;  // That of every tile.
  WorldInfo world;
  int lod = 0;
  TileQuery options;  // The user's, for every kind.
  StartProgress progress;

  // A query of this kind with the user's options that apply to it.
  TileQuery Query(TileKind kind) const;
  // Those that hold these samples.
  Rect TilesOf(const Rect& samples) const;

  // Calls receive(index in `kinds`, tile) for each of these kinds of each tile. The order is always the same,
  // so that files are too, and only a few tiles are held at a time.
  absl::Status Fetch(const Rect& tiles, const std::vector<TileQuery>& kinds,
                     const std::function<absl::Status(size_t, const Tile&)>& receive) const;
};

}  // namespace terrane::exports
