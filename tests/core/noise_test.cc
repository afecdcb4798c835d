#include "core/noise/noise.h"

#include <cmath>
#include <numeric>

#include "core/noise/octaves.h"
#include "core/noise/rounding.h"
#include "core/noise/simd.h"
#include "tests/core/same_bits.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

// Perlin noise as the textbook has it, one point at a time in doubles. Only the lattice's hash is shared.
double TextbookPerlin(const Octave& octave, double u, double v) {
  const auto corner = [&](double cell_u, double cell_v) {
    uint32_t hash = (static_cast<uint32_t>(static_cast<int64_t>(cell_u)) * kStepU + octave.seed_u) ^
                    (static_cast<uint32_t>(static_cast<int64_t>(cell_v)) * kStepV + octave.seed_v);
    hash *= 0x2C1B3C6D;
    hash = (hash ^ hash >> 15) * 0x297A2D39;
    const double t = static_cast<int32_t>(hash) / 0x1p31;
    return t * (1.5 - 0.5 * t * t) * (u - cell_u) +
           ((hash & 0x8000) != 0 ? -1 : 1) * (1 - t * t) * (v - cell_v);
  };
  const auto fade = [](double t) { return 6 * std::pow(t, 5) - 15 * std::pow(t, 4) + 10 * std::pow(t, 3); };
  const double left = std::floor(u);
  const double top = std::floor(v);
  return 1.386 * std::lerp(std::lerp(corner(left, top), corner(left + 1, top), fade(u - left)),
                           std::lerp(corner(left, top + 1), corner(left + 1, top + 1), fade(u - left)),
                           fade(v - top));
}

double Roughness(const Grid<float>& noise) {
  double sum = 0;
  ForEachPoint(noise.rect().Grown(-1), [&](int64_t x, int64_t z) {
    sum += std::abs(noise.at(x - 1, z) + noise.at(x + 1, z) + noise.at(x, z - 1) + noise.at(x, z + 1) -
                    4 * noise.at(x, z));
  });
  return sum;
}

NoiseSpec AnySpec() {
  return {.seed = *rc::gen::arbitrary<uint64_t>(),
          .wavelength = *rc::gen::inRange(8, 3000) + 0.37,
          .octaves = *rc::gen::inRange(1, 9),
          .lacunarity = *rc::gen::element(2.0, 1.7, 3.1),
          .basis = *rc::gen::element(Basis::kPerlin, Basis::kPerlin, Basis::kSimplex, Basis::kCellular),
          .fractal = *rc::gen::element(Fractal::kFbm, Fractal::kRidged, Fractal::kBillow),
          .stretch = *rc::gen::element(1.0, 3.0),
          .rotation = *rc::gen::element(0.0, 0.0, 33.0),
          .warp = *rc::gen::element(0.0, 0.0, 40.0)};
}

Region AnyRegion() {
  const int64_t far = *rc::gen::element<int64_t>(0, -1000000, 1000000000);
  return {{far + *rc::gen::inRange(-99, 99), -far, *rc::gen::inRange(1, 50), *rc::gen::inRange(1, 30)},
          *rc::gen::inRange(0, 3)};
}

RC_GTEST_PROP(Noise, IsTheTextbooksFbm, (uint64_t seed)) {
  // A tiny warp sends the same noise through the other kernel.
  const NoiseSpec spec{.seed = seed, .wavelength = 257.3, .octaves = 8, .warp = *rc::gen::element(0.0, 1e-6)};
  const Region region{AnyRegion().rect};
  const Grid<float> noise = FillNoise(spec, region, 100);
  const std::vector<Octave> octaves = PlanOctaves(spec, 1, 1, 1).octaves;
  RC_ASSERT(octaves.size() == 8U);
  ForEachPoint(region.rect, [&](int64_t x, int64_t z) {
    double sum = 0;
    for (int i = 0; i < 8; ++i) {
      const double frequency = std::exp2(i) / spec.wavelength;
      sum += std::exp2(-i) * TextbookPerlin(octaves[i], x * frequency + octaves[i].phase_u / 0x1p32,
                                            z * frequency + octaves[i].phase_v / 0x1p32);
    }
    RC_ASSERT(std::abs(noise.at(x, z) - 100 * sum / (2 - std::exp2(-7))) < 1e-3);
  });
}

RC_GTEST_PROP(Noise, HasTheSameBitsAtEverySimdLevelAndStaysInRange, ()) {
  const NoiseSpec spec = AnySpec();
  const Region region = AnyRegion();
  const Grid<float> best = FillNoise(spec, region, 50);
  RC_ASSERT(std::ranges::all_of(best, [](float value) { return std::abs(value) <= 50.01f; }));
  for (const std::string& level : AvailableSimdLevels()) {
    RC_ASSERT(UseSimdLevel(level).ok());
    RC_ASSERT(CurrentSimdLevel() == level);
    RC_ASSERT(SameBits(FillNoise(spec, region, 50), best));
  }
}

TEST(Noise, IsAsDetailedAtTheEndOfTheWorldAsAtTheOrigin) {
  for (const Basis basis : {Basis::kPerlin, Basis::kSimplex, Basis::kCellular}) {
    const NoiseSpec spec{.seed = 1,
                         .wavelength = 64,
                         .octaves = 5,
                         .basis = basis,
                         .warp = basis == Basis::kSimplex ? 9.0 : 0};
    const double near = Roughness(FillNoise(spec, {{0, 0, 256, 256}}));
    EXPECT_NEAR(Roughness(FillNoise(spec, {{1000000000, -1000000000, 256, 256}})) / near, 1, 0.1);
    EXPECT_NEAR(Roughness(FillNoise(spec, {{-kWorldSpanCells, kWorldSpanCells - 256, 256, 256}})) / near, 1,
                0.1);
  }
}

TEST(Noise, ALodLeavesOutOnlyTheOctavesThatItCannotShow) {
  const NoiseSpec spec{.seed = 1, .wavelength = 256, .octaves = 8};
  NoiseSpec five = spec;
  five.octaves = 5;  // 256 m to 16 m, which is two samples at LOD 3.
  const Grid<float> coarse = FillNoise(spec, {{0, 0, 16, 16}, 3}, 2 - 1.0f / 128);
  const Grid<float> fine = FillNoise(five, {{0, 0, 128, 128}, 0}, 2 - 1.0f / 16);
  ForEachPoint(coarse.rect(),
               [&](int64_t x, int64_t z) { EXPECT_NEAR(coarse.at(x, z), fine.at(8 * x, 8 * z), 1e-5); });
  EXPECT_THAT(FillNoise(spec, {{0, 0, 4, 4}, 8}).values(), testing::Each(0));
}

TEST(Noise, KeepsItsMeanFromOneLodToTheNext) {
  for (const Basis basis : {Basis::kPerlin, Basis::kSimplex, Basis::kCellular}) {
    for (const Fractal fractal : {Fractal::kFbm, Fractal::kRidged, Fractal::kBillow}) {
      const NoiseSpec spec{.seed = 3, .wavelength = 17.3, .octaves = 4, .basis = basis, .fractal = fractal};
      const auto mean = [&](int level) {
        const Grid<float> noise = FillNoise(spec, {{0, 0, 1024 >> level, 1024 >> level}, level});
        return std::accumulate(noise.begin(), noise.end(), 0.0) / static_cast<double>(noise.size());
      };
      EXPECT_NEAR(mean(0), mean(2), 0.06);
    }
  }
}

TEST(Rounding, GivesMultiplesOfTheStepAtEverySimdLevel) {
  const std::vector<std::pair<float, float>> cases{{0.00048f, 0},
                                                   {-0.0004f, 0},
                                                   {1.0f / 2048, 0},
                                                   {0x1.fffffep-12f, 0},
                                                   {3.0f / 2048, 2.0f / 1024},
                                                   {-5.0f / 2048, -2.0f / 1024},
                                                   {-7.3f, -7475.0f / 1024},
                                                   {0x1.000002p12f, 4096},
                                                   {0x1.000002p13f, 0x1.000002p13f},
                                                   {9000.001f, 9000.001f},
                                                   {1e9f, 16384},
                                                   {-INFINITY, -16384},
                                                   {NAN, 0}};
  for (const std::string& level : AvailableSimdLevels()) {
    ASSERT_THAT(UseSimdLevel(level), IsOk());
    Grid<float> heights({0, 0, static_cast<int>(cases.size()), 5});
    for (size_t i = 0; i < heights.size(); ++i) heights[i] = cases[i % cases.size()].first;
    RoundHeights(heights);
    for (size_t i = 0; i < heights.size(); ++i) {
      EXPECT_EQ(std::bit_cast<uint32_t>(heights[i]), std::bit_cast<uint32_t>(cases[i % cases.size()].second))
          << level << " " << i;
    }
  }
}

}  // namespace
}  // namespace terrane
