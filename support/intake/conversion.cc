#include "support/intake/conversion.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/formats/length_units.h"
#include "core/formats/map_frame.h"
#include "support/intake/gdal.h"
#include "support/intake/intake.h"

namespace terrane {
namespace {

// Each is empty if there is none.
struct Sidecars {
  std::string world;       // .tfw and its like.
  std::string projection;  // .prj
  std::string header;      // .hdr
  std::string auxiliary;   // .aux.xml
};

bool Mentions(const std::string& text, std::initializer_list<std::string_view> words) {
  const std::string lower = absl::AsciiStrToLower(text);
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

absl::StatusOr<Sidecars> FindSidecars(const std::string& name, const ReadSidecar& read) {
  const std::string extension = ExtensionOf(name);
  const std::string stem = name.substr(0, name.size() - extension.size());
  const auto first_of = [&](std::initializer_list<std::string> names) -> absl::StatusOr<std::string> {
    for (const std::string& one : names) {
      TERRANE_ASSIGN_OR_RETURN(const std::optional<std::string> text, read(one));
      // GDAL would take a byte-order mark for part of the first word.
      if (text) return text->substr(text->starts_with("\xEF\xBB\xBF") ? 3 : 0);
    }
    return std::string();
  };
  Sidecars found;
  if (extension.size() > 2) {
    TERRANE_ASSIGN_OR_RETURN(found.world, first_of({stem + '.' + extension[1] + extension.back() + 'w',
                                                    name + "w", stem + ".wld"}));
  }
  TERRANE_ASSIGN_OR_RETURN(found.projection, first_of({stem + ".prj", name + ".prj"}));
  TERRANE_ASSIGN_OR_RETURN(found.header, first_of({name + ".hdr", stem + ".hdr"}));
  TERRANE_ASSIGN_OR_RETURN(found.auxiliary, first_of({name + ".aux.xml"}));
  // A Radiance picture is also named .hdr, and most .aux.xml files hold only statistics.
  if (!found.header.starts_with("ENVI") && !Mentions(found.header, {"nrows"})) found.header.clear();
  if (!Mentions(found.auxiliary, {"<geotransform", "<srs", "<nodatavalue", "<scale", "<offset", "<unittype"}))
    found.auxiliary.clear();
  return found;
}

// The GDAL driver that has to read the file, or nothing. No other is tried, since some follow links.
std::string DriverFor(const std::string& extension, std::string_view bytes, const TiffOutline& tiff,
                      const Sidecars& sidecars) {
  const bool is_described = !sidecars.auxiliary.empty() || (!sidecars.world.empty() && !tiff.is_placed);
  const bool has_projection = !sidecars.projection.empty();
  if (tiff.sample_bytes > 0)
    return is_described || tiff.map_unit_in_doubt || (has_projection && tiff.is_placed && !tiff.names_system)
               ? "GTiff"
               : "";
  if (bytes.starts_with("\x89PNG")) return is_described ? "PNG" : "";
  if (extension == ".jpg" || extension == ".jpeg") return is_described ? "JPEG" : "";
  if (extension == ".asc") return has_projection || !sidecars.auxiliary.empty() ? "AAIGrid" : "";
  if (extension == ".xyz") return "XYZ";
  if (extension == ".ter") return "Terragen";
  if (extension == ".bt") return "BT";
  if (extension == ".tga") return "TGA";
  if (sidecars.header.empty() || extension == ".exr" || extension == ".hgt") return "";
  return sidecars.header.starts_with("ENVI") ? "ENVI" : "EHdr";
}

bool HasPalette(const std::string& driver, std::string_view bytes) {
  constexpr size_t kPngColorTypeAt = 25;
  if (bytes.size() <= kPngColorTypeAt) return false;
  return (driver == "PNG" && bytes[kPngColorTypeAt] == 3) || (driver == "TGA" && (bytes[2] & 7) == 1);
}

// GDAL would read a word as 0.
absl::Status CheckOnlyNumbers(std::string_view xyz) {
  size_t start = 0;
  while (xyz.substr(start).starts_with("//") && xyz.find('\n', start) != std::string_view::npos)
    start = xyz.find('\n', start) + 1;
  const size_t odd = xyz.find_first_not_of("0123456789.,;+-eE \t\r\n", xyz.find_first_of("\r\n", start));
  if (odd == std::string_view::npos) return absl::OkStatus();
  return absl::InvalidArgumentError(
      fmt::format("line {} holds more than numbers; an XYZ file has at most a line of headings, and leaves "
                  "out points with no data",
                  1 + std::ranges::count(xyz.substr(0, odd), '\n')));
}

// In metres, where GDAL loses it. Otherwise 0.
double HeightUnitOf(const std::string& driver, std::string_view bytes, const Sidecars& sidecars) {
  constexpr size_t kBtScaleAt = 62;
  if (driver == "BT" && bytes.starts_with("binterr1.3") && bytes.size() >= kBtScaleAt + sizeof(float)) {
    float scale = 0;
    std::memcpy(&scale, bytes.data() + kBtScaleAt, sizeof(scale));
    return scale > 0 && scale < 1e6f ? scale : 1;
  }
  const std::vector<std::string> words = absl::StrSplit(absl::AsciiStrToLower(sidecars.projection),
                                                        absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  const auto key = std::ranges::find(words, "zunits");
  return words.end() - key >= 2 ? MetresPerUnit(key[1]).value_or(0) : 0;
}

}  // namespace

std::string ExtensionOf(std::string_view name) {
  return absl::AsciiStrToLower(std::filesystem::path(name).extension().string());
}

absl::StatusOr<ConvertedFile> ConvertFile(const std::string& name, std::string bytes,
                                          const ReadSidecar& read_sidecar) {
  constexpr size_t kPngBitsAt = 24;
  ConvertedFile file{.part = {.name = std::filesystem::path(name).filename()}};
  const std::string extension = ExtensionOf(name);
  const TiffOutline tiff = OutlineTiff(bytes);
  TERRANE_ASSIGN_OR_RETURN(const Sidecars sidecars, FindSidecars(name, read_sidecar));
  const std::string driver =
      IsBundle(bytes) || bytes.empty() ? "" : DriverFor(extension, bytes, tiff, sidecars);
  file.needs_bundle = tiff.needs_bundle || !driver.empty();
  if (driver.empty()) {
    file.bytes = std::move(bytes);
    return file;
  }

  if (driver == "XYZ") TERRANE_RETURN_IF_ERROR(CheckOnlyNumbers(bytes));
  // Version 1.0 spells out the map's unit. Without BigTIFF, a header that claims too much fails at once.
  std::vector<std::string> arguments = {"-if",
                                        driver,
                                        "-of",
                                        "GTiff",
                                        "-co",
                                        "GEOTIFF_VERSION=1.0",
                                        "-co",
                                        "BIGTIFF=NO",
                                        "--config",
                                        "AAIGRID_DATATYPE",
                                        "Float32",
                                        "--config",
                                        "GDAL_ERROR_ON_LIBJPEG_WARNING",
                                        "TRUE"};
  if (HasPalette(driver, bytes)) arguments.insert(arguments.end(), {"-expand", "rgba"});
  const bool is_bare = driver == "EHdr" || driver == "ENVI";
  const bool finds_projection =
      driver == "EHdr" || driver == "AAIGrid" || driver == "BT" || driver == "Terragen";
  if (!sidecars.projection.empty() && !finds_projection && !tiff.names_system)
    arguments.insert(arguments.end(),
                     {"-a_srs", Mentions(sidecars.projection, {"["}) ? "in.prj" : "ESRI::in.prj"});
  std::vector<std::pair<std::string, std::string_view>> files = {{"in" + extension, bytes}};
  for (const auto& [sidecar, text] : std::initializer_list<std::pair<std::string, std::string_view>>{
           {"in.wld", sidecars.world},
           {"in.prj", sidecars.projection},
           {"in.hdr", is_bare ? std::string_view(sidecars.header) : ""},
           {"in" + extension + ".aux.xml", sidecars.auxiliary}}) {
    if (!text.empty()) files.emplace_back(sidecar, text);
  }
  TERRANE_ASSIGN_OR_RETURN(file.bytes, GdalTranslate(files, std::move(arguments)));
  const TiffOutline made = OutlineTiff(file.bytes);
  if (is_bare && made.sample_bytes > static_cast<double>(bytes.size())) {
    return absl::InvalidArgumentError(
        fmt::format("the file is cut short: it has {} bytes, and its .hdr file describes {:.0f}",
                    bytes.size(), made.sample_bytes));
  }
  if (!sidecars.world.empty() && !made.is_placed && driver != "TGA")
    return absl::InvalidArgumentError("the world file beside it does not hold six numbers, one to a line");
  // GDAL gives Terragen's rows north first, but with a y that grows from row to row.
  file.part.is_upside_down = driver == "Terragen";
  file.part.is_picture = driver == "JPEG" || driver == "TGA" ||
                         (driver == "PNG" && bytes.size() > kPngBitsAt && bytes[kPngBitsAt] <= 8);
  file.part.height_unit = HeightUnitOf(driver, bytes, sidecars);
  return file;
}

absl::StatusOr<std::string> PictureAsPng(const std::string& name, std::string bytes) {
  if (ExtensionOf(name) != ".tga") return bytes;
  return GdalTranslate({{"in.tga", bytes}}, {"-if", "TGA", "-of", "PNG"});
}

}  // namespace terrane
