#pragma once

#include <chrono>
#include <optional>

#include "client/cpp/channel.h"
#include "client/cpp/client.h"

namespace terrane::client {

// Decides whether a call that is safe to repeat is made again. Not thread-safe.
class Retries {
 public:
  explicit Retries(const Channel& channel, std::chrono::milliseconds patience = kUsualPatience);

  // Pauses and gives true if the call was Unavailable, a server has been reached before, and neither the
  // patience since the first failure nor the channel's timeout has run out.
  bool Again(const absl::Status& ended);
  // Part of the work has been done, so the patience starts afresh.
  void NoteProgress() { failing_since_.reset(); }
  // Makes the call until it ends for good.
  template <class Call>
  absl::Status Run(Call call) {
    absl::Status ended = call();
    while (Again(ended)) ended = call();
    return ended;
  }
  bool retried() const { return retried_; }

 private:
  using Clock = std::chrono::steady_clock;

  const Channel& channel_;
  const std::chrono::milliseconds patience_;
  const Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> failing_since_;
  bool retried_ = false;
};

}  // namespace terrane::client
