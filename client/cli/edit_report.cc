#include "client/cli/edit_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace terrane::cli {
namespace {

constexpr size_t kMostShownEdits = 5;

std::string CountOfEdits(uint32_t count) { return fmt::format("{} edit{}", count, count == 1 ? "" : "s"); }

std::string DescribeShift(const client::EditReport::Moved& moved) {
  const auto part = [](float rise, std::string_view what, std::string_view more, std::string_view less) {
    return std::abs(rise) < 0.05f
               ? ""
               : fmt::format("the {} is {:.2f} m {}", what, std::abs(rise), rise > 0 ? more : less);
  };
  const std::string ground = part(moved.ground_rise, "ground", "higher", "lower");
  const std::string water = part(moved.depth_rise, "water", "deeper", "shallower");
  return fmt::format("at {:.0f},{:.0f} {}{}{}", moved.at.x, moved.at.z, ground,
                     ground.empty() || water.empty() ? "" : " and ", water);
}

}  // namespace

std::string DescribeReport(const client::EditReport& report) {
  std::string text;
  if (report.idle_count > 0)
    text +=
        fmt::format("warning: this recipe leaves {} with nothing to do\n", CountOfEdits(report.idle_count));
  for (size_t i = 0; i < std::min(report.idle.size(), kMostShownEdits); ++i)
    text += fmt::format("  edit {}: {}\n", report.idle[i].id, report.idle[i].reason);
  if (report.moved_count > 0)
    text += fmt::format("warning: this recipe moves the ground or the water under {}\n",
                        CountOfEdits(report.moved_count));
  for (size_t i = 0; i < std::min(report.moved.size(), kMostShownEdits); ++i)
    text += fmt::format("  edit {}: {}\n", report.moved[i].id, DescribeShift(report.moved[i]));
  if (!text.empty()) text += "A [[keep]] edit, made under the earlier recipe, holds an area as it was.\n";
  if (report.unexamined_count > 0)
    text += fmt::format("warning: there was no time to look under {}; --report-seconds gives more\n",
                        CountOfEdits(report.unexamined_count));
  return text;
}

Json ReportAsJson(const client::EditReport& report) {
  Json idle = Json::array();
  for (const auto& [id, reason] : report.idle)
    idle.push_back({{"id", std::to_string(id)}, {"reason", reason}});
  Json moved = Json::array();
  for (const auto& [id, at, ground_rise, depth_rise] : report.moved)
    moved.push_back({{"id", std::to_string(id)},
                     {"x", at.x},
                     {"z", at.z},
                     {"ground_rise", ground_rise},
                     {"depth_rise", depth_rise}});
  return {{"idle_count", report.idle_count},
          {"idle", std::move(idle)},
          {"moved_count", report.moved_count},
          {"moved", std::move(moved)},
          {"unexamined_count", report.unexamined_count}};
}

}  // namespace terrane::cli
