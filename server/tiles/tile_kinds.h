// The step that makes a tile of any kind ready to send.
#pragma once

#include <cstddef>

#include "absl/status/statusor.h"
#include "core/pipeline/world.h"
#include "core/step/step.h"
#include "proto/codec/parts.h"
#include "terrane/v1/tile_service.pb.h"

namespace terrane {

// Costs a few hashes to make, so a tile's key is known without the tile.
struct TilePlan {
  Key key;  // The content key. Plain and packed tiles share it, and compact ones have another.
  Step<EncodedTile> step;
  size_t expected_bytes = 0;
};

// InvalidArgument for an unknown kind, and otherwise what the kind's own step refuses.
absl::StatusOr<TilePlan> PlanTile(const WorldPtr& world, const v1::TileQuery& query, v1::Encoding encoding);

// The row of a kind that a request names. InvalidArgument lists those that exist.
absl::StatusOr<const TileKindInfo*> ReadKind(v1::TileKind kind);

extern const ProductFormat kEncodedTileFormat;

}  // namespace terrane
