#pragma once

#include <utility>

#include "client/cpp/client.h"
#include "support/export/source.h"

namespace terrane::exports {

// An export's tiles, from a server.
inline GetTiles ServedTiles(const client::Client& client, const client::ReadOptions& reading) {
  return [client, reading](std::span<const TileQuery> queries, const TakeTile& take) {
    return client.GetTiles(queries, reading, [&take](size_t index, absl::StatusOr<client::Tile> tile) {
      return tile.ok() ? take(index, std::move(tile->data)) : tile.status();
    });
  };
}

}  // namespace terrane::exports
