// Blocking gRPC calls by method path, with no gRPC in the header. It is internal, and not installed.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cpp/credentials.h"

namespace google::protobuf {
class MessageLite;
}

namespace terrane::client {

// A call in which both sides send many messages. One thread may read while another writes.
class Conversation {
 public:
  virtual ~Conversation() = default;

  // These two give false once the call has ended. Write comes first.
  virtual bool Write(const google::protobuf::MessageLite& request) = 0;
  virtual bool Read(google::protobuf::MessageLite& response) = 0;
  virtual void EndRequests() = 0;
  // Write and EndRequests at once.
  virtual void WriteLast(const google::protobuf::MessageLite& request) = 0;
  // From any thread. It does not wait.
  virtual void Cancel() = 0;
  // REQUIRES: Read has given false, or the call is cancelled.
  virtual absl::Status Finish() = 0;
};

// Whether a proxy ended the call without the server's status. It is then Unavailable.
bool IsCutOff(const absl::Status& ended);
// Whether gRPC gave up a connection by mistake. Nothing was sent, and Stream and Call try once more by
// themselves.
bool IsFalseFailureToConnect(const absl::Status& ended);

// Thread-safe.
class Channel {
 public:
  using Message = google::protobuf::MessageLite;

  // `server` is HOST:PORT or tls://HOST:PORT. Connects on first use, and again whenever it has to. `timeout`
  // is for each whole call.
  static absl::StatusOr<std::shared_ptr<Channel>> Open(const std::string& server,
                                                       std::optional<std::chrono::milliseconds> timeout,
                                                       const Credentials& credentials = {});
  // What Open would refuse.
  static absl::Status Check(const std::string& server, const Credentials& credentials);
  virtual ~Channel() = default;

  // Reads each reply into `response` and calls `on_response`, whose error cancels the call and is returned.
  // `path` is such as "/terrane.v1.WorldService/GetWorld". `region` is from regions.h, or empty. It is never
  // sent twice.
  virtual absl::Status Stream(const std::string& path, const Message& request, Message& response,
                              const std::function<absl::Status()>& on_response,
                              const std::string& region = "") = 0;

  virtual std::unique_ptr<Conversation> Converse(const std::string& path, const std::string& region = "") = 0;

  absl::Status Call(const std::string& path, const Message& request, Message& response,
                    const std::string& region = "") {
    return Stream(path, request, response, absl::OkStatus, region);
  }

  virtual std::optional<std::chrono::milliseconds> timeout() const = 0;
  // Whether a Stream or Call has ever had a connection.
  virtual bool has_connected() const = 0;
  // How many a proxy last said that it has. 1 if none has said.
  virtual int replicas() const = 0;
};

}  // namespace terrane::client
