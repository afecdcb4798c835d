// One client's view of a world: which tiles it needs next, and what it should then show and drop.
//
// The caller reports what has changed, calls Plan, and delivers tiles from needs(). After every Plan and
// every Deliver it must send the result of TakeUpdate before anything else.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "server/stream/feed_group.h"
#include "server/stream/joining.h"

namespace terrane {

struct Need {
  const Feed* feed = nullptr;  // Valid until the next Plan, as is `snapshot`.
  const Snapshot* snapshot = nullptr;
  TileAddress address;
  double order = 0;      // About the distance from a viewer.
  bool joining = false;  // It is for no viewer who is in the world.
  bool covers = false;   // There is no ground here without it.
};

// Not thread-safe.
class View {
 public:
  // Takes all but its list of cached tiles.
  void Request(const v1::StreamViewRequest& request);
  // Of the world that the settings name.
  void SetNewest(const Snapshot& newest);

  // Whether Plan is due. Swaps make way for further needs, which count only with `even_for_swaps`.
  bool WantsPlan(bool even_for_swaps) const;
  // Work that a new revision or new settings have outdated is taken out of `under_way`. False if needs() is
  // as it was. An error ends the call.
  absl::StatusOr<bool> Plan(WorkUnderWay& under_way);
  // Most urgent first. Joiners have every fourth place while there are others.
  const std::vector<Need>& needs() const { return needs_; }
  // About the size of the largest tile.
  size_t largest_tile() const;

  // Notes that a tile of needs() is being sent, and gives its id. 0 if the budget has no room for it after
  // all.
  uint32_t Deliver(const TileSlot& slot, const Key& key, uint32_t bytes);

  // For the next update to say. Behind a crowd, a view that has no ground yet starts with stand-ins.
  void SetWait(JoinWait wait);
  // A description that the client does not have yet. Send it before the update.
  std::optional<v1::World> TakeWorld() { return std::exchange(unsent_world_, std::nullopt); }
  std::optional<v1::ViewUpdate> TakeUpdate();
  bool complete() const;

 private:
  struct Size {
    uint64_t largest = 0;  // Of the feed's tiles so far.
    // At least the mean of the tiles that the client has held at any one time. It never falls, or a view that
    // had shed its large tiles would fetch them again.
    uint64_t typical = 0;
    bool measured = false;
  };

  // What the last update said.
  struct Reported {
    bool complete = false;
    uint32_t sequence = 0;
    Key revision_hash;

    friend bool operator==(const Reported&, const Reported&) = default;
  };

  bool Describe();
  absl::Status Configure(WorkUnderWay& under_way);
  absl::StatusOr<std::map<std::string, std::vector<ResumedTile>>> TakeResumed();
  bool Behind(const FeedGroup& group) const;
  bool ReadyForNewest(const FeedGroup& group) const;
  bool Adopt(bool configured, WorkUnderWay& under_way);
  void Measure(const std::string& feed, uint32_t bytes);
  void MeasureMeans();
  size_t TilesShort() const;
  static double ScaleAt(int thrift);
  absl::StatusOr<bool> Retarget();
  std::optional<std::vector<Tree>> TreesAt(int thrift, double budget_share, int64_t& visits) const;
  void ListNeeds();
  void MakeRoom();
  const GroupSettings* GroupOf(const std::string& feed) const;

  v1::ViewSettings sent_settings_;
  ViewSettings settings_;
  std::vector<v1::Viewer> viewers_;
  std::vector<Eye> eyes_;
  std::vector<v1::HeldTile> held_;
  uint32_t sequence_ = 0;
  uint32_t planned_sequence_ = 0;
  Snapshot newest_;
  GridSpec grid_;
  std::string description_;  // Serialised, without its revision.
  std::optional<v1::World> unsent_world_;

  // What has happened since the last Plan.
  bool new_settings_ = false;
  bool new_revision_ = false;
  bool moved_ = false;
  bool swapped_ = false;
  bool replan_ = false;  // The budget has no room for the plan, or stand-ins are to come first.

  Ledger ledger_;
  std::map<std::string, FeedGroup> groups_;  // By name, so the ground is first.
  std::map<std::string, Size> sizes_;        // By feed.
  std::vector<Need> needs_;
  size_t pending_ = 0;
  Joiners joiners_;
  JoinWait wait_;
  bool stood_in_ = false;
  int others_turn_ = 0;  // Tiles to send before the next revision, so that endless edits starve nothing.
  uint32_t last_id_ = 0;
  std::set<uint32_t> resumed_ids_;
  // Steps by which the view has shrunk to fit the budget.
  int thrift_ = 0;
  int least_thrift_ = 0;
  int times_stuck_ = 0;
  Reported reported_;
  JoinWait reported_wait_;
  bool pinged_ = false;
};

}  // namespace terrane
