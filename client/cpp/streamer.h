// Keeps the tiles around moving viewers loaded. Network, disk, decoding and freeing are on its own threads.
//
//   auto streamer = Streamer::Start({.feeds = {{.query = {TileKind::kHeight}}}, .view_distance = 4000});
//   // In each frame:
//   (*streamer)->SetViewers({{Viewer{.position = camera}}});
//   for (const TileChange& change : (*streamer)->Poll().tiles) Apply(change);
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "client/cpp/client.h"

namespace terrane::v1 {
class ViewSettings;
}

namespace terrane::client {

inline constexpr uint64_t kDefaultBudgetBytes = uint64_t{1} << 30;

// stream_service.proto explains the fields of these three. 0 or empty means the default.
struct Feed {
  std::string name;
  TileQuery query;
  double reach = 0;
  bool without_skirts = false;
};

struct ViewSettings {
  std::string world;
  std::vector<Feed> feeds;
  std::string profile;
  double view_distance = 0;
  double unload_distance = 0;
  double detail_distance = 0;
  int min_lod = 0;
  double look_ahead_seconds = 2;
  uint64_t budget_bytes = 0;  // For all decoded tiles, polled or not. By default kDefaultBudgetBytes.
  bool packed = true;
  bool bulk = false;
  bool compact = false;  // A third of the bytes, and a small error above LOD 0: see docs/packing.md.
};

struct Viewer {
  Point position;
  double height_above_ground = 0;
  Point velocity;

  friend bool operator==(const Viewer&, const Viewer&) = default;
};

struct StreamerOptions {
  std::string server = kDefaultServer;
  // Keeps tiles between runs, by content key. Empty for none. It may be deleted at any time.
  std::filesystem::path cache_directory;
  uint64_t cache_bytes = uint64_t{1} << 30;
  Credentials credentials;
  // It shows nothing older, such as what came before an edit that the game has just made.
  std::optional<Revision> at_least;
  // What `terrane bake -o` wrote, to stream in place of a server: a folder in UTF-8, or an http:// or
  // https:// URL. Of the credentials, only `ca_pem` is then used.
  std::string baked;
};

struct StreamedTile : Tile {
  uint32_t id = 0;  // No two tiles that are shown at once have the same.
  std::string feed;
  size_t bytes = 0;
  absl::Status error;  // If the tile could not be made. It then has no data.
  // The description that was current when it came.
  std::shared_ptr<const WorldInfo> world;
};

// Holding one past its removal keeps its memory, outside the budget.
using StreamedTilePtr = std::shared_ptr<const StreamedTile>;

struct TileChange {
  enum class Type { kAdded = 1, kChanged, kRemoved };

  Type type = Type::kAdded;
  StreamedTilePtr tile;  // For kChanged, the new version of the tile with this feed and address.
};

// Apply all of it in one frame, and the ground never has a hole, an overlap or half of an edit.
struct ViewChanges {
  std::vector<TileChange> tiles;  // Removals first.
  bool edited = false;            // Some are due to a change of the world.
  bool described = false;         // Streamer::world() is new.
};

struct StreamerStatus {
  // As of the last Poll.
  Revision revision;
  bool covered = false;   // There is ground, however coarse, all the way to the view distance.
  bool complete = false;  // Nothing more is to come for these settings and viewers, at `revision`.
  uint32_t pending_tiles = 0;
  float scale = 1;  // Less than 1 if the view has shrunk to fit the budget.
  // The streamer is joining, and the server serves others first. Any ground may be very coarse meanwhile.
  bool waiting = false;
  uint32_t joiners_ahead = 0;

  // As of now.
  bool connected = false;
  absl::Status error;  // Why the last call ended, until another succeeds. The streamer never stops trying.
  uint64_t failed_calls = 0;
  uint64_t held_bytes = 0;
  uint64_t peak_held_bytes = 0;
  uint64_t received_bytes = 0;
  uint64_t received_tiles = 0;
  uint64_t cached_tiles = 0;  // Read from the disk cache, and so not among the received.
};

class StreamLink;

// For one thread at a time. Only the destructor waits, and briefly.
class Streamer {
 public:
  // Fails for a malformed address, or a cache directory that cannot be made. See status() for the rest.
  static absl::StatusOr<std::unique_ptr<Streamer>> Start(const ViewSettings& settings,
                                                         const StreamerOptions& options = {});
  ~Streamer();

  // Nothing is loaded until there is a viewer. Call it as often as you like.
  void SetViewers(std::span<const Viewer> viewers);
  void SetSettings(const ViewSettings& settings);
  // For every later call. A call ends when its token expires, and the next resumes with the tiles that are
  // held.
  void SetToken(std::string token);

  // What has changed since the last Poll, valid until the next. To spread work over frames, it stops once it
  // has `enough_tiles`, but it never splits tiles that must be swapped together.
  const ViewChanges& Poll(size_t enough_tiles = std::numeric_limits<size_t>::max());

  // Null until a Poll has brought it.
  const std::shared_ptr<const WorldInfo>& world() const { return world_; }
  StreamerStatus status() const;

  struct Ground {
    float height = 0;
    int lod = 0;
  };
  // On the triangles of the finest height tile that has been polled. None where there is no such tile.
  std::optional<Ground> GroundAt(Point point) const;

  // What the server would answer, to the bit, from the polled tiles of a TileKind::kRays feed.
  // FailedPrecondition if the ray leaves those before it hits anything, and otherwise the server's errors.
  absl::StatusOr<RayHit> CastRay(const Ray& ray) const;

  // As Start and SetSettings, for settings that are a message already, and so may hold any of its fields.
  static absl::StatusOr<std::unique_ptr<Streamer>> StartWith(const v1::ViewSettings& settings,
                                                             const StreamerOptions& options);
  void SetSettingsWith(const v1::ViewSettings& settings);

 private:
  using Slot = std::pair<TileAddress, std::string>;

  explicit Streamer(std::unique_ptr<StreamLink> link);

  // The polled tile of this type at an address, if it fits the world's grid.
  template <class T>
  const T* Shown(const TileAddress& address) const;

  std::unique_ptr<StreamLink> link_;
  std::map<Slot, StreamedTilePtr> shown_;
  std::shared_ptr<const WorldInfo> world_;
  ViewChanges changes_;
  std::vector<StreamedTilePtr> retired_;  // Dropped by the last Poll.
  StreamerStatus polled_;
  uint32_t polled_sequence_ = 0;
};

}  // namespace terrane::client
