// The quantities behind the masks of settlements and roads. None of them needs the finest ground.
#include <algorithm>

#include "core/field/scene.h"
#include "core/settlement/settled.h"

namespace terrane::settle {
namespace {

// In metres: how far around its plots a settlement is wholly cleared, and where its clearing has ended; the
// same for its fields; and the width of a field's edge.
constexpr float kPlotClearing[] = {10, 30};
constexpr float kFieldClearing[] = {2, 9};
constexpr float kFieldEdge = 1.5f;

// Each sample holds the most that any shape gives it.
class Canvas {
 public:
  explicit Canvas(const Region& region) : region_(region), box_(region.Bounds()) {}

  // `share` takes the metres outside the shape, and is 0 from `reach` on.
  template <class Distance, class Share>
  void Add(const Box& bounds, double reach, Distance outside, Share share) {
    if (!bounds.Grown(reach).Touches(box_)) return;
    if (values_.empty()) values_ = Grid<float>(region_.rect, 0);
    ForEachPoint(region_.Within(bounds.Grown(reach)).rect, [&](int64_t x, int64_t z) {
      float& value = values_.at(x, z);
      if (value < 1)
        value = Max(value, share(static_cast<float>(outside(Point{region_.Metres(x), region_.Metres(z)}))));
    });
  }
  template <class Share>
  void Add(const Outline& outline, double reach, Share share) {
    Add(
        BoundsOf(outline), reach, [&](Point at) { return Outside(outline, at); }, share);
  }

  Values Take() { return values_.empty() ? Values::Uniform(0) : Values(std::move(values_)); }

 private:
  Region region_;
  Box box_;
  Grid<float> values_;
};

void PaintPart(const Country& country, const Settlement& settlement, SettlementPart part, double spacing,
               Canvas& canvas) {
  using enum SettlementPart;
  const auto inside = [](float metres) { return metres <= 0 ? 1.0f : 0.0f; };
  // It fades over one sample, so that a slanting edge is not jagged.
  const auto smooth = [spacing](float metres) { return Saturate(-metres / static_cast<float>(spacing)); };
  const auto around_plots = [](float metres) {
    return SmoothStep(kPlotClearing[1], kPlotClearing[0], metres);
  };
  const auto off_square = [&](Point at) { return Apart(at, settlement.center) - settlement.square; };
  const Box square = Box::Around(settlement.center, settlement.square);
  if (part == kSquare && settlement.square > 0) canvas.Add(square, 0, off_square, smooth);
  if (part == kClearing) canvas.Add(square, kPlotClearing[1], off_square, around_plots);
  for (const Plot& plot : settlement.plots) {
    if (part == kPlot) canvas.Add(plot.outline, 0, inside);
    if (part == kClearing) canvas.Add(plot.outline, kPlotClearing[1], around_plots);
    if (part == kFloor)
      canvas.Add(Rectangle(plot.center, plot.front, plot.half), country.verge(),
                 [&](float metres) { return metres <= country.verge() ? 1.0f : 0.0f; });
  }
  for (const Farmland& field : settlement.fields) {
    if (part == kField || (part == kPasture && field.crop == Crop::kPasture) ||
        (part == kGrain && field.crop == Crop::kGrain) || (part == kTilled && field.crop == Crop::kTilled))
      canvas.Add(field.outline, 0, smooth);
    if (part == kHedge)
      canvas.Add(field.outline, kFieldEdge,
                 [](float metres) { return metres > 0 && metres <= kFieldEdge ? 1.0f : 0.0f; });
    if (part == kClearing)
      canvas.Add(field.outline, kFieldClearing[1],
                 [](float metres) { return SmoothStep(kFieldClearing[1], kFieldClearing[0], metres); });
  }
}

template <class Evaluate>
FieldPtr SettledField(const Country& country, std::string_view reads, const Key& which, Evaluate evaluate) {
  return MakeField({.digest = MakeKey(reads, country.digest, which),
                    .evaluate = evaluate,
                    .reads = reads,
                    .cost = 6,
                    .shared = true});
}

bool IsOf(const Country& country, const Site& site, const std::string& name) {
  return name.empty() || country.tables[site.table].name == name;
}

FieldPtr PartField(const CountryPtr& country, SettlementPart part, const std::string& name) {
  return SettledField(
      *country, "settlement", MakeKey(static_cast<int>(part), name), [=](Scene& scene, const Region& region) {
        Canvas canvas(region);
        if (region.spacing() > kSettledSpacing || region.rect.empty()) return canvas.Take();
        // Only the districts that have a settlement near are laid out.
        const Box box = region.Bounds();
        for (const Site& head : HeadsNear(country, box, scene.context(), Holding::kSettlements)) {
          for (const auto& layout : LayoutsIn(country, head, box, scene.context())) {
            for (const Settlement& settlement : layout->settlements) {
              if (IsOf(*country, settlement.site, name))
                PaintPart(*country, settlement, part, region.spacing(), canvas);
            }
          }
        }
        return canvas.Take();
      });
}

FieldPtr DistanceField(const CountryPtr& country, double limit, const std::string& name) {
  return SettledField(
      *country, "settlement_distance", MakeKey(limit, name), [=](Scene& scene, const Region& region) {
        if (region.spacing() > kFarSpacing || region.rect.empty())
          return Values::Uniform(static_cast<float>(limit));
        Grid<float> metres(region.rect, static_cast<float>(limit));
        const auto is_wanted = [&](const SettlementRules& table) {
          return name.empty() || table.name == name;
        };
        for (const Site& site :
             SitesIn(country, region.Bounds().Grown(limit + kCenterShift), scene.context(), is_wanted)) {
          const Point center = CenterOf(country, site, scene.context()).at;
          if (scene.context().stopped()) continue;
          ForEachNearSegment(center, center, region, limit,
                             [&](size_t i, float, float distance) { metres[i] = Min(metres[i], distance); });
        }
        return Values::Settled(std::move(metres));
      });
}

void MarkRoads(const CountryPtr& country, const Region& region, StepContext& context, Grid<float>& near) {
  if (region.spacing() > kFarSpacing) return;
  const double reach = 0.6 * region.spacing();
  for (const Built& part : BuiltNear(country, region.Bounds().Grown(reach), /*with_works=*/false, context)) {
    const Network& network = part.layout->network;
    for (const Way& way : network.ways) {
      const double half_width = std::max<double>(country->roads.WidthOf(way.kind) / 2, reach);
      for (size_t i = 1; i < way.stations.size(); ++i) {
        ForEachNearSegment(network.stations[way.stations[i - 1]].at, network.stations[way.stations[i]].at,
                           region, half_width, [&](size_t sample, float, float) { near[sample] = 1; });
      }
    }
  }
}

}  // namespace

SettlementFields MakeSettlementFields(const CountryPtr& country) {
  SettlementFields fields{.known = true};
  if (!country) return fields;
  for (const SettlementRules& table : country->tables) {
    fields.names.push_back(table.name);
    for (const BuildingRules& building : table.buildings) fields.builders[building.name] = building.seed;
  }
  fields.buildings = [country](const Box& square, StepContext& context) {
    return BuildingsIn(country, square, context);
  };
  fields.digest = country->digest;
  fields.part = [country](SettlementPart part, const std::string& name) {
    return PartField(country, part, name);
  };
  fields.distance = [country](double limit, const std::string& name) {
    return DistanceField(country, limit, name);
  };
  fields.mark_roads = [country](const Region& region, StepContext& context, Grid<float>& near) {
    MarkRoads(country, region, context, near);
  };
  return fields;
}

}  // namespace terrane::settle
