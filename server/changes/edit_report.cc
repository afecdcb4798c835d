#include "server/changes/edit_report.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "core/base/status_macros.h"
#include "core/edit/edited_plants.h"

namespace terrane {
namespace {

constexpr size_t kMostListed = 100;
constexpr float kLeastShift = 0.05f;
// An edit that covers more tiles than this each way is looked under at only so many.
constexpr int kMostTilesAcross = 4;

struct Spot {
  uint64_t id = 0;
  Box box;
};

struct EditedTile {
  TileAddress address;
  std::vector<Spot> spots;
};

std::set<uint64_t> ActingIds(const Edits& edits) {
  std::set<uint64_t> ids;
  for (size_t i = 0; i < Edits::kIndices; ++i)
    edits.index(i).ForEach(kEverywhere, 0, [&ids](const EditLeaf& leaf) { ids.insert(leaf.id); });
  return ids;
}

// From the busiest. Kept areas do not move, and edits without bounds have no place.
std::vector<EditedTile> EditedTiles(const World& world) {
  std::set<uint64_t> keeps;
  for (const PlacedEdit& keep : world.edits[EditChannel::kKept].Near(kEverywhere)) keeps.insert(keep.id);
  const GridSpec& grid = world.info.grid;
  std::map<std::pair<int64_t, int64_t>, std::vector<Spot>> spots;
  const auto add = [&](const EditLeaf& leaf) {
    if (IsEverywhere(leaf.box) || keeps.contains(leaf.id)) return;
    const auto index = [&](double metres) { return FloorToInt(metres / grid.TileSize(0)); };
    const auto stride = [&](double from, double to) {
      return (index(to) - index(from)) / kMostTilesAcross + 1;
    };
    const auto [min, max] = leaf.box;
    for (int64_t z = index(min.z); z <= index(max.z); z += stride(min.z, max.z)) {
      for (int64_t x = index(min.x); x <= index(max.x); x += stride(min.x, max.x))
        spots[{x, z}].push_back({leaf.id, leaf.box});
    }
  };
  for (size_t i = 0; i < Edits::kIndices; ++i) world.edits.index(i).ForEach(kEverywhere, 0, add);
  std::vector<EditedTile> tiles;
  for (auto& [place, some] : spots) {
    if (const TileAddress address{place.first, place.second}; grid.Check(address).ok())
      tiles.push_back({address, std::move(some)});
  }
  std::ranges::stable_sort(tiles, std::greater<>(), [](const EditedTile& tile) { return tile.spots.size(); });
  return tiles;
}

float SizeOfShift(const v1::EditReport::Moved& moved) {
  return Max(std::abs(moved.ground_rise()), std::abs(moved.depth_rise()));
}

class EditReporter {
 public:
  EditReporter(WorldPtr before, WorldPtr after)
      : before_(std::move(before)),
        after_(std::move(after)),
        moves_ground_(before_->waters.digest != after_->waters.digest),
        moves_instances_(moves_ground_ || before_->ecology.digest != after_->ecology.digest) {}

  bool has_places_to_compare() const { return moves_instances_; }

  void NoteIdle(uint64_t id, std::string reason) { idle_.emplace(id, std::move(reason)); }

  absl::Status Examine(const EditedTile& tile, const ShiftSurveyor& surveyor) {
    constexpr char kLost[] = "the instance that it removes would be gone, and others may stand there";
    const Region region = Region::OfTile(before_->info.grid, tile.address);
    // Most are settled by the pattern of places alone, which needs no ground.
    std::vector<PlacedEdit> doubtful;
    for (const PlacedEdit& edit : before_->edits[EditChannel::kInstance].Near(region.Bounds())) {
      const Effect& effect = *edit.effect;
      if (!effect.removed || !SpeciesAt(*effect.removed, effect.at, before_->edits, before_->ecology))
        continue;
      if (SpeciesAt(*effect.removed, effect.at, after_->edits, after_->ecology)) {
        doubtful.push_back(edit);
      } else {
        NoteIdle(edit.id, kLost);
      }
    }
    if (!moves_ground_ && doubtful.empty()) return absl::OkStatus();
    TERRANE_ASSIGN_OR_RETURN(const auto shift,
                             surveyor(RecipeShiftStep(before_, after_, tile.address, !doubtful.empty())));
    for (const PlacedEdit& edit : doubtful) {
      if (std::ranges::binary_search(shift->lost_instances, *edit.effect->removed)) NoteIdle(edit.id, kLost);
    }
    for (const Spot& spot : tile.spots) NoteShift(spot.id, region.Within(spot.box), *shift);
    return absl::OkStatus();
  }

  void Skip(const EditedTile& tile) {
    for (const Spot& spot : tile.spots) unexamined_.insert(spot.id);
  }

  v1::EditReport Finish() {
    v1::EditReport report;
    for (const auto& [id, reason] : idle_) {
      moved_.erase(id);
      unexamined_.erase(id);
      if (std::cmp_equal(report.idle_size(), kMostListed)) continue;
      v1::EditReport::Idle& idle = *report.add_idle();
      idle.set_id(id);
      idle.set_reason(reason);
    }
    std::vector<const v1::EditReport::Moved*> worst;
    worst.reserve(moved_.size());
    for (const auto& [id, moved] : moved_) worst.push_back(&moved);
    std::ranges::stable_sort(worst, std::greater<>(), [](const auto* moved) { return SizeOfShift(*moved); });
    for (size_t i = 0; i < std::min(worst.size(), kMostListed); ++i) *report.add_moved() = *worst[i];
    report.set_idle_count(idle_.size());
    report.set_moved_count(moved_.size());
    report.set_unexamined_count(unexamined_.size());
    return report;
  }

 private:
  void NoteShift(uint64_t id, const Region& under, const RecipeShift& shift) {
    const auto known = moved_.find(id);
    float most = known == moved_.end() ? kLeastShift : SizeOfShift(known->second);
    std::optional<std::pair<int64_t, int64_t>> worst;
    ForEachPoint(under.rect, [&](int64_t x, int64_t z) {
      const float size = Max(std::abs(shift.ground_rise.at(x, z)), std::abs(shift.depth_rise.at(x, z)));
      if (size < most) return;
      most = size;
      worst = {x, z};
    });
    if (!worst) return;
    const auto [x, z] = *worst;
    v1::EditReport::Moved& moved = moved_[id];
    moved.set_id(id);
    moved.mutable_at()->set_x(under.Metres(x));
    moved.mutable_at()->set_z(under.Metres(z));
    moved.set_ground_rise(shift.ground_rise.at(x, z));
    moved.set_depth_rise(shift.depth_rise.at(x, z));
  }

  WorldPtr before_;
  WorldPtr after_;
  bool moves_ground_;
  bool moves_instances_;
  std::map<uint64_t, std::string> idle_;
  std::map<uint64_t, v1::EditReport::Moved> moved_;
  std::set<uint64_t> unexamined_;
};

}  // namespace

absl::StatusOr<v1::EditReport> ReportOnEdits(const Version& present, const World& recipe, EditTools& tools,
                                             const ShiftSurveyor& surveyor, double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  const WorldPtr& before = present.snapshot.world;
  const EditTable& table = present.edits.table();
  Effort effort;
  TERRANE_ASSIGN_OR_RETURN(const LiveEdits edits, present.edits.Changed(table, recipe.vocabulary, effort));
  EditReporter reporter(before, std::make_shared<const World>(WithEdits(recipe, edits.edits())));
  if (effort.idle.count > 0) {
    EffectMaker maker(tools, recipe.vocabulary);
    const std::set<uint64_t> acting = ActingIds(edits.edits());
    size_t count = 0;
    for (const uint64_t id : ActingIds(before->edits)) {
      if (acting.contains(id)) continue;
      reporter.NoteIdle(
          id, ++count > kMostListed ? "" : std::string(maker.EffectOf(table.Find(id)).status().message()));
    }
  }
  if (!reporter.has_places_to_compare()) return reporter.Finish();
  for (const EditedTile& tile : EditedTiles(*before)) {
    if (std::chrono::steady_clock::now() < end) {
      TERRANE_RETURN_IF_ERROR(reporter.Examine(tile, surveyor));
    } else {
      reporter.Skip(tile);
    }
  }
  return reporter.Finish();
}

}  // namespace terrane
