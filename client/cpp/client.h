// Reads worlds and tiles from a Terrane server. It links none of the generator.
//
//   auto client = terrane::client::Client::Connect();
//   auto tile = client->GetTile({.kind = TileKind::kHeight, .address = {.x = -3, .z = 5}});
//   const Grid<float>& heights = std::get<HeightTile>(tile->data).heights;
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/credentials.h"
#include "core/tile/address.h"
#include "core/tile/place.h"
#include "core/tile/queries.h"
#include "core/tile/tile_kinds.h"
#include "core/tile/ways.h"
#include "core/tile/world_info.h"

namespace terrane::client {

inline constexpr const char* kDefaultServer = "127.0.0.1:7420";

// How long a call that is safe to repeat is tried again, while its replica or the store is lost.
inline constexpr std::chrono::milliseconds kUsualPatience = std::chrono::seconds(10);

// core/tile/tile_kinds.h lists the kinds, the type that each comes as, and the options of a query.
using terrane::TileData;
using terrane::TileKind;
using terrane::TileQuery;

struct Revision {
  uint64_t number = 0;
  std::string hash;

  friend bool operator==(const Revision&, const Revision&) = default;
};

struct WorldDescription {
  WorldInfo info;
  Revision revision;
};

struct ConnectOptions {
  std::optional<std::chrono::milliseconds> timeout;  // For each whole call.
  Credentials credentials;
};

struct ReadOptions {
  std::string world;                 // Empty means the server's default.
  std::optional<Revision> revision;  // Exactly this one, and not the newest.
  bool packed = true;                // Fewer bytes for a little more work. The values are the same.
  bool bulk = false;                 // Gives way to players.
  bool headers_only = false;         // The server makes and caches the tiles, but sends no data.
  std::chrono::milliseconds patience = kUsualPatience;
  bool compact = false;  // Far fewer bytes, and a small error above LOD 0: see docs/packing.md.
};

struct Tile {
  TileKind kind = TileKind::kHeight;
  TileAddress address;
  Revision revision;
  std::string key;
  TileData data;

  bool has_content() const { return !std::holds_alternative<std::monostate>(data); }
};

// Takes a tile's index among the queries, and the tile or its own error. Returning an error ends the call.
using TileReceiver = std::function<absl::Status(size_t index, absl::StatusOr<Tile> tile)>;

class Channel;
class SeenRevisions;

// Thread-safe, and cheap to copy. Every call blocks. Errors are the server's, as its .proto files list them.
// A call that is Unavailable is tried again for a while, and carries on where it was. Whichever replica
// answers, "the newest" is never older than what this client, its copies and its Editors have read or
// written.
class Client {
 public:
  // `server` is HOST:PORT or tls://HOST:PORT. Fails only if that or the credentials are refused. If no
  // server is there, calls are Unavailable.
  static absl::StatusOr<Client> Connect(const std::string& server = kDefaultServer,
                                        const ConnectOptions& options = {});

  // The default world is first. It takes as many calls as there are pages.
  absl::StatusOr<std::vector<WorldDescription>> ListWorlds(size_t at_most = SIZE_MAX) const;
  absl::StatusOr<WorldDescription> GetWorld(const std::string& name = "",
                                            const std::optional<Revision>& revision = std::nullopt) const;

  absl::StatusOr<Tile> GetTile(const TileQuery& query, const ReadOptions& options = {}) const;
  // Any number of tiles, all from one revision, in the order in which they become ready. `receive` runs on
  // this thread, and the server keeps pace with it.
  absl::Status GetTiles(std::span<const TileQuery> queries, const ReadOptions& options,
                        const TileReceiver& receive) const;

  // A way for an agent between two places, in world metres. An empty name means the world's first agent.
  absl::StatusOr<NavPath> FindPath(const PathEnd& from, const PathEnd& to, const std::string& agent = "",
                                   const ReadOptions& options = {}) const;
  // The same with a limit of its own, or with only the first stretch in detail.
  absl::StatusOr<NavPath> FindRoute(const PathQuery& query, const std::string& agent = "",
                                    const ReadOptions& options = {}) const;
  absl::StatusOr<std::vector<NavPath>> FindPaths(std::span<const PathQuery> queries,
                                                 const std::string& agent = "",
                                                 const ReadOptions& options = {}) const;
  // The nearest place on the navmesh to each. A `within` of 0 means the width of a Detour tile.
  absl::StatusOr<std::vector<Walkable>> FindWalkable(std::span<const PathEnd> places, double within = 0,
                                                     const std::string& agent = "",
                                                     const ReadOptions& options = {}) const;
  // Places that the agent can walk to. None if there is no walkable ground near the start.
  absl::StatusOr<std::vector<PathPoint>> FindRandomPoints(const RandomPointsQuery& query,
                                                          const std::string& agent = "",
                                                          const ReadOptions& options = {}) const;
  // Places that satisfy a mask, best first.
  absl::StatusOr<FoundSites> FindSites(const SiteQuery& query, const ReadOptions& options = {}) const;

  // What LOD 0 tiles hold at any number of points, all from one revision.
  absl::StatusOr<std::vector<terrane::Probe>> Probe(std::span<const Point> points,
                                                    const ReadOptions& options = {}) const;
  absl::StatusOr<Environment> GetEnvironment(const EnvironmentQuery& query,
                                             const ReadOptions& options = {}) const;

  // These three give an answer for each of any number of questions, all from one revision.
  // query_service.proto explains them, and their limits.
  absl::StatusOr<std::vector<RayHit>> CastRays(std::span<const Ray> rays,
                                               const ReadOptions& options = {}) const;
  absl::StatusOr<std::vector<FindResult>> Find(std::span<const FindQuery> queries,
                                               const ReadOptions& options = {}) const;
  absl::StatusOr<std::vector<Explanation>> Explain(std::span<const ExplainQuery> queries,
                                                   const ReadOptions& options = {}) const;

  // How many replicas a proxy last said that it has, or 1 if none has said. It tells how many calls to keep
  // under way.
  int replicas() const;

 private:
  friend class Editor;
  friend class Tokens;
  class Reading;

  explicit Client(std::shared_ptr<Channel> channel);

  // One call that reads near a place. `method` is such as "SiteService/FindSites".
  template <class Response, class Request>
  absl::StatusOr<Response> AskAbout(Point place, const std::string& method, Request request,
                                    const ReadOptions& options) const;

  Channel& channel() const { return *channel_; }

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<SeenRevisions> seen_;
};

}  // namespace terrane::client
