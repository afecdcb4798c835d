#include "core/tile/packing.h"

#include <bit>
#include <cmath>

#include "absl/strings/escaping.h"
#include "core/base/random.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using Code = absl::StatusCode;

std::vector<uint32_t> Bits(const std::vector<float>& values) {
  std::vector<uint32_t> bits;
  for (const float value : values) bits.push_back(std::bit_cast<uint32_t>(value));
  return bits;
}

// 6 x 5 samples of a bowl, with a hole in it.
std::vector<float> Bowl() {
  std::vector<float> heights;
  for (int i = 0; i < 30; ++i) {
    const int steps = (i % 6) * (i % 6) * 700 + (i / 6) * (i / 6) * 31 - 9000;
    heights.push_back(static_cast<float>(steps) / 1024);
  }
  heights[27] = NAN;
  return heights;
}

RC_GTEST_PROP(Packing, HeightsComeBackBitForBit, (uint64_t seed)) {
  const int width = *rc::gen::inRange(1, 70);
  const int64_t spread = *rc::gen::element<int64_t>(1, 40, 5000, int64_t{1} << 25);
  const uint64_t dry_in_ten = *rc::gen::element<uint64_t>(0, 3, 10);
  std::vector<float> heights(static_cast<size_t>(width * *rc::gen::inRange(1, 70)));
  for (size_t i = 0; i < heights.size(); ++i) {
    const uint64_t hash = SubSeed(seed, i);
    const int64_t steps = static_cast<int64_t>(hash >> 8) % spread - spread / 2;
    heights[i] = hash % 10 < dry_in_ten ? NAN : static_cast<float>(steps) / 1024;
  }
  std::vector<float> unpacked(heights.size());
  RC_ASSERT(UnpackHeights(PackHeights(heights, width).value(), width, unpacked).ok());
  RC_ASSERT(Bits(unpacked) == Bits(heights));
}

RC_GTEST_PROP(Packing, SamplesComeBack, (uint64_t seed)) {
  const int width = *rc::gen::inRange(1, 40);
  const int channels = *rc::gen::inRange(1, 33);
  std::vector<uint8_t> samples(static_cast<size_t>(width * channels * *rc::gen::inRange(1, 40)));
  for (size_t i = 0; i < samples.size(); ++i) samples[i] = static_cast<uint8_t>(SubSeed(seed, i));
  std::vector<uint8_t> unpacked(samples.size());
  RC_ASSERT(UnpackSamples(PackSamples(samples, width, channels), width, channels, unpacked).ok());
  RC_ASSERT(unpacked == samples);
}

TEST(Packing, DeclinesHeightsThatItWouldChange) {
  for (const float value : {0.0001f, -0.0f, 1e9f, INFINITY, -NAN}) {
    EXPECT_EQ(PackHeights(std::vector{1.0f, value}, 2), std::nullopt) << value;
  }
}

TEST(Packing, ReadsFrozenBytes) {
  std::vector<float> heights(30);
  const std::string packed = absl::HexStringToBytes(
      "01f8ffe2fe9501f8ffe9fff8fff8ff00000000f8ffe8ff28b52ffd2478f000005079695949393f0101010101bb01d1d1"
      "01013701d1d10101b301d1005901f000004605101b2631000000000000000007070000010007070000010007001b00f2"
      "000000f30000007b3ea93f");
  ASSERT_THAT(UnpackHeights(packed, 6, heights), IsOk());
  EXPECT_EQ(Bits(heights), Bits(Bowl()));
}

TEST(Packing, RefusesEveryTruncationTrailingBytesAndTheWrongSize) {
  const std::string packed = PackHeights(Bowl(), 6).value();
  std::vector<float> heights(30);
  for (size_t size = 0; size < packed.size(); ++size) {
    EXPECT_THAT(UnpackHeights(packed.substr(0, size), 6, heights), FailsWith(Code::kDataLoss, "damaged"))
        << size;
  }
  EXPECT_THAT(UnpackHeights(packed + '\0', 6, heights), FailsWith(Code::kDataLoss, ""));
  EXPECT_THAT(UnpackHeights('\2' + packed.substr(1), 6, heights), FailsWith(Code::kDataLoss, ""));
  for (const size_t size : {24, 36}) {
    heights.resize(size);
    EXPECT_THAT(UnpackHeights(packed, 6, heights), FailsWith(Code::kDataLoss, ""));
  }
}

TEST(Packing, BytesAreNotUnpackedPastALimit) {
  const std::string zeros(100000, '\0');
  EXPECT_EQ(ValueOf(UnpackBytes(PackBytes(zeros), zeros.size())), zeros);
  EXPECT_THAT(UnpackBytes(PackBytes(zeros), zeros.size() - 1), FailsWith(Code::kDataLoss, ""));
  EXPECT_THAT(UnpackBytes("not zstd", 100), FailsWith(Code::kDataLoss, ""));
}

}  // namespace
}  // namespace terrane
