// Files of bare samples: RAW in its several spellings, and SRTM's .hgt.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "absl/strings/ascii.h"
#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

using ByteOrder = HeightmapOptions::ByteOrder;
using SampleType = HeightmapOptions::SampleType;

int64_t BytesPerSample(SampleType type) {
  if (type == SampleType::kUint8) return 1;
  return type == SampleType::kFloat32 ? 4 : 2;
}

float SampleAt(std::string_view bytes, size_t index, SampleType type, ByteOrder order) {
  const int64_t length = BytesPerSample(type);
  uint32_t bits = 0;
  for (int64_t i = 0; i < length; ++i) {
    bits = bits << 8 |
           static_cast<uint8_t>(bytes[index * length + (order == ByteOrder::kBig ? i : length - 1 - i)]);
  }
  if (type == SampleType::kFloat32) return std::bit_cast<float>(bits);
  return type == SampleType::kInt16 ? static_cast<int16_t>(bits) : static_cast<float>(bits);
}

int64_t NearestSide(int64_t size, SampleType type) {
  return std::max<int64_t>(1, std::llround(std::sqrt(static_cast<double>(size) / BytesPerSample(type))));
}

// The stated size, or else the nearest square.
std::array<int64_t, 2> PixelsFor(int64_t size, SampleType type, const RasterOptions& options) {
  if (options.pixels) return {(*options.pixels)[0], (*options.pixels)[1]};
  return {NearestSide(size, type), NearestSide(size, type)};
}

double ExpectedSize(int64_t size, SampleType type, const RasterOptions& options) {
  const auto [width, height] = PixelsFor(size, type, options);
  return static_cast<double>(width) * static_cast<double>(height) * static_cast<double>(BytesPerSample(type));
}

absl::StatusOr<SampleType> ChooseType(int64_t size, const RasterOptions& options) {
  if (options.sample_type) return *options.sample_type;
  const auto fits = [&](SampleType type) {
    return ExpectedSize(size, type, options) == static_cast<double>(size);
  };
  if (fits(SampleType::kUint8) && fits(SampleType::kFloat32)) {
    return absl::InvalidArgumentError(fmt::format(
        "{0} bytes could be {1} x {1} 8-bit samples or {2} x {2} floats; set `sample_type` to \"uint8\" or "
        "\"float32\", or set `pixels` if it is not square",
        size, NearestSide(size, SampleType::kUint8), NearestSide(size, SampleType::kFloat32)));
  }
  if (fits(SampleType::kUint8)) return SampleType::kUint8;
  return fits(SampleType::kFloat32) ? SampleType::kFloat32 : SampleType::kUint16;
}

// How like noise the samples are when read in this order: near 0 for terrain.
double Roughness(std::string_view bytes, SampleType type, ByteOrder order) {
  constexpr size_t kPairs = 20000;
  const size_t count = bytes.size() / BytesPerSample(type);
  const size_t stride = count / kPairs | 1;
  double steps = 0;
  double pairs = 0;
  float lowest = std::numeric_limits<float>::max();
  float highest = std::numeric_limits<float>::lowest();
  for (size_t i = 0; i + 1 < count; i += stride, ++pairs) {
    const float value = SampleAt(bytes, i, type, order);
    if (type == SampleType::kFloat32) {
      // Swapping a float's bytes scatters its exponent.
      steps += value != 0 && (std::abs(value) < 1e-12f || std::abs(value) > 1e12f) ? 1 : 0;
      continue;
    }
    steps += std::abs(SampleAt(bytes, i + 1, type, order) - value);
    lowest = Min(lowest, value);
    highest = Max(highest, value);
  }
  return steps / pairs / (type == SampleType::kFloat32 ? 1 : Max(highest - lowest, 1));
}

ByteOrder ChooseOrder(std::string_view bytes, SampleType type, const RasterOptions& options,
                      FileRaster& raster) {
  constexpr size_t kFewestSamplesToJudge = 256;
  constexpr double kNoisy = 0.02;
  constexpr double kClearMargin = 6;
  const ByteOrder assumed = options.byte_order.value_or(ByteOrder::kLittle);
  const ByteOrder other = assumed == ByteOrder::kLittle ? ByteOrder::kBig : ByteOrder::kLittle;
  if (type == SampleType::kUint8 || raster.planes[0].size() < kFewestSamplesToJudge) return assumed;
  const double roughness = Roughness(bytes, type, assumed);
  if (roughness < kNoisy || roughness < kClearMargin * Roughness(bytes, type, other)) return assumed;
  if (options.byte_order) {
    raster.warnings.emplace_back(
        "the file looks like noise with this `byte_order`, and like terrain with the other");
    return assumed;
  }
  raster.warnings.emplace_back(
      "the file is read as big-endian, since it looks like noise otherwise; set `byte_order` to confirm "
      "that");
  return other;
}

void ReadSamples(std::string_view bytes, SampleType type, ByteOrder order, FileRaster& raster) {
  constexpr float kWhites[] = {255, 65535, 32767, 1};
  raster.white = kWhites[static_cast<int>(type)];
  raster.is_float = type == SampleType::kFloat32;
  raster.is_elevation = type == SampleType::kInt16;
  Grid<float>& plane = raster.planes[0];
  for (size_t i = 0; i < plane.size(); ++i) {
    plane[i] = SampleAt(bytes, i, type, order);
    if (type == SampleType::kInt16 && plane[i] == -32768) plane[i] = std::numeric_limits<float>::quiet_NaN();
  }
}

// The mean step between samples that are `apart` in the file.
double MeanStep(const Grid<float>& plane, size_t apart) {
  constexpr size_t kPairs = 4000;
  double sum = 0;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    const size_t i = SubSeed(1, pair) % (plane.size() - apart);
    const float step = std::abs(plane[i + apart] - plane[i]);
    if (step < 1e6f) sum += step;
  }
  return sum / kPairs;
}

// A sample is most like the one a row away, so at the true width the steps are at their least.
std::optional<size_t> LikelierWidth(const Grid<float>& square) {
  constexpr size_t kLeastSide = 8;
  std::optional<size_t> likeliest;
  if (square.size() < 4 * kLeastSide * kLeastSide) return likeliest;
  double least = 0.7 * MeanStep(square, square.width());
  for (size_t width = kLeastSide; width * kLeastSide <= square.size(); ++width) {
    if (square.size() % width != 0) continue;
    // On a plain slope they merely grow with the distance.
    if (const double step = MeanStep(square, width); step < least && 2 * step < MeanStep(square, width / 2)) {
      least = step;
      likeliest = width;
    }
  }
  return likeliest;
}

bool LooksLikeGreyAndAlpha(std::string_view bytes) {
  bool varies = false;
  for (size_t i = 0; i + 1 < bytes.size(); i += 2) {
    if (bytes[i + 1] != '\xFF') return false;
    varies = varies || bytes[i] != bytes[0];
  }
  return varies;
}

// The latitude and longitude of the south-west corner, from a name that holds something like "n44w072".
std::optional<std::array<int, 2>> CornerInName(std::string_view name) {
  for (; name.size() >= 7; name.remove_prefix(1)) {
    const bool digits = std::ranges::all_of(std::array{name[1], name[2], name[4], name[5], name[6]},
                                            [](char letter) { return absl::ascii_isdigit(letter); });
    if (!digits || (name[0] != 'n' && name[0] != 's') || (name[3] != 'e' && name[3] != 'w')) continue;
    const int latitude = ((name[1] - '0') * 10 + (name[2] - '0')) * (name[0] == 'n' ? 1 : -1);
    const int longitude =
        ((name[4] - '0') * 100 + (name[5] - '0') * 10 + (name[6] - '0')) * (name[3] == 'e' ? 1 : -1);
    if (latitude >= -90 && latitude < 90) return std::array{latitude, longitude};
  }
  return std::nullopt;
}

}  // namespace

absl::StatusOr<FileRaster> DecodeRaw(std::string_view bytes, const RasterOptions& options) {
  const auto size = static_cast<int64_t>(bytes.size());
  TERRANE_ASSIGN_OR_RETURN(const SampleType type, ChooseType(size, options));
  const auto [width, height] = PixelsFor(size, type, options);
  if (const double expected = ExpectedSize(size, type, options); expected != static_cast<double>(size)) {
    return absl::InvalidArgumentError(
        fmt::format("the file has {} bytes, but {} x {} {} samples take {:.0f}; unless it is cut short, {}",
                    size, width, height, HeightmapOptions::kSampleTypeNames[static_cast<int>(type)], expected,
                    options.pixels ? "correct `pixels` or `sample_type`"
                                   : "set `pixels = [width, height]` or `sample_type`"));
  }
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(width, height, 1, options));
  ReadSamples(bytes, type, ChooseOrder(bytes, type, options, raster), raster);
  if (const std::optional<size_t> other = options.pixels ? std::nullopt : LikelierWidth(raster.planes[0])) {
    raster.warnings.push_back(
        Doubt(fmt::format("the file has as many samples as {0} x {0}, but looks like {1} x {2}; set `pixels` "
                          "to its width and height",
                          width, *other, raster.planes[0].size() / *other)));
  }
  if (!options.sample_type && type == SampleType::kUint16 && LooksLikeGreyAndAlpha(bytes)) {
    raster.warnings.push_back(
        Doubt("every other byte is 255, as in two 8-bit channels of grey and alpha; save one "
              "channel, or if the samples do have 16 bits, set `sample_type = \"uint16\"`"));
  }
  return raster;
}

absl::StatusOr<FileRaster> DecodeHgt(std::string_view bytes, std::string_view name,
                                     const RasterOptions& options) {
  std::vector<std::array<int, 2>> sizes = {{1201, 1201}, {3601, 3601}, {1801, 3601}};
  if (options.pixels) sizes = {*options.pixels};
  const auto fits = [&](const auto& pixels) {
    return int64_t{2} * pixels[0] * pixels[1] == std::ssize(bytes);
  };
  const auto size = std::ranges::find_if(sizes, fits);
  if (size == sizes.end()) {
    return absl::InvalidArgumentError(
        fmt::format("the file has {} bytes, but an .hgt file has 2884802 (1201 x 1201) or 25934402 (3601 x "
                    "3601); unless it "
                    "is cut short, give its size in `pixels`",
                    bytes.size()));
  }
  const auto [width, height] = *size;
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(width, height, 1, options));
  ReadSamples(bytes, SampleType::kInt16, options.byte_order.value_or(ByteOrder::kBig), raster);
  const std::optional<std::array<int, 2>> corner = CornerInName(name);
  if (corner && width > 1 && height > 1) {
    const auto [latitude, longitude] = *corner;
    const PixelSize step{1.0 / (width - 1), 1.0 / (height - 1)};
    raster.pixel_size = PixelSizeOfDegrees(step.x, step.z, latitude + 0.5);
    raster.frame = {.x = longitude - step.x / 2,
                    .y = latitude + 1 + step.z / 2,
                    .x_per_column = step.x,
                    .y_per_row = -step.z,
                    .system = "EPSG:4326",
                    .degrees_per_unit = 1};
  } else {
    raster.warnings.emplace_back(
        "an .hgt file's true size comes from a name like N44W072.hgt; restore its name, or set `size`");
  }
  return raster;
}

}  // namespace terrane
