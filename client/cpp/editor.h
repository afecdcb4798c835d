// Changes worlds on a Terrane server. edit_service.proto and world_admin_service.proto explain each call.
//
//   const terrane::client::Editor editor(*client);
//   editor.ApplyEdits({.author = "ada"}, {BoxObstacle{.center = {10, 20}, .size = {8, 0.5}}});
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "client/cpp/client.h"
#include "core/tile/queries.h"

namespace terrane::client {

// The SHA-256 of each path, as Editor::UploadFile gives it.
using Images = std::map<std::string, std::string>;

// A recipe, or tables of edits.
struct Toml {
  std::string text;
  Images images;
  std::string file_name;  // For messages.
};

void WritePoint(Point point, auto& message) {
  message.set_x(point.x);
  message.set_z(point.z);
}

// The typed edits. The library calls WriteTo with a v1::EditContent, which this header need not include.
struct HeightPatch {
  enum class Blend { kReplace = 1, kAdd };

  Point corner;
  double spacing = 0;  // 0 means the world's cell size.
  int columns = 0;
  std::vector<float> heights;  // Row by row from the north.
  std::vector<float> weights;  // Empty means 1 for all.
  Blend blend = Blend::kReplace;

  void WriteTo(auto& content) const {
    auto& message = *content.mutable_patch();
    WritePoint(corner, *message.mutable_corner());
    message.set_spacing(spacing);
    message.set_columns(columns);
    message.mutable_heights()->Add(heights.begin(), heights.end());
    message.mutable_weights()->Add(weights.begin(), weights.end());
    message.set_blend(static_cast<decltype(message.blend())>(blend));
  }
};

struct PlaceInstance {
  std::string species;
  Point at;
  float yaw = 0;
  float scale = 1;
  uint32_t variant = 0;
  float tint = 0;
  std::optional<float> y;  // The height of its foot. Without one, it stands on the ground.

  void WriteTo(auto& content) const {
    auto& message = *content.mutable_place();
    message.set_species(species);
    WritePoint(at, *message.mutable_at());
    message.set_yaw(yaw);
    message.set_scale(scale);
    message.set_variant(variant);
    message.set_tint(tint);
    if (y) message.set_y(*y);
  }
};

struct RemoveInstance {
  uint64_t id = 0;
  Point at;  // In world metres.

  void WriteTo(auto& content) const {
    content.mutable_remove()->set_id(id);
    WritePoint(at, *content.mutable_remove()->mutable_at());
  }
};

struct BoxObstacle {
  Point center;
  Point size;
  float height = 3;
  float yaw = 0;
  std::optional<float> base;  // The height of its underside. Without one, it stands on the ground.

  void WriteTo(auto& content) const {
    auto& message = *content.mutable_obstacle();
    WritePoint(center, *message.mutable_center());
    message.set_size_x(static_cast<float>(size.x));
    message.set_size_z(static_cast<float>(size.z));
    message.set_height(height);
    message.set_yaw(yaw);
    if (base) message.set_base(*base);
  }
};

struct Platform {
  Point center;
  Point size;
  float top = 0;
  float thickness = 0.3f;
  float yaw = 0;
  float slope = 0;

  void WriteTo(auto& content) const {
    auto& message = *content.mutable_platform();
    WritePoint(center, *message.mutable_center());
    message.set_size_x(static_cast<float>(size.x));
    message.set_size_z(static_cast<float>(size.z));
    message.set_top(top);
    message.set_thickness(thickness);
    message.set_yaw(yaw);
    message.set_slope(slope);
  }
};

// A tunnel along straight lines between the points, or a ball at one.
struct Carve {
  enum class Mode { kDig = 1, kFill };

  std::vector<Position> points;
  float radius = 0;
  Mode mode = Mode::kDig;
  std::optional<float> roughness;
  std::optional<float> floor;  // Metres under the points. Without one, it is round.

  void WriteTo(auto& content) const {
    auto& message = *content.mutable_carve();
    for (const Position& point : points) {
      auto& sent = *message.add_points();
      WritePoint({point.x, point.z}, sent);
      sent.set_y(point.y);
    }
    message.set_radius(radius);
    message.set_mode(static_cast<decltype(message.mode())>(mode));
    if (roughness) message.set_roughness(*roughness);
    if (floor) message.set_floor(*floor);
  }
};

using EditContent =
    std::variant<Toml, HeightPatch, PlaceInstance, RemoveInstance, BoxObstacle, Platform, Carve>;

// All that is set must hold.
struct EditFilter {
  std::optional<std::string> author;
  std::optional<std::string> tag;
  std::optional<Box> area;
  std::vector<uint64_t> ids;  // Only for ListEdits.
  // Added at or after the first, and before the second. Milliseconds since 1970.
  std::optional<int64_t> since_time;
  std::optional<int64_t> until_time;
};

// An id, a tag, or all that match.
using EditSelector = std::variant<uint64_t, std::string, EditFilter>;

// Adds edits that the server removes again after this long.
struct Expiring {
  EditContent content;
  double lifetime_seconds = 0;
};

struct ChangeEdit {
  uint64_t id = 0;
  EditContent content;
  double lifetime_seconds = 0;  // From now. 0 leaves it the end that it had.
};
struct EnableEdits {
  EditSelector edits;
  bool enabled = true;
};
struct MoveEdits {
  EditSelector edits;
  uint64_t before = 0;  // 0 means after all the others.
};
struct RemoveEdits {
  EditSelector edits;
};

// Content by itself adds edits.
using EditOperation = std::variant<EditContent, ChangeEdit, EnableEdits, MoveEdits, RemoveEdits, Expiring>;

struct ChangeOptions {
  std::string world;  // Empty means the default; or for PutWorld, the recipe's own name.
  std::string author;
  std::string tag;
  std::string request_id;  // Makes a retry safe. Empty means a random one.
  std::optional<Revision> expected_revision;
};

struct RevertOptions {
  bool force = false;  // Even if that discards a recipe which somebody put later.
};

struct PutOptions {
  bool check_only = false;  // It then changes nothing, and gives no revision.
  // With `check_only`, asks for an EditReport, and says for about how long the server may work on it.
  std::optional<double> report_seconds;
};

// What a recipe would do to a world's edits. The lists hold the first 100, and the worst 100.
struct EditReport {
  struct Idle {
    uint64_t id = 0;
    std::string reason;
  };
  struct Moved {
    uint64_t id = 0;
    Point at;  // Where the recipe's ground or water would move most under it.
    float ground_rise = 0;
    float depth_rise = 0;
  };

  uint32_t idle_count = 0;
  std::vector<Idle> idle;
  uint32_t moved_count = 0;
  std::vector<Moved> moved;
  uint32_t unexamined_count = 0;
};

struct ForkOptions {
  bool preview = false;
  uint32_t idle_seconds = 0;  // For a preview. 0 means the default.
};

struct CompareOptions {
  std::vector<TileKind> kinds;  // Empty means the usual ones.
  int lod = 0;
  std::optional<Box> area;
};

// What a call that makes a revision did.
struct Changed {
  struct Added {
    uint64_t id = 0;
    uint64_t instance_id = 0;       // Of a placed instance, an obstacle, a platform or a tunnel.
    bool removed_instance = false;  // Of a removal: whether the instance stood until then.
  };

  std::string world;  // Set by PutWorld, ForkWorld and RestoreWorld.
  Revision revision;
  bool changed = true;  // False for a retry, or for a recipe that the world had.
  std::vector<Added> added;
  uint64_t reverted = 0;
  std::vector<std::string> warnings;
  // Of ApplyEdits: how many edits it removed, and how many it changed, disabled, enabled or moved.
  uint32_t edits_removed = 0;
  uint32_t edits_changed = 0;
  EditReport report;
};

struct Edit {
  uint64_t id = 0;
  std::string kind;
  std::string author;
  std::string tag;
  uint64_t added_in_revision = 0;
  bool enabled = true;
  std::optional<Box> bounds;
  std::string toml;
  uint64_t instance_id = 0;
  std::string problem;      // Why it does nothing under this recipe.
  int64_t expire_time = 0;  // Milliseconds since 1970, or 0 for never.
};

struct RevisionInfo {
  enum class Kind { kRecipe = 1, kEdits, kUndo, kRedo };

  Revision revision;
  Kind kind = Kind::kRecipe;
  std::string author;
  std::string tag;
  int64_t create_time = 0;  // Milliseconds since 1970.
  uint64_t reverted = 0;
  bool changed_recipe = false;
  uint32_t added = 0;
  uint32_t changed = 0;
  uint32_t removed = 0;
};

struct Comparison {
  struct ChangedTile {
    TileAddress address;
    std::vector<TileKind> kinds;
  };

  bool recipes_differ = false;
  std::vector<TileKind> everywhere;
  std::vector<ChangedTile> tiles;
  bool incomplete = false;
};

struct Compacted {
  std::string world;
  Revision revision;    // The newest.
  uint64_t oldest = 0;  // That can still be read.
  uint64_t discarded = 0;
};

struct Verified {
  struct Finding {
    enum class Severity { kNotice = 1, kMended, kDamaged };

    Severity severity = Severity::kNotice;
    std::string world;  // Empty for the database itself.
    std::string message;
  };

  uint32_t worlds = 0;
  uint64_t revisions = 0;
  std::vector<Finding> findings;  // The worst first.
  uint32_t unlisted = 0;
};

// Thread-safe, and cheap to copy. Every call blocks. Of ReadOptions, only the world and revision count.
// Calls are tried again as the Client's are, and apply once. Forking, restoring, compacting and deleting are
// not.
class Editor {
 public:
  explicit Editor(Client client) : client_(std::move(client)) {}

  absl::StatusOr<Changed> ApplyEdits(const ChangeOptions& options,
                                     const std::vector<EditOperation>& operations) const;
  absl::StatusOr<Changed> Undo(const ChangeOptions& options, const RevertOptions& revert = {}) const;
  absl::StatusOr<Changed> Redo(const ChangeOptions& options, const RevertOptions& revert = {}) const;
  absl::StatusOr<std::vector<Edit>> ListEdits(const ReadOptions& world, const EditFilter& filter = {}) const;
  // With a limit, only the newest.
  absl::StatusOr<std::vector<RevisionInfo>> ListRevisions(const std::string& world, uint32_t limit = 0) const;

  // Gives the file's SHA-256. One that the server has is not sent again.
  absl::StatusOr<std::string> UploadFile(std::string_view bytes) const;

  absl::StatusOr<Changed> PutWorld(const ChangeOptions& options, const Toml& recipe,
                                   const PutOptions& put = {}) const;
  absl::StatusOr<Toml> GetRecipe(const ReadOptions& world) const;
  absl::StatusOr<Changed> ForkWorld(const ReadOptions& world, const std::string& name,
                                    const ForkOptions& fork = {}) const;
  absl::StatusOr<Comparison> CompareWorlds(const ReadOptions& world, const ReadOptions& other,
                                           const CompareOptions& compare = {}) const;
  absl::Status DeleteWorld(const std::string& world,
                           const std::optional<Revision>& expected_revision = std::nullopt) const;
  absl::StatusOr<std::string> SaveWorld(const std::string& world) const;
  // An empty name means the one that it was saved under.
  absl::StatusOr<Changed> RestoreWorld(std::string_view archive, const std::string& name = "") const;
  // Discards the history before the newest `keep` revisions, for good.
  absl::StatusOr<Compacted> CompactWorld(const std::string& world, uint64_t keep = 1,
                                         const std::optional<Revision>& expected_revision = {}) const;
  // An empty name means every world. Damage is no error: it is in the findings.
  absl::StatusOr<Verified> VerifyStore(const std::string& world = "") const;

 private:
  // Sends a request that makes a revision. Gives whether an earlier try may have been the one that made it.
  template <class Request, class Response>
  absl::StatusOr<bool> Change(const std::string& path, Request& request, Response& response) const;
  template <class Request, class Response>
  absl::StatusOr<Changed> Revert(const char* name, const ChangeOptions& options, bool force) const;
  // The first revision that this client has seen of a world that it has just made.
  Changed Made(const std::string& world, const Revision& revision) const;

  Client client_;
};

}  // namespace terrane::client
