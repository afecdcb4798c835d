#include "server/stream/view_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/base/status_macros.h"
#include "core/ecology/profiles.h"
#include "proto/codec/world_codec.h"

namespace terrane {
namespace {

constexpr int kMaxFeeds = 32;
constexpr size_t kMaxNameBytes = 64;
constexpr double kMaxDistance = 1e7;
constexpr double kCloseReach = 128;
// How deep a streamed mesh's skirt is by default, in cells of its LOD.
constexpr double kSkirtCells = 64;
constexpr int kMaxEyesAhead = 4;

absl::Status CheckRange(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format("{} is {}; allowed: {} to {}", name, value, low, high));
}

absl::StatusOr<double> ReadDistance(std::string_view name, double value, double preset) {
  TERRANE_RETURN_IF_ERROR(CheckRange(name, value, 0, kMaxDistance));
  return value > 0 ? value : preset;
}

// Turns the ground's shape into that of a close feed. A reach of 0 means that the feed is part of the ground.
absl::StatusOr<TreeShape> CloseShape(const v1::Feed& feed, TileKindInfo::Streamed streamed, TreeShape shape,
                                     const ProfileInfo& profile, const WorldInfo& world) {
  using enum TileKindInfo::Streamed;
  double reach = 0;
  shape.reach_ignores_height = false;
  switch (streamed) {
    case kGround:
    case kRelief:
      break;
    case kTrees:
      reach = std::max<double>(profile.tree_distance, 1);
      shape.max_lod = world.max_vegetation_lod;
      break;
    case kCover:
      reach = std::max<double>(profile.cover_distance, 1);
      shape.max_lod = 0;
      break;
    case kClose:
      reach = kCloseReach;
      shape.max_lod = 0;
      break;
  }
  shape.min_lod = 0;
  TERRANE_ASSIGN_OR_RETURN(shape.reach, ReadDistance("reach", feed.reach(), reach));
  return shape;
}

absl::StatusOr<TreeShape> GroundShape(const v1::ViewSettings& sent, const ProfileInfo& profile,
                                      const GridSpec& grid) {
  TreeShape shape = {.reach_ignores_height = true, .slack = 1.25, .min_lod = sent.min_lod()};
  TERRANE_RETURN_IF_ERROR(CheckRange("min_lod", sent.min_lod(), 0, kMaxLod));
  TERRANE_ASSIGN_OR_RETURN(shape.reach, ReadDistance("view_distance", sent.view_distance(),
                                                     std::max<double>(profile.view_distance, 1)));
  TERRANE_ASSIGN_OR_RETURN(shape.detail,
                           ReadDistance("detail_distance", sent.detail_distance(), grid.TileSize(0)));
  if (sent.unload_distance() != 0) {
    TERRANE_RETURN_IF_ERROR(
        CheckRange("unload_distance", sent.unload_distance(), shape.reach, 4 * shape.reach));
    shape.slack = sent.unload_distance() / shape.reach;
  }
  return shape;
}

}  // namespace

absl::StatusOr<TilePlan> Feed::Plan(const WorldPtr& world, const TileAddress& address) const {
  v1::TileQuery tile = query;
  *tile.mutable_address() = ToProto(address);
  if (tile.has_mesh()) {
    v1::MeshOptions& mesh = *tile.mutable_mesh();
    mesh.clear_coarser();
    const auto doubled = [&address](float metres) {
      return std::min(std::ldexp(metres, address.lod), std::max(metres, kMaxHeight));
    };
    mesh.set_max_error(doubled(mesh.max_error()));
    mesh.set_skirt_depth(doubled(mesh.skirt_depth()));
  }
  return PlanTile(world, tile, encoding);
}

Key Feed::KeyOf(const WorldPtr& world, const TileAddress& address) const {
  const absl::StatusOr<TilePlan> plan = Plan(world, address);
  return plan.ok() ? plan->key : MakeKey("error", plan.status().ToString());
}

absl::StatusOr<ViewSettings> ReadViewSettings(const v1::ViewSettings& sent, const WorldInfo& world) {
  TERRANE_RETURN_IF_ERROR(CheckRange("the number of feeds", sent.feeds_size(), 1, kMaxFeeds));
  TERRANE_RETURN_IF_ERROR(CheckRange("look_ahead_seconds", sent.look_ahead_seconds(), 0, 60));
  TERRANE_RETURN_IF_ERROR(CheckRange("encoding", sent.encoding(), v1::Encoding_MIN, v1::Encoding_MAX));
  TERRANE_RETURN_IF_ERROR(ProfileDensity(world, sent.profile()).status());
  const ProfileInfo& profile = sent.profile().empty()
                                   ? world.profiles.front()
                                   : *std::ranges::find(world.profiles, sent.profile(), &ProfileInfo::name);
  GroupSettings ground;
  TERRANE_ASSIGN_OR_RETURN(ground.shape, GroundShape(sent, profile, world.grid));

  ViewSettings settings = {
      .look_ahead_seconds = sent.has_look_ahead_seconds() ? sent.look_ahead_seconds() : 2,
      .budget_bytes = sent.budget_bytes() > 0 ? sent.budget_bytes() : std::numeric_limits<uint64_t>::max()};
  std::set<std::string> names;
  for (const v1::Feed& sent_feed : sent.feeds()) {
    TERRANE_ASSIGN_OR_RETURN(const TileKindInfo* kind, ReadKind(sent_feed.query().kind()));
    Feed feed = {sent_feed.name(), sent_feed.query(), sent.encoding(), kind->streamed};
    if (feed.name.empty()) feed.name = kind->name;
    if (kind->kind == TileKind::kMesh && feed.query.mesh().skirt_depth() == 0 &&
        !sent_feed.without_skirts()) {
      feed.query.mutable_mesh()->set_skirt_depth(
          Min(static_cast<float>(kSkirtCells * world.grid.cell_size), kMaxHeight));
    }
    if (feed.query.profile().empty()) feed.query.set_profile(sent.profile());
    if (feed.name.size() > kMaxNameBytes || !names.insert(feed.name).second) {
      return absl::InvalidArgumentError(
          fmt::format("a feed is named \"{}\"; each needs a name of its own, of at most {} bytes", feed.name,
                      kMaxNameBytes));
    }
    TERRANE_ASSIGN_OR_RETURN(const TreeShape close,
                             CloseShape(sent_feed, feed.streamed, ground.shape, profile, world));
    if (close.reach > 0) {
      settings.groups.push_back({feed.name, close, {feed}});
    } else {
      ground.feeds.push_back(std::move(feed));
    }
  }
  if (!ground.feeds.empty()) settings.groups.insert(settings.groups.begin(), std::move(ground));
  return settings;
}

absl::Status CheckFeeds(const ViewSettings& settings, const WorldPtr& world) {
  for (const GroupSettings& group : settings.groups) {
    for (const Feed& feed : group.feeds) {
      TERRANE_RETURN_IF_ERROR(feed.Plan(world, feed.AnyAddress()).status());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Eye>> ReadEyes(std::span<const v1::Viewer> viewers, const ViewSettings& settings,
                                          const GridSpec& grid) {
  TERRANE_RETURN_IF_ERROR(CheckRange("the number of viewers", viewers.size(), 0, kMaxViewers));
  const double tile_size = grid.TileSize(0);
  std::vector<Eye> eyes;
  for (const v1::Viewer& viewer : viewers) {
    const auto position = CopyAs<Point>(viewer.position());
    const auto velocity = CopyAs<Point>(viewer.velocity());
    const double speed = std::hypot(velocity.x, velocity.z);
    TERRANE_RETURN_IF_ERROR(grid.TileAt(position, 0).status());
    TERRANE_RETURN_IF_ERROR(CheckRange("a viewer's height_above_ground", viewer.height_above_ground(),
                                       -kMaxDistance, kMaxDistance));
    TERRANE_RETURN_IF_ERROR(CheckRange("a viewer's speed", speed, 0, std::numeric_limits<float>::max()));
    const double height = std::max(viewer.height_above_ground(), 0.0);
    eyes.push_back({position, height});
    // No further than a few tiles, so that a jump that is reported as speed does not load a continent.
    const double spacing = std::max(tile_size, height);
    const double ahead = std::min(speed * settings.look_ahead_seconds, kMaxEyesAhead * spacing);
    const int count = static_cast<int>(std::ceil(ahead / spacing));
    for (int i = 1; i <= count; ++i) {
      const double lead = ahead * i / count;
      eyes.push_back({{position.x + velocity.x / speed * lead, position.z + velocity.z / speed * lead},
                      height,
                      lead / 2});
    }
  }
  return eyes;
}

Key ParseKey(const std::string& hex) { return Key::FromHex(hex).value_or(Key()); }

}  // namespace terrane
