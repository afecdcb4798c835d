#include "core/pipeline/explain_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/status_macros.h"
#include "core/ecology/explain_species.h"
#include "core/edit/edited_plants.h"
#include "core/pipeline/gathered.h"
#include "core/pipeline/tile_steps.h"
#include "core/surface/explain_surface.h"

namespace terrane {
namespace {

constexpr double kMaxExplainedTiles = 16384;
constexpr int kExplainedAtOnce = 16;

// One query, checked.
struct Inquiry {
  WorldPtr world;
  bool is_species = false;
  size_t index = 0;
  Point at;
  std::optional<Box> area;
  Rect samples;  // Of a surface.
  Rect tiles;
  Key key;
};

template <class Info>
absl::StatusOr<size_t> IndexNamed(std::string_view kind, const std::string& name,
                                  const std::vector<Info>& all) {
  const auto found = std::ranges::find(all, name, &Info::name);
  if (found == all.end()) return absl::NotFoundError(NoneNamed(kind, name, all, &Info::name));
  return static_cast<size_t>(found - all.begin());
}

absl::StatusOr<Inquiry> ReadInquiry(const WorldPtr& world, const ExplainQuery& query, double& tiles_left) {
  if (query.species.empty() == query.surface.empty())
    return absl::InvalidArgumentError("name one species or one surface");
  const GridSpec& grid = world->info.grid;
  Inquiry inquiry{.world = world, .is_species = !query.species.empty(), .at = query.at};
  TERRANE_ASSIGN_OR_RETURN(inquiry.index, inquiry.is_species
                                              ? IndexNamed("species", query.species, world->info.species)
                                              : IndexNamed("surface", query.surface, world->info.surfaces));
  const Box given = query.area.value_or(Box{query.at, query.at});
  TERRANE_RETURN_IF_ERROR(grid.TileAt(given.min, 0).status());
  TERRANE_RETURN_IF_ERROR(grid.TileAt(given.max, 0).status());
  const Box box = Box::Spanning(given.min, given.max);
  const auto across = [&](double from, double to) {
    return std::max(1.0, std::ceil(to / grid.TileSize(0)) - std::floor(from / grid.TileSize(0)));
  };
  const Point count{across(box.min.x, box.max.x), across(box.min.z, box.max.z)};
  if ((tiles_left -= count.x * count.z) < 0) {
    return absl::InvalidArgumentError(
        fmt::format("the queries cover over {} tiles, which is the limit; choose less", kMaxExplainedTiles));
  }
  inquiry.key = MakeKey("explain", WholeWorldKey(*world), inquiry.is_species, inquiry.index,
                        query.area.has_value(), box.min.x, box.min.z, box.max.x, box.max.z);
  const auto sample = [&](double metres) { return CeilToInt(metres / grid.cell_size); };
  if (query.area) {
    inquiry.area = box;
    inquiry.samples =
        Rect::Spanning(sample(box.min.x), sample(box.min.z), sample(box.max.x) - 1, sample(box.max.z) - 1);
    if (inquiry.samples.empty())
      return absl::InvalidArgumentError("the area holds no sample; make it larger");
  } else {
    inquiry.samples = {FloorToInt(box.min.x / grid.cell_size + 0.5),
                       FloorToInt(box.min.z / grid.cell_size + 0.5), 1, 1};
  }
  const TileAddress first = *grid.TileAt(box.min, 0);
  inquiry.tiles = inquiry.is_species
                      ? Rect{first.x, first.z, static_cast<int>(count.x), static_cast<int>(count.z)}
                      : inquiry.samples.Blocks(grid.cells);
  return inquiry;
}

Explanation ExplainSpeciesInTile(const Inquiry& inquiry, const TileAddress& tile, StepContext& context) {
  const World& world = *inquiry.world;
  const auto species = static_cast<uint32_t>(inquiry.index);
  const Region region = Region::OfTile(world.info.grid, tile);
  Scene scene(LayoutGround(world.ground), context);
  if (!inquiry.area) {
    Explanation one{1, 1, ExplainSpeciesAt(world.ecology, species, scene, inquiry.at, region.cell_size)};
    if (!one.rules.empty()) one.got = one.rules.back().after;
    return one;
  }
  const SpeciesChoice choice = *ChooseSpecies(world.info.species, {&world.info.species[species].name, 1});
  const auto standing = context.Need(ChosenVegetationStep(inquiry.world, tile, choice));
  if (context.stopped()) return {};
  const Point corner = region.Bounds().min;
  const auto is_inside = [&](const Instance& one) {
    return InHalfOpen(*inquiry.area, {corner.x + one.x, corner.z + one.z});
  };
  return {.got = static_cast<double>(std::ranges::count_if(standing->instances, is_inside)),
          .rules = ExplainSpeciesIn(world.ecology, species, scene, region, *inquiry.area)};
}

Explanation ExplainSurfaceInTile(const Inquiry& inquiry, const TileAddress& tile, StepContext& context) {
  const World& world = *inquiry.world;
  const int cells = world.info.grid.cells;
  const Region region{inquiry.samples.Overlap({tile.x * cells, tile.z * cells, cells, cells}), 0,
                      world.info.grid.cell_size};
  Scene scene = SceneFor(world, region, world.surfaces.masks, context);
  if (context.stopped()) return {};
  std::vector<RuleOutcome> rules = ExplainSurface(world.surfaces, inquiry.index, scene, region);
  return {static_cast<double>(region.rect.area()), rules.back().after, std::move(rules)};
}

void AddExplanation(const Explanation& part, Explanation& whole) {
  whole.asked += part.asked;
  whole.got += part.got;
  if (whole.rules.empty()) {
    whole.rules = part.rules;
    return;
  }
  for (size_t i = 0; i < part.rules.size(); ++i) {
    whole.rules[i].before += part.rules[i].before;
    whole.rules[i].after += part.rules[i].after;
  }
}

// Turns the sums over tiles into the answer.
Explanation Concluded(const Inquiry& inquiry, Explanation sum) {
  std::vector<RuleOutcome>& rules = sum.rules;
  if (!inquiry.is_species) {
    for (RuleOutcome& rule : rules) rule = {rule.rule, rule.before / sum.asked, rule.after / sum.asked};
    sum.got /= std::exchange(sum.asked, 1);
    constexpr double kSplatStep = 1.0 / 255;
    if (std::abs(rules.back().after - rules.back().before) < kSplatStep) rules.pop_back();
  } else if (inquiry.area) {
    const Species& species = inquiry.world->ecology.species[inquiry.index];
    const Box& area = *inquiry.area;
    rules.front().before = sum.asked =
        species.habitat.density * (area.max.x - area.min.x) * (area.max.z - area.min.z) / 1e4;
    if (species.cell > 0) {
      // The rules judged a lattice of places, whose share is given as a share of the cells.
      const double scale = sum.asked / rules.front().after;
      rules.erase(rules.begin());
      for (RuleOutcome& rule : rules) rule = {rule.rule, scale * rule.before, scale * rule.after};
      rules.push_back({"best spots and edits", rules.empty() ? sum.asked : rules.back().after, sum.got});
    } else if (const double scattered = rules.back().after; scattered != sum.got) {
      rules.push_back({"edits", scattered, sum.got});
    }
  }
  std::erase_if(rules, [](const RuleOutcome& one) {
    return (one.rule.starts_with("under ") || one.rule.starts_with("yields to ")) &&
           one.before - one.after < 1e-6;
  });
  return sum;
}

Step<Explanation> InquiryStep(Inquiry given) {
  const auto inquiry = std::make_shared<const Inquiry>(std::move(given));
  std::vector<Step<Explanation>> parts;
  ForEachPoint(inquiry->tiles, [&](int64_t x, int64_t z) {
    parts.push_back(
        MakeStep<Explanation>(TileStepInfo("explain_tile", *inquiry->world, {x, z}, inquiry->key, {}),
                              [inquiry, x, z](StepContext& context) {
                                return (inquiry->is_species ? ExplainSpeciesInTile : ExplainSurfaceInTile)(
                                    *inquiry, {x, z}, context);
                              }));
  });
  const auto sum = GatherStep<Explanation>("explain_sum", std::move(parts), kExplainedAtOnce, AddExplanation);
  return MakeStep<Explanation>({.key = inquiry->key, .name = "explain"},
                               [inquiry, sum](StepContext& context) {
                                 const auto made = context.Need(sum);
                                 return made == nullptr ? Explanation{} : Concluded(*inquiry, *made);
                               });
}

}  // namespace

absl::StatusOr<Step<Explanations>> ExplainStep(const WorldPtr& world,
                                               const std::vector<ExplainQuery>& queries) {
  if (queries.size() > kMaxExplainQueries) {
    return absl::InvalidArgumentError(
        fmt::format("the request has {} queries; the limit is {}", queries.size(), kMaxExplainQueries));
  }
  double tiles_left = kMaxExplainedTiles;
  std::vector<Step<Explanation>> steps;
  for (const ExplainQuery& query : queries) {
    TERRANE_ASSIGN_OR_RETURN(Inquiry inquiry, ReadInquiry(world, query, tiles_left));
    steps.push_back(InquiryStep(std::move(inquiry)));
  }
  return GatherStep<Explanations>(
      "explain", std::move(steps), 2,
      [](const Explanation& one, Explanations& all) { all.explanations.push_back(one); });
}

}  // namespace terrane
