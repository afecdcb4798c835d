// Numbers as spreadsheets spell them: 1,234.5 and 1.234,5 and 1 234,5 and 1'234.5.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace terrane::exports {

enum class DecimalMark { kPoint, kComma };
inline constexpr std::array<std::string_view, 2> kDecimalMarkNames = {"point", "comma"};

struct SpelledNumber {
  double value = 0;
  std::string plain;  // With a decimal point, and without marks for thousands.
};

// Nothing unless the text is a finite number, whose thousands are all in threes, with this decimal mark.
std::optional<SpelledNumber> ReadSpelledNumber(const std::string& text, DecimalMark mark);

}  // namespace terrane::exports
