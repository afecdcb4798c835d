// Reading a parameter declares it. One call gives its parsing, its errors, its share of the content key and
// its entry in the reference:
//
//   const double wavelength = section.Number({"wavelength", "Metres between crests."}, 1000, {0.01, 1e8});
//
// A fault is noted and the default returned, so readers need no error handling and always get values within
// their limits. Read every parameter on every path: the reference comes from reading an empty table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/toml/value.h"
#include "core/recipe/diagnostics.h"
#include "core/step/key.h"
#include "core/tile/address.h"
#include "core/tile/world_info.h"

namespace terrane {

// Literals, or text that outlives the section.
struct Param {
  std::string_view key;
  std::string_view doc;
  // What happens without it, in words, where that is not one fixed value. kRequired makes absence an error.
  std::string_view otherwise = {};
};
inline constexpr std::string_view kRequired = "required";

// Both ends are allowed.
struct Limits {
  double min = 0;
  double max = 0;
};
inline constexpr Limits kShare{0, 1};
inline constexpr Limits kHeights{-16384, 16384};
inline constexpr Limits kLengths{0.01, 1e8};
inline constexpr Limits kLengthsOrZero{0, 1e8};
inline constexpr Limits kCoordinates{-5e12, 5e12};
inline constexpr Limits kAngles{-360, 360};

// What a value looks like, for editors that make a control for it.
struct Form {
  enum class Kind { kOther, kNumber, kInteger, kFlag, kText, kChoice, kNumbers, kColor };

  Kind kind = Kind::kOther;
  Limits limits;  // Of each number.
  Limits count;   // Of kNumbers.
  std::vector<std::string> choices;
};

// One line of the reference.
struct Declaration {
  std::string key;
  std::string doc;
  std::string allowed;
  std::string fallback;
  Form form;
};

// A number as a person would write it: 0.1f as 0.1, and not as 0.10000000149011612.
double Written(float number);
inline double Written(double number) { return number; }

// One table of a recipe. The table and the diagnostics must outlive it.
class Section {
 public:
  // `path` names the table in messages, such as "height.where".
  Section(const Value& table, std::string path, Diagnostics& diagnostics);
  // An empty table that lists in `declarations` whatever is read from it.
  static Section Describing(std::vector<Declaration>& declarations, Diagnostics& diagnostics);

  double Number(const Param& param, double fallback, Limits limits);
  float Float(const Param& param, double fallback, Limits limits) {
    return static_cast<float>(Number(param, fallback, limits));
  }
  // `value` comes as the default.
  template <std::floating_point T>
  void Override(const Param& param, T& value, Limits limits) {
    value = static_cast<T>(Number(param, Written(value), limits));
  }
  std::optional<double> OptionalNumber(const Param& param, Limits limits);
  int Integer(const Param& param, int fallback, Limits limits);
  bool Flag(const Param& param, bool fallback);
  // Empty if absent.
  std::string Text(const Param& param);
  // Text that is safe as a label anywhere: 1 to 64 bytes, without control characters or slashes.
  std::string Name(const Param& param);
  // The index of the chosen word.
  std::optional<size_t> OptionalChoice(const Param& param, std::span<const std::string_view> words);
  // `words` are in the order of the enumeration.
  template <class Enum>
  Enum Choice(const Param& param, Enum fallback, std::span<const std::string_view> words) {
    const auto index = static_cast<size_t>(fallback);
    const Param stated{param.key, param.doc, param.otherwise.empty() ? words[index] : param.otherwise};
    return static_cast<Enum>(OptionalChoice(stated, words).value_or(index));
  }
  // The chosen entry of a table whose entries have a `name`, or null.
  template <class Entry>
  const Entry* Pick(const Param& param, std::span<const Entry> entries) {
    std::vector<std::string_view> names;
    names.reserve(entries.size());
    for (const Entry& entry : entries) names.push_back(entry.name);
    const std::optional<size_t> index = OptionalChoice(param, names);
    return index ? &entries[*index] : nullptr;
  }
  // A list of `count` numbers, where one may also be written bare. Empty if absent.
  std::vector<double> Numbers(const Param& param, Limits count, Limits limits);
  // The two or four ends of a range, which may be infinite. Empty if absent.
  std::vector<double> Ends(const Param& param);
  // A list of `count` lists of `columns` numbers. Empty if absent.
  std::vector<std::vector<double>> Rows(const Param& param, Limits count, Limits columns, Limits limits);
  // A list of words, or one bare word. Empty if absent.
  std::vector<std::string> Words(const Param& param);
  // [x, z] in metres; the origin if absent.
  Point Position(const Param& param);
  // [x, z] in metres, or x alone, when z keeps the proportions of `shape`.
  std::optional<Point> Size(const Param& param, Point shape = {1, 1});
  // "#rrggbb".
  Color ReadColor(const Param& param, Color fallback);

  // A table, empty if absent, or a list of at most `max_count`. Mix their digests in if they count here.
  Section Table(const Param& param);
  std::vector<Section> Tables(const Param& param, size_t max_count);
  // Declares a parameter that the caller parses, and mixes in, for itself. Null if absent.
  const Value* Raw(const Param& param, std::string_view allowed);
  // Reads `table` as a table under this one's `key`.
  Section Child(const Value& table, std::string_view key) const;

  bool Has(std::string_view key) const { return table_->Find(key) != nullptr; }
  bool describing() const { return declarations_ != nullptr; }
  const Value& table() const { return *table_; }
  const std::string& path() const { return path_; }
  Diagnostics& diagnostics() const { return *diagnostics_; }

  // At the key's line, or at the table's if the key is absent or empty.
  void Error(std::string_view key, std::string_view message) const;
  void Warn(std::string_view key, std::string_view message) const;
  // The error "found <the key's value>; allowed: <allowed>".
  void Refuse(std::string_view key, std::string_view allowed) const;

  // Adds to the digest something else that the result depends on.
  template <class... Values>
  void Mix(const Values&... values) {
    (digest_.Add(values), ...);
  }
  // Of all that has been read or mixed so far. Take it before reading what only changes appearance.
  Key Digest() const { return digest_.Finish(); }
  // Reports the keys that nobody read, and returns Digest().
  Key Finish() const;

 private:
  // Words are made only for an error or the reference, as a recipe may have 100,000 tables.
  template <class Accept, class Allowed>
  const Value* Read(const Param& param, Accept accept, Allowed allowed);
  template <class T>
  void StateFallback(const Param& param, const T& fallback);
  void StateForm(Form::Kind kind, Limits limits = {}, Limits count = {},
                 std::span<const std::string_view> choices = {});
  void MixValue(const Value& value);
  const Place& PlaceOf(std::string_view key) const;
  std::string PathOf(std::string_view key) const;

  const Value* table_;
  std::string path_;
  Diagnostics* diagnostics_;
  std::vector<Declaration>* declarations_ = nullptr;
  std::vector<std::string_view> known_;
  KeyBuilder digest_;
};

}  // namespace terrane
