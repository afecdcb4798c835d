// A doubt is a warning that a heightmap may have been misread. It names the keys that settle it. A file in
// doubt is refused when it is taken in, but a stored world must still load, so decoders only report it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace terrane {

inline constexpr std::string_view kDoubtMark = "in doubt: ";

inline std::string Doubt(std::string_view cause) { return std::string(kDoubtMark).append(cause); }
inline bool IsDoubt(std::string_view warning) { return warning.find(kDoubtMark) != std::string_view::npos; }

// Whether one of the keys that decoders do not see settles it.
inline bool IsSettled(std::string_view doubt, const std::function<bool(std::string_view key)>& has_key) {
  const auto names = [&](std::string_view key) { return doubt.find(key) != std::string_view::npos; };
  return (names("`scale") && (has_key("scale") || has_key("height"))) ||
         (names("`size") && has_key("size")) || (names("`rotation") && has_key("rotation"));
}

}  // namespace terrane
