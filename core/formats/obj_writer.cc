#include "core/formats/obj_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "core/base/math.h"

namespace terrane {
namespace {

// OBJ has no quoting: a space would start another name, and # a comment.
std::string GroupName(size_t area, std::span<const NavArea> areas) {
  std::string name = area < areas.size() ? areas[area].name : "blocked";
  std::ranges::replace_if(
      name, [](char letter) { return absl::ascii_isascii(letter) && !absl::ascii_isalnum(letter); }, '_');
  return name;
}

// Its corners are numbered from `first`. Returns how many it has.
int AddPrism(const Obstacle& obstacle, size_t first, std::string& obj) {
  const int sides = obstacle.shape == Obstacle::Shape::kBox ? 4 : 8;
  const double stretch =
      1 / CosDegrees(180.0 / sides);  // So that the sides, not the corners, touch the shape.
  const double cosine = CosDegrees(obstacle.yaw);
  const double sine = SinDegrees(obstacle.yaw);
  const float sunk = obstacle.raised ? 0 : 2 * obstacle.reach();  // To meet sloping ground all round.
  const auto out = std::back_inserter(obj);
  for (int i = 0; i < sides; ++i) {
    const double angle = 360 * (i + 0.5) / sides;
    const double x = obstacle.half_x * stretch * CosDegrees(angle);
    const double z = obstacle.half_z * stretch * SinDegrees(angle);
    for (const float y : {obstacle.y - sunk, obstacle.y + obstacle.height}) {
      fmt::format_to(out, "v {} {} {}\n", static_cast<float>(obstacle.x + x * cosine - z * sine), y,
                     static_cast<float>(obstacle.z + x * sine + z * cosine));
    }
  }
  for (int i = 0; i < sides; ++i) {
    const size_t here = first + size_t{2} * i;
    const size_t next = first + size_t{2} * ((i + 1) % sides);
    fmt::format_to(out, "f {0} {1} {2}\nf {2} {1} {3}\n", here, here + 1, next, next + 1);
    if (i == 0 || i + 1 == sides) continue;
    fmt::format_to(out, "f {} {} {}\nf {} {} {}\n", first + 1, next + 1, here + 1, first, here, next);
  }
  return 2 * sides;
}

}  // namespace

std::string EncodeObj(const GeometryTile& geometry, std::span<const NavArea> areas) {
  std::string obj = "# Metres from the tile's north-west corner: x east, y up, z south.\n";
  const auto out = std::back_inserter(obj);
  const std::vector<float>& positions = geometry.positions;
  for (size_t i = 0; i < positions.size(); i += 3) {
    fmt::format_to(out, "v {} {} {}\n", positions[i], positions[i + 1], positions[i + 2]);
  }
  std::map<uint8_t, std::string> groups;
  for (size_t i = 0; i < geometry.indices.size(); i += 3) {
    const uint32_t* corners = &geometry.indices[i];
    fmt::format_to(std::back_inserter(groups[geometry.areas.empty() ? 0 : geometry.areas[i / 3]]),
                   "f {} {} {}\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
  for (const auto& [area, faces] : groups)
    fmt::format_to(out, "g {0}\nusemtl {0}\n{1}", GroupName(area, areas), faces);

  if (!geometry.obstacles.empty()) obj += "g obstacles\nusemtl obstacles\n";
  size_t next_vertex = positions.size() / 3 + 1;
  for (const Obstacle& obstacle : geometry.obstacles) next_vertex += AddPrism(obstacle, next_vertex, obj);
  return obj;
}

}  // namespace terrane
