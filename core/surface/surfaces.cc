#include "core/surface/surfaces.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "core/base/random.h"
#include "core/field/sample_maps.h"
#include "core/mask/mask_reader.h"
#include "core/noise/noise.h"

namespace terrane {
namespace {

struct NamedColor {
  std::string_view word;
  Color color;
};

// A recipe that gives no colours still makes a readable map.
Color ColorFor(std::string_view name) {
  constexpr NamedColor kColors[] = {
      {"grass", {116, 148, 78}},  {"forest", {74, 108, 62}},  {"rock", {140, 134, 126}},
      {"cliff", {122, 114, 106}}, {"scree", {158, 150, 138}}, {"gravel", {158, 150, 138}},
      {"sand", {216, 200, 152}},  {"beach", {216, 200, 152}}, {"snow", {240, 243, 247}},
      {"dirt", {134, 108, 80}},   {"soil", {134, 108, 80}},   {"mud", {104, 90, 68}},
      {"road", {150, 136, 116}},  {"ground", {128, 146, 96}}};
  for (const NamedColor& known : kColors) {
    if (name.find(known.word) != std::string_view::npos) return known.color;
  }
  const uint64_t dice = SubSeed(0, name);
  const auto channel = [dice](int draw) { return static_cast<uint8_t>(90 + 100 * UnitDraw(dice, draw)); };
  return {channel(0), channel(1), channel(2)};
}

// The part of `under` that the coats give to one surface.
FieldPtr ShareIn(const std::vector<Coat>& coats, size_t surface, FieldPtr under) {
  const auto own = std::ranges::find(coats, surface, &Coat::surface);
  if (own == coats.end()) return nullptr;
  std::vector<FieldPtr> factors{std::move(under), own->mask};
  for (auto later = own + 1; later != coats.end(); ++later) factors.push_back(Not(later->mask));
  return AllOf(std::move(factors));
}

FieldPtr Uncovered(const std::vector<Coat>& coats, FieldPtr under) {
  std::vector<FieldPtr> factors{std::move(under)};
  for (const Coat& coat : coats) factors.push_back(Not(coat.mask));
  return AllOf(std::move(factors));
}

FieldPtr Overpainted(const FieldPtr& weight, size_t surface) {
  const auto evaluate = [weight, surface](Scene& scene, const Region& region) -> Values {
    const Overpaint& paint = scene.OverpaintOver(region);
    if (paint.showing.empty()) return scene.Read(*weight, region);
    Grid<float> values = scene.Evaluate(*weight, region);
    paint.Apply(surface, values);
    return values;
  };
  return MakeField({.digest = MakeKey("overpainted", surface),
                    .inputs = {weight},
                    .evaluate = evaluate,
                    .edits = {.paint = true},
                    .cost = 0});
}

// What painting gives one surface, as a field that other masks can read without painting them all.
FieldPtr WeightField(const Surfaces& surfaces, size_t index, double cell_size) {
  // While the surfaces are still being read, this serves only to report that it is too early.
  const FieldPtr whole = ConstantField(1, Stage::kSurface, "surface");
  std::vector<FieldPtr> from_biomes;
  std::vector<FieldPtr> biome_weights;
  for (const BiomeCoats& biome : surfaces.biomes) {
    biome_weights.push_back(biome.weight);
    if (FieldPtr share = ShareIn(biome.coats, index, biome.weight)) from_biomes.push_back(std::move(share));
    if (index == 0) from_biomes.push_back(Uncovered(biome.coats, biome.weight));
  }
  if (index == 0) from_biomes.push_back(Not(SumOf(std::move(biome_weights))));
  std::vector<FieldPtr> parts{Uncovered(surfaces.coats, AllOf({SumOf(std::move(from_biomes)), whole}))};
  if (FieldPtr share = ShareIn(surfaces.coats, index, whole)) parts.push_back(std::move(share));
  return Overpainted(Blurred(SumOf(std::move(parts)), surfaces.blur, cell_size), index);
}

// Pushes the middle of each fade one way or the other, and leaves 0 and 1 where they are.
FieldPtr BrokenUp(const FieldPtr& mask, float amount, double size, uint64_t seed) {
  const NoiseSpec spec{.seed = seed, .wavelength = size, .octaves = 4, .persistence = 0.7};
  const FieldPtr noise =
      MakeField({.digest = MakeKey("breakup_noise", seed, size),
                 .evaluate = [spec](Scene&, const Region& region) { return FillNoise(spec, region); },
                 .cost = NoiseCost(spec),
                 .shared = true});
  const auto evaluate = [=](Scene& scene, const Region& region) {
    Values soft = scene.Read(*mask, region);
    if (soft.Is(0) || soft.Is(1)) return soft;
    Grid<float> values = std::move(soft).Over(region.rect);
    CombineWith(values, *scene.Look(*noise, region), [amount](float share, float push) {
      return Saturate(share + amount * share * (1 - share) * (10 * push + 2 * share - 1));
    });
    return Values::Settled(std::move(values));
  };
  return MakeField(
      {.digest = MakeKey("breakup", amount), .inputs = {mask, noise}, .evaluate = evaluate, .cost = 2});
}

// It has no mask if the table has no `where`.
Coat ReadCoat(Section& section, size_t surface, const std::string& name, RecipeContext& recipe) {
  Coat coat{surface};
  Scope scope(recipe, SubSeed(SubSeed(recipe.seed, "surface"), name));
  const FieldPtr mask =
      ReadMask(section, {"where", "How fully it paints over the surfaces before it.", "everywhere"}, scope,
               Stage::kClimate, coat.factors);
  const float breakup =
      section.Float({"breakup", "How far noise breaks the soft edges of `where` into patches."}, 0, kShare);
  const double size = section.Number({"breakup_size", "Metres across the largest patches."}, 24, kLengths);
  if (!mask) return coat;
  coat.inside = recipe.inside.Of(mask);
  coat.broken_up = breakup > 0;
  coat.mask = Shared(coat.broken_up ? BrokenUp(mask, breakup, size, SubSeed(recipe.seed, "breakup")) : mask);
  return coat;
}

SurfaceInfo ReadMaterial(Section& section) {
  SurfaceInfo info{.name = section.Name({"name", "What masks and engines call it.", kRequired})};
  info.color = section.ReadColor({"color", "On maps and meshes.", "suits the name"}, ColorFor(info.name));
  info.texture = section.Text({"texture", "The name of its colour texture in your engine.", "none"});
  info.normal_texture = section.Text({"normal_texture", "The name of its normal map.", "none"});
  info.tiling = section.Float({"tiling", "Metres that one copy of a texture covers."}, info.tiling, kLengths);
  info.roughness = section.Float({"roughness", "From 0, a mirror, to 1."}, 0.9, kShare);
  info.metallic = section.Float({"metallic", "From 0 to 1, bare metal."}, 0, kShare);
  section.Finish();
  return info;
}

void AddCoats(const std::vector<Coat>& coats, KeyBuilder& digest, std::vector<FieldPtr>& masks) {
  digest.Add(coats.size());
  for (const Coat& coat : coats) {
    digest.Add(coat.surface).Add(coat.mask->digest);
    masks.push_back(coat.mask);
  }
}

void Summarise(Surfaces& surfaces, double cell_size) {
  KeyBuilder digest;
  digest.Add(surfaces.info.size()).Add(surfaces.blur);
  AddCoats(surfaces.coats, digest, surfaces.masks);
  for (const BiomeCoats& biome : surfaces.biomes) {
    digest.Add(biome.weight->digest);
    surfaces.masks.push_back(biome.weight);
    AddCoats(biome.coats, digest, surfaces.masks);
  }
  for (FieldPtr& mask : surfaces.masks) mask = Blurred(mask, surfaces.blur, cell_size);
  surfaces.digest = digest.Finish();
}

constexpr std::string_view kPlainSurface = "ground";

bool PaintsRoads(const Value& table) {
  const Value* where = table.Find("where");
  const Value* road = where != nullptr && where->is_table() ? where->Find("road") : nullptr;
  return road != nullptr && (road->kind != Value::Kind::kFlag || road->integer != 0);
}

void AddStockSurfaces(Section& root, std::span<const Value> stock, size_t most,
                      std::vector<TableGroup>& groups) {
  size_t order = SIZE_MAX / 2;
  const bool has_roads = std::ranges::any_of(
      groups, [](const TableGroup& group) { return PaintsRoads(group.members.front().table.table()); });
  for (const Value& table : stock) {
    if (has_roads && PaintsRoads(table)) continue;
    const std::string& name = table.Find("name")->text;
    const auto own = std::ranges::find(groups, name, &TableGroup::name);
    if (own == groups.end()) {
      if (groups.size() < most)
        groups.push_back({name, {{root.Child(table, "surface"), std::nullopt, order++}}});
    } else if (own != groups.begin() && !own->in_biomes() && !own->members.front().table.Has("where")) {
      own->members.front().table = root.Child(table, "surface");
    }
  }
}

}  // namespace

std::vector<TableGroup> NameSurfaces(Section& root, BiomeTables& tables, std::span<const Value> stock,
                                     Surfaces& surfaces, RecipeContext& recipe) {
  std::vector<TableGroup> groups = tables.Group(root, {"surface", "What covers the ground."}, kMaxSurfaces,
                                                {"where", "breakup", "breakup_size"});
  // The recipe's first surface lies under the biomes', unless it has a rule. Failing that, a plain one does
  // where no biome may reach.
  const auto own = std::ranges::find_if_not(groups, &TableGroup::in_biomes);
  const bool has_base =
      own != groups.end() && (own == groups.begin() || !own->members.front().table.Has("where"));
  if (has_base) std::rotate(groups.begin(), own, own + 1);
  if (groups.empty() || (!has_base && tables.biomes().front().Has("where") && groups.size() < kMaxSurfaces &&
                         std::ranges::count(groups, kPlainSurface, &TableGroup::name) == 0)) {
    surfaces.info.push_back({std::string(kPlainSurface), ColorFor(kPlainSurface)});
  }
  AddStockSurfaces(root, stock, kMaxSurfaces - surfaces.info.size(), groups);
  for (size_t i = 0; i < groups.size(); ++i) {
    recipe.surfaces.Define(groups[i].table(), groups[i].name,
                           [&surfaces, index = i + surfaces.info.size(), cell_size = recipe.grid.cell_size] {
                             return WeightField(surfaces, index, cell_size);
                           });
  }
  return groups;
}

void ReadSurfaces(Section& root, std::vector<TableGroup>& groups, const Biomes& biomes, RecipeContext& recipe,
                  Surfaces& surfaces) {
  Section texturing = root.Table({"texturing", "What applies to all surfaces."});
  surfaces.blur =
      texturing.Number({"blur", "Blurs the finished weights over this radius in metres."}, 0, {0, 1000});
  texturing.Finish();

  std::map<size_t, std::pair<std::optional<size_t>, Coat>> in_order;
  for (TableGroup& group : groups) {
    const size_t index = surfaces.info.size();
    for (TableGroup::Member& member : group.members) {
      Coat coat = ReadCoat(member.table, index, group.name, recipe);
      if (index == 0 && !group.in_biomes()) {
        if (coat.mask) {
          member.table.Warn(
              "where", "the first surface lies under all the others, so it also shows where no rule holds");
        }
      } else if (coat.mask || member.biome ||
                 !group.in_biomes()) {  // Otherwise it only changes the material.
        if (!coat.mask) coat.mask = ConstantField(1);
        in_order[member.order] = {member.biome, std::move(coat)};
      }
    }
    surfaces.info.push_back(ReadMaterial(group.table()));
  }
  for (const FieldPtr& weight : biomes.weights) surfaces.biomes.push_back({weight});
  for (const auto& [order, placed] : in_order)
    (placed.first ? surfaces.biomes[*placed.first].coats : surfaces.coats).push_back(placed.second);
  Summarise(surfaces, recipe.grid.cell_size);
}

}  // namespace terrane
