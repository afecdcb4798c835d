#include "core/volume/rock_field.h"

#include <algorithm>
#include <cmath>

#include "core/noise/simd.h"

namespace terrane {
namespace {

// In samples. Distances go no higher, since only those beside a surface place its vertices.
constexpr float kExactBand = 1.5f;
// Beyond the ends of its line a floor rises at this grade, so that it leaves no step in the next shape's.
constexpr float kFloorRamp = 0.45f;

// Above the finest level, a shape is left out under more than this many metres of ground.
double DeepestSeen(const RockShape& shape) {
  return shape.from.mouth_distance >= 0 ? kInfinity : 16 + 8 * shape.widest();
}

using lanes::All;
using lanes::Floats;
using lanes::Least;
using lanes::Most;

// A shape, as seen from its first end, in a space where it is as tall as it is wide.
struct Sweep {
  Sweep(const RockShape& shape, double cell_size)
      : shape(shape),
        squash(1 / shape.stretch),
        line{static_cast<float>(shape.to.at.x - shape.from.at.x),
             static_cast<float>(shape.to.at.y - shape.from.at.y) * squash,
             static_cast<float>(shape.to.at.z - shape.from.at.z)},
        per_length_squared(1 / Max(Square(line.x) + Square(line.y) + Square(line.z), 1e-12f)),
        run(Length(line.x, line.z)),
        swell(shape.Swell(cell_size)),
        bulge(shape.Bulge(cell_size)),
        ledges(shape.Ledges()) {}

  // Some places, from the nearest point of the line.
  struct Offset {
    Floats along;  // From 0 to 1.
    Floats radius;
    Floats sideways;  // Squared, as is
    Floats upwards;
    Floats corners;
  };

  Offset OffsetOf(Floats x, float y, float z) const {
    const Floats along =
        lanes::Within((x * line.x + (y * squash * line.y + z * line.z)) * per_length_squared, 0, 1);
    const Floats east = x - along * line.x;
    const Floats up = y - along * (line.y * shape.stretch);
    const Floats south = z - along * line.z;
    const Floats above = Most(up, All(0));
    const Floats leant_east = east - shape.skew_x * above;
    const Floats leant_south = south - shape.skew_z * above;
    const Floats tilted =
        squash * (up > 0 ? Most(up + east * shape.skew_z - south * shape.skew_x, All(0)) : up);
    return {along, shape.from.radius + (shape.to.radius - shape.from.radius) * along,
            leant_east * leant_east + leant_south * leant_south + 1e-12f, tilted * tilted,
            up > 0 ? All(shape.corners) : All(0)};
  }

  // After Quilez's estimate for an ellipsoid, which is exact along its axes.
  Floats Distance(const Offset& offset, Floats ledge) const {
    const Floats narrowing = 1 + ledges * ledge;
    const Floats sideways = offset.sideways * narrowing * narrowing;
    const Floats round = sideways + offset.upwards;
    return (lanes::Root(round - offset.corners * Least(sideways, offset.upwards)) - offset.radius) *
           lanes::Root(round / (sideways + offset.upwards * Square(squash)));
  }

  // Whether it may come within `margin` of these columns.
  lanes::Ints MayReach(Floats x, float z, float margin) const {
    const Floats along = lanes::Within((x * line.x + z * line.z) / Max(Square(run), 1e-12f), 0, 1);
    const Floats east = x - along * line.x;
    const Floats south = z - along * line.z;
    const float lean = Length(shape.skew_x, shape.skew_z) * shape.widest() * shape.stretch;
    return east * east + south * south < Square((shape.widest() + margin) / (1 - ledges) + lean);
  }

  float FloorAt(float x, float z) const {
    if (!shape.has_floor()) return shape.from.floor;
    if (run < 1e-3f) return Min(shape.from.floor, shape.to.floor) + shape.dish * Length(x, z);
    const float along = (x * line.x + z * line.z) / run;
    const float within = Clamp(along, 0, run);
    return Lerp(shape.from.floor, shape.to.floor, within / run) + kFloorRamp * std::abs(along - within) +
           shape.dish * std::abs(x * line.z - z * line.x) / run;
  }

  RockShape shape;
  float squash;
  Vector line;
  float per_length_squared;
  float run;
  float swell;
  float bulge;
  float ledges;
};

}  // namespace

RockField::RockField(const Region& columns, const Grid<float>& heights,
                     std::span<const RockShape* const> shapes)
    : columns_(columns), heights_(heights), spacing_(columns.spacing()) {
  untouched_.cut.fill(static_cast<float>(kExactBand * spacing_));
  untouched_.fill = untouched_.cut;
  untouched_.mouth_distance.fill(-1);
  untouched_.grained.fill(0);
  if (shapes.empty()) return;
  double bottom = kInfinity;
  double top = -kInfinity;
  for (const RockShape* shape : shapes) {
    bottom = std::min(bottom, shape->Bottom(columns.cell_size));
    top = std::max(top, shape->Top(columns.cell_size));
  }
  first_ = LayerUnder(bottom) - 1;
  layers_.resize(std::max(LayerUnder(top) + 3 - first_, 0));
  for (const RockShape* shape : shapes) Apply(*shape);
}

bool RockField::Reaches(const RockShape& shape, const Region& columns) {
  const bool is_seen = shape.widest() >= kLeastRadiusShare * columns.spacing() &&
                       Min(shape.from.mouth_distance, shape.to.mouth_distance) <=
                           kSeenFromOutside * std::max(columns.cell_size, 1.0);
  return (columns.level == 0 || is_seen) &&
         shape.Bounds(columns.cell_size).Grown(2 * columns.spacing()).Touches(columns.Bounds());
}

int RockField::LayerUnder(double height) const {
  int layer = static_cast<int>(FloorToInt(height / spacing_)) + 1;
  while (HeightOf(layer) >= height) --layer;
  return layer;
}

RockField::Layer& RockField::Touch(int layer) {
  std::unique_ptr<Layer>& slot = layers_[layer - first_];
  if (slot != nullptr) return *slot;
  slot = std::make_unique_for_overwrite<Layer>();
  slot->cut = slot->fill = untouched_.cut;
  slot->mouth_distance = untouched_.mouth_distance;
  slot->grained = {};
  return *slot;
}

const RockGrain& RockField::GrainAt(int level, int row, int first, Layer& layer) const {
  RockGrain& grain = layer.grain[(row * kSide + first) / lanes::kCount];
  if ((layer.grained[row] >> first & 1) != 0) return grain;
  layer.grained[row] |= 15U << first;
  const auto cells = [this](int64_t samples) { return static_cast<uint32_t>(samples) << columns_.level; };
  return grain = GrainOfRock(cells(columns_.rect.x + first) + lanes::Words{0, 1, 2, 3} * cells(1),
                             cells(level), cells(columns_.rect.z + row));
}

// Neighbouring blocks take the same nodes together, so what it decides for a whole run is the same in both.
void RockField::Apply(const RockShape& shape) {
  const double cell_size = columns_.cell_size;
  const Rect near = columns_.Within(shape.Bounds(cell_size)).rect;
  if (near.empty()) return;
  const Rect own{near.x - columns_.rect.x, near.z - columns_.rect.z, near.width, near.height};
  const Sweep sweep(shape, cell_size);
  const auto band = static_cast<float>(kExactBand * spacing_);
  const auto floor_grain = static_cast<float>(0.14 * cell_size) * shape.roughness;
  // Roughness moves a surface out by at most this, and in by less than half as much.
  const float slack = sweep.swell + sweep.bulge;
  const float deep = band + 1.4f * (slack + sweep.ledges * shape.widest());
  const double top = shape.Top(cell_size);
  const double highest_ground = columns_.level == 0 ? kInfinity : top + DeepestSeen(shape);
  const int first_level = LayerUnder(shape.Bottom(cell_size));
  const int last_level = LayerUnder(top) + 1;
  const int highest_middle = LayerUnder(std::max(shape.from.at.y, shape.to.at.y));
  for (int level = first_level; level <= last_level; ++level) Touch(level);

  const auto apply = [&](int row, int first) {
    const auto z = static_cast<float>(columns_.Metres(columns_.rect.z + row) - shape.from.at.z);
    const int node = row * kSide + first;
    Floats x{};
    Floats floor{};  // Endless in a column that the shape leaves alone.
    for (int i = 0; i < lanes::kCount; ++i) {
      x[i] = static_cast<float>(columns_.Metres(columns_.rect.x + first + i) - shape.from.at.x);
      const bool is_reached = own.Contains(first + i, row) && heights_[node + i] <= highest_ground;
      floor[i] = is_reached ? sweep.FloorAt(x[i], z) : static_cast<float>(kInfinity);
    }
    if (lanes::Bits(sweep.MayReach(x, z, band + slack)) == 0) return;
    for (int level = first_level; level <= last_level; ++level) {
      Layer& layer = *layers_[level - first_];
      const Floats cut = lanes::Load<Floats>(&layer.cut[node]);
      const Floats under_floor = floor - static_cast<float>(HeightOf(level));
      const Floats room = shape.fills ? All(band) : cut;
      if (lanes::Bits(Most(under_floor - floor_grain, All(-band)) < room) == 0) continue;
      const Sweep::Offset offset =
          sweep.OffsetOf(x, static_cast<float>(HeightOf(level) - shape.from.at.y), z);
      Floats distance = Most(sweep.Distance(offset, All(-1)) - slack, under_floor - floor_grain);
      if (level > highest_middle && lanes::Bits(distance < band) == 0) break;
      if (lanes::Bits(Most(distance, All(-band)) < room) == 0) continue;
      if (shape.roughness > 0 && lanes::Bits(distance > -deep) != 0) {
        const RockGrain& grain = GrainAt(level, row, first, layer);
        distance =
            Most(sweep.Distance(offset, grain.ledge) + sweep.swell * grain.swell + sweep.bulge * grain.bulge,
                 under_floor + floor_grain * grain.bulge);
      }
      distance = lanes::Within(distance, -band, band);
      if (shape.fills) {
        lanes::Store(Least(lanes::Load<Floats>(&layer.fill[node]), distance), &layer.fill[node]);
        lanes::Store(Most(cut, -distance), &layer.cut[node]);
        continue;
      }
      lanes::Store(Least(cut, distance), &layer.cut[node]);
      if (shape.from.mouth_distance < 0) continue;
      const Floats along =
          shape.from.mouth_distance + (shape.to.mouth_distance - shape.from.mouth_distance) * offset.along;
      lanes::Store(distance < cut ? along : lanes::Load<Floats>(&layer.mouth_distance[node]),
                   &layer.mouth_distance[node]);
    }
  };
  Vectorized([&] {
    for (auto row = static_cast<int>(own.z); row < own.end_z(); ++row) {
      for (int first = static_cast<int>(own.x) & -lanes::kCount; first < own.end_x(); first += lanes::kCount)
        apply(row, first);
    }
  });
}

}  // namespace terrane
