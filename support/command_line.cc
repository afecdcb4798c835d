#include "support/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"

namespace terrane {
namespace {

void Declare(const Option& option, CLI::App& app) {
  const std::string names = option.alias.empty() ? option.name : option.alias + "," + option.name;
  if (option.value.empty()) {
    // Or else --force=false would count as --force.
    app.add_flag(names, option.help)->disable_flag_override();
    return;
  }
  const std::string preset = option.preset.empty() ? "" : fmt::format(" (default: {})", option.preset);
  CLI::Option* added = app.add_option(names, CLI::callback_t(), option.help + preset);
  // A positional argument's name says what its value is.
  added->type_name(added->nonpositional() ? option.value : "")->required(option.required);
  added->multi_option_policy(option.repeated ? CLI::MultiOptionPolicy::TakeAll
                                             : CLI::MultiOptionPolicy::TakeLast);
}

// A subcommand declares its parents' options again, so that they are in its help and may follow its name.
void Declare(const Command& command, std::vector<Option> options, CLI::App& app) {
  options.insert(options.begin(), command.options.begin(), command.options.end());
  for (const Option& option : options) Declare(option, app);
  app.footer(command.examples.empty() ? "" : "Examples:\n" + command.examples);
  app.require_subcommand(0, 1);
  for (const Command& subcommand : command.subcommands) {
    Declare(subcommand, options, *app.add_subcommand(subcommand.name, subcommand.summary));
  }
}

int Fail(std::string_view program, std::string_view message, int code) {
  fmt::print(stderr, "{}: {}\n", program, message);
  return code;
}

int Run(const Command& program, const CLI::App& root) {
  Arguments arguments;
  std::vector<Option> options;
  const Command* command = &program;
  const CLI::App* app = &root;
  while (true) {
    options.insert(options.end(), command->options.begin(), command->options.end());
    for (const Option& option : options) {
      const CLI::Option* given = app->get_option(option.name);
      if (given->count() > 0) {
        arguments.Set(option.name, given->results());
      } else if (!option.preset.empty() && !arguments.Has(option.name)) {
        arguments.Preset(option);
      }
    }
    if (command->subcommands.empty()) break;
    if (app->get_subcommands().empty()) {
      fmt::print(stderr, "{}", root.help());
      return 2;
    }
    app = app->get_subcommands().front();
    command = &*std::ranges::find(command->subcommands, app->get_name(), &Command::name);
  }
  const absl::Status status = command->run(arguments);
  return status.ok() ? 0 : Fail(program.name, std::string(status.message()), 1);
}

}  // namespace

Option Required(Option option) {
  option.required = true;
  return option;
}

Option Repeated(Option option) {
  option.repeated = true;
  return option;
}

std::string Arguments::Text(const std::string& name) const {
  const std::vector<std::string> all = All(name);
  return all.empty() ? "" : all.back();
}

std::vector<std::string> Arguments::All(const std::string& name) const {
  return Has(name) ? values_.at(name) : std::vector<std::string>();
}

absl::StatusOr<int64_t> Arguments::Integer(const std::string& name, int64_t low, int64_t high,
                                           int64_t absent) const {
  if (!Has(name)) return absent;
  int64_t value = 0;
  if (absl::SimpleAtoi(Text(name), &value) && value >= low && value <= high) return value;
  return Refuse(name, fmt::format("a whole number from {} to {}", low, high));
}

absl::StatusOr<double> Arguments::Number(const std::string& name, double low, double high) const {
  double value = 0;
  if (absl::SimpleAtod(Text(name), &value) && value >= low && value <= high) return value;
  return Refuse(name, fmt::format("a number from {} to {}", low, high));
}

absl::StatusOr<size_t> Arguments::Bytes(const std::string& name) const {
  const std::string text = absl::AsciiStrToLower(Text(name));
  const size_t split = std::min(text.find_first_not_of("0123456789. "), text.size());
  const std::string unit = text.substr(split);
  double bytes = 0;
  if (absl::SimpleAtod(text.substr(0, split), &bytes)) {
    for (const std::string prefix : {"", "k", "m", "g", "t"}) {
      const bool named = unit == prefix || unit == prefix + "b" || unit == prefix + "ib";
      if (named && bytes < 1e18) return static_cast<size_t>(bytes);
      bytes *= 1024;
    }
  }
  return Refuse(name, "a size such as 0, 512MB or 4GB");
}

absl::Status Arguments::Refuse(const std::string& name, std::string_view allowed) const {
  return absl::InvalidArgumentError(
      fmt::format("{} is \"{}\"; allowed: {}", Source(name), Text(name), allowed));
}

void Arguments::Set(const std::string& name, std::vector<std::string> values, std::string source) {
  values_[name] = std::move(values);
  sources_[name] = std::move(source);
  presets_.erase(name);
}

void Arguments::Preset(const Option& option) {
  Set(option.name, {option.preset});
  presets_.insert(option.name);
}

std::string Arguments::Source(const std::string& name) const {
  const auto found = sources_.find(name);
  return found == sources_.end() || found->second.empty() ? name : found->second;
}

std::string KeyFor(std::string_view flag) {
  return absl::StrReplaceAll(std::string(flag.substr(2)), {{"-", "_"}});
}

std::string VariableFor(const std::string& option) {
  return "TERRANE_" + absl::AsciiStrToUpper(KeyFor(option));
}

int RunProgram(const Command& program, int argc, const char* const* argv) {
  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", program.name + " " TERRANE_VERSION);
  Declare(program, {}, app);
  try {
    app.parse(argc, argv);
    return Run(program, app);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ExtrasError& error) {
    // What follows a misspelt option may be a token.
    const std::vector<std::string> extras = app.remaining(/*recurse=*/true);
    const auto option =
        std::ranges::find_if(extras, [](const std::string& word) { return word.starts_with("--"); });
    const std::string why =
        option == extras.end() ? error.what() : option->substr(0, option->find('=')) + " is not an option";
    return Fail(program.name, why + " (see --help)", 2);
  } catch (const CLI::ParseError& error) {
    return Fail(program.name, fmt::format("{} (see --help)", error.what()), 2);
  } catch (const std::exception& error) {
    return Fail(program.name, error.what(), 1);
  }
}

}  // namespace terrane
