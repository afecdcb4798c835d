// Noise at any points: turned, sheared or warped. A sample's lattice position is the sum of a part from its
// column, a part from its row and a small offset. Whole cells add as integers, so floats stay small.
//
// The kernel walks down strips one vector wide. In a long octave the lanes seldom leave their lattice cells,
// so it hashes only when one does. Locating, hashing and reading are three loops, with no branch to guess and
// chains of arithmetic short enough for the CPU to overlap several rows.
#include <hwy/cache_control.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>

#include "core/noise/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/noise/point_kernel.cc"
#include <hwy/foreach_target.h>

#include "core/noise/bases-inl.h"

HWY_BEFORE_NAMESPACE();
namespace terrane::HWY_NAMESPACE {
namespace {

// The part of one lattice coordinate that comes from each column, or from each row.
struct Axis {
  uint32_t* cells;
  float* fractions;
};

// One bit for each row of a strip. So few rows' cells also stay in the first-level cache.
using RowSet = uint64_t;
constexpr size_t kMaxRows = 64;

struct OctaveTables {
  Axis u_by_x, v_by_x, u_by_z, v_by_z;
  RowSet
      row_steps;  // Of the rows at hand: the first, and those whose own cells differ from the one before's.
};

// Some rows of one strip on their way through the octaves: a vector for each row.
struct Strip {
  size_t column;
  size_t first_row;
  size_t height;
  const float* offset_x;
  const float* offset_z;
  float* sums;
  float* carries;  // Only for ridged noise.
};

// On an upright lattice, u does not depend on z, nor v on x.
enum class Offsets { kNone, kUpright, kTurned };

// Where a strip lies on one octave's lattice, less the whole cells in the tables.
template <Offsets kOffsets>
class StripOnLattice {
 public:
  HWY_INLINE StripOnLattice(const Octave& octave, const OctaveTables& tables, const Strip& strip)
      : u_column_(hn::LoadU(FloatTag(), tables.u_by_x.fractions + strip.column)),
        v_column_(hn::LoadU(FloatTag(), tables.v_by_x.fractions + strip.column)),
        u_by_x_(Splat(octave.u_by_x.per_metre)),
        u_by_z_(Splat(octave.u_by_z.per_metre)),
        v_by_x_(Splat(octave.v_by_x.per_metre)),
        v_by_z_(Splat(octave.v_by_z.per_metre)),
        u_rows_(tables.u_by_z.fractions + strip.first_row),
        v_rows_(tables.v_by_z.fractions + strip.first_row),
        offset_x_(strip.offset_x),
        offset_z_(strip.offset_z) {}

  HWY_INLINE Position At(size_t row) const {
    const FloatTag d;
    const Floats u = u_column_ + Splat(u_rows_[row]);
    const Floats v = v_column_ + Splat(v_rows_[row]);
    if constexpr (kOffsets == Offsets::kNone) return {u, v};
    const Floats x = hn::Load(d, offset_x_ + row * hn::Lanes(d));
    const Floats z = hn::Load(d, offset_z_ + row * hn::Lanes(d));
    if constexpr (kOffsets == Offsets::kUpright) return {u + x * u_by_x_, v + z * v_by_z_};
    return {u + (x * u_by_x_ + z * u_by_z_), v + (x * v_by_x_ + z * v_by_z_)};
  }

 private:
  Floats u_column_, v_column_, u_by_x_, u_by_z_, v_by_x_, v_by_z_;
  const float *u_rows_, *v_rows_, *offset_x_, *offset_z_;
};

// A run is some rows in which no lane changes its cell.
template <class Cell>
struct Runs {
  RowSet starts;
  typename Cell::Place place_of_row[kMaxRows];
  Cell cell_of_run[kMaxRows];
};

template <class Cell, Offsets kOffsets>
HWY_NOINLINE void FindRuns(const Octave& octave, const OctaveTables& tables, const Strip strip,
                           Runs<Cell>* HWY_RESTRICT runs) {
  const StripOnLattice<kOffsets> lattice(octave, tables, strip);
  RowSet starts = 0;
  Position below = {Splat(0), Splat(0)};
  for (size_t row = strip.height; row-- > 0;) {
    const Position at = lattice.At(row);
    const Position corner = {hn::Floor(at.u), hn::Floor(at.v)};
    runs->place_of_row[row] = Cell::PlaceOf(at.u - corner.u, at.v - corner.v);
    starts += starts + (hn::AllTrue(FloatTag(), hn::And(corner.u == below.u, corner.v == below.v)) ? 0 : 1);
    below = corner;
  }
  // Each bit spoke of the row below its own, which the last does not have.
  runs->starts = tables.row_steps | (starts & ~(RowSet{1} << (strip.height - 1))) << 1;

  const Words u_columns = hn::LoadU(WordTag(), tables.u_by_x.cells + strip.column);
  const Words v_columns = hn::LoadU(WordTag(), tables.v_by_x.cells + strip.column);
  const auto term = [](Floats at, Words cells, uint32_t step, uint32_t seed) HWY_ATTR {
    return (hn::BitCast(WordTag(), hn::ConvertTo(IntTag(), hn::Floor(at))) + cells) * SplatWord(step) +
           SplatWord(seed);
  };
  Cell* cell = runs->cell_of_run;
  for (RowSet left = runs->starts; left != 0; left &= left - 1, ++cell) {
    const int row = std::countr_zero(left);
    const Position at = lattice.At(row);
    cell->Hash(
        term(at.u, u_columns + SplatWord(tables.u_by_z.cells[strip.first_row + row]), kStepU, octave.seed_u),
        term(at.v, v_columns + SplatWord(tables.v_by_z.cells[strip.first_row + row]), kStepV, octave.seed_v));
  }
}

template <class Cell, Fractal kFractal>
HWY_NOINLINE void AddRuns(const Runs<Cell>* HWY_RESTRICT runs, float weight, const Strip strip) {
  const FloatTag d;
  const Cell* cell = runs->cell_of_run;
  RowSet starts = runs->starts;
  for (size_t row = 0, at = 0; row < strip.height; ++row, at += hn::Lanes(d)) {
    Floats noise = cell->At(runs->place_of_row[row]);
    starts >>= 1;
    cell += starts & 1;
    if constexpr (kFractal == Fractal::kBillow) noise = hn::Abs(noise);
    if constexpr (kFractal == Fractal::kRidged) {
      Floats carry = hn::Load(d, strip.carries + at);
      noise = Ridge(noise, carry);
      hn::Store(carry, d, strip.carries + at);
    }
    hn::Store(hn::Load(d, strip.sums + at) + noise * Splat(weight), d, strip.sums + at);
  }
}

template <class Cell>
void AddOctaves(const OctavePlan& plan, const OctaveTables* tables, const Strip& strip) {
  // As bytes, since to clear it would cost as much as an octave.
  alignas(Runs<Cell>) std::byte room[sizeof(Runs<Cell>)];
  auto* const runs = reinterpret_cast<Runs<Cell>*>(room);
  const auto add_runs = plan.fractal == Fractal::kFbm      ? AddRuns<Cell, Fractal::kFbm>
                        : plan.fractal == Fractal::kRidged ? AddRuns<Cell, Fractal::kRidged>
                                                           : AddRuns<Cell, Fractal::kBillow>;
  for (size_t i = 0; i < plan.octaves.size(); ++i) {
    const Octave& octave = plan.octaves[i];
    const bool upright = octave.u_by_z.per_metre == 0 && octave.v_by_x.per_metre == 0;
    const auto find_runs = strip.offset_x == nullptr ? FindRuns<Cell, Offsets::kNone>
                           : upright                 ? FindRuns<Cell, Offsets::kUpright>
                                                     : FindRuns<Cell, Offsets::kTurned>;
    find_runs(octave, tables[i], strip, runs);
    add_runs(runs, octave.weight, strip);
  }
}

RowSet RowSteps(const OctaveTables& tables, const Strip& strip) {
  const uint32_t* u = tables.u_by_z.cells + strip.first_row;
  const uint32_t* v = tables.v_by_z.cells + strip.first_row;
  RowSet steps = 1;
  for (size_t i = 1; i < strip.height; ++i) steps |= RowSet{u[i] != u[i - 1] || v[i] != v[i - 1]} << i;
  return steps;
}

// Copies a strip's share of a grid, and fills the lanes beyond its edge with the last.
void TakeStrip(const float* grid, size_t width, const Strip strip, float* to) {
  const FloatTag d;
  const size_t lanes = hn::Lanes(d);
  const float* from = grid + strip.first_row * width + strip.column;
  for (size_t row = 0; row < strip.height; ++row, from += width, to += lanes) {
    if (strip.column + lanes <= width) {
      hn::Store(hn::LoadU(d, from), d, to);
      // For the strips to come. The CPU does not follow so many rows by itself.
      hwy::Prefetch(from + std::min<size_t>(24, width - strip.column));
    } else {
      for (size_t i = 0; i < lanes; ++i) to[i] = from[std::min(i, width - strip.column - 1)];
    }
  }
}

void FillStrip(float value, size_t height, float* strip) {
  const FloatTag d;
  for (size_t row = 0; row < height; ++row) hn::Store(Splat(value), d, strip + row * hn::Lanes(d));
}

void PutStrip(const Strip strip, float tail, size_t width, float* grid) {
  const FloatTag d;
  const size_t lanes = hn::Lanes(d);
  const size_t kept = std::min(lanes, width - strip.column);
  float* to = grid + strip.first_row * width + strip.column;
  for (size_t at = 0; at < strip.height * lanes; at += lanes, to += width) {
    const Floats carry = strip.carries != nullptr ? hn::Load(d, strip.carries + at) : Splat(1);
    const Floats noise = hn::Load(d, strip.sums + at) + Splat(tail) * carry;
    hn::StoreU(noise, d, kept == lanes ? to : strip.sums + at);
    if (kept < lanes) std::copy_n(strip.sums + at, kept, to);
  }
}

}  // namespace

void PointKernel(const OctavePlan& plan, const Region& region, bool use_position, const float* offset_x,
                 const float* offset_z, float* out) {
  const FloatTag d;
  const size_t lanes = hn::Lanes(d);
  const Rect& rect = region.rect;
  const size_t width = rect.width;
  const size_t height = rect.height;
  const size_t entries = plan.octaves.size() * 2 * (width + lanes + height);
  const auto cells = std::make_unique_for_overwrite<uint32_t[]>(entries);
  const auto fractions = std::make_unique_for_overwrite<float[]>(entries);
  size_t used = 0;
  const auto walk = [&](const LatticeRate& rate, int64_t first, uint64_t phase, size_t count) {
    const Axis axis{&cells[used], &fractions[used]};
    used += count;
    (use_position ? rate : LatticeRate()).Walk(first, region.level, phase, count, axis.cells, axis.fractions);
    return axis;
  };
  OctaveTables tables[kMaxOctaves];
  for (size_t i = 0; i < plan.octaves.size(); ++i) {
    const Octave& octave = plan.octaves[i];
    tables[i] = {walk(octave.u_by_x, rect.x, 0, width + lanes), walk(octave.v_by_x, rect.x, 0, width + lanes),
                 walk(octave.u_by_z, rect.z, octave.phase_u, height),
                 walk(octave.v_by_z, rect.z, octave.phase_v, height)};
  }

  const auto add_octaves = plan.basis == Basis::kPerlin    ? AddOctaves<PerlinCell>
                           : plan.basis == Basis::kSimplex ? AddOctaves<SimplexCell>
                                                           : AddOctaves<CellularCell>;
  HWY_ALIGN float scratch[4][kMaxRows * hn::MaxLanes(d)];
  Strip strip = {.sums = scratch[0], .carries = plan.fractal == Fractal::kRidged ? scratch[1] : nullptr};
  const size_t bands = (height + kMaxRows - 1) / kMaxRows;
  for (size_t band = 0; band < bands; ++band) {
    strip.first_row = height * band / bands;
    strip.height = height * (band + 1) / bands - strip.first_row;
    for (size_t i = 0; i < plan.octaves.size(); ++i) tables[i].row_steps = RowSteps(tables[i], strip);
    for (strip.column = 0; strip.column < width; strip.column += lanes) {
      if (offset_x != nullptr) {
        TakeStrip(offset_x, width, strip, scratch[2]);
        TakeStrip(offset_z, width, strip, scratch[3]);
        strip.offset_x = scratch[2];
        strip.offset_z = scratch[3];
      }
      FillStrip(plan.bias, strip.height, strip.sums);
      if (strip.carries != nullptr) FillStrip(1, strip.height, strip.carries);
      add_octaves(plan, tables, strip);
      PutStrip(strip, plan.tail, width, out);
    }
  }
}

}  // namespace terrane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace terrane {

HWY_EXPORT(PointKernel);

void RunPointKernel(const OctavePlan& plan, const Region& region, bool use_position, const float* offset_x,
                    const float* offset_z, float* out) {
  HWY_DYNAMIC_DISPATCH(PointKernel)(plan, region, use_position, offset_x, offset_z, out);
}

}  // namespace terrane
#endif
