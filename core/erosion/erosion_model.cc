#include "core/erosion/erosion_model.h"

#include <algorithm>
#include <utility>

#include "core/base/random.h"
#include "core/field/scene.h"
#include "core/mask/mask_reader.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

// The largest valleys are up to this many top-level samples long.
constexpr double kTopSamplesPerValley = 64;
constexpr float kTunedTopSpacing = 1024;
// Gullies about 10 m across need samples this many metres apart.
constexpr double kFinestSpacing = 3;
// Carved ones end sooner in a large world, where hillslopes are too long for finer gullies to show.
constexpr double kFinestCarved = 6;
// With river nodes closer than this many metres, the rivers are small streams already.
constexpr float kLeastSpacingForStreams = 100;

constexpr size_t kMostPaintedRocks = 64;
// Degrees of today's climate. Ground that is colder than the first had glaciers, and the second full ones.
constexpr float kWarmestIce = 1;
constexpr float kFullIce = -3;

std::vector<PaintedRock> ReadRocks(Section& section, Scope& scope) {
  std::vector<PaintedRock> rocks;
  for (Section& table :
       section.Tables({"rock",
                       "Paints the bedrock: tables of a `type`, as in the `rock` mask, and a "
                       "`where`. From generator 2.",
                       "regions from the seed"},
                      kMostPaintedRocks)) {
    const size_t kind =
        table.OptionalChoice({"type", "The kind of rock.", kRequired}, kRockNames).value_or(0);
    rocks.push_back(
        {kind, ReadMask(table, {"where", "Where it lies.", "everywhere"}, scope, Stage::kHeight)});
    section.Mix(table.Finish());
  }
  return rocks;
}

FieldPtr ColdGround(const FieldPtr& temperature) {
  return MakeField({.digest = MakeKey("cold_ground"),
                    .inputs = {temperature},
                    .evaluate = [temperature](Scene& scene, const Region& region) {
                      Grid<float> cold = scene.Evaluate(*temperature, region);
                      for (float& value : cold) value = SmoothStep(kWarmestIce, kFullIce, value);
                      return cold;
                    }});
}

void ReadLandforms(Section& section, Scope& scope, ErosionModel& model) {
  section.Override({"meanders", "Scales how far rivers on level ground swing. From generator 2."},
                   model.meanders, {0, 1.3});
  section.Override({"ice", "Scales how deep glaciers have cut. 0 for none. From generator 2."}, model.ice,
                   {0, 3});
  const FieldPtr ice_where = ReadMask(
      section, {"ice_where", "Where there were glaciers. From generator 2.", "where it is under 1 °C"}, scope,
      Stage::kHeight);
  if (model.passes.glaciers && model.ice > 0) {
    model.ice_where = ice_where ? ice_where : ColdGround(scope.recipe().climate.temperature);
    section.Mix(model.ice_where->digest);
  }
  model.rocks = ReadRocks(section, scope);
  const Passes& passes = model.passes;
  for (const auto& [key, runs] : {std::pair("meanders", passes.river_forms),
                                  {"ice", passes.glaciers},
                                  {"ice_where", passes.glaciers},
                                  {"rock", passes.geology}}) {
    if (!runs && section.Has(key)) section.Error(key, "needs `generator = 2` or later");
  }
}

}  // namespace

uint64_t ErosionModel::Seed(std::string_view purpose, int level) const {
  return SubSeed(SubSeed(seed, purpose), top_level - level);
}

StepInfo ErosionModel::StepFor(std::string_view name, int level, int64_t x, int64_t z,
                               size_t working_bytes) const {
  return {.key = MakeKey(name, digest, level, x, z),
          .name = name,
          .working_bytes = working_bytes,
          .costly = true};
}

Grid<float> ErosionModel::Allowed(const Region& region, StepContext& context) const {
  if (!where) return {region.rect, 1.0f};
  return Scene(base, context).Evaluate(*where, region);
}

Grid<float> ErosionModel::Freedom(const Region& region, StepContext& context) const {
  Grid<float> freedom(region.rect, 1.0f);
  Scene scene(base, context);
  for (const ErodedPatch& patch : already_eroded) {
    const bool applies = region.spacing() >= patch.spacing || (patch.hollow && region.level >= river_level);
    if (!applies || !patch.cover->bounds->Touches(region.Bounds())) continue;
    const Grid<float> cover = scene.Evaluate(*patch.cover, region);
    for (size_t i = 0; i < cover.size(); ++i) freedom[i] *= 1 - cover[i];
  }
  return freedom;
}

Grid<float> ErosionModel::LeastAllowed(const Region& region, StepContext& context) const {
  // A mask that reads the ground is too costly to oversample, and follows landforms that this level shows.
  const int shift = where && where->stage == Stage::kPlace ? std::min(region.level, 2) : 0;
  if (shift == 0) return Allowed(region, context);
  const int step = 1 << shift;
  const Rect& rect = region.rect;
  const Rect fine =
      Rect{rect.x * step, rect.z * step, (rect.width - 1) * step + 1, (rect.height - 1) * step + 1}.Grown(
          step - 1);
  const Grid<float> allowed = Allowed(At(region.level - shift, fine), context);
  Grid<float> least(rect, 1.0f);
  if (AllEqual(allowed, 1)) return least;
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    ForEachPoint(Rect{x * step, z * step, 1, 1}.Grown(step - 1),
                 [&](int64_t i, int64_t j) { least.at(x, z) = Min(least.at(x, z), allowed.at(i, j)); });
  });
  return least;
}

ErosionPtr ReadErosion(Section& section, Scope& scope, GroundSource base,
                       std::vector<ErodedPatch> already_eroded) {
  const GeneratorVersion& generator = *scope.recipe().generator;
  ErosionModel model{generator.erosion, generator.passes, std::move(base)};
  model.already_eroded = std::move(already_eroded);
  model.seed = scope.seed();
  model.cell_size = scope.cell_size();
  model.sea_level = scope.recipe().sea_level.value_or(kNoWater);
  section.Override(
      {"size",
       "Metres along the largest valleys. For one map or island, about its width. Rounded up to 64 cells "
       "times a power of two."},
      model.size, {100, 1e6});
  section.Override({"strength", "0 leaves the ground as it is, and 1 is the full effect."}, model.strength,
                   kShare);
  section.Override(
      {"steepness",
       "Of valley sides. High values leave plateaus between gorges; low ones wear the land down."},
      model.steepness, {0.2, 8});
  section.Override({"incision", "How deeply valleys cut into high ground. It lowers the ridges too."},
                   model.incision, {0.2, 10});
  section.Override({"rounding", "0 gives bare, sharp gullies, and 1 rounded hills."}, model.rounding, kShare);
  section.Override({"floodplains", "Scales the width of flat valley floors."}, model.floodplains, {0, 2});
  section.Override({"cliffs", "How far steep ground breaks into cliffs, ledges and scree."}, model.cliffs,
                   kShare);
  section.Override({"strata", "Metres of height from one main cliff band to the next."}, model.strata,
                   {2, 1000});
  section.Override({"beaches", "Metres above and below the sea within which the shore is planed flat."},
                   model.beaches, {0, 100});
  section.Override({"rivers", "Scales how many rivers there are. 0 for none."}, model.rivers, {0, 3});
  section.Override({"river_width", "Scales their width."}, model.river_width, {0.25, 3});
  section.Override({"lakes", "Scales how many valleys hold a lake. At 0 only closed basins do."}, model.lakes,
                   {0, 2.5});
  ReadLandforms(section, scope, model);
  constexpr std::string_view kOnlyMode[] = {"replace"};
  section.OptionalChoice({"blend", "Erosion always replaces the ground.", "replace"}, kOnlyMode);
  model.where = ReadMask(
      section,
      {"where", "Scales its strength. At 0 the ground is kept exactly, and rivers go around.", "everywhere"},
      scope, Stage::kHeight);
  section.Mix(model.base.digest, model.seed, model.sea_level);
  model.digest = section.Finish();

  model.top_level = std::max(2, LevelWithSpacing(model.size / kTopSamplesPerValley, model.cell_size));
  model.river_level = model.top_level - 2;
  model.unit = model.Spacing(model.top_level) / kTunedTopSpacing;
  const double finest =
      std::max(kFinestSpacing, model.passes.carved_valleys ? kFinestCarved * model.detail_unit() : 0);
  model.finest_level = std::min(LevelWithSpacing(finest, model.cell_size), model.river_level);
  const bool streams = model.passes.streams && model.Spacing(model.river_level) >= kLeastSpacingForStreams &&
                       model.river_level >= model.finest_level + 3;
  model.stream_level = model.river_level - (streams ? 2 : 0);
  return std::make_shared<const ErosionModel>(std::move(model));
}

Grid<float> Grain(uint64_t seed, const Region& region, double samples, float amplitude) {
  return FillNoise({.seed = seed, .wavelength = std::max(samples, 2.01) * region.spacing()}, region,
                   amplitude);
}

Grid<float> TurnedGrain(uint64_t seed, const Region& region, double samples, float amplitude) {
  return FillNoise({.seed = seed, .wavelength = samples * region.spacing(), .rotation = 22.5}, region,
                   amplitude);
}

}  // namespace terrane
