// Good heightmap files, for seeds.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/step/flat_bytes.h"

namespace terrane::fuzz {

// A slope of 16-bit samples, low byte first.
inline std::string Slope(int width, int height) {
  std::string bytes;
  for (int i = 0; i < width * height; ++i) {
    const int value = 37 * (i % width) + 91 * (i / width);
    bytes += {static_cast<char>(value), static_cast<char>(value >> 8)};
  }
  return bytes;
}

inline std::string AscGrid(int west) {
  return "ncols 3\nnrows 2\nxllcorner " + std::to_string(west) +
         "\nyllcorner 4e6\ncellsize 30\nNODATA_value -9999\n1 2.5 -9999\nnan inf 1e300\n";
}

// A 3 x 3 slope. `frame` is a matrix of 16 numbers, or else a scale of 3 and a tie point of 6. `keys` are
// the entries of the GeoTIFF key directory.
inline std::string GeoTiff(const std::vector<double>& frame, std::vector<uint16_t> keys) {
  constexpr uint16_t kText = 2;
  constexpr uint16_t kShort = 3;
  constexpr uint16_t kDouble = 12;
  std::string file = std::string("II*\0\0\0\0\0", 8) + Slope(3, 3);
  std::vector<std::array<uint32_t, 3>> tags;
  const auto add = [&](uint32_t tag, uint32_t type, const auto& values) {
    tags.push_back(
        {tag | type << 16, static_cast<uint32_t>(values.size()), static_cast<uint32_t>(file.size())});
    AppendFlat(std::span(values), file);
  };
  // Its width, height, bits, greyness, and where its samples are and how long.
  for (const auto& [tag, value] : {std::pair(256u, 3u), {257, 3}, {258, 16}, {262, 1}, {273, 8}, {279, 18}})
    tags.push_back({tag | kShort << 16, 1, value});
  if (frame.size() == 16) {
    add(34264, kDouble, frame);
  } else {
    add(33550, kDouble, std::vector(frame.begin(), frame.begin() + 3));
    add(33922, kDouble, std::vector(frame.begin() + 3, frame.end()));
  }
  keys.insert(keys.begin(), {1, 1, 0, static_cast<uint16_t>(keys.size() / 4)});
  add(34735, kShort, keys);
  add(34736, kDouble, std::vector{0.5});
  add(34737, kText, std::string("Texas North (ftUS) + height|") + '\0');
  add(42112, kText, std::string(R"(<Item role="scale">2</Item><Item role="unittype">yd</Item>)") + '\0');
  add(42113, kText, std::string("  +37") + '\0');
  const auto tags_at = static_cast<uint32_t>(file.size());
  std::memcpy(&file[4], &tags_at, sizeof(tags_at));
  file += {static_cast<char>(tags.size()), '\0'};
  AppendFlat(std::span(std::as_const(tags)), file);
  return file + std::string(4, '\0');
}

}  // namespace terrane::fuzz
