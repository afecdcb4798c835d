// Routes the branches of one district, one after another. district.h explains the scheme.
#include <algorithm>
#include <tuple>

#include "core/settlement/district.h"
#include "core/settlement/links.h"

namespace terrane::settle {
namespace {

// Metres on each side of its guide within which a branch is sought, at first and if that fails.
constexpr double kCorridor = 260;
constexpr double kWideCorridor = 700;
// A branch is routed at the first share of the grade limit and levelled at the second. What is left over lets
// the finest ground, and later junctions, differ from the plan.
constexpr float kRoutedGrade = 0.68f;
constexpr float kPlannedGrade = 0.82f;
// What a metre along a road that is there already costs. The lower, the squarer the junctions.
constexpr float kSharedToll = 0.6f;
// Within this many metres of another road, a metre costs this much more.
constexpr double kBeside = 40;
constexpr float kBesideToll = 3;
// Metres that a road keeps from the border, and a junction from the next.
constexpr double kBorderMargin = 14;
constexpr double kJunctionSpacing = 44;
// Metres from its end within which a branch may touch other roads.
constexpr double kMouth = 28;
constexpr size_t kMostDrawnRoads = 8;

// What a branch starts at.
struct Terminal {
  uint64_t id = 0;
  RoadKind kind = RoadKind::kTrack;
  Waypoint start;
  std::vector<Point> guide;
  std::optional<Point> heading;   // Of a gate,
  std::optional<Site> neighbour;  // and the hub beyond it.
  std::optional<Member> member;
  FeaturePtr drawn;
  double corridor = kCorridor;
  Land land;
};

class Drafter {
 public:
  Drafter(const CountryPtr& country, const Site& head)
      : country_(country), rules_(country->roads), head_(head) {}

  Draft Make(StepContext& context) {
    if (!Gather(context)) return {};
    for (Terminal& terminal : terminals_) {
      if (terminal.member)
        terminal.start = {Stations()[terminal.member->station].at,
                          Stations()[terminal.member->station].height};
      if (terminal.drawn) terminal.start.height = terminal.land.HeightAt(terminal.start.at);
      bool is_joined = AddBranch(terminal);
      if (!is_joined) {
        terminal.corridor = kWideCorridor;
        ReadCorridor(terminal, context);
        if (context.stopped()) return {};
        is_joined = AddBranch(terminal);
      }
      if (is_joined && terminal.drawn) joined_.push_back(terminal.drawn);
      terminal.land = {};
    }
    return std::move(draft_);
  }

 private:
  // A place where a branch may end: a station, or a point of a drawn road.
  struct End {
    Waypoint point;
    int station = -1;
  };

  std::vector<Station>& Stations() { return draft_.stations; }

  int AddStation(const Station& station, float to_center, bool joinable) {
    Stations().push_back(station);
    to_center_.push_back(to_center);
    joinable_.push_back(joinable);
    return static_cast<int>(Stations().size()) - 1;
  }

  // Finds all that the district has to join, and reads the land on the way to each.
  bool Gather(StepContext& context) {
    const bool is_hub = country_->tables[head_.table].is_hub;
    const double territory = is_hub ? rules_.territory() : 0;
    const Box around = Box::Around(head_.seat, territory + 2 * WidestExtent(*country_, IsAny));
    const std::vector<Site> sites = SitesIn(country_, around, context, IsAny);
    if (is_hub) hubs_ = SitesIn(country_, Box::Around(head_.seat, 2 * territory), context, IsHub);
    const Center center = CenterOf(country_, head_, context);
    if (context.stopped()) return false;
    center_ = center.at;
    draft_.members.push_back({head_, AddStation({center.at, center.height}, 0, true)});
    tree_.push_back(0);
    if (is_hub) {
      drawn_ = DrawnRoadsNear(*country_, Box::Around(head_.seat, territory), context);
      GatherDrawnRoads();
      GatherGates(context);
    }
    std::vector<Site> lesser;
    for (const Site& site : sites) {
      if (site.id != head_.id)
        (is_hub && HeadOf(*country_, site, hubs_).id == head_.id ? lesser : draft_.outsiders).push_back(site);
    }
    std::ranges::stable_sort(lesser, {}, [&](const Site& site) { return Apart(site.seat, head_.seat); });
    for (const Site& site : lesser) GatherMember(site, CenterOf(country_, site, context));
    if (context.stopped()) return false;
    for (Terminal& terminal : terminals_) ReadCorridor(terminal, context);
    return !context.stopped();
  }

  void ReadCorridor(Terminal& terminal, StepContext& context) const {
    const auto is_on_the_way = [&](const Box& block) {
      return std::ranges::adjacent_find(terminal.guide, [&](Point from, Point to) {
               return ClipSegment(from, to, block.Grown(terminal.corridor)).has_value();
             }) != terminal.guide.end();
    };
    terminal.land = ReadLand(country_, BoundsOf(terminal.guide).Grown(terminal.corridor), kRoadSpacing,
                             context, is_on_the_way);
  }

  void GatherGates(StepContext& context) {
    const size_t first = terminals_.size();
    for (const Site& other : hubs_) {
      if (!AreNeighbours(*country_, head_, other, hubs_)) continue;
      const auto link = LinkBetween(country_, head_, other, context);
      if (!link || link->kind == RoadKind::kNone) continue;
      const bool is_first = head_.id < other.id;
      std::vector<Point> guide =
          is_first ? std::vector(link->before.rbegin(), link->before.rend()) : link->after;
      guide.insert(guide.begin(), link->gate.at);
      guide.push_back(center_);
      terminals_.push_back(
          {link->id, link->kind, link->gate, std::move(guide), link->heading * (is_first ? -1 : 1), other});
    }
    std::stable_sort(terminals_.begin() + static_cast<ptrdiff_t>(first), terminals_.end(),
                     [](const Terminal& a, const Terminal& b) { return a.kind > b.kind; });
  }

  // Each is joined where it comes nearest to the centre.
  void GatherDrawnRoads() {
    const auto out = [&](Point at) { return Apart(at, center_); };
    for (const FeaturePtr& road : drawn_) {
      const Point nearest = std::ranges::min(road->line->vertices(), {}, out);
      if (MarginAt(nearest) < kKeptClear) continue;
      terminals_.push_back({.id = MakeKey("drawn end", road->id, head_.id).Word(),
                            .kind = country_->tables[head_.table].road,
                            .start = {nearest},
                            .guide = {nearest, center_},
                            .drawn = road});
    }
    std::ranges::stable_sort(terminals_, {}, [&](const Terminal& one) { return out(one.start.at); });
    if (terminals_.size() > kMostDrawnRoads) terminals_.resize(kMostDrawnRoads);
  }

  // Its track makes for the nearest of the ways so far, and failing that for the centre.
  void GatherMember(const Site& site, const Center& center) {
    Point nearest = center_;
    for (const Terminal& other : terminals_) {
      for (const Point point : std::span(other.guide).first(other.member ? 1 : other.guide.size()))
        nearest = Apart(point, center.at) < Apart(nearest, center.at) ? point : nearest;
    }
    draft_.members.push_back({site, AddStation({center.at, center.height}, 0, true)});
    terminals_.push_back({.id = site.id,
                          .start = {center.at, center.height},
                          .guide = {center.at, nearest, center_, center.at},
                          .member = draft_.members.back()});
  }

  // Metres by which a place is inside the territory.
  double MarginAt(Point at) const {
    const double out = Apart(at, head_.seat);
    double margin = std::min(rules_.territory() - out, 2 * kKeptClear);
    const double within = out + 4 * kKeptClear;
    for (const Site& other : hubs_) {
      if (other.id != head_.id && Dot(at - other.seat, at - other.seat) < within * within)
        margin = std::min(margin, InsideBorder(at, head_.seat, other.seat));
    }
    return margin;
  }

  Grid<float> TollsFor(const Terminal& terminal) const {
    const Land& land = terminal.land;
    Grid<float> tolls(land.region.rect, kBarred);
    for (size_t i = 1; i < terminal.guide.size(); ++i) {
      ForEachNearSegment(terminal.guide[i - 1], terminal.guide[i], land.region,
                         terminal.corridor - land.region.spacing(),
                         [&](size_t sample, float, float) { tolls[sample] = 1; });
    }
    ForEachPoint(tolls.rect(), [&](int64_t x, int64_t z) {
      if (tolls.at(x, z) == kBarred) return;
      const Point at = land.PlaceOf(x, z);
      // A settlement on the border has its own ground, which the neighbour keeps off.
      const bool is_home =
          terminal.member && Apart(at, terminal.member->site.seat) < terminal.member->site.extent;
      const double margin = is_home ? kKeptClear : MarginAt(at);
      tolls.at(x, z) = margin < kBorderMargin
                           ? kBarred
                           : WanderingToll(*country_, at) + (margin < kKeptClear ? kBesideToll / 2 : 0);
    });
    const auto bar = [&](Point at, double radius) {
      ForEachNearSegment(at, at, land.region, radius, [&](size_t i, float, float) { tolls[i] = kBarred; });
    };
    for (const Site& site : draft_.outsiders) bar(site.seat, site.extent + 2 * kBorderMargin);
    for (const Terminal& later : std::span(&terminal + 1, terminals_.data() + terminals_.size())) {
      if (!later.drawn) bar(later.start.at + later.heading.value_or(Point{}) * kGateStub, kKeptClear - 16);
    }
    return tolls;
  }

  // Bars the roads so far, but for the places where they can be joined.
  std::vector<End> MarkRoads(const Terminal& terminal, RouteQuery& query) {
    const Land& land = terminal.land;
    const double spacing = land.region.spacing();
    Grid<float> nearest(land.region.rect, kBarred);
    Grid<uint8_t> beside(land.region.rect, 0);
    std::vector<End> ends;
    const auto mark = [&](const End& end, float to_center, bool joinable, double radius) {
      if (!land.region.Bounds().Touches(BoxAt(end.point.at))) return;
      ends.push_back(end);
      query.goals.push_back({end.point.height, kSharedToll * to_center});
      ForEachNearSegment(end.point.at, end.point.at, land.region, kBeside,
                         [&](size_t i, float, float distance) {
                           beside[i] = 1;
                           // A centre is wider than a road, and takes its samples from the roads that leave
                           // it.
                           const float rank = radius > spacing ? -1 : distance;
                           if (distance > radius || rank >= nearest[i]) return;
                           nearest[i] = rank;
                           query.goal[i] = joinable ? static_cast<int>(ends.size()) - 1 : -1;
                         });
    };
    for (const int station : tree_) {
      const auto is_here = [station](const Member& member) { return member.station == station; };
      mark({{Stations()[station].at, Stations()[station].height}, station}, to_center_[station],
           joinable_[station], (std::ranges::any_of(draft_.members, is_here) ? 1.7 : 0.85) * spacing);
    }
    for (const FeaturePtr& road : drawn_) {
      if (road == terminal.drawn) continue;
      const bool joined = std::ranges::count(joined_, road) > 0;
      for (const size_t i : road->line->SegmentsNear(land.region.Bounds())) {
        const Point from = road->line->vertices()[i];
        const Point to = road->line->vertices()[i + 1];
        const int64_t pieces = CeilToInt(Apart(from, to) / (2 * kStationStep));
        for (int64_t piece = 0; piece < pieces; ++piece) {
          const Point at = Between(from, to, static_cast<double>(piece) / static_cast<double>(pieces));
          mark({{at, land.HeightAt(at)}}, static_cast<float>(Apart(at, center_)),
               joined && land.wet[land.IndexAt(at)] == Wet::kDry, 0.85 * spacing);
        }
      }
    }
    for (size_t i = 0; i < beside.size(); ++i) {
      if (nearest[i] < kBarred && query.goal[i] < 0) query.toll[i] = kBarred;
      if (beside[i] != 0) query.toll[i] += kBesideToll;
    }
    return ends;
  }

  // Whether it keeps clear of the roads so far, and of its own other legs.
  bool IsClear(std::span<const Waypoint> line) const {
    const double room = rules_.main_width + 2 * country_->verge() + 1;
    const auto mouth = static_cast<size_t>(kMouth / kStationStep);
    const auto bend = static_cast<int>(3 * room / kStationStep);
    Discs own;
    bool is_clear = true;
    for (size_t i = 0; i < line.size(); ++i) {
      if (i + mouth < line.size() && roads_.Clearance(line[i].at, room) < room) return false;
      own.ForEachNear(Box::Around(line[i].at, room), [&](const Disc& other) {
        is_clear =
            is_clear && (static_cast<int>(i) - other.tag <= bend || Apart(other.at, line[i].at) >= room);
      });
      own.Add({line[i].at, 0, static_cast<int>(i)});
    }
    return is_clear;
  }

  // Gives the line heights within the grade. False if it has none, now that it is smoothed and shorter.
  bool Level(std::vector<Waypoint>& line, const Terminal& terminal) const {
    const Land& land = terminal.land;
    Network alone{.ways = {{.kind = RoadKind::kMain}}};
    std::vector<Demand> demands;
    for (const Waypoint& point : line) {
      alone.ways[0].stations.push_back(static_cast<int>(demands.size()));
      alone.stations.push_back({point.at});
      const float surface =
          Max(land.HeightAt(point.at), land.water[land.IndexAt(point.at)] + kPlannedClearance);
      demands.push_back({WantedHeight(surface, point.height)});
    }
    alone.stations.back().pin = Station::Pin::kDrawnRoad;  // That makes it a junction.
    demands.front() = {line.front().height, line.front().height, true};
    demands.back() = {line.back().height, line.back().height, true};
    const Levels levels = SolveLevels(SpansOf(alone, rules_, kPlannedGrade * rules_.max_grade), demands);
    for (size_t i = 0; i < line.size(); ++i) line[i].height = levels.heights[i];
    return levels.conflict <= 0;
  }

  // A quick search may fly over or dive under what switchbacks would climb.
  FoundRoute BestRoute(const Land& land, RouteQuery query) const {
    constexpr float kOffTheGround = 8;
    FoundRoute quick = FindRoute(land, rules_, query);
    const auto is_aloft = [&](const Waypoint& point) {
      const size_t i = land.IndexAt(point.at);
      return std::abs(point.height - Max(land.height[i], land.water[i])) > kOffTheGround;
    };
    if (std::exchange(query.thorough, true) || std::ranges::count_if(quick.points, is_aloft) < 3)
      return quick;
    FoundRoute thorough = FindRoute(land, rules_, query);
    return !thorough.points.empty() && thorough.cost < quick.cost ? thorough : quick;
  }

  bool AddBranch(const Terminal& terminal) {
    if (terminal.drawn && Apart(terminal.start.at, center_) < kStationStep) {
      Stations()[0].pin = Station::Pin::kDrawnRoad;
      return true;
    }
    const Land& land = terminal.land;
    RouteQuery query{.toll = TollsFor(terminal), .goal = {land.region.rect, -1}, .start = terminal.start};
    const std::vector<End> ends = MarkRoads(terminal, query);
    query.heading = terminal.heading;
    query.thorough = terminal.corridor == kWideCorridor;
    query.start.at = query.start.at + terminal.heading.value_or(Point{}) * kGateStub;
    // A gentler route is longer, and has more room for what smoothing takes from it.
    for (const float share : {1.0f, 0.8f, 0.6f}) {
      query.grade = share * kRoutedGrade * rules_.max_grade;
      query.start.height = terminal.start.height;
      if (terminal.heading) {
        const float rise = query.grade * static_cast<float>(kGateStub);
        query.start.height += Clamp(land.HeightAt(query.start.at) - terminal.start.height, -rise, rise);
      }
      FoundRoute route = BestRoute(land, query);
      if (route.points.empty()) return false;
      const End& end = ends[route.goal];
      if (route.points.size() == 1) route.points.emplace_back();
      route.points.front() = query.start;
      route.points.back() = end.point;
      if (terminal.heading) route.points.insert(route.points.begin(), terminal.start);
      // A drawn road may touch another.
      if (route.points.size() == 2 && Apart(terminal.start.at, end.point.at) < kStationStep) return true;
      std::vector<Waypoint> line = Smoothed(route.points, terminal.heading ? 2 * kStationStep : 0, land);
      if (!IsClear(line) || !Level(line, terminal)) continue;
      Build(terminal, line, end);
      return true;
    }
    return false;
  }

  void Build(const Terminal& terminal, std::span<const Waypoint> line, const End& end) {
    const Land& land = terminal.land;
    const int last = end.station >= 0 ? end.station
                                      : AddStation({end.point.at, end.point.height, Station::Pin::kDrawnRoad},
                                                   static_cast<float>(Apart(end.point.at, center_)), false);
    Way way{
        .kind = terminal.kind, .from = terminal.id, .to = MakeKey("junction", head_.id, terminal.id).Word()};
    for (size_t i = 0; i + 1 < line.size(); ++i) {
      const float to_center =
          to_center_[last] + static_cast<float>(kStationStep * static_cast<double>(line.size() - i));
      if (i == 0 && terminal.member) {
        way.stations.push_back(terminal.member->station);
        to_center_[terminal.member->station] = to_center;
        continue;
      }
      const auto [at, height] = line[i];
      const bool joinable = land.wet[land.IndexAt(at)] == Wet::kDry &&
                            std::abs(land.HeightAt(at) - height) < 3 &&
                            Apart(at, line.front().at) > kKeptClear;
      const Station::Pin pin = terminal.drawn ? Station::Pin::kDrawnRoad : Station::Pin::kGate;
      const bool easy = joinable && std::abs(land.HeightAt(at) - height) < 1 &&
                        std::abs(line[i + 1].height - height) < 0.5 * rules_.max_grade * kStationStep;
      way.stations.push_back(
          AddStation({.at = at, .height = height, .pin = i == 0 ? pin : Station::Pin::kFree, .easy = easy},
                     to_center, joinable));
    }
    for (const int station : way.stations) {
      tree_.push_back(station);
      roads_.Add({Stations()[station].at});
    }
    for (const int station : tree_) {
      if (station != last && Apart(Stations()[station].at, end.point.at) < kJunctionSpacing)
        joinable_[station] = false;
    }
    way.stations.push_back(last);
    draft_.branches.push_back({std::move(way), terminal.neighbour});
  }

  const CountryPtr& country_;
  const RoadRules& rules_;
  const Site& head_;
  Point center_;
  std::vector<Site> hubs_;
  Features drawn_;
  std::vector<Terminal> terminals_;  // In the order in which they are joined.

  Draft draft_;
  std::vector<float> to_center_;  // These two are for each station.
  std::vector<bool> joinable_;
  std::vector<int> tree_;  // The stations that lead to the centre.
  Discs roads_;
  Features joined_;
};

}  // namespace

Draft MakeDraft(const CountryPtr& country, const Site& head, StepContext& context) {
  return Drafter(country, head).Make(context);
}

}  // namespace terrane::settle
