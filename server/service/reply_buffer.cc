#include "server/service/reply_buffer.h"

#include <utility>

namespace terrane {
namespace {

// Small, since an edit's tiles wait behind it.
constexpr size_t kRoomBytes = size_t{1} << 20;

size_t SizeOf(const Reply& reply) {
  return sizeof(reply) + (reply.message ? reply.message->head.size() + reply.message->body.size() : 0);
}

}  // namespace

bool ReplyBuffer::HasRoom() {
  const std::lock_guard lock(mutex_);
  maker_waits_ = maker_waits_ || bytes_ >= kRoomBytes;
  return !maker_waits_;
}

void ReplyBuffer::Put(Reply reply) {
  const std::lock_guard lock(mutex_);
  if (reply.end && !reply.end->ok()) {
    replies_.clear();
    bytes_ = 0;
  }
  bytes_ += SizeOf(replies_.emplace_back(std::move(reply)));
}

void ReplyBuffer::Flush() {
  std::unique_lock lock(mutex_);
  Deliver(lock);
}

bool ReplyBuffer::Take(std::function<void(Reply)> receive) {
  std::unique_lock lock(mutex_);
  receive_ = std::move(receive);
  const size_t left = replies_.empty() ? 0 : bytes_ - SizeOf(replies_.front());
  const bool go_on = left <= kRoomBytes / 2 && std::exchange(maker_waits_, false);
  Deliver(lock);
  return go_on;
}

void ReplyBuffer::Deliver(std::unique_lock<std::mutex>& lock) {
  if (!receive_ || replies_.empty()) return;
  Reply reply = std::move(replies_.front());
  replies_.pop_front();
  bytes_ -= SizeOf(reply);
  // What a transport holds back is also in the way of an edit's tiles.
  run_bytes_ += SizeOf(reply);
  reply.more_is_ready = !replies_.empty() && run_bytes_ < kRoomBytes / 2;
  if (!reply.more_is_ready) run_bytes_ = 0;
  const auto receive = std::exchange(receive_, nullptr);
  lock.unlock();
  receive(std::move(reply));
}

}  // namespace terrane
