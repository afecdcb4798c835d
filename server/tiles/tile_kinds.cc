#include "server/tiles/tile_kinds.h"

#include <functional>
#include <string>
#include <utility>

#include "core/base/status_macros.h"
#include "core/pipeline/image_steps.h"
#include "core/pipeline/mesh_steps.h"
#include "core/pipeline/nav_steps.h"
#include "core/pipeline/ray_steps.h"
#include "core/pipeline/tile_steps.h"
#include "core/tile/compact_rounding.h"
#include "proto/codec/mesh_codec.h"
#include "proto/codec/world_codec.h"

namespace terrane {
namespace {

// What a tile is encoded from: a step's product, as it is or after a cheap last touch.
template <class T>
struct Source {
  Source(Step<T> made_by) : step(std::move(made_by)), key(step.info.key) {}

  Step<T> step;
  Key key;  // Covers all that `finish` reads too.
  std::function<absl::StatusOr<T>(const T&)> finish;
};

template <class T>
std::shared_ptr<const T> ProductToEncode(const Step<T>& step, StepContext& context) {
  return context.Need(step);
}

// No other step reads geometry, and it is large and quickly made, so only its encoding is cached.
std::shared_ptr<const GeometryTile> ProductToEncode(const Step<GeometryTile>& step, StepContext& context) {
  return std::static_pointer_cast<const GeometryTile>(step.run(context).value);
}

// It gets a key of its own even where it is exact, so no cache hands it to a reader that did not ask for it.
template <class T>
void MakeCompact(Source<T>& source, const v1::TileQuery& query, const GridSpec& grid) {
  const int lod = query.address().lod();
  source.key = MakeKey("compact", source.key, grid.cell_size, lod);
  if constexpr (requires(T tile) { compact::Rounded(tile, {}); }) {
    if (lod == 0 || query.kind() == v1::TILE_KIND_CONTROL) return;
    source.finish = [rounding = compact::RoundingAt(grid.cell_size, lod)](const T& exact) {
      return compact::Rounded(exact, rounding);
    };
  }
}

template <class T>
absl::StatusOr<TilePlan> PlanEncoding(absl::StatusOr<Source<T>> source, const v1::TileQuery& query,
                                      const GridSpec& grid, v1::Encoding encoding, size_t expected_bytes) {
  if (!source.ok()) return source.status();
  if (encoding == v1::ENCODING_COMPACT) MakeCompact(*source, query, grid);
  const Key key = source->key;
  const StepInfo info = {
      .key = MakeKey("encode", key, encoding == v1::ENCODING_PACKED),
      .name = "encode",
      .working_bytes =
          3 * expected_bytes + (std::is_same_v<T, GeometryTile> ? source->step.info.working_bytes : 0),
      .format = &kEncodedTileFormat};
  auto make = [source = *std::move(source), encoding](StepContext& context) -> EncodedTile {
    const auto product = ProductToEncode(source.step, context);
    if (context.stopped()) return {};
    const absl::StatusOr<T> finished = source.finish ? source.finish(*product) : T();
    context.Fail(finished.status());
    if (!finished.ok()) return {};
    EncodedTile encoded = EncodeParts(source.finish ? *finished : *product, encoding);
    encoded.decoded_bytes = ByteSize(*product);
    return encoded;
  };
  return TilePlan{key, MakeStep<EncodedTile>(info, std::move(make)), expected_bytes};
}

// Each kind's step is called as KindStep(world, asked). That reaches the step in core/pipeline if it takes
// only an address. A kind that has options passes them on from an overload here.
struct Asked : TileAddress {
  const v1::TileQuery& query;
};

auto VegetationStep(const WorldPtr& world, const Asked& tile) {
  return terrane::VegetationStep(world, tile, tile.query.profile(),
                                 CopyAs<std::vector<std::string>>(tile.query.species()));
}

auto CoverStep(const WorldPtr& world, const Asked& tile) {
  return terrane::CoverStep(world, tile, tile.query.cover(), tile.query.profile());
}

auto MaskStep(const WorldPtr& world, const Asked& tile) {
  return terrane::MaskStep(world, tile, tile.query.mask());
}

auto ControlStep(const WorldPtr& world, const Asked& tile) {
  return terrane::ControlStep(world, tile, tile.query.control_map());
}

absl::StatusOr<Step<ImageTile>> ColorStep(const WorldPtr& world, const Asked& tile) {
  const v1::Season season = tile.query.season();
  if (v1::Season_IsValid(season)) return terrane::ColorStep(world, tile, static_cast<Season>(season));
  return absl::InvalidArgumentError("season is " + std::to_string(season) +
                                    "; allowed: SEASON_SPRING to SEASON_WINTER");
}

absl::StatusOr<Step<MeshTile>> MeshStep(const WorldPtr& world, const Asked& tile) {
  TERRANE_ASSIGN_OR_RETURN(const MeshOptions options, FromProto(tile.query.mesh()));
  return terrane::MeshStep(world, tile, options);
}

auto CollisionStep(const WorldPtr& world, const Asked& tile) {
  return terrane::CollisionStep(world, tile, tile.query.max_error());
}

auto NavGeometryStep(const WorldPtr& world, const Asked& tile) {
  return terrane::NavGeometryStep(world, tile, tile.query.agent());
}

// The bake is shared by every origin; only the cheap move is not.
absl::StatusOr<Source<NavTile>> NavStep(const WorldPtr& world, const Asked& tile) {
  const TileAddress& address = tile;
  const NavOrigin origin = {tile.query.origin().x(), tile.query.origin().z()};
  TERRANE_ASSIGN_OR_RETURN(Source<NavTile> source, terrane::NavStep(world, address, tile.query.agent()));
  TERRANE_ASSIGN_OR_RETURN(const AgentInfo* agent, FindAgent(world->info, tile.query.agent()));
  const NavLayout layout = NavLayoutFor(world->info.grid, *agent);
  TERRANE_RETURN_IF_ERROR(CheckNavOrigin(layout, address, origin));
  source.key = MakeKey("placed_nav", source.key, address.x, address.z, origin.x, origin.z);
  source.finish = [=](const NavTile& baked) { return PlaceNavTile(baked, layout, address, origin); };
  return source;
}

}  // namespace

absl::StatusOr<const TileKindInfo*> ReadKind(v1::TileKind kind) {
  if (const TileKindInfo* info = FindTileKind(kind)) return info;
  std::string message = "kind is " + std::to_string(kind) + "; allowed:";
  for (const TileKindInfo& info : kTileKinds)
    message += " " + v1::TileKind_Name(static_cast<v1::TileKind>(info.kind));
  return absl::InvalidArgumentError(message);
}

absl::StatusOr<TilePlan> PlanTile(const WorldPtr& world, const v1::TileQuery& query, v1::Encoding encoding) {
  TERRANE_ASSIGN_OR_RETURN(const TileKindInfo* info, ReadKind(query.kind()));
  const size_t per_sample =
      info->bytes_per_sample == kPerSurface ? world->info.surfaces.size() : info->bytes_per_sample;
  const size_t bytes = per_sample * world->info.grid.Samples({}).area();
  const Asked asked = {FromProto(query.address()), query};
#define TERRANE_PLAN(Name, name, NAME, number, Data, ...) \
  case TileKind::k##Name:                                 \
    return PlanEncoding<Data>(Name##Step(world, asked), query, world->info.grid, encoding, bytes);
  switch (info->kind) { TERRANE_TILE_KINDS(TERRANE_PLAN) }
  return absl::InternalError("a kind has no row");
}

}  // namespace terrane
