#include "client/split/spelled_numbers.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace terrane::exports {

std::optional<SpelledNumber> ReadSpelledNumber(const std::string& text, DecimalMark mark) {
  const bool has_point = mark == DecimalMark::kPoint;
  std::string spelled = absl::StrReplaceAll(
      text, {{"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}, {"\u2212", "-"}});
  absl::StripAsciiWhitespace(&spelled);
  // Accountants put a negative number in brackets, or its sign after it.
  if (spelled.ends_with('-')) spelled = "-" + spelled.substr(0, spelled.size() - 1);
  if (spelled.starts_with('(') && spelled.ends_with(')'))
    spelled = "-" + spelled.substr(1, spelled.size() - 2);
  const size_t start = spelled.starts_with('-') || spelled.starts_with('+') ? 1 : 0;
  const size_t end = std::min(spelled.find_first_of(has_point ? ".eE" : ",eE"), spelled.size());
  const std::vector<std::string> groups =
      absl::StrSplit(spelled.substr(start, end - start), absl::ByAnyChar(has_point ? ", '" : ". '"));
  if (groups.size() > 1) {
    const auto is_three = [](const std::string& group) { return group.size() == 3; };
    if (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0' ||
        !std::all_of(groups.begin() + 1, groups.end(), is_three))
      return std::nullopt;
  }
  std::string rest = spelled.substr(end);
  if (rest.starts_with(',')) rest[0] = '.';
  SpelledNumber number{.plain = spelled.substr(0, start) + absl::StrJoin(groups, "") + rest};
  if (number.plain.find_first_not_of("0123456789+-.eE") != std::string::npos ||
      !absl::SimpleAtod(number.plain, &number.value) || !std::isfinite(number.value))
    return std::nullopt;
  return number;
}

}  // namespace terrane::exports
