// A vegetation tile is made in three steps, so that an edit redoes only those that it concerns: the recipe
// lays instances out, edited ground re-seats them, and edits and volumes then add and take away.
#include <fmt/core.h>

#include <set>

#include "core/base/status_macros.h"
#include "core/ecology/inside_scatter.h"
#include "core/ecology/profiles.h"
#include "core/ecology/scatter.h"
#include "core/ecology/site_judge.h"
#include "core/ecology/undermining.h"
#include "core/edit/edited_plants.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/tile_steps.h"
#include "core/pipeline/volume_blocks.h"

namespace terrane {
namespace {

StepInfo VegetationInfo(const World& world, const TileAddress& tile, const SpeciesChoice& choice,
                        const Key& edits) {
  const Key& all = world.ecology.digest;
  return TileStepInfo("vegetation", world, tile, choice.is_all() ? all : MakeKey(all, choice.digest), edits);
}

// A coarse tile thins out the four under it, so an instance is the same at every LOD.
VegetationTile GatherVegetation(const WorldPtr& world, const TileAddress& tile, const SpeciesChoice& choice,
                                StepContext& context) {
  VegetationTile gathered;
  const double child_size = world->info.grid.TileSize(tile.lod - 1);
  ForEachPoint({0, 0, 2, 2}, [&](int64_t x, int64_t z) {
    const auto child =
        context.Need(ChosenVegetationStep(world, {2 * tile.x + x, 2 * tile.z + z, tile.lod - 1}, choice));
    if (context.stopped()) return;
    for (Instance instance : child->instances) {
      const Species& species = world->ecology.species[instance.species];
      if (species.cell == 0 && !species.built && !ShowsAtLod(instance, tile.lod)) continue;
      instance.x = static_cast<float>(instance.x + static_cast<double>(x) * child_size);
      instance.z = static_cast<float>(instance.z + static_cast<double>(z) * child_size);
      gathered.instances.push_back(instance);
    }
  });
  return gathered;
}

// Under another name, since metrics count the steps named "vegetation" as tiles.
std::shared_ptr<const VegetationTile> NeedStage(Step<VegetationTile> step, std::string_view name,
                                                StepContext& context) {
  step.info.name = name;
  return context.Need(step);
}

Step<VegetationTile> LayoutStep(const WorldPtr& world, const TileAddress& tile, const SpeciesChoice& choice) {
  const Region region = Region::OfTile(world->info.grid, tile);
  const StepInfo info = VegetationInfo(*world, tile, choice, LayoutEdits(*world, region.Bounds()));
  return MakeStep<VegetationTile>(info, [world, tile, region, choice](StepContext& context) {
    if (choice.is_all()) return LayOut(world->ecology, world->ground, region, context);
    Scene scene(LayoutGround(world->ground), context);
    if (std::optional<VegetationTile> few = ScatterFew(world->ecology, choice, scene, region))
      return *std::move(few);
    const auto all = NeedStage(LayoutStep(world, tile, {}), "scatter", context);
    return context.stopped() ? VegetationTile{} : choice.From(*all);
  });
}

Step<VegetationTile> SeatedStep(const WorldPtr& world, const TileAddress& tile, const SpeciesChoice& choice) {
  const Region region = Region::OfTile(world->info.grid, tile);
  const Key edits = ScatterEdits(*world, region.Bounds());
  if (edits == LayoutEdits(*world, region.Bounds())) return LayoutStep(world, tile, choice);
  const StepInfo info = VegetationInfo(*world, tile, choice, edits);
  return MakeStep<VegetationTile>(info, [world, tile, region, choice](StepContext& context) {
    const auto layout = NeedStage(LayoutStep(world, tile, choice), "scatter", context);
    if (context.stopped()) return VegetationTile{};
    Scene scene(world->ground, context);
    return SeatedVegetation(*layout, world->ecology, scene, region);
  });
}

// Like the layout, it comes from the recipe alone.
void AddInsideInstances(const WorldPtr& world, const TileAddress& tile, StepContext& context,
                        VegetationTile& all) {
  const Region region = Region::OfTile(world->info.grid, tile);
  const int halo = InsideHalo(world->ecology, region.cell_size);
  const Key volumes = halo > 0 ? VolumeDigest(*world, region.Grown(halo), Shaping::kRecipeAlone) : Key{};
  if (volumes == Key{}) return;
  const auto inside = context.Need(MakeStep<VegetationTile>(
      TileStepInfo("scatter_inside", *world, tile, world->ecology.digest, volumes),
      [world, region, halo](StepContext& inner) {
        const VolumeBlocks blocks = BlocksOver(world, region.Grown(halo), inner, Shaping::kRecipeAlone);
        Scene scene(world->terrain.ground, inner);
        return inner.stopped() ? VegetationTile{} : ScatterInside(world->ecology, blocks, scene, region);
      }));
  if (inside) all.instances.insert(all.instances.end(), inside->instances.begin(), inside->instances.end());
}

Undermining UnderminingOf(const WorldPtr& world, const Region& tile, StepContext& context) {
  Undermining volumes{BlocksOver(world, tile.Grown(CrownHalo(world->ecology, tile.cell_size)), context,
                                 Shaping::kRecipeAlone)};
  const Region footings = tile.Grown(FootingHalo(world->ecology, tile.cell_size));
  if (VolumeDigest(*world, footings) != VolumeDigest(*world, footings, Shaping::kRecipeAlone))
    volumes.edited = BlocksOver(world, footings, context);
  std::set<uint64_t> placed;
  for (const PlacedEdit& edit : world->edits[EditChannel::kInstance].Near(tile.Bounds())) {
    if (edit.effect->placed) placed.insert(edit.effect->placed->id);
  }
  volumes.was_placed = [placed = std::move(placed)](const Instance& one) { return placed.contains(one.id); };
  return volumes;
}

VegetationTile FinishVegetation(const WorldPtr& world, const TileAddress& tile, const SpeciesChoice& choice,
                                StepContext& context) {
  const Region region = Region::OfTile(world->info.grid, tile);
  const auto wild = NeedStage(SeatedStep(world, tile, choice), "scatter", context);
  VegetationTile all = wild ? *wild : VegetationTile{};
  std::optional<Undermining> volumes;
  if (VolumesUnderPlants(*world, region.Bounds()) != Key{}) {
    AddInsideInstances(world, tile, context, all);
    volumes = UnderminingOf(world, region, context);
  }
  if (context.stopped()) return {};
  Scene scene(world->ground, context);
  all = choice.From(EditedVegetation(all, world->edits, world->ecology, scene, region));
  if (volumes) Undermine(world->ecology, *volumes, region, all.instances);
  return all;
}

}  // namespace

Step<VegetationTile> ChosenVegetationStep(const WorldPtr& world, const TileAddress& tile,
                                          const SpeciesChoice& choice) {
  const Region region = Region::OfTile(world->info.grid, tile);
  if (tile.lod == 0 && PlantingEdits(*world, region.Bounds()) == Key{} &&
      VolumesUnderPlants(*world, region.Bounds()) == Key{})
    return SeatedStep(world, tile, choice);
  const StepInfo info = VegetationInfo(*world, tile, choice, VegetationEdits(*world, region.Bounds()));
  return MakeStep<VegetationTile>(info, [world, tile, choice](StepContext& context) {
    if (world->ecology.species.empty()) return VegetationTile{};
    return tile.lod > 0 ? GatherVegetation(world, tile, choice, context)
                        : FinishVegetation(world, tile, choice, context);
  });
}

absl::StatusOr<Step<VegetationTile>> VegetationStep(const WorldPtr& world, const TileAddress& tile,
                                                    std::string_view profile,
                                                    std::span<const std::string> species) {
  TERRANE_RETURN_IF_ERROR(world->info.grid.Check(tile));
  if (tile.lod > world->info.max_vegetation_lod) {
    return absl::InvalidArgumentError(
        fmt::format("lod is {}; allowed for vegetation: 0 to {}", tile.lod, world->info.max_vegetation_lod));
  }
  TERRANE_ASSIGN_OR_RETURN(const float density, ProfileDensity(world->info, profile));
  TERRANE_ASSIGN_OR_RETURN(const SpeciesChoice choice, ChooseSpecies(world->info.species, species));
  Step<VegetationTile> full = ChosenVegetationStep(world, tile, choice);
  if (density == 1) return full;
  const StepInfo info = TileStepInfo("thinned_vegetation", *world, tile, MakeKey(full.info.key, density), {});
  return MakeStep<VegetationTile>(info, [world, full, density](StepContext& context) {
    const auto all = context.Need(full);
    return context.stopped() ? VegetationTile{} : Thinned(*all, world->info.species, density);
  });
}

}  // namespace terrane
