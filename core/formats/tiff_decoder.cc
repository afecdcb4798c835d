#include <fmt/format.h>
#include <half.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <limits>
#include <memory>

#include "core/base/status_macros.h"
#include "core/formats/geotiff.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

// A TIFF in memory, with errors kept per file rather than in libtiff's global handlers.
class TiffFile {
 public:
  explicit TiffFile(std::string_view bytes) : bytes_(bytes) {
    constexpr tmsize_t kLargestAllocation = tmsize_t{1} << 31;
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetMaxSingleMemAlloc(options, kLargestAllocation);
    TIFFOpenOptionsSetErrorHandlerExtR(options, OnError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    tiff_ = TIFFClientOpenExt(
        "TIFF", "rm", this, OnRead, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, OnSeek,
        [](thandle_t) { return 0; },
        [](thandle_t file) -> toff_t { return static_cast<TiffFile*>(file)->bytes_.size(); }, nullptr,
        nullptr, options);
    TIFFOpenOptionsFree(options);
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;
  ~TiffFile() {
    if (tiff_ != nullptr) TIFFClose(tiff_);
  }

  TIFF* get() const { return tiff_; }
  // libtiff skips a tag that lies past the end, which could lose the georeferencing unnoticed.
  bool cut_short() const { return cut_short_; }

  // Whether a strip or tile has any bytes. Notes if they run past the end.
  bool HasBlock(uint32_t block) {
    const uint64_t length = TIFFGetStrileByteCount(tiff_, block);
    if (length > bytes_.size() || TIFFGetStrileOffset(tiff_, block) > bytes_.size() - length)
      cut_short_ = true;
    return length > 0;
  }

  template <class T>
  T Field(uint32_t tag, T fallback = 0) const {
    TIFFGetFieldDefaulted(tiff_, tag, &fallback);
    return fallback;
  }

  absl::Status error() const {
    return absl::InvalidArgumentError(cut_short_ ? "the TIFF file is cut short"
                                                 : "the TIFF file cannot be read: " + error_);
  }

 private:
  static int OnError(TIFF*, void* file, const char*, const char* format, va_list arguments) {
    char message[256];
    std::vsnprintf(message, sizeof(message), format, arguments);
    static_cast<TiffFile*>(file)->error_ = message;
    return 1;
  }

  static tmsize_t OnRead(thandle_t file, void* target, tmsize_t count) {
    auto& self = *static_cast<TiffFile*>(file);
    const std::string_view part =
        self.bytes_.substr(std::min<uint64_t>(self.position_, self.bytes_.size()), count);
    std::memcpy(target, part.data(), part.size());
    self.position_ += part.size();
    if (std::ssize(part) < count) self.cut_short_ = true;
    return std::ssize(part);
  }

  static toff_t OnSeek(thandle_t file, toff_t offset, int whence) {
    auto& self = *static_cast<TiffFile*>(file);
    if (whence == SEEK_CUR) offset += self.position_;
    if (whence == SEEK_END) offset += self.bytes_.size();
    return self.position_ = offset;
  }

  std::string_view bytes_;
  uint64_t position_ = 0;
  bool cut_short_ = false;
  std::string error_;
  TIFF* tiff_ = nullptr;
};

// Reads sample `index` of a row, which libtiff has put in this machine's byte order.
using SampleReader = float (*)(const uint8_t* row, size_t index, int bits);

template <class T>
float ReadWhole(const uint8_t* row, size_t index, int /*bits*/) {
  T value;
  std::memcpy(static_cast<void*>(&value), row + index * sizeof(T), sizeof(T));
  return static_cast<float>(value);
}

float ReadPacked(const uint8_t* row, size_t index, int bits) {
  int value = 0;
  for (size_t bit = index * bits; bit < (index + 1) * bits; ++bit)
    value = value << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
  return static_cast<float>(value);
}

SampleReader ReaderFor(int format, int bits) {
  if (format == SAMPLEFORMAT_IEEEFP) {
    if (bits == 16) return ReadWhole<Imath::half>;
    if (bits == 32) return ReadWhole<float>;
    if (bits == 64) return ReadWhole<double>;
  } else if (format == SAMPLEFORMAT_INT) {
    if (bits == 8) return ReadWhole<int8_t>;
    if (bits == 16) return ReadWhole<int16_t>;
    if (bits == 32) return ReadWhole<int32_t>;
    if (bits == 64) return ReadWhole<int64_t>;
  } else if (format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) {
    if (bits == 8) return ReadWhole<uint8_t>;
    if (bits == 16) return ReadWhole<uint16_t>;
    if (bits == 32) return ReadWhole<uint32_t>;
    if (bits > 0 && bits < 16) return ReadPacked;
  }
  return nullptr;
}

// Reads every strip or tile. GDAL may leave out those that are all its no-data value, or without one, all 0.
absl::Status ReadBlocks(TiffFile& file, SampleReader read, int bits, int first_sample, FileRaster& raster) {
  TIFF* tiff = file.get();
  const Rect image = raster.planes[0].rect();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const int64_t width = tiled ? file.Field<uint32_t>(TIFFTAG_TILEWIDTH) : image.width;
  const int64_t height = file.Field<uint32_t>(tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP);
  const tmsize_t row_bytes = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  const tmsize_t block_bytes = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  const auto plausible_bytes = static_cast<tmsize_t>(32 * image.area()) + (tmsize_t{64} << 20);
  if (width < 1 || height < 1 || row_bytes < 1 || block_bytes < 1 || block_bytes > plausible_bytes) {
    return absl::InvalidArgumentError(
        "the TIFF file is damaged: its strips or tiles have an impossible size");
  }
  const bool interleaved = file.Field<uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG;
  const size_t stride = interleaved ? file.Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) : 1;
  const float left_out = GeoTiffNoData(tiff) ? std::numeric_limits<float>::quiet_NaN() : 0;
  const auto block = std::make_unique_for_overwrite<uint8_t[]>(block_bytes);

  for (int64_t top = 0; top < image.height; top += height) {
    for (int64_t left = 0; left < image.width; left += width) {
      const Rect part = Rect::Spanning(left, top, std::min(left + width, image.end_x()) - 1,
                                       std::min(top + height, image.end_z()) - 1);
      for (size_t plane = 0; plane < raster.planes.size(); ++plane) {
        const size_t band = first_sample + plane;
        const uint32_t index =
            tiled ? TIFFComputeTile(tiff, left, top, 0, band) : TIFFComputeStrip(tiff, top, band);
        const bool present = file.HasBlock(index);
        if (file.cut_short()) return file.error();
        if (present && (plane == 0 || !interleaved)) {
          const auto decode = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
          if (decode(tiff, index, block.get(), block_bytes) < part.height * row_bytes) return file.error();
        }
        ForEachPoint(part, [&](int64_t x, int64_t z) {
          const size_t sample = (x - left) * stride + (interleaved ? band : 0);
          raster.planes[plane].at(x, z) =
              present ? read(block.get() + (z - top) * row_bytes, sample, bits) : left_out;
        });
      }
    }
  }
  return absl::OkStatus();
}

void LookUpPalette(TIFF* tiff, FileRaster& raster) {
  uint16_t* colors[3] = {};
  if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &colors[0], &colors[1], &colors[2])) return;
  const Grid<float> indices = raster.planes[0];
  raster.planes.assign(3, indices);
  for (size_t plane = 0; plane < 3; ++plane) {
    for (float& value : raster.planes[plane]) {
      if (value >= 0) value = colors[plane][static_cast<int>(value)];
    }
  }
  raster.white = 65535;
}

}  // namespace

TiffOutline OutlineTiff(std::string_view bytes) {
  const TiffFile file(bytes);
  if (file.get() == nullptr) return {};
  TiffOutline outline = OutlineGeoreferencing(file.get());
  outline.sample_bytes = file.Field<uint16_t>(TIFFTAG_BITSPERSAMPLE) / 8.0 *
                         file.Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL) *
                         file.Field<uint32_t>(TIFFTAG_IMAGEWIDTH) * file.Field<uint32_t>(TIFFTAG_IMAGELENGTH);
  return outline;
}

absl::StatusOr<FileRaster> DecodeTiff(std::string_view bytes, const RasterOptions& options) {
  TiffFile file(bytes);
  TIFF* tiff = file.get();
  if (tiff == nullptr || file.cut_short()) return file.error();

  const int bits = file.Field<uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const int format = file.Field<uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const SampleReader read = ReaderFor(format, bits);
  if (read == nullptr) {
    return absl::InvalidArgumentError(fmt::format(
        "the TIFF file has {}-bit samples of format {}; save it with 16-bit integers or 32-bit floats", bits,
        format));
  }
  const bool is_jpeg = file.Field<uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
  int color_model = file.Field<uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  if (is_jpeg && color_model == PHOTOMETRIC_YCBCR) {
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    color_model = PHOTOMETRIC_RGB;
  }
  if (color_model > PHOTOMETRIC_PALETTE) {
    return absl::InvalidArgumentError(
        "the TIFF file is in CMYK, Lab or the like; save it as greyscale or RGB");
  }
  const int samples = file.Field<uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const bool is_rgb = color_model == PHOTOMETRIC_RGB && samples >= 3;
  TERRANE_ASSIGN_OR_RETURN(const int first_sample,
                           SampleOfChannel(options.channel.value_or(Channel::kRed), samples));
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(file.Field<uint32_t>(TIFFTAG_IMAGEWIDTH),
                                                        file.Field<uint32_t>(TIFFTAG_IMAGELENGTH),
                                                        is_rgb && !options.channel ? 3 : 1, options));
  raster.is_lossy = is_jpeg;
  raster.is_float = format == SAMPLEFORMAT_IEEEFP;
  raster.is_elevation = format == SAMPLEFORMAT_INT;
  if (!raster.is_float) raster.white = static_cast<float>((uint64_t{1} << (bits - raster.is_elevation)) - 1);
  TERRANE_RETURN_IF_ERROR(ReadBlocks(file, read, bits, first_sample, raster));

  if (const std::optional<double> no_data = GeoTiffNoData(tiff); no_data && !is_rgb) {
    std::ranges::replace(raster.planes[0], static_cast<float>(*no_data),
                         std::numeric_limits<float>::quiet_NaN());
  }
  Orient(raster, file.Field<uint16_t>(TIFFTAG_ORIENTATION));
  ApplyGeoreferencing(tiff, options, raster);
  if (!is_rgb && !options.channel) ApplyHeightUnits(tiff, raster);
  // In an elevation file, these two only say how to display it.
  if (!raster.is_elevation && !raster.is_float) {
    if (color_model == PHOTOMETRIC_PALETTE && bits <= 16) LookUpPalette(tiff, raster);
    if (options.channel && raster.planes.size() == 3)
      raster.planes = {raster.planes[static_cast<int>(*options.channel) % 3]};
    if (color_model == PHOTOMETRIC_MINISWHITE) {
      for (float& value : raster.planes[0]) value = raster.white - value;
    }
  }
  return raster;
}

}  // namespace terrane
