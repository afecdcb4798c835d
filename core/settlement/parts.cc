// A seam is a station where a road runs so easily that the ground there can decide its height, and both sides
// can still meet that, whatever they find.
#include <algorithm>
#include <map>
#include <numeric>

#include "core/settlement/layout.h"

namespace terrane::settle {
namespace {

// In stations: how far the road is easy on each side of a seam, and the least from one seam to the next.
constexpr size_t kEasyRun = 12;
constexpr size_t kLeastPart = 80;

// The pieces of a way, each of which ends where the next starts.
std::vector<Way> CutAtSeams(const Way& way, Layout& whole) {
  std::vector<Station>& stations = whole.network.stations;
  const auto is_easy = [&](int number) {
    return stations[number].easy && std::ranges::all_of(whole.settlements, [&](const Settlement& one) {
             return Apart(stations[number].at, one.center) > one.site.radius + kWidestBank;
           });
  };
  std::vector<Way> pieces;
  const auto add = [&](size_t first, size_t last) {
    const auto run = std::span(way.stations).subspan(first, last - first + 1);
    pieces.emplace_back(way).stations.assign(run.begin(), run.end());
  };
  size_t first = 0;
  size_t easy = 0;
  for (size_t i = kEasyRun; i + kEasyRun < way.stations.size(); ++i) {
    easy = is_easy(way.stations[i]) ? easy + 1 : 0;
    const size_t seam = i - kEasyRun;
    if (easy <= 2 * kEasyRun || (first > 0 && seam < first + kLeastPart)) continue;
    stations[way.stations[seam]].pin = Station::Pin::kSeam;
    add(std::exchange(first, seam), seam);
  }
  add(first, way.stations.size() - 1);
  // Each side of a seam has a station of its own there.
  for (size_t i = 1; i < pieces.size(); ++i) {
    const Station twin = stations[pieces[i].stations.front()];
    pieces[i].stations.front() = static_cast<int>(stations.size());
    stations.push_back(twin);
  }
  return pieces;
}

// Disjoint sets of stations.
class Groups {
 public:
  explicit Groups(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  int Of(int station) {
    while (parents_[station] != station) station = parents_[station] = parents_[parents_[station]];
    return station;
  }
  void Join(int a, int b) { parents_[Of(b)] = Of(a); }

 private:
  std::vector<int> parents_;
};

}  // namespace

std::vector<Layout> CutIntoParts(Layout whole) {
  std::vector<Way> ways;
  for (const Way& way : whole.network.ways)
    std::ranges::move(CutAtSeams(way, whole), std::back_inserter(ways));
  const std::vector<Station>& stations = whole.network.stations;
  Groups groups(stations.size());
  for (const Way& way : ways) {
    for (const int station : way.stations) groups.Join(way.stations.front(), station);
  }
  for (const Settlement& settlement : whole.settlements) {
    for (const Plot& plot : settlement.plots) {
      if (plot.station >= 0) groups.Join(settlement.station, plot.station);
    }
  }

  std::map<int, Layout> by_group;
  std::vector<int> numbers(stations.size(), -1);
  const auto renumber = [&](int& station) {
    if (station < 0) return;
    if (numbers[station] < 0) {
      std::vector<Station>& own = by_group[groups.Of(station)].network.stations;
      numbers[station] = static_cast<int>(own.size());
      own.push_back(stations[station]);
    }
    station = numbers[station];
  };
  for (Way& way : ways) {
    Layout& part = by_group[groups.Of(way.stations.front())];
    std::ranges::for_each(way.stations, renumber);
    part.network.ways.push_back(std::move(way));
  }
  for (Settlement& settlement : whole.settlements) {
    Layout& part = by_group[groups.Of(settlement.station)];
    renumber(settlement.station);
    for (Plot& plot : settlement.plots) renumber(plot.station);
    part.settlements.push_back(std::move(settlement));
  }
  std::vector<Layout> parts;
  parts.reserve(by_group.size());
  for (auto& [group, part] : by_group) parts.push_back(std::move(part));
  return parts;
}

}  // namespace terrane::settle
