#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace terrane {

// A thread that pauses and then does the work, over and over. Stopping it cuts a pause short.
inline std::jthread Every(std::chrono::milliseconds pause, std::function<void()> work) {
  return std::jthread([pause, work = std::move(work)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    while (!sleep.wait_for(lock, stop, pause, [&stop] { return stop.stop_requested(); })) work();
  });
}

}  // namespace terrane
