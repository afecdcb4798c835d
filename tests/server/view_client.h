// A client of a View with no tiles behind it, which throws if the View breaks a promise.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>
#include <stdexcept>

#include "proto/codec/world_codec.h"
#include "server/stream/view.h"
#include "tests/support/testing.h"

namespace terrane {

class ViewClient {
 public:
  struct Tile {
    TileSlot slot;
    Key key;
    uint32_t bytes = 0;
    bool shown = false;
  };

  // A stand-in for a tile's size, which for trees varies widely.
  static uint32_t SizeOf(const TileSlot& slot, const Key& key) {
    return slot.feed == "vegetation" ? 40U * key.bytes[0] : 33 * 33 * 4;
  }

  void Publish(WorldPtr world) {
    newest = {std::move(world), newest.revision + 1, MakeKey(newest.revision)};
    view_->SetNewest(newest);
  }

  void MoveTo(const std::vector<Point>& places, double height = 0, Point velocity = {}) {
    request.clear_viewers();
    for (const Point place : places) {
      v1::Viewer& viewer = *request.add_viewers();
      viewer.mutable_position()->set_x(place.x);
      viewer.mutable_position()->set_z(place.z);
      viewer.set_height_above_ground(height);
      viewer.mutable_velocity()->set_x(velocity.x);
      viewer.mutable_velocity()->set_z(velocity.z);
    }
    Ask();
  }

  void Ask() {
    request.set_sequence(request.sequence() + 1);
    view_->Request(request);
  }

  void WaitBehind(uint32_t joiners) { view_->SetWait({joiners > 0, joiners}); }

  void Reconnect() {
    std::erase_if(tiles, [](const auto& entry) { return !entry.second.shown; });
    for (const auto& [id, tile] : tiles) {
      v1::HeldTile& held = *request.add_held();
      held.set_id(id);
      held.set_feed(tile.slot.feed);
      *held.mutable_address() = ToProto(tile.slot.address);
      held.set_key(tile.key.Hex());
      held.set_bytes(tile.bytes);
    }
    view_ = std::make_unique<View>();
    needs_.clear();
    view_->SetNewest(newest);
    Ask();
    request.clear_held();
  }

  // Plans, or takes one of the `choice` most urgent tiles. False if there is nothing to do.
  bool Step(size_t choice = 1) {
    if (view_->WantsPlan(needs_.empty() || choice == 1 || random() % 4 == 0)) {
      std::map<TileSlot, Key> under_way;
      if (ValueOf(view_->Plan(under_way))) needs_ = view_->needs();
    } else if (needs_.empty()) {
      return false;
    } else {
      const auto need = needs_.begin() + static_cast<ptrdiff_t>(random() % std::min(choice, needs_.size()));
      Tile tile = {{need->feed->name, need->address},
                   need->feed->KeyOf(need->snapshot->world, need->address)};
      tile.bytes = SizeOf(tile.slot, tile.key) * weight(tile.slot);
      needs_.erase(need);
      if (const uint32_t id = view_->Deliver(tile.slot, tile.key, tile.bytes); id != 0) {
        Require(tiles.emplace(id, tile).second, "an id is used twice");
        const uint64_t budget = request.settings().budget_bytes();
        Require(budget == 0 || bytes() <= budget, "the budget is broken");
        received.push_back(tile.slot);
      }
    }
    if (std::optional<v1::ViewUpdate> update = view_->TakeUpdate()) Apply(*update);
    return true;
  }

  // Gives the tiles that came.
  std::vector<TileSlot> Settle(size_t choice = 1) {
    received.clear();
    for (int steps = 0; Step(choice); ++steps) Require(steps < 100'000, "the view never settles");
    Require(updates.back().complete() && updates.back().covered(), "the view has stopped short");
    Require(updates.back().revision().number() == newest.revision, "the view is at an old revision");
    Require(updates.back().sequence() == request.sequence(), "the view is for an old request");
    Require(std::ranges::all_of(tiles, [](const auto& entry) { return entry.second.shown; }),
            "a tile is idle");
    return received;
  }

  std::map<TileAddress, Key> Shown(const std::string& feed = "height") const {
    std::map<TileAddress, Key> shown;
    for (const auto& [id, tile] : tiles) {
      if (!tile.shown || tile.slot.feed != feed) continue;
      Require(shown.emplace(tile.slot.address, tile.key).second, "two tiles have one address");
    }
    return shown;
  }

  // -1 for none.
  int LodAt(const std::map<TileAddress, Key>& shown, Point point) const {
    for (int lod = 0; lod <= kMaxLod; ++lod) {
      if (shown.contains(*newest.world->info.grid.TileAt(point, lod))) return lod;
    }
    return -1;
  }

  // Some places up to `reach` from each viewer.
  std::vector<Point> PlacesWithin(double reach) const {
    std::vector<Point> places;
    for (const v1::Viewer& viewer : request.viewers()) {
      for (int i = 0; i < 24; ++i) {
        const double distance = reach * i / 23.01;
        places.push_back({viewer.position().x() + distance * std::cos(2.4 * i),
                          viewer.position().z() + distance * std::sin(2.4 * i)});
      }
    }
    return places;
  }

  const std::vector<Need>& needs() const { return needs_; }

  uint64_t bytes() const {
    uint64_t total = 0;
    for (const auto& [id, tile] : tiles) total += tile.bytes;
    return total;
  }

  v1::StreamViewRequest request;
  // How many times the usual size a tile has.
  std::function<uint32_t(const TileSlot&)> weight = [](const TileSlot&) { return 1; };
  Snapshot newest;
  std::map<uint32_t, Tile> tiles;
  std::vector<TileSlot> received;
  std::vector<v1::ViewUpdate> updates;
  std::mt19937_64 random{1};

 private:
  static void Require(bool condition, const char* fault) {
    if (!condition) throw std::runtime_error(fault);
  }

  void Apply(const v1::ViewUpdate& update) {
    const auto before = Shown();
    for (const uint32_t id : update.drop()) Require(tiles.erase(id) == 1, "an unknown tile is dropped");
    for (const uint32_t id : update.show()) Require(!std::exchange(tiles.at(id).shown, true), "shown twice");
    updates.push_back(update);
    const auto after = Shown();
    CheckPairs(after, /*balanced=*/true);
    CheckPairs(Shown("vegetation"), /*balanced=*/false);
    for (const Point place : PlacesWithin(request.settings().view_distance() * std::sqrt(update.scale()))) {
      Require(LodAt(before, place) < 0 || LodAt(after, place) >= 0, "the ground has a hole");
    }
  }

  static void CheckPairs(const std::map<TileAddress, Key>& shown, bool balanced) {
    for (auto a = shown.begin(); a != shown.end(); ++a) {
      for (auto b = shown.begin(); b != a; ++b) {
        const TileAddress& p = a->first;
        const TileAddress& q = b->first;
        const int64_t gap = (p.x << p.lod) - ((q.x + 1) << q.lod);
        if (gap > 0) continue;
        const int64_t widest =
            std::max({gap, (q.x << q.lod) - ((p.x + 1) << p.lod), (p.z << p.lod) - ((q.z + 1) << q.lod),
                      (q.z << q.lod) - ((p.z + 1) << p.lod)});
        Require(widest >= 0, "two tiles overlap");
        Require(!balanced || widest > 0 || std::abs(p.lod - q.lod) <= 1, "neighbours are two LODs apart");
      }
    }
  }

  std::unique_ptr<View> view_ = std::make_unique<View>();
  std::vector<Need> needs_;
};

}  // namespace terrane
