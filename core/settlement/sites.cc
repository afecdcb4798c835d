#include "core/settlement/sites.h"

#include <algorithm>
#include <tuple>

#include "core/field/scene.h"
#include "core/settlement/traits.h"

namespace terrane::settle {
namespace {

// A wider cell is searched only in a window of this many metres, so that rare sites stay cheap.
constexpr double kWidestWindow = 2560;
// Metres from a place in `forbid` within which a seat is taken away.
constexpr double kForbiddenReach = 2 * kCenterShift;
// Metres above the sea under which nobody builds.
constexpr float kAboveTheSea = 2.5f;

struct MaybeSite {
  std::optional<Site> site;
};
size_t ByteSize(const MaybeSite&) { return 0; }

Box WindowOf(const SettlementRules& table, int64_t x, int64_t z) {
  if (table.at) return BoxAt(*table.at);
  const uint64_t dice = HashCell(SubSeed(table.seed, "window"), x, z);
  const double side = std::min(table.spacing, kWidestWindow);
  const Point corner = Point{static_cast<double>(x), static_cast<double>(z)} * table.spacing +
                       Point{UnitDraw(dice, 0), UnitDraw(dice, 1)} * (table.spacing - side);
  return {corner, corner + Point{side, side}};
}

// Visits the cells whose windows touch the box. A table with `at` has one cell.
template <class Visit>
void ForEachCellNear(const SettlementRules& table, const Box& box, Visit visit) {
  const auto cell = [&](double metres) { return table.at ? 0 : FloorToInt(metres / table.spacing); };
  ForEachPoint(Rect::Spanning(cell(box.min.x), cell(box.min.z), cell(box.max.x), cell(box.max.z)),
               [&](int64_t x, int64_t z) {
                 if (WindowOf(table, x, z).Touches(box)) visit(x, z);
               });
}

Site SiteInCell(const Country& country, size_t index, int64_t x, int64_t z) {
  const SettlementRules& table = country.tables[index];
  Site site{MakeKey("site", table.seed, x, z).Word(), index, x, z, table.at.value_or(Point{})};
  const float draw = UnitDraw(SubSeed(site.id, "growth"), 0);
  site.growth = draw * (0.4f + 0.6f * draw);  // Small ones are the commoner.
  site.radius = table.Radius(table.size.At(site.growth));
  site.extent = site.radius + (table.at ? 0 : kCenterShift);
  return site;
}

// From 1, level, to 0 where it is too steep or too wet to build.
float Levelness(const Country& country, const Land& land, float max_grade, int64_t x, int64_t z) {
  if (land.wet.at(x, z) != Wet::kDry || land.height.at(x, z) < country.sea_level + kAboveTheSea) return 0;
  float sum = 0;
  bool floods = false;
  ForEachPoint(Rect{x, z, 1, 1}.Grown(1), [&](int64_t i, int64_t j) {
    sum += land.grade.at(i, j);
    floods = floods || land.wet.at(i, j) == Wet::kOpen;
  });
  return floods ? 0 : Max(1 - sum / 9 / max_grade, 0);
}

Grid<float> Allowed(const Country& country, const SettlementRules& table, const Region& region,
                    StepContext& context) {
  return table.where ? Scene(country.ground, context).Evaluate(*table.where, region)
                     : Grid<float>(region.rect, 1);
}

MaybeSite FindBestSpot(const CountryPtr& country, size_t index, int64_t cell_x, int64_t cell_z,
                       StepContext& context) {
  const SettlementRules& table = country->tables[index];
  Site site = SiteInCell(*country, index, cell_x, cell_z);
  if (table.at) return {site};
  const Box window = WindowOf(table, cell_x, cell_z);
  const double spacing = std::clamp(table.spacing / 32, kRoadSpacing, kRoughSpacing);
  const Region spots =
      Region{{}, 0, country->cell_size}.Covering(window, LevelWithSpacing(spacing, country->cell_size));
  const Grid<float> allowed = Allowed(*country, table, spots, context);
  if (context.stopped() || AllEqual(allowed, 0)) return {};
  const Land land = ReadLand(country, window.Grown(kTraitReach), spacing, context);
  if (context.stopped()) return {};

  const TraitReader traits(land);
  const float needs = UnitDraw(SubSeed(site.id, "where"), 0);
  ForEachPoint(spots.rect, [&](int64_t x, int64_t z) {
    const Point at = land.PlaceOf(x, z);
    if (allowed.at(x, z) <= needs || !window.Touches(BoxAt(at))) return;
    const float level = Levelness(*country, land, table.max_grade, x, z);
    if (level == 0) return;
    float score = 0.7f * level + 0.35f * UnitDraw(HashCell(table.seed, x, z), 0);
    std::optional<Trait> chief;
    float most = 0.5f;
    for (const Trait trait : table.prefers) {
      const float worth = traits.Of(trait, x, z) * (trait == Trait::kWater ? 0.7f : 1);
      score += worth;
      if (worth > most) std::tie(chief, most) = std::pair(trait, worth);
    }
    score *= allowed.at(x, z);
    if (score > site.score) std::tie(site.score, site.seat, site.trait) = std::tuple(score, at, chief);
  });
  return site.score > 0 ? MaybeSite{site} : MaybeSite{};
}

std::optional<Site> BestSpot(const CountryPtr& country, size_t table, int64_t x, int64_t z,
                             StepContext& context) {
  const auto spot = context.Need(
      MakeStep<MaybeSite>(country->StepFor("settled_spot", table, x, z),
                          [=](StepContext& inner) { return FindBestSpot(country, table, x, z, inner); }));
  return spot ? spot->site : std::nullopt;
}

double RoomBetween(const SettlementRules& own, const SettlementRules& earlier) {
  if (&own == &earlier) return own.spacing;
  return std::max(own.MostRadius() + earlier.MostRadius() + 3 * kCenterShift,
                  (own.is_hub && earlier.is_hub ? 0.75 : 0.45) * own.spacing);
}

MaybeSite Settle(const CountryPtr& country, size_t index, int64_t x, int64_t z, StepContext& context) {
  const SettlementRules& table = country->tables[index];
  const std::optional<Site> site = BestSpot(country, index, x, z, context);
  if (!site || table.at) return {site};
  bool yields = std::ranges::any_of(table.forbidden,
                                    [&](Point place) { return Apart(place, site->seat) <= kForbiddenReach; });
  for (size_t other = 0; other <= index && !yields; ++other) {
    const double room = RoomBetween(table, country->tables[other]);
    ForEachCellNear(country->tables[other], Box::Around(site->seat, room), [&](int64_t i, int64_t j) {
      if (yields) return;
      const std::optional<Site> rival = BestSpot(country, other, i, j, context);
      yields = rival && Apart(rival->seat, site->seat) < room &&
               (other < index || std::tie(rival->score, rival->id) > std::tie(site->score, site->id));
    });
  }
  return yields ? MaybeSite{} : MaybeSite{site};
}

Center FindCenter(const CountryPtr& country, const Site& site, StepContext& context) {
  const SettlementRules& table = country->tables[site.table];
  const double core = std::clamp(site.radius, 24.0, 72.0);
  const Land land = ReadLand(country, Box::Around(site.seat, kCenterShift + core), kRoadSpacing, context);
  if (context.stopped()) return {};
  if (table.at) return {*table.at, land.HeightAt(*table.at)};
  const Region spots = land.region.Within(Box::Around(site.seat, kCenterShift));
  const Grid<float> allowed = Allowed(*country, table, spots, context);
  Point best = site.seat;
  double least = kInfinity;
  ForEachPoint(spots.rect, [&](int64_t x, int64_t z) {
    const Point at = land.PlaceOf(x, z);
    if (Apart(at, site.seat) > kCenterShift) return;
    double trouble = 0;
    double weights = 0;
    ForEachNearSegment(at, at, land.region, core, [&](size_t i, float, float distance) {
      const double weight = 1 / (1 + Square(distance / 16));
      const bool is_low = land.height[i] < country->sea_level + 1;
      trouble += weight * (land.wet[i] != Wet::kDry || is_low ? 6 : land.grade[i] / table.max_grade);
      weights += weight;
    });
    trouble =
        trouble / weights + 0.1 * Apart(at, site.seat) / kCenterShift + (allowed.at(x, z) > 0 ? 0 : 100);
    if (trouble < least) std::tie(least, best) = std::pair(trouble, at);
  });
  return {best, land.HeightAt(best)};
}

}  // namespace

std::vector<Site> SitesIn(const CountryPtr& country, const Box& box, StepContext& context,
                          const std::function<bool(const SettlementRules&)>& wanted) {
  std::vector<Site> sites;
  for (size_t table = 0; table < country->tables.size(); ++table) {
    if (!wanted(country->tables[table])) continue;
    ForEachCellNear(country->tables[table], box, [&](int64_t x, int64_t z) {
      const auto found = context.Need(
          MakeStep<MaybeSite>(country->StepFor("settled_site", table, x, z),
                              [=](StepContext& inner) { return Settle(country, table, x, z, inner); }));
      if (found && found->site && box.Touches(BoxAt(found->site->seat))) sites.push_back(*found->site);
    });
  }
  std::ranges::sort(sites, {}, &Site::id);
  return sites;
}

Center CenterOf(const CountryPtr& country, const Site& site, StepContext& context) {
  const auto center = context.Need(
      MakeStep<Center>(country->StepFor("settled_center", site.id),
                       [country, site](StepContext& inner) { return FindCenter(country, site, inner); }));
  return center ? *center : Center{};
}

}  // namespace terrane::settle
