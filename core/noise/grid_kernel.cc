// Perlin noise over a grid. Between two lattice rows, a column's noise is
//
//   p + q * f + r * fade(f) + s * f * fade(f)
//
// where f is the fraction of the way from one row to the next, and p, q, r and s depend on the column alone.
// So the kernel walks down strips one or two vectors wide with those four in registers, and hashes only when
// it crosses a lattice row.
#include <algorithm>
#include <array>
#include <utility>

#include "absl/container/fixed_array.h"
#include "core/noise/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/noise/grid_kernel.cc"
#include <hwy/foreach_target.h>

#include "core/noise/lattice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace terrane::HWY_NAMESPACE {
namespace {

// Every octave's view of a region. For a small one it needs no allocation.
class Tables {
 public:
  struct Octave {
    uint32_t* column_terms;
    uint32_t* run_ends;  // Where each run of rows between the same two lattice rows ends.
    float* column_fractions;
    float* fractions;  // These three are for each row.
    float* fades;
    float* products;
    uint32_t first_row_term;
    float weight;
  };

  Tables(const OctavePlan& plan, const Region& region)
      : columns_(region.rect.width + kMaxLanes),
        rows_(region.rect.height + kMaxLanes),
        words_(plan.octaves.size() * (columns_ + rows_)),
        floats_(plan.octaves.size() * (columns_ + 3 * rows_)) {
    for (size_t i = 0; i < plan.octaves.size(); ++i) {
      uint32_t* words = &words_[i * (columns_ + rows_)];
      float* floats = &floats_[i * (columns_ + 3 * rows_)];
      float* by_row = floats + columns_;
      octaves_[i] = {words, words + columns_, floats, by_row, by_row + rows_, by_row + 2 * rows_};
      Fill(plan.octaves[i], region, octaves_[i]);
    }
  }

  const Octave& operator[](size_t index) const { return octaves_[index]; }

 private:
  void Fill(const terrane::Octave& octave, const Region& region, Octave& tables) const {
    const Rect& rect = region.rect;
    tables.weight = octave.weight;
    octave.u_by_x.Walk(rect.x, region.level, octave.phase_u, columns_, tables.column_terms,
                       tables.column_fractions);
    for (size_t i = 0; i < columns_; ++i)
      tables.column_terms[i] = tables.column_terms[i] * kStepU + octave.seed_u;

    uint32_t* cells = tables.run_ends;
    octave.v_by_z.Walk(rect.z, region.level, octave.phase_v, rows_, cells, tables.fractions);
    const FloatTag d;
    for (int j = 0; j < rect.height; j += static_cast<int>(hn::Lanes(d))) {
      const Floats fraction = hn::LoadU(d, tables.fractions + j);
      const Floats fade = Fade(fraction);
      hn::StoreU(fade, d, tables.fades + j);
      hn::StoreU(fraction * fade, d, tables.products + j);
    }
    // An octave is at least two samples long, so no lattice row is skipped, and the ends overwrite no cell
    // that is still to be read.
    const uint32_t first = cells[0];
    tables.first_row_term = first * kStepV + octave.seed_v;
    for (int j = 0; j < rect.height; ++j) tables.run_ends[cells[j] - first] = j + 1;
  }

  size_t columns_;
  size_t rows_;
  absl::FixedArray<uint32_t, 2048> words_;
  absl::FixedArray<float, 4096> floats_;
  std::array<Octave, kMaxOctaves> octaves_;
};

// One vector of columns of one octave, on its way down the lattice rows.
class Columns {
 public:
  // An implicit one would not be compiled for this SIMD target, and then could not construct NEON's vectors.
  HWY_INLINE Columns() {}  // NOLINT(modernize-use-equals-default)

  HWY_INLINE void Start(const Tables::Octave& tables, size_t column, float weight) {
    const Floats fraction = hn::LoadU(FloatTag(), tables.column_fractions + column);
    const Floats scale = Splat(kPerlinScale * weight);
    west_term_ = hn::LoadU(WordTag(), tables.column_terms + column);
    east_share_ = Fade(fraction) * scale;
    west_share_ = scale - east_share_;
    west_arm_ = west_share_ * fraction;
    east_arm_ = east_share_ * (fraction - Splat(1));
    Reach(tables.first_row_term);
  }

  // Moves to the run of rows that ends at this lattice row.
  HWY_INLINE void Advance(uint32_t row_term) {
    p_ = next_p_;
    q_ = next_q_;
    Reach(row_term);
    r_ = next_p_ - next_q_ - p_;
    s_ = next_q_ - q_;
  }

  HWY_INLINE Floats At(Floats fraction, Floats fade, Floats product) const {
    return (p_ + q_ * fraction) + (r_ * fade + s_ * product);
  }

 private:
  // Finds the noise on a lattice row, and its slope across that row.
  HWY_INLINE void Reach(uint32_t row_term) {
    Floats west_u, west_v, east_u, east_v;
    Gradient(HashLattice(west_term_, SplatWord(row_term)), west_u, west_v);
    Gradient(HashLattice(west_term_ + SplatWord(kStepU), SplatWord(row_term)), east_u, east_v);
    next_p_ = west_u * west_arm_ + east_u * east_arm_;
    next_q_ = west_v * west_share_ + east_v * east_share_;
  }

  Words west_term_;
  Floats west_share_, east_share_, west_arm_, east_arm_;
  Floats p_, q_, r_, s_, next_p_, next_q_;
};

// Rows of a strip, `stride` floats apart. With 0, one row stands for all.
struct Rows {
  float* first;
  size_t stride;
};

template <Fractal kFractal, size_t kVectors>
HWY_NOINLINE void AddOctave(const Tables::Octave tables, size_t column, size_t height, Rows from, Rows to,
                            float* carries) {
  const FloatTag d;
  const size_t lanes = hn::Lanes(d);
  Columns left, right;
  const float weight = kFractal == Fractal::kRidged ? 1 : tables.weight;
  left.Start(tables, column, weight);
  if constexpr (kVectors == 2) right.Start(tables, column + lanes, weight);
  const auto add = [&](Floats noise, size_t offset) HWY_ATTR {
    if constexpr (kFractal == Fractal::kBillow) noise = hn::Abs(noise);
    if constexpr (kFractal == Fractal::kRidged) {
      Floats carry = hn::LoadU(d, carries + offset);
      noise = Ridge(noise, carry) * Splat(tables.weight);
      hn::StoreU(carry, d, carries + offset);
    }
    hn::StoreU(hn::LoadU(d, from.first + offset) + noise, d, to.first + offset);
  };
  uint32_t row_term = tables.first_row_term;
  const uint32_t* run_end = tables.run_ends;
  for (size_t row = 0; row < height;) {
    row_term += kStepV;
    left.Advance(row_term);
    if constexpr (kVectors == 2) right.Advance(row_term);
    for (const size_t end = *run_end++; row < end; ++row) {
      const Floats fraction = Splat(tables.fractions[row]);
      const Floats fade = Splat(tables.fades[row]);
      const Floats product = Splat(tables.products[row]);
      add(left.At(fraction, fade, product), 0);
      if constexpr (kVectors == 2) add(right.At(fraction, fade, product), lanes);
      from.first += from.stride;
      to.first += to.stride;
      if constexpr (kFractal == Fractal::kRidged) carries += kVectors * lanes;
    }
  }
}

// The first octave adds to the bias, and the last writes straight to the grid if it can.
template <Fractal kFractal, size_t kVectors>
void FillStrip(const OctavePlan& plan, const Tables& tables, size_t column, const Rect& rect, float* scratch,
               float* out) {
  const size_t span = kVectors * hn::Lanes(FloatTag());
  const size_t width = rect.width;
  const size_t height = rect.height;
  const size_t kept = std::min(span, width - column);
  const bool direct = kFractal != Fractal::kRidged && kept == span && !plan.octaves.empty();
  std::array<float, 2 * kMaxLanes> bias;
  bias.fill(plan.bias);
  float* carries = scratch + span * height;
  if constexpr (kFractal == Fractal::kRidged) std::fill_n(carries, span * height, 1.0f);
  Rows sums{bias.data(), 0};
  for (size_t i = 0; i < plan.octaves.size(); ++i) {
    const Rows to = direct && i + 1 == plan.octaves.size() ? Rows{out + column, width} : Rows{scratch, span};
    AddOctave<kFractal, kVectors>(tables[i], column, height, std::exchange(sums, to), to, carries);
  }
  for (size_t row = 0; !direct && row < height; ++row) {
    const float* HWY_RESTRICT sum = sums.first + row * sums.stride;
    float* HWY_RESTRICT to = out + row * width + column;
    for (size_t i = 0; i < kept; ++i)
      to[i] = kFractal == Fractal::kRidged ? sum[i] + plan.tail * carries[row * span + i] : sum[i];
  }
}

template <Fractal kFractal>
void FillStrips(const OctavePlan& plan, const Region& region, float* out) {
  const size_t lanes = hn::Lanes(FloatTag());
  const size_t width = region.rect.width;
  const Tables tables(plan, region);
  struct alignas(64) Line {
    float lanes[16];
  };
  absl::FixedArray<Line, 384> lines((4 * lanes * region.rect.height + 15) / 16);
  auto* const scratch = reinterpret_cast<float*>(lines.data());
  size_t column = 0;
  // A tile's strip of more than 16 columns would not stay in the first-level cache.
  for (; lanes <= 8 && column + lanes < width; column += 2 * lanes)
    FillStrip<kFractal, 2>(plan, tables, column, region.rect, scratch, out);
  for (; column < width; column += lanes)
    FillStrip<kFractal, 1>(plan, tables, column, region.rect, scratch, out);
}

}  // namespace

void GridKernel(const OctavePlan& plan, const Region& region, float* out) {
  switch (plan.fractal) {
    case Fractal::kFbm:
      return FillStrips<Fractal::kFbm>(plan, region, out);
    case Fractal::kRidged:
      return FillStrips<Fractal::kRidged>(plan, region, out);
    case Fractal::kBillow:
      return FillStrips<Fractal::kBillow>(plan, region, out);
  }
}

}  // namespace terrane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace terrane {

HWY_EXPORT(GridKernel);

void RunGridKernel(const OctavePlan& plan, const Region& region, float* out) {
  HWY_DYNAMIC_DISPATCH(GridKernel)(plan, region, out);
}

}  // namespace terrane
#endif
