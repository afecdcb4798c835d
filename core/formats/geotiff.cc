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
#include "core/formats/length_units.h"

namespace terrane {
namespace {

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

// The few units that are applied to a file that is stored alone. Its recipe may correct for any other.
std::optional<double> MetresPerVerticalUnit(TIFF* tiff, std::string_view unit_name) {
  constexpr int kSystemsInSurveyFeet[] = {5702, 6358, 6359, 6360, 8052, 8053};
  constexpr int kSystemsInFeet[] = {5614, 5754, 6130, 6131, 6132, 8050, 8051, 8228, 8897};
  constexpr int kUnits[] = {1025, 1033, 9001, 9002, 9003, 9036};
  if (const int unit = KeyValue(tiff, kVerticalUnitsKey); unit != 0)
    return std::ranges::count(kUnits, unit) > 0 ? MetresPerUnit(unit) : std::nullopt;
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

std::string SystemOf(TIFF* tiff) {
  const int projected = KeyValue(tiff, kProjectedSystemKey);
  const int code = projected != 0 ? projected : KeyValue(tiff, kGeographicSystemKey);
  if (code != 0 && code != kUserDefined) return fmt::format("EPSG:{}", code);
  if (code == 0 && KeyValue(tiff, kLinearUnitsKey) == 0 && !IsGeographic(tiff)) return "";
  const std::span<const double> numbers = TagValues<double>(tiff, kKeyNumbersTag, TIFF_DOUBLE);
  return fmt::format("its own, with {:.9g}", fmt::join(numbers.begin(), numbers.end(), " "));
}

// As the tags give it, so that x and y may be those of the first pixel's centre.
std::optional<MapFrame> ReadFrame(TIFF* tiff) {
  MapFrame frame;
  const auto scale = TagValues<double>(tiff, kPixelScaleTag, TIFF_DOUBLE);
  const auto tie = TagValues<double>(tiff, kTiePointTag, TIFF_DOUBLE);
  if (const auto matrix = TagValues<double>(tiff, kTransformationTag, TIFF_DOUBLE); matrix.size() >= 8) {
    frame = {matrix[3], matrix[7], matrix[0], matrix[4], matrix[1], matrix[5]};
  } else if (scale.size() >= 2) {
    frame = {tie.size() >= 6 ? tie[3] - tie[0] * scale[0] : 0,
             tie.size() >= 6 ? tie[4] + tie[1] * scale[1] : 0,
             scale[0],
             0,
             0,
             -scale[1]};
  } else {
    return std::nullopt;
  }
  frame.system = SystemOf(tiff);
  frame.metres_per_unit = MetresPerMapUnit(tiff).value_or(1);
  frame.degrees_per_unit = IsGeographic(tiff) ? DegreesPerUnit(tiff) : 0;
  frame.is_web_mercator = IsWebMercator(tiff);
  return frame;
}

bool MayBeInDegrees(const MapFrame& frame) {
  const auto units = GuessCellUnits(Length(frame.x_per_column, frame.y_per_column), frame.x, frame.y);
  return frame.system.empty() && (!units.ok() || *units == HeightmapOptions::CellUnits::kDegrees);
}

bool IsMapUnitInDoubt(TIFF* tiff) { return !IsGeographic(tiff) && !MetresPerMapUnit(tiff); }

struct HeightUnit {
  double applied = 1;
  std::optional<double> stated;
  bool is_unknown = false;  // It states one that is no length, or that is not known here.

  bool is_missed() const { return stated.value_or(applied) != applied; }
};

HeightUnit ReadHeightUnit(TIFF* tiff) {
  const std::string metadata = TagText(tiff, kGdalMetadataTag);
  const std::string_view name = MetadataItem(metadata, "unittype");
  const int code = KeyValue(tiff, kVerticalUnitsKey);
  const std::optional<double> applied = MetresPerVerticalUnit(tiff, name);
  std::optional<double> stated = code != 0 ? MetresPerUnit(code) : MetresPerUnit(name);
  if (!stated) stated = applied;
  return {applied.value_or(1), stated, !stated && (code != 0 || !name.empty())};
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

}  // namespace

std::optional<double> GeoTiffNoData(TIFF* tiff) { return LeadingNumber(TagText(tiff, kGdalNoDataTag)); }

TiffOutline OutlineGeoreferencing(TIFF* tiff) {
  const std::optional<MapFrame> frame = ReadFrame(tiff);
  if (!frame) return {};
  return {.is_placed = true,
          .names_system = !frame->system.empty(),
          .map_unit_in_doubt = IsMapUnitInDoubt(tiff),
          .needs_bundle = frame->is_rotated() || MayBeInDegrees(*frame) || ReadHeightUnit(tiff).is_missed()};
}

void ApplyGeoreferencing(TIFF* tiff, const RasterOptions& options, FileRaster& raster) {
  raster.frame = ReadFrame(tiff);
  if (!raster.frame) return;
  MapFrame& frame = *raster.frame;
  const int columns = raster.planes[0].width();
  const int rows = raster.planes[0].height();
  const double inset = KeyValue(tiff, kRasterTypeKey) == kPixelIsPoint ? 1 : 0;
  const double center_y =
      frame.y + frame.y_per_column * (columns - inset) / 2 + frame.y_per_row * (rows - inset) / 2;
  raster.pixel_size = frame.OnGround(
      {Length(frame.x_per_column, frame.y_per_column), Length(frame.x_per_row, frame.y_per_row)}, center_y,
      options.cell_units);
  frame.x -= inset * (frame.x_per_column + frame.x_per_row) / 2;
  frame.y -= inset * (frame.y_per_column + frame.y_per_row) / 2;
  if (frame.x_per_column < 0) {
    MirrorColumns(raster);
    frame.x += columns * std::exchange(frame.x_per_column, -frame.x_per_column);
    frame.y += columns * std::exchange(frame.y_per_column, -frame.y_per_column);
  }
  if (frame.y_per_row > 0) {
    MirrorRows(raster);
    frame.x += rows * std::exchange(frame.x_per_row, -frame.x_per_row);
    frame.y += rows * std::exchange(frame.y_per_row, -frame.y_per_row);
  }
  if (frame.is_rotated()) {
    raster.doubts_if_alone.push_back(
        Doubt("the GeoTIFF is rotated on the map; send it with `terrane world put`, which turns it, or set "
              "`rotation`"));
  }
  if (options.cell_units) return;
  const std::string unit_doubt =
      Doubt("the GeoTIFF does not give its map's unit; set `cell_units` or `size`");
  if (IsMapUnitInDoubt(tiff)) raster.warnings.push_back(unit_doubt);
  if (MayBeInDegrees(frame)) raster.doubts_if_alone.push_back(unit_doubt);
}

void ApplyHeightUnits(TIFF* tiff, FileRaster& raster) {
  if (!raster.frame) return;
  const std::string metadata = TagText(tiff, kGdalMetadataTag);
  const HeightUnit unit = ReadHeightUnit(tiff);
  const HeightTransform in_tags = TransformInTags(tiff);
  raster.is_elevation = true;
  raster.metres_per_unit =
      LeadingNumber(MetadataItem(metadata, "scale")).value_or(in_tags.scale) * unit.applied;
  raster.metres_at_zero =
      LeadingNumber(MetadataItem(metadata, "offset")).value_or(in_tags.offset) * unit.applied;
  raster.applied_height_unit = unit.applied;
  raster.height_unit = unit.stated;
  if (unit.is_unknown) {
    raster.warnings.push_back(
        Doubt("the unit of the file's heights is not known; set `scale` to its length in metres"));
  } else if (unit.is_missed()) {
    raster.doubts_if_alone.push_back(Doubt(fmt::format(
        "the file's heights are not in metres; set `scale = {:.10g}`", *unit.stated / unit.applied)));
  }
}

}  // namespace terrane
