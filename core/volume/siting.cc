#include "core/volume/siting.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/mask/mask_reader.h"
#include "core/tile/tile_data.h"

namespace terrane {

std::vector<Plot> Sited::PlotsNear(const Box& box) const {
  std::vector<Plot> plots;
  const auto offer = [&](const Plot& plot) {
    if (plot.box.Touches(box)) plots.push_back(plot);
  };
  if (at) {
    offer({Box::Around(*at, side / 2), seed});
    return plots;
  }
  const auto index = [this](double metres) { return FloorToInt(metres / square); };
  ForEachPoint(Rect::Spanning(index(box.min.x), index(box.min.z), index(box.max.x), index(box.max.z)),
               [&](int64_t x, int64_t z) {
                 const uint64_t hash = HashCell(seed, x, z);
                 const auto middle = [&](int64_t number, int draw) {
                   return static_cast<double>(number) * square + side / 2 +
                          (square - side) * UnitDraw(hash, draw);
                 };
                 offer({Box::Around({middle(x, 0), middle(z, 1)}, side / 2), hash});
               });
  return plots;
}

Sited ReadSiting(Section& section, Scope& scope, double side, double density, const FieldPtr& usual) {
  constexpr double kSquareKilometre = 1e6;
  Sited sited{.seed = scope.seed(), .side = side};
  const Point at =
      section.Position({"at", "[x, z] in metres: makes just one, there.", "they are spread over the world"});
  if (section.Has("at")) sited.at = at;
  if (!scope.recipe().grid.TileAt(at, 0).ok()) section.Refuse("at", "a place within the world");

  const double most = kSquareKilometre / (side * side);
  const double asked = section.Number({"density", "Per square kilometre, where all the ground suits them."},
                                      density, {1e-6, 1e6});
  if (section.Has("density") && sited.at)
    section.Warn("density", "`at` makes just one, so this has no effect");
  if (section.Has("density") && asked > most)
    section.Warn("density",
                 fmt::format("found {}, but at this size there is room for only {:.3g}", asked, most));
  sited.square = std::max(std::sqrt(kSquareKilometre / asked), side);
  sited.where =
      ReadMask(section, {"where", "The chance of one, by the ground above it.", "wherever the ground suits"},
               scope, Stage::kSurface);
  if (!sited.where) sited.where = sited.at ? ConstantField(1) : usual;
  section.Mix(scope.seed(), sited.where->digest, scope.recipe().roads->digest);
  return sited;
}

PlotLand::PlotLand(Scene& scene, const Box& box, int level, double cell_size, float sea_level)
    : region_(Region{{}, 0, cell_size}.Covering(box, level)),
      ground_(scene.GroundOver(region_)),
      sea_level_(sea_level) {}

std::pair<int64_t, int64_t> PlotLand::SampleNear(Point at) const {
  const Rect& rect = region_.rect;
  return {std::clamp(FloorToInt(at.x / region_.spacing() + 0.5), rect.x, rect.end_x() - 1),
          std::clamp(FloorToInt(at.z / region_.spacing() + 0.5), rect.z, rect.end_z() - 1)};
}

float PlotLand::Height(Point at) const {
  const Rect& rect = region_.rect;
  const Point cells{at.x / region_.spacing(), at.z / region_.spacing()};
  const int64_t x = std::clamp(FloorToInt(cells.x), rect.x, rect.end_x() - 2);
  const int64_t z = std::clamp(FloorToInt(cells.z), rect.z, rect.end_z() - 2);
  const Grid<float>& heights = ground_.height;
  return HeightInQuad(heights.at(x, z), heights.at(x + 1, z), heights.at(x, z + 1), heights.at(x + 1, z + 1),
                      Saturate(static_cast<float>(cells.x - static_cast<double>(x))),
                      Saturate(static_cast<float>(cells.z - static_cast<double>(z))));
}

bool PlotLand::IsWet(Point at) const {
  const auto [x, z] = SampleNear(at);
  return ground_.LevelAt(x, z, sea_level_) > ground_.height.at(x, z);
}

Point PlotLand::Rise(Point at, double reach) const {
  const auto along = [&](Point way) {
    return (Height(Stepped(at, way, reach)) - Height(Stepped(at, way, -reach))) / (2 * reach);
  };
  return {along({1, 0}), along({0, 1})};
}

float PlotLand::Nearest(const Grid<float>& values, Point at) const {
  const auto [x, z] = SampleNear(at);
  return values.at(x, z);
}

}  // namespace terrane
