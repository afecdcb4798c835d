// Heightmaps as they are stored: RAW, .asc, .hgt, GeoTIFF's keys, and bundles of them. An input is the
// options and then files, each after a line with its name. Several make a bundle.
#include "core/formats/heightmap.h"

#include <cmath>
#include <optional>

#include "core/formats/bundle.h"
#include "core/formats/map_frame.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/heightmaps.h"

namespace terrane::fuzz {
namespace {

constexpr size_t kOptionBytes = 6;

template <class Enum>
std::optional<Enum> ChooseOrNot(std::string_view& input, int count) {
  const int choice = Choose(input, count + 1);
  return choice == 0 ? std::nullopt : std::optional(static_cast<Enum>(choice - 1));
}

// Zeros give the defaults.
HeightmapOptions TakeOptions(std::string_view& input) {
  HeightmapOptions options{.max_pixels = 1 << 21};
  const int width = Choose(input, 256);
  const int height = Choose(input, 256);
  if (width > 0) options.pixels = {width == 255 ? INT32_MAX : width, height == 255 ? INT32_MAX : height};
  options.byte_order = ChooseOrNot<HeightmapOptions::ByteOrder>(input, 2);
  options.sample_type = ChooseOrNot<HeightmapOptions::SampleType>(input, 4);
  options.cell_units = ChooseOrNot<HeightmapOptions::CellUnits>(input, 3);
  if (const int no_data = Choose(input, 256); no_data > 0) options.no_data = no_data - 1;
  return options;
}

// Holds the outcome to what heightmap.h promises.
void Decode(std::string_view bytes, std::string_view name, const HeightmapOptions& options) {
  OutlineTiff(bytes);
  const absl::StatusOr<Heightmap> map = DecodeHeightmap(bytes, name, options);
  if (!map.ok()) return Expect(absl::IsInvalidArgument(map.status()), "a bad file is an invalid argument");
  bool any = false;
  for (const float value : map->values) {
    Expect(!std::isinf(value), "no value is infinite");
    any = any || !std::isnan(value);
  }
  Expect(any, "some value is a number");
  if (const std::optional<PixelSize> size = map->pixel_size) {
    Expect(size->x > 0 && size->z > 0 && std::isfinite(size->x) && std::isfinite(size->z),
           "a pixel has a size");
  }
}

}  // namespace

void Try(std::string_view input) {
  const HeightmapOptions options = TakeOptions(input);
  std::string whole_tile;
  std::vector<BundlePart> parts;
  do {
    parts.push_back({std::string(TakeUntil(input, "\n")), TakeUntil(input, kNext)});
  } while (!input.empty());
  // A fuzzer would never hit on the size of a whole SRTM tile.
  if (parts[0].bytes == "1201 x 1201") parts[0].bytes = whole_tile.assign(size_t{2} * 1201 * 1201, '\1');
  Decode(parts.size() > 1 ? EncodeBundle(parts) : parts[0].bytes, parts[0].name, options);
}

std::vector<std::string> Seeds() {
  const std::string defaults(kOptionBytes, '\0');
  std::vector<std::string> seeds = {
      std::string{20, 15, 2, 3, 0, 1} + "a.bin\n" + Slope(20, 15),
      std::string{5, 5, 0, 0, 0, 0} + "N44W072.hgt\n" + Slope(5, 5),
      std::string{3, 9, 1, 0, 0, 1} + "a\\s90e179.SRTMGL1.hgt\n" + Slope(3, 9),
      std::string{3, 3, 0, 0, 0, 0} + "N44W072.hgt\n" + Slope(3, 3) + kNext + "N45W072.hgt\n" + Slope(3, 3),
      defaults + "N89E000.hgt\n1201 x 1201"};
  for (const char* name : {"a.raw\n", "a.r8\n", "a.R16\n", "a.r32\n"}) {
    for (const std::string& file : {Slope(2, 2), Slope(17, 17), Slope(17, 34), Slope(16, 8)})
      seeds.push_back(Joined({defaults, name, file}));
  }
  const std::string degrees =
      "NCOLS 2\r\nNROWS 2\r\nXLLCENTER -72,5\r\nYLLCENTER 44\r\nDX 0.001\r\nDY 2e-3\r\n1;2\r\n3,5;+4";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : degrees) utf16 += {letter, '\0'};
  const std::string turned =
      GeoTiff({3, 4, 0, 5e5, 4, -3, 0, 4e6, 0, 0, 1, 0, 0, 0, 0, 1}, {3072, 0, 1, 2275, 4099, 0, 1, 9002});
  const auto placed = [](double west) {
    return GeoTiff({0.25, 0.25, 2, 0, 0, 0, west, 44, 9},
                   {1024, 0, 1, 2, 1025, 0, 1, 2, 2054, 0, 1, 9105, 4096, 0, 1, 5702});
  };
  const std::string mercator =
      GeoTiff({-9, -9, 0, 1, 1, 0, 5e5, 4e6, 0}, {3072, 0, 1, 3857, 3076, 0, 1, 32767, 3077, 34736, 1, 0});
  for (const std::string& file :
       {degrees, utf16, "\xEF\xBB\xBF" + AscGrid(500000), turned, placed(7), mercator}) {
    const BundlePart part{"a", file, /*is_upside_down=*/true, /*is_picture=*/false, /*height_unit=*/0.5};
    seeds.push_back(Joined({defaults, "a\n", file}));
    seeds.push_back(Joined({defaults, "a\n", EncodeBundle({&part, 1})}));
  }
  seeds.push_back(Joined({defaults, "a\n", AscGrid(500000), kNext, "b\n", AscGrid(500075)}));
  seeds.push_back(Joined({defaults, "a\n", placed(7), kNext, "b\n", placed(7.5)}));
  const std::string level(size_t{2} * 3 * 3, '\1');
  seeds.push_back(Joined(
      {defaults, "a_x0_y0.r16\n", level, kNext, "a_x1_y0.r16\n", level, kNext, "a_x0_y-1.r16\n", level}));
  return seeds;
}

}  // namespace terrane::fuzz
