#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "core/formats/toml/value.h"

namespace terrane {

// Collects what is wrong with a recipe, so that one run reports every fault.
class Diagnostics {
 public:
  struct Note {
    std::string file;
    int line = 0;
    std::string key;
    std::string message;

    std::string Text() const;
    friend bool operator==(const Note&, const Note&) = default;
  };

  // Each becomes the line "file:line: key: message".
  void Error(const Place& place, std::string_view key, std::string_view message);
  void Warn(const Place& place, std::string_view key, std::string_view message);

  bool ok() const { return errors_.empty(); }
  // InvalidArgument with the errors in the order of their lines.
  absl::Status status() const;
  std::vector<std::string> warnings() const;
  const std::vector<Note>& error_notes() const { return errors_; }
  const std::vector<Note>& warning_notes() const { return warnings_; }

 private:
  static void Add(const Place& place, std::string_view key, std::string_view message,
                  std::vector<Note>& notes);

  std::vector<Note> errors_;
  std::vector<Note> warnings_;
};

// For a word that is none of `known`: 'did you mean "x"? allowed: x, y, z', or only the list if none is near.
std::string Suggest(std::string_view word, std::span<const std::string_view> known);

// 'no KIND is named "NAME"; ' and a suggestion from the names of `known`.
template <class Range, class NameOf = std::identity>
std::string NoneNamed(std::string_view kind, std::string_view name, const Range& known, NameOf name_of = {}) {
  std::vector<std::string_view> names;
  names.reserve(known.size());
  for (const auto& one : known) names.emplace_back(std::invoke(name_of, one));
  return "no " + std::string(kind) + " is named " + Quoted(name) + "; " + Suggest(name, names);
}

}  // namespace terrane
