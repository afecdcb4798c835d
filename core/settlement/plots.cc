// Buildings take the kerbs from the centre outwards, each the first where its plot fits.
#include <algorithm>

#include "core/feature/building_id.h"
#include "core/settlement/layout.h"

namespace terrane::settle {
namespace {

// In metres: from the kerb to a plot, the length of a garden, and the most that a door is above or below its
// street.
constexpr double kPavement = 0.8;
constexpr double kGarden = 9;
constexpr float kMostSteps = 3.5f;

class Plotter {
 public:
  explicit Plotter(Township& town)
      : town_(town), settlement_(town.settlement), margin_(PadMargin(town.country)) {}

  void Run() {
    AddRings();
    std::vector<Township::Kerb>& kerbs = town_.kerbs;
    // So that the edge is ragged, and some streets are longer than others.
    for (Township::Kerb& kerb : kerbs)
      kerb.rank *= 0.75 + 0.5 * Undulation(settlement_.site.id + 1, kerb.at, 70);
    std::ranges::stable_sort(kerbs, {}, &Township::Kerb::rank);
    size_t next = 0;  // The kerbs before this have had no room for a home.
    for (const size_t building : Wanted()) {
      const Role role = town_.rules.buildings[building].role;
      if (role == Role::kCenter && PlaceOnSquare(building)) continue;
      const size_t first = role == Role::kHome || role == Role::kFarm ? next : 0;
      for (size_t i = 0; i < kerbs.size(); ++i) {
        const size_t kerb = (first + i) % kerbs.size();
        if (!PlaceAt(kerbs[kerb], building)) continue;
        if (role == Role::kHome) next = kerb;
        if (role == Role::kFarm) next = (kerb + kerbs.size() / 24) % kerbs.size();
        break;
      }
    }
  }

 private:
  // Each building, as its index among the table's, in the order of their roles.
  std::vector<size_t> Wanted() const {
    const std::vector<BuildingRules>& kinds = town_.rules.buildings;
    const float growth = settlement_.site.growth;
    std::vector<size_t> wanted;
    std::vector<size_t> sharers;
    int homes = town_.rules.size.At(growth);
    for (size_t i = 0; i < kinds.size(); ++i) {
      int count = kinds[i].count ? kinds[i].count->At(growth) : 0;
      if (kinds[i].role == Role::kHome) homes -= count = std::min(count, homes);
      wanted.insert(wanted.end(), count, i);
      if (!kinds[i].count) sharers.push_back(i);
    }
    for (int i = 0; i < homes && !sharers.empty(); ++i)
      wanted.push_back(sharers[town_.Dice("home", i) % sharers.size()]);
    std::ranges::stable_sort(wanted, {}, [&](size_t i) { return kinds[i].role; });
    return wanted;
  }

  // The edge of the square, and where there are no streets, further rings around it.
  void AddRings() {
    constexpr double kRingStep = 6;
    const bool has_streets = town_.rules.streets > 0;
    if (has_streets && settlement_.square == 0) return;
    const double first = settlement_.square + town_.country.verge();
    for (double ring = first; ring <= (has_streets ? first : settlement_.site.radius); ring += kRingStep) {
      const int64_t count = CeilToInt(kPi * ring);
      for (int64_t i = 0; i < count; ++i) {
        const Point away = Turned({1, 0}, 360.0 * static_cast<double>(i) / static_cast<double>(count));
        town_.kerbs.push_back({settlement_.center + away * ring, away, settlement_.station, ring / 2});
      }
    }
  }

  Plot Sized(size_t building) const {
    const BuildingRules& rules = town_.rules.buildings[building];
    const float scale =
        Lerp(rules.least_scale, rules.most_scale, UnitDraw(town_.Dice("plot", settlement_.plots.size()), 0));
    return {.building = building, .half = rules.footprint * (scale / 2), .scale = scale};
  }

  bool IsFree(const Outline& outline) const {
    const Box bounds = BoundsOf(outline);
    for (size_t i = bounds_.size(); i-- > 0;) {
      if (bounds_[i].Touches(bounds) && Overlap(settlement_.plots[i].outline, outline)) return false;
    }
    return !town_.roads.Touch(outline) && !town_.water.Touch(outline);
  }

  void Add(Plot plot) {
    plot.id = BuildingId(town_.rules.buildings[plot.building].seed, plot.center,
                         town_.Dice("id", settlement_.plots.size()));
    plot.height = town_.land.HeightAt(plot.center);
    bounds_.push_back(BoundsOf(plot.outline));
    settlement_.plots.push_back(std::move(plot));
  }

  // Instances lie on multiples of 1/1024 m.
  static Point Rounded(Point at) {
    const auto round = [](double metres) { return static_cast<double>(FloorToInt(metres * 64 + 0.5)) / 64; };
    return {round(at.x), round(at.z)};
  }

  // As near the middle as the roads allow.
  bool PlaceOnSquare(size_t building) {
    constexpr int kTries = 16;
    Plot plot = Sized(building);
    const Point half = plot.half + Point{margin_, margin_};
    for (int out = 0; out + Length(half.x, half.z) <= settlement_.square; ++out) {
      for (int i = 0; i < kTries; ++i) {
        plot.front = Turned({1, 0}, 360 * (i + UnitDraw(town_.Dice("middle", 0), 0)) / kTries);
        plot.center = Rounded(settlement_.center - plot.front * out);
        plot.outline = Rectangle(plot.center, plot.front, half);
        if (!IsFree(plot.outline)) continue;
        plot.station = settlement_.station;
        plot.on_square = true;
        Add(std::move(plot));
        return true;
      }
    }
    return false;
  }

  bool PlaceAt(const Township::Kerb& kerb, size_t building) {
    const Land& land = town_.land;
    Plot plot = Sized(building);
    // Further out there is more room.
    const double ease = town_.OutTo(kerb.at) / settlement_.site.radius;
    const uint64_t dice = town_.Dice("plot", settlement_.plots.size());
    const double yard = margin_ + 0.2 + 4 * ease * UnitDraw(dice, 1);
    const double half_width =
        plot.half.x + std::max(town_.rules.gap * (0.5 + ease * UnitDraw(dice, 2)), margin_ + 0.2);
    plot.front = kerb.away * -1;
    plot.center = Rounded(kerb.at + kerb.away * (kPavement + yard + plot.half.z));
    plot.station = kerb.station;
    if (town_.OutTo(plot.center) + Length(plot.half.x, plot.half.z) > settlement_.site.radius ||
        land.grade[land.IndexAt(plot.center)] > Max(2 * town_.rules.max_grade, 0.2f))
      return false;
    if (kerb.station >= 0 &&
        std::abs(town_.network.stations[kerb.station].height - land.HeightAt(plot.center)) > kMostSteps)
      return false;
    const auto with_garden = [&](double garden) {
      const double depth = yard + 2 * plot.half.z + margin_ + 0.2 + garden;
      return Rectangle(kerb.at + kerb.away * (kPavement + depth / 2), plot.front, {half_width, depth / 2});
    };
    plot.outline = with_garden(0);
    if (!IsFree(plot.outline) ||
        Outside(plot.outline, settlement_.center) < settlement_.square + town_.country.verge())
      return false;
    if (Outline longer = with_garden(kGarden * std::min(2 * ease, 1.0));
        town_.rules.streets > 0 && IsFree(longer))
      plot.outline = std::move(longer);
    Add(std::move(plot));
    return true;
  }

  Township& town_;
  Settlement& settlement_;
  const double margin_;
  std::vector<Box> bounds_;  // Of each plot.
};

}  // namespace

void LayPlots(Township& town) { Plotter(town).Run(); }

}  // namespace terrane::settle
