// Between the client's types and their messages.
#pragma once

#include <span>

#include "client/cpp/client.h"
#include "proto/codec/world_codec.h"
#include "terrane/v1/tile_service.pb.h"

namespace terrane::client {

using terrane::Copy;
TERRANE_SAME_FIELDS(Revision, v1::Revision, number, hash)
TERRANE_SAME_FIELDS(Tile, v1::TileHeader, kind, address, revision, key)

inline Revision Read(const v1::Revision& message) { return CopyAs<Revision>(message); }

// Of ReadOptions or ViewSettings.
template <class Options>
v1::Encoding EncodingOf(const Options& options) {
  if (options.compact) return v1::ENCODING_COMPACT;
  return options.packed ? v1::ENCODING_PACKED : v1::ENCODING_PLAIN;
}

absl::StatusOr<WorldDescription> ToDescription(const v1::World& world);

// From all of one tile's messages, in order. The tile's own error, or DataLoss if they do not make a tile.
absl::StatusOr<Tile> ToTile(std::span<const v1::GetTilesResponse> messages);

}  // namespace terrane::client
