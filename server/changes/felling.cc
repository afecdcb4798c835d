#include "server/changes/felling.h"

#include "core/base/status_macros.h"
#include "core/pipeline/tile_steps.h"

namespace terrane {
namespace {

// Finds the species of the instance with this id, if it stands within these bounds.
Step<Readings> StandingSpeciesStep(const WorldPtr& world, uint64_t id, const Box& bounds) {
  const GridSpec& grid = world->info.grid;
  const auto index = [&](double metres) { return FloorToInt(metres / grid.TileSize(0)); };
  std::vector<std::pair<Point, Step<VegetationTile>>> tiles;
  KeyBuilder key;
  key.Add("standing").Add(id).Add(bounds.min.x).Add(bounds.min.z);
  ForEachPoint(
      Rect::Spanning(index(bounds.min.x), index(bounds.min.z), index(bounds.max.x), index(bounds.max.z)),
      [&](int64_t x, int64_t z) {
        absl::StatusOr<Step<VegetationTile>> step = VegetationStep(world, {x, z});
        if (!step.ok()) return;  // Beyond the end of the world.
        key.Add(step->info.key);
        tiles.emplace_back(grid.Corner({x, z}), *std::move(step));
      });
  return MakeStep<Readings>({.key = key.Finish(), .name = "survey"},
                            [world, id, bounds, tiles](StepContext& context) {
                              Readings found;
                              for (const auto& [corner, step] : tiles) {
                                const auto vegetation = context.Need(step);
                                if (vegetation == nullptr) continue;
                                for (const Instance& instance : vegetation->instances) {
                                  const Point at{corner.x + instance.x, corner.z + instance.z};
                                  if (instance.id == id && bounds.Touches({at, at}))
                                    found.species = world->info.species[instance.species].name;
                                }
                              }
                              return found;
                            });
}

}  // namespace

absl::StatusOr<bool> Felling::Stands(const Effect& removal, const Edits& edits) {
  const uint64_t id = *removal.removed;
  if (is_stale_ || placed_.contains(id) || removed_.contains(id)) {
    world_ = std::make_shared<const World>(WithEdits(*world_, edits));
    is_stale_ = false;
    placed_.clear();
    removed_.clear();
  }
  TERRANE_ASSIGN_OR_RETURN(const auto found, surveyor_(StandingSpeciesStep(world_, id, removal.bounds)));
  return !found->species.empty();
}

void Felling::NoteAdded(const Effect& effect) {
  if (effect.placed) {
    placed_.insert(effect.placed->id);
  } else if (effect.removed) {
    removed_.insert(*effect.removed);
  } else if (!effect.obstacle) {
    is_stale_ = true;
  }
}

}  // namespace terrane
