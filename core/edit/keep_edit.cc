// [[keep]]: stores what the recipe gives an area, to outlast changes to the recipe.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/random.h"
#include "core/edit/edit_types.h"
#include "core/edit/edited_plants.h"
#include "core/edit/kept_ground.h"
#include "core/field/filters.h"
#include "core/mask/mask_reader.h"
#include "core/water/natural_rivers.h"

namespace terrane {
namespace {

struct AreaToKeep {
  FieldPtr where;
  double margin = 0;
  Region region;  // Of level 0. It has a border of samples beyond the margin.
  GridSpec grid;
};

Raster SharesOf(const AreaToKeep& area, Scene& scene) {
  Grid<float> inside = scene.Evaluate(*area.where, area.region);
  for (float& value : inside) value = value >= 0.5f ? 1 : 0;
  // A coarse sample stands for all the fine ones around it, so that no narrow part is missed.
  const auto source = [&](const Region& wanted) {
    Grid<float> values(wanted.rect, 0.0f);
    const int64_t stride = int64_t{1} << wanted.level;
    ForEachPoint(inside.rect(), [&](int64_t x, int64_t z) {
      const int64_t column = FloorDiv(x + stride / 2, stride);
      const int64_t row = FloorDiv(z + stride / 2, stride);
      if (inside.at(x, z) > 0 && wanted.rect.Contains(column, row)) values.at(column, row) = 1;
    });
    return values;
  };
  Grid<float> shares = Distance(area.margin, area.region, source);
  const Rect within_border = area.region.rect.Grown(-1);
  ForEachPoint(shares.rect(), [&](int64_t x, int64_t z) {
    float& share = shares.at(x, z);
    // The distance is rough, so the ends of the margin are left level.
    share = 1 - SmoothStep(0.1f, 0.85f, share / static_cast<float>(area.margin));
    share = within_border.Contains(x, z) ? Max(share, inside.at(x, z)) : 0;
  });
  return Raster::Of(shares, area.region);
}

KeptArea::Level KeptLevel(const Waters& waters, const Region& region, StepContext& context) {
  Ground ground = waters.ground.evaluate(region, context);
  if (ground.water.empty()) ground.water = Grid<float>(region.rect, kNoWater);
  for (float& level : ground.water) level = Max(level, -kMaxHeight);
  return {Raster::Of(ground.height, region), Raster::Of(ground.water, region),
          waters.ground.rivers ? waters.ground.rivers->near(region, context) : std::vector<RiverCourse>{},
          waters.drawn(region, context)};
}

void KeepInstances(const AreaToKeep& area, const Underlying& below, const GroundSource& edited,
                   StepContext& context, Readings& readings) {
  KeptArea& kept = readings.kept;
  ForEachPoint(area.region.rect.Blocks(area.grid.cells), [&](int64_t x, int64_t z) {
    const Region tile = Region::OfTile(area.grid, {x, z});
    for (KeptArea::Standing one : WildInstances(*below.ecology, edited, below.edits, tile, context)) {
      if (readings.mask.Nearest(one.at) < 1) continue;
      const std::string& name = below.ecology->info[one.species].name;
      one.species = static_cast<uint32_t>(std::ranges::find(kept.species, name) - kept.species.begin());
      if (one.species == kept.species.size()) kept.species.push_back(name);
      kept.instances.push_back(one);
    }
  });
}

Readings ReadKeptArea(const AreaToKeep& area, const Underlying& below, StepContext& context) {
  const Waters waters = KeptWaters(below.waters, below.edits);
  Readings readings{.kept = {.sea_level = waters.sea_level}};
  const Box bounds = area.region.Bounds();
  const double width = std::min(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z);
  for (Region level = area.region; level.spacing() <= width; level = level.Covering(bounds, level.level + 1))
    readings.kept.levels.push_back(KeptLevel(waters, level, context));
  if (context.stopped()) return {};
  Scene scene(below.Ground(), context);
  readings.mask = SharesOf(area, scene);
  KeepInstances(area, below, scene.source(), context, readings);
  return readings;
}

void SurveyKeptArea(Section& section, double margin, EditScope& scope) {
  Scope names(scope.recipe, SubSeed(scope.recipe.seed, "edit"));
  const FieldPtr where = ReadMask(section, {"where", "The area: all where this is at least 0.5.", kRequired},
                                  names, Stage::kSurface);
  section.Finish();
  if (!where) return;
  CheckEditWork(section, TotalCost({&where, 1}), where->reach);
  const GridSpec& grid = scope.recipe.grid;
  const std::optional<Box> bounds =
      where->bounds ? std::optional(where->bounds->Grown(margin + grid.cell_size)) : std::nullopt;
  const std::optional<Region> region = RasterRegion(section, bounds, 0, grid.cell_size);
  if (!region) return;
  const AreaToKeep area{where, margin, *region, grid};
  scope.survey = {
      *bounds, [area, digest = section.Digest()](const Underlying& below) {
        const Key key = MakeKey("keep", digest, below.Ground().digest, below.waters.digest,
                                below.edits.history(), below.ecology->digest);
        return MakeStep<Readings>(
            {.key = key, .name = "survey", .working_bytes = 12 * sizeof(float) * area.region.rect.area()},
            [area, below](StepContext& context) { return ReadKeptArea(area, below, context); });
      }};
}

std::vector<KeptArea::Standing> KnownInstances(const KeptArea& area, const EditVocabulary& vocabulary) {
  const std::vector<SpeciesInfo>& known = vocabulary.info.species;
  std::vector<size_t> numbers;
  numbers.reserve(area.species.size());
  for (const std::string& name : area.species)
    numbers.push_back(std::ranges::find(known, name, &SpeciesInfo::name) - known.begin());
  std::vector<KeptArea::Standing> instances;
  for (KeptArea::Standing one : area.instances) {
    if (numbers[one.species] == known.size()) continue;
    one.species = static_cast<uint32_t>(numbers[one.species]);
    const SpeciesInfo& species = known[one.species];
    one.variant %= static_cast<uint32_t>(species.variants);
    if (species.body() > 0)
      one.scale = Min(one.scale, static_cast<float>(vocabulary.obstacle_reach / species.body() + 1e-6));
    instances.push_back(one);
  }
  return instances;
}

void ReadKeepEdit(Section& section, EditScope& scope) {
  constexpr double kMarginCells = 64;
  const double cell_size = scope.recipe.grid.cell_size;
  const double margin =
      section.Number({"margin", "Metres around it over which it blends into the recipe.", "64 cells"},
                     kMarginCells * cell_size, {kLengths.min, 1e6});
  const Readings& readings = *scope.readings;
  if (readings.kept.levels.empty() || readings.mask.empty()) return SurveyKeptArea(section, margin, scope);
  section.Finish();
  Effect& effect = scope.effect;
  effect.keeping =
      std::make_shared<const Keeping>(Keeping{scope.readings, scope.recipe.sea_level.value_or(kNoWater),
                                              KnownInstances(readings.kept, scope.vocabulary)});
  effect.bounds = readings.mask.Bounds();
  effect.width =
      std::min(effect.bounds.max.x - effect.bounds.min.x, effect.bounds.max.z - effect.bounds.min.z);
}

constexpr EditType kKeepEdits[] = {{"keep", "An area that outlasts changes to the recipe.", ReadKeepEdit}};

}  // namespace

std::span<const EditType> KeepEditTypes() { return kKeepEdits; }

}  // namespace terrane
