// What a features tile shows of settlements and their roads. The finer the tile, the later the stage that it
// reads.
#include <algorithm>
#include <map>

#include "core/settlement/place_names.h"
#include "core/settlement/settled.h"

namespace terrane::settle {
namespace {

class FeatureWriter {
 public:
  FeatureWriter(const Country& country, const Region& tile, FeaturesTile& made)
      : country_(country), tile_(tile), square_(tile.Bounds()), features_(made.features) {}

  // `heights` are those of the stations as built, or empty.
  void AddWays(const Network& network, std::span<const float> heights) {
    for (const Way& way : network.ways) {
      AddLine({.id = way.id,
               .width = country_.roads.WidthOf(way.kind),
               .type = std::string(kRoadKindNames[static_cast<int>(way.kind)]),
               .from = way.from,
               .to = way.to,
               .settlement = way.settlement},
              network, way.stations, heights);
    }
  }

  void AddCenter(const Site& site, const Station& center) {
    if (!square_.Touches(BoxAt(center.at)) || center.at.x == square_.max.x || center.at.z == square_.max.z)
      return;
    TileFeature& shown = features_.emplace_back(TileFeature{.id = site.id,
                                                            .kind = FeatureKind::kSettlement,
                                                            .name = NameOf(country_, site),
                                                            .width = static_cast<float>(2 * site.radius),
                                                            .type = country_.tables[site.table].name});
    Append(center.at, center.height, shown.line);
  }

  void AddFields(const Settlement& settlement) {
    for (const Farmland& field : settlement.fields) {
      AddOutline({.id = field.id,
                  .kind = FeatureKind::kField,
                  .type = std::string(kCropNames[static_cast<int>(field.crop)]),
                  .settlement = settlement.site.id},
                 field.outline, field.heights);
    }
  }

  void AddPlots(const Settlement& settlement, std::span<const std::optional<float>> floors) {
    for (size_t i = 0; i < floors.size(); ++i) {
      const Plot& plot = settlement.plots[i];
      if (!floors[i]) continue;
      AddOutline({.id = plot.id,
                  .kind = FeatureKind::kPlot,
                  .type = country_.tables[settlement.site.table].buildings[plot.building].name,
                  .settlement = settlement.site.id},
                 plot.outline, std::vector(plot.outline.size(), *floors[i]));
    }
  }

  void AddCrossing(const Crossing& crossing, const Network& network, std::span<const float> heights) {
    const Way& way = network.ways[crossing.way];
    const auto stations = std::span(way.stations).subspan(crossing.first, crossing.last - crossing.first + 1);
    TileFeature shown{.id = crossing.id,
                      .kind = crossing.bed == Bed::kFord ? FeatureKind::kFord : FeatureKind::kTunnel,
                      .width = country_.roads.WidthOf(way.kind),
                      .road = way.id};
    if (!crossing.bridge) return AddLine(shown, network, stations, heights);
    const std::vector<Slab>& slabs = crossing.bridge->slabs;
    if (std::ranges::none_of(slabs, [&](const Slab& slab) { return slab.Bounds().Touches(square_); })) return;
    shown.kind = FeatureKind::kBridge;
    shown.thickness = slabs.front().thickness;
    for (size_t i = 0; i < stations.size(); ++i)
      Append(network.stations[stations[i]].at, i < slabs.size() ? slabs[i].tops[0] : slabs.back().tops[2],
             shown.line);
    for (const Slab& slab : slabs) {
      for (size_t i = 0; i < 4; ++i) Append(slab.corners[i], slab.tops[i], shown.slabs);
    }
    features_.push_back(std::move(shown));
  }

 private:
  void Append(Point at, float height, std::vector<float>& numbers) const {
    for (const double number : {at.x - square_.min.x, static_cast<double>(height), at.z - square_.min.z})
      numbers.push_back(static_cast<float>(RoundedToStep(number)));
  }

  // Once for each stretch in the tile, with no more points than the level can use.
  void AddLine(const TileFeature& heading, const Network& network, std::span<const int> stations,
               std::span<const float> heights) {
    const auto height = [&](int station) {
      return heights.empty() ? network.stations[station].height : heights[station];
    };
    bool open = false;
    Point kept;
    for (size_t i = 1; i < stations.size(); ++i) {
      const Point from = network.stations[stations[i - 1]].at;
      const Point to = network.stations[stations[i]].at;
      const auto inside = ClipSegment(from, to, square_);
      const auto add = [&](double share) {
        Append(share == 1 ? to : Between(from, to, share),
               Lerp(height(stations[i - 1]), height(stations[i]), static_cast<float>(share)),
               features_.back().line);
      };
      if (inside && !open) {
        features_.push_back(heading);
        add(inside->first);
        kept = from;
      } else if (inside && Apart(kept, from) < tile_.spacing() / 4) {
        features_.back().line.resize(features_.back().line.size() - 3);
      } else {
        kept = from;
      }
      if (inside) add(inside->second);
      open = inside && inside->second == 1;
    }
  }

  void AddOutline(TileFeature shown, const Outline& outline, std::span<const float> heights) {
    if (!BoundsOf(outline).Touches(square_)) return;
    // Anticlockwise, as slabs are.
    for (size_t i = outline.size() + 1; i-- > 0;)
      Append(outline[i % outline.size()], heights[i % outline.size()], shown.line);
    features_.push_back(std::move(shown));
  }

  const Country& country_;
  Region tile_;
  Box square_;
  std::vector<TileFeature>& features_;
};

// A road is one line, though the parts of its layout each give a piece.
void JoinAtSeams(std::vector<TileFeature>& features) {
  std::map<uint64_t, std::vector<TileFeature*>> roads;
  for (TileFeature& one : features) {
    if (one.kind == FeatureKind::kRoad) roads[one.id].push_back(&one);
  }
  for (const auto& [id, pieces] : roads) {
    for (TileFeature* piece : pieces) {
      std::vector<float>& line = piece->line;
      const auto goes_on = [&](const TileFeature* other) {
        return other != piece && !other->line.empty() && other->line[0] == line[line.size() - 3] &&
               other->line[2] == line.back();
      };
      while (!line.empty()) {
        const auto next = std::ranges::find_if(pieces, goes_on);
        if (next == pieces.end()) break;
        line.insert(line.end(), (*next)->line.begin() + 3, (*next)->line.end());
        (*next)->line.clear();
      }
    }
  }
  std::erase_if(features, [](const TileFeature& one) { return one.line.empty(); });
}

}  // namespace

bool ShowsFeatures(const Region& tile) {
  constexpr int kSureLod = 6;
  constexpr double kWidestTile = 66000;
  return (tile.level <= kSureLod || tile.spacing() <= kFarSpacing) &&
         tile.rect.width * tile.spacing() <= kWidestTile;
}

void AddFeatures(const CountryPtr& country, const Region& tile, StepContext& context,
                 FeaturesTile& features) {
  if (!ShowsFeatures(tile)) return;
  FeatureWriter writer(*country, tile, features);
  if (tile.spacing() > 2 * kSettledSpacing) {
    for (const Site& head : HeadsNear(country, tile.Bounds(), context)) {
      const auto plan = PlanOf(country, head, context);
      if (context.stopped()) continue;
      writer.AddWays(plan->network, {});
      for (const Member& member : plan->members)
        writer.AddCenter(member.site, plan->network.stations[member.station]);
    }
    return;
  }
  for (const auto& [layout, works] :
       BuiltNear(country, tile.Bounds(), tile.spacing() <= kWorksSpacing, context)) {
    if (context.stopped()) return;
    writer.AddWays(layout->network, works ? std::span(works->heights) : std::span<const float>());
    for (size_t i = 0; i < layout->settlements.size(); ++i) {
      const Settlement& settlement = layout->settlements[i];
      Station center = layout->network.stations[settlement.station];
      if (works) center.height = works->heights[settlement.station];
      writer.AddCenter(settlement.site, center);
      writer.AddFields(settlement);
      if (works) writer.AddPlots(settlement, works->floors[i]);
    }
    for (const Crossing& crossing : works ? std::span(works->crossings) : std::span<const Crossing>()) {
      if (crossing.bounds.Touches(tile.Bounds()))
        writer.AddCrossing(crossing, layout->network, works->heights);
    }
  }
  JoinAtSeams(features.features);
}

}  // namespace terrane::settle
