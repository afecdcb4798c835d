#include "core/pipeline/image_steps.h"

#include <fmt/core.h>

#include "core/base/status_macros.h"
#include "core/edit/edited_plants.h"
#include "core/environment/environment.h"
#include "core/mask/mask_types.h"
#include "core/mesh/mesh_builder.h"
#include "core/pipeline/edit_keys.h"
#include "core/pipeline/tile_steps.h"

namespace terrane {
namespace {

constexpr Color kSnow{240, 243, 247};

Color LeafColor(const World& world, size_t species, Season season) {
  return season == Season::kNone ? world.info.species[species].color
                                 : world.ecology.species[species].colors.At(MiddleOf(season));
}

float SeasonalWarming(const World& world, Season season) {
  return world.climate.season_swing * static_cast<float>(Warmth(MiddleOf(season)));
}

void AddSnow(const World& world, Season season, Scene& scene, const Region& region, Grid<Color>& colors) {
  const Grid<float> temperatures = scene.Evaluate(*world.climate_fields.temperature, region);
  const Grid<float> slopes = scene.Evaluate(*SlopeField(region.cell_size), region);
  const float freezing = kSnowTemperature - SeasonalWarming(world, season);
  for (size_t i = 0; i < colors.size(); ++i) {
    const float lies =
        SmoothStep(freezing + 0.5f, freezing - 0.5f, temperatures[i]) * SmoothStep(50, 36, slopes[i]);
    colors[i] = MixColors(colors[i], kSnow, lies);
  }
}

// The crowns that each sample can expect over it: their area for each unit of ground, and their colours
// summed by that area.
struct Canopy {
  float area = 0;
  float red = 0;
  float green = 0;
  float blue = 0;
};

// Trees are where the recipe laid them out, unless edits have made the ground unfit for them.
Grid<float> TreeShare(const Habitat& habitat, Scene* layout, Scene& scene, const Region& region) {
  if (layout == nullptr) return habitat.Evaluate(scene, region);
  Grid<float> share = habitat.Evaluate(*layout, region);
  if (AllEqual(share, 0)) return share;
  const Grid<float> now = habitat.Evaluate(scene, region);
  for (size_t i = 0; i < share.size(); ++i) share[i] = now[i] > 0 ? share[i] : 0;
  return share;
}

Grid<Canopy> ExpectCanopy(const World& world, Season season, Scene& scene, const Region& region) {
  Grid<Canopy> canopy(region.rect, {});
  EditReach heights = TotalEditReach(world.ecology.fields);
  heights.paint = false;
  Scene layout(LayoutGround(world.ground), scene.context());
  const bool reshaped = EditsInReach(world, region, heights) != Key{};
  if (reshaped) layout.GroundOver(region.Grown(TotalReach(world.ecology.fields).halo[region.level]));
  for (size_t index = 0; index < world.info.species.size() && !scene.context().stopped(); ++index) {
    const Species& species = world.ecology.species[index];
    if (world.info.species[index].kind != SpeciesKind::kTree) continue;
    Grid<float> suitability = TreeShare(species.habitat, reshaped ? &layout : nullptr, scene, region);
    if (AllEqual(suitability, 0)) continue;
    ClearSpecies(world.edits, index, scene, region, suitability);
    const float radius = world.info.species[index].crown * (species.least_scale + species.most_scale) / 2;
    const double density =
        std::min(species.habitat.density / 1e4, SpacedPoints::MaxDensity(Max(species.spacing, 0.01f)));
    const float most = static_cast<float>(kPi * density) * Square(radius) *
                       (species.company ? 1 - species.company->strength : 1);
    const Color color = LeafColor(world, index, season);
    for (size_t i = 0; i < canopy.size(); ++i) {
      const float area = most * suitability[i];
      canopy[i] = {canopy[i].area + area, canopy[i].red + area * color.red,
                   canopy[i].green + area * color.green, canopy[i].blue + area * color.blue};
    }
  }
  return canopy;
}

ImageTile BakeColors(const World& world, const SplatTile& splat, Season season, Scene& scene,
                     const Region& region) {
  const Grid<Canopy> canopy = ExpectCanopy(world, season, scene, region);
  Grid<Color> colors = SurfaceColors(splat, world.info.surfaces, region.rect);
  if (season != Season::kNone) AddSnow(world, season, scene, region, colors);
  ImageTile image{Grid<std::array<uint8_t, 4>>(region.rect)};
  for (size_t i = 0; i < colors.size(); ++i) {
    const auto [area, red, green, blue] = canopy[i];
    // Close to 1 - exp(-area), which is what crowns strewn at random hide.
    const float hidden = 1 - 1 / (1 + area * (1 + area * (0.5f + area / 6)));
    const float per_area = hidden / Max(area, 1e-9f);
    const auto mix = [&](float ground, float leaves) {
      return static_cast<uint8_t>(ground * (1 - hidden) + leaves * per_area + 0.5f);
    };
    image.pixels[i] = {mix(colors[i].red, red), mix(colors[i].green, green), mix(colors[i].blue, blue),
                       static_cast<uint8_t>(255 * hidden + 0.5f)};
  }
  return image;
}

Key ColorReads(const World& world, Season season) {
  KeyBuilder key;
  key.Add(world.surfaces.digest).Add(world.ecology.digest);
  for (const SurfaceInfo& surface : world.info.surfaces) key.Add(surface.color.rgb());
  for (size_t i = 0; i < world.info.species.size(); ++i) key.Add(LeafColor(world, i, season).rgb());
  if (season != Season::kNone)
    key.Add(world.climate_fields.temperature->digest).Add(SeasonalWarming(world, season));
  return key.Finish();
}

}  // namespace

absl::StatusOr<Step<ImageTile>> ControlStep(const WorldPtr& world, const TileAddress& tile, int map) {
  TERRANE_ASSIGN_OR_RETURN(const Step<SplatTile> splat, SplatStep(world, tile));
  const int last = (static_cast<int>(world->info.surfaces.size()) - 1) / 4;
  if (map < 0 || map > last) {
    return absl::InvalidArgumentError(fmt::format("the control map is {}; allowed for {} surfaces: 0 to {}",
                                                  map, world->info.surfaces.size(), last));
  }
  return MakeStep<ImageTile>(TileStepInfo("control", *world, tile, MakeKey(splat.info.key, map), {}),
                             [splat, map, samples = world->info.grid.Samples(tile)](StepContext& context) {
                               const auto weights = context.Need(splat);
                               return context.stopped() ? ImageTile{} : ControlMap(*weights, map, samples);
                             });
}

absl::StatusOr<Step<ImageTile>> ColorStep(const WorldPtr& world, const TileAddress& tile, Season season) {
  TERRANE_ASSIGN_OR_RETURN(const Step<SplatTile> splat, SplatStep(world, tile));
  const Region region = Region::OfTile(world->info.grid, tile);
  const EditReach reach =
      SurfaceReach(*world).Widest(TotalEditReach(world->ecology.fields)).Widest(kSlopeAlone);
  const Key edits = Joined({EditsInReach(*world, region, reach), ClearingEdits(*world, region)});
  const StepInfo info = TileStepInfo("color", *world, tile, ColorReads(*world, season), edits);
  return MakeStep<ImageTile>(info, [world, region, season, splat](StepContext& context) {
    const auto weights = context.Need(splat);
    if (context.stopped()) return ImageTile{};
    Scene scene = SceneFor(*world, region, world->ecology.fields, context);
    if (context.stopped()) return ImageTile{};
    return BakeColors(*world, *weights, season, scene, region);
  });
}

}  // namespace terrane
