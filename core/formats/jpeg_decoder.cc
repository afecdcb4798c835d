#include <algorithm>
#include <csetjmp>
#include <cstdio>  // jpeglib.h uses FILE without including it.

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/base/status_macros.h"
#include "core/formats/raster.h"

namespace terrane {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;

// The orientation tag in the first directory of an Exif block, or 0.
int ExifOrientation(std::string_view exif) {
  constexpr std::string_view kPrefix("Exif\0\0", 6);
  constexpr size_t kOrientationTag = 274;
  constexpr size_t kEntryBytes = 12;
  if (!exif.starts_with(kPrefix)) return 0;
  exif.remove_prefix(kPrefix.size());
  const bool big_endian = exif.starts_with("MM");
  const auto number = [&](size_t at, size_t length) {
    size_t value = 0;
    for (size_t i = 0; i < length && at + length <= exif.size(); ++i) {
      value = value << 8 | static_cast<uint8_t>(exif[at + (big_endian ? i : length - 1 - i)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t i = 0; i < number(directory, 2); ++i) {
    const size_t entry = directory + 2 + i * kEntryBytes;
    if (number(entry, 2) == kOrientationTag) return static_cast<int>(number(entry + 8, 2));
  }
  return 0;
}

// libjpeg reports errors by longjmp, so the methods that call it hold nothing with a destructor.
class JpegReader {
 public:
  JpegReader() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = OnError;
    errors_.emit_message = OnMessage;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }

  bool ReadHeader(std::string_view bytes) {
    if (setjmp(escape_)) return false;
    jpeg_create_decompress(&jpeg_);
    jpeg_mem_src(&jpeg_, reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg_, kExifMarker, 0xFFFF);
    jpeg_read_header(&jpeg_, TRUE);
    return true;
  }

  // Luminance alone and the exact integer transform: the one path whose output is the same on every CPU.
  bool ReadLuminance(Grid<float>& plane, std::vector<uint8_t>& row) {
    if (setjmp(escape_)) return false;
    jpeg_.out_color_space = JCS_GRAYSCALE;
    jpeg_.dct_method = JDCT_ISLOW;
    jpeg_.do_block_smoothing = FALSE;
    jpeg_start_decompress(&jpeg_);
    for (int z = 0; z < plane.height(); ++z) {
      uint8_t* samples = row.data();
      jpeg_read_scanlines(&jpeg_, &samples, 1);
      std::copy(row.begin(), row.end(), &plane.at(0, z));
    }
    return true;
  }

  // Judged at an eighth of its size. `row` has room for a whole one in RGB.
  bool IsColorful(std::vector<uint8_t>& row) {
    constexpr int kMostNoise = 16;
    if (setjmp(escape_)) return false;
    jpeg_.out_color_space = JCS_RGB;
    jpeg_.scale_denom = 8;
    jpeg_start_decompress(&jpeg_);
    while (jpeg_.output_scanline < jpeg_.output_height) {
      uint8_t* pixel = row.data();
      jpeg_read_scanlines(&jpeg_, &pixel, 1);
      for (JDIMENSION x = 0; x < jpeg_.output_width; ++x, pixel += 3) {
        if (std::max({pixel[0], pixel[1], pixel[2]}) - std::min({pixel[0], pixel[1], pixel[2]}) > kMostNoise)
          return true;
      }
    }
    return false;
  }

  int Orientation() const {
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const int found = ExifOrientation({reinterpret_cast<const char*>(marker->data), marker->data_length});
      if (found != 0) return found;
    }
    return 1;
  }

  const jpeg_decompress_struct& header() const { return jpeg_; }
  absl::Status error() const {
    if (errors_.msg_code == JWRN_JPEG_EOF) return absl::InvalidArgumentError("the JPEG file is cut short");
    return absl::InvalidArgumentError(std::string("the JPEG file cannot be read: ") + message_);
  }

 private:
  static void OnError(j_common_ptr jpeg) {
    auto& self = *static_cast<JpegReader*>(jpeg->client_data);
    jpeg->err->format_message(jpeg, self.message_);
    std::longjmp(self.escape_, 1);
  }

  // libjpeg only warns about missing or corrupt data, and fills in grey.
  static void OnMessage(j_common_ptr jpeg, int level) {
    const int code = jpeg->err->msg_code;
    const bool harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM;
    if (level < 0 && !harmless) OnError(jpeg);
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  char message_[JMSG_LENGTH_MAX] = {};
};

}  // namespace

absl::StatusOr<FileRaster> DecodeJpeg(std::string_view bytes, const RasterOptions& options) {
  JpegReader jpeg;
  if (!jpeg.ReadHeader(bytes)) return jpeg.error();
  const jpeg_decompress_struct& header = jpeg.header();
  if (header.num_components == 4) {
    return absl::InvalidArgumentError("the JPEG file is in CMYK; save it as greyscale or RGB");
  }
  if (options.channel)
    return absl::InvalidArgumentError(
        "JPEG compression mixes the colours, so `channel` needs a PNG, TGA or TIFF file");
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(header.image_width, header.image_height, 1, options));
  raster.white = 255;
  raster.is_lossy = true;
  std::vector<uint8_t> row(header.image_width);
  if (!jpeg.ReadLuminance(raster.planes[0], row)) return jpeg.error();
  Orient(raster, jpeg.Orientation());
  row.resize(3 * row.size());
  if (JpegReader again;
      !options.encoding && header.num_components == 3 && again.ReadHeader(bytes) && again.IsColorful(row)) {
    raster.warnings.push_back(
        Doubt("the image is in colour; set `encoding` to \"gray\" for its brightness, or save it as PNG and "
              "set `channel`"));
  }
  return raster;
}

}  // namespace terrane
