#include "core/recipe/section.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace terrane {
namespace {

constexpr size_t kMaxNameBytes = 64;

const Value& EmptyTable() {
  static const Value kEmpty;
  return kEmpty;
}

// False for NaN.
bool Within(double number, Limits limits) { return number >= limits.min && number <= limits.max; }
bool IsNumber(const Value& value, Limits limits) { return value.is_number() && Within(value.number, limits); }

template <class Accept>
bool IsListOf(const Value& value, Limits count, Accept accept) {
  return value.is_list() && Within(static_cast<double>(value.items.size()), count) &&
         std::ranges::all_of(value.items, accept);
}
bool IsNumbers(const Value& value, Limits count, Limits limits) {
  return IsListOf(value, count, [&](const Value& item) { return IsNumber(item, limits); });
}

std::string Span(Limits limits) {
  if (limits.min == limits.max) return fmt::format("{:.10g}", limits.min);
  return fmt::format("{:.10g} to {:.10g}", limits.min, limits.max);
}

std::vector<double> NumbersOf(const Value& value) {
  if (value.is_number()) return {value.number};
  std::vector<double> numbers;
  numbers.reserve(value.items.size());
  for (const Value& item : value.items) numbers.push_back(item.number);
  return numbers;
}

bool IsName(const Value& value) {
  const std::string& text = value.text;
  const auto unsafe = [](unsigned char c) { return c < 0x20 || c == 0x7F || c == '/' || c == '\\'; };
  return value.is_text() && text.size() <= kMaxNameBytes &&
         text.find_first_not_of(". ") != std::string::npos && std::ranges::none_of(text, unsafe);
}

bool IsColor(const Value& value) {
  return value.is_text() && value.text.size() == 7 && value.text[0] == '#' &&
         value.text.find_first_not_of("0123456789abcdefABCDEF", 1) == std::string::npos;
}

}  // namespace

double Written(float number) {
  const std::string text = fmt::format("{}", number);
  double result = number;
  std::from_chars(text.data(), text.data() + text.size(), result);
  return result;
}

Section::Section(const Value& table, std::string path, Diagnostics& diagnostics)
    : table_(&table), path_(std::move(path)), diagnostics_(&diagnostics) {}

Section Section::Describing(std::vector<Declaration>& declarations, Diagnostics& diagnostics) {
  Section section(EmptyTable(), "", diagnostics);
  section.declarations_ = &declarations;
  return section;
}

template <class Accept, class Allowed>
const Value* Section::Read(const Param& param, Accept accept, Allowed allowed) {
  known_.push_back(param.key);
  if (declarations_ != nullptr) {
    declarations_->push_back(
        {PathOf(param.key), std::string(param.doc), allowed(), std::string(param.otherwise)});
  }
  const Value* value = table_->Find(param.key);
  if (value == nullptr) {
    if (param.otherwise == kRequired) Error(param.key, "missing; it takes " + std::string(allowed()));
    return nullptr;
  }
  if (accept(*value)) return value;
  Refuse(param.key, allowed());
  return nullptr;
}

template <class T>
void Section::StateFallback(const Param& param, const T& fallback) {
  if (declarations_ != nullptr && param.otherwise.empty()) {
    declarations_->back().fallback = fmt::format("{}", fallback);
  }
}

void Section::StateForm(Form::Kind kind, Limits limits, Limits count,
                        std::span<const std::string_view> choices) {
  if (describing()) declarations_->back().form = {kind, limits, count, {choices.begin(), choices.end()}};
}

// 1 and 1.0 mix alike.
void Section::MixValue(const Value& value) {
  Mix(value.key, value.number, value.text, value.items.size());
  for (const Value& item : value.items) MixValue(item);
}

std::optional<double> Section::OptionalNumber(const Param& param, Limits limits) {
  const Value* value = Read(
      param, [&](const Value& found) { return IsNumber(found, limits); },
      [&] { return "a number from " + Span(limits); });
  StateForm(Form::Kind::kNumber, limits);
  if (value == nullptr) return std::nullopt;
  Mix(param.key, value->number);
  return value->number;
}

double Section::Number(const Param& param, double fallback, Limits limits) {
  const std::optional<double> number = OptionalNumber(param, limits);
  StateFallback(param,
                static_cast<float>(fallback));  // Many are floats, which a double would print at length.
  if (!number) Mix(param.key, fallback);
  return number.value_or(fallback);
}

int Section::Integer(const Param& param, int fallback, Limits limits) {
  const Value* value = Read(
      param,
      [&](const Value& found) { return IsNumber(found, limits) && found.number == std::floor(found.number); },
      [&] { return (limits.min == limits.max ? "only " : "a whole number from ") + Span(limits); });
  StateForm(Form::Kind::kInteger, limits);
  StateFallback(param, fallback);
  const int number = value != nullptr ? static_cast<int>(value->number) : fallback;
  Mix(param.key, number);
  return number;
}

bool Section::Flag(const Param& param, bool fallback) {
  const Value* value = Read(
      param, [](const Value& found) { return found.kind == Value::Kind::kFlag; },
      [] { return "true or false"; });
  StateForm(Form::Kind::kFlag);
  StateFallback(param, fallback);
  const bool flag = value != nullptr ? value->integer != 0 : fallback;
  Mix(param.key, flag);
  return flag;
}

std::string Section::Text(const Param& param) {
  const Value* value = Read(
      param, [](const Value& found) { return found.is_text() && !found.text.empty(); },
      [] { return "text"; });
  StateForm(Form::Kind::kText);
  if (value == nullptr) return "";
  MixValue(*value);
  return value->text;
}

std::string Section::Name(const Param& param) {
  const Value* value = Read(
      param, IsName, [] { return "a name of 1 to 64 bytes, without slashes, and not only dots and spaces"; });
  StateForm(Form::Kind::kText);
  if (value == nullptr) return "";
  MixValue(*value);
  return value->text;
}

std::optional<size_t> Section::OptionalChoice(const Param& param, std::span<const std::string_view> words) {
  const Value* value = Read(
      param, [](const Value& found) { return found.is_text(); },
      [&] { return fmt::format("one of {}", fmt::join(words, ", ")); });
  StateForm(Form::Kind::kChoice, {}, {}, words);
  if (value == nullptr) return std::nullopt;
  const auto chosen = std::ranges::find(words, value->text);
  if (chosen == words.end()) {
    Error(param.key, fmt::format("found {}; {}", value->Show(), Suggest(value->text, words)));
    return std::nullopt;
  }
  MixValue(*value);
  return chosen - words.begin();
}

std::vector<double> Section::Numbers(const Param& param, Limits count, Limits limits) {
  const Value* value = Read(
      param,
      [&](const Value& found) {
        return IsNumbers(found, count, limits) || (count.min <= 1 && IsNumber(found, limits));
      },
      [&] { return fmt::format("{} numbers from {}", Span(count), Span(limits)); });
  StateForm(Form::Kind::kNumbers, limits, count);
  if (value == nullptr) return {};
  MixValue(*value);
  return NumbersOf(*value);
}

std::vector<double> Section::Ends(const Param& param) {
  constexpr Limits kCount{2, 4};
  constexpr Limits kAny{-kInfinity, kInfinity};
  const Value* value = Read(
      param, [&](const Value& found) { return IsNumbers(found, kCount, kAny) && found.items.size() != 3; },
      [] { return std::string("2 or 4 numbers, from low to high"); });
  StateForm(Form::Kind::kNumbers, kAny, kCount);
  if (value == nullptr) return {};
  MixValue(*value);
  return NumbersOf(*value);
}

std::vector<std::vector<double>> Section::Rows(const Param& param, Limits count, Limits columns,
                                               Limits limits) {
  const auto is_row = [&](const Value& row) { return IsNumbers(row, columns, limits); };
  const auto allowed = [&] {
    return fmt::format("{} lists of {} numbers from {}", Span(count), Span(columns), Span(limits));
  };
  const Value* value = Read(
      param, [&](const Value& found) { return IsListOf(found, count, [](const Value&) { return true; }); },
      allowed);
  if (value == nullptr) return {};
  std::vector<std::vector<double>> rows;
  for (const Value& row : value->items) {
    if (!is_row(row)) {
      diagnostics_->Error(row.place, PathOf(param.key),
                          fmt::format("found {} in the list; allowed: {}", row.Show(), allowed()));
      return {};
    }
    rows.push_back(NumbersOf(row));
  }
  MixValue(*value);
  return rows;
}

std::vector<std::string> Section::Words(const Param& param) {
  const Value* value = Read(
      param,
      [](const Value& found) {
        return found.is_text() || IsListOf(found, {1, 256}, std::mem_fn(&Value::is_text));
      },
      [] { return "a name, or a list of up to 256"; });
  if (value == nullptr) return {};
  MixValue(*value);
  if (value->is_text()) return {value->text};
  std::vector<std::string> words;
  words.reserve(value->items.size());
  for (const Value& item : value->items) words.push_back(item.text);
  return words;
}

Point Section::Position(const Param& param) {
  const std::vector<double> pair = Numbers(param, {2, 2}, kCoordinates);
  StateFallback(param, "[0, 0]");
  return pair.empty() ? Point{} : Point{pair[0], pair[1]};
}

std::optional<Point> Section::Size(const Param& param, Point shape) {
  const std::vector<double> sides = Numbers(param, {1, 2}, kLengths);
  if (sides.empty()) return std::nullopt;
  return Point{sides[0], sides.size() == 2 ? sides[1] : sides[0] * shape.z / shape.x};
}

Color Section::ReadColor(const Param& param, Color fallback) {
  const Value* value = Read(param, IsColor, [] { return "a colour such as \"#6b8e4e\""; });
  StateForm(Form::Kind::kColor);
  StateFallback(param, fmt::format("#{:02x}{:02x}{:02x}", fallback.red, fallback.green, fallback.blue));
  if (value == nullptr) return fallback;
  uint32_t bits = 0;
  std::from_chars(value->text.data() + 1, value->text.data() + value->text.size(), bits, 16);
  Mix(param.key, bits);
  return {static_cast<uint8_t>(bits >> 16), static_cast<uint8_t>(bits >> 8), static_cast<uint8_t>(bits)};
}

Section Section::Table(const Param& param) {
  const Value* value = Read(param, std::mem_fn(&Value::is_table), [] { return "a table"; });
  Section child = Child(value != nullptr ? *value : EmptyTable(), param.key);
  child.declarations_ = declarations_;
  return child;
}

std::vector<Section> Section::Tables(const Param& param, size_t max_count) {
  const Value* value = Read(
      param,
      [&](const Value& found) {
        return found.is_table() ||
               IsListOf(found, {0, static_cast<double>(max_count)}, std::mem_fn(&Value::is_table));
      },
      [&] { return fmt::format("up to {} [[{}]] tables", max_count, PathOf(param.key)); });
  if (describing()) {
    Section example = Child(EmptyTable(), param.key);
    example.declarations_ = declarations_;
    return {example};
  }
  if (value == nullptr) return {};
  if (value->is_table()) return {Child(*value, param.key)};  // [height] written for [[height]].
  std::vector<Section> sections;
  sections.reserve(value->items.size());
  for (const Value& item : value->items) sections.push_back(Child(item, param.key));
  return sections;
}

const Value* Section::Raw(const Param& param, std::string_view allowed) {
  return Read(
      param, [](const Value&) { return true; }, [&] { return std::string(allowed); });
}

Section Section::Child(const Value& table, std::string_view key) const {
  return {table, PathOf(key), *diagnostics_};
}

const Place& Section::PlaceOf(std::string_view key) const {
  const Value* value = table_->Find(key);
  return (value != nullptr ? value : table_)->place;
}

std::string Section::PathOf(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() || key.empty() ? "" : ".", key);
}

void Section::Error(std::string_view key, std::string_view message) const {
  diagnostics_->Error(PlaceOf(key), PathOf(key), message);
}

void Section::Warn(std::string_view key, std::string_view message) const {
  diagnostics_->Warn(PlaceOf(key), PathOf(key), message);
}

void Section::Refuse(std::string_view key, std::string_view allowed) const {
  const Value* value = table_->Find(key);
  Error(key, fmt::format("found {}; allowed: {}", value != nullptr ? value->Show() : "nothing", allowed));
}

Key Section::Finish() const {
  for (const Value& item : table_->items) {
    if (std::ranges::find(known_, item.key) != known_.end()) continue;
    const std::string quoted = Quoted(item.key);
    diagnostics_->Error(item.place, PathOf(std::string_view(quoted).substr(1, quoted.size() - 2)),
                        "unknown key; " + Suggest(item.key, known_));
  }
  return Digest();
}

}  // namespace terrane
