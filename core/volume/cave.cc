// Finds the mouths of a cave, and grows its rooms from them.
#include "core/volume/cave.h"

#include <algorithm>

#include "core/field/filters.h"
#include "core/mask/mask_reader.h"
#include "core/volume/cave_network.h"
#include "core/volume/settled_land.h"

namespace terrane {
namespace {

struct CaveRules {
  CaveSizes sizes;
  int chambers = 0;
  double walkable = 0;
  double pools = 0;
  std::optional<Point> at;
  FieldPtr where;
  FieldPtr roads;
  SettlementFields settlements;  // Those that its mouths keep away from.
  float sea_level = kNoWater;
};

struct MouthSite {
  double score = 0;
  Point at;
  Point way;  // Into the hill.
};

// The best have a steep hill behind them, and ground in front on which to stand.
std::vector<MouthSite> FindMouthSites(const CaveRules& rules, const Plot& plot, const PlotLand& land,
                                      const std::function<bool(Point)>& is_allowed) {
  const double size = rules.sizes.size;
  const Box within = rules.at ? Box::Around(*rules.at, 5 * size) : plot.box.Grown(-4 * size);
  const Region searched =
      land.region().Covering(within, LevelWithSpacing(0.6 * size, land.region().cell_size));
  const Point middle =
      rules.at.value_or(Point{(within.min.x + within.max.x) / 2, (within.min.z + within.max.z) / 2});
  std::vector<MouthSite> sites;
  ForEachPoint(searched.rect, [&](int64_t x, int64_t z) {
    const Point at{searched.Metres(x), searched.Metres(z)};
    if (!is_allowed(at) || land.IsWet(at)) return;
    const Point rise = land.Rise(at, 1.5 * size);
    const double grade = Length(rise.x, rise.z);
    const uint64_t hash = HashCell(plot.seed, x, z);
    const Point way = grade > 0.02 ? Point{rise.x / grade, rise.z / grade} : Heading(360 * UnitDraw(hash, 0));
    const float floor = land.Height(at);
    const auto behind = [&](double sizes) {
      return std::min((land.Height(Stepped(at, way, sizes * size)) - floor) / (sizes * size), 1.2);
    };
    double steepest = 0;
    for (const double out : {0.0, 0.5, 1.0, 2.0}) {
      const Point front = land.Rise(Stepped(at, way, -out * size), 0.25 * size);
      steepest = std::max(steepest, Length(front.x, front.z));
    }
    const double off_centre = Apart(at, middle) / (within.max.x - within.min.x);
    const double score = behind(1.5) + behind(3) - 6 * std::max(steepest - 0.5, 0.0) +
                         0.1 * UnitDraw(hash, 1) - (rules.at ? 1 : 0.5) * off_centre;
    sites.push_back({score, at, way});
  });
  std::ranges::stable_sort(sites, std::greater(), &MouthSite::score);
  constexpr size_t kMostSites = 24;
  std::vector<MouthSite> apart;
  for (const MouthSite& site : sites) {
    const auto is_near = [&](const MouthSite& other) {
      return Apart(site.at, other.at) < (rules.at ? 1.5 : 4) * size;
    };
    if (apart.size() < kMostSites && std::ranges::none_of(apart, is_near)) apart.push_back(site);
  }
  return apart;
}

// Each new room hangs from an earlier one, so all can be reached from the first mouth.
void GrowRooms(const CaveRules& rules, Dice& dice, CaveNetwork& network) {
  constexpr int kTriesForEach = 60;
  const auto on_foot = static_cast<int>(rules.walkable * rules.chambers + 0.5);
  int chambers = 0;
  for (int tries = 0; tries < kTriesForEach * rules.chambers && chambers < rules.chambers; ++tries) {
    const size_t count = network.room_count();
    // The newest rooms are favoured, which takes the cave far and deep.
    const size_t newer = dice.Chance(0.6) ? count - 1 : dice.Below(count);
    const size_t parent = std::max(dice.Below(count), newer);
    const bool is_chamber = dice.Chance(0.6) || count > 2 * static_cast<size_t>(chambers) + 1;
    const bool by_shaft = chambers >= on_foot && network.IsWalkable(parent);
    if (network.AddRoom(parent, is_chamber, by_shaft, dice) && is_chamber) ++chambers;
  }
  for (int tries = 0, loops = 0; tries < 4 * rules.chambers && 4 * loops < rules.chambers; ++tries) {
    const size_t first = dice.Below(network.room_count());
    loops += network.AddLoop(first, dice.Below(network.room_count()), dice) ? 1 : 0;
  }
}

Formation MakeCave(const CaveRules& rules, const Plot& plot, Scene& scene) {
  const double cell = rules.sizes.cell;
  const PlotLand coarse(scene, plot.box, kSearchLevel, cell, rules.sea_level);
  const Grid<float> chances = scene.Evaluate(*rules.where, coarse.region());
  Dice dice(plot.seed);
  const double luck = rules.at ? 0 : dice.Between(0, 1);
  // Plains have few caves, whose mouths are sinkholes.
  const Extremes heights = ExtremesOf(coarse.ground().height, coarse.region().rect);
  const bool is_passed_over =
      !rules.at && heights.most - heights.least < 3 * rules.sizes.size && dice.Chance(0.6);
  if (scene.context().stopped() || is_passed_over || heights.most < rules.sea_level ||
      std::ranges::max(chances) <= luck)
    return {};

  const PlotLand land(scene, plot.box, 0, cell, rules.sea_level);
  const Values roads = scene.Read(*rules.roads, land.region());
  // An entrance lies open for several sizes before it has a roof.
  const double clear = 10 * rules.sizes.size;
  const Grid<float> apart = Distance(2 * clear, coarse.region(), [&](const Region& around) {
    return SettledLand(rules.settlements, scene, around);
  });
  if (scene.context().stopped()) return {};
  const CaveCover cover(land, roads, plot.box, [&](Point at) { return coarse.Nearest(chances, at) > 0; });
  const std::vector<MouthSite> sites = FindMouthSites(rules, plot, land, [&](Point at) {
    return coarse.Nearest(chances, at) > luck && coarse.Nearest(apart, at) > clear;
  });

  constexpr int kMostAttempts = 4;
  std::optional<CaveNetwork> best;
  int attempts = 0;
  for (const MouthSite& site : sites) {
    CaveNetwork network(rules.sizes, cover);
    if (!network.AddMouth(site.at, site.way, dice)) continue;
    GrowRooms(rules, dice, network);
    if (!best || network.chamber_count() > best->chamber_count()) best = std::move(network);
    if (++attempts == kMostAttempts || 4 * best->chamber_count() >= 3 * rules.chambers) break;
  }
  if (!best || best->chamber_count() == 0) return {};
  int mouths = 1;
  for (const MouthSite& site : sites) {
    if (5 * mouths <= rules.chambers && best->AddMouth(site.at, site.way, dice)) ++mouths;
  }
  return std::move(*best).Finish(rules.pools, dice);
}

// Water dissolves limestone.
FieldPtr UsualCaveGround(const RecipeContext& recipe) {
  const auto limestone = static_cast<size_t>(std::ranges::find(kRockNames, "limestone") - kRockNames);
  if (recipe.drainage.rocks.empty()) return ConstantField(1);
  return AnyOf({recipe.drainage.rocks[limestone], ConstantField(0.2f)});
}

}  // namespace

Sited ReadCave(Section& section, Scope& scope) {
  const RecipeContext& recipe = scope.recipe();
  const double cell = scope.cell_size();
  CaveRules rules{.roads = recipe.roads, .sea_level = recipe.sea_level.value_or(kNoWater)};
  const Limits widths{3 * cell, 32 * cell};
  const double size = section.Number({"size",
                                      "Metres across a usual passage. Chambers are three to six times as "
                                      "wide. Its limits grow with `cell_size`."},
                                     std::clamp(5.0, 4 * cell, widths.max), widths);
  const Limits extents{16 * size, 1024 * cell};
  const double extent = section.Number(
      {"extent", "Metres along the square that holds one network: from 16 times `size` to 1,024 cells.",
       "44 times `size`"},
      std::min(44 * size, extents.max), extents);
  rules.sizes = {
      size,
      section.Number({"depth", "The most metres that a floor lies under the first mouth.", "10 times `size`"},
                     10 * size, {0, 4096}),
      cell};
  rules.chambers = section.Integer({"chambers", "How many a network has, if there is room."}, 6, {1, 64});
  rules.walkable = section.Number(
      {"walkable", "The share of the chambers that can be walked to. The rest lie down shafts."}, 0.8,
      kShare);
  rules.pools = section.Number({"pools", "The share of the chambers that have a pool."}, 0.4, kShare);
  Sited sited = ReadSiting(section, scope, extent, 4, UsualCaveGround(recipe));
  rules.at = sited.at;
  if (!sited.at) rules.settlements = recipe.settlements;
  rules.where = sited.where;
  sited.width = 0.7 * size;
  sited.make = [rules](const Plot& plot, Scene& scene) { return MakeCave(rules, plot, scene); };
  return sited;
}

}  // namespace terrane
