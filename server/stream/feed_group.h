// What a client holds of one group of feeds, and the swaps that bring it up to date.
//
//   leaf      The group's tiles at one address: one for each of its feeds.
//   staged    Sent to the client, which does not show it yet.
//   shown     In the client's view. The shown leaves never overlap.
//   stale     Shown, but not what the group's settings and revision give now.
//   swap      Drops some shown leaves and shows others in one update, once all the new ones are staged.
//   mend      To replace a stale leaf with its new version, at the same LOD.
//   stand-in  Ground of the coarsest LOD, which is quick to make and serves many. It covers a long wait.
//   set back  Said of a swap that a new revision has cost work, or has put behind a mend.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "server/stream/quadtree.h"
#include "server/stream/view_settings.h"
#include "server/worlds/world_store.h"

namespace terrane {

struct TileSlot {
  std::string feed;
  TileAddress address;

  friend auto operator<=>(const TileSlot&, const TileSlot&) = default;
};

// The keys of the tiles that are being made for a view.
using WorkUnderWay = std::map<TileSlot, Key>;

struct HeldTile {
  uint32_t id = 0;
  Key key;
  uint32_t bytes = 0;
  bool stale = false;
};

// A tile that an earlier call left shown.
using ResumedTile = std::pair<TileSlot, HeldTile>;

// The client's whole map, as it will be once it has the next update.
struct Ledger {
  uint64_t bytes = 0;
  v1::ViewUpdate update;

  void Drop(const HeldTile& tile) {
    bytes -= tile.bytes;
    update.add_drop(tile.id);
  }
};

struct PlannedSwap : Swap {
  // One is held back if it would remove a leaf that must be mended first.
  enum class State { kOpen, kHeldBack, kDone };

  State state = State::kOpen;
  double order = 0;     // Less is more urgent.
  bool edited = false;  // It replaces a stale leaf.
  bool covers = false;  // Until it is done, there is no ground here, or none of this recipe.
};

// Settings cannot be given without a revision, so what is stale is always known, and the calls may come in
// any order. Each call that takes `under_way` removes from it this group's tiles that are now out of date.
class FeedGroup {
 public:
  // Drops all of `resumed` unless they could have been shown together.
  FeedGroup(Ledger& ledger, GroupSettings settings, std::span<const ResumedTile> resumed,
            const Snapshot& snapshot, WorkUnderWay& under_way);

  void Reconfigure(GroupSettings settings, const Snapshot& snapshot, WorkUnderWay& under_way);
  // Finds the tiles that are stale in this revision, and forgets the swaps that were planned for the last.
  void Adopt(const Snapshot& snapshot, WorkUnderWay& under_way);
  void Want(Tree tree) { wanted_ = std::move(tree); }
  // Plans go by way of stand-ins, until all of those are shown.
  void WantStandIns() { standing_in_ = true; }

  // Both go on to do the swaps that have their tiles, and say whether there were any.
  //
  // Lists the next round of swaps towards the wanted tree.
  bool Plan();
  // Notes that a tile is being sent.
  bool Stage(const TileSlot& slot, const HeldTile& tile);

  // Ways to make room. Those with a result say whether they changed anything.
  bool DropStaged();
  bool MendPiecemeal();
  void DropStale();
  void DropAll();

  const GroupSettings& settings() const { return settings_; }
  const Snapshot& snapshot() const { return snapshot_; }
  const Tree& wanted() const { return wanted_; }
  size_t shown_count() const { return shown_.size(); }
  const std::vector<PlannedSwap>& swaps() const { return swaps_; }
  // Of the feed's tiles that the client holds. 0 if it has none.
  uint64_t MeanBytes(const std::string& feed) const;
  // Whether the client lacks the current version of this tile.
  bool Lacks(const TileAddress& address, const std::string& feed) const;
  // How many LODs coarser than wanted the leaf at this place is. Over kMaxLod if it is missing.
  int LodsShortAt(Point place) const;
  // Whether there is ground wherever it is wanted. Always so for a close feed.
  bool Covers() const;
  // Whether to finish with this revision before taking the next. Otherwise a stream of edits could keep any
  // tile from ever being shown.
  bool busy() const { return (mending_ != Mending::kPiecemeal && !stale_.empty()) || !set_back_.empty(); }
  // Whether all of the ground has changed shape, so that it starts again from its roots.
  bool restarting() const { return mending_ == Mending::kFromRoots && !stale_.empty(); }

 private:
  using Leaf = std::map<std::string, HeldTile>;  // By feed.
  enum class Mending {
    kTogether,   // In one swap, so that nobody sees half of an edit.
    kPiecemeal,  // In a swap each, when all are stale or the budget has no room for both versions.
    kFromRoots,  // In one swap for the coarsest leaves, when all have changed shape and would not meet.
  };

  void MarkStale(const TileAddress& address, Leaf& leaf) const;
  Mending ChooseMending(bool was_piecemeal) const;
  bool ShapeChanged(const Leaf& leaf) const;
  void PlanMends();
  void MergeSwaps();
  void NoteSetBacks();
  double OrderOf(const PlannedSwap& swap) const;
  bool HasTiles(const Swap& swap) const;
  bool DoReadySwaps();
  void Apply(const PlannedSwap& swap);
  void Drop(const Leaf& leaf);
  std::vector<TileAddress> Shown() const;

  Ledger& ledger_;
  GroupSettings settings_;
  Snapshot snapshot_;
  Tree wanted_;
  bool standing_in_ = false;
  std::map<TileAddress, Leaf> shown_;
  std::map<TileAddress, Leaf> staged_;  // None is stale.
  std::set<TileAddress> stale_;         // Shown leaves that have a stale tile, or lack one.
  Mending mending_ = Mending::kTogether;
  std::vector<PlannedSwap> swaps_;
  std::set<TileAddress>
      lost_work_;  // Leaves whose staged or unfinished tiles were outdated since the last plan.
  std::set<TileAddress> set_back_;  // The squares of such swaps.
};

}  // namespace terrane
