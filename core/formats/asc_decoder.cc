// ESRI ASCII grids: "name value" lines, then the heights as text, north row first.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status_macros.h"
#include "core/formats/raster.h"
#include "core/formats/text.h"

namespace terrane {
namespace {

using CellUnits = HeightmapOptions::CellUnits;
using Header = std::map<std::string, double, std::less<>>;

constexpr std::string_view kHeaderNames[] = {"ncols",     "nrows",       "xllcorner", "yllcorner",
                                             "xllcenter", "yllcenter",   "cellsize",  "dx",
                                             "dy",        "nodata_value"};

std::string TextOf(std::string_view bytes) {
  auto [text, unread, encoding] = DecodeText(bytes);
  if (encoding == "UTF-8" || (unread.empty() && std::ranges::all_of(text, absl::ascii_isascii)))
    return std::move(text.append(unread));
  // Stored worlds may hold a grid that one tool began in UTF-16 and another ended in ASCII. That is text in
  // no encoding, but its numbers are the bytes after the mark that are not zero.
  text = bytes.substr(2);
  std::erase(text, '\0');
  return std::move(text);
}

class Words {
 public:
  explicit Words(std::string_view text) : text_(text) { Advance(); }

  std::string_view word() const { return word_; }  // Empty at the end.

  void Advance() {
    while (position_ < text_.size() && IsGap(text_[position_])) ++position_;
    const size_t start = position_;
    while (position_ < text_.size() && !IsGap(text_[position_])) ++position_;
    word_ = text_.substr(start, position_ - start);
  }

  std::optional<std::string> HeaderName() const {
    std::string name(word_.substr(0, 16));
    absl::AsciiStrToLower(&name);
    if (std::ranges::find(kHeaderNames, name) == std::end(kHeaderNames)) return std::nullopt;
    return name;
  }

  // Allows a decimal comma, as some locales write, and the words that GRASS and R have for no data.
  absl::StatusOr<double> TakeNumber() {
    if (word_ == "null" || word_ == "NULL" || word_ == "NA" || word_ == "*") {
      Advance();
      return std::numeric_limits<double>::quiet_NaN();
    }
    std::string_view digits = word_;
    if (digits.starts_with('+')) digits.remove_prefix(1);
    if (digits.ends_with(',')) digits.remove_suffix(1);
    std::string with_point;
    if (digits.find(',') != std::string_view::npos) {
      with_point = digits;
      std::ranges::replace(with_point, ',', '.');
      digits = with_point;
    }
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size()) return NotANumber();
    Advance();
    return value;
  }

 private:
  static bool IsGap(char letter) { return static_cast<uint8_t>(letter) <= ' ' || letter == ';'; }

  absl::Status NotANumber() const {
    if (word_.empty()) return absl::InvalidArgumentError("the grid is cut short in its header");
    std::string shown(word_.substr(0, 24));
    std::ranges::replace_if(
        shown, [](char letter) { return !absl::ascii_isprint(letter); }, '?');
    const auto line = std::count(text_.begin(), text_.begin() + static_cast<ptrdiff_t>(position_), '\n') + 1;
    return absl::InvalidArgumentError(
        fmt::format("line {} of the grid has '{}' where a number belongs", line, shown));
  }

  std::string_view text_;
  size_t position_ = 0;
  std::string_view word_;
};

// The value under the first of these names that the header has.
std::optional<double> Find(const Header& header, std::string_view name, std::string_view other_name = "") {
  auto entry = header.find(name);
  if (entry == header.end()) entry = header.find(other_name);
  return entry == header.end() ? std::nullopt : std::optional(entry->second);
}

absl::StatusOr<int64_t> Count(const Header& header, std::string_view name) {
  const double count = Find(header, name).value_or(0);
  if (count >= 1 && count <= 1e15 && count == std::floor(count)) return static_cast<int64_t>(count);
  return absl::InvalidArgumentError(
      fmt::format("the grid's header needs {} as a positive whole number", name));
}

absl::StatusOr<PixelSize> CellSize(const Header& header, int64_t rows, const RasterOptions& options) {
  const double x = Find(header, "cellsize", "dx").value_or(0);
  const double z = Find(header, "cellsize", "dy").value_or(0);
  if (!(x > 0 && z > 0 && std::isfinite(x) && std::isfinite(z))) {
    return absl::InvalidArgumentError("the grid's header needs cellsize, or dx and dy, as positive numbers");
  }
  const double longitude = Find(header, "xllcorner", "xllcenter").value_or(0);
  const double south = Find(header, "yllcorner").value_or(Find(header, "yllcenter").value_or(0) - z / 2);
  const double latitude = south + z * static_cast<double>(rows) / 2;
  TERRANE_ASSIGN_OR_RETURN(const CellUnits units,
                           options.cell_units ? *options.cell_units : GuessCellUnits(x, longitude, latitude));
  if (units == CellUnits::kMetres) return PixelSize{x, z};
  if (units == CellUnits::kFeet) return PixelSize{x * kMetresPerFoot, z * kMetresPerFoot};
  if (std::abs(latitude) < 90) return PixelSizeOfDegrees(x, z, latitude);
  return absl::InvalidArgumentError(fmt::format(
      "`cell_units` is \"degrees\", but the grid's centre is at y = {}, which is no latitude", latitude));
}

MapFrame FrameOf(const Header& header, int64_t rows) {
  const double x = Find(header, "cellsize", "dx").value_or(0);
  const double z = Find(header, "cellsize", "dy").value_or(0);
  const double west = Find(header, "xllcorner").value_or(Find(header, "xllcenter").value_or(0) - x / 2);
  const double south = Find(header, "yllcorner").value_or(Find(header, "yllcenter").value_or(0) - z / 2);
  return {west, south + z * static_cast<double>(rows), x, 0, 0, -z};
}

absl::StatusOr<FileRaster> ReadGrid(Words words, const RasterOptions& options) {
  Header header;
  while (const std::optional<std::string> name = words.HeaderName()) {
    words.Advance();
    TERRANE_ASSIGN_OR_RETURN(header[*name], words.TakeNumber());
  }
  if (words.word().empty()) return absl::InvalidArgumentError("the grid is cut short after its header");
  TERRANE_ASSIGN_OR_RETURN(const int64_t columns, Count(header, "ncols"));
  TERRANE_ASSIGN_OR_RETURN(const int64_t rows, Count(header, "nrows"));
  TERRANE_ASSIGN_OR_RETURN(FileRaster raster, NewRaster(columns, rows, 1, options));
  TERRANE_ASSIGN_OR_RETURN(raster.pixel_size, CellSize(header, rows, options));
  raster.frame = FrameOf(header, rows);
  raster.is_elevation = true;

  const auto no_data = static_cast<float>(Find(header, "nodata_value").value_or(-9999));
  Grid<float>& plane = raster.planes[0];
  for (size_t i = 0; i < plane.size(); ++i) {
    if (words.word().empty()) {
      return absl::InvalidArgumentError(fmt::format(
          "the grid is cut short: it has {} of the {} values of {} x {}", i, plane.size(), columns, rows));
    }
    TERRANE_ASSIGN_OR_RETURN(const double value, words.TakeNumber());
    plane[i] = static_cast<float>(value);
    if (plane[i] == no_data) plane[i] = std::numeric_limits<float>::quiet_NaN();
  }
  if (!words.word().empty()) {
    return absl::InvalidArgumentError(
        fmt::format("the grid has more values than the {} x {} that ncols and nrows give", columns, rows));
  }
  return raster;
}

}  // namespace

bool StartsLikeAsc(std::string_view bytes) {
  // "dx" and "dy" are short enough for bare samples to spell.
  return Words(TextOf(bytes.substr(0, 256))).HeaderName().value_or("").size() > 2;
}

absl::StatusOr<FileRaster> DecodeAsc(std::string_view bytes, const RasterOptions& options) {
  return ReadGrid(Words(TextOf(bytes)), options);
}

}  // namespace terrane
