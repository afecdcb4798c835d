// The largest and least compressible tiles, which no bundled world makes, and parts that do not fit.
#include "proto/codec/parts.h"

#include "client/cpp/tile_assembler.h"
#include "core/base/random.h"
#include "tests/support/testing.h"

namespace terrane {
namespace {

using Code = absl::StatusCode;

constexpr TileAddress kAddress = {.x = -2, .z = 3};
constexpr Rect kSamples = {-2048, 3072, 1025, 1025};
// Of what a part may take, the response's own fields need no more than this.
constexpr size_t kHeaderRoom = 1024;

template <class T>
Grid<T> Noise(float scale = 1) {
  Grid<T> grid(kSamples);
  T* value = grid.data();
  for (size_t i = 0, size = grid.size(); i < size; ++i) {
    const auto steps = static_cast<int32_t>(Scramble(i)) >> 7;
    value[i] =
        static_cast<T>(std::is_integral_v<T> ? static_cast<T>(steps) : static_cast<float>(steps) * scale);
  }
  return grid;
}

template <class T>
bool Same(const Grid<T>& a, const Grid<T>& b) {
  return a.rect() == b.rect() && std::memcmp(a.data(), b.data(), ByteSize(a)) == 0;
}

template <class Part>
std::vector<Part> Parsed(const EncodedTile& encoded) {
  std::vector<Part> parts;
  for (const std::string& bytes : encoded.parts) {
    EXPECT_LE(bytes.size() + kHeaderRoom, kMaxPartBytes);
    EXPECT_TRUE(parts.emplace_back().ParseFromString(bytes));
  }
  return parts;
}

template <class Part>
auto Decoded(const std::vector<Part>& parts) {
  std::vector<const Part*> pointers;
  for (const Part& part : parts) pointers.push_back(&part);
  return DecodeParts(Parts<Part>(pointers), kAddress);
}

class PartsTest : public testing::TestWithParam<v1::Encoding> {
 protected:
  template <class Part, class Tile>
  Tile RoundTrip(const Tile& tile) {
    const std::vector<Part> parts = Parsed<Part>(EncodeParts(tile, GetParam()));
    EXPECT_GT(parts.size(), 1);
    return ValueOf(Decoded(parts));
  }
};
INSTANTIATE_TEST_SUITE_P(Encodings, PartsTest,
                         testing::Values(v1::ENCODING_PLAIN, v1::ENCODING_PACKED, v1::ENCODING_COMPACT));

TEST_P(PartsTest, HeightsSurviveEvenIfTheyCannotBePacked) {
  for (const float scale : {1.0f / 1024, 0.0003f}) {
    const HeightTile tile = {Noise<float>(scale)};
    EXPECT_TRUE(Same(RoundTrip<v1::HeightPart>(tile).heights, tile.heights));
  }
}

TEST_P(PartsTest, SplatsAndMasks) {
  const MaskTile mask = {Noise<uint8_t>()};
  EXPECT_TRUE(Same(RoundTrip<v1::MaskPart>(mask).values, mask.values));
  SplatTile splat = {.surface_count = 32};
  for (int i = 0; i < 32; ++i)
    splat.weights.insert(splat.weights.end(), mask.values.begin(), mask.values.end());
  EXPECT_TRUE(RoundTrip<v1::SplatPart>(splat).weights == splat.weights);
}

TEST_P(PartsTest, WaterWithARiverLongerThanAPart) {
  WaterTile tile = {Noise<float>(1.0f / 1024), Noise<float>(1.0f / 512), Noise<int8_t>(), {kSamples, -127}};
  tile.rivers = {{{{1, 2, 3, 4}, {5, 6, 7, 8}}}, {}};
  for (int i = 0; i < 70000; ++i) tile.rivers[1].points.push_back({static_cast<float>(i), 1, 1, 1});
  const WaterTile back = RoundTrip<v1::WaterPart>(tile);
  EXPECT_TRUE(Same(back.level, tile.level) && Same(back.depth, tile.depth));
  EXPECT_TRUE(Same(back.flow_x, tile.flow_x) && Same(back.flow_z, tile.flow_z));
  ASSERT_EQ(back.rivers.size(), 4);
  EXPECT_EQ(back.rivers[0], tile.rivers[0]);
  RiverLine joined = back.rivers[1];
  for (const RiverLine& next : std::span(back.rivers).subspan(2)) {
    EXPECT_EQ(joined.points.back(), next.points.front());
    joined.points.insert(joined.points.end(), next.points.begin() + 1, next.points.end());
  }
  EXPECT_TRUE(joined == tile.rivers[1]);
}

TEST_P(PartsTest, ADenseForest) {
  VegetationTile tile;
  for (uint32_t i = 0; i < 60000; ++i) tile.instances.push_back({Scramble(i), i, 1, 2, 3, 4, 5});
  EXPECT_TRUE(RoundTrip<v1::VegetationPart>(tile).instances == tile.instances);
}

TEST_P(PartsTest, ADetourTileLargerThanAPart) {
  const Grid<float> noise = Noise<float>();
  const NavTile tile = {{"before", {reinterpret_cast<const char*>(noise.data()), ByteSize(noise)}, "after"}};
  EXPECT_TRUE(RoundTrip<v1::NavPart>(tile).detour_tiles == tile.detour_tiles);
}

TEST(Parts, ThatDoNotMakeOneTileAreRefused) {
  using Heights = std::vector<v1::HeightPart>;
  const Heights good = Parsed<v1::HeightPart>(EncodeParts(HeightTile{{kSamples, 1}}, v1::ENCODING_PLAIN));
  const std::vector<std::function<void(Heights&)>> faults = {
      [](Heights& parts) { parts.clear(); },
      [](Heights& parts) { parts.pop_back(); },
      [](Heights& parts) { std::swap(parts[0], parts[1]); },
      [](Heights& parts) { parts[1].add_heights(1); },
      [](Heights& parts) { parts[1].set_packed_heights("x"); },
      [](Heights& parts) { parts.back().mutable_rows()->set_count(1 << 30); },
      [](Heights& parts) { parts[0].mutable_rows()->set_width(1 << 30); },
  };
  for (const auto& fault : faults) {
    Heights parts = good;
    fault(parts);
    EXPECT_THAT(Decoded(parts), FailsWith(Code::kDataLoss, ""));
  }
}

TEST(TileAssembler, RefusesMessagesOutOfPlace) {
  const auto message = [](int index, int part, int parts) {
    v1::GetTilesResponse response;
    response.set_index(index);
    response.mutable_header()->set_kind(v1::TILE_KIND_VEGETATION);
    response.mutable_header()->set_part_index(part);
    response.mutable_header()->set_part_count(parts);
    return response;
  };
  const client::TileReceiver receive = [](size_t, const absl::StatusOr<client::Tile>& tile) {
    return tile.status();
  };
  client::TileAssembler assembler(3);
  ASSERT_THAT(assembler.Add(message(0, 0, 1), receive), IsOk());
  for (const auto& wrong : {message(0, 0, 1), message(3, 0, 1), message(-1, 0, 1), message(1, 1, 2)}) {
    EXPECT_THAT(assembler.Add(wrong, receive), FailsWith(Code::kDataLoss, "out of order"));
  }
  ASSERT_THAT(assembler.Add(message(1, 0, 2), receive), IsOk());
  EXPECT_THAT(assembler.Add(message(2, 1, 2), receive), FailsWith(Code::kDataLoss, "out of order"));
  EXPECT_THAT(assembler.Finish(), FailsWith(Code::kDataLoss, "every tile"));
}

}  // namespace
}  // namespace terrane
