#include "core/formats/heightmap.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status_macros.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

using Encoding = HeightmapOptions::Encoding;
using SampleType = HeightmapOptions::SampleType;
using namespace std::string_view_literals;

struct SignedFormat {
  std::string_view signature;
  absl::StatusOr<FileRaster> (*decode)(std::string_view, const HeightmapOptions&);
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
    {"PK\x03\x04", "the file is a ZIP archive; unpack it first"},
    {"\x1F\x8B\x08", "the file is compressed with gzip; unpack it first"},
    {"8BPS", "the file is a Photoshop document; export it as a 16-bit PNG"},
    {"<", "the file is a web page or XML, not a heightmap"},
};

// Nothing if the name and the options do not call for a format without a header.
std::optional<absl::StatusOr<FileRaster>> DecodeHeaderless(std::string_view bytes, std::string_view name,
                                                           HeightmapOptions options) {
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
                                           const HeightmapOptions& options) {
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
    raster.warnings.emplace_back(
        "the image is in colour, so its brightness is used; set `encoding` to \"gray\" to confirm that, or "
        "to "
        "\"terrain-rgb\" or \"terrarium\"");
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
  const auto is_widened = [](float value) { return !(value > 0) || static_cast<int>(value) % 257 == 0; };
  const auto is_midtone = [](float value) { return value > 0 && value < 65535; };
  return raster.white == 65535 && std::ranges::all_of(values, is_widened) &&
         std::ranges::any_of(values, is_midtone);
}

absl::StatusOr<Heightmap> Finish(FileRaster raster, const HeightmapOptions& options) {
  // GIS tools mark gaps with values near the largest float, and do not always declare them.
  constexpr float kLargestRealValue = 1e30f;
  // Float images run from 0 to 1, give or take; those that go well past that hold metres.
  constexpr float kLargestShare = 2;
  constexpr float kNone = std::numeric_limits<float>::quiet_NaN();

  TERRANE_RETURN_IF_ERROR(ReduceColor(raster, options));
  const float no_data = options.no_data ? static_cast<float>(*options.no_data) : kNone;
  const bool rescale = raster.metres_per_unit != 1 || raster.metres_at_zero != 0;
  float largest = -1;
  for (float& value : raster.planes[0]) {
    const bool is_gap = value == no_data;
    if (rescale) value = static_cast<float>(value * raster.metres_per_unit + raster.metres_at_zero);
    if (is_gap || !(std::abs(value) <= kLargestRealValue)) value = kNone;
    largest = Max(largest, std::abs(value));
  }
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
                                          const HeightmapOptions& options) {
  std::string name(file_name.substr(file_name.find_last_of("/\\") + 1));
  absl::AsciiStrToLower(&name);
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, DecodeAnyFormat(bytes, name, options));
  const Grid<float>& plane = raster.planes[0];
  if (options.pixels && *options.pixels != std::array{plane.width(), plane.height()}) {
    return absl::InvalidArgumentError(
        fmt::format("`pixels` is [{}, {}], but the file says that it is {} x {}", (*options.pixels)[0],
                    (*options.pixels)[1], plane.width(), plane.height()));
  }
  return Finish(std::move(raster), options);
}

}  // namespace terrane
