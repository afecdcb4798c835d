#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace terrane {

// The eight links of a lattice point: four straight, then four diagonal.
inline constexpr int kLinks = 8;
inline constexpr std::array<int, kLinks> kLinkX{1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr std::array<int, kLinks> kLinkZ{0, 1, 0, -1, 1, 1, -1, -1};
inline constexpr float kDiagonal = 1.41421356f;
constexpr float LinkLength(int link) { return link < 4 ? 1 : kDiagonal; }
constexpr int LinkOffset(int link, int width) { return kLinkZ[link] * width + kLinkX[link]; }

// Scales the slope of each link at random, or water on an even slope would run along the lattice.
constexpr float LinkWeight(uint64_t dice, int link) {
  return 0.4f + static_cast<float>(static_cast<int>(dice >> (8 * link) & 255)) * (1.0f / 255);
}

// A number that sorts as the height does and then by `index`, so that ties break the same way everywhere.
constexpr uint64_t HeightOrder(float height, uint32_t index) {
  const auto bits = std::bit_cast<uint32_t>(height + 0.0f);
  return uint64_t{(bits >> 31) != 0 ? ~bits : bits | 0x80000000} << 32 | index;
}

}  // namespace terrane
