#include "client/cpp/streamer.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "client/cpp/messages.h"
#include "client/cpp/stream_link.h"
#include "core/base/status_macros.h"
#include "core/ray/ray_cast.h"
#include "proto/codec/tile_codec.h"

namespace terrane::client {

TERRANE_SAME_FIELDS(ViewSettings, v1::ViewSettings, world, profile, view_distance, unload_distance,
                    detail_distance, min_lod, look_ahead_seconds, budget_bytes)

namespace {

v1::ViewSettings ToProto(const ViewSettings& settings) {
  auto sent = CopyAs<v1::ViewSettings>(settings);
  for (const Feed& feed : settings.feeds) {
    v1::Feed& sent_feed = *sent.add_feeds();
    sent_feed.set_name(feed.name);
    *sent_feed.mutable_query() = terrane::ToProto(feed.query);
    sent_feed.set_reach(feed.reach);
    sent_feed.set_without_skirts(feed.without_skirts);
  }
  sent.set_encoding(EncodingOf(settings));
  sent.set_priority(settings.bulk ? v1::PRIORITY_BULK : v1::PRIORITY_PLAYER);
  return sent;
}

float HeightIn(const Grid<float>& heights, double x, double z) {
  const int column = std::clamp(static_cast<int>(x), 0, heights.width() - 2);
  const int row = std::clamp(static_cast<int>(z), 0, heights.height() - 2);
  const float* north = heights.data() + static_cast<ptrdiff_t>(row) * heights.width() + column;
  const float* south = north + heights.width();
  return HeightInQuad(north[0], north[1], south[0], south[1], static_cast<float>(x - column),
                      static_cast<float>(z - row));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Streamer>> Streamer::Start(const ViewSettings& settings,
                                                          const StreamerOptions& options) {
  return StartWith(ToProto(settings), options);
}

absl::StatusOr<std::unique_ptr<Streamer>> Streamer::StartWith(const v1::ViewSettings& settings,
                                                              const StreamerOptions& options) {
  TERRANE_ASSIGN_OR_RETURN(std::unique_ptr<StreamLink> link, StreamLink::Start(settings, options));
  return std::unique_ptr<Streamer>(new Streamer(std::move(link)));
}

Streamer::Streamer(std::unique_ptr<StreamLink> link) : link_(std::move(link)) {}
Streamer::~Streamer() = default;

void Streamer::SetViewers(std::span<const Viewer> viewers) { link_->SetViewers(viewers); }
void Streamer::SetSettings(const ViewSettings& settings) { link_->SetSettings(ToProto(settings)); }
void Streamer::SetToken(std::string token) { link_->SetToken(std::move(token)); }

void Streamer::SetSettingsWith(const v1::ViewSettings& settings) { link_->SetSettings(settings); }

const ViewChanges& Streamer::Poll(size_t enough_tiles) {
  changes_ = {};
  // Several updates may touch one slot, and only the net change counts.
  std::map<Slot, StreamedTilePtr> before;
  for (ViewStep& step : link_->Exchange(std::exchange(retired_, {}), enough_tiles)) {
    for (StreamedTilePtr& tile : step.drop) {
      const Slot slot = {tile->address, tile->feed};
      before.try_emplace(slot, tile);
      shown_.erase(slot);
      retired_.push_back(std::move(tile));
    }
    for (StreamedTilePtr& tile : step.show) {
      const Slot slot = {tile->address, tile->feed};
      before.try_emplace(slot, nullptr);
      shown_[slot] = std::move(tile);
    }
    changes_.edited = changes_.edited || step.edited;
    changes_.described = changes_.described || step.world != world_;
    world_ = std::move(step.world);
    polled_ = std::move(step.status);
    polled_sequence_ = step.sequence;
  }
  for (const auto& [slot, old] : before) {
    if (old != nullptr && !shown_.contains(slot)) changes_.tiles.push_back({TileChange::Type::kRemoved, old});
  }
  for (const auto& [slot, old] : before) {
    const auto now = shown_.find(slot);
    if (now == shown_.end()) continue;
    changes_.tiles.push_back(
        {old == nullptr ? TileChange::Type::kAdded : TileChange::Type::kChanged, now->second});
  }
  return changes_;
}

StreamerStatus Streamer::status() const {
  auto [status, sequence] = link_->Status();
  status.revision = polled_.revision;
  status.covered = polled_.covered;
  status.complete = polled_.complete && polled_sequence_ == sequence;
  status.pending_tiles = polled_.pending_tiles;
  status.scale = polled_.scale;
  status.waiting = polled_.waiting;
  status.joiners_ahead = polled_.joiners_ahead;
  return status;
}

template <class T>
const T* Streamer::Shown(const TileAddress& address) const {
  for (auto at = shown_.lower_bound({address, ""}); at != shown_.end() && at->first.first == address; ++at) {
    const T* tile = std::get_if<T>(&at->second->data);
    if (tile != nullptr && tile->heights.width() == world_->grid.cells + 1) return tile;
  }
  return nullptr;
}

std::optional<Streamer::Ground> Streamer::GroundAt(Point point) const {
  for (int lod = 0; world_ != nullptr && lod <= kMaxLod; ++lod) {
    const GridSpec& grid = world_->grid;
    const absl::StatusOr<TileAddress> address = grid.TileAt(point, lod);
    if (!address.ok()) break;
    const auto* tile = Shown<HeightTile>(*address);
    if (tile == nullptr) continue;
    const Point corner = grid.Corner(*address);
    const double spacing = grid.Spacing(lod);
    return Ground{HeightIn(tile->heights, (point.x - corner.x) / spacing, (point.z - corner.z) / spacing),
                  lod};
  }
  return std::nullopt;
}

absl::StatusOr<RayHit> Streamer::CastRay(const Ray& ray) const {
  if (world_ == nullptr) return absl::FailedPreconditionError("no tile has been polled yet");
  TERRANE_RETURN_IF_ERROR(CheckRay(world_->grid, ray));
  RayCast cast(world_->grid, ray);
  for (; !cast.done(); cast.Advance()) {
    const auto* tile = Shown<RaysTile>(cast.tile());
    if (tile == nullptr || tile->cell_size != world_->grid.cell_size) {
      return absl::FailedPreconditionError(absl::StrCat("the ray enters tile ", cast.tile().x, ",",
                                                        cast.tile().z,
                                                        ", which no feed of rays tiles has loaded"));
    }
    cast.Test(*tile);
  }
  return cast.hit();
}

}  // namespace terrane::client
