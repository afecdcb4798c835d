#include "core/volume/cliff_forms.h"

#include <algorithm>

#include "core/mask/mask_reader.h"
#include "core/volume/settled_land.h"

namespace terrane {
namespace {

Position Lifted(Point at, double height) { return {at.x, height, at.z}; }

// The shapes that join each end to the next.
void AddChain(std::span<const RockShape::End> ends, RockShape shape, Formation& formation) {
  for (size_t i = 1; i < ends.size(); ++i) {
    shape.from = ends[i - 1];
    shape.to = ends[i];
    formation.shapes.push_back(shape);
  }
}

// --- An arch bridges a gully, or leaps from a cliff to the ground below. Its size is its span.

std::array<float, 3> ArchHeights(const PlotLand& land, Point at, Point way, double span) {
  return {land.Height(Stepped(at, way, -span / 2)), land.Height(at), land.Height(Stepped(at, way, span / 2))};
}

double SuitsArch(const PlotLand& land, Point at, Point way, double span) {
  const auto [first, middle, last] = ArchHeights(land, at, way, span);
  const double hollow = ((first + last) / 2 - middle) / span;
  const double leap = std::abs(last - first) / span;
  if (leap > 1.1 || hollow < 0.08 ||
      (land.IsWet(Stepped(at, way, -span / 2)) && land.IsWet(Stepped(at, way, span / 2))))
    return 0;
  return hollow + 0.4 * leap - 0.36;
}

Formation BuildArch(const CliffPlace& place, const Stance& stance, uint64_t id) {
  constexpr int kParts = 12;
  Dice dice(id);
  const auto [yaw, first, middle, last] = stance;
  const double span = place.size;
  const Point way = Heading(yaw);
  const double hollow = (first + last) / 2 - middle;
  const double rise = std::max(0.1 * span, dice.Between(0.55, 0.7) * span - hollow);
  const double bow = dice.Between(-0.07, 0.07) * span;
  const double lean = dice.Between(-0.25, 0.25);
  Formation arch;
  // A second, thinner rib beside the first makes it a fin and not a hoop.
  for (const double side : {0.0, dice.Chance(0.5) ? 1.0 : -1.0}) {
    std::vector<RockShape::End> ends;
    for (int i = 0; i <= kParts; ++i) {
      const double along = -CosDegrees(180.0 * i / kParts);
      const double up = SinDegrees(180.0 * i / kParts);
      const double radius = span * (0.075 + 0.1 * (1 - up) * (1 + lean * along)) * dice.Between(0.88, 1.15) *
                            (side == 0 ? 1 : 0.8);
      const Point at = Stepped(Stepped(place.at, way, along * span * 0.55), Across(way),
                               bow * up + side * radius * dice.Between(0.5, 1));
      const double height = (first + last) / 2 + (last - first) / 2 * along + rise * up +
                            side * side * dice.Between(-0.02, 0.04) * span;
      const RockShape::End end{Lifted(at, height), static_cast<float>(radius)};
      // Each foot goes on down and tapers into the bank, in case a cliff falls away beside it.
      const RockShape::End root{Lifted(at, height - 0.3 * span), static_cast<float>(1.15 * radius)};
      const RockShape::End tip{Lifted(Stepped(at, way, 0.15 * along * span), height - 1.3 * span),
                               static_cast<float>(0.4 * radius)};
      if (i == 0) ends.insert(ends.end(), {tip, root});
      ends.push_back(end);
      if (i == kParts) ends.insert(ends.end(), {root, tip});
    }
    AddChain(ends, {.roughness = 1, .fills = true}, arch);
  }
  arch.landmarks.push_back({FeatureKind::kArch, id, {Lifted(place.at, middle)}, static_cast<float>(span)});
  return arch;
}

// --- An overhang is a hollow in the foot of a cliff, under a brow of added rock. Its size is its length.

std::array<float, 3> OverhangHeights(const PlotLand& land, Point at, Point way, double length) {
  const auto beside = [&](double share) { return land.Height(Stepped(at, Across(way), share * length)); };
  const float floor = land.Height(at);
  const auto tilt = static_cast<float>(0.08 * length);
  return {Clamp(beside(-0.3), floor - tilt, floor + tilt), floor,
          Clamp(beside(0.3), floor - tilt, floor + tilt)};
}

double SuitsOverhang(const PlotLand& land, Point at, Point way, double length) {
  const float floor = land.Height(at);
  if (land.IsWet(at) || floor - land.Height(Stepped(at, way, -0.25 * length)) > 0.16 * length) return 0;
  double least = kInfinity;
  for (const double share : {-0.3, 0.0, 0.3}) {
    const Point behind = Stepped(Stepped(at, Across(way), share * length), way, 0.4 * length);
    least = std::min<double>(least, land.IsWet(behind) ? 0 : land.Height(behind) - floor);
  }
  return least / length - 0.42;
}

Formation BuildOverhang(const CliffPlace& place, const Stance& stance, uint64_t id) {
  constexpr int kParts = 4;
  Dice dice(id);
  const auto [yaw, first, middle, last] = stance;
  const double length = place.size;
  const Point way = Heading(yaw);
  std::array<std::vector<RockShape::End>, 3> rows;
  auto& [back, brow, hollow] = rows;
  for (int i = 0; i <= kParts; ++i) {
    const double along = 2.0 * i / kParts - 1;
    const double floor = middle + std::abs(along) * ((along < 0 ? first : last) - middle);
    const auto end = [&](double spread, double inward, double up, double radius) {
      const Point at = Stepped(Stepped(place.at, Across(way), along * spread * length), way,
                               (inward + dice.Between(-0.03, 0.03)) * length);
      return RockShape::End{
          Lifted(at, floor + up * length),
          static_cast<float>(radius * length * (1 - 0.2 * along * along) * dice.Between(0.92, 1.08))};
    };
    back.push_back(end(0.3, 0.42, 0.06, 0.32));
    brow.push_back(end(0.3, 0.2, 0.3 - 0.07 * along * along, 0.28));
    hollow.push_back(end(0.26, 0.06, 0.05, 0.3));
    hollow.back().floor = static_cast<float>(floor);
  }
  Formation overhang;
  AddChain(back, {.roughness = 1, .fills = true}, overhang);
  AddChain(brow, {.stretch = 0.5f, .roughness = 1, .fills = true}, overhang);
  AddChain(hollow, {.stretch = 0.5f, .roughness = 0.8f, .dish = 0.05f}, overhang);
  overhang.landmarks.push_back(
      {FeatureKind::kOverhang, id, {Lifted(place.at, middle)}, static_cast<float>(length)});
  return overhang;
}

// --- A sea cave runs into a cliff at the water line, and ends in a beach. Its size is its width.

// The level of its water, and 1 if there is any.
std::array<float, 3> SeaCaveHeights(const PlotLand& land, Point at, Point way, double width) {
  const bool is_by_sea =
      land.Height(Stepped(at, way, -width)) < land.sea_level() || land.Height(at) < land.sea_level();
  return {is_by_sea ? land.sea_level() : land.Height(at), is_by_sea ? 1.0f : 0.0f};
}

double SuitsSeaCave(const PlotLand& land, Point at, Point way, double width) {
  const float sea = land.sea_level();
  if (land.Height(at) >= sea || land.Height(Stepped(at, way, -width)) >= sea) return 0;
  double least = kInfinity;
  for (double inward = 1.5; inward <= 5.5; inward += 0.25) {
    for (const double side : {-0.9, 0.0, 0.9}) {
      const Point above = Stepped(Stepped(at, way, inward * width), Across(way), side * width);
      const double needed = std::min(0.9 * (inward - 0.5), 1.7) * width;
      least = std::min(least, land.IsWet(above) ? -1 : (land.Height(above) - sea - needed) / width);
      if (least <= 0) return least;
    }
  }
  return least;
}

Formation BuildSeaCave(const CliffPlace& place, const Stance& stance, uint64_t id) {
  constexpr int kParts = 8;
  Dice dice(id);
  const auto [yaw, level, is_wet, unused] = stance;
  const double width = place.size;
  const Point way = Heading(yaw);
  const double bend = dice.Between(-0.3, 0.3);
  Formation cave;
  std::vector<RockShape::End> ends;
  for (int i = 0; i <= kParts; ++i) {
    const double share = 1.0 * i / kParts;
    const Point at = Stepped(Stepped(place.at, way, (4.6 * share - 0.4) * width), Across(way),
                             bend * width * SinDegrees(300 * share));
    const double radius =
        width * (i == kParts - 1 ? 0.65 : 0.55 - 0.15 * SinDegrees(180 * share)) * dice.Between(0.9, 1.1);
    const double floor = level + is_wet * width * std::max(-0.25, 0.9 * (share - 0.85));
    ends.push_back({Lifted(at, level + 0.2 * width), static_cast<float>(radius), static_cast<float>(floor),
                    static_cast<float>(4.6 * share * width)});
    if (is_wet > 0) cave.pools.push_back({at, static_cast<float>(1.3 * width), level});
  }
  AddChain(ends, {.stretch = 1.2f, .roughness = 1, .dish = 0.1f}, cave);
  cave.landmarks.push_back({FeatureKind::kSeaCave, id, {Lifted(place.at, level)}, static_cast<float>(width)});
  return cave;
}

struct Facing {
  double score = -kInfinity;
  double yaw = 0;
};

Facing BestFacing(const CliffForm& form, const PlotLand& land, Point at, double size) {
  constexpr int kWays = 16;
  static const std::array<Point, kWays> kHeadings = [] {
    std::array<Point, kWays> all;
    for (int i = 0; i < kWays; ++i) all[i] = Heading(360.0 * i / kWays);
    return all;
  }();
  Facing best;
  for (int i = 0; i < kWays; ++i) {
    if (const double score = form.suits(land, at, kHeadings[i], size); score > best.score)
      best = {score, 360.0 * i / kWays};
  }
  return best;
}

// What one table of a recipe makes.
struct CliffSearch {
  const CliffForm* form;
  CliffPlace asked;
  bool is_stamped;
  FieldPtr where;
  FieldPtr roads;
  SettlementFields settlements;
  double cell_size;
  float sea_level;

  double reach() const { return form->reach * asked.size; }

  std::optional<Point> BestPlace(const Plot& plot, Scene& scene) const {
    const PlotLand land(scene, plot.box, kSearchLevel, cell_size, sea_level);
    const Region inner = land.region().Within(plot.box.Grown(-reach() - 3 * land.region().spacing()));
    const Grid<float> allowed = scene.Evaluate(*where, inner);
    if (scene.context().stopped()) return std::nullopt;
    const float luck = UnitDraw(Scramble(plot.seed), 0);
    std::optional<Point> best;
    double most = 0;
    ForEachPoint(inner.rect, [&](int64_t x, int64_t z) {
      const Point at{inner.Metres(x), inner.Metres(z)};
      if (allowed.at(x, z) <= luck || !IsNearSteepGround(land, at)) return;
      if (const double score = BestFacing(*form, land, at, asked.size).score; score > most)
        std::tie(best, most) = std::pair(at, score);
    });
    return best;
  }

  bool IsNearSteepGround(const PlotLand& land, Point at) const {
    const float here = land.Height(at);
    const double far = reach() / 2;
    return std::ranges::any_of(std::array<Point, 4>{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}}, [&](Point way) {
      return land.Height(Stepped(at, way, far)) - here > 0.2 * asked.size;
    });
  }

  // Whether no road or settlement has any of this land.
  bool IsUnused(const PlotLand& land, Scene& scene) const {
    const Values paved = scene.Read(*roads, land.region());
    const Grid<float> settled = SettledLand(settlements, scene, land.region());
    return !scene.context().stopped() && (paved.is_uniform() || AllEqual(paved.grid, 0)) &&
           AllEqual(settled, 0);
  }

  Formation operator()(const Plot& plot, Scene& scene) const {
    const std::optional<Point> at = is_stamped ? asked.at : BestPlace(plot, scene);
    if (!at) return {};
    const PlotLand land(scene, Box::Around(*at, reach()), 0, cell_size, sea_level);
    if (!is_stamped && (!IsUnused(land, scene) || BestFacing(*form, land, *at, asked.size).score <= 0))
      return {};
    if (scene.context().stopped()) return {};
    const CliffPlace place{*at, asked.size * (is_stamped ? 1 : 1 - 0.12 * UnitDraw(plot.seed, 2)), asked.yaw};
    return form->build(place, form->StanceOn(land, place), Scramble(plot.seed + 1));
  }
};

}  // namespace

const CliffForm kArch{"arch",
                      "Arches of rock, over gullies and from cliffs.",
                      "Metres of span.",
                      32,
                      12,
                      2,
                      1.1,
                      0.2,
                      SuitsArch,
                      ArchHeights,
                      BuildArch};
const CliffForm kOverhang{"overhang",
                          "Shelters under brows of rock, at the feet of cliffs.",
                          "Metres along the cliff.",
                          24,
                          12,
                          6,
                          1.25,
                          0.15,
                          SuitsOverhang,
                          OverhangHeights,
                          BuildOverhang};
const CliffForm kSeaCave{"sea_cave",
                         "Caves at the water line of cliffs.",
                         "Metres from side to side.",
                         8,
                         4,
                         8,
                         6,
                         0.4,
                         SuitsSeaCave,
                         SeaCaveHeights,
                         BuildSeaCave};

double CliffForm::ReadSize(Section& section, double cell_size) const {
  const Limits limits{least * cell_size, 12 * least * cell_size};
  return section.Number({"size", size_doc}, std::clamp(size, limits.min, limits.max), limits);
}

Stance CliffForm::StanceOn(const PlotLand& land, const CliffPlace& place) const {
  const Facing best = BestFacing(*this, land, place.at, place.size);
  const Point rise = land.Rise(place.at, place.size / 2);
  const double uphill = Atan2Degrees(static_cast<float>(rise.z), static_cast<float>(rise.x));
  const auto yaw = static_cast<float>(place.yaw.value_or(best.score > 0 ? best.yaw : uphill));
  const auto [first, second, third] = heights(land, place.at, Heading(yaw), place.size);
  return {yaw, first, second, third};
}

std::optional<double> ReadCliffYaw(Section& section) {
  return section.OptionalNumber(
      {"yaw", "With `at`: degrees clockwise from east, along the span or into the cliff.",
       "it suits the ground"},
      kAngles);
}

Sited ReadCliffForm(const CliffForm& form, Section& section, Scope& scope) {
  const RecipeContext& recipe = scope.recipe();
  const double cell_size = scope.cell_size();
  const double size = form.ReadSize(section, cell_size);
  const double searched = section.Has("at") ? 0 : 192 * cell_size;
  Sited sited = ReadSiting(section, scope, 2 * form.reach * size + searched, form.density, ConstantField(1));
  const std::optional<double> yaw = ReadCliffYaw(section);
  if (yaw && !sited.at) section.Error("yaw", "it turns the one at `at`; give that, or take this out");
  if (sited.at && section.Has("where")) section.Warn("where", "`at` makes just one, so this has no effect");
  sited.width = form.width * size;
  sited.make = CliffSearch{.form = &form,
                           .asked = {sited.at.value_or(Point{}), size, yaw},
                           .is_stamped = sited.at.has_value(),
                           .where = sited.where,
                           .roads = recipe.roads,
                           .settlements = recipe.settlements,
                           .cell_size = cell_size,
                           .sea_level = recipe.sea_level.value_or(kNoWater)};
  return sited;
}

}  // namespace terrane
