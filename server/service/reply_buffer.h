#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

#include "server/service/reply.h"

namespace terrane {

// A few replies between the thread that makes them and a transport, so that neither waits for the other at
// every message. Thread-safe.
class ReplyBuffer {
 public:
  // For the maker. An error takes the place of all that is waiting. A reader that is waiting gets nothing
  // until Flush.
  bool HasRoom();
  void Put(Reply reply);
  void Flush();

  // As ReplyStream::Next. True if the maker has stopped for want of room, and should now go on.
  bool Take(std::function<void(Reply)> receive);

 private:
  void Deliver(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::deque<Reply> replies_;
  size_t bytes_ = 0;
  size_t run_bytes_ = 0;  // Delivered since the last reply that a transport could not hold back.
  bool maker_waits_ = false;
  std::function<void(Reply)> receive_;
};

}  // namespace terrane
