#include "client/split/tree_list.h"

#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "support/files.h"
#include "support/tile_files/tile_formats.h"

namespace terrane::exports {
namespace {

using Fields = std::vector<std::string>;

// Rows of CSV, whose delimiter is that of a `sep=` line, or else the first in the header.
class CsvReader {
 public:
  explicit CsvReader(std::string_view text) : text_(text) {
    if (text.find('\n') == 5 && text.starts_with("sep=")) {
      delimiter_ = text[4];
      text_.remove_prefix(6);
      ++next_line_;
      return;
    }
    bool quoted = false;
    for (const char c : text) {
      quoted = quoted != (c == '"');
      if (quoted || (c != ',' && c != ';' && c != '\t')) continue;
      delimiter_ = c;
      return;
    }
  }

  // Passes over rows with nothing in them. Empty at the end.
  absl::StatusOr<Fields> Next() {
    while (!text_.empty()) {
      line_ = next_line_;
      TERRANE_ASSIGN_OR_RETURN(Fields fields, ReadRow());
      if (std::ranges::any_of(fields, [](const std::string& field) { return !field.empty(); })) return fields;
    }
    return Fields();
  }

  absl::Status Error(std::string_view cause) const {
    return absl::InvalidArgumentError(fmt::format("{}: {}", line_, cause));
  }
  char delimiter() const { return delimiter_; }

 private:
  absl::StatusOr<Fields> ReadRow() {
    Fields fields(1);
    bool quoted = false;
    while (!text_.empty()) {
      const char c = text_.front();
      text_.remove_prefix(1);
      if (c == '\n') ++next_line_;
      if (c == '"' && quoted && text_.starts_with('"')) {
        fields.back() += c;
        text_.remove_prefix(1);
      } else if (c == '"' && (quoted || absl::StripAsciiWhitespace(fields.back()).empty())) {
        quoted = !quoted;
      } else if (!quoted && c == '\n') {
        break;
      } else if (!quoted && c == delimiter_) {
        fields.emplace_back();
      } else {
        fields.back() += c;
      }
    }
    if (quoted) return Error("a quotation mark is never closed");
    for (std::string& field : fields) absl::StripAsciiWhitespace(&field);
    return fields;
  }

  std::string_view text_;
  char delimiter_ = ',';
  int line_ = 1;
  int next_line_ = 1;
};

// Where commas also part the fields, "1,250" is as likely to be over a thousand.
bool MayGroupThousands(std::string_view text, char delimiter) {
  const size_t comma = text.find(',');
  return delimiter == ',' && comma != std::string_view::npos && comma + 4 == text.size() &&
         !text.starts_with('0');
}

// With a decimal point or a decimal comma.
std::optional<double> Number(std::string text) {
  std::ranges::replace(text, ',', '.');
  double value = 0;
  return absl::SimpleAtod(text, &value) && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::string Line(Fields fields, char delimiter) {
  for (std::string& field : fields) {
    if (Number(field) && !MayGroupThousands(field, delimiter)) {
      std::ranges::replace(field, ',', '.');
    } else {
      field = CsvText(field);
    }
  }
  return absl::StrJoin(fields, ",") + "\n";
}

absl::StatusOr<size_t> FindColumn(const Fields& header, std::string_view name, const CsvReader& reader) {
  const auto is_named = [name](const std::string& field) { return absl::AsciiStrToLower(field) == name; };
  if (std::ranges::count_if(header, is_named) == 1)
    return std::ranges::find_if(header, is_named) - header.begin();
  return reader.Error(fmt::format("the first line must name one column `{}`, as in species,x,y,z", name));
}

// In metres.
absl::StatusOr<double> ReadCoordinate(const std::string& field, std::string_view name, const AxisCuts& axis,
                                      bool normalized, const CsvReader& reader) {
  const std::optional<double> value = Number(field);
  if (!value)
    return reader.Error(
        fmt::format("{} is \"{}\", which is not a plain number such as 1200.5", name, field.substr(0, 40)));
  if (MayGroupThousands(field, reader.delimiter())) {
    return reader.Error(
        fmt::format("{} is \"{}\", whose comma could mark decimals or thousands; save the list with decimal "
                    "points, or with semicolons",
                    name, field));
  }
  const double end = normalized ? 1 : axis.size;
  if (*value >= 0 && *value <= end) return normalized ? *value * axis.size : *value;
  return reader.Error(
      fmt::format("{} is {}, off the heightmap, which runs from 0 to {}; check --size and --normalized", name,
                  *value, end));
}

absl::StatusOr<std::vector<Point>> Cut(std::string_view bytes, bool normalized, const Cuts& cuts,
                                       Folder& folder) {
  if (bytes.starts_with("PK\x03\x04"))
    return absl::InvalidArgumentError("1: this is a workbook or an archive; save the list as CSV");
  TERRANE_ASSIGN_OR_RETURN(const std::string text, NormalizeText(bytes));
  CsvReader reader(text);
  TERRANE_ASSIGN_OR_RETURN(Fields header, reader.Next());
  while (header.size() > 1 && header.back().empty()) header.pop_back();
  TERRANE_ASSIGN_OR_RETURN(const size_t x, FindColumn(header, "x", reader));
  TERRANE_ASSIGN_OR_RETURN(const size_t z, FindColumn(header, "z", reader));
  const Point unit = normalized ? Point{cuts.x.tile_size(), cuts.z.tile_size()} : Point{1, 1};
  std::vector<std::string> files(cuts.count(), Line(header, reader.delimiter()));
  std::vector<Point> trees;
  while (true) {
    TERRANE_ASSIGN_OR_RETURN(Fields row, reader.Next());
    if (row.empty()) break;
    while (row.size() > header.size() && row.back().empty()) row.pop_back();
    if (row.size() > header.size()) {
      return reader.Error(fmt::format(
          "{} fields under {} headings{}", row.size(), header.size(),
          reader.delimiter() == ',' ? "; decimal commas need semicolons between the fields" : ""));
    }
    row.resize(header.size());
    Point& at = trees.emplace_back();
    TERRANE_ASSIGN_OR_RETURN(at.x, ReadCoordinate(row[x], "x", cuts.x, normalized, reader));
    TERRANE_ASSIGN_OR_RETURN(at.z, ReadCoordinate(row[z], "z", cuts.z, normalized, reader));
    const int tile = cuts.TileAt(at);
    row[x] = fmt::format("{:.10g}", std::max(0.0, at.x - cuts.Corner(tile).x) / unit.x);
    row[z] = fmt::format("{:.10g}", std::max(0.0, at.z - cuts.Corner(tile).z) / unit.z);
    files[tile] += Line(std::move(row), reader.delimiter());
  }
  for (int tile = 0; tile < cuts.count(); ++tile)
    folder.Write(cuts.Name(tile) + "_trees.csv").Append(files[tile]);
  return trees;
}

}  // namespace

absl::StatusOr<std::vector<Point>> CutTreeList(const std::string& path, bool normalized, const Cuts& cuts,
                                               Folder& folder) {
  TERRANE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, size_t{1024} << 20));
  absl::StatusOr<std::vector<Point>> trees = Cut(bytes, normalized, cuts, folder);
  if (trees.ok()) return trees;
  return absl::InvalidArgumentError(fmt::format("{}:{}", path, std::string(trees.status().message())));
}

}  // namespace terrane::exports
