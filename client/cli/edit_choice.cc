#include "client/cli/edit_choice.h"

#include <limits>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "client/cli/places.h"
#include "client/cli/session.h"
#include "core/base/status_macros.h"

namespace terrane::cli {
namespace {

std::optional<absl::Duration> ParseLength(const std::string& text) {
  absl::Duration length;
  if (double count = 0; text.ends_with('d') && absl::SimpleAtod(text.substr(0, text.size() - 1), &count)) {
    length = count * absl::Hours(24);
  } else if (!absl::ParseDuration(text, &length)) {
    return std::nullopt;
  }
  if (length <= absl::ZeroDuration() || length == absl::InfiniteDuration()) return std::nullopt;
  return length;
}

absl::StatusOr<std::optional<int64_t>> ReadTime(const Arguments& arguments, const std::string& name) {
  if (!arguments.Has(name)) return std::nullopt;
  if (const std::optional<absl::Duration> ago = ParseLength(arguments.Text(name)))
    return absl::ToUnixMillis(absl::Now() - *ago);
  for (const char* format : {absl::RFC3339_full, "%Y-%m-%d"}) {
    if (absl::Time time; absl::ParseTime(format, arguments.Text(name), &time, nullptr))
      return absl::ToUnixMillis(time);
  }
  return arguments.Refuse(name,
                          "how long ago, such as 30m, 2h or 7d; or a time, such as 2024-05-17T09:30:00Z");
}

}  // namespace

std::vector<Option> FilterOptions() {
  return {{"--by", "NAME", "Those that this author added"},
          {"--tag", "TAG", "Those with this tag"},
          {"--area", "X0,Z0:X1,Z1", "Those that touch these metres"},
          {"--since", "TIME", "Those added since then: 2h or 7d ago, or 2024-05-17T09:30:00Z"},
          {"--until", "TIME", "Those added before then"}};
}

absl::StatusOr<client::EditFilter> ReadFilter(const Arguments& arguments) {
  client::EditFilter filter;
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--by", "--tag"}));
  // As from a shell variable that is not set.
  if (arguments.Has("--by") && arguments.Text("--by").empty())
    return arguments.Refuse("--by", "an author's name");
  if (arguments.Has("--tag") && arguments.Text("--tag").empty()) return arguments.Refuse("--tag", "a tag");
  if (arguments.Has("--by")) filter.author = arguments.Text("--by");
  if (arguments.Has("--tag")) filter.tag = arguments.Text("--tag");
  if (arguments.Has("--area")) {
    TERRANE_ASSIGN_OR_RETURN(const auto corners, ReadEnds(arguments, "--area"));
    filter.area = Box::Spanning(corners[0], corners[1]);
  }
  TERRANE_ASSIGN_OR_RETURN(filter.since_time, ReadTime(arguments, "--since"));
  TERRANE_ASSIGN_OR_RETURN(filter.until_time, ReadTime(arguments, "--until"));
  return filter;
}

absl::StatusOr<client::EditSelector> ReadSelector(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::EditFilter filter, ReadFilter(arguments));
  const bool is_wide = filter.area || filter.since_time || filter.until_time;
  if (arguments.Has("ID") == (is_wide || filter.author || filter.tag)) {
    return absl::InvalidArgumentError(
        "give either an edit's ID, or some of --tag, --by, --area, --since and --until");
  }
  if (arguments.Has("ID")) {
    TERRANE_ASSIGN_OR_RETURN(const int64_t id,
                             arguments.Integer("ID", 1, std::numeric_limits<int64_t>::max()));
    return static_cast<uint64_t>(id);
  }
  // Taken for a filter, as it is in `edit list`, it would act on everybody's edits.
  if (is_wide && arguments.Has("--author") && !filter.author && !filter.tag) {
    return absl::InvalidArgumentError(
        "--author names who makes this change, and chooses no edits. For one author's edits, use --by; for "
        "everybody's, give your own name in $TERRANE_AUTHOR");
  }
  if (!is_wide && !filter.author) return *filter.tag;
  return filter;
}

absl::StatusOr<double> ReadDuration(const Arguments& arguments, const std::string& name) {
  if (!arguments.Has(name)) return 0;
  for (const char* unit : {"", "s"}) {
    if (const std::optional<absl::Duration> length = ParseLength(arguments.Text(name) + unit))
      return absl::ToDoubleSeconds(*length);
  }
  return arguments.Refuse(name, "a length of time, such as 90s, 1h30m or 7d");
}

}  // namespace terrane::cli
