// The parts of View that keep it within its budget.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "server/stream/view.h"

namespace terrane {
namespace {

// Shares of the budget. The wanted tiles leave room for swaps, which hold old and new tiles at once, and
// swaps that add tiles leave room for those that shed them. A view grows again only with room to spare.
constexpr double kWantedShare = 0.75;
constexpr double kGrowingSwapShare = 0.85;
constexpr double kRegrowShare = 0.6;
// A swap starts only if its tiles would fit at the largest size, so a view counts this many at that size.
constexpr size_t kLeavesOfASplit = 4;

constexpr int kMaxThrift = 60;
// Planning holds up other clients' streams. This is several times what the most viewers need for short views.
constexpr int64_t kMaxVisits = 4'000'000;
constexpr int kThriftPerLod = 5;
constexpr int kTriesBeforeDroppingAll = 3;

struct SwapOfGroup {
  const FeedGroup* group;
  size_t index;
  bool joining = false;

  const PlannedSwap& swap() const { return group->swaps()[index]; }
};

// Lists a swap after those that it waits for, leaving out any in `listed`. False if one is held back.
bool ListWithEarlier(SwapOfGroup at, std::set<const PlannedSwap*>& listed, std::vector<SwapOfGroup>& list) {
  if (at.swap().state == PlannedSwap::State::kDone || !listed.insert(&at.swap()).second) return true;
  bool open = at.swap().state == PlannedSwap::State::kOpen;
  for (const size_t other : at.swap().after) open = ListWithEarlier({at.group, other}, listed, list) && open;
  list.push_back(at);
  return open;
}

// REQUIRES: the joiners' needs are last.
void LetJoinersIn(std::vector<Need>& needs) {
  constexpr size_t kOneIn = 4;
  const auto joiners = std::ranges::find(needs, true, &Need::joining);
  std::vector<Need> mixed;
  for (auto player = needs.begin(), joiner = joiners; mixed.size() < needs.size();) {
    const bool joiners_turn = joiner != needs.end() && (mixed.size() + 1) % kOneIn == 0;
    mixed.push_back(player == joiners || joiners_turn ? *joiner++ : *player++);
  }
  needs = std::move(mixed);
}

}  // namespace

double View::ScaleAt(int thrift) { return std::pow(0.8, thrift); }

// One tile with a cave or a mine can outweigh a hundred others, so the largest is no guide to a whole view.
void View::MeasureMeans() {
  for (const auto& [name, group] : groups_) {
    for (const Feed& feed : group.settings().feeds) {
      Size& size = sizes_.at(feed.name);
      if (size.typical == size.largest) continue;
      const uint64_t mean = group.MeanBytes(feed.name);
      if (mean <= size.typical) continue;
      size.typical = std::min(mean + mean / 8, size.largest);  // With a margin, so that few plans are needed.
      moved_ = true;
    }
  }
}

// None if they do not fit. The view distance shrinks more slowly than the rest.
std::optional<std::vector<Tree>> View::TreesAt(int thrift, double budget_share, int64_t& visits) const {
  std::vector<Tree> trees;
  size_t tiles_left = kMaxViewTiles * budget_share / kWantedShare;
  double bytes_left = budget_share * static_cast<double>(settings_.budget_bytes);
  for (const auto& [name, group] : groups_) {
    const std::vector<Feed>& feeds = group.settings().feeds;
    TreeShape shape = group.settings().shape;
    shape.detail *= ScaleAt(thrift);
    shape.reach *= group.settings().ground() ? std::sqrt(ScaleAt(thrift)) : ScaleAt(thrift);
    shape.min_lod = std::min(shape.min_lod + thrift / kThriftPerLod, shape.max_lod);
    // Roots follow the detail that was asked for, so that a smaller view is not given larger ones.
    shape.max_lod = std::max(shape.min_lod, RootLod(group.settings().shape));
    std::optional<Tree> tree =
        WantedTree(grid_, shape, eyes_, group.wanted(), tiles_left / feeds.size(), visits);
    if (!tree) return std::nullopt;
    tiles_left -= tree->leaf_count() * feeds.size();
    for (const Feed& feed : feeds) {
      const Size& size = sizes_.at(feed.name);
      const size_t large = std::min(tree->leaf_count(), kLeavesOfASplit);
      bytes_left -= static_cast<double>(large * size.largest + (tree->leaf_count() - large) * size.typical);
    }
    if (bytes_left < 0) return std::nullopt;
    trees.push_back(*std::move(tree));
  }
  return trees;
}

// Whether any group now wants other tiles.
absl::StatusOr<bool> View::Retarget() {
  std::optional<std::vector<Tree>> trees;
  int64_t visits = kMaxVisits / 2;
  for (thrift_ = std::max(thrift_, least_thrift_); thrift_ > least_thrift_; --thrift_) {
    if (!TreesAt(thrift_ - 1, kRegrowShare, visits)) break;
  }
  for (visits = kMaxVisits; thrift_ <= kMaxThrift && visits >= 0; ++thrift_) {
    if ((trees = TreesAt(thrift_, kWantedShare, visits))) break;
  }
  if (visits < 0) {
    return absl::ResourceExhaustedError(
        fmt::format("planning this view takes over {} looks from a viewer at a tile; use fewer viewers, or "
                    "shorter distances",
                    kMaxVisits));
  }
  if (!trees) {
    return absl::ResourceExhaustedError(fmt::format(
        "no view of these feeds and viewers fits in {} tiles{}", kMaxViewTiles,
        sent_settings_.budget_bytes() > 0 ? fmt::format(" and a budget of {} bytes", settings_.budget_bytes)
                                          : ""));
  }
  bool changed = false;
  auto tree = trees->begin();
  for (auto& [name, group] : groups_) {
    changed = changed || !tree->HasSameLeaves(group.wanted());
    group.Want(std::move(*tree++));
  }
  return changed;
}

// Takes swaps in order, each with those that it waits for, as far as the budget has room for their tiles.
void View::ListNeeds() {
  std::vector<SwapOfGroup> swaps;
  for (const auto& [name, group] : groups_) {
    for (size_t i = 0; i < group.swaps().size(); ++i) {
      const PlannedSwap& swap = group.swaps()[i];
      swaps.push_back({&group, i, joiners_.Own(swap.square, swap.edited)});
    }
  }
  std::ranges::stable_sort(swaps, {},
                           [](const SwapOfGroup& at) { return std::pair(at.joining, at.swap().order); });

  needs_.clear();
  pending_ = 0;
  uint64_t bytes = ledger_.bytes;
  std::set<const PlannedSwap*> listed;
  for (const SwapOfGroup& at : swaps) {
    if (at.swap().state == PlannedSwap::State::kDone) continue;
    const size_t needs_before = needs_.size();
    std::vector<SwapOfGroup> together;
    const bool open = ListWithEarlier(at, listed, together);
    uint64_t more_bytes = 0;
    int64_t growth = 0;
    for (const SwapOfGroup& part : together) {
      growth += std::ssize(part.swap().add) - std::ssize(part.swap().remove);
      for (const TileAddress& address : part.swap().add) {
        for (const Feed& feed : at.group->settings().feeds) {
          if (!at.group->Lacks(address, feed.name)) continue;
          needs_.push_back(
              {&feed, &at.group->snapshot(), address, at.swap().order, at.joining, at.swap().covers});
          more_bytes += sizes_.at(feed.name).largest;
        }
      }
    }
    const double room = (growth > 0 ? kGrowingSwapShare : 1) * static_cast<double>(settings_.budget_bytes);
    if (open && static_cast<double>(bytes + more_bytes) <= room) {
      bytes += more_bytes;
      continue;
    }
    needs_.resize(needs_before);
    for (const SwapOfGroup& part : together) listed.erase(&part.swap());
    ++pending_;
  }
  pending_ += needs_.size();
  LetJoinersIn(needs_);
}

// There are swaps to do and room for none. Each remedy is harsher than the last.
void View::MakeRoom() {
  replan_ = true;
  for (const auto remedy : {&FeedGroup::DropStaged, &FeedGroup::MendPiecemeal}) {
    bool helped = false;
    for (auto& [name, group] : groups_) helped = (group.*remedy)() || helped;
    if (helped) return;
  }
  moved_ = true;
  const bool over = ledger_.bytes > settings_.budget_bytes;
  if (!over) least_thrift_ = thrift_ + 1;
  if (!over && ++times_stuck_ <= kTriesBeforeDroppingAll) return;
  for (auto& [name, group] : groups_) group.DropAll();
}

}  // namespace terrane
