#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/formats/heightmap.h"

namespace terrane {

enum class Channel { kRed, kGreen, kBlue, kAlpha };
inline constexpr std::array<std::string_view, 4> kChannelNames = {"r", "g", "b", "a"};

// With a channel, reads only that one of a picture.
absl::StatusOr<Heightmap> DecodeHeightmap(std::string_view bytes, std::string_view file_name,
                                          const HeightmapOptions& options, std::optional<Channel> channel);

}  // namespace terrane
