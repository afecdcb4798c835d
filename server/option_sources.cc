#include "server/option_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/status_macros.h"
#include "core/formats/toml/toml.h"
#include "core/recipe/diagnostics.h"
#include "support/files.h"

namespace terrane {
namespace {

constexpr size_t kMaxConfigBytes = size_t{1} << 20;

bool IsSwitch(const Option& option) { return option.value.empty(); }

std::string KeyOf(const Option& option) { return KeyFor(option.name); }

// The options that a source gives. A switch that it turns off has no value.
struct Given {
  std::vector<std::string> values;
  std::string source;
};
using Source = std::map<std::string, Given>;

absl::StatusOr<Source> ReadEnvironment(const std::vector<Option>& options) {
  Source source;
  for (const Option& option : options) {
    const std::string name = VariableFor(option.name);
    const char* set = std::getenv(name.c_str());
    // A secret that was read from a file often ends in a newline.
    const std::string text(absl::StripAsciiWhitespace(set != nullptr ? set : ""));
    // Otherwise an empty variable is as good as none, but a secret that failed to load must not open the
    // server.
    if (set != nullptr && text.empty() &&
        (option.name == "--admin-token" || option.name.starts_with("--tls-")))
      return absl::InvalidArgumentError(fmt::format("${} is empty; give it a value, or unset it", name));
    if (text.empty()) continue;
    Given& given = source[option.name] = {{text}, "$" + name};
    if (option.repeated) {
      given.values = absl::StrSplit(text, ',', absl::SkipWhitespace());
      for (std::string& value : given.values) absl::StripAsciiWhitespace(&value);
    }
    bool on = true;
    if (IsSwitch(option) && !absl::SimpleAtob(text, &on))
      return absl::InvalidArgumentError(fmt::format("${} is {}; allowed: true or false", name, Quoted(text)));
    if (!on) given.values.clear();
  }
  return source;
}

absl::StatusOr<Given> ReadEntry(const Value& entry, const Option& option, const std::filesystem::path& file) {
  Given given = {.source = fmt::format("{}:{}: {}", file.string(), entry.place.line, entry.key)};
  const auto refuse = [&given](std::string_view allowed) {
    return absl::InvalidArgumentError(fmt::format("{} takes {}", given.source, allowed));
  };
  if (IsSwitch(option)) {
    if (entry.kind != Value::Kind::kFlag) return refuse("true or false");
    if (entry.integer != 0) given.values = {"true"};
    return given;
  }
  for (const Value& item : entry.is_list() && option.repeated ? entry.items : std::vector{entry}) {
    if (!item.is_text() && !item.is_number())
      return refuse(fmt::format("{}{}", option.value, option.repeated ? ", or a list of them" : ""));
    const bool is_path = (option.value == "FILE" || option.value == "DIR") && !item.text.empty();
    given.values.push_back(item.is_number() ? fmt::format("{}", item.number)
                           : is_path        ? (file.parent_path() / item.text).string()
                                            : item.text);
  }
  return given;
}

// A syntax error quotes its line, which may hold the admin token or a URL with a password.
absl::StatusOr<Value> ParseWithSecrets(const std::string& bytes, const std::string& file) {
  absl::StatusOr<Value> table = ParseToml(bytes, file);
  const std::string message(table.status().message());
  const size_t line = message.find(", in \"");
  const auto quotes = [&](const char* text) { return message.find(text, line) != std::string::npos; };
  if (quotes("token") || quotes("://") || quotes("password"))
    return absl::InvalidArgumentError(message.substr(0, line));
  return table;
}

absl::StatusOr<Source> ReadConfig(const std::string& file, std::vector<Option> options) {
  TERRANE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(file, kMaxConfigBytes));
  TERRANE_ASSIGN_OR_RETURN(const Value table, ParseWithSecrets(bytes, file));
  std::erase_if(options, [](const Option& option) { return option.name == "--config"; });
  std::vector<std::string> keys(options.size());
  std::ranges::transform(options, keys.begin(), KeyOf);
  Source source;
  for (const Value& entry : table.items) {
    const auto option = std::ranges::find(options, entry.key, KeyOf);
    if (option == options.end()) {
      const std::vector<std::string_view> known(keys.begin(), keys.end());
      return absl::InvalidArgumentError(fmt::format("{}:{}: {} is not a setting; {}", file, entry.place.line,
                                                    Quoted(entry.key), Suggest(entry.key, known)));
    }
    TERRANE_ASSIGN_OR_RETURN(source[option->name], ReadEntry(entry, *option, file));
  }
  return source;
}

}  // namespace

absl::StatusOr<Arguments> WithOtherSources(Arguments arguments, const std::vector<Option>& options) {
  TERRANE_ASSIGN_OR_RETURN(Source source, ReadEnvironment(options));
  if (arguments.Has("--config") || source.contains("--config")) {
    const std::string file =
        arguments.Has("--config") ? arguments.Text("--config") : source["--config"].values[0];
    TERRANE_ASSIGN_OR_RETURN(Source config, ReadConfig(file, options));
    source.merge(config);
  }
  for (const auto& [name, given] : source) {
    if (!given.values.empty() && (!arguments.Has(name) || arguments.IsPreset(name)))
      arguments.Set(name, given.values, given.source);
  }
  return arguments;
}

}  // namespace terrane
