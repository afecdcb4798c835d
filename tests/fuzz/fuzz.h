// What each fuzz target defines. driver.cc makes a program of it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace terrane::fuzz {

// Gives any bytes to a parser. It must not crash, leak, hang or break an Expect.
void Try(std::string_view input);

// Good inputs, for the fuzzer to start from.
std::vector<std::string> Seeds();

inline void Expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "expected that %s\n", what);
  std::abort();
}

// Takes the input's first byte as a choice among `count`. 0 if there is none.
inline int Choose(std::string_view& input, int count) {
  if (input.empty()) return 0;
  const int choice = static_cast<unsigned char>(input.front()) % count;
  input.remove_prefix(1);
  return choice;
}

// Stands between the pieces of an input that has several.
inline constexpr const char* kNext = "\n--\n";

inline std::string Joined(std::initializer_list<std::string_view> pieces) {
  std::string whole;
  for (const std::string_view piece : pieces) whole += piece;
  return whole;
}

// Takes the input up to the next `end`, or all of it.
inline std::string_view TakeUntil(std::string_view& input, std::string_view end) {
  const std::string_view taken = input.substr(0, input.find(end));
  input = taken.size() == input.size() ? "" : input.substr(taken.size() + end.size());
  return taken;
}

}  // namespace terrane::fuzz
