// How the service answers any transport: as serialised protobuf messages, pulled one at a time, so that a
// slow reader slows the work and fills no queue.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace terrane {

// One message: `head` and then `body`. Serialised protobuf concatenates, so the large part of a tile is sent
// straight from the cache, behind a few bytes that belong to this reply.
struct ReplyMessage {
  std::string head;
  std::string_view body;
  std::shared_ptr<const void> body_owner;
};

// A message, the end of the call, or both.
struct Reply {
  std::optional<ReplyMessage> message;
  std::optional<absl::Status> end;
  // The next reply is waiting already, so a transport may hold this message back and send the two together.
  bool more_is_ready = false;
};

// Thread-safe. Never blocks.
class ReplyStream {
 public:
  virtual ~ReplyStream() = default;

  // Calls `receive` once, now or later and on any thread. It must not block.
  // REQUIRES: the last Next has been answered, and not with the end.
  virtual void Next(std::function<void(Reply)> receive) = 0;
  // Drops the work. Unless the call has ended, a waiting or later Next ends it as Cancelled.
  virtual void Cancel() = 0;

  // These two are for a method whose client sends many messages, and may come even after the call has ended.
  //
  // Takes the client's next message; the first went to Method::start. The transport reads no further until
  // `ready` is called, on any thread. It need never be called once the call is ending.
  virtual void Receive(std::string /*request*/, std::function<void()> ready) { ready(); }
  // No more will come. gRPC may say this just before Cancel when a client vanishes, so an upload must state
  // its own size.
  virtual void EndRequests() {}
};

using ReplyStreamPtr = std::shared_ptr<ReplyStream>;

// A call that is already answered.
ReplyStreamPtr ReplyWith(Reply reply);

// The stream, or one that ends at once with the error.
ReplyStreamPtr OrRefusal(absl::StatusOr<ReplyStreamPtr> stream);

// The status's message, cut to a length that any transport carries. It may quote a client's own long text.
std::string ShortMessage(const absl::Status& status);

}  // namespace terrane
