#pragma once

#include <cstring>
#include <string>

#include "tests/support/worlds.h"

namespace terrane {

// The file "image.r32": value(column, row) for each pixel of a square.
template <class Value>
Files FloatImage(int side, Value value) {
  std::string bytes;
  ForEachPoint({0, 0, side, side}, [&](int64_t x, int64_t z) {
    const auto pixel = static_cast<float>(value(static_cast<double>(x), static_cast<double>(z)));
    bytes.append(reinterpret_cast<const char*>(&pixel), sizeof(pixel));
  });
  return {{"image.r32", bytes}};
}

inline double RisingEast(double x, double) { return x; }

// A world of 64-cell tiles whose ground is height(x, z) within 256 m of the origin, and then `rest`.
template <class Height>
Generator ShapedWorld(Height height, const std::string& rest, const std::string& top = "") {
  return Generator(
      "name = 'a'\n" + top +
          "\n[grid]\ncells = 64\n[[height]]\ntype = 'stamp'\nimage = 'image.r32'\nscale = 1\nfalloff = 0\n" +
          rest,
      FloatImage(513, [&](double x, double z) { return height(x - 256, z - 256); }));
}

}  // namespace terrane
