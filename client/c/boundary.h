// What the C library's functions share.
#pragma once

#include <exception>
#include <string>

#include "client/c/terrane.h"
#include "client/cpp/streamer.h"

namespace terrane::client {

inline thread_local std::string last_error;

// No exception may reach C.
template <class Work>
int32_t Succeeds(Work work) {
  try {
    const absl::Status status = work();
    if (status.ok()) return 1;
    last_error = std::string(status.message());
  } catch (const std::exception& error) {
    last_error = error.what();
  }
  return 0;
}

inline const char* OrEmpty(const char* text) { return text == nullptr ? "" : text; }

absl::StatusOr<StreamerOptions> ReadStreamerOptions(const terrane_options* given);

}  // namespace terrane::client
