// Packed and compact tiles, and the parts that carry every kind of tile. An input is a choice of decoder and
// its bytes.
#include <cstring>

#include "absl/strings/str_join.h"
#include "core/ray/ray_cast.h"
#include "core/tile/compact_format.h"
#include "core/tile/detour_format.h"
#include "core/tile/gzip.h"
#include "core/tile/packing.h"
#include "proto/codec/parts.h"
#include "tests/fuzz/fuzz.h"

namespace terrane::fuzz {
namespace {

// A fuzzer cannot forge zstd's checksum, so these bytes are the header and then what the frame holds.
void TryResiduals(std::string_view input) {
  static const size_t header = PackHeights(std::array{0.0f}, 1)->find("\x28\xB5\x2F\xFD");
  const int width = 1 + Choose(input, 40);
  if (input.size() < header) return;
  std::vector<float> heights((input.size() - header) / 4 / width * width);
  if (heights.empty()) return;
  const std::string packed =
      std::string(input.substr(0, header)) + PackBytes(input.substr(header, 4 * heights.size()));
  UnpackHeights(packed, width, heights).IgnoreError();
}

void TryRoundTrip(std::string_view input) {
  const int width = 1 + Choose(input, 40);
  const int channels = 1 + Choose(input, 5);
  std::vector<float> heights(input.size() / 4 / width * width);
  if (heights.empty()) return;
  for (size_t i = 0; i < heights.size(); ++i) {
    int32_t bits = 0;
    std::memcpy(&bits, &input[4 * i], 4);
    heights[i] = bits == -1 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(bits >> 6) / 1024;
  }
  const std::optional<std::string> packed = PackHeights(heights, width);
  Expect(packed.has_value(), "heights in range can be packed");
  std::vector<float> unpacked(heights.size());
  Expect(UnpackHeights(*packed, width, unpacked).ok() &&
             std::memcmp(heights.data(), unpacked.data(), 4 * heights.size()) == 0,
         "heights come back");
  Expect(compact::ReadHeights(*compact::WriteHeights(heights, width), width, unpacked).ok() &&
             std::memcmp(heights.data(), unpacked.data(), 4 * heights.size()) == 0,
         "compact heights come back");

  const std::vector<uint8_t> samples(input.begin(),
                                     input.end() - input.size() % (size_t{1} * width * channels));
  if (samples.empty()) return;
  std::vector<uint8_t> again(samples.size());
  Expect(
      UnpackSamples(PackSamples(samples, width, channels), width, channels, again).ok() && again == samples,
      "samples come back");
  Expect(compact::ReadSamples(compact::WriteSamples(samples, width, channels), width, channels, again).ok() &&
             again == samples,
         "compact samples come back");
}

// Nor can it forge gzip's, so these bytes are a size and then what the member holds.
void TryCompact(std::string_view input) {
  const int width = 1 + Choose(input, 8);
  const int channels = 1 + Choose(input, 5);
  std::vector<float> heights(static_cast<size_t>(width * (1 + Choose(input, 8))));
  std::vector<uint8_t> samples(heights.size() * channels);
  std::vector<Instance> instances;
  const std::string member = compact::Gzip({&input, 1});
  for (const absl::Status& read :
       {compact::ReadHeights(member, width, heights), compact::ReadSamples(member, width, channels, samples),
        compact::ReadInstances(member, instances)}) {
    Expect(read.ok() || absl::IsDataLoss(read), "bad members are lost data");
  }
}

// As a streamer casts them, at whatever it was sent.
void CastRays(const RaysTile& tile) {
  const GridSpec grid{tile.heights.width() - 1, tile.cell_size};
  const double size = grid.TileSize(0);
  for (const double height : {-9.0, 1.0, 40.0}) {
    const Ray ray{{size / 100, height, size / 9}, {size * 0.9, 1, size * 0.7}, /*water=*/true};
    if (CheckRay(grid, ray).ok()) RayCast(grid, ray).Test(tile);
  }
}

template <class Part>
void TryParts(std::string_view input) {
  std::vector<Part> parts;
  while (!input.empty()) {
    if (!parts.emplace_back().ParseFromString(std::string(TakeUntil(input, kNext)))) return;
  }
  std::vector<const Part*> pointers;
  pointers.reserve(parts.size());
  for (const Part& part : parts) pointers.push_back(&part);
  const auto tile = DecodeParts(Parts<Part>(pointers), {-3, 2, 0});
  Expect(tile.ok() || absl::IsDataLoss(tile.status()), "bad parts are lost data");
  if constexpr (std::is_same_v<Part, v1::RaysPart>) {
    if (tile.ok()) CastRays(*tile);
  }
}

// As a client takes a tile to put it in its navmesh, or in a file.
void TryDetourTile(std::string_view input) {
  const NavLayout layout{.split = 2, .cells = 128, .tile_width = 32, .max_tiles = 64, .max_polygons = 1024};
  const absl::StatusOr<NavTile> placed = PlaceNavTile({{std::string(input)}}, layout, {-3, 2, 0}, {});
  if (placed.ok()) EncodeDetourSet(layout, placed->detour_tiles).IgnoreError();
}

constexpr std::array kDecoders = {TryResiduals,
                                  TryRoundTrip,
                                  TryDetourTile,
                                  TryParts<v1::HeightPart>,
                                  TryParts<v1::SplatPart>,
                                  TryParts<v1::VegetationPart>,
                                  TryParts<v1::WaterPart>,
                                  TryParts<v1::MaskPart>,
                                  TryParts<v1::ImagePart>,
                                  TryParts<v1::NavPart>,
                                  TryParts<v1::MeshPart>,
                                  TryParts<v1::GeometryPart>,
                                  TryParts<v1::FeaturesPart>,
                                  TryParts<v1::VolumePart>,
                                  TryParts<v1::RaysPart>,
                                  TryCompact};

}  // namespace

void Try(std::string_view input) {
  const auto decoder = kDecoders[Choose(input, kDecoders.size())];
  decoder(input);
}

std::vector<std::string> Seeds() {
  const Rect rect{0, 0, 5, 5};
  Grid<float> heights(rect);
  for (size_t i = 0; i < heights.size(); ++i) heights[i] = static_cast<float>(i * i) / 8;
  const detour::Header header{.polygon_count = 1, .vertex_count = 3, .detail_vertex_count = 1};
  std::string detour_tile(detour::LayOut(header).end, '\0');
  std::memcpy(detour_tile.data(), &header, sizeof(header));
  const std::vector<float> corners = {0, 0, 0, 0, 0, 4, 4, 2, 0};
  const std::vector<float> slab = {0, 1, 0, 3, 1, 0, 3, 2, 3, 0, 2, 3};
  const VolumeTile drawn{
      {5}, corners, corners, std::vector<uint8_t>(12), {0, 1, 2}, {1, 2, 3}, {1, 2, 3}, {1, 2, 3}, {6}, {1}};
  const RaysTile rays{1,
                      heights,
                      Grid<uint8_t>(rect, 1),
                      heights,
                      {{.id = 1, .species = 2, .x = 1, .z = 1, .half_x = 1, .height = 9},
                       {.id = 2, .box = true, .x = 3, .z = 2, .half_x = 1, .half_z = 1, .height = 9}},
                      {{3, true, slab, 0.5f}},
                      {.holes = {5},
                       .positions = corners,
                       .indices = {0, 1, 2},
                       .surfaces = {1, 2, 3},
                       .pool_cells = {6},
                       .pool_levels = {1}}};

  std::vector<std::string> seeds = {std::string{0, 4} + std::string(200, '\1'),
                                    std::string{1, 4, 2} + std::string(200, 'a'), '\2' + detour_tile};
  for (const v1::Encoding encoding : {v1::Encoding{}, v1::ENCODING_PACKED, v1::ENCODING_COMPACT}) {
    char choice = 3;
    const auto add = [&](const auto&... tiles) {
      (seeds.push_back(choice++ + absl::StrJoin(EncodeParts(tiles, encoding).parts, kNext)), ...);
    };
    add(HeightTile{heights}, SplatTile{2, std::vector<uint8_t>(50, 9)}, VegetationTile{{{.id = 7, .x = 1}}},
        WaterTile{heights, heights, Grid<int8_t>(rect, 1), Grid<int8_t>(rect, 2), {{{{}, {1, 2, 3, 4}}}}},
        MaskTile{Grid<uint8_t>(rect, 3)}, ImageTile{Grid<std::array<uint8_t, 4>>(rect, {1, 2, 3, 4})},
        NavTile{{detour_tile}},
        MeshTile{corners, corners, std::vector<float>(6), std::vector<uint8_t>(12), {0, 1, 2}},
        GeometryTile{corners, {0, 1, 2}, {0}, {Obstacle{}}},
        FeaturesTile{{{.id = 7, .name = "a", .line = corners, .slabs = slab, .type = "b"}}}, drawn, rays);
  }
  // Four rows of four samples of one channel, as heights, a palette and planes, and an instance.
  const std::string compact = {kDecoders.size() - 1, 3, 0, 3};
  seeds.insert(seeds.end(),
               {compact + std::string(23, '\x7F') + '\xFE' + "bend",
                compact + std::string{2, 0, 7, 9} + std::string(15, '\3') + std::string{'\xFF', 1, 0},
                compact + std::string(18, '\0'), compact + std::string(52, '\1')});
  return seeds;
}

}  // namespace terrane::fuzz
