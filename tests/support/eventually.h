#pragma once

#include <chrono>
#include <thread>

namespace terrane {

// Whether `condition` comes to hold. The limit only turns a hang into a failure.
template <class Condition>
bool Eventually(Condition condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(60);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

}  // namespace terrane
