#include "tests/settlement/inspection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

namespace terrane {
namespace {

double Between(const Position& a, const Position& b) { return std::hypot(a.x - b.x, a.z - b.z); }

Position Partway(const Position& a, const Position& b, double share) {
  return {a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share, a.z + (b.z - a.z) * share};
}

Position NearestOn(const std::vector<Position>& line, const Position& at) {
  Position best = line.front();
  for (size_t i = 1; i < line.size(); ++i) {
    const Position& a = line[i - 1];
    const Position& b = line[i];
    const double along = (at.x - a.x) * (b.x - a.x) + (at.z - a.z) * (b.z - a.z);
    const Position foot =
        Partway(a, b, std::clamp(along / std::max(std::pow(Between(a, b), 2), 1e-9), 0.0, 1.0));
    if (Between(foot, at) < Between(best, at)) best = foot;
  }
  return best;
}

Rect TilesIn(const GridSpec& grid, const Box& box, int lod) {
  const auto tile = [&](double metres) { return FloorToInt(metres / grid.TileSize(lod)); };
  return Rect::Spanning(tile(box.min.x), tile(box.min.z), tile(box.max.x), tile(box.max.z));
}

void Note(Inspection& found, std::string_view what, const Position& at, double amount = 0) {
  found.faults.push_back(fmt::format("{} at {:.0f},{:.0f}: {:.2f}", what, at.x, at.z, amount));
}

class Inspector {
 public:
  Inspector(Generator& generator, double max_slope, Inspection& found)
      : generator_(generator),
        info_(generator.world()->info),
        max_grade_(std::tan(max_slope * kPi / 180)),
        found_(found) {}

  void Tile(const TileAddress& tile) {
    const Point corner = info_.grid.Corner(tile);
    const std::vector<Shown> features = FeaturesIn(generator_, {corner, corner}, 0);
    for (const Shown& one : features) {
      if (one.kind == FeatureKind::kRoad && !one.type.empty()) Road(one, features);
      if (one.kind != FeatureKind::kRoad && counted_.insert(one.id).second)
        ++found_.seen[std::string(kFeatureKindNames[static_cast<int>(one.kind) - 1])];
    }
    if (std::ranges::count(features, FeatureKind::kPlot, &Shown::kind) == 0) return;
    for (const Instance& one : generator_.Vegetation(tile).instances) {
      const auto is_its_plot = [&](const Shown& plot) { return plot.id == one.id; };
      if (info_.species[one.species].kind == SpeciesKind::kBuilding &&
          std::ranges::any_of(features, is_its_plot))
        Building(one, {corner.x + one.x, one.y, corner.z + one.z});
    }
  }

  void Borders(const Box& whole) {
    for (const auto& [end, heights] : on_borders_) {
      const auto [x, z] = end;
      const Point at{static_cast<double>(x) / 64, static_cast<double>(z) / 64};
      if (!whole.Grown(-1).Touches({at, at})) continue;
      if (heights.size() < 2 || std::abs(heights.front() - heights.back()) > 0.002)
        Note(found_, "a road is broken at a border", {at.x, 0, at.z});
    }
  }

 private:
  struct Underfoot {
    double ground = 0;
    double water = -kInfinity;
  };

  Underfoot At(const Position& at) {
    const TileAddress tile = *info_.grid.TileAt({at.x, at.z}, 0);
    auto [known, is_new] = tiles_.try_emplace(tile);
    if (is_new) known->second = {generator_.Heights(tile), generator_.Water(tile).level};
    const auto& [heights, water] = known->second;
    const Point cells{at.x / info_.grid.cell_size, at.z / info_.grid.cell_size};
    const int64_t x = FloorToInt(cells.x);
    const int64_t z = FloorToInt(cells.z);
    const float level = water.at(std::llround(cells.x), std::llround(cells.z));
    return {HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1),
                         heights.at(x + 1, z + 1), static_cast<float>(cells.x - std::floor(cells.x)),
                         static_cast<float>(cells.z - std::floor(cells.z))),
            std::isnan(level) ? -kInfinity : level};
  }

  static std::optional<Position> On(FeatureKind kind, const std::vector<Shown>& features,
                                    const Position& at) {
    for (const Shown& one : features) {
      if (one.kind != kind) continue;
      const Position foot = NearestOn(one.points, at);
      if (Between(foot, at) < (kind == FeatureKind::kFord ? 8 : 0.3)) return foot;
    }
    return std::nullopt;
  }

  // The height that a cart is at.
  double Surface(const std::vector<Shown>& features, const Position& at) {
    const auto [ground, water] = At(at);
    if (const auto tunnel = On(FeatureKind::kTunnel, features, at)) return tunnel->y;
    const auto deck = On(FeatureKind::kBridge, features, at);
    const double surface = deck ? std::max(deck->y, ground) : ground;
    if (water - surface > (On(FeatureKind::kFord, features, at) ? 0.5 : 0))
      Note(found_, "a road is under water", at, water - surface);
    return surface;
  }

  void Road(const Shown& road, const std::vector<Shown>& features) {
    for (size_t i = 1; i < road.points.size(); ++i) {
      const Position& from = road.points[i - 1];
      const Position& to = road.points[i];
      const double length = Between(from, to);
      found_.seen["road"] += length;
      for (const double share : {0.25, 0.5, 0.75}) {
        const Position at = Partway(from, to, share);
        if (const double off = Surface(features, at) - at.y; std::abs(off) > 0.2)
          Note(found_, "a road is off its line", at, off);
      }
      // A deck's lip is 2 cm.
      const double rise = std::abs(Surface(features, to) - Surface(features, from));
      if (rise > max_grade_ * length + 0.025) Note(found_, "a road is too steep", to, rise / length);
    }
    const double size = info_.grid.TileSize(0);
    for (const Position& end : {road.points.front(), road.points.back()}) {
      const auto is_centre = [&](const Shown& one) {
        return one.kind == FeatureKind::kSettlement && Between(one.points[0], end) < 0.01;
      };
      const double step = 16 * info_.grid.cell_size;  // Centres lie on a lattice, and so may be on a border.
      if (std::ranges::any_of(features, is_centre) ||
          (std::fmod(end.x, step) == 0 && std::fmod(end.z, step) == 0))
        continue;
      if (std::fmod(end.x, size) == 0 || std::fmod(end.z, size) == 0)
        on_borders_[{std::llround(end.x * 64), std::llround(end.z * 64)}].push_back(end.y);
    }
  }

  struct Footprint {
    Position middle;
    double half_x = 0;
    double half_z = 0;
    double cosine = 1;
    double sine = 0;

    bool Holds(const Position& at) const {
      const double x = at.x - middle.x;
      const double z = at.z - middle.z;
      return std::abs(x * cosine + z * sine) <= half_x && std::abs(z * cosine - x * sine) <= half_z;
    }
  };

  void Building(const Instance& one, const Position& middle) {
    constexpr int kSteps = 4;
    const SpeciesInfo& species = info_.species[one.species];
    const Footprint own{middle, species.footprint_x * one.scale / 2, species.footprint_z * one.scale / 2,
                        std::cos(one.yaw * kPi / 180), std::sin(one.yaw * kPi / 180)};
    ++found_.seen["building"];
    std::vector<Shown> roads = FeaturesIn(generator_, Box::Around({middle.x, middle.z}, 24), 0);
    std::erase_if(roads, [](const Shown& road) { return road.kind != FeatureKind::kRoad; });
    std::set<std::string_view> faults;
    ForEachPoint(Rect{0, 0, 1, 1}.Grown(kSteps), [&](int64_t i, int64_t j) {
      const double x = own.half_x * static_cast<double>(i) / kSteps;
      const double z = own.half_z * static_cast<double>(j) / kSteps;
      const Position at{middle.x + x * own.cosine - z * own.sine, middle.y,
                        middle.z + x * own.sine + z * own.cosine};
      const auto [ground, water] = At(at);
      if (water > ground) faults.insert("a building is in water");
      if (std::abs(ground - middle.y) > 0.01) faults.insert("a building's pad is not level");
      for (const Shown& road : roads) {
        if (Between(NearestOn(road.points, at), at) < road.width / 2)
          faults.insert("a building is on a road");
      }
      if (std::ranges::any_of(footprints_, [&](const Footprint& other) { return other.Holds(at); }))
        faults.insert("a building is on another");
    });
    for (const std::string_view fault : faults) Note(found_, fault, middle);
    footprints_.push_back(own);
  }

  Generator& generator_;
  const WorldInfo& info_;
  const double max_grade_;
  Inspection& found_;
  std::map<TileAddress, std::pair<Grid<float>, Grid<float>>> tiles_;
  std::map<std::pair<int64_t, int64_t>, std::vector<double>> on_borders_;
  std::set<uint64_t> counted_;
  std::vector<Footprint> footprints_;
};

}  // namespace

std::vector<Shown> FeaturesIn(Generator& generator, const Box& box, int lod) {
  const GridSpec& grid = generator.world()->info.grid;
  std::vector<Shown> all;
  ForEachPoint(TilesIn(grid, box, lod), [&](int64_t x, int64_t z) {
    const Point corner = grid.Corner({x, z, lod});
    const auto tile = generator.Run(FeaturesStep(generator.world(), {x, z, lod}));
    for (const TileFeature& one : tile->features) {
      Shown& shown = all.emplace_back(Shown{one});
      for (size_t i = 0; i < one.line.size(); i += 3)
        shown.points.push_back({corner.x + one.line[i], one.line[i + 1], corner.z + one.line[i + 2]});
    }
  });
  return all;
}

void InspectWorks(Generator& generator, const Box& box, double max_slope, Inspection& found) {
  const GridSpec& grid = generator.world()->info.grid;
  const Rect tiles = TilesIn(grid, box, 0);
  Inspector inspector(generator, max_slope, found);
  ForEachPoint(tiles, [&](int64_t x, int64_t z) { inspector.Tile({x, z}); });
  inspector.Borders({grid.Corner({tiles.x, tiles.z}), grid.Corner({tiles.end_x(), tiles.end_z()})});
}

void InspectNetwork(Generator& generator, const Box& box, Inspection& found) {
  constexpr int kLod = 5;
  // In metres. Two roads may be this near only within so far of where one of them ends.
  constexpr double kBeside = 12;
  constexpr double kJunction = 60;
  std::vector<Shown> roads = FeaturesIn(generator, box.Grown(kJunction), kLod);
  std::vector<Position> ends;
  for (const Shown& one : roads) {
    if (one.kind == FeatureKind::kSettlement) ends.push_back(one.points[0]);
    if (one.kind == FeatureKind::kRoad) ends.insert(ends.end(), {one.points.front(), one.points.back()});
  }
  std::erase_if(roads, [](const Shown& one) { return one.kind != FeatureKind::kRoad || one.type.empty(); });
  const auto ends_near = [&](const Position& at, double metres) {
    return std::ranges::count_if(ends, [&](const Position& end) { return Between(end, at) <= metres; });
  };
  std::map<std::pair<int64_t, int64_t>, std::vector<std::pair<uint64_t, Position>>> cells;
  for (const Shown& road : roads) {
    for (const Position& end : {road.points.front(), road.points.back()}) {
      if (box.Touches(Box::Around({end.x, end.z}, 0)) && ends_near(end, 0.01) < 2)
        Note(found, "a road leads nowhere", end);
    }
    for (size_t i = 1; i < road.points.size(); ++i) {
      for (const double share : {0.0, 0.33, 0.67}) {
        const Position at = Partway(road.points[i - 1], road.points[i], share);
        const Rect own{FloorToInt(at.x / kBeside), FloorToInt(at.z / kBeside), 1, 1};
        bool is_beside = false;
        ForEachPoint(own.Grown(1), [&](int64_t x, int64_t z) {
          for (const auto& [id, other] : cells[{x, z}])
            is_beside = is_beside || (id != road.id && Between(at, other) < kBeside);
        });
        if (is_beside && ends_near(at, kJunction) == 0) Note(found, "two roads are side by side", at);
        cells[{own.x, own.z}].emplace_back(road.id, at);
      }
    }
  }
}

}  // namespace terrane
