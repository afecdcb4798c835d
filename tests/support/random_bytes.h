#pragma once

#include <cstddef>
#include <random>
#include <string>

namespace terrane {

// They do not compress, and one seed always gives the same.
inline std::string RandomBytes(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

}  // namespace terrane
