// The formats of compact tiles, which docs/packing.md gives. They lose nothing themselves, and are made to be
// small after compact_rounding.h and quick to read in a script.
//
// Reading takes untrusted bytes. It gives DataLoss for any that do not hold exactly the values expected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/tile/tile_data.h"

namespace terrane::compact {

// Rows of `width` values. None unless each is a multiple of 1/1024 within +-32,768, or the usual quiet NaN.
std::optional<std::string> WriteHeights(std::span<const float> heights, int width);
absl::Status ReadHeights(std::string_view member, int width, std::span<float> heights);

// Rows of `width` samples, each of `channels` bytes.
std::string WriteSamples(std::span<const uint8_t> samples, int width, int channels);
absl::Status ReadSamples(std::string_view member, int width, int channels, std::span<uint8_t> samples);

inline constexpr size_t kMaxInstances = 16384;

// REQUIRES: at most kMaxInstances, whose species and variants are below 2^24.
std::string WriteInstances(std::span<const Instance> instances);
// Appends them.
absl::Status ReadInstances(std::string_view member, std::vector<Instance>& instances);

}  // namespace terrane::compact
