// Fields start as the cells of a warped lattice that lies along the main street. Each is then cut back from
// its roomiest point, by a straight edge at every road, stream, plot or slope in its way, and so comes to
// follow them.
#include <algorithm>
#include <tuple>

#include "core/settlement/layout.h"

namespace terrane::settle {
namespace {

// In metres.
constexpr Point kFieldSize{68, 104};
constexpr double kHeadland = 2;  // Left around each.
constexpr double kLeastRoom = 12;
constexpr double kLeastFieldArea = 1100;
constexpr float kSteepestField = 0.24f;
constexpr float kSteepestPloughed = 0.14f;

Discs FieldObstacles(const Township& town) {
  const Box all = town.land.region.Bounds();
  Discs obstacles = town.water;
  town.roads.ForEachNear(all, [&](const Disc& road) { obstacles.Add({road.at, road.radius + kHeadland}); });
  obstacles.Add({town.settlement.center, std::min(town.settlement.square + kHeadland, 24.0)});
  for (const Plot& plot : town.settlement.plots) {
    for (size_t i = 0; i < plot.outline.size(); ++i) {
      const Point to = plot.outline[(i + 1) % plot.outline.size()];
      for (double along = 0; along < Apart(plot.outline[i], to); along += 3 * kHeadland)
        obstacles.Add({plot.outline[i] + Unit(to - plot.outline[i]) * along, 2 * kHeadland});
    }
  }
  ForEachPoint(town.land.region.rect, [&](int64_t x, int64_t z) {
    if (town.land.grade.at(x, z) > kSteepestField || town.land.height.at(x, z) < town.country.sea_level + 1)
      obstacles.Add({town.land.PlaceOf(x, z), 0.4 * town.land.region.spacing()});
  });
  return obstacles;
}

std::vector<Outline> FieldLattice(const Township& town) {
  const Settlement& settlement = town.settlement;
  const uint64_t seed = town.Dice("fields", 0);
  const Point along = town.kerbs.empty() ? Turned({1, 0}, 360 * UnitDraw(seed, 0))
                                         : Right(town.kerbs[town.kerbs.size() / 2].away);
  const auto corner = [&](int64_t x, int64_t z) {
    const uint64_t dice = HashCell(seed, x, z);
    const Point at = settlement.center +
                     along * (kFieldSize.x * (static_cast<double>(x) + 0.12 * SignedDraw(dice, 0))) +
                     Right(along) * (kFieldSize.z * (static_cast<double>(z) + 0.1 * SignedDraw(dice, 1)));
    return at + Point{Undulation(seed + 1, at, 380) - 0.5, Undulation(seed + 2, at, 380) - 0.5} * 110;
  };
  const double reach = settlement.site.radius + kFieldBelt - 24;
  const auto cells = static_cast<int>(reach / kFieldSize.x) + 1;
  std::vector<Outline> lattice;
  ForEachPoint(Rect{0, 0, 0, 0}.Grown(cells), [&](int64_t x, int64_t z) {
    const Outline cell{corner(x, z), corner(x + 1, z), corner(x + 1, z + 1), corner(x, z + 1)};
    if (std::ranges::any_of(cell, [&](Point at) { return town.OutTo(at) > reach; })) return;
    const uint64_t dice = HashCell(seed + 3, x, z);
    if (UnitDraw(dice, 0) < 0.6f) return lattice.push_back(cell);
    // It has been divided, one way or the other.
    const size_t side = dice >> 63;
    const Point from = Between(cell[side], cell[side + 1], 0.5 + 0.1 * SignedDraw(dice, 1));
    const Point outward = Right(Unit(Between(cell[(side + 3) % 4], cell[side + 2], 0.5) - from));
    lattice.push_back(Clipped(cell, from, outward));
    lattice.push_back(Clipped(cell, from, outward * -1));
  });
  return lattice;
}

Outline CutBack(const Outline& cell, const Discs& obstacles) {
  Outline field = cell;
  Point middle;
  for (size_t i = 0; i < cell.size(); ++i) {
    const Point inward = Right(Unit(cell[(i + 1) % cell.size()] - cell[i]));
    field = Clipped(field, cell[i] + inward * kHeadland, inward * -1);
    middle = middle + (cell[i] - cell[0]) * (1 / static_cast<double>(cell.size()));
  }
  if (field.empty()) return {};
  middle = middle + cell[0];
  Point roomiest = middle;
  double room = obstacles.Clearance(middle, 3 * kLeastRoom);
  for (const Point corner : cell) {
    const Point at = Between(middle, corner, 0.55);
    const double here = obstacles.Clearance(at, 3 * kLeastRoom);
    if (here > room) std::tie(room, roomiest) = std::pair(here, at);
  }
  if (room < kLeastRoom) return {};
  std::vector<Disc> near;
  obstacles.ForEachNear(BoundsOf(field), [&](const Disc& disc) {
    if (Outside(field, disc.at) < disc.radius) near.push_back(disc);
  });
  std::ranges::stable_sort(near, {},
                           [&](const Disc& disc) { return Apart(disc.at, roomiest) - disc.radius; });
  for (const Disc& disc : near) {
    if (field.empty() || Outside(field, disc.at) >= disc.radius) continue;
    // A little more than it must, so that a gentle curve takes few edges.
    const Point outward = Unit(disc.at - roomiest);
    field = Clipped(field, disc.at - outward * (disc.radius + 1), outward);
  }
  return field;
}

}  // namespace

void LayFields(Township& town, std::span<const Site> others) {
  Settlement& settlement = town.settlement;
  const Site& site = settlement.site;
  const auto wanted =
      static_cast<size_t>(town.rules.fields * static_cast<float>(town.rules.size.At(site.growth)) + 0.5f);
  if (wanted == 0) return;
  const Discs obstacles = FieldObstacles(town);
  std::vector<std::pair<double, Outline>> cells;
  for (Outline& cell : FieldLattice(town)) {
    // Neighbours part the land between their buildings.
    for (const Site& other : others) {
      const Point outward = Unit(other.seat - site.seat);
      const double half_way = (Apart(other.seat, site.seat) + site.extent - other.extent) / 2;
      if (other.id != site.id) cell = Clipped(cell, site.seat + outward * half_way, outward);
    }
    if (cell.empty()) continue;
    const Point middle = Between(cell[0], cell[cell.size() / 2], 0.5);
    const double rank = town.OutTo(middle) * (0.6 + 0.8 * Undulation(site.id + 2, middle, 260)) +
                        900 * town.land.grade[town.land.IndexAt(middle)];
    cells.emplace_back(rank, std::move(cell));
  }
  std::ranges::stable_sort(cells, {}, &std::pair<double, Outline>::first);
  for (size_t i = 0; i < cells.size() && settlement.fields.size() < wanted; ++i) {
    Farmland field{.id = town.Dice("field", i), .outline = CutBack(cells[i].second, obstacles)};
    const auto holds = [&](const Plot& plot) { return Outside(field.outline, plot.center) < 0; };
    if (AreaOf(field.outline) < kLeastFieldArea || std::ranges::any_of(settlement.plots, holds) ||
        Outside(field.outline, settlement.center) < settlement.square)
      continue;
    float grade = 0;
    for (const Point corner : field.outline) {
      field.heights.push_back(town.land.HeightAt(corner));
      grade += town.land.grade[town.land.IndexAt(corner)] / static_cast<float>(field.outline.size());
    }
    const float draw = UnitDraw(field.id, 0);
    field.crop = grade > kSteepestPloughed || draw < 0.22f ? Crop::kPasture
                 : draw < 0.68f                            ? Crop::kGrain
                                                           : Crop::kTilled;
    settlement.fields.push_back(std::move(field));
  }
}

}  // namespace terrane::settle
