#include "core/ecology/species.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <utility>

#include "core/ecology/competition.h"
#include "core/ecology/one_per_cell.h"
#include "core/feature/building_id.h"
#include "core/mask/mask_types.h"

namespace terrane {
namespace {

constexpr double kSquareMetresPerHectare = 1e4;
constexpr double kMaxCandidatesPerTile = 1e6;
constexpr double kMaxPairsPerTile = 2e9;
constexpr int kMaxHaloSamples = 1024;
// Discs a spacing across, packed as tightly as they go, number this many to a square spacing.
constexpr double kDensestPacking = 1.1547;
constexpr double kPromisedPacking = 0.35;

struct KindDefaults {
  std::string_view name;
  double height;
  double crown_per_height;
  double tilt;
  Color color;
};
// In the order of SpeciesKind.
constexpr KindDefaults kKinds[] = {{"building", 6, 0.7, 0, {150, 96, 72}},
                                   {"resource", 1, 0.7, 1, {176, 140, 72}},
                                   {"rock", 1.5, 0.7, 1, {134, 130, 124}},
                                   {"tree", 10, 0.2, 0, {52, 88, 48}},
                                   {"bush", 1.5, 0.6, 0.3, {84, 116, 58}}};

const KindDefaults& DefaultsOf(SpeciesKind kind) { return kKinds[static_cast<int>(kind) - 1]; }

bool IsServerOnly(const Section& section) {
  const Value* flag = section.table().Find("server_only");
  return flag != nullptr && flag->integer != 0;
}

// Readers see instance ids, from which a species' stream can be worked out. A one-way hash ends the trail
// there.
uint64_t StreamOf(uint64_t world_seed, std::string_view name) {
  return MakeKey("species", world_seed, name).Word();
}

SpeciesInfo ReadShape(Section& section) {
  SpeciesInfo info;
  info.name = section.Name({"name", "What engines call it. Renaming it changes where it stands.", kRequired});
  if (const KindDefaults* kind = section.Pick<KindDefaults>(
          {"kind", "Where two collide, the kind that is listed earlier stays, or else the taller.", "tree"},
          kKinds)) {
    info.kind = static_cast<SpeciesKind>(kind - kKinds + 1);
  }
  const KindDefaults& usual = DefaultsOf(info.kind);
  info.radius =
      section.Float({"radius", "Metres of solid trunk, which blocks navigation. 0 for none."}, 0, {0, 100});
  const std::vector<double> footprint =
      section.Numbers({"footprint", "[x, z] metres of solid box, such as a building, in place of `radius`."},
                      {1, 2}, {0.01, 200});
  info.footprint_x = footprint.empty() ? 0 : static_cast<float>(footprint.front());
  info.footprint_z = footprint.empty() ? 0 : static_cast<float>(footprint.back());
  info.height =
      section.Float({"height", "Metres tall.", "suits the kind: 10 for a tree"}, usual.height, {0.01, 1000});
  info.crown = section.Float(
      {"crown",
       "Its radius, seen from above. A tree's crown shades out plants that are at most half as tall.",
       "suits the height"},
      std::min(usual.crown_per_height * info.height, 20.0), {0, 100});
  info.variants = section.Integer({"variants", "How many models it has."}, 1, {1, 65536});
  info.server_only = section.Flag(
      {"server_only",
       "Hides it from clients with only read rights, as for ore. It then yields to every other species."},
      false);
  if (info.server_only && info.solid()) {
    section.Error(
        "server_only",
        "a navmesh would give away a solid species; take out `radius` and `footprint`, or `server_only`");
  }
  return info;
}

std::optional<Company> ReadCompany(Section& owner, std::vector<TableGroup>& groups) {
  Section section = owner.Table({"near", "Another species whose company it prefers.", "none"});
  const std::string name =
      section.Name({"species", "Its name.", owner.Has("near") || owner.describing() ? kRequired : ""});
  const Company company{
      .within = section.Float({"within", "Metres from one of them."}, 10, {0.01, 100}),
      .strength = section.Float({"strength", "The share that is left out where none of those is so near."}, 1,
                                kShare)};
  owner.Mix(section.Finish());
  if (name.empty()) return std::nullopt;
  const auto other = std::ranges::find(groups, name, &TableGroup::name);
  if (other == groups.end()) {
    section.Error("species", NoneNamed("species", name, groups, &TableGroup::name));
    return std::nullopt;
  }
  if (std::ranges::any_of(other->members, [](const auto& member) { return member.table.Has("near"); })) {
    section.Refuse("species", "one that has no `near` of its own");
    return std::nullopt;
  }
  if (IsServerOnly(other->table()) && !IsServerOnly(owner)) {
    section.Refuse("species", "one that is not server-only, since its company would give it away");
    return std::nullopt;
  }
  return Company{static_cast<size_t>(other - groups.begin()), company.within, company.strength};
}

void WarnOfCrowding(const Section& section, double density, double spacing) {
  const double promised = kPromisedPacking * kDensestPacking * kSquareMetresPerHectare / (spacing * spacing);
  if (density <= promised) return;
  section.Warn(
      "density",
      fmt::format("found {}, but a spacing of {} m is sure to hold only {:.4g}, and never over {:.4g}",
                  density, spacing, promised, SpacedPoints::MaxDensity(spacing) * kSquareMetresPerHectare));
}

// 0 if the species is scattered by density.
double ReadCell(TableGroup& group, const GridSpec& grid) {
  Section& section = group.table();
  constexpr double kLargestCell = 1e6;
  const std::optional<double> cell = section.OptionalNumber(
      {"one_per_cell", "In place of `density`: one on the best spot of each square of this many metres.",
       "by density"},
      {0.01, kLargestCell});
  if (!cell) return 0;
  const double least = grid.cell_size * std::max(8, grid.cells / 8);
  if (*cell < least) section.Refuse("one_per_cell", fmt::format("at least {} m on this grid", least));
  if (section.Has("near"))
    section.Error("near", "a species with `one_per_cell` cannot have `near`; take one out");
  for (const TableGroup::Member& member : group.members) {
    if (!member.biome && member.table.Has("density"))
      member.table.Warn("density", "`one_per_cell` decides how many there are, so this has no effect");
  }
  return std::max(*cell, least);
}

// With the key `inside`, it takes the species off the open ground.
void ReadInsideHome(Section& section, Scope& scope, Species& species) {
  constexpr std::string_view kFaces[] = {"floor", "wall", "ceiling"};
  const std::optional<size_t> face =
      section.OptionalChoice({"inside", "It lives only in caves and tunnels, on this part of them.",
                              "on their floors if `where` has `depth` or `mouth_distance`"},
                             kFaces);
  InsideFields& inside = scope.recipe().inside;
  Habitat& habitat = species.habitat;
  const auto asks = [&](const Liking& liking) { return inside.Of(liking.field).asks; };
  if (!face && std::ranges::none_of(habitat.likings, asks)) return;

  inside.Note(SlopeField(scope.cell_size()), SpotQuantity(&RockSpot::slope));
  species.inside = {.face = static_cast<InsideHome::Face>(face.value_or(0)),
                    .cell_size = scope.cell_size(),
                    .in_water = std::ranges::count(habitat.ban_names, "water") == 0};
  for (const Liking& liking : habitat.likings)
    species.inside->likings.emplace_back(liking, inside.Of(liking.field));
  for (const std::string_view key : {"one_per_cell", "near"}) {
    if (section.Has(key))
      section.Error(key, "a species that lives inside cannot have it; use `density` and `spacing`");
  }
  if (const double most = InsideHome::kWidestSpacing * scope.cell_size();
      species.spacing > std::max(most, 2.0))
    section.Refuse("spacing", fmt::format("up to {:g} m for a species that lives inside", most));
  if (face) habitat.likings.insert(habitat.likings.begin(), {.field = ConstantField(0), .name = "inside"});
}

// Not by way of a surface, whose weight reads the rules of all the others.
bool ReadsSettlements(const Field& field, std::set<const Field*>& seen) {
  if (!seen.insert(&field).second) return false;
  return field.reads == "settlement" || std::ranges::any_of(field.inputs, [&](const FieldPtr& input) {
           return input->stage < Stage::kSurface && ReadsSettlements(*input, seen);
         });
}

// What settlements build with is not scattered unless it says how thickly. What is wild keeps out of them.
void ReadSettledHome(TableGroup& group, const SettlementFields& settlements, Species& species) {
  Section& section = group.table();
  std::vector<Liking>& likings = species.habitat.likings;
  std::set<const Field*> seen;
  const bool belongs = section.Flag(
      {"in_settlements", "Lets it stand in their clearings.", "true if `where` has the mask `settlement`"},
      !likings.empty() && likings.back().name == "where" && ReadsSettlements(*likings.back().field, seen));
  if (!settlements.part) return;
  if (const auto builder = settlements.builders.find(group.name); builder != settlements.builders.end()) {
    species.built = builder->second;
    const auto is_wild = [](const TableGroup::Member& one) { return one.biome || one.table.Has("density"); };
    if (species.cell == 0 && std::ranges::none_of(group.members, is_wild))
      likings.insert(likings.begin(), {.field = ConstantField(0), .name = "built"});
  }
  if (!belongs && !species.inside)
    likings.push_back({.field = Not(settlements.part(SettlementPart::kClearing, "")), .name = "settlement"});
  section.Mix(belongs, likings.size());
}

Species ReadSpecies(TableGroup& group, const SpeciesInfo& info, const Biomes& biomes, Scope& scope) {
  Habitat habitat =
      ReadHabitat(group, {{"density", "How many stand on a hectare that suits it fully."}, 50, {1e-6, 1e5}},
                  biomes, scope);
  Section& section = group.table();
  section.Mix(scope.seed(), habitat.digest, habitat.density);
  const double cell = ReadCell(group, scope.recipe().grid);
  if (cell > 0) habitat.density = kSquareMetresPerHectare / (cell * cell);
  const double spacing = section.Number({"spacing", "The least metres between two."}, 2, {0, 1e5});
  if (cell == 0) WarnOfCrowding(section, habitat.density, spacing);
  const SpacedPoints sites(scope.seed(), habitat.density / kSquareMetresPerHectare, spacing,
                           scope.recipe().generator->passes.steady_species);
  const std::vector<double> scales =
      section.Numbers({"scale", "[least, most] size.", "[0.8, 1.2]"}, {1, 2}, {0.01, 100});
  const bool building = info.kind == SpeciesKind::kBuilding;
  Species species{
      .habitat = std::move(habitat),
      .sites = sites,
      .spacing = static_cast<float>(spacing),
      .least_scale = static_cast<float>(scales.empty() ? 0.8 : std::ranges::min(scales)),
      .most_scale = static_cast<float>(scales.empty() ? 1.2 : std::ranges::max(scales)),
      .tilt = section.Float({"tilt", "From 0, upright, to 1, along the ground's normal.", "suits the kind"},
                            DefaultsOf(info.kind).tilt, kShare),
      .body = info.body(),
      .clearance =
          section.Float({"clearance", "Metres beyond its solid part that it keeps free of lesser species.",
                         "3 for a building, or 0"},
                        building ? 3 : 0, {0, 100}),
      .shade_tolerance =
          section.Float({"shade_tolerance", "The share that lives under the crown of a tree twice as tall."},
                        0.25, kShare)};
  const std::optional<double> relief =
      section.OptionalNumber({"max_relief", "The most metres that the ground under its solid part may vary.",
                              "1.5 for a building, or any"},
                             {0, 1000});
  if (relief || building) species.max_relief = static_cast<float>(relief.value_or(1.5));
  species.cell = cell;
  species.seed = scope.seed();
  ReadInsideHome(section, scope, species);
  ReadSettledHome(group, scope.recipe().settlements, species);
  if (const double least = 2 * (CellBorder(species) + scope.cell_size()); cell > 0 && cell < least)
    section.Refuse("one_per_cell",
                   fmt::format("at least {} m, for its `spacing` and its size", std::ceil(least)));
  return species;
}

void ReadColors(Section& section, SpeciesInfo& info, Species& species) {
  info.color = section.ReadColor({"color", "In summer.", "suits the kind"}, DefaultsOf(info.kind).color);
  info.tint =
      section.ReadColor({"tint", "Each instance's colour lies between `color` and this.", "a little paler"},
                        MixColors(info.color, {200, 200, 130}, 0.15f));
  species.colors = SeasonColors::Read(section, info.color, info.kind >= SpeciesKind::kTree);
}

// Each candidate is compared with all those in a square around it, as wide as its sway or its company.
void RefuseTooManyPairs(std::vector<TableGroup>& groups, const Ecology& ecology, double tile_size) {
  double density = 0;
  for (const Species& species : ecology.species) density += species.sites.candidate_density();
  double pairs = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    const Species& species = ecology.species[i];
    const double side = tile_size + 2 * species.margin;
    const double searched =
        4 * (Square(species.sway) + (species.company ? Square(species.company->within) : 0));
    pairs += species.sites.candidate_density() * side * side * density * searched;
    if (pairs <= kMaxPairsPerTile) continue;
    return groups[i].table().Error(
        "", fmt::format("with {} a tile could hold {:.0f} pairs of neighbours; allowed: {:.0f}. Lower the "
                        "densities, or its `clearance`, `crown` or `near.within`",
                        Quoted(groups[i].name), pairs, kMaxPairsPerTile));
  }
}

}  // namespace

std::vector<TableGroup> GroupSpecies(Section& root, BiomeTables& tables) {
  std::vector<TableGroup> groups =
      tables.Group(root, {"species", "What stands on the ground."}, kMaxSpecies, {"density"});
  // So that a species has one index for every caller.
  std::stable_partition(groups.begin(), groups.end(),
                        [](TableGroup& group) { return !IsServerOnly(group.table()); });
  return groups;
}

Ecology ReadEcology(std::vector<TableGroup>& groups, const Biomes& biomes, RecipeContext& recipe) {
  Ecology ecology{.buildings = recipe.settlements.buildings};
  KeyBuilder digest;
  KeyBuilder shown_digest;
  for (TableGroup& group : groups) {
    Section& section = group.table();
    SpeciesInfo& info = ecology.info.emplace_back(ReadShape(section));
    Scope scope(recipe, StreamOf(recipe.seed, info.name));
    const std::vector<std::string> unread = recipe.masks.Unread();
    Species& species = ecology.species.emplace_back(ReadSpecies(group, info, biomes, scope));
    if (info.server_only)
      std::ranges::set_difference(unread, recipe.masks.Unread(), std::back_inserter(ecology.hidden_masks));
    species.company = ReadCompany(section, groups);
    digest.Add(section.Digest());
    if (!info.server_only) shown_digest.Add(section.Digest());
    ReadColors(section, info, species);
    section.Finish();
    species.habitat.ListFields(recipe.grid.cell_size, ecology.fields);
  }
  ecology.digest = digest.Finish();
  ecology.shown_digest = shown_digest.Finish();
  PlanCompetition(ecology);

  double candidates = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    const Species& species = ecology.species[i];
    const double reach = species.margin + species.body * species.most_scale;
    const double side = recipe.grid.TileSize(0) + 2 * species.margin;
    candidates += species.sites.candidate_density() * side * side;
    if (reach > kMaxHaloSamples * recipe.grid.cell_size) {
      groups[i].table().Error(
          "", fmt::format("its size, clearance and company reach {:.0f} m beyond a tile; allowed: {} cells",
                          reach, kMaxHaloSamples));
      return ecology;
    }
    if (candidates > kMaxCandidatesPerTile) {
      groups[i].table().Error(
          "density",
          fmt::format("with {} a tile {:.0f} m wide could hold {:.0f} instances; allowed: {:.0f}. Lower the "
                      "densities, or `cells` or `cell_size` in [grid]",
                      Quoted(groups[i].name), recipe.grid.TileSize(0), candidates, kMaxCandidatesPerTile));
      return ecology;
    }
    ecology.halo = std::max(ecology.halo, static_cast<int>(CeilToInt(reach / recipe.grid.cell_size)) + 1);
  }
  RefuseTooManyPairs(groups, ecology, recipe.grid.TileSize(0));
  if (std::ranges::any_of(ecology.species, [](const Species& species) { return species.cell > 0; }))
    ecology.copy = std::make_shared<const Ecology>(ecology);
  return ecology;
}

bool MayHaveScattered(const Species& species, uint64_t id, const Box& box) {
  if (species.built && MayBeBuiltIn(*species.built, id, box)) return true;
  bool found = false;
  if (species.inside) {
    ForEachPoint(Region{{}, 0, species.inside->cell_size}.Covering(box, 0).rect, [&](int64_t x, int64_t z) {
      found = found || (IdInside(species.seed, x, z, 0) ^ id) >> 32 == 0;
    });
  }
  if (species.cell > 0) {
    ForEachPoint(CellsTouching(species, box),
                 [&](int64_t x, int64_t z) { found = found || IdInCell(species, x, z) == id; });
    return found;
  }
  ForEachPoint(species.sites.CellsIn(box), [&](int64_t x, int64_t z) {
    const auto candidate = species.sites.CandidateIn(x, z);
    found = found || (candidate && candidate->hash == id && box.Touches({candidate->at, candidate->at}));
  });
  return found;
}

}  // namespace terrane
