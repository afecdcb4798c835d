#include "client/cli/output.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "core/base/status_macros.h"
#include "support/files.h"
#include "support/json.h"

namespace terrane::cli {
namespace {

std::string Printable(const std::string& text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, letter);
  }
  return shown;
}

// Counting characters, and not their bytes.
size_t Width(const std::string& text) {
  return std::ranges::count_if(text, [](char letter) { return (letter & 0xC0) != 0x80; });
}

}  // namespace

Option OutputOption(std::string help) {
  return {.name = "--output",
          .value = "FILE",
          .help = std::move(help) + ", or - for standard output",
          .alias = "-o",
          .required = true};
}

absl::Status WriteOutput(const Arguments& arguments, std::string_view bytes, std::string_view summary,
                         std::string_view json_members) {
  const std::string path = arguments.Text("--output");
  if (path == "-" || path == "/dev/stdout") return WriteStandardOutput(bytes);
  TERRANE_RETURN_IF_ERROR(WriteFile(path, bytes));
  return WriteStandardOutput(
      arguments.Has("--json")
          ? fmt::format("{{\"file\": {}, \"bytes\": {}, {}}}\n", JsonString(path), bytes.size(), json_members)
          : fmt::format("{}: {}\n", path, summary));
}

std::string AsColumns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(Printable(row[i])));
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string cell = Printable(row[i]);
      text.append(cell).append(widths[i] + 2 - Width(cell), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string JsonArray(const std::vector<std::string>& objects) {
  return objects.empty() ? "[]\n" : fmt::format("[\n  {}\n]\n", fmt::join(objects, ",\n  "));
}

std::string TimeText(int64_t milliseconds) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(milliseconds / 1000)));
}

}  // namespace terrane::cli
