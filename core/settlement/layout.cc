#include "core/settlement/layout.h"

#include <algorithm>

namespace terrane::settle {
namespace {

Box LandOf(const Country& country, const Plan& plan, const Member& member) {
  return Box::Around(plan.network.stations[member.station].at,
                     member.site.radius + (country.tables[member.site.table].fields > 0 ? kFieldBelt : 32));
}

void AddDrawnRoads(const Features& drawn, Township& town) {
  for (const FeaturePtr& road : drawn) {
    const std::vector<Point>& vertices = road->line->vertices();
    for (const size_t i : road->line->SegmentsNear(town.land.region.Bounds())) {
      const int64_t pieces =
          std::max<int64_t>(CeilToInt(Apart(vertices[i], vertices[i + 1]) / kStationStep), 1);
      std::vector<Point> line;
      for (int64_t piece = 0; piece <= pieces; ++piece)
        line.push_back(
            Between(vertices[i], vertices[i + 1], static_cast<double>(piece) / static_cast<double>(pieces)));
      town.AddRoad(line, {}, road->width, 1);
    }
  }
}

void OpenSquare(Township& town) {
  constexpr double kLeastSquare = 4;
  Settlement& settlement = town.settlement;
  const double room = town.water.Clearance(settlement.center, town.rules.square);
  settlement.square = room < std::min(kLeastSquare, town.rules.square) ? 0 : std::max(room, 0.0);
}

// Leaves out the stations that trimming has freed.
void Renumber(Layout& layout) {
  std::vector<Station> kept;
  std::vector<int> numbers(layout.network.stations.size(), -1);
  const auto renumber = [&](int& station) {
    if (station < 0) return;
    if (numbers[station] < 0) {
      numbers[station] = static_cast<int>(kept.size());
      kept.push_back(layout.network.stations[station]);
    }
    station = numbers[station];
  };
  for (Way& way : layout.network.ways) std::ranges::for_each(way.stations, renumber);
  for (Settlement& settlement : layout.settlements) {
    renumber(settlement.station);
    for (Plot& plot : settlement.plots) renumber(plot.station);
  }
  layout.network.stations = std::move(kept);
}

void NoteWhatIsBuilt(const Country& country, Layout& layout) {
  constexpr size_t kStationsInBox = 32;
  for (const Way& way : layout.network.ways) {
    const std::vector<Point> line = layout.network.LineOf(way);
    for (size_t first = 0; first + 1 < line.size(); first += kStationsInBox) {
      layout.built.push_back(
          BoundsOf(std::span(line).subspan(first, std::min(kStationsInBox + 1, line.size() - first)))
              .Grown(country.roads.WidthOf(way.kind) / 2 + country.verge() + kWidestBank));
    }
  }
  for (const Settlement& settlement : layout.settlements) {
    Box box = Box::Around(settlement.center, settlement.square);
    for (const Plot& plot : settlement.plots) box = box.Union(BoundsOf(plot.outline));
    layout.built.push_back(box.Grown(PadMargin(country) + kWidestBank));
  }
}

Layout MakeLayout(const CountryPtr& country, const Site& head, StepContext& context) {
  const auto plan = PlanOf(country, head, context);
  if (!plan) return {};
  std::vector<Land> lands;
  std::vector<Site> sites = plan->outsiders;
  for (const Member& member : plan->members) {
    lands.push_back(ReadLand(country, LandOf(*country, *plan, member), kRoadSpacing, context));
    sites.push_back(member.site);
  }
  if (context.stopped()) return {};

  Layout layout{plan->network};
  for (size_t i = 0; i < lands.size(); ++i) {
    const Member& member = plan->members[i];
    const Box box = lands[i].region.Bounds();
    Settlement settlement{member.site, member.station, layout.network.stations[member.station].at};
    Township town{*country,   country->tables[member.site.table],
                  lands[i],   layout.network,
                  settlement, WaterIn(lands[i], box)};
    OpenSquare(town);
    for (const Way& way : layout.network.ways)
      town.AddRoad(layout.network.LineOf(way), way.stations, country->roads.WidthOf(way.kind), 1);
    AddDrawnRoads(DrawnRoadsNear(*country, box, context), town);
    LayStreets(town);
    LayPlots(town);
    TrimStreets(town);
    LayFields(town, sites);
    for (Station& station : layout.network.stations) {
      if (settlement.square > 0 && town.OutTo(station.at) < settlement.square + kStationStep)
        station.level = true;
    }
    layout.settlements.push_back(std::move(settlement));
  }
  Renumber(layout);
  NoteWhatIsBuilt(*country, layout);
  return layout;
}

}  // namespace

void Township::AddRoad(std::span<const Point> line, std::span<const int> stations, double width,
                       double unpopularity) {
  const Box near = land.region.Bounds();
  // Discs a station apart have to be this much wider to cover the edge between them.
  const double radius = Length(width / 2 + country.verge(), kStationStep / 2);
  for (size_t i = 0; i < line.size(); ++i) {
    if (!near.Touches(BoxAt(line[i]))) continue;
    const int station = stations.empty() ? -1 : stations[i];
    roads.Add({line[i], radius, station});
    if (OutTo(line[i]) > settlement.site.radius) continue;
    const Point side = Right(Unit(line[std::min(i + 2, line.size() - 1)] - line[i - std::min<size_t>(i, 2)]));
    for (const Point away : {side, side * -1})
      kerbs.push_back({line[i] + away * radius, away, station, unpopularity * OutTo(line[i])});
  }
}

size_t ByteSize(const Layout& layout) {
  constexpr size_t kOutlineBytes = 160;
  size_t bytes = ByteSize(layout.network) + layout.built.capacity() * sizeof(Box);
  for (const Settlement& one : layout.settlements)
    bytes += sizeof(one) + (one.plots.capacity() + one.fields.capacity()) * (sizeof(Plot) + kOutlineBytes);
  return bytes;
}

std::shared_ptr<const Layout> LayoutOf(const CountryPtr& country, const Site& head, StepContext& context) {
  return context.Need(
      MakeStep<Layout>(country->StepFor("settled_layout", head.id),
                       [country, head](StepContext& inner) { return MakeLayout(country, head, inner); }));
}

}  // namespace terrane::settle
