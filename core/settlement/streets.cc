// Streets grow a station at a time, and bend to keep level. Some leave the centre, where the roads leave
// room. Lanes then branch off them all: outwards in a village, and round from one to the next in a town.
#include <algorithm>
#include <set>
#include <tuple>

#include "core/settlement/layout.h"

namespace terrane::settle {
namespace {

// In metres: from one lane to the next, the least street, and how near one comes to another without meeting
// it.
constexpr double kBlock = 52;
constexpr double kLeastStreet = 20;
constexpr double kElbowRoom = 15;
// A settlement with this many homes has lanes all round, and one with under this many has none.
constexpr int kTownHomes = 60;
constexpr int kVillageHomes = 12;

enum class Bend { kAnticlockwise = -1, kStraight, kClockwise };

// Whether a street can start or end there.
bool IsAtGroundLevel(const Township& town, int number) {
  if (number < 0) return false;
  const Station& station = town.network.stations[number];
  return std::abs(station.height - town.land.HeightAt(station.at)) < 2.5f &&
         town.water.Clearance(station.at, 4) >= 4;
}

double GradeAhead(const Land& land, Point at, Point heading, double metres) {
  return std::abs(land.HeightAt(at + heading * metres) - land.HeightAt(at)) / metres;
}

Point Steered(const Township& town, Point at, Point heading, Point wanted) {
  Point best = heading;
  double least = kInfinity;
  for (const double turn : {0.0, -2.0, 2.0, -5.0, 5.0}) {
    const Point way = Turned(heading, turn);
    const double trouble = Apart(way, wanted) * Apart(way, wanted) + 2 * GradeAhead(town.land, at, way, 20) -
                           0.03 * town.water.Clearance(at + way * 24, 16);
    if (trouble < least) std::tie(least, best) = std::pair(trouble, way);
  }
  return best;
}

// The nearest road within elbow room.
std::optional<Disc> RoadBeside(const Township& town, Point at) {
  std::optional<Disc> nearest;
  double least = kElbowRoom;
  town.roads.ForEachNear(Box::Around(at, kElbowRoom), [&](const Disc& disc) {
    const double metres = Apart(disc.at, at) - std::max(disc.radius - kStationStep, 0.0);
    if (metres < least) std::tie(least, nearest) = std::pair(metres, disc);
  });
  return nearest;
}

void AddStreet(Township& town, int from, std::span<const Point> line, int to, double unpopularity) {
  Network& network = town.network;
  Way street{.id = MakeKey("street", town.settlement.site.id, line[1].x, line[1].z).Word(),
             .kind = RoadKind::kStreet,
             .stations = {from},
             .settlement = town.settlement.site.id};
  for (const Point at : line.subspan(1)) {
    street.stations.push_back(static_cast<int>(network.stations.size()));
    network.stations.push_back({at, town.land.HeightAt(at)});
  }
  if (to >= 0) street.stations.push_back(to);
  town.AddRoad(network.LineOf(street), street.stations, town.country.roads.street_width, unpopularity);
  network.ways.push_back(std::move(street));
}

// False if there is no room for one.
bool GrowStreet(Township& town, int from, Point heading, Bend bend, double unpopularity) {
  const Settlement& settlement = town.settlement;
  const double half_width = town.country.roads.street_width / 2;
  std::vector<Point> line{town.network.stations[from].at};
  const Point first_heading = heading;
  const double ring = town.OutTo(line[0]);
  int meets = -1;
  for (double length = 0; length < 2.2 * settlement.site.radius; length += kStationStep) {
    const Point at = line.back();
    const double sway =
        50 * (Undulation(settlement.site.id, at, 90) - Undulation(settlement.site.id, line[0], 90));
    Point wanted = Turned(first_heading, sway);
    if (bend != Bend::kStraight) {
      const Point out = Unit(at - settlement.center);
      wanted = Turned(Unit(Right(out) * static_cast<double>(bend) + out * ((ring - town.OutTo(at)) / kBlock)),
                      sway);
    }
    const bool has_left = length >= kLeastStreet;
    if (length >= kLeastStreet / 2) heading = Steered(town, at, heading, wanted);
    const Point next = at + heading * kStationStep;
    if (town.OutTo(next) > settlement.site.radius - half_width ||
        town.water.Clearance(next, half_width) < half_width ||
        GradeAhead(town.land, at, heading, 12) > town.country.roads.max_grade ||
        town.land.grade[town.land.IndexAt(next)] > 0.4f)
      break;
    const std::optional<Disc> other = RoadBeside(town, next);
    // Until it has left, only the road that it started from may be near.
    if (other && (has_left || Apart(other->at, next) < std::min(0.7 * length, kElbowRoom))) {
      if (!has_left || !IsAtGroundLevel(town, other->tag) || Dot(Unit(other->at - at), heading) < 0.85) break;
      const int64_t pieces = FloorToInt(Apart(at, other->at) / kStationStep + 0.5);
      for (int64_t i = 1; i < pieces; ++i)
        line.push_back(Between(at, other->at, static_cast<double>(i) / static_cast<double>(pieces)));
      meets = other->tag;
      break;
    }
    line.push_back(next);
  }
  if (static_cast<double>(line.size()) * kStationStep <= kLeastStreet + kStationStep) return false;
  AddStreet(town, from, line, meets, unpopularity);
  return true;
}

void LayArms(Township& town) {
  constexpr int kBearingsTried = 24;
  constexpr double kOut = 30;
  const Point center = town.settlement.center;
  // The directions in which roads pass out of a circle.
  std::vector<Point> arms;
  town.roads.ForEachNear(Box::Around(center, kOut), [&](const Disc& disc) {
    const Point way = Unit(disc.at - center);
    if (std::abs(town.OutTo(disc.at) - kOut) < kStationStep &&
        std::ranges::none_of(arms, [way](Point arm) { return Dot(arm, way) > 0.95; }))
      arms.push_back(way);
  });
  std::vector<Point> untried;
  untried.reserve(kBearingsTried);
  for (int i = 0; i < kBearingsTried; ++i)
    untried.push_back(Turned({1, 0}, 360 * (i + UnitDraw(town.Dice("arms", 0), 0)) / kBearingsTried));
  while (static_cast<int>(arms.size()) < town.rules.streets && !untried.empty()) {
    const auto crowding = [&](Point way) {
      double most = -1;
      for (const Point arm : arms) most = std::max(most, Dot(arm, way));
      return most;
    };
    const auto best = std::ranges::min_element(untried, {}, [&](Point way) {
      return crowding(way) + 4 * GradeAhead(town.land, center, way, 60) -
             0.02 * town.water.Clearance(center + way * 50, 25);
    });
    if (crowding(*best) < 0.62 && GrowStreet(town, town.settlement.station, *best, Bend::kStraight, 1.1))
      arms.push_back(*best);
    untried.erase(best);
  }
}

void LayLanes(Township& town, bool all_round) {
  const std::vector<Township::Kerb> kerbs = town.kerbs;
  const Settlement& settlement = town.settlement;
  std::vector<Point> mouths;
  for (double ring = settlement.square + 0.85 * kBlock; ring < settlement.site.radius - kLeastStreet;
       ring += kBlock) {
    for (const Township::Kerb& kerb : kerbs) {
      if (!IsAtGroundLevel(town, kerb.station)) continue;
      const Point at = town.network.stations[kerb.station].at;
      const auto is_taken = [&](Point mouth) { return Apart(mouth, at + kerb.away * kBlock) < kBlock / 2; };
      if (std::abs(town.OutTo(at) - ring) > kStationStep || std::ranges::any_of(mouths, is_taken)) continue;
      mouths.push_back(at + kerb.away * kBlock);
      const double round = Dot(kerb.away, Right(Unit(at - settlement.center)));
      const uint64_t dice = town.Dice("lane", mouths.size());
      if (all_round && std::abs(round) > 0.7) {
        GrowStreet(town, kerb.station, kerb.away, round > 0 ? Bend::kClockwise : Bend::kAnticlockwise, 1.1);
      } else if (UnitDraw(dice, 0) < 0.45f) {
        GrowStreet(town, kerb.station, Turned(kerb.away, 12 * SignedDraw(dice, 1)), Bend::kStraight, 1.15);
      }
    }
  }
}

}  // namespace

void LayStreets(Township& town) {
  if (town.rules.streets == 0) return;
  LayArms(town);
  const int homes = town.rules.size.At(town.settlement.site.growth);
  if (homes >= kVillageHomes) LayLanes(town, homes >= kTownHomes);
}

void TrimStreets(Township& town) {
  constexpr size_t kPastTheLast = 2;
  std::vector<Way>& ways = town.network.ways;
  std::set<int> needed;
  for (const Plot& plot : town.settlement.plots) needed.insert(plot.station);
  // A street starts and ends only on earlier ones, and its own stations are numbered in a row.
  for (size_t i = ways.size(); i-- > 0 && ways[i].settlement == town.settlement.site.id;) {
    std::vector<int>& stations = ways[i].stations;
    const bool meets = stations.back() < stations[1];
    size_t last = stations.size() - (meets ? 2 : 1);
    while (last > 0 && !needed.contains(stations[last])) --last;
    if (last == 0) {
      ways.erase(ways.begin() + static_cast<ptrdiff_t>(i));
      continue;
    }
    if (!meets || 2 * last < stations.size())
      stations.resize(std::min(last + 1 + kPastTheLast, stations.size()));
    needed.insert({stations.front(), stations.back()});
  }
  // The fields may have what the streets gave up.
  Discs kept;
  std::set<int> in_use;
  for (const Way& way : ways) in_use.insert(way.stations.begin(), way.stations.end());
  town.roads.ForEachNear(town.land.region.Bounds(), [&](const Disc& disc) {
    if (disc.tag < 0 || in_use.contains(disc.tag)) kept.Add(disc);
  });
  town.roads = std::move(kept);
}

}  // namespace terrane::settle
