// Edits that cover an area: heights, paint and clearings.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/random.h"
#include "core/edit/edit_types.h"
#include "core/edit/edited_roads.h"
#include "core/height/height_stack.h"
#include "core/height/road.h"
#include "core/mask/mask_reader.h"
#include "core/water/drawn_water.h"

namespace terrane {
namespace {

double Narrowest(const Box& box) { return std::min(box.max.x - box.min.x, box.max.z - box.min.z); }

bool ReadsGround(const FieldPtr& field) { return field && field->stage > Stage::kPlace; }

// Such a mask works without a survey, but then sees only the whole lines of the recipe's roads.
bool ReadsOnlyRoads(const FieldPtr& field) {
  return field && !ReadsGround(field) && field->edits.ground && field->bounds;
}

void Confine(Effect& effect, const std::optional<Box>& bounds) {
  if (!bounds) return;
  effect.bounds = *bounds;
  effect.width = std::min(effect.width, Narrowest(*bounds));
}

FieldPtr StoredMask(const std::shared_ptr<const Readings>& readings) {
  return MakeField(
      {.digest = MakeKey("stored_mask"),
       .evaluate = [readings](Scene&, const Region& region) { return readings->mask.Sample(region); },
       .bounds = readings->mask.Bounds()});
}

Survey MakeSurvey(const Key& digest, const Box& area, std::function<Readings(Scene&)> take) {
  return {area, [digest, take = std::move(take)](const Underlying& underlying) {
            const GroundSource below = underlying.Ground();
            return MakeStep<Readings>({.key = MakeKey("survey", digest, below.digest),
                                       .name = "survey",
                                       .working_bytes = 8 * sizeof(float) * kMaxRasterPoints},
                                      [below, take](StepContext& context) {
                                        Scene scene(below, context);
                                        return take(scene);
                                      });
          }};
}

Box Around(const Region& region, const Reach& reach) {
  return region.Bounds().Grown((reach.samples + 2) * region.spacing() + reach.metres);
}

// The whole of a layer that reads its neighbours becomes the difference that it makes.
void SurveyDifference(const Section& section, const Layer& layer, EditScope& scope) {
  const std::optional<Region> region = RasterRegion(section, layer.bounds, 0, scope.recipe.grid.cell_size);
  if (!region) return;
  scope.survey =
      MakeSurvey(layer.digest, Around(*region, layer.reach), [layer, region = *region](Scene& scene) {
        scene.GroundOver(region.Grown(layer.reach.halo[0]));
        const Grid<float> before = scene.Heights(region);
        Ground after{before};
        Canvas canvas(after, region, layer.blend,
                      layer.where ? scene.Evaluate(*layer.where, region) : Grid<float>());
        if (scene.context().stopped()) return Readings{};
        layer.effect.paint(scene, canvas);
        for (size_t i = 0; i < before.size(); ++i) after.height[i] -= before[i];
        return Readings{.heights = Raster::Of(after.height, region)};
      });
}

// Any other layer, or a mask alone, keeps the few things that it needs.
void SurveyInputs(const Section& section, const Layer& layer, EditScope& scope) {
  std::optional<Region> region;
  const bool only_roads = ReadsOnlyRoads(layer.where);
  if (ReadsGround(layer.where) || only_roads) {
    region = RasterRegion(section, only_roads ? layer.where->bounds : layer.bounds, kMaxLevel,
                          scope.recipe.grid.cell_size);
    if (!region) return;
  }
  Box area = kEverywhere;
  // A probe averages the ground over a few times the layer's size.
  if (layer.effect.bounds)
    area = layer.effect.bounds->Grown(4 * (layer.effect.reach.metres + scope.recipe.grid.cell_size));
  if (region)
    area = layer.effect.footings ? area.Union(Around(*region, layer.reach)) : Around(*region, layer.reach);
  scope.survey = MakeSurvey(section.Digest(), area, [layer, region, only_roads](Scene& scene) {
    Readings readings;
    if (layer.effect.footings) readings.footings = layer.effect.footings(scene);
    if (!region) return readings;
    const Grid<float> mask = scene.Evaluate(*layer.where, *region);
    // One that comes to the same without the ground is left to follow the recipe's roads.
    if (!only_roads || !std::ranges::equal(mask, Scene({}, scene.context()).Evaluate(*layer.where, *region)))
      readings.mask = Raster::Of(mask, *region);
    return readings;
  });
}

void UseHeights(const std::shared_ptr<const Readings>& readings, const Blend& blend, Effect& effect) {
  const auto paint = [readings](Scene&, Canvas& canvas) {
    Patch patch;
    patch.values = readings->heights.Sample(canvas.region(), &patch.coverage);
    canvas.Paint(std::move(patch));
  };
  effect.ground = {.paint = paint, .blend = blend};
  if (!readings->mask.empty()) effect.where = StoredMask(readings);
  Confine(effect, readings->heights.Bounds());
}

// Sets the effect's `where` and bounds, or the survey.
void ReadArea(Section& section, EditScope& scope, std::string_view doc) {
  if (!scope.readings->mask.empty()) {
    scope.effect.where = StoredMask(scope.readings);
  } else {
    Scope names(scope.recipe, SubSeed(scope.recipe.seed, "edit"));
    scope.effect.where = ReadMask(section, {"where", doc, kRequired}, names, Stage::kSurface);
  }
  section.Finish();
  const FieldPtr& where = scope.effect.where;
  if (!where) return;
  CheckEditWork(section, TotalCost({&where, 1}), where->reach);
  Confine(scope.effect, where->bounds);
  scope.survey_is_optional = ReadsOnlyRoads(where);
  if (ReadsGround(where) || scope.survey_is_optional)
    SurveyInputs(section, {.where = where, .bounds = where->bounds, .reach = where->reach}, scope);
}

Raster ReadRaster(Section& section, const Param& param, Limits limits, Point corner, double spacing) {
  const std::vector<std::vector<double>> rows = section.Rows(param, {2, 1024}, {2, 1024}, limits);
  if (rows.empty()) return {};
  Raster raster{corner, spacing,
                Grid<float>({0, 0, static_cast<int>(rows[0].size()), static_cast<int>(rows.size())})};
  float* next = raster.values.data();
  for (const std::vector<double>& row : rows) {
    if (row.size() != rows[0].size()) {
      section.Refuse(param.key, "rows of one length");
      return {};
    }
    for (const double value : row) *next++ = static_cast<float>(value);
  }
  return raster;
}

void ReadHeightEdit(Section& section, EditScope& scope) {
  Effect& effect = scope.effect;
  const Readings& readings = *scope.readings;
  if (!readings.heights.empty()) return UseHeights(scope.readings, {BlendMode::kAdd}, effect);
  const LayerHeading heading = HeadingReader(scope.recipe.seed).Read(section);
  if (heading.type == nullptr) return;
  if (heading.type->read == nullptr)
    return section.Refuse("type", "any but erosion, which belongs in the recipe");
  if (heading.feature) heading.feature->id = scope.instance_id;
  Layer layer = ReadLayer(section, heading, scope.recipe, Stage::kSurface);
  CheckEditWork(section, layer.cost, layer.reach);
  if (!section.diagnostics().ok()) return;

  if (layer.effect.reach.samples > 0) return SurveyDifference(section, layer, scope);
  const bool lacks_footings = layer.effect.footings && readings.footings.empty();
  // Release 0.1 stored none for a road whose points fix its heights.
  const bool needs_footings = !layer.effect.road || !layer.effect.road->course()->has_fixed_heights();
  if (ReadsGround(layer.where) || (lacks_footings && needs_footings))
    return SurveyInputs(section, layer, scope);
  scope.survey_is_optional = lacks_footings || ReadsOnlyRoads(layer.where);
  if (scope.survey_is_optional) SurveyInputs(section, layer, scope);
  effect.where = readings.mask.empty() ? layer.where : StoredMask(scope.readings);
  effect.ground = {std::move(layer.effect.paint),
                   std::move(layer.effect.courses),
                   layer.blend,
                   readings.footings,
                   layer.effect.floods,
                   layer.effect.water};
  effect.width = layer.effect.width;
  if (heading.feature) effect.pieces = heading.feature->Pieces();
  if (layer.feature) BuildFeature(layer, effect);
  if (const DrawnWaterPtr& water = layer.effect.water) {
    for (Box& piece : effect.pieces) piece = piece.Grown(water->margin - water->shoulder);
  }
  Confine(effect, layer.effect.bounds ? layer.effect.bounds
                  : effect.where      ? effect.where->bounds
                                      : std::nullopt);
}

void ReadPatchEdit(Section& section, EditScope& scope) {
  constexpr std::string_view kModes[] = {"replace", "add"};
  const bool is_brush = !scope.readings->heights.empty();
  const Point corner = section.Position({"corner", "[x, z] of the north-west point.", kRequired});
  const double spacing = section.Number({"spacing", "Metres between points.", "one cell"},
                                        scope.recipe.grid.cell_size, {kLengths.min, 1e5});
  const bool adds = section.OptionalChoice({"blend", "How they combine with the ground."}, kModes) == 1;
  if (!is_brush) {
    const Readings written{
        .mask =
            ReadRaster(section, {"weights", "How fully each height applies.", "1"}, kShare, corner, spacing),
        .heights = ReadRaster(section, {"heights", "Rows of metres, from the north.", kRequired}, kHeights,
                              corner, spacing)};
    if (!written.mask.empty() && written.mask.values.rect() != written.heights.values.rect()) {
      section.Refuse("weights", "one for each of `heights`");
    }
    scope.readings = std::make_shared<const Readings>(written);
  }
  section.Finish();
  UseHeights(scope.readings, {adds ? BlendMode::kAdd : BlendMode::kReplace}, scope.effect);
}

void ReadSurfaceEdit(Section& section, EditScope& scope) {
  const SurfaceInfo* surface = section.Pick({"name", "One of the world's surfaces.", kRequired},
                                            std::span(scope.vocabulary.info.surfaces));
  if (surface != nullptr) scope.effect.surface = surface - scope.vocabulary.info.surfaces.data();
  ReadArea(section, scope, "How fully it paints over what is there.");
}

void ReadClearEdit(Section& section, EditScope& scope) {
  const WorldInfo& info = scope.vocabulary.info;
  Clearing clearing;
  const std::vector<std::string> only =
      section.Words({"only", "The species and covers to take away.", "all"});
  std::vector<std::string_view> known;
  const auto spare_others = [&](const auto& kinds, std::bitset<kMaxSpecies>& kept) {
    for (size_t i = 0; i < kinds.size(); ++i) {
      known.push_back(kinds[i].name);
      kept[i] = !only.empty() && std::ranges::count(only, kinds[i].name) == 0;
    }
  };
  spare_others(info.species, clearing.kept_species);
  spare_others(info.covers, clearing.kept_covers);
  for (const std::string& name : only) {
    if (std::ranges::count(known, name) == 0)
      section.Error("only", NoneNamed("species or cover", name, known));
  }
  scope.effect.server_only = !only.empty() && clearing.kept_covers.count() == info.covers.size();
  for (size_t i = 0; i < info.species.size(); ++i)
    scope.effect.server_only =
        scope.effect.server_only && (clearing.kept_species[i] || info.species[i].server_only);
  ReadArea(section, scope, "The share that it takes away.");
  clearing.mask = std::move(scope.effect.where);
  scope.effect.clearing = std::move(clearing);
}

constexpr EditType kGroundEdits[] = {
    {"height", "A height layer.", ReadHeightEdit},
    {"patch", "Heights from a brush.", ReadPatchEdit},
    {"surface", "Paints a surface.", ReadSurfaceEdit},
    {"clear", "Takes away plants.", ReadClearEdit},
};

}  // namespace

std::span<const EditType> GroundEditTypes() { return kGroundEdits; }

}  // namespace terrane
