#include <utility>

#include "core/base/status_macros.h"
#include "core/erosion/erosion_model.h"
#include "core/feature/tile_features.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/tile_steps.h"
#include "core/pipeline/volume_blocks.h"
#include "core/settlement/settled.h"
#include "core/volume/landmarks.h"
#include "core/water/natural_rivers.h"
#include "core/water/river_places.h"

namespace terrane {
namespace {

// Bridges are found on the finest ground, which a tile further out should not need.
constexpr int kMaxBridgeLod = 4;

}  // namespace

bool HasRiverPlaces(const World& world) {
  return world.terrain.erosion && world.terrain.erosion->passes.river_forms && world.ground.rivers;
}

absl::StatusOr<Step<FeaturesTile>> FeaturesStep(const WorldPtr& world, const TileAddress& tile,
                                                RiverPlaces places) {
  TERRANE_RETURN_IF_ERROR(world->info.grid.Check(tile));
  const Region region = Region::OfTile(world->info.grid, tile);
  FeatureSource source = DrawnFeaturesOf(world, kLeastFeatureShare * region.spacing());
  if (tile.lod <= kMaxBridgeLod) source = WithBridges(std::move(source));
  const Key near = source.digest(region.Bounds());
  const float sea_level = world->info.sea_level.value_or(kNoWater);
  const bool has_places =
      places == RiverPlaces::kWanted && tile.lod <= kMaxRiverPlaceLod && HasRiverPlaces(*world);
  const Key edits = near == Key{} && !has_places ? Key{} : EditsInReach(*world, region, kGroundAlone);
  return MakeStep<FeaturesTile>(
      TileStepInfo("features", *world, tile,
                   MakeKey(near, sea_level, FormationDigest(*world, region), has_places), edits),
      [world, region, source, sea_level, has_places](StepContext& context) {
        const Features features = source.Near(region.Bounds(), context);
        const Formations formations = FormationsNear(*world, region, context);
        std::vector<RiverCourse> rivers;
        if (has_places) rivers = world->ground.rivers->near(region, context);
        FeaturesTile settled;
        if (world->country) settle::AddFeatures(world->country, region, context, settled);
        if (context.stopped()) return FeaturesTile{};
        Scene scene(world->ground, context);
        FeaturesTile made = MakeFeaturesTile(features, scene, region, sea_level);
        AddLandmarks(formations, region.Bounds(), made);
        AddRiverPlaces(rivers, region.Bounds(), made);
        std::ranges::move(settled.features, std::back_inserter(made.features));
        return made;
      });
}

}  // namespace terrane
