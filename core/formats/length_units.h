#pragma once

#include <optional>
#include <string_view>

namespace terrane {

inline constexpr double kMetresPerSurveyFoot = 1200.0 / 3937.0;

// The metres in a unit of length, by its EPSG code, or by its name in lower case.
std::optional<double> MetresPerUnit(int code);
std::optional<double> MetresPerUnit(std::string_view name);

}  // namespace terrane
