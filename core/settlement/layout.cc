#include "core/settlement/layout.h"

#include <algorithm>

namespace terrane::settle {
namespace {

Box LandOf(const Country& country, const Site& site, Point center) {
  return Box::Around(center, site.radius + (country.tables[site.table].fields > 0 ? kFieldBelt : 48));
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
  layout.bounds = layout.built.front();
  for (const Box& box : layout.built) layout.bounds = layout.bounds.Union(box);
  for (const Settlement& one : layout.settlements)
    layout.bounds = layout.bounds.Union(LandOf(country, one.site, one.center));
}

struct LaidDistrict {
  Layouts parts;
};

size_t ByteSize(const LaidDistrict& district) {
  constexpr size_t kOutlineBytes = 160;
  size_t bytes = 0;
  for (const auto& part : district.parts) {
    bytes += sizeof(Layout) + ByteSize(part->network) + part->built.capacity() * sizeof(Box);
    for (const Settlement& one : part->settlements)
      bytes += sizeof(one) + (one.plots.capacity() + one.fields.capacity()) * (sizeof(Plot) + kOutlineBytes);
  }
  return bytes;
}

LaidDistrict LayDistrict(const CountryPtr& country, const Site& head, StepContext& context) {
  const auto plan = PlanOf(country, head, context);
  if (!plan) return {};
  std::vector<Land> lands;
  std::vector<Site> sites = plan->outsiders;
  for (const Member& member : plan->members) {
    const Point center = plan->network.stations[member.station].at;
    lands.push_back(ReadLand(country, LandOf(*country, member.site, center), kRoadSpacing, context));
    sites.push_back(member.site);
  }
  if (context.stopped()) return {};

  Layout layout{.network = plan->network};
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
  LaidDistrict district;
  for (Layout& part : CutIntoParts(std::move(layout))) {
    part.key = MakeKey(head.id, district.parts.size());
    NoteWhatIsBuilt(*country, part);
    district.parts.push_back(std::make_shared<const Layout>(std::move(part)));
  }
  return district;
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

Layouts LayoutsIn(const CountryPtr& country, const Site& head, const Box& box, StepContext& context) {
  const auto district = context.Need(MakeStep<LaidDistrict>(
      country->StepFor("settled_layout", head.id),
      [country, head](StepContext& inner) { return LayDistrict(country, head, inner); }));
  Layouts near = district ? district->parts : Layouts{};
  std::erase_if(near, [&](const auto& part) { return !part->bounds.Touches(box); });
  return near;
}

}  // namespace terrane::settle
