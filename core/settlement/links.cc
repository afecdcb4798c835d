#include "core/settlement/links.h"

#include <algorithm>

namespace terrane::settle {
namespace {

// Hubs are no neighbours if a third sees them further apart than the angle with this cosine, 78 degrees.
constexpr double kWidestView = 0.2;
// A link may cost this many times its straight length. A short cut, which has a hub near both its ends to go
// round by, must be far cheaper.
constexpr float kDearestLink = 16;
constexpr float kDearestShortCut = 2.6f;
// Metres that a link keeps from the territory of any third hub.
constexpr double kThirdMargin = 80;
constexpr float kDrawnToll = 0.3f;

class Linker {
 public:
  Linker(const CountryPtr& country, const Site& from, const Site& to)
      : country_(country),
        from_(from),
        to_(to),
        length_(Apart(from.seat, to.seat)),
        middle_(Between(from.seat, to.seat, 0.5)),
        radius_(0.7 * length_ + 300) {}

  Link Route(StepContext& context) {
    Gather(context);
    const Land land = ReadLand(country_, Box::Around(middle_, radius_), kRoughSpacing, context);
    if (context.stopped()) return {};

    const FoundRoute route = FindRoute(land, country_->roads, Query(land));
    const bool is_short_cut = std::ranges::any_of(thirds_, [&](const Site& third) {
      return std::max(Apart(third.seat, from_.seat), Apart(third.seat, to_.seat)) < length_;
    });
    if (route.points.size() < 2 || route.cost > (is_short_cut ? kDearestShortCut : kDearestLink) * length_)
      return {};
    Link link{.id = MakeKey("link", from_.id, to_.id).Word()};
    for (const Waypoint& point : route.points)
      (Side(point.at) > 0 ? link.before : link.after).push_back(point.at);
    if (link.before.empty() || link.after.empty()) return {};
    link.kind = is_short_cut ? RoadKind::kTrack
                             : std::min(country_->tables[from_.table].road, country_->tables[to_.table].road);
    return link;
  }

  Link WithGate(Link link, StepContext& context) {
    Gather(context);
    return PlaceGate(link, context) ? link : Link{};
  }

 private:
  void Gather(StepContext& context) {
    const Box box = Box::Around(middle_, radius_);
    const double furthest = std::min(country_->roads.territory(), Length(radius_, length_ / 2));
    thirds_ = SitesIn(country_, box.Grown(furthest + 2 * kThirdMargin), context, IsHub);
    std::erase_if(thirds_, [&](const Site& one) { return one.id == from_.id || one.id == to_.id; });
    others_ = SitesIn(country_, box, context, IsNoHub);
    drawn_ = DrawnRoadsNear(*country_, box, context);
  }

  double Side(Point at) const { return InsideBorder(at, from_.seat, to_.seat); }

  bool IsOpen(Point at, double margin) const {
    const Point own = Side(at) > 0 ? from_.seat : to_.seat;
    const double out = Apart(at, own);
    if (out + kThirdMargin > country_->roads.territory() || Apart(at, middle_) > radius_) return false;
    const auto is_near = [&](const Site& one, double metres) {
      return Dot(at - one.seat, at - one.seat) < metres * metres;
    };
    return std::ranges::none_of(thirds_,
                                [&](const Site& third) {
                                  return is_near(third, out + 2 * kThirdMargin) &&
                                         InsideBorder(at, own, third.seat) < kThirdMargin;
                                }) &&
           std::ranges::none_of(others_, [&](const Site& one) { return is_near(one, one.extent + margin); });
  }

  RouteQuery Query(const Land& land) const {
    const Rect& rect = land.region.rect;
    RouteQuery query{.toll = Grid<float>(rect),
                     .goal = {rect, -1},
                     .goals = {{}},
                     .start = {from_.seat, land.HeightAt(from_.seat)},
                     .grade = 0.7f * country_->roads.max_grade,
                     .rough = true};
    std::vector<bool> is_past(rect.area());
    ForEachPoint(rect, [&](int64_t x, int64_t z) {
      const Point at = land.PlaceOf(x, z);
      query.toll.at(x, z) = IsOpen(at, 0) ? WanderingToll(*country_, at) : kBarred;
      is_past[query.toll.IndexOf(x, z)] = Side(at) <= 0;
    });
    for (const FeaturePtr& road : drawn_) {
      const Grid<float> metres = road->line->Distances(land.region, 0.72 * land.region.spacing());
      for (size_t i = 0; i < metres.size(); ++i) {
        if (metres[i] < kBarred && query.toll[i] < kBarred) query.toll[i] = kDrawnToll;
      }
    }
    query.goal[land.IndexAt(to_.seat)] = 0;
    // It crosses the border once, and where there is room for a level gate.
    query.crossing = [&land, is_past = std::move(is_past)](size_t from, size_t to) {
      if (is_past[from] == is_past[to]) return 0.0f;
      const Wet wet = std::max(land.wet[from], land.wet[to]);
      if (is_past[from] || wet == Wet::kOpen) return kBarred;
      return 3000 * Square(Max(land.grade[from], land.grade[to])) + (wet == Wet::kDry ? 0 : 120.0f);
    };
    return query;
  }

  bool IsOnDrawnRoad(Point at) const {
    return std::ranges::any_of(drawn_, [at](const FeaturePtr& road) {
      return !road->line->SegmentsNear(Box::Around(at, kKeptClear)).empty();
    });
  }

  // Metres of earthwork, or their like, that a level road through a gate would take.
  static double Trouble(const Land& land, Point gate, Point heading, float grade) {
    const float level = land.HeightAt(gate);
    double trouble = 12 * land.grade[land.IndexAt(gate)];
    for (int step = -4; step <= 4; ++step) {
      const double out = step * kGateStub / 3;
      const Point at = gate + heading * out;
      const Wet wet = land.wet[land.IndexAt(at)];
      if (wet != Wet::kDry && (std::abs(step) < 2 || land.water[land.IndexAt(at)] > level)) return kInfinity;
      trouble += std::max(std::abs(land.HeightAt(at) - level) - 0.5 * grade * std::abs(out), 0.0) / 2 +
                 (wet == Wet::kDry ? 0 : 2);
    }
    return trouble;
  }

  // Slides it along the border, and turns it, to suit the finer land.
  bool PlaceGate(Link& link, StepContext& context) const {
    constexpr int kSlides = 10;
    constexpr double kSlide = 16;
    const Point last = link.before.back();
    const Point crossing = Between(last, link.after[0], Side(last) / (Side(last) - Side(link.after[0])));
    if (IsOnDrawnRoad(crossing)) return false;
    const Land land =
        ReadLand(country_, Box::Around(crossing, kSlides * kSlide + 2 * kGateStub), kRoadSpacing, context);
    if (context.stopped()) return false;
    const Point across = Unit(to_.seat - from_.seat);
    const Point course = Unit(link.after[std::min<size_t>(1, link.after.size() - 1)] -
                              link.before[link.before.size() - std::min<size_t>(2, link.before.size())]);
    double least = kInfinity;
    for (int slide = -kSlides; slide <= kSlides; ++slide) {
      const Point gate = crossing + Right(across) * (slide * kSlide);
      if (!IsOpen(gate, kKeptClear + kGateStub) || IsOnDrawnRoad(gate)) continue;
      for (int turn = -3; turn <= 3; ++turn) {
        const Point heading = Turned(across, 16 * turn);
        const double trouble = Trouble(land, gate, heading, country_->roads.max_grade) +
                               0.3 * std::abs(slide) + 6 * (1 - Dot(heading, course));
        if (trouble >= least) continue;
        least = trouble;
        link.gate = {gate, land.HeightAt(gate)};
        link.heading = heading;
      }
    }
    return least < kInfinity;
  }

  const CountryPtr& country_;
  const Site& from_;
  const Site& to_;
  const double length_;
  const Point middle_;
  const double radius_;  // Of the disc that it searches.
  std::vector<Site> thirds_;
  std::vector<Site> others_;  // Those that are no hubs.
  Features drawn_;
};

}  // namespace

size_t ByteSize(const Link& link) { return (link.before.capacity() + link.after.capacity()) * sizeof(Point); }

bool AreNeighbours(const Country& country, const Site& a, const Site& b, std::span<const Site> hubs) {
  const double length = Apart(a.seat, b.seat);
  if (a.id == b.id || length > country.roads.reach) return false;
  return std::ranges::none_of(hubs, [&](const Site& third) {
    return third.id != a.id && third.id != b.id &&
           std::max(Apart(third.seat, a.seat), Apart(third.seat, b.seat)) < length &&
           Dot(Unit(a.seat - third.seat), Unit(b.seat - third.seat)) < kWidestView;
  });
}

std::shared_ptr<const Link> RoughLinkBetween(const CountryPtr& country, const Site& a, const Site& b,
                                             StepContext& context) {
  if (b.id < a.id) return RoughLinkBetween(country, b, a, context);
  StepInfo info = country->StepFor("settled_rough_link", a.id, b.id);
  info.costly = true;
  return context.Need(MakeStep<Link>(
      info, [country, a, b](StepContext& inner) { return Linker(country, a, b).Route(inner); }));
}

std::shared_ptr<const Link> LinkBetween(const CountryPtr& country, const Site& a, const Site& b,
                                        StepContext& context) {
  if (b.id < a.id) return LinkBetween(country, b, a, context);
  return context.Need(
      MakeStep<Link>(country->StepFor("settled_link", a.id, b.id), [country, a, b](StepContext& inner) {
        const auto rough = RoughLinkBetween(country, a, b, inner);
        if (!rough || rough->kind == RoadKind::kNone) return Link{};
        return Linker(country, a, b).WithGate(*rough, inner);
      }));
}

}  // namespace terrane::settle
