#include "server/stream/view.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/status_macros.h"
#include "proto/codec/world_codec.h"
#include "server/worlds/revision_of.h"

namespace terrane {

void View::Request(const v1::StreamViewRequest& request) {
  const bool first = sent_settings_.feeds().empty();
  if (first) held_.assign(request.held().begin(), request.held().end());
  if (request.has_settings() &&
      (first || request.settings().SerializeAsString() != sent_settings_.SerializeAsString())) {
    sent_settings_ = request.settings();
    new_settings_ = true;
  }
  viewers_.assign(request.viewers().begin(), request.viewers().end());
  sequence_ = request.sequence();
  pinged_ = pinged_ || request.ping();
  moved_ = true;
}

void View::SetNewest(const Snapshot& newest) {
  if (newest.world == newest_.world && newest.revision_hash == newest_.revision_hash) return;
  newest_ = newest;
  new_revision_ = true;
}

bool View::WantsPlan(bool even_for_swaps) const {
  return new_settings_ || new_revision_ || moved_ || replan_ || (swapped_ && even_for_swaps) ||
         std::ranges::any_of(groups_, [this](const auto& entry) { return ReadyForNewest(entry.second); });
}

absl::StatusOr<bool> View::Plan(WorkUnderWay& under_way) {
  const bool described = std::exchange(new_revision_, false) && Describe();
  const bool configured = new_settings_ || described;
  if (configured) TERRANE_RETURN_IF_ERROR(Configure(under_way));
  bool changed = configured || replan_ || swapped_;
  changed = Adopt(configured, under_way) || changed;
  if (sent_settings_.budget_bytes() > 0) MeasureMeans();
  if (std::exchange(moved_, false) || configured) {
    TERRANE_ASSIGN_OR_RETURN(eyes_, ReadEyes(viewers_, settings_, grid_));
    TERRANE_ASSIGN_OR_RETURN(const bool retargeted, Retarget());
    changed = changed || retargeted;
  }
  planned_sequence_ = sequence_;
  if (!changed) return false;

  swapped_ = replan_ = false;
  for (auto& [name, group] : groups_) swapped_ = group.Plan() || swapped_;
  joiners_.Update(grid_, eyes_, groups_);
  ListNeeds();
  if (needs_.empty() && pending_ > 0 && !swapped_) MakeRoom();
  return true;
}

// Whether the newest revision has another description.
bool View::Describe() {
  v1::World world = ToProto(newest_.world->info);
  std::string description = world.SerializeAsString();
  if (description == description_) return false;
  description_ = std::move(description);
  *world.mutable_revision() = RevisionOf(newest_);
  unsent_world_ = std::move(world);
  return true;
}

absl::Status View::Configure(WorkUnderWay& under_way) {
  const WorldInfo& world = newest_.world->info;
  TERRANE_ASSIGN_OR_RETURN(settings_, ReadViewSettings(sent_settings_, world));
  // A feed that a later revision breaks gives tiles with errors, and the call goes on.
  if (std::exchange(new_settings_, false)) TERRANE_RETURN_IF_ERROR(CheckFeeds(settings_, newest_.world));
  const bool regridded = grid_.cells != world.grid.cells || grid_.cell_size != world.grid.cell_size;
  grid_ = world.grid;
  std::erase_if(groups_, [&](auto& entry) {
    const bool gone =
        regridded || std::ranges::count(settings_.groups, entry.first, &GroupSettings::name) == 0;
    if (gone) groups_.at(entry.first).DropAll();
    return gone;
  });
  std::map<std::string, Size> sizes;
  for (const GroupSettings& group : settings_.groups) {
    for (const Feed& feed : group.feeds) {
      const absl::StatusOr<TilePlan> plan = feed.Plan(newest_.world, feed.AnyAddress());
      const Size known = regridded ? Size{} : sizes_[feed.name];
      const uint64_t expected = plan.ok() ? plan->expected_bytes : 0;
      sizes[feed.name] = known.measured ? known : Size{expected, expected};
    }
  }
  sizes_ = std::move(sizes);
  least_thrift_ = 0;

  std::erase_if(under_way, [this](const auto& work) { return GroupOf(work.first.feed) == nullptr; });
  TERRANE_ASSIGN_OR_RETURN(auto resumed, TakeResumed());
  for (const GroupSettings& settings : settings_.groups) {
    const auto [group, is_new] =
        groups_.try_emplace(settings.name, ledger_, settings, resumed[settings.name], newest_, under_way);
    if (!is_new) group->second.Reconfigure(settings, newest_, under_way);
  }
  return absl::OkStatus();
}

// By the name of their group. Only the first request has any, so every group is new then.
absl::StatusOr<std::map<std::string, std::vector<ResumedTile>>> View::TakeResumed() {
  if (held_.size() > kMaxViewTiles) {
    return absl::InvalidArgumentError(
        fmt::format("the request holds {} tiles; the limit is {}", held_.size(), kMaxViewTiles));
  }
  std::map<std::string, std::vector<ResumedTile>> resumed;
  for (const v1::HeldTile& held : std::exchange(held_, {})) {
    if (held.id() == 0 || !resumed_ids_.insert(held.id()).second) {
      return absl::InvalidArgumentError(
          fmt::format("a held tile has id {}; each needs one of its own, and not 0", held.id()));
    }
    const TileAddress address = FromProto(held.address());
    const GroupSettings* group = GroupOf(held.feed());
    if (group != nullptr && grid_.Check(address).ok()) {
      resumed[group->name].push_back(
          {{held.feed(), address}, {held.id(), ParseKey(held.key()), held.bytes()}});
      Measure(held.feed(), held.bytes());
    } else {
      ledger_.update.add_drop(held.id());
    }
  }
  return resumed;
}

bool View::Behind(const FeedGroup& group) const {
  return group.snapshot().world != newest_.world || group.snapshot().revision_hash != newest_.revision_hash;
}

bool View::ReadyForNewest(const FeedGroup& group) const {
  return Behind(group) && !group.busy() && (others_turn_ == 0 || pending_ == 0);
}

// Brings the groups that are ready for it to the newest revision, unless they have just been `configured`
// with it. False if none has a new one.
bool View::Adopt(bool configured, WorkUnderWay& under_way) {
  if (pending_ == 0) others_turn_ = 0;
  bool adopted = false;
  bool restarted = false;
  for (auto& [name, group] : groups_) {
    if (!configured && !restarted && !ReadyForNewest(group)) continue;
    adopted = true;
    if (!configured) group.Adopt(newest_, under_way);
    if (restarted) group.DropStale();  // They stand on ground that is about to go.
    restarted = restarted || group.restarting();
  }
  return adopted;
}

void View::Measure(const std::string& feed, uint32_t bytes) {
  Size& size = sizes_[feed];
  if (size.measured && bytes <= size.largest) return;
  size = {bytes, size.measured ? size.typical : bytes, true};
  moved_ = moved_ || sent_settings_.budget_bytes() > 0;
}

uint32_t View::Deliver(const TileSlot& slot, const Key& key, uint32_t bytes) {
  Measure(slot.feed, bytes);
  if (ledger_.bytes + bytes > settings_.budget_bytes) {
    replan_ = true;
    return 0;
  }
  while (++last_id_ == 0 || resumed_ids_.contains(last_id_)) {
  }
  const bool swapped = groups_.at(GroupOf(slot.feed)->name).Stage(slot, {last_id_, key, bytes});
  --pending_;
  if (others_turn_ > 0) {
    --others_turn_;
  } else if (swapped && ledger_.update.edited()) {
    constexpr int kTilesBetweenRevisions = 4;
    others_turn_ = kTilesBetweenRevisions;
  }
  if (swapped) {
    swapped_ = true;
    times_stuck_ = 0;
  }
  return last_id_;
}

void View::SetWait(JoinWait wait) {
  constexpr uint32_t kCrowd = 4;
  wait_ = wait;
  if (wait.ahead < kCrowd || stood_in_ || groups_.empty()) return;
  FeedGroup& group = groups_.begin()->second;
  if (!group.settings().ground() || group.shown_count() > 0) return;
  // The budget must have ample room for them beside the roots that will replace them.
  const size_t root_bytes = group.wanted().roots.size() * group.settings().feeds.size() * largest_tile();
  if (root_bytes > settings_.budget_bytes / 4) return;
  group.WantStandIns();
  stood_in_ = replan_ = true;
}

bool View::complete() const { return pending_ == 0 && !WantsPlan(/*even_for_swaps=*/true); }

std::optional<v1::ViewUpdate> View::TakeUpdate() {
  if (groups_.empty()) return std::nullopt;
  const bool listed = ledger_.update.drop_size() + ledger_.update.show_size() > 0;
  const Snapshot* oldest = &groups_.begin()->second.snapshot();
  for (const auto& [name, group] : groups_) {
    if (group.snapshot().revision < oldest->revision) oldest = &group.snapshot();
  }
  const Reported now = {complete(), planned_sequence_, oldest->revision_hash};
  const bool has_news = listed || (now.complete && now != reported_) || wait_ != reported_wait_;
  if (!std::exchange(pinged_, false) && !has_news) return std::nullopt;
  reported_ = now;
  reported_wait_ = wait_;

  v1::ViewUpdate update = std::exchange(ledger_.update, {});
  *update.mutable_revision() = RevisionOf(*oldest);
  update.set_sequence(now.sequence);
  update.set_covered(groups_.begin()->second.Covers());
  update.set_complete(now.complete);
  update.set_pending(static_cast<uint32_t>(now.complete ? 0 : std::max(pending_, TilesShort())));
  update.set_scale(static_cast<float>(ScaleAt(thrift_)));
  update.set_waiting(wait_.waiting);
  update.set_joiners_ahead(wait_.ahead);
  return update;
}

size_t View::TilesShort() const {
  size_t tiles = 0;
  for (const auto& [name, group] : groups_) {
    const size_t wanted = group.wanted().leaf_count();
    tiles += (wanted - std::min(wanted, group.shown_count())) * group.settings().feeds.size();
  }
  return tiles;
}

size_t View::largest_tile() const {
  uint64_t largest = 1;
  for (const auto& [feed, size] : sizes_) largest = std::max(largest, size.largest);
  return largest;
}

const GroupSettings* View::GroupOf(const std::string& feed) const {
  for (const GroupSettings& group : settings_.groups) {
    if (std::ranges::count(group.feeds, feed, &Feed::name) > 0) return &group;
  }
  return nullptr;
}

}  // namespace terrane
