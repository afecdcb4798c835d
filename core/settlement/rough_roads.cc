#include "core/settlement/rough_roads.h"

#include <set>

#include "core/settlement/district.h"
#include "core/settlement/links.h"

namespace terrane::settle {
namespace {

FeaturePtr RoadAlong(const Country& country, const Link& link) {
  std::vector<Point> points = link.before;
  points.insert(points.end(), link.after.begin(), link.after.end());
  return std::make_shared<const Feature>(Feature{.id = link.id,
                                                 .line = Spline::Through(points),
                                                 .width = country.roads.WidthOf(link.kind),
                                                 .digest = MakeKey(country.digest, link.id)});
}

}  // namespace

void AddRoughRoadsNear(const CountryPtr& country, const Box& box, StepContext& context, Features& roads) {
  std::set<uint64_t> added;
  for (const Site& head : HeadsNear(country, box, context)) {
    if (!country->tables[head.table].is_hub) continue;
    const std::vector<Site> hubs =
        SitesIn(country, Box::Around(head.seat, 2 * country->roads.territory()), context, IsHub);
    if (context.stopped()) continue;
    for (const Site& other : hubs) {
      if (!AreNeighbours(*country, head, other, hubs)) continue;
      const auto link = RoughLinkBetween(country, head, other, context);
      if (link && link->kind != RoadKind::kNone && added.insert(link->id).second)
        roads.push_back(RoadAlong(*country, *link));
    }
  }
}

}  // namespace terrane::settle
