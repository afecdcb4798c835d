// Each kind of noise within one lattice cell. Hash takes what depends on the cell alone, and PlaceOf what
// depends only on (u, v), from 0 to 1 across it. At gives the noise there.
#if defined(TERRANE_NOISE_BASES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TERRANE_NOISE_BASES_INL_H_
#undef TERRANE_NOISE_BASES_INL_H_
#else
#define TERRANE_NOISE_BASES_INL_H_
#endif

#include "core/noise/lattice-inl.h"

HWY_BEFORE_NAMESPACE();
namespace terrane::HWY_NAMESPACE {

struct Position {
  Floats u, v;
};

struct Slope {
  Floats along_u, along_v;

  HWY_INLINE Floats Dot(Floats u, Floats v) const { return along_u * u + along_v * v; }
};

HWY_INLINE Slope SlopeAt(Words u_term, Words v_term) {
  Floats along_u, along_v;
  Gradient(HashLattice(u_term, v_term), along_u, along_v);
  return {along_u, along_v};
}

// Declare a cell with {}. Its implicit constructor is not compiled for this SIMD target, which NEON needs.
struct Corners {
  Slope first, next_u, next_v, last;

  HWY_INLINE void Hash(Words u_term, Words v_term) {
    first = SlopeAt(u_term, v_term);
    next_u = SlopeAt(u_term + SplatWord(kStepU), v_term);
    next_v = SlopeAt(u_term, v_term + SplatWord(kStepV));
    last = SlopeAt(u_term + SplatWord(kStepU), v_term + SplatWord(kStepV));
  }
};

struct PerlinCell : Corners {
  using Place = Position;

  static HWY_INLINE Place PlaceOf(Floats u, Floats v) { return {u, v}; }

  HWY_INLINE Floats At(const Place& place) const {
    const auto [u, v] = place;
    const Floats u_back = u - Splat(1);
    const Floats v_back = v - Splat(1);
    const Floats fade = Fade(u);
    Floats near = first.Dot(u, v);
    near = near + (next_u.Dot(u_back, v) - near) * fade;
    Floats far = next_v.Dot(u, v_back);
    far = far + (last.Dot(u_back, v_back) - far) * fade;
    return (near + (far - near) * Fade(v)) * Splat(kPerlinScale);
  }
};

struct SimplexCell : Corners {
  static constexpr float kUnskew = 0.21132487f;  // (3 - sqrt(3)) / 6
  static constexpr float kScale = 97.2f;         // To -1..1.

  struct Place {
    Floats x, y;
    Floats lead;  // Negative in the triangle where u is greater.
  };

  static HWY_INLINE Place PlaceOf(Floats u, Floats v) {
    const Floats unskew = (u + v) * Splat(kUnskew);
    return {u - unskew, v - unskew, v - u};
  }

  HWY_INLINE Floats At(const Place& place) const {
    const Floats x = place.x, y = place.y;
    const Slope middle{hn::IfNegativeThenElse(place.lead, next_u.along_u, next_v.along_u),
                       hn::IfNegativeThenElse(place.lead, next_u.along_v, next_v.along_v)};
    const Floats stepped = Splat(kUnskew - 1);
    const Floats second = Corner(middle, x + hn::IfNegativeThenElse(place.lead, stepped, Splat(kUnskew)),
                                 y + hn::IfNegativeThenElse(place.lead, Splat(kUnskew), stepped));
    const Floats third = Corner(last, x + Splat(2 * kUnskew - 1), y + Splat(2 * kUnskew - 1));
    return (Corner(first, x, y) + second + third) * Splat(kScale);
  }

  static HWY_INLINE Floats Corner(const Slope& slope, Floats x, Floats y) {
    const Floats falloff = hn::Max(Splat(0.5f) - x * x - y * y, Splat(0));
    const Floats square = falloff * falloff;
    return square * square * slope.Dot(x, y);
  }
};

// Worley's distance to the nearest of one point a cell, moved so that its mean is near zero.
struct CellularCell {
  using Place = Position;

  Floats shift_u[3][3], shift_v[3][3];

  static HWY_INLINE Place PlaceOf(Floats u, Floats v) { return {u, v}; }

  HWY_INLINE void Hash(Words u_term, Words v_term) {
    constexpr float kJitter = 0.43f;  // Small enough that the nearest point is always in the nine cells.
    const auto draw = [](Words bits) HWY_ATTR {
      return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), bits)) * Splat(kJitter * 0x1p-31f);
    };
    for (uint32_t j = 0; j < 3; ++j) {
      for (uint32_t i = 0; i < 3; ++i) {
        const Words hash =
            HashLattice(u_term + SplatWord((i - 1) * kStepU), v_term + SplatWord((j - 1) * kStepV));
        shift_u[j][i] = draw(hash);
        shift_v[j][i] = draw(hn::ShiftLeft<12>(hash));
      }
    }
  }

  HWY_INLINE Floats At(const Place& place) const {
    const auto [u, v] = place;
    Floats nearest = Splat(0.86f);  // Caps the result at 1.
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3; ++i) {
        const Floats x = (Splat(static_cast<float>(i) - 0.5f) - u) + shift_u[j][i];
        const Floats y = (Splat(static_cast<float>(j) - 0.5f) - v) + shift_v[j][i];
        nearest = hn::Min(nearest, x * x + y * y);
      }
    }
    return hn::Sqrt(nearest) * Splat(2) - Splat(0.855f);
  }
};

}  // namespace terrane::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
