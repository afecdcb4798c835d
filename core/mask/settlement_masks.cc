// Masks that follow settlements and roads.
#include <fmt/core.h>

#include <algorithm>

#include "core/field/filters.h"
#include "core/field/scene.h"
#include "core/mask/mask_reader.h"
#include "core/mask/mask_types.h"
#include "core/mask/range.h"

namespace terrane {
namespace {

// Null if the mask is read too early.
const SettlementFields* SettlementsFor(const Section& section, const Scope& scope) {
  if (scope.recipe().settlements.known) return &scope.recipe().settlements;
  section.Error(
      "", "it is known only after the settlements are, so no height layer, biome or settlement can use it");
  return nullptr;
}

std::string ReadSettlementName(Section& section, const SettlementFields* settlements) {
  std::string name = section.Name({"name", "Only those of this `[[settlement]]` table.", "all"});
  if (settlements != nullptr && !name.empty() && std::ranges::count(settlements->names, name) == 0)
    section.Error("name", NoneNamed("settlement table", name, settlements->names));
  return name;
}

// They read no ground, but they move when it does. So an edit has to keep what it found, as it does of the
// ground.
FieldPtr AfterTheGround(const FieldPtr& field) {
  return MakeField(
      {.digest = MakeKey("after_the_ground"),
       .inputs = {field},
       .evaluate = [field](Scene& scene, const Region& region) { return scene.Read(*field, region); },
       .stage = Stage::kClimate,
       .reads = field->reads,
       .cost = 0});
}

// A little past the range's last edge. Whole powers of two let masks with similar ranges share one search.
double SearchLimit(const Section& section, const Range& range, float most, double cell_size) {
  if (range.last_edge() > most)
    section.Error("", fmt::format("allowed: distances up to {} m, or `inf`", most));
  double limit = 2 * cell_size;
  while (limit < 1.25 * Min(range.last_edge(), most)) limit *= 2;
  return limit;
}

void MarkDrawnRoads(Scene& scene, const Region& region, Grid<float>& near) {
  if (!scene.source().roads) return;
  for (const FeaturePtr& road : scene.source().roads(region.Grown(1))) {
    if (!road->line) continue;
    const double reach = std::max(road->width / 2, 0.6 * region.spacing());
    const Grid<float> metres = road->line->Distances(region, reach);
    const Grid<float> allowed =
        road->where ? road->where(region, scene.context()) : Grid<float>(region.rect, 1);
    for (size_t i = 0; i < near.size(); ++i) near[i] = metres[i] <= reach && allowed[i] >= 0.5f ? 1 : near[i];
  }
}

}  // namespace

FieldPtr ReadSettlementMask(Section& section, Scope& scope) {
  constexpr std::string_view kParts[] = {"clearing", "square", "plot",   "floor", "field",
                                         "pasture",  "grain",  "tilled", "hedge"};
  const SettlementFields* settlements = SettlementsFor(section, scope);
  const SettlementPart part =
      section.Choice({"part", "`floor` is under a building, and `hedge` is just outside a field."},
                     SettlementPart::kClearing, kParts);
  const std::string name = ReadSettlementName(section, settlements);
  if (settlements == nullptr || !settlements->part) return ConstantField(0, Stage::kClimate, "settlement");
  return AfterTheGround(settlements->part(part, name));
}

FieldPtr ReadSettlementDistanceMask(Section& section, Scope& scope) {
  const SettlementFields* settlements = SettlementsFor(section, scope);
  const Range range = Range::Read(section, {0, kInfinity});
  const double limit = SearchLimit(section, range, 5000, scope.cell_size());
  const std::string name = ReadSettlementName(section, settlements);
  return RangeMask(section, range,
                   settlements != nullptr && settlements->distance
                       ? AfterTheGround(settlements->distance(limit, name))
                       : ConstantField(static_cast<float>(limit), Stage::kClimate, "settlement_distance"));
}

FieldPtr ReadRoadDistanceMask(Section& section, Scope& scope) {
  const SettlementFields* settlements = SettlementsFor(section, scope);
  const Range range = Range::Read(section, {0, kInfinity});
  const double limit = SearchLimit(section, range, 800, scope.cell_size());
  const SettlementFields known = settlements != nullptr ? *settlements : SettlementFields{};
  const auto evaluate = [limit, mark = known.mark_roads](Scene& scene, const Region& region) {
    return Values::Settled(Distance(limit, region, [&](const Region& around) {
      Grid<float> near(around.rect, 0);
      MarkDrawnRoads(scene, around, near);
      if (mark) mark(around, scene.context(), near);
      return near;
    }));
  };
  const FieldPtr& roads = scope.recipe().roads;
  return RangeMask(
      section, range,
      MakeField({.digest = MakeKey("road_distance", limit, known.digest, roads ? roads->digest : Key{}),
                 .evaluate = evaluate,
                 .stage = Stage::kClimate,
                 .reads = "road_distance",
                 .reach = FilterReach(limit, scope.cell_size()),
                 .cost = kFilterCost,
                 .shared = true}));
}

}  // namespace terrane
