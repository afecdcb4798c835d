#include "core/ecology/competition.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/base/random.h"

namespace terrane {
namespace {

// Two species keep the lesser of their spacings. A wider one only makes a species rare.
constexpr float kMostSharedSpacing = 8;

float LeastDistance(const Species& greater, float greater_scale, const Species& lesser, float lesser_scale) {
  return Max(Min(Min(greater.spacing, lesser.spacing), kMostSharedSpacing),
             greater.body * greater_scale + greater.clearance + lesser.body * lesser_scale);
}

// At scale 1. A tree shades plants up to half its height, and a rock keeps every plant off itself.
float ShadeRadius(const SpeciesInfo& greater, const SpeciesInfo& lesser) {
  const bool shades = greater.kind == SpeciesKind::kTree && 2 * lesser.height <= greater.height;
  return shades ? greater.crown : 0;
}
float BareRadius(const SpeciesInfo& greater, const SpeciesInfo& lesser) {
  return greater.kind < SpeciesKind::kTree && lesser.kind >= SpeciesKind::kTree ? greater.crown : 0;
}

// Sites sorted into square cells.
class SiteIndex {
 public:
  SiteIndex(const std::vector<Site>& sites, const Box& box) : box_(box) {
    side_ = std::clamp(static_cast<int>(std::sqrt(static_cast<double>(sites.size()))), 1, 1024);
    per_metre_ = side_ / (box.max.x - box.min.x);
    starts_.assign(static_cast<size_t>(side_) * side_ + 2, 0);
    for (const Site& site : sites) ++starts_[CellOf(site.at) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    order_.resize(sites.size());
    for (uint32_t i = 0; i < sites.size(); ++i) order_[starts_[CellOf(sites[i].at) + 1]++] = i;
  }

  // Calls visit(index) for every site within `reach` of a point, and some more.
  template <class Visit>
  void ForEachNear(Point at, double reach, Visit visit) const {
    const size_t west = Line(at.x - reach - box_.min.x);
    const size_t east = Line(at.x + reach - box_.min.x);
    const size_t south = Line(at.z + reach - box_.min.z);
    for (size_t row = Line(at.z - reach - box_.min.z); row <= south; ++row) {
      for (uint32_t i = starts_[row * side_ + west]; i < starts_[row * side_ + east + 1]; ++i)
        visit(order_[i]);
    }
  }

 private:
  size_t Line(double metres) const { return std::clamp(static_cast<int>(metres * per_metre_), 0, side_ - 1); }
  size_t CellOf(Point at) const { return Line(at.z - box_.min.z) * side_ + Line(at.x - box_.min.x); }

  Box box_;
  int side_ = 1;
  double per_metre_ = 1;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> order_;
};

double SquareDistance(const Site& a, const Site& b) {
  return (a.at.x - b.at.x) * (a.at.x - b.at.x) + (a.at.z - b.at.z) * (a.at.z - b.at.z);
}

// Those who give company want none, so the order does not matter.
void DropLonely(const Ecology& ecology, const std::vector<Site>& sites, const SiteIndex& index,
                std::vector<uint8_t>& alive) {
  for (size_t i = 0; i < sites.size(); ++i) {
    const Site& site = sites[i];
    const std::optional<Company>& company = ecology.species[site.species].company;
    if (!company || alive[i] == 0 || DrawOf(site.id, Draw::kCompany) >= company->strength) continue;
    bool found = false;
    index.ForEachNear(site.at, company->within, [&](uint32_t other) {
      found = found || (sites[other].species == company->species && alive[other] != 0 &&
                        SquareDistance(site, sites[other]) <= Square(company->within));
    });
    alive[i] = found ? 1 : 0;
  }
}

}  // namespace

bool Displaces(const Ecology& ecology, const Site& greater, const Site& lesser, float frailty) {
  const Species& weak = ecology.species[lesser.species];
  const SpeciesInfo& above = ecology.info[greater.species];
  const SpeciesInfo& below = ecology.info[lesser.species];
  const double distance = SquareDistance(greater, lesser);
  const float least = Max(LeastDistance(ecology.species[greater.species], greater.scale, weak, lesser.scale),
                          BareRadius(above, below) * greater.scale);
  return distance < Square(least) ||
         (distance < Square(ShadeRadius(above, below) * greater.scale) && frailty >= weak.shade_tolerance);
}

float DrawOf(uint64_t id, Draw draw) {
  const auto number = static_cast<int>(draw);
  return UnitDraw(Scramble(id + number / 4), number % 4);
}

void PlanCompetition(Ecology& ecology) {
  std::vector<Species>& all = ecology.species;
  const std::vector<SpeciesInfo>& info = ecology.info;
  std::vector<size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t i) {
    return std::tuple(info[i].server_only, info[i].kind, -info[i].height, std::string_view(info[i].name));
  });
  for (size_t rank = 0; rank < order.size(); ++rank) all[order[rank]].rank = rank;

  // Working back from the tile: company must have survived, rivals decide that, and they may need company.
  const auto widen_for_company = [&] {
    for (const Species& species : all) {
      if (!species.company) continue;
      float& margin = all[species.company->species].margin;
      margin = Max(margin, species.margin + species.company->within);
    }
  };
  widen_for_company();
  // Greater species first, so that each sees the lesser ones' margins as company left them.
  for (size_t rank = 0; rank < order.size(); ++rank) {
    Species& greater = all[order[rank]];
    for (const size_t lesser : std::span(order).subspan(rank + 1)) {
      const float crown =
          Max(ShadeRadius(info[order[rank]], info[lesser]), BareRadius(info[order[rank]], info[lesser]));
      const float reach = Max(LeastDistance(greater, greater.most_scale, all[lesser], all[lesser].most_scale),
                              crown * greater.most_scale) +
                          0.01f;
      greater.sway = Max(greater.sway, reach);
      greater.margin = Max(greater.margin, all[lesser].margin + reach);
    }
  }
  widen_for_company();
}

void Compete(const Ecology& ecology, double size, std::vector<Site>& sites) {
  if (ecology.species.size() < 2) return;
  const SiteIndex index(sites, Box{{0, 0}, {size, size}}.Grown(size / 16));
  std::vector<uint8_t> alive(sites.size(), 1);
  DropLonely(ecology, sites, index, alive);
  const std::vector<uint8_t> contends = alive;
  for (size_t i = 0; i < sites.size(); ++i) {
    const Site& site = sites[i];
    const Species& species = ecology.species[site.species];
    if (contends[i] == 0 || species.sway == 0) continue;
    index.ForEachNear(site.at, species.sway, [&](uint32_t other) {
      const Site& lesser = sites[other];
      const Species& weak = ecology.species[lesser.species];
      if (weak.rank > species.rank && weak.cell == 0 &&
          Displaces(ecology, site, lesser, DrawOf(lesser.id, Draw::kShade)))
        alive[other] = 0;
    });
  }
  DropLonely(ecology, sites, index, alive);
  size_t kept = 0;
  for (size_t i = 0; i < sites.size(); ++i) {
    if (alive[i] != 0) sites[kept++] = sites[i];
  }
  sites.resize(kept);
}

}  // namespace terrane
