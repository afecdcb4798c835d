#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace terrane {

// Part of a URL with each %XX as its byte. None if two hexadecimal digits do not follow a %.
std::optional<std::string> WithoutPercentEscapes(std::string_view text);

}  // namespace terrane
