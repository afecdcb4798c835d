#include "core/settlement/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/mask/mask_reader.h"
#include "core/settlement/geometry.h"
#include "core/settlement/templates.h"

namespace terrane::settle {
namespace {

constexpr size_t kMaxSettlementTables = 256;
constexpr double kMostBuildings = 400;
constexpr double kWidestSettlement = 600;  // Radius.
constexpr double kCoarsestCell = 4;
// With [roads], `reach` may be this many of the least `spacing`, which bounds the work of one district.
constexpr double kMostSpacingsInReach = 12;

constexpr std::string_view kRoleNames[] = {"center", "civic", "home", "farm"};
constexpr std::string_view kTraitNames[] = {"water", "ford", "bay", "pass", "hilltop", "hillside"};
constexpr std::string_view kByTemplate = "the template's";

// A building's size decides the ground under it, which is made before the species are read. Faults in these
// keys are reported then.
std::vector<double> Peek(const Section& species, std::string_view key, Limits limits) {
  std::vector<double> numbers;
  const Value* value = species.table().Find(key);
  if (value == nullptr) return numbers;
  for (const Value& item : value->is_list() ? std::span(value->items) : std::span(value, 1)) {
    if (item.is_number() && item.number >= limits.min && item.number <= limits.max)
      numbers.push_back(item.number);
  }
  return numbers;
}

bool IsHidden(TableGroup& species) {
  const Value* flag = species.table().table().Find("server_only");
  return flag != nullptr && flag->integer != 0;
}

// Finds species by name, among the recipe's and then the stock.
class Builders {
 public:
  Builders(Section& root, std::vector<TableGroup>& species, std::deque<Value>& merged, uint64_t seed)
      : root_(root), species_(species), merged_(merged), seed_(seed) {}

  std::optional<BuildingRules> Find(const Section& section, std::string_view key, const std::string& name) {
    auto found = std::ranges::find(species_, name, &TableGroup::name);
    const std::vector<Value>& stock = StockSpecies().items;
    const auto table =
        std::ranges::find(stock, name, [](const Value& one) { return one.Find("name")->text; });
    if (found != species_.end() && table != stock.end()) Complete(*found, *table);
    if (found == species_.end()) {
      if (table == stock.end()) {
        std::vector<std::string> known;
        for (const TableGroup& group : species_) known.push_back(group.name);
        for (const Value& one : stock) known.push_back(one.Find("name")->text);
        section.Error(key, NoneNamed("species", name, known));
        return std::nullopt;
      }
      // Server-only species come last, so no index that has been given out moves.
      found = species_.insert(std::ranges::find_if(species_, IsHidden),
                              {name, {{root_.Child(*table, "species")}}});
    }
    if (IsHidden(*found)) {
      section.Error(key, fmt::format("{} is server-only, and its plot would give it away", Quoted(name)));
      return std::nullopt;
    }
    const std::vector<double> box = Peek(found->table(), "footprint", {0.01, 200});
    const std::vector<double> trunk = Peek(found->table(), "radius", {0, 100});
    std::vector<double> scales = Peek(found->table(), "scale", {0.01, 100});
    if (scales.empty()) scales = {0.8, 1.2};
    const double across = std::max(trunk.empty() ? 0 : 2 * trunk.front(), 1.0);
    return BuildingRules{.name = name,
                         .species = static_cast<uint32_t>(found - species_.begin()),
                         .seed = MakeKey("built", seed_, name).Word(),
                         .footprint = box.empty() ? Point{across, across} : Point{box.front(), box.back()},
                         .least_scale = static_cast<float>(std::ranges::min(scales)),
                         .most_scale = static_cast<float>(std::ranges::max(scales))};
  }

 private:
  // The recipe's table of a stock species gets the keys that it lacks, unless it is another kind of thing.
  void Complete(TableGroup& own, const Value& stock) {
    const Value* kind = own.table().table().Find("kind");
    if (!own.merged || (kind != nullptr && kind->text != "building") || !completed_.insert(own.name).second)
      return;
    Value& table = merged_.emplace_back(own.table().table());
    for (const Value& item : stock.items) {
      if (table.Find(item.key) == nullptr && !(item.key == "footprint" && table.Find("radius") != nullptr))
        table.items.insert(std::ranges::lower_bound(table.items, item.key, {}, &Value::key), item);
    }
    own.merged = Section(table, own.merged->path(), root_.diagnostics());
    own.merged->Raw({"density"}, "");
  }

  Section& root_;
  std::vector<TableGroup>& species_;
  std::deque<Value>& merged_;
  std::set<std::string> completed_;
  uint64_t seed_;
};

std::optional<Count> ReadCount(Section& section, const Param& param) {
  const std::vector<double> ends = section.Numbers(param, {1, 2}, {0, kMostBuildings});
  if (ends.empty()) return std::nullopt;
  if (ends.front() > ends.back() ||
      std::ranges::any_of(ends, [](double end) { return end != std::floor(end); }))
    section.Refuse(param.key, "a whole number, or [least, most]");
  return Count{static_cast<int>(std::ranges::min(ends)), static_cast<int>(std::ranges::max(ends))};
}

std::vector<BuildingRules> ReadBuildings(Section& section, const Template& usual, Builders& builders) {
  constexpr size_t kMostKinds = 32;
  std::vector<BuildingRules> buildings;
  const auto add = [&](std::optional<BuildingRules> found, Role role, std::optional<Count> count) {
    if (!found) return;
    found->role = role;
    found->count = count || role == Role::kHome ? count : Count{1, 1};
    section.Mix(static_cast<int>(role), found->name, found->species, found->footprint.x, found->footprint.z,
                found->least_scale, found->most_scale);
    buildings.push_back(*std::move(found));
  };
  std::set<Role> given;
  for (Section& table : section.Tables(
           {"building", "What stands in it. These replace the template's buildings of the same role."},
           kMostKinds)) {
    const std::string name =
        table.Name({"species", "The name of a species, or of a built-in one such as `house`.", kRequired});
    const Role role = table.Choice(
        {"role", "It stands on the square, faces the square, lines the streets, or keeps to the edge."},
        Role::kHome, kRoleNames);
    const std::optional<Count> count =
        ReadCount(table, {"count", "[least, most], from the smallest settlement to the largest.",
                          "1, or for a home a share of `size`"});
    section.Mix(table.Finish());
    given.insert(role);
    if (!name.empty() && !(count && count->most == 0))
      add(builders.Find(table, "species", name), role, count);
  }
  for (const Template::Building& one : usual.buildings) {
    if (!given.contains(one.role) && !section.describing())
      add(builders.Find(section, "template", std::string(one.species)), one.role, one.count);
  }
  std::ranges::stable_sort(buildings, {}, &BuildingRules::role);
  return buildings;
}

std::vector<Trait> ReadTraits(Section& section, const Template& usual) {
  std::vector<Trait> traits;
  for (const std::string& word : section.Words(
           {"prefers", "Any of `water`, `ford`, `bay`, `pass`, `hilltop` and `hillside`.", kByTemplate})) {
    const auto* known = std::ranges::find(kTraitNames, word);
    if (known == std::end(kTraitNames)) {
      section.Error("prefers", fmt::format("found {}; {}", Quoted(word), Suggest(word, kTraitNames)));
    } else {
      traits.push_back(static_cast<Trait>(known - kTraitNames));
    }
  }
  return section.Has("prefers") ? traits : usual.prefers;
}

void ReadSiting(Section& section, const Template& usual, Scope& scope, SettlementRules& rules) {
  const Point at = section.Position(
      {"at", "[x, z] in metres: one settlement, here, whatever the ground.", "wherever suits"});
  if (section.Has("at")) rules.at = at;
  if (!scope.recipe().grid.TileAt(at, 0).ok()) section.Refuse("at", "a place within the world");
  rules.spacing =
      section.Number({"spacing", "The least metres between two.", kByTemplate}, usual.spacing, {200, 1e5});
  rules.max_grade = static_cast<float>(TanDegrees(
      section.Number({"max_slope", "The steepest ground that it is founded on, in degrees.", kByTemplate},
                     usual.max_slope, {1, 25})));
  rules.prefers = ReadTraits(section, usual);
  rules.where = ReadMask(section, {"where", "Where one may be, and how likely it is.", "anywhere"}, scope,
                         Stage::kClimate);
  for (const std::vector<double>& row : section.Rows(
           {"forbid", "[[x, z], ...]: takes away the one whose centre is within 100 m of each place."},
           {0, 4096}, {2, 2}, kCoordinates))
    rules.forbidden.push_back({row[0], row[1]});
  for (const std::string_view key : {"spacing", "max_slope", "prefers", "where", "forbid"}) {
    if (rules.at && section.Has(key)) section.Warn(key, "`at` decides where it is, so this has no effect");
  }
}

SettlementRules ReadSettlement(Section& section, RecipeContext& recipe, Builders& builders) {
  constexpr std::string_view kRoads[] = {"none", "track", "main"};
  constexpr RoadKind kRoadKinds[] = {RoadKind::kNone, RoadKind::kTrack, RoadKind::kMain};
  SettlementRules rules{
      .name =
          section.Name({"name", "What masks and games call this kind. Renaming it moves them.", kRequired})};
  const std::span<const Template> templates = Templates();
  const Template* chosen = section.Pick(
      {"template", "Gives the other keys their defaults.", "its `name` if that is one, or village"},
      templates);
  const auto named = std::ranges::find(templates, rules.name, &Template::name);
  const Template& usual = chosen != nullptr ? *chosen : named != templates.end() ? *named : templates.front();
  // Readers see the ids of features, so a one-way hash parts them from the seed.
  rules.seed = MakeKey("settlement", recipe.seed, rules.name).Word();
  rules.ending = usual.ending;
  rules.names = section.Words({"called", "Its name, or a list to pick from.", "made up"});
  Scope scope(recipe, rules.seed);
  ReadSiting(section, usual, scope, rules);
  const std::optional<size_t> road =
      section.OptionalChoice({"road", "What `[roads]` joins it with.", kByTemplate}, kRoads);
  rules.road = road ? kRoadKinds[*road] : usual.road;
  rules.size = ReadCount(section, {"size", "[least, most] homes.", kByTemplate}).value_or(usual.size);
  rules.streets = section.Integer(
      {"streets", "How many leave its centre. With 0 its buildings stand in rings.", kByTemplate},
      usual.streets, {0, 6});
  rules.square = section.Number({"square", "The radius of its open centre, in metres.", kByTemplate},
                                usual.square, {0, 50});
  rules.gap =
      section.Number({"gap", "Metres between neighbours at its centre.", kByTemplate}, usual.gap, {0, 50});
  rules.fields =
      section.Float({"fields", "How many it has for each home.", kByTemplate}, usual.fields, {0, 10});
  rules.buildings = ReadBuildings(section, usual, builders);

  const double radius = rules.MostRadius();
  if (radius > kWidestSettlement) {
    section.Error(
        "size", fmt::format("so many buildings of this size need a radius of {:.0f} m; allowed: {} m", radius,
                            kWidestSettlement));
  } else if (const double least = std::ceil(2 * radius + 200); !rules.at && rules.spacing < least) {
    section.Refuse("spacing", fmt::format("at least {} m for settlements of this size", least));
  }
  return rules;
}

RoadRules ReadRoads(Section& section, double usual_reach, double cell_size) {
  const auto width = [&](std::string_view key, std::string_view doc, double usual) {
    return Max(section.Float({key, doc}, usual, {1, 12}), static_cast<float>(1.5 * cell_size));
  };
  return {.max_grade = static_cast<float>(TanDegrees(
              section.Number({"max_slope", "The steepest that a road climbs, in degrees."}, 8, {2, 25}))),
          .reach = section.Number({"reach", "The most metres between two settlements that it joins.",
                                   "three times the least `spacing` of those with main roads"},
                                  usual_reach, {200, 20000}),
          .main_width = width("width", "Of a main road, in metres. No road is under 1.5 cells wide.", 6),
          .track_width = width("track_width", "Of a track.", 4),
          .street_width = width("street_width", "Of a street.", 4),
          .longest_bridge = section.Float(
              {"longest_bridge", "The most metres of open water that a road crosses."}, 250, {0, 2000}),
          .tunnels =
              section.Flag({"tunnels", "Lets a road go through a hill, where that is much cheaper."}, true)};
}

// Where main roads go on without end, tracks branch off them. Otherwise tracks make the network.
double ChooseHubs(std::vector<SettlementRules>& tables) {
  constexpr double kLoneSpacing = 2000;
  const bool has_main = std::ranges::any_of(
      tables, [](const SettlementRules& table) { return table.road == RoadKind::kMain && !table.at; });
  double least = kInfinity;
  for (SettlementRules& table : tables) {
    table.is_hub = table.road == RoadKind::kMain || (table.road == RoadKind::kTrack && !has_main);
    if (table.is_hub && !table.at) least = std::min(least, table.spacing);
  }
  return least == kInfinity ? kLoneSpacing : least;
}

void CheckRoom(const Country& country, std::span<const Section> sections) {
  for (size_t i = 0; i < country.tables.size(); ++i) {
    const SettlementRules& table = country.tables[i];
    if (const double least = std::ceil(country.roads.reach / kMostSpacingsInReach);
        country.roads.joins && !table.at && table.spacing < least)
      sections[i].Refuse("spacing", fmt::format("at least {} m, or lower `reach` in [roads]", least));
    for (const SettlementRules& other : std::span(country.tables).first(i)) {
      if (table.name == other.name && !table.name.empty())
        sections[i].Refuse("name", "a name that no other settlement table has");
      const double room = std::ceil(table.MostRadius() + other.MostRadius());
      if (table.at && other.at && Apart(*table.at, *other.at) < room)
        sections[i].Refuse("at", fmt::format("a place at least {} m from {}", room, Quoted(other.name)));
    }
  }
}

}  // namespace

double SettlementRules::Radius(int homes) const {
  double lot = 0;
  double largest = 0;
  double area = 0;
  for (const BuildingRules& one : buildings) {
    const double side = std::max(one.footprint.x, one.footprint.z) * one.most_scale + std::max(gap, 4.0);
    largest = std::max(largest, side);
    if (one.role == Role::kHome) lot = std::max(lot, side);
    if (one.role != Role::kHome) area += side * side * one.count->most;
  }
  return square + 1.5 * largest + 1.15 * std::sqrt(area + lot * lot * homes);
}

CountryPtr ReadCountry(Section& root, RecipeContext& recipe, Wilderness wilderness,
                       std::vector<TableGroup>& species, std::deque<Value>& merged) {
  Country country{std::move(wilderness)};
  country.seed = SubSeed(recipe.seed, "roads");
  country.cell_size = recipe.grid.cell_size;
  country.sea_level = recipe.sea_level.value_or(kNoWater);
  KeyBuilder digest;
  Builders builders(root, species, merged, recipe.seed);
  std::vector<Section> sections =
      root.Tables({"settlement", "Villages, towns and single sites."}, kMaxSettlementTables);
  for (Section& section : sections) {
    country.tables.push_back(ReadSettlement(section, recipe, builders));
    digest.Add(section.Finish());
  }
  const double spacing = ChooseHubs(country.tables);
  Section roads = root.Table({"roads", "Joins the settlements."});
  country.roads = ReadRoads(roads, std::min(3 * spacing, 20000.0), country.cell_size);
  country.roads.joins = root.Has("roads");
  digest.Add(roads.Finish()).Add(country.roads.joins);
  if (sections.empty() && country.roads.joins)
    root.Warn("roads", "there is no [[settlement]] for it to join");
  if (sections.empty() || root.describing()) return nullptr;

  if (country.cell_size > kCoarsestCell)
    sections.front().Error("", fmt::format("settlements need a `cell_size` of at most {} m", kCoarsestCell));
  CheckRoom(country, sections);
  for (SettlementRules& table : country.tables) table.is_hub = table.is_hub && country.roads.joins;
  std::ranges::stable_sort(country.tables, {}, [](const SettlementRules& table) {
    return table.at ? -kInfinity : -table.spacing;
  });
  country.digest = digest.Add(country.ground.digest).Add(recipe.seed).Add(country.sea_level).Finish();
  return std::make_shared<const Country>(std::move(country));
}

}  // namespace terrane::settle
