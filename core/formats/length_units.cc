#include "core/formats/length_units.h"

#include <utility>

namespace terrane {

std::optional<double> MetresPerUnit(int code) {
  constexpr std::pair<int, double> kUnits[] = {{1025, 0.001},
                                               {1033, 0.01},
                                               {9001, 1},
                                               {9002, 0.3048},
                                               {9003, kMetresPerSurveyFoot},
                                               {9005, 0.3047972654},
                                               {9014, 1.8288},
                                               {9030, 1852.0},
                                               {9031, 1.0000135965},
                                               {9033, 20.1168402336805},
                                               {9034, 0.201168402336805},
                                               {9035, 1609.34721869444},
                                               {9036, 1000.0},
                                               {9037, 0.9143917962},
                                               {9038, 20.1166195164},
                                               {9039, 0.201166195164},
                                               {9040, 0.914398414616029},
                                               {9041, 0.304799471538676},
                                               {9042, 20.1167651215526},
                                               {9043, 0.201167651215526},
                                               {9050, 0.9143992},
                                               {9051, 0.304799733333333},
                                               {9052, 20.1167824},
                                               {9053, 0.201167824},
                                               {9060, 0.914399204289812},
                                               {9061, 0.304799734763271},
                                               {9062, 20.1167824943759},
                                               {9063, 0.201167824943759},
                                               {9070, 0.304800833333333},
                                               {9080, 0.304799510248147},
                                               {9081, 0.30479841},
                                               {9082, 0.3047996},
                                               {9083, 0.3047995},
                                               {9084, 0.914398530744441},
                                               {9085, 0.91439523},
                                               {9086, 0.9143988},
                                               {9087, 0.9143985},
                                               {9093, 1609.344},
                                               {9094, 0.304799710181509},
                                               {9095, 0.3048007491},
                                               {9096, 0.9144},
                                               {9097, 20.1168},
                                               {9098, 0.201168},
                                               {9099, 0.914398},
                                               {9300, 0.304799333333333},
                                               {9301, 20.116756},
                                               {9302, 0.20116756}};
  for (const auto& [known, metres] : kUnits) {
    if (known == code) return metres;
  }
  return std::nullopt;
}

std::optional<double> MetresPerUnit(std::string_view name) {
  constexpr std::pair<std::string_view, double> kUnits[] = {{"m", 1},
                                                            {"metre", 1},
                                                            {"meter", 1},
                                                            {"dm", 0.1},
                                                            {"decimetre", 0.1},
                                                            {"decimeter", 0.1},
                                                            {"cm", 0.01},
                                                            {"centimetre", 0.01},
                                                            {"centimeter", 0.01},
                                                            {"mm", 0.001},
                                                            {"millimetre", 0.001},
                                                            {"millimeter", 0.001},
                                                            {"km", 1000},
                                                            {"kilometre", 1000},
                                                            {"kilometer", 1000},
                                                            {"ft", 0.3048},
                                                            {"foot", 0.3048},
                                                            {"feet", 0.3048},
                                                            {"international foot", 0.3048},
                                                            {"us survey foot", kMetresPerSurveyFoot},
                                                            {"us survey feet", kMetresPerSurveyFoot},
                                                            {"foot_us", kMetresPerSurveyFoot},
                                                            {"ftus", kMetresPerSurveyFoot},
                                                            {"us-ft", kMetresPerSurveyFoot},
                                                            {"sft", kMetresPerSurveyFoot},
                                                            {"in", 0.0254},
                                                            {"inch", 0.0254},
                                                            {"inches", 0.0254},
                                                            {"yd", 0.9144},
                                                            {"yard", 0.9144},
                                                            {"fathom", 1.8288}};
  for (const auto& [known, metres] : kUnits) {
    if (known == name || (name.ends_with('s') && known == name.substr(0, name.size() - 1))) return metres;
  }
  return std::nullopt;
}

}  // namespace terrane
