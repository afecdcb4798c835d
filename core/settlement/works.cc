#include "core/settlement/works.h"

#include <algorithm>

#include "core/feature/slab.h"
#include "core/settlement/survey.h"
#include "core/tile/tile_data.h"

namespace terrane::settle {
namespace {

// Blending the lengths of a road adds a little to its grade, so its stations keep to this share of the limit.
constexpr float kBuiltGrade = 0.94f;
// These are all in metres. A deck is this far above its water, and a surface above water that is beside it.
constexpr float kDeckAbove = 0.9f;
constexpr float kDryAbove = 0.2f;
constexpr float kDeckDepth = 0.4f;
// The most that a seam is above or below its plan.
constexpr float kSeamPlay = 1.5f;
// A ford's stream is no deeper than this, and falls no more across the road. The road dips no further to it,
// and lies this far under its surface.
constexpr float kDeepestFord = 0.6f;
constexpr float kMostFordFall = 0.2f;
constexpr float kMostFordDip = 1.2f;
constexpr float kFordWater = 0.08f;
constexpr size_t kMostFordStations = 5;
// A viaduct starts where a bank would be the first of these high, and goes on until it is the second.
constexpr float kViaduct[] = {8, 4};
// The same for the ground over a tunnel's road.
constexpr float kTunnel[] = {11, 8};
constexpr size_t kLeastTunnelStations = 6;

// Calls visit(first, last) for each run of a way's stations that pass the test.
template <class Test, class Visit>
void ForEachRun(const Way& way, Test test, Visit visit) {
  for (size_t first = 0; first < way.stations.size(); ++first) {
    if (!test(way.stations[first])) continue;
    size_t last = first;
    while (last + 1 < way.stations.size() && test(way.stations[last + 1])) ++last;
    visit(first, last);
    first = last;
  }
}

class Builder {
 public:
  Builder(const Country& country, const Layout& layout, const Survey& survey)
      : country_(country),
        layout_(layout),
        stations_(layout.network.stations),
        ways_(layout.network.ways),
        survey_(survey),
        spans_(SpansOf(layout.network, country.roads, kBuiltGrade * country.roads.max_grade)),
        pools_(stations_.size(), kNoWater) {}

  Works Build() {
    LevelRoads();
    for (size_t way = 0; way < ways_.size(); ++way) {
      works_.beds.push_back(BedsOf(ways_[way]));
      AddEarthworks(way);
      AddCrossings(way);
    }
    for (size_t i = 0; i < layout_.settlements.size(); ++i) AddPads(layout_.settlements[i], survey_.plots[i]);
    return std::move(works_);
  }

 private:
  Demand DemandAt(size_t number) const {
    const Station& station = stations_[number];
    const Sounding& here = survey_.stations[number];
    if (station.pin == Station::Pin::kGate) return {station.height, station.height, true};
    if (station.pin == Station::Pin::kDrawnRoad && !here.wet()) return {here.ground, here.ground, true};
    const float least = Max(here.claim + kDryAbove, here.wet() ? here.high_water + kDeckAbove : kNoWater);
    if (station.pin != Station::Pin::kSeam) return {WantedHeight(here.ground, station.height), least};
    const float height =
        Max(Clamp(here.ground, station.height - kSeamPlay, station.height + kSeamPlay), least);
    return {height, height, true};
  }

  // Water over a tunnel asks nothing of it. So the road first heeds none where it is planned deep, and then
  // that of each place which has not turned out to be in a tunnel.
  void LevelRoads() {
    std::vector<bool> is_under;
    for (size_t i = 0; i < stations_.size(); ++i) {
      demands_.push_back(DemandAt(i));
      is_under.push_back(!demands_[i].exact && survey_.stations[i].lowest - stations_[i].height > kTunnel[1]);
      if (is_under[i]) demands_[i].least = kNoWater;
    }
    for (bool again = true; again;) {
      again = false;
      Levels levels = SolveLevels(spans_, demands_);
      works_.heights = std::move(levels.heights);
      conflict_ = levels.conflict;
      in_tunnel_.assign(stations_.size(), false);
      for (const Way& way : ways_) FindTunnels(way);
      for (size_t i = 0; i < stations_.size(); ++i) {
        if (!is_under[i] || in_tunnel_[i] || DemandAt(i).least <= works_.heights[i]) continue;
        is_under[i] = false;
        demands_[i] = DemandAt(i);
        again = true;
      }
    }
    for (const Way& way : ways_) {
      if (way.kind == RoadKind::kMain) continue;
      ForEachRun(
          way, [&](int station) { return survey_.stations[station].wet() && !in_tunnel_[station]; },
          [&](size_t first, size_t last) {
            if (first > 0 && last + 1 < way.stations.size() && last - first < kMostFordStations)
              TryFord(std::span(way.stations).subspan(first - 1, last - first + 3));
          });
    }
  }

  void FindTunnels(const Way& way) {
    const auto cover = [&](int station) {
      return survey_.stations[station].lowest - works_.heights[station];
    };
    if (!country_.roads.tunnels) return;
    ForEachRun(
        way, [&](int station) { return cover(station) > kTunnel[1]; },
        [&](size_t first, size_t last) {
          const auto run = std::span(way.stations).subspan(first, last - first + 1);
          if (run.size() < kLeastTunnelStations || cover(std::ranges::max(run, {}, cover)) < kTunnel[0])
            return;
          for (const int station : run) in_tunnel_[station] = true;
        });
  }

  // `run` is some wet stations, with a dry one at each end.
  void TryFord(std::span<const int> run) {
    const std::span<const int> wet = run.subspan(1, run.size() - 2);
    Sounding all{.ground = kNoWater};
    for (const int station : wet) {
      const Sounding& here = survey_.stations[station];
      all.high_water = Max(all.high_water, here.high_water);
      all.low_water = Min(all.low_water, here.low_water);
      all.depth = Max(all.depth, here.depth);
      all.ground = Max(all.ground, here.ground);
      if (demands_[station].exact || stations_[station].level) return;
    }
    if (all.depth > kDeepestFord || all.high_water - all.low_water > kMostFordFall ||
        all.ground - all.low_water > kMostFordDip)
      return;
    std::vector<Demand> demands = demands_;
    for (const int station : run) {
      if (!demands[station].exact) demands[station].least = all.low_water + 0.1f;
    }
    for (const int station : wet) demands[station] = {all.low_water, all.low_water - kFordWater, true};
    Levels levels = SolveLevels(spans_, demands);
    if (levels.conflict > Max(conflict_, 0)) return;
    for (size_t i = 0; i < stations_.size(); ++i) {
      // Further off, a road may be passing under water, which it was found to clear at these heights.
      if (survey_.stations[i].claim > levels.heights[i] && demands[i].least == kNoWater && !in_tunnel_[i])
        return;
    }
    demands_ = std::move(demands);
    works_.heights = std::move(levels.heights);
    for (const int station : wet) pools_[station] = all.low_water;
  }

  std::vector<Bed> BedsOf(const Way& way) const {
    constexpr size_t kLeastBetweenDecks = 4;
    const std::vector<int>& stations = way.stations;
    const auto fill = [&](int station) { return works_.heights[station] - survey_.stations[station].ground; };
    std::vector<Bed> beds(stations.size() - 1, Bed::kGround);
    ForEachRun(
        way, [&](int station) { return fill(station) > kViaduct[1]; },
        [&](size_t first, size_t last) {
          if (fill(std::ranges::max(std::span(stations).subspan(first, last - first + 1), {}, fill)) >
              kViaduct[0])
            std::fill(beds.begin() + static_cast<ptrdiff_t>(first),
                      beds.begin() + static_cast<ptrdiff_t>(last), Bed::kDeck);
        });
    size_t last_deck = SIZE_MAX;
    for (size_t i = 0; i < beds.size(); ++i) {
      const int a = stations[i];
      const int b = stations[i + 1];
      const auto is_spanned = [&](int station) {
        return survey_.stations[station].wet() && !in_tunnel_[station] && pools_[station] == kNoWater;
      };
      if (in_tunnel_[a] && in_tunnel_[b]) beds[i] = Bed::kTunnel;
      if (Max(pools_[a], pools_[b]) != kNoWater) beds[i] = Bed::kFord;
      if (is_spanned(a) || is_spanned(b)) beds[i] = Bed::kDeck;
      if (beds[i] != Bed::kDeck) continue;
      for (size_t j = last_deck + 1; last_deck != SIZE_MAX && i - last_deck <= kLeastBetweenDecks && j < i;
           ++j)
        beds[j] = beds[j] == Bed::kGround ? Bed::kDeck : beds[j];
      last_deck = i;
    }
    return beds;
  }

  static float BankFor(const Sounding& ground, float height) {
    return Clamp(4 + 2.5f * Max(ground.highest - height, height - ground.lowest), 5, kWidestBank);
  }

  void AddEarthworks(size_t number) {
    const Way& way = ways_[number];
    const auto half_width = static_cast<float>(country_.roads.WidthOf(way.kind) / 2 + country_.verge());
    for (size_t i = 0; i + 1 < way.stations.size(); ++i) {
      const int a = way.stations[i];
      const int b = way.stations[i + 1];
      const Bed bed = works_.beds[number][i];
      if (bed == Bed::kTunnel) continue;
      works_.earthworks.push_back({stations_[a].at, stations_[b].at, works_.heights[a], works_.heights[b],
                                   half_width,
                                   Max(BankFor(survey_.stations[a], works_.heights[a]),
                                       BankFor(survey_.stations[b], works_.heights[b])),
                                   bed, false, Max(pools_[a], pools_[b])});
    }
  }

  void AddCrossings(size_t number) {
    const Way& way = ways_[number];
    const std::vector<Bed>& beds = works_.beds[number];
    const std::vector<Point> line = layout_.network.LineOf(way);
    const float width = country_.roads.WidthOf(way.kind);
    for (size_t first = 0, end = 0; first < beds.size(); first = end) {
      for (end = first; end < beds.size() && beds[end] == beds[first];) ++end;
      if (beds[first] == Bed::kGround) continue;
      // A deck rests on the bank at each end, and a tunnel runs out into its cutting.
      const size_t more = beds[first] == Bed::kFord ? 0 : 1;
      Crossing crossing{MakeKey("crossing", way.id, line[first].x, line[first].z).Word(), beds[first], number,
                        first - std::min(first, more), std::min(end + more, beds.size())};
      const auto points = std::span(line).subspan(crossing.first, crossing.last - crossing.first + 1);
      std::vector<float> tops;
      for (size_t i = crossing.first; i <= crossing.last; ++i)
        tops.push_back(works_.heights[way.stations[i]] + 0.02f);
      crossing.bounds = BoundsOf(points).Grown(width + 4);
      if (crossing.bed == Bed::kDeck) {
        crossing.bridge =
            std::make_shared<const Feature>(Feature{.kind = FeatureKind::kBridge,
                                                    .id = crossing.id,
                                                    .width = width,
                                                    .slabs = RoadDeck(points, tops, width, kDeckDepth),
                                                    .digest = MakeKey(country_.digest, crossing.id)});
      }
      if (crossing.bed == Bed::kTunnel) crossing.tunnel = Bore(points, tops, width);
      works_.crossings.push_back(std::move(crossing));
    }
  }

  FormationPtr Bore(std::span<const Point> points, std::span<const float> floors, float width) const {
    constexpr float kAxisHeight = 1.5f;
    constexpr float kHalfHeight = 4;
    const auto radius = static_cast<float>(width / 2 + country_.verge() + 1);
    const auto end = [&](size_t i) {
      return RockShape::End{{points[i].x, floors[i] + kAxisHeight, points[i].z}, radius, floors[i]};
    };
    Formation tunnel;
    for (size_t i = 1; i < points.size(); ++i)
      tunnel.shapes.push_back({end(i - 1), end(i), kHalfHeight / radius});
    return std::make_shared<const Formation>(std::move(tunnel));
  }

  std::optional<float> FloorOf(const Plot& plot, const Sounding& ground, float square) const {
    // In metres, from the street to a floor, and from that to the ground.
    constexpr float kSteps = 0.9f;
    constexpr float kMostCut = 5;
    if (ground.wet()) return std::nullopt;
    if (plot.on_square) return square;
    float floor = (ground.lowest + 2 * ground.ground + ground.highest) / 4;
    if (plot.station >= 0)
      floor = Clamp(floor, works_.heights[plot.station] - kSteps, works_.heights[plot.station] + kSteps);
    floor = static_cast<float>(RoundedToStep(Max(floor, ground.claim + kDryAbove)));
    if (ground.highest - floor > kMostCut || floor - ground.lowest > kMostCut) return std::nullopt;
    return floor;
  }

  void AddPads(const Settlement& settlement, std::span<const Sounding> grounds) {
    const auto square = static_cast<float>(RoundedToStep(works_.heights[settlement.station]));
    if (settlement.square > 0) {
      works_.earthworks.push_back({settlement.center, settlement.center, square, square,
                                   static_cast<float>(settlement.square + country_.verge()),
                                   kWidestBank / 2});
    }
    std::vector<std::optional<float>>& floors = works_.floors.emplace_back();
    const double margin = PadMargin(country_);
    for (size_t i = 0; i < grounds.size(); ++i) {
      const Plot& plot = settlement.plots[i];
      const std::optional<float> floor = floors.emplace_back(FloorOf(plot, grounds[i], square));
      if (!floor) continue;
      const Point ahead = plot.front * (plot.half.z + margin);
      works_.earthworks.push_back({plot.center - ahead, plot.center + ahead, *floor, *floor,
                                   static_cast<float>(plot.half.x + margin), BankFor(grounds[i], *floor),
                                   Bed::kGround, true});
    }
  }

  const Country& country_;
  const Layout& layout_;
  const std::vector<Station>& stations_;
  const std::vector<Way>& ways_;
  const Survey& survey_;
  const std::vector<Span> spans_;
  std::vector<Demand> demands_;  // These three are for each station.
  std::vector<float> pools_;
  std::vector<bool> in_tunnel_;
  float conflict_ = 0;
  Works works_;
};

}  // namespace

size_t ByteSize(const Works& works) {
  size_t bytes = works.heights.capacity() * (sizeof(float) + sizeof(Bed)) +
                 works.earthworks.capacity() * sizeof(Earthwork);
  for (const Crossing& one : works.crossings)
    bytes += sizeof(one) + sizeof(Feature) + (one.last - one.first) * sizeof(RockShape);
  return bytes;
}

std::shared_ptr<const Works> WorksOf(const CountryPtr& country, const std::shared_ptr<const Layout>& layout,
                                     StepContext& context) {
  return context.Need(
      MakeStep<Works>(country->StepFor("settled_works", layout->key), [country, layout](StepContext& inner) {
        const Survey survey = SurveyLayout(*country, *layout, inner);
        return inner.stopped() ? Works{} : Builder(*country, *layout, survey).Build();
      }));
}

}  // namespace terrane::settle
