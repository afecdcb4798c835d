#include <cmath>
#include <cstring>
#include <numeric>

#include "absl/strings/escaping.h"
#include "core/base/random.h"
#include "core/tile/compact_format.h"
#include "core/tile/compact_rounding.h"
#include "core/tile/gzip.h"
#include "tests/support/testing.h"

namespace terrane::compact {
namespace {

template <class T>
bool SameBytes(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

float Share(uint64_t seed, uint64_t index) {
  return static_cast<float>(SubSeed(seed, index) >> 40) / (1 << 24);
}

uint64_t HashAt(uint64_t seed, int64_t x, int64_t z) { return SubSeed(SubSeed(seed, x), z); }

// Any served heights, the very least and greatest among them.
HeightTile AnyGround(uint64_t seed, const Rect& rect) {
  HeightTile tile = {Grid<float>(rect)};
  float* height = tile.heights.data();
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    const uint64_t hash = HashAt(seed, x, z);
    const int64_t steps = static_cast<int64_t>(hash) >> (39 + hash % 25);
    *height++ = hash % 16 == 0 ? std::copysign(kMaxHeight, static_cast<float>(steps))
                               : static_cast<float>(steps) / 1024;
  });
  return tile;
}

SplatTile AnySplat(uint64_t seed, const Rect& rect, int surfaces) {
  SplatTile tile = {surfaces, std::vector<uint8_t>(rect.area() * surfaces)};
  uint8_t* weights = tile.weights.data();
  ForEachPoint(rect, [&](int64_t x, int64_t z) {
    const uint64_t hash = HashAt(seed, x, z);
    for (uint64_t left = 255, i = 0; left > 0; ++i) {
      const uint64_t given = std::min(left, 1 + SubSeed(hash, 2 * i) % (1 + hash % 300));
      weights[SubSeed(hash, 2 * i + 1) % surfaces] += given;
      left -= given;
    }
    weights += surfaces;
  });
  return tile;
}

std::vector<Instance> AnyInstances(uint64_t seed, size_t count, float side) {
  std::vector<Instance> instances;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t id = SubSeed(seed, i);
    instances.push_back({id, static_cast<uint32_t>(id % 999), side * Share(id, 1), 9000 * Share(id, 2) - 999,
                         side * Share(id, 3), 360 * Share(id, 4), 0.01f + 50 * Share(id, 5),
                         Share(id, 6) - 0.5f, Share(id, 7) - 0.5f, static_cast<uint32_t>(id % 7),
                         Share(id, 8), id % 3 == 0});
  }
  return instances;
}

struct AnyLevel {
  double cell_size = *rc::gen::element(0.125, 0.3, 1.0, 7.0, 64.0);
  int lod = *rc::gen::inRange(1, 11);
  Rounding rounding = RoundingAt(cell_size, lod);
  // As docs/packing.md states it.
  double error = std::min(std::ldexp(cell_size, lod) / 64, 1.0);
};

RC_GTEST_PROP(CompactRounding, HeightsKeepTheirErrorTheirSideOfTheSeaAndTheirEdges, (uint64_t seed)) {
  const AnyLevel level;
  const HeightTile exact = AnyGround(seed, {-16, 0, 17, 17});
  const HeightTile west = Rounded(exact, level.rounding);
  const HeightTile east = Rounded(AnyGround(seed, {0, 0, 17, 17}), level.rounding);
  for (size_t i = 0; i < exact.heights.size(); ++i) {
    RC_ASSERT(std::abs(double{west.heights[i]} - exact.heights[i]) <= level.error);
    RC_ASSERT(std::abs(west.heights[i]) <= kMaxHeight);
    RC_ASSERT(west.heights[i] != 0 && (west.heights[i] < 0) == (exact.heights[i] < 0));
  }
  for (size_t row = 0; row < 17; ++row) RC_ASSERT(west.heights[17 * row + 16] == east.heights[17 * row]);
  RC_ASSERT(WriteHeights({west.heights.data(), west.heights.size()}, 17).has_value());
}

RC_GTEST_PROP(CompactRounding, WeightsKeepTheirErrorTheirSumAndTheirEdges, (uint64_t seed)) {
  const AnyLevel level;
  const int surfaces = *rc::gen::element(1, 2, 5, 14, 40);
  const SplatTile exact = AnySplat(seed, {0, -16, 17, 17}, surfaces);
  const std::vector<uint8_t> north = Rounded(exact, level.rounding).weights;
  const std::vector<uint8_t> south =
      Rounded(AnySplat(seed, {0, 0, 17, 17}, surfaces), level.rounding).weights;
  for (size_t i = 0; i < north.size(); ++i) {
    RC_ASSERT(std::abs(north[i] - exact.weights[i]) <= (exact.weights[i] == 0 ? 0
                                                        : level.lod <= 3      ? 32
                                                                              : 64));
    if (i % surfaces == 0) RC_ASSERT(std::accumulate(&north[i], &north[i] + surfaces, 0) == 255);
  }
  RC_ASSERT(std::equal(north.end() - ptrdiff_t{17} * surfaces, north.end(), south.begin()));
}

RC_GTEST_PROP(CompactRounding, WaterKeepsItsLevelsAndWhereItIsWet, (uint64_t seed)) {
  const AnyLevel level;
  WaterTile exact = {AnyGround(seed, {0, 0, 9, 9}).heights, AnyGround(~seed, {0, 0, 9, 9}).heights};
  for (float& depth : exact.depth) depth = depth > 0 ? depth : 0;
  const WaterTile near = Rounded(exact, level.rounding);
  RC_ASSERT(std::ranges::equal(near.level, exact.level));
  for (size_t i = 0; i < exact.depth.size(); ++i) {
    RC_ASSERT(std::abs(double{near.depth[i]} - exact.depth[i]) < 2 * level.error);
    RC_ASSERT((near.depth[i] > 0) == (exact.depth[i] > 0));
  }
  RC_ASSERT(WriteHeights({near.depth.data(), near.depth.size()}, 9).has_value());
}

RC_GTEST_PROP(CompactRounding, InstancesKeepTheirErrorsAndStayInTheirTile, (uint64_t seed)) {
  const AnyLevel level;
  const double error = std::min(level.error, 0.25);
  const std::vector<Instance> exact =
      AnyInstances(seed, 200, static_cast<float>(std::ldexp(32 * level.cell_size, level.lod)));
  const std::vector<Instance> near = Rounded(VegetationTile{exact}, level.rounding).instances;
  for (size_t i = 0; i < exact.size(); ++i) {
    const Instance& a = exact[i];
    const Instance& b = near[i];
    RC_ASSERT(a.id == b.id && a.species == b.species && a.variant == b.variant && a.raised == b.raised);
    RC_ASSERT(b.x >= 0 && b.x <= a.x && a.x - b.x < 2 * error);
    RC_ASSERT(b.z >= 0 && b.z <= a.z && a.z - b.z < 2 * error);
    RC_ASSERT(std::abs(a.y - b.y) <= error);
    RC_ASSERT(b.yaw < 360 && std::abs(std::remainder(a.yaw - b.yaw, 360)) <= 0.5);
    RC_ASSERT(std::abs(b.scale - a.scale) <= a.scale / 256);
    RC_ASSERT(std::abs(a.tilt_x - b.tilt_x) <= 1.0 / 128 && std::abs(a.tilt_z - b.tilt_z) <= 1.0 / 128);
    RC_ASSERT(std::abs(a.tint - b.tint) <= 1.0 / 64);
  }
}

RC_GTEST_PROP(CompactFormat, HeightsComeBackBitForBit, (uint64_t seed)) {
  const int width = *rc::gen::inRange(1, 50);
  const int64_t step = int64_t{1} << *rc::gen::inRange(0, 12);
  const int64_t spread = *rc::gen::element<int64_t>(1, 40, 200, (int64_t{1} << 25) / step);
  const uint64_t dry_in_ten = *rc::gen::element<uint64_t>(0, 3, 10);
  std::vector<float> heights(static_cast<size_t>(width * *rc::gen::inRange(1, 50)));
  for (size_t i = 0; i < heights.size(); ++i) {
    const uint64_t hash = SubSeed(seed, i);
    const int64_t units = (static_cast<int64_t>(hash >> 8) % spread - spread / 2) * step + step / 2;
    heights[i] = hash % 10 < dry_in_ten ? NAN : static_cast<float>(units) / 1024;
  }
  std::vector<float> again(heights.size());
  RC_ASSERT(ReadHeights(WriteHeights(heights, width).value(), width, again).ok());
  RC_ASSERT(SameBytes(again, heights));
}

RC_GTEST_PROP(CompactFormat, SamplesComeBack, (uint64_t seed)) {
  const int width = *rc::gen::element(1, 7, 90);
  const int channels = *rc::gen::inRange(1, 9);
  // Few, more than have symbols of their own, and too many for a palette.
  const uint64_t values = *rc::gen::element<uint64_t>(1, 4, 300, 1 << 20);
  std::vector<uint8_t> samples(static_cast<size_t>(width * channels * *rc::gen::element(1, 2, 90)));
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] = static_cast<uint8_t>(SubSeed(SubSeed(seed, i / channels) % values, i % channels));
  std::vector<uint8_t> again(samples.size());
  RC_ASSERT(ReadSamples(WriteSamples(samples, width, channels), width, channels, again).ok());
  RC_ASSERT(again == samples);
}

RC_GTEST_PROP(CompactFormat, InstancesComeBack, (uint64_t seed)) {
  const std::vector<Instance> instances = AnyInstances(seed, *rc::gen::inRange(1, 200), 256);
  std::vector<Instance> again;
  RC_ASSERT(ReadInstances(WriteInstances(instances), again).ok());
  RC_ASSERT(again == instances);
}

TEST(CompactFormat, DeclinesHeightsThatItWouldChange) {
  for (const float value : {0.0001f, -0.0f, 1e9f, INFINITY, -NAN})
    EXPECT_EQ(WriteHeights(std::vector{1.0f, value}, 2), std::nullopt) << value;
}

// Each is worked out from docs/packing.md, and not by the writer.
std::string Member(std::string_view hex) {
  const std::string bytes = absl::HexStringToBytes({hex.data(), hex.size()});
  return Gzip(std::array<std::string_view, 1>{bytes});
}

constexpr std::string_view kFrozenHeights =
    "00020000"
    "00040000"
    "7f81ff"
    "7efe7f"
    "2c010000";
constexpr std::string_view kFrozenPlanes =
    "0000"
    "010201ff"
    "09090000";
constexpr std::string_view kFrozenPalette =
    "0200"
    "0a0b"
    "1415"
    "0301"
    "00ff"
    "0000";

TEST(CompactFormat, ReadsFrozenBytes) {
  std::vector<float> heights(6);
  ASSERT_THAT(ReadHeights(Member(kFrozenHeights), 3, heights), IsOk());
  EXPECT_TRUE(SameBytes(heights, {0.5, 2.5, NAN, -0.5, 301.5, 301.5}));
  std::vector<uint8_t> samples(8);
  ASSERT_THAT(ReadSamples(Member(kFrozenPlanes), 2, 2, samples), IsOk());
  EXPECT_THAT(samples, testing::ElementsAre(1, 9, 2, 9, 2, 9, 1, 9));
  ASSERT_THAT(ReadSamples(Member(kFrozenPalette), 2, 2, samples), IsOk());
  EXPECT_THAT(samples, testing::ElementsAre(20, 21, 20, 21, 20, 21, 10, 11));
  std::vector<Instance> instances;
  ASSERT_THAT(ReadInstances(Member("0102030405060708"
                                   "00000040"
                                   "00004040"
                                   "00008040"
                                   "0000a040"
                                   "0000c040"
                                   "0000e040"
                                   "0000003f"
                                   "000000bf"
                                   "00000041"
                                   "0000803e"
                                   "0000803f"),
                            instances),
              IsOk());
  EXPECT_EQ(instances,
            (std::vector<Instance>{{0x0807060504030201, 2, 3, 4, 5, 6, 7, 0.5, -0.5, 8, 0.25, true}}));
}

TEST(CompactFormat, RefusesEveryTruncationAndTrailingBytes) {
  std::vector<float> heights(6);
  std::vector<uint8_t> samples(8);
  const auto read = [&](std::string_view frozen, const std::string& member) {
    return frozen == kFrozenHeights ? ReadHeights(member, 3, heights) : ReadSamples(member, 2, 2, samples);
  };
  const auto is_refused = FailsWith(absl::StatusCode::kDataLoss, "damaged");
  for (const std::string_view frozen : {kFrozenHeights, kFrozenPlanes, kFrozenPalette}) {
    const std::string member = Member(frozen);
    for (size_t size = 0; size < member.size(); ++size)
      EXPECT_THAT(read(frozen, member.substr(0, size)), is_refused) << frozen << " " << size;
    for (size_t size = 0; size < frozen.size(); size += 2)
      EXPECT_THAT(read(frozen, Member(frozen.substr(0, size))), is_refused) << frozen << " " << size;
    EXPECT_THAT(read(frozen, member + member), is_refused);
    EXPECT_THAT(read(frozen, Member(std::string(frozen) + "00")), is_refused);
  }
  EXPECT_THAT(Ungzip(Member("000000"), 2), is_refused);
}

}  // namespace
}  // namespace terrane::compact
