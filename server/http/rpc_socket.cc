#include <utility>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "server/http/calls.h"
#include "server/http/rpc_route.h"
#include "server/http/text.h"

namespace terrane {
namespace {

// One call. Its state belongs to the server's thread, and whatever it waits for keeps it alive.
class SocketCall final : public std::enable_shared_from_this<SocketCall> {
 public:
  SocketCall(Service& service, const Method& method, RequestContext context,
             std::shared_ptr<WebSocket> socket)
      : service_(service), method_(method), context_(std::move(context)), socket_(std::move(socket)) {}

  void Start() {
    absl::StatusOr<Client::Ticket> place = ExpectCall(service_, method_, context_, 0);
    if (!place.ok()) return End(place.status());
    place_ = *std::move(place);
    socket_->OnGone([weak = weak_from_this()] {
      const auto self = weak.lock();
      if (self != nullptr && self->replies_ != nullptr) self->replies_->Cancel();
    });
    Read();
  }

 private:
  void Read() { socket_->Read(std::bind_front(&SocketCall::OnMessage, shared_from_this())); }

  void OnMessage(std::string message, bool text) {
    if (replies_ == nullptr) {
      place_ = nullptr;
      replies_ = text ? ReplyWith({.end = NotBinary()}) : CallService(service_, method_, context_, message);
      Pull();
      Read();
    } else if (text && !message.empty()) {
      refusal_ = NotBinary();
      replies_->Cancel();
    } else if (text || requests_ended_ || !method_.many_requests) {
      if (!std::exchange(requests_ended_, true)) replies_->EndRequests();
      Read();  // To hear of the client's leaving.
    } else {
      replies_->Receive(std::move(message), [weak = weak_from_this()] {
        if (const auto self = weak.lock()) self->Read();
      });
    }
  }

  static absl::Status NotBinary() {
    return absl::InvalidArgumentError("a request must be a binary frame that holds one protobuf message");
  }

  void Pull() {
    replies_->Next([self = shared_from_this()](Reply reply) {
      const auto go_on = [self, end = reply.end] { end ? self->End(*end) : self->Pull(); };
      if (!reply.message) return self->socket_->Run(go_on);
      self->socket_->Write(Joined(*std::move(reply.message)), /*text=*/false, go_on);
    });
  }

  void End(absl::Status status) {
    if (!refusal_.ok()) status = refusal_;
    constexpr int kNormalClosure = 1000;
    constexpr int kFirstPrivateCode = 4000;
    const int code = status.ok() ? kNormalClosure : kFirstPrivateCode + status.raw_code();
    socket_->Write(
        JsonString(ErrorJson(status)), /*text=*/true,
        [socket = socket_, code, reason = std::string(status.message())] { socket->Close(code, reason); });
  }

  Service& service_;
  const Method& method_;
  const RequestContext context_;
  const std::shared_ptr<WebSocket> socket_;
  Client::Ticket place_;  // Until the first message has come.
  ReplyStreamPtr replies_;
  bool requests_ended_ = false;
  absl::Status refusal_;
};

}  // namespace

void ServeRpcSocket(Service& service, const Method& method, const HttpExchangePtr& exchange) {
  RequestContext context = ContextOf(exchange->request());
  SocketOptions options{.max_message_bytes = kMaxRequestBytes};
  // A page can set no other header of a socket, and a URL would end up in a proxy's log.
  for (const absl::string_view offered :
       absl::StrSplit(exchange->request().Header("sec-websocket-protocol"), absl::ByAnyChar(", "))) {
    if (offered == "terrane") options.subprotocol = "terrane";
    if (absl::string_view token = offered; absl::ConsumePrefix(&token, "bearer."))
      context.authorization = "Bearer " + PercentDecoded(std::string(token)).value_or("?");
  }
  exchange->AcceptSocket(options, [&service, &method, context](std::shared_ptr<WebSocket> socket) {
    std::make_shared<SocketCall>(service, method, context, std::move(socket))->Start();
  });
}

}  // namespace terrane
