#include "core/settlement/district.h"

#include <algorithm>
#include <array>

namespace terrane::settle {
namespace {

// Metres past its buildings, or past a road, within which a district can change the ground or the plants.
constexpr double kOverhang = 48;

std::shared_ptr<const Draft> DraftOf(const CountryPtr& country, const Site& head, StepContext& context) {
  StepInfo info = country->StepFor("settled_draft", head.id);
  info.costly = true;
  return context.Need(
      MakeStep<Draft>(info, [country, head](StepContext& inner) { return MakeDraft(country, head, inner); }));
}

// For each station, the busiest kind of road that passes it on the way from something that can be reached.
std::vector<RoadKind> TrafficOn(const CountryPtr& country, const Draft& draft, StepContext& context) {
  std::vector<int> next(draft.stations.size(), -1);
  std::vector<RoadKind> traffic(draft.stations.size(), RoadKind::kNone);
  for (const Draft::Branch& branch : draft.branches) {
    const Way& way = branch.way;
    for (size_t i = 1; i < way.stations.size(); ++i) next[way.stations[i - 1]] = way.stations[i];
    if (branch.neighbour) {
      const auto other = DraftOf(country, *branch.neighbour, context);
      const auto meets = [&](const Draft::Branch& one) { return one.way.from == way.from; };
      if (!other || std::ranges::none_of(other->branches, meets)) continue;
    }
    for (int at = way.stations.front(); at >= 0; at = next[at]) traffic[at] = std::max(traffic[at], way.kind);
  }
  return traffic;
}

Plan MakePlan(const CountryPtr& country, const Site& head, StepContext& context) {
  const auto draft = DraftOf(country, head, context);
  if (!draft) return {};
  const std::vector<RoadKind> traffic = TrafficOn(country, *draft, context);
  if (context.stopped()) return {};

  Plan plan{.members = draft->members, .outsiders = draft->outsiders};
  std::vector<int> numbers(draft->stations.size(), -1);
  const auto number = [&](int station) {
    if (numbers[station] < 0) {
      numbers[station] = static_cast<int>(plan.network.stations.size());
      plan.network.stations.push_back(draft->stations[station]);
    }
    return numbers[station];
  };
  std::vector<uint64_t> nodes(draft->stations.size());
  for (Member& member : plan.members) {
    nodes[member.station] = member.site.id;
    member.station = number(member.station);
  }
  for (const Draft::Branch& branch : draft->branches) {
    const std::vector<int>& stations = branch.way.stations;
    if (traffic[stations[stations.size() - 2]] == RoadKind::kNone) continue;
    nodes[stations.front()] = branch.way.from;
    if (nodes[stations.back()] == 0) nodes[stations.back()] = branch.way.to;
  }
  for (const Draft::Branch& branch : draft->branches) {
    const std::vector<int>& stations = branch.way.stations;
    for (size_t i = 0; i + 1 < stations.size(); ++i) {
      if (traffic[stations[i]] == RoadKind::kNone) continue;
      if (nodes[stations[i]] != 0) {
        plan.network.ways.push_back({MakeKey("way", head.id, nodes[stations[i]]).Word(),
                                     traffic[stations[i]],
                                     {number(stations[i])},
                                     nodes[stations[i]]});
      }
      plan.network.ways.back().stations.push_back(number(stations[i + 1]));
      plan.network.ways.back().to = nodes[stations[i + 1]];
    }
  }
  return plan;
}

struct Heads {
  std::vector<Site> sites;
  size_t of_settlements = 0;  // These come first.
};
size_t ByteSize(const Heads& heads) { return heads.sites.capacity() * sizeof(Site); }

double MetresToBox(Point at, const Box& box) {
  return Apart(at, {std::clamp(at.x, box.min.x, box.max.x), std::clamp(at.z, box.min.z, box.max.z)});
}

Heads FindHeads(const CountryPtr& country, const Box& box, StepContext& context) {
  const double territory = country->roads.territory();
  const Box around = box.Grown(WidestExtent(*country, IsAny));
  const std::vector<Site> sites = SitesIn(country, around, context, IsAny);
  const std::vector<Site> hubs = SitesIn(country, around.Grown(territory), context, IsHub);
  if (context.stopped()) return {};
  Heads heads;
  for (const Site& site : sites) {
    const double belt = country->tables[site.table].fields > 0 ? kFieldBelt : kOverhang;
    if (MetresToBox(site.seat, box) <= site.extent + belt)
      heads.sites.push_back(HeadOf(*country, site, hubs));
  }
  heads.of_settlements = heads.sites.size();
  const Box near = box.Grown(kOverhang);
  const std::array<Point, 4> corners{
      {near.min, {near.max.x, near.min.z}, near.max, {near.min.x, near.max.z}}};
  for (const Site& hub : hubs) {
    const auto has_it_all = [&](const Site& other) {
      return other.id != hub.id && std::ranges::all_of(corners, [&](Point at) {
               return InsideBorder(at, hub.seat, other.seat) < 0;
             });
    };
    if (MetresToBox(hub.seat, near) <= territory && std::ranges::none_of(hubs, has_it_all))
      heads.sites.push_back(hub);
  }
  return heads;
}

}  // namespace

size_t ByteSize(const Draft& draft) {
  return draft.stations.capacity() * (sizeof(Station) + sizeof(int)) +
         draft.branches.capacity() * sizeof(Draft::Branch) +
         (draft.members.capacity() + draft.outsiders.capacity()) * sizeof(Member);
}

size_t ByteSize(const Plan& plan) {
  return ByteSize(plan.network) + (plan.members.capacity() + plan.outsiders.capacity()) * sizeof(Member);
}

std::shared_ptr<const Plan> PlanOf(const CountryPtr& country, const Site& head, StepContext& context) {
  return context.Need(
      MakeStep<Plan>(country->StepFor("settled_plan", head.id),
                     [country, head](StepContext& inner) { return MakePlan(country, head, inner); }));
}

const Site& HeadOf(const Country& country, const Site& site, std::span<const Site> hubs) {
  const SettlementRules& table = country.tables[site.table];
  const Site* head = &site;
  if (table.is_hub || table.road == RoadKind::kNone) return site;
  double least = country.roads.territory() - kCenterShift;
  for (const Site& hub : hubs) {
    if (Apart(hub.seat, site.seat) >= least) continue;
    least = Apart(hub.seat, site.seat);
    head = &hub;
  }
  return *head;
}

double WidestExtent(const Country& country, const std::function<bool(const SettlementRules&)>& wanted) {
  double widest = 0;
  for (const SettlementRules& table : country.tables) {
    if (wanted(table))
      widest =
          std::max(widest, kCenterShift + table.MostRadius() + (table.fields > 0 ? kFieldBelt : kOverhang));
  }
  return widest;
}

std::vector<Site> HeadsNear(const CountryPtr& country, const Box& box, StepContext& context,
                            Holding holding) {
  // Many regions share the few squares that they touch.
  double side = 256;
  while (2 * side < std::max(box.max.x - box.min.x, box.max.z - box.min.z)) side *= 2;
  std::vector<Site> heads;
  ForEachPoint(
      Rect::Spanning(FloorToInt(box.min.x / side), FloorToInt(box.min.z / side), FloorToInt(box.max.x / side),
                     FloorToInt(box.max.z / side)),
      [&](int64_t x, int64_t z) {
        const Point corner = Point{static_cast<double>(x), static_cast<double>(z)} * side;
        const auto found = context.Need(MakeStep<Heads>(
            country->StepFor("settled_heads", side, x, z), [country, corner, side](StepContext& inner) {
              return FindHeads(country, {corner, corner + Point{side, side}}, inner);
            }));
        if (!found) return;
        std::copy_n(found->sites.begin(),
                    holding == Holding::kAnything ? found->sites.size() : found->of_settlements,
                    std::back_inserter(heads));
      });
  std::ranges::sort(heads, {}, &Site::id);
  const auto same = [](const Site& a, const Site& b) { return a.id == b.id; };
  heads.erase(std::unique(heads.begin(), heads.end(), same), heads.end());
  return heads;
}

}  // namespace terrane::settle
