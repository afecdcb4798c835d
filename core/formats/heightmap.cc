#include "core/formats/heightmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status_macros.h"
#include "core/formats/bundle.h"
#include "core/formats/mosaic.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

using Encoding = HeightmapOptions::Encoding;
using SampleType = HeightmapOptions::SampleType;
using namespace std::string_view_literals;

// GIS tools mark gaps with values near the largest float, and do not always declare them.
constexpr float kLargestRealValue = 1e30f;
constexpr float kNone = std::numeric_limits<float>::quiet_NaN();

struct SignedFormat {
  std::string_view signature;
  absl::StatusOr<FileRaster> (*decode)(std::string_view, const RasterOptions&);
};
constexpr SignedFormat kSignedFormats[] = {
    {"\x89PNG"sv, DecodePng}, {"\xFF\xD8\xFF"sv, DecodeJpeg}, {"v/1\x01"sv, DecodeExr},
    {"II*\0"sv, DecodeTiff},  {"MM\0*"sv, DecodeTiff},        {"II+\0"sv, DecodeTiff},
    {"MM\0+"sv, DecodeTiff},
};

struct RawExtension {
  std::string_view extension;
  std::optional<SampleType> type;
};
constexpr RawExtension kRawExtensions[] = {{".raw", std::nullopt},
                                           {".r8", SampleType::kUint8},
                                           {".r16", SampleType::kUint16},
                                           {".r32", SampleType::kFloat32}};

// What arrives in place of a heightmap, and what to do about it.
constexpr std::pair<std::string_view, std::string_view> kImpostors[] = {
    {"version https://git-lfs", "the file is a Git LFS pointer; fetch the real one with `git lfs pull`"},
    {"PK\x03\x04", "the file is a ZIP archive; unpack it, or send it with `terrane world put`"},
    {"\x1F\x8B\x08", "the file is compressed with gzip; unpack it, or send it with `terrane world put`"},
    {"8BPS", "the file is a Photoshop document; export it as a 16-bit PNG"},
    {"<", "the file is a web page or XML, not a heightmap"},
};

// Nothing if the name and the options do not call for a format without a header.
std::optional<absl::StatusOr<FileRaster>> DecodeHeaderless(std::string_view bytes, std::string_view name,
                                                           RasterOptions options) {
  if (name.ends_with(".hgt")) return DecodeHgt(bytes, name, options);
  for (const auto& [extension, type] : kRawExtensions) {
    if (!name.ends_with(extension)) continue;
    if (!options.sample_type) options.sample_type = type;
    return DecodeRaw(bytes, options);
  }
  if (options.pixels || options.sample_type) return DecodeRaw(bytes, options);
  return std::nullopt;
}

absl::StatusOr<FileRaster> DecodeAnyFormat(std::string_view bytes, std::string_view name,
                                           const RasterOptions& options) {
  if (bytes.empty()) return absl::InvalidArgumentError("the file is empty");
  if (StartsLikeAsc(bytes)) return DecodeAsc(bytes, options);
  const auto* format = std::ranges::find_if(
      kSignedFormats, [&](const SignedFormat& known) { return bytes.starts_with(known.signature); });
  if (format != std::end(kSignedFormats)) {
    absl::StatusOr<FileRaster> raster = format->decode(bytes, options);
    if (raster.ok()) return raster;
    // Bare samples can spell a signature by chance.
    auto headerless = DecodeHeaderless(bytes, name, options);
    return headerless && headerless->ok() ? *std::move(headerless) : std::move(raster);
  }
  auto headerless = DecodeHeaderless(bytes, name, options);
  if (headerless && headerless->ok()) return *std::move(headerless);
  for (const auto& [signature, advice] : kImpostors) {
    const bool could_be_samples = headerless && signature.size() == 1;
    if (bytes.starts_with(signature) && !could_be_samples)
      return absl::InvalidArgumentError(std::string(advice));
  }
  if (headerless) return headerless->status();
  if (name.ends_with(".flt") || name.ends_with(".bil")) {
    return absl::InvalidArgumentError(
        "the file needs the .hdr file of the same name beside it, which `terrane` reads "
        "and a browser cannot; without one, set `pixels` and `sample_type`");
  }
  if (name.ends_with(".xyz") || name.ends_with(".ter") || name.ends_with(".bt") || name.ends_with(".tga"))
    return absl::InvalidArgumentError(
        "a file of this format must be converted; send it with `terrane world put`");
  return absl::InvalidArgumentError(
      "the file is not PNG, JPEG, OpenEXR, TIFF or an ESRI grid, and is not named .raw, .r8, .r16, .r32 or "
      ".hgt; if it holds bare samples, set `sample_type`");
}

absl::Status DecodeColorCode(FileRaster& raster, Encoding encoding) {
  const std::string_view name = HeightmapOptions::kEncodingNames[static_cast<int>(encoding)];
  if (raster.is_lossy) {
    return absl::InvalidArgumentError(
        fmt::format("JPEG compression ruins the heights of `encoding = \"{}\"`; use the original PNG", name));
  }
  if (raster.planes.size() != 3 || raster.white != 255) {
    return absl::InvalidArgumentError(
        fmt::format("`encoding = \"{}\"` needs an 8-bit colour image, and this is not one", name));
  }
  Grid<float>& red = raster.planes[0];
  for (size_t i = 0; i < red.size(); ++i) {
    const double code = 65536.0 * red[i] + 256.0 * raster.planes[1][i] + raster.planes[2][i];
    red[i] = static_cast<float>(encoding == Encoding::kTerrainRgb ? code / 10 - 10000 : code / 256 - 32768);
  }
  raster.is_elevation = true;
  return absl::OkStatus();
}

// Both codes keep red within a narrow band for any height on Earth, while green takes any value.
std::optional<Encoding> LikelyColorCode(const FileRaster& raster) {
  if (raster.white != 255) return std::nullopt;
  const auto [lowest, highest] = std::ranges::minmax(raster.planes[0].values());
  if (highest >= 1 && highest <= 2) return Encoding::kTerrainRgb;
  if (lowest >= 85 && highest >= 100 && highest <= 162 && highest - lowest <= 48) return Encoding::kTerrarium;
  return std::nullopt;
}

// Leaves the heights in the first plane.
absl::Status ReduceColor(FileRaster& raster, const HeightmapOptions& options) {
  if (options.encoding.value_or(Encoding::kGrey) != Encoding::kGrey) {
    return DecodeColorCode(raster, *options.encoding);
  }
  if (raster.planes.size() == 1) return absl::OkStatus();
  Grid<float>& red = raster.planes[0];
  const Grid<float>& green = raster.planes[1];
  const Grid<float>& blue = raster.planes[2];
  bool is_grey = true;
  bool is_red_only = true;
  for (size_t i = 0; i < red.size(); ++i) {
    if (std::isnan(red[i])) continue;
    is_grey = is_grey && green[i] == red[i] && blue[i] == red[i];
    is_red_only = is_red_only && green[i] == 0 && blue[i] == 0;
  }
  if (is_grey || is_red_only) return absl::OkStatus();
  if (!options.encoding) {
    if (const std::optional<Encoding> code = LikelyColorCode(raster)) {
      return absl::InvalidArgumentError(
          fmt::format("the image's colours look like coded heights; set `encoding = \"{}\"`, or \"gray\" to "
                      "use its brightness",
                      HeightmapOptions::kEncodingNames[static_cast<int>(*code)]));
    }
    raster.warnings.push_back(
        Doubt("the image is in colour; set `channel` to r, g, b or a, or set `encoding` to "
              "\"gray\" for its brightness, or to \"terrain-rgb\" or \"terrarium\""));
  }
  for (size_t i = 0; i < red.size(); ++i) {
    red[i] = static_cast<float>((299.0 * red[i] + 587.0 * green[i] + 114.0 * blue[i]) / 1000);
  }
  return absl::OkStatus();
}

// True for an 8-bit image, and for one that was later saved with 16.
bool HasFewLevels(const FileRaster& raster) {
  if (raster.is_float || raster.is_elevation) return false;
  if (raster.white <= 255) return true;
  const auto values = raster.planes[0].values();
  const auto is_widened = [](float value) {
    return !(value > 0) || (value <= 65535 && static_cast<int>(value) % 257 == 0);
  };
  const auto is_midtone = [](float value) { return value > 0 && value < 65535; };
  return raster.white == 65535 && std::ranges::all_of(values, is_widened) &&
         std::ranges::any_of(values, is_midtone);
}

// The values that elevation files use for gaps, often without saying so. One counts as a gap if it lies far
// beyond all the other heights.
void MarkUsualVoids(Grid<float>& plane) {
  constexpr std::array<float, 9> kVoids = {-999,   -9999,   -9999.9f, -32767, -32768,
                                           -99999, -999999, 32767,    65535};
  constexpr float kClearMargin = 500;
  const auto is_usual = [&](float value) {
    return (value <= -999 || value >= 32767) && std::ranges::count(kVoids, value) > 0;
  };
  if (std::ranges::none_of(plane, is_usual)) return;
  float lowest = kLargestRealValue;
  float highest = -kLargestRealValue;
  for (const float value : plane) {
    if (is_usual(value) || !(std::abs(value) <= kLargestRealValue)) continue;
    lowest = Min(lowest, value);
    highest = Max(highest, value);
  }
  for (float& value : plane) {
    // Two levels, of which one is white, are a mask.
    const bool is_apart =
        value < 0 ? value < lowest - kClearMargin : value > highest + kClearMargin && lowest < highest;
    if (is_apart && is_usual(value)) value = kNone;
  }
}

// Leaves one plane, with NaN for its gaps, and in metres if it is an elevation file's.
absl::Status ReduceToHeights(FileRaster& raster, const RasterOptions& options) {
  TERRANE_RETURN_IF_ERROR(ReduceColor(raster, options));
  raster.planes.resize(1);
  if (!options.no_data && (raster.is_elevation || raster.is_float)) MarkUsualVoids(raster.planes[0]);
  const float no_data = options.no_data ? static_cast<float>(*options.no_data) : kNone;
  const bool rescale = raster.metres_per_unit != 1 || raster.metres_at_zero != 0;
  for (float& value : raster.planes[0]) {
    const bool is_gap = value == no_data;
    if (rescale) value = static_cast<float>(value * raster.metres_per_unit + raster.metres_at_zero);
    if (is_gap || !(std::abs(value) <= kLargestRealValue)) value = kNone;
  }
  if (!raster.is_elevation || !raster.frame || raster.height_unit) return absl::OkStatus();
  const bool is_in_metres = options.cell_units ? *options.cell_units != HeightmapOptions::CellUnits::kFeet
                                               : raster.frame->degrees_per_unit != 0 ||
                                                     std::abs(raster.frame->metres_per_unit - 1) < 1e-3;
  if (!is_in_metres)
    raster.warnings.push_back(Doubt(
        "the file's map is not in metres, and it gives no unit for heights; set `scale = 0.3048` if they "
        "are feet, or `scale = 1` if they are metres"));
  return absl::OkStatus();
}

absl::StatusOr<FileRaster> ReadOneFile(std::string_view bytes, std::string_view file_name,
                                       const RasterOptions& options) {
  std::string name(file_name.substr(file_name.find_last_of("/\\") + 1));
  absl::AsciiStrToLower(&name);
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, DecodeAnyFormat(bytes, name, options));
  const Grid<float>& plane = raster.planes[0];
  if (options.pixels && *options.pixels != std::array{plane.width(), plane.height()}) {
    return absl::InvalidArgumentError(
        fmt::format("`pixels` is [{}, {}], but the file says that it is {} x {}", (*options.pixels)[0],
                    (*options.pixels)[1], plane.width(), plane.height()));
  }
  return raster;
}

absl::StatusOr<FileRaster> ReadPart(const BundlePart& part, const RasterOptions& options) {
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, ReadOneFile(part.bytes, part.name, options));
  if (part.is_upside_down) MirrorRows(raster);
  if (part.is_picture) raster.is_elevation = false;
  if (part.height_unit > 0) raster.height_unit = part.height_unit;
  const double correction =
      raster.height_unit.value_or(raster.applied_height_unit) / raster.applied_height_unit;
  raster.metres_per_unit *= correction;
  raster.metres_at_zero *= correction;
  TERRANE_RETURN_IF_ERROR(ReduceToHeights(raster, options));
  return raster;
}

absl::StatusOr<FileRaster> ReadBundle(std::string_view bytes, const RasterOptions& options) {
  TERRANE_ASSIGN_OR_RETURN(const std::vector<BundlePart> parts, DecodeBundle(bytes));
  std::vector<Sheet> sheets;
  RasterOptions for_parts = options;
  // Parts may overlap a little.
  int64_t pixels_left = options.max_pixels + options.max_pixels / 8;
  for (const BundlePart& part : parts) {
    for_parts.max_pixels = std::min(options.max_pixels, pixels_left);
    absl::StatusOr<FileRaster> raster = ReadPart(part, for_parts);
    if (!raster.ok() && parts.size() == 1) return raster;
    if (!raster.ok())
      return absl::InvalidArgumentError(
          fmt::format("{}: {}", part.name, std::string(raster.status().message())));
    pixels_left -= static_cast<int64_t>(raster->planes[0].size());
    sheets.push_back({part.name, *std::move(raster)});
  }
  return JoinSheets(std::move(sheets), options);
}

absl::StatusOr<FileRaster> ReadHeights(std::string_view bytes, std::string_view file_name,
                                       const RasterOptions& options) {
  if (IsBundle(bytes)) return ReadBundle(bytes, options);
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, ReadOneFile(bytes, file_name, options));
  TERRANE_RETURN_IF_ERROR(ReduceToHeights(raster, options));
  for (const std::string& doubt : raster.doubts_if_alone) raster.warnings.push_back(doubt);
  return raster;
}

absl::StatusOr<Heightmap> Finish(FileRaster raster) {
  // Float images run from 0 to 1, give or take; those that go well past that hold metres.
  constexpr float kLargestShare = 2;

  float largest = -1;
  for (const float value : raster.planes[0]) largest = std::abs(value) > largest ? std::abs(value) : largest;
  if (largest < 0) return absl::InvalidArgumentError("every pixel is marked as having no data");
  if (raster.is_float && largest > kLargestShare) raster.is_elevation = true;
  if (HasFewLevels(raster)) {
    raster.warnings.emplace_back(
        "the image has 8-bit precision or less, which shows as terraces; save it with 16 bits, or add a "
        "`smooth` layer");
  }
  if (const std::optional<PixelSize> size = raster.pixel_size;
      size && !(size->x > 0 && size->z > 0 && std::isfinite(size->x) && std::isfinite(size->z))) {
    return absl::InvalidArgumentError(
        "the file's georeferencing gives no size on the ground; if its units are wrong, set `cell_units`");
  }
  return Heightmap{.values = std::move(raster.planes[0]),
                   .white = raster.white,
                   .is_elevation = raster.is_elevation,
                   .pixel_size = raster.pixel_size,
                   .warnings = std::move(raster.warnings)};
}

}  // namespace

absl::StatusOr<Heightmap> DecodeHeightmap(std::string_view bytes, std::string_view file_name,
                                          const HeightmapOptions& options, std::optional<Channel> channel) {
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, ReadHeights(bytes, file_name, {options, channel}));
  return Finish(std::move(raster));
}

absl::StatusOr<Heightmap> DecodeHeightmap(std::string_view bytes, std::string_view file_name,
                                          const HeightmapOptions& options) {
  return DecodeHeightmap(bytes, file_name, options, std::nullopt);
}

std::optional<MappedFile> FindOnMap(std::string_view bytes, std::string_view file_name) {
  if (!IsBundle(bytes) && !StartsLikeAsc(bytes) && !OutlineTiff(bytes).is_placed &&
      !absl::AsciiStrToLower(std::string(file_name)).ends_with(".hgt"))
    return std::nullopt;
  const absl::StatusOr<FileRaster> raster = ReadHeights(bytes, file_name, {});
  if (!raster.ok() || !raster->frame || !raster->pixel_size) return std::nullopt;
  const Grid<float>& plane = raster->planes[0];
  return MappedFile{raster->frame->system, raster->frame->AreaOf(plane.width(), plane.height()),
                    plane.width(), plane.height(), *raster->pixel_size};
}

}  // namespace terrane
