#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "core/formats/map_frame.h"
#include "core/formats/toml/image_paths.h"
#include "support/intake/intake.h"

namespace terrane {
namespace {

// A stamp of a file at its own size.
struct PlainStamp {
  const Value* image = nullptr;
  std::string name;
  std::array<double, 2> center{};
};

std::vector<PlainStamp> PlainStamps(const Value& recipe) {
  std::vector<PlainStamp> stamps;
  const Value* layers = recipe.Find("height");
  if (layers == nullptr) return stamps;
  for (const Value& layer : layers->items) {
    const Value* image = layer.Find("image");
    if (image == nullptr || !image->is_text() || layer.Find("size") || layer.Find("rotation") ||
        layer.Find("scatter"))
      continue;
    PlainStamp& stamp = stamps.emplace_back(PlainStamp{image, PortablePath(image->text)});
    if (const Value* center = layer.Find("center"); center != nullptr && center->items.size() == 2)
      stamp.center = {center->items[0].number, center->items[1].number};
  }
  return stamps;
}

// Side by side, with at most a narrow collar in common.
bool AreNeighbours(const MappedFile& a, const MappedFile& b) {
  const double width = a.area.east - a.area.west;
  const double shared_x = (std::min(a.area.east, b.area.east) - std::max(a.area.west, b.area.west)) / width;
  const double shared_y = (std::min(a.area.north, b.area.north) - std::max(a.area.south, b.area.south)) /
                          (a.area.north - a.area.south);
  const double least = std::min(shared_x, shared_y);
  return a.system == b.system && least > -0.5 / a.columns && least < 0.1 &&
         std::max(shared_x, shared_y) > 0.1;
}

// A stamp ends at its outer pixels' centres, so two that are a whole file apart leave a pixel's width bare.
bool LeaveACrack(const PlainStamp& a, const MappedFile& a_file, const PlainStamp& b,
                 const MappedFile& b_file) {
  const double gap_x =
      std::abs(a.center[0] - b.center[0]) / a_file.pixel_size.x - (a_file.columns + b_file.columns - 2) / 2.0;
  const double gap_z =
      std::abs(a.center[1] - b.center[1]) / a_file.pixel_size.z - (a_file.rows + b_file.rows - 2) / 2.0;
  return std::max(gap_x, gap_z) > 0.5 && std::max(gap_x, gap_z) < 1.5;
}

}  // namespace

absl::Status CheckNeighbouringStamps(
    const Value& recipe, const std::function<const std::string*(const std::string& name)>& bytes_of) {
  std::vector<PlainStamp> stamps = PlainStamps(recipe);
  if (std::ranges::all_of(stamps, [&](const PlainStamp& stamp) { return stamp.name == stamps[0].name; }))
    return absl::OkStatus();
  // Each file's first stamp stands for it.
  std::map<std::string, std::optional<MappedFile>> files;
  std::erase_if(stamps, [&](const PlainStamp& stamp) {
    const std::string* bytes = bytes_of(stamp.name);
    return bytes == nullptr || files.contains(stamp.name) ||
           !(files[stamp.name] = FindOnMap(*bytes, stamp.name));
  });
  for (size_t i = 0; i < stamps.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const PlainStamp& a = stamps[j];
      const PlainStamp& b = stamps[i];
      if (!AreNeighbours(*files[a.name], *files[b.name])) continue;
      if (a.center != b.center && !LeaveACrack(a, *files[a.name], b, *files[b.name])) continue;
      return absl::InvalidArgumentError(fmt::format(
          "{}:{}: height.image: {} and {} are neighbours on their map, but as two stamps {}; make one stamp "
          "with `image = \"{}|{}\"`",
          *b.image->place.file, b.image->place.line, Quoted(a.name), Quoted(b.name),
          a.center == b.center ? "one hides the other" : "they leave a trench between them", a.name, b.name));
    }
  }
  return absl::OkStatus();
}

}  // namespace terrane
