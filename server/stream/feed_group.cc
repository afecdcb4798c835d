#include "server/stream/feed_group.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/pipeline/changed_places.h"

namespace terrane {
namespace {

using State = PlannedSwap::State;

// So few leaves are replaced together even if that is all of them, as a small edit can do to a small view.
constexpr size_t kFewLeaves = 16;

// The values of PlannedSwap::order, most urgent first.
constexpr double kEditedGround = 0;
constexpr double kEditedCloseOrSetBack = 1;  // The next revision waits for both.
constexpr double kCovering = 2;              // Plus a fraction that grows with the distance.
constexpr double kRefining = 3;              // Plus the distance in metres.

// A close feed stands on LOD 0 ground however far away it is, so its tile comes with the ground that is one
// tile and this many times further off.
constexpr double kCloseFeedLag = 4;

// Where two revisions may differ. It spares hashing every tile's key again for each edit, on every stream.
class Changes {
 public:
  // Without `before`, they may differ everywhere.
  Changes(WorldPtr before, WorldPtr after) : before_(std::move(before)), after_(std::move(after)) {}

  bool MayTouch(const TileAddress& tile) {
    if (before_ == nullptr) return true;
    const auto [known, first] = by_lod_.try_emplace(tile.lod);
    if (first) known->second = ChangedPlaces(*before_, *after_, tile.lod);
    const GridSpec& grid = after_->info.grid;
    const Box square = {grid.Corner(tile), grid.Corner({tile.x + 1, tile.z + 1, tile.lod})};
    return !known->second ||
           std::ranges::any_of(*known->second, [&](const Box& box) { return box.Touches(square); });
  }

 private:
  const WorldPtr before_;
  const WorldPtr after_;
  std::map<int, std::optional<std::vector<Box>>> by_lod_;
};

}  // namespace

FeedGroup::FeedGroup(Ledger& ledger, GroupSettings settings, std::span<const ResumedTile> resumed,
                     const Snapshot& snapshot, WorkUnderWay& under_way)
    : ledger_(ledger), settings_(std::move(settings)) {
  for (const auto& [slot, tile] : resumed) {
    ledger_.bytes += tile.bytes;
    if (!shown_[slot.address].emplace(slot.feed, tile).second) ledger_.Drop(tile);
  }
  if (!IsCover(Shown(), /*balanced=*/settings_.ground())) DropAll();
  wanted_ = TreeOver(Shown());
  Adopt(snapshot, under_way);
}

void FeedGroup::Reconfigure(GroupSettings settings, const Snapshot& snapshot, WorkUnderWay& under_way) {
  settings_ = std::move(settings);
  snapshot_ = {};  // No tile's key is known to be current.
  Adopt(snapshot, under_way);
}

void FeedGroup::Adopt(const Snapshot& snapshot, WorkUnderWay& under_way) {
  Changes changes(std::exchange(snapshot_, snapshot).world, snapshot.world);
  const bool was_piecemeal = mending_ == Mending::kPiecemeal && !stale_.empty();
  swaps_.clear();
  stale_.clear();
  set_back_.clear();
  for (auto& [address, leaf] : shown_) {
    if (changes.MayTouch(address)) MarkStale(address, leaf);
    const auto current = std::ranges::count_if(leaf, [](const auto& held) { return !held.second.stale; });
    if (std::cmp_less(current, std::max(leaf.size(), settings_.feeds.size()))) stale_.insert(address);
  }
  for (auto& [address, leaf] : staged_) {
    if (changes.MayTouch(address)) MarkStale(address, leaf);
    const size_t dropped = std::erase_if(leaf, [this](const auto& held) {
      if (held.second.stale) ledger_.Drop(held.second);
      return held.second.stale;
    });
    if (dropped > 0) lost_work_.insert(address);
  }
  std::erase_if(under_way, [this](const auto& work) {
    const auto& [slot, key] = work;
    const auto feed = std::ranges::find(settings_.feeds, slot.feed, &Feed::name);
    const bool outdated = feed != settings_.feeds.end() && feed->KeyOf(snapshot_.world, slot.address) != key;
    if (outdated) lost_work_.insert(slot.address);
    return outdated;
  });
  mending_ = ChooseMending(was_piecemeal);
}

void FeedGroup::MarkStale(const TileAddress& address, Leaf& leaf) const {
  for (auto& [name, tile] : leaf) {
    const auto feed = std::ranges::find(settings_.feeds, name, &Feed::name);
    tile.stale = feed == settings_.feeds.end() || feed->KeyOf(snapshot_.world, address) != tile.key;
  }
}

FeedGroup::Mending FeedGroup::ChooseMending(bool was_piecemeal) const {
  const bool all_stale = stale_.size() == shown_.size() && shown_.size() > kFewLeaves;
  const auto reshaped = [this](const auto& shown) { return ShapeChanged(shown.second); };
  if (all_stale && settings_.ground() && std::ranges::all_of(shown_, reshaped)) return Mending::kFromRoots;
  return all_stale || was_piecemeal ? Mending::kPiecemeal : Mending::kTogether;
}

bool FeedGroup::ShapeChanged(const Leaf& leaf) const {
  return std::ranges::any_of(settings_.feeds, [&leaf](const Feed& feed) {
    const auto held = leaf.find(feed.name);
    return feed.streamed == TileKindInfo::Streamed::kRelief && held != leaf.end() && held->second.stale;
  });
}

bool FeedGroup::Plan() {
  // A coarse tile of trees is made from the fine ones under it, so close feeds gain nothing by starting
  // coarse.
  const Approach approach = restarting()         ? Approach::kRootsOnly
                            : settings_.ground() ? Approach::kByLevels
                                                 : Approach::kDirect;
  std::vector<Swap> next;
  if (standing_in_) next = NextSwaps(CoarsestOver(wanted_), Shown(), Approach::kRootsOnly);
  standing_in_ = !next.empty();
  if (!standing_in_) next = NextSwaps(wanted_, Shown(), approach);
  swaps_.clear();
  for (Swap& swap : next) swaps_.push_back({std::move(swap)});
  PlanMends();
  if (restarting()) MergeSwaps();
  NoteSetBacks();

  std::set<TileAddress> coming;
  for (PlannedSwap& swap : swaps_) {
    swap.covers = settings_.ground() && !swap.add.empty() && (swap.remove.empty() || restarting());
    swap.order = OrderOf(swap);
    coming.insert(swap.add.begin(), swap.add.end());
  }
  std::erase_if(staged_, [&](const auto& staged) {
    const bool unwanted = !coming.contains(staged.first);
    if (unwanted) Drop(staged.second);
    return unwanted;
  });
  return DoReadySwaps();
}

// Adds swaps for the stale leaves that no other swap will take away in time.
void FeedGroup::PlanMends() {
  std::set<TileAddress> to_mend = stale_;
  for (PlannedSwap& swap : swaps_) {
    for (const TileAddress& leaf : swap.remove) {
      if (!stale_.contains(leaf)) continue;
      swap.edited = !swap.add.empty();
      if (mending_ == Mending::kTogether && swap.edited) {
        swap.state = State::kHeldBack;  // An edit does not wait for a change of LOD.
      } else {
        to_mend.erase(leaf);
      }
    }
  }
  const size_t first_mend = swaps_.size();
  for (const TileAddress& leaf : to_mend) {
    if (swaps_.size() == first_mend || mending_ == Mending::kPiecemeal) {
      swaps_.push_back({Swap{.square = leaf}});
      swaps_.back().edited = true;
    }
    swaps_.back().remove.push_back(leaf);
    swaps_.back().add.push_back(leaf);
  }
}

void FeedGroup::MergeSwaps() {
  PlannedSwap all = {.edited = true};
  for (const PlannedSwap& swap : swaps_) {
    all.remove.insert(all.remove.end(), swap.remove.begin(), swap.remove.end());
    all.add.insert(all.add.end(), swap.add.begin(), swap.add.end());
  }
  swaps_ = {std::move(all)};
}

void FeedGroup::NoteSetBacks() {
  const std::set<TileAddress> before = std::exchange(set_back_, {});
  const std::set<TileAddress> lost = std::exchange(lost_work_, {});
  // Where everything changes, the newest revision matters more than progress on this one.
  if (mending_ != Mending::kTogether) return;
  for (const PlannedSwap& swap : swaps_) {
    if (before.contains(swap.square) || swap.state == State::kHeldBack ||
        std::ranges::any_of(swap.add, [&lost](const TileAddress& leaf) { return lost.contains(leaf); })) {
      set_back_.insert(swap.square);
    }
  }
}

double FeedGroup::OrderOf(const PlannedSwap& swap) const {
  if (swap.edited && mending_ == Mending::kTogether)
    return settings_.ground() ? kEditedGround : kEditedCloseOrSetBack;
  if (set_back_.contains(swap.square)) return kEditedCloseOrSetBack;
  const double distance = wanted_.DistanceOf(swap.square);
  if (swap.covers) return kCovering + distance / (distance + 1);
  if (settings_.ground()) return kRefining + distance;
  return kRefining + snapshot_.world->info.grid.TileSize(0) + kCloseFeedLag * distance;
}

bool FeedGroup::Covers() const {
  // After DropAll there is no ground, and no swap to say so until the next plan.
  if (settings_.ground() && shown_.empty()) return wanted_.roots.empty();
  return std::ranges::none_of(swaps_,
                              [](const auto& swap) { return swap.covers && swap.state != State::kDone; });
}

int FeedGroup::LodsShortAt(Point place) const {
  const absl::StatusOr<TileAddress> finest = snapshot_.world->info.grid.TileAt(place, 0);
  if (!finest.ok()) return 0;
  const auto square = [&finest](int lod) { return TileAddress{finest->x >> lod, finest->z >> lod, lod}; };
  int wanted = wanted_.root_lod;
  if (!wanted_.roots.contains(square(wanted))) return 0;
  while (wanted_.splits.contains(square(wanted))) --wanted;
  for (int lod = 0; lod <= kMaxLod; ++lod) {
    if (shown_.contains(square(lod))) return lod - wanted;
  }
  return kMaxLod + 1;
}

uint64_t FeedGroup::MeanBytes(const std::string& feed) const {
  uint64_t bytes = 0;
  uint64_t count = 0;
  for (const auto* leaves : {&staged_, &shown_}) {
    for (const auto& [address, leaf] : *leaves) {
      const auto held = leaf.find(feed);
      if (held == leaf.end()) continue;
      bytes += held->second.bytes;
      ++count;
    }
  }
  return count == 0 ? 0 : bytes / count;
}

bool FeedGroup::Lacks(const TileAddress& address, const std::string& feed) const {
  return std::ranges::none_of(std::array{&staged_, &shown_}, [&](const auto* leaves) {
    const auto leaf = leaves->find(address);
    if (leaf == leaves->end()) return false;
    const auto held = leaf->second.find(feed);
    return held != leaf->second.end() && !held->second.stale;
  });
}

bool FeedGroup::Stage(const TileSlot& slot, const HeldTile& tile) {
  ledger_.bytes += tile.bytes;
  staged_[slot.address][slot.feed] = tile;
  return DoReadySwaps();
}

bool FeedGroup::HasTiles(const Swap& swap) const {
  // From the back, since tiles come from the front.
  return std::none_of(swap.add.rbegin(), swap.add.rend(), [this](const TileAddress& address) {
    return std::ranges::any_of(settings_.feeds, [&](const Feed& feed) { return Lacks(address, feed.name); });
  });
}

bool FeedGroup::DoReadySwaps() {
  std::set<size_t> ready;
  for (size_t i = 0; i < swaps_.size(); ++i) {
    if (swaps_[i].state == State::kOpen && HasTiles(swaps_[i])) ready.insert(i);
  }
  const auto must_wait = [&](size_t index) {
    return std::ranges::any_of(swaps_[index].after, [&](size_t other) {
      return swaps_[other].state != State::kDone && !ready.contains(other);
    });
  };
  // Taking one out may leave others that waited for it, and they would break the balance.
  while (std::erase_if(ready, must_wait) > 0) {
  }
  for (const size_t index : ready) {
    Apply(swaps_[index]);
    swaps_[index].state = State::kDone;
  }
  return !ready.empty();
}

void FeedGroup::Apply(const PlannedSwap& swap) {
  const std::set<TileAddress> added(swap.add.begin(), swap.add.end());
  for (const TileAddress& address : swap.remove) {
    // A leaf that is mended keeps its tiles that are not stale.
    const bool in_place = added.contains(address);
    std::erase_if(shown_[address], [&](const auto& held) {
      if (in_place && !held.second.stale) return false;
      ledger_.Drop(held.second);
      return true;
    });
    if (!in_place) shown_.erase(address);
    stale_.erase(address);
  }
  for (const TileAddress& address : swap.add) {
    for (const auto& [feed, tile] : staged_[address]) ledger_.update.add_show(tile.id);
    shown_[address].merge(staged_[address]);
    staged_.erase(address);
  }
  const bool mend = swap.remove == swap.add;
  if (!mend) set_back_.erase(swap.square);
  if (swap.edited) ledger_.update.set_edited(true);
}

void FeedGroup::Drop(const Leaf& leaf) {
  for (const auto& [feed, tile] : leaf) ledger_.Drop(tile);
}

bool FeedGroup::DropStaged() {
  const int before = ledger_.update.drop_size();
  for (const auto& [address, leaf] : std::exchange(staged_, {})) Drop(leaf);
  return ledger_.update.drop_size() > before;
}

bool FeedGroup::MendPiecemeal() {
  return !stale_.empty() && std::exchange(mending_, Mending::kPiecemeal) != Mending::kPiecemeal;
}

void FeedGroup::DropStale() {
  for (const TileAddress& address : std::exchange(stale_, {})) {
    Drop(shown_[address]);
    shown_.erase(address);
  }
}

void FeedGroup::DropAll() {
  for (const auto& [address, leaf] : shown_) stale_.insert(address);
  DropStale();
  DropStaged();
  swaps_.clear();
  set_back_.clear();
}

std::vector<TileAddress> FeedGroup::Shown() const {
  std::vector<TileAddress> addresses;
  addresses.reserve(shown_.size());
  for (const auto& [address, leaf] : shown_) addresses.push_back(address);
  return addresses;
}

}  // namespace terrane
