// The few GeoTIFF keys that give a size on the ground (OGC 19-008r4). They are read directly because
// libgeotiff consults PROJ's database on disk, whose answers change with its version.
#include "core/formats/geotiff.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/math.h"

namespace terrane {
namespace {

using CellUnits = HeightmapOptions::CellUnits;

enum Tag : uint32_t {
  kPixelScaleTag = 33550,
  kTiePointTag = 33922,
  kTransformationTag = 34264,
  kKeyDirectoryTag = 34735,
  kKeyNumbersTag = 34736,
  kCitationsTag = 34737,
  kGdalMetadataTag = 42112,
  kGdalNoDataTag = 42113,
};
enum GeoKey : uint16_t {
  kModelTypeKey = 1024,
  kRasterTypeKey = 1025,
  kGeographicSystemKey = 2048,
  kAngularUnitsKey = 2054,
  kAngularUnitSizeKey = 2055,
  kProjectedSystemKey = 3072,
  kLinearUnitsKey = 3076,
  kLinearUnitSizeKey = 3077,
  kVerticalSystemKey = 4096,
  kVerticalUnitsKey = 4099,
};
constexpr int kProjectedModel = 1;
constexpr int kGeographicModel = 2;
constexpr int kUserDefined = 32767;
constexpr int kPixelIsPoint = 2;
constexpr double kMetresPerSurveyFoot = 1200.0 / 3937.0;

// Empty if the tag is absent or of another type. Which tags libtiff knows varies with its version.
template <class T>
std::span<const T> TagValues(TIFF* tiff, uint32_t tag, TIFFDataType type) {
  const TIFFField* field = TIFFFindField(tiff, tag, type);
  const T* values = nullptr;
  if (field == nullptr) return {};
  if (!TIFFFieldPassCount(field)) {
    if (type != TIFF_ASCII || !TIFFGetField(tiff, tag, &values) || values == nullptr) return {};
    return {values, std::string_view(reinterpret_cast<const char*>(values)).size()};
  }
  uint32_t long_count = 0;
  uint16_t short_count = 0;
  const bool found = TIFFFieldReadCount(field) == TIFF_VARIABLE2
                         ? TIFFGetField(tiff, tag, &long_count, &values)
                         : TIFFGetField(tiff, tag, &short_count, &values);
  if (!found || values == nullptr) return {};
  return {values, long_count + short_count};
}

// In lower case.
std::string TagText(TIFF* tiff, uint32_t tag) {
  const std::span<const char> text = TagValues<char>(tiff, tag, TIFF_ASCII);
  return absl::AsciiStrToLower({text.data(), text.size()});
}

// After a header, each entry is a key, the tag that holds its value (0 for none), a count, and the value or
// its index in that tag.
std::optional<uint16_t> KeyEntry(TIFF* tiff, GeoKey key, uint32_t tag) {
  const std::span<const uint16_t> entries = TagValues<uint16_t>(tiff, kKeyDirectoryTag, TIFF_SHORT);
  for (size_t i = 4; i + 4 <= entries.size(); i += 4) {
    if (entries[i] == key && entries[i + 1] == tag) return entries[i + 3];
  }
  return std::nullopt;
}

// 0 if absent.
int KeyValue(TIFF* tiff, GeoKey key) { return KeyEntry(tiff, key, 0).value_or(0); }

std::optional<double> KeyNumber(TIFF* tiff, GeoKey key) {
  const std::span<const double> numbers = TagValues<double>(tiff, kKeyNumbersTag, TIFF_DOUBLE);
  const size_t index = KeyEntry(tiff, key, kKeyNumbersTag).value_or(UINT16_MAX);
  return index < numbers.size() ? std::optional(numbers[index]) : std::nullopt;
}

std::optional<double> LeadingNumber(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

// The text of the first <Item role="..."> in GDAL's metadata.
std::string_view MetadataItem(std::string_view metadata, const std::string& role) {
  const size_t start = metadata.find('>', metadata.find("role=\"" + role + "\""));
  if (start == std::string_view::npos) return {};
  return metadata.substr(start + 1, metadata.find('<', start) - start - 1);
}

// Units and systems go by their EPSG codes.
std::optional<double> MetresPerUnit(int unit) {
  constexpr std::pair<int, double> kUnits[] = {
      {1025, 0.001}, {1033, 0.01}, {9001, 1}, {9002, kMetresPerFoot}, {9003, kMetresPerSurveyFoot},
      {9036, 1000}};
  for (const auto& [code, metres] : kUnits) {
    if (code == unit) return metres;
  }
  return std::nullopt;
}

double DegreesPerUnit(TIFF* tiff) {
  constexpr double kRadian = 180 / kPi;
  constexpr std::pair<int, double> kUnits[] = {
      {9101, kRadian}, {9103, 1.0 / 60}, {9104, 1.0 / 3600}, {9105, 0.9}, {9106, 0.9}};
  const int unit = KeyValue(tiff, kAngularUnitsKey);
  for (const auto& [code, degrees] : kUnits) {
    if (code == unit) return degrees;
  }
  const std::optional<double> radians = KeyNumber(tiff, kAngularUnitSizeKey);
  return unit == kUserDefined && radians ? *radians * kRadian : 1;
}

// Nothing if the file does not say, or names a unit that is not known here.
std::optional<double> MetresPerVerticalUnit(TIFF* tiff, std::string_view unit_name) {
  constexpr int kSystemsInSurveyFeet[] = {5702, 6358, 6359, 6360, 8052, 8053};
  constexpr int kSystemsInFeet[] = {5614, 5754, 6130, 6131, 6132, 8050, 8051, 8228, 8897};
  if (const int unit = KeyValue(tiff, kVerticalUnitsKey); unit != 0) return MetresPerUnit(unit);
  const int system = KeyValue(tiff, kVerticalSystemKey);
  if (std::ranges::count(kSystemsInSurveyFeet, system) > 0 || unit_name == "us survey foot")
    return kMetresPerSurveyFoot;
  if (std::ranges::count(kSystemsInFeet, system) > 0 || unit_name == "ft" || unit_name == "foot" ||
      unit_name == "feet") {
    return kMetresPerFoot;
  }
  return system != 0 && system != kUserDefined ? std::optional(1.0) : std::nullopt;
}

bool IsWebMercator(TIFF* tiff) {
  const int code = KeyValue(tiff, kProjectedSystemKey);
  const std::string citations = TagText(tiff, kCitationsTag);
  const auto cites = [&](std::string_view name) { return citations.find(name) != std::string::npos; };
  return code == 3857 || code == 3785 || cites("pseudo-mercator") || cites("pseudo_mercator") ||
         cites("web_mercator") || cites("google maps");
}

// Esri's flavour calls every model user-defined, so its other keys have to tell.
bool IsGeographic(TIFF* tiff) {
  const int model = KeyValue(tiff, kModelTypeKey);
  return model == kGeographicModel ||
         (model != kProjectedModel && KeyValue(tiff, kGeographicSystemKey) != 0 &&
          KeyValue(tiff, kProjectedSystemKey) == 0 && KeyValue(tiff, kLinearUnitsKey) == 0);
}

// Nothing if it is in doubt. GeoTIFF 1.1 leaves out a unit that the system's code implies; the system's name
// then often has it, as in "NAD83 / Texas North (ftUS) + NAVD88 height".
std::optional<double> MetresPerMapUnit(TIFF* tiff) {
  const int unit = KeyValue(tiff, kLinearUnitsKey);
  if (unit != 0) return unit == kUserDefined ? KeyNumber(tiff, kLinearUnitSizeKey) : MetresPerUnit(unit);
  const std::string citations = TagText(tiff, kCitationsTag);
  const std::string name = citations.substr(0, citations.find(" + "));
  if (name.find("(ftus)") != std::string::npos) return kMetresPerSurveyFoot;
  if (name.find("(ft)") != std::string::npos) return kMetresPerFoot;
  const int system = KeyValue(tiff, kProjectedSystemKey);
  const bool is_utm = (system > 32600 && system <= 32760) || name.find("utm zone") != std::string::npos;
  return system == 0 || is_utm || IsWebMercator(tiff) ? std::optional(1.0) : std::nullopt;
}

// Where the pixels lie on the map, whose y runs north.
struct Placement {
  double x_per_column = 0;
  double y_per_column = 0;
  double x_per_row = 0;
  double y_per_row = 0;
  double first_y = 0;
};

std::optional<Placement> ReadPlacement(TIFF* tiff) {
  if (const auto matrix = TagValues<double>(tiff, kTransformationTag, TIFF_DOUBLE); matrix.size() >= 8) {
    return Placement{matrix[0], matrix[4], matrix[1], matrix[5], matrix[7]};
  }
  const auto scale = TagValues<double>(tiff, kPixelScaleTag, TIFF_DOUBLE);
  if (scale.size() < 2) return std::nullopt;
  const auto tie = TagValues<double>(tiff, kTiePointTag, TIFF_DOUBLE);
  return Placement{scale[0], 0, 0, -scale[1], tie.size() >= 6 ? tie[4] + tie[1] * scale[1] : 0};
}

PixelSize GroundSize(TIFF* tiff, PixelSize size, double center_y, std::optional<CellUnits> units) {
  if (units ? *units == CellUnits::kDegrees : IsGeographic(tiff)) {
    const double degrees = units ? 1 : DegreesPerUnit(tiff);
    const double latitude = center_y * degrees;
    return std::abs(latitude) < 90 ? PixelSizeOfDegrees(size.x * degrees, size.z * degrees, latitude)
                                   : PixelSize{};
  }
  double metres = MetresPerMapUnit(tiff).value_or(1);
  if (units) {
    metres = *units == CellUnits::kFeet ? kMetresPerFoot : 1;
  } else if (IsWebMercator(tiff) && std::abs(center_y) < 10 * kEquatorialRadius) {
    // Mercator stretches by 1 / cos(latitude), which is cosh(y / radius).
    constexpr double kLog2OfE = 1.4426950408889634;
    const double growth = Exp2(center_y / kEquatorialRadius * kLog2OfE);
    metres = 2 / (growth + 1 / growth);
  }
  return {size.x * metres, size.z * metres};
}

// In the vertical unit, a height is offset + scale * the stored value.
struct HeightTransform {
  double scale = 1;
  double offset = 0;
};

// The tags' third axis counts only with a vertical system, as in GDAL: other files leave any value there.
HeightTransform TransformInTags(TIFF* tiff) {
  const auto scale = TagValues<double>(tiff, kPixelScaleTag, TIFF_DOUBLE);
  const auto tie = TagValues<double>(tiff, kTiePointTag, TIFF_DOUBLE);
  if (KeyValue(tiff, kVerticalSystemKey) == 0 || scale.size() < 3 || scale[2] == 0 || tie.size() < 6)
    return {};
  return {scale[2], tie[5] - tie[2] * scale[2]};
}

void ScaleHeights(TIFF* tiff, FileRaster& raster) {
  const std::string metadata = TagText(tiff, kGdalMetadataTag);
  const std::optional<double> unit = MetresPerVerticalUnit(tiff, MetadataItem(metadata, "unittype"));
  const HeightTransform in_tags = TransformInTags(tiff);
  raster.is_elevation = true;
  raster.metres_per_unit =
      LeadingNumber(MetadataItem(metadata, "scale")).value_or(in_tags.scale) * unit.value_or(1);
  raster.metres_at_zero =
      LeadingNumber(MetadataItem(metadata, "offset")).value_or(in_tags.offset) * unit.value_or(1);
  if (unit) return;
  if (const int code = KeyValue(tiff, kVerticalUnitsKey); code != 0) {
    raster.warnings.push_back(fmt::format(
        "the GeoTIFF's heights are in the unit EPSG:{}, which is taken as a metre; set `scale` to its length",
        code));
  } else if (std::abs(MetresPerMapUnit(tiff).value_or(1) - kMetresPerFoot) < 1e-3) {
    raster.warnings.emplace_back(
        "the GeoTIFF's map is in feet, but it gives no unit for heights, so they are taken as metres; if "
        "they are feet, set `scale = 0.3048`");
  }
}

}  // namespace

std::optional<double> GeoTiffNoData(TIFF* tiff) { return LeadingNumber(TagText(tiff, kGdalNoDataTag)); }

void ApplyGeoreferencing(TIFF* tiff, const HeightmapOptions& options, FileRaster& raster) {
  const std::optional<Placement> placement = ReadPlacement(tiff);
  if (!placement) return;
  const auto [x_per_column, y_per_column, x_per_row, y_per_row, first_y] = *placement;
  const double inset = KeyValue(tiff, kRasterTypeKey) == kPixelIsPoint ? 1 : 0;
  const double center_y = first_y + y_per_column * (raster.planes[0].width() - inset) / 2 +
                          y_per_row * (raster.planes[0].height() - inset) / 2;
  raster.pixel_size = GroundSize(tiff, {Length(x_per_column, y_per_column), Length(x_per_row, y_per_row)},
                                 center_y, options.cell_units);
  if (x_per_column < 0) MirrorColumns(raster);
  if (y_per_row > 0) MirrorRows(raster);
  if (y_per_column != 0 || x_per_row != 0) {
    raster.warnings.emplace_back(
        "the GeoTIFF is rotated on the map, which is ignored; use `rotation` to turn it");
  }
  if (!options.cell_units && !IsGeographic(tiff) && !MetresPerMapUnit(tiff)) {
    raster.warnings.emplace_back(
        "the GeoTIFF does not give its map's unit as metres or feet, so it is taken as metres; set "
        "`cell_units` to confirm or correct that");
  }
  if (raster.planes.size() == 1) ScaleHeights(tiff, raster);
}

}  // namespace terrane
