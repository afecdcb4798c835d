// gRPC's side of one call. Only rpc_server.cc includes this, so gRPC's headers are compiled once.
#pragma once

#include <grpcpp/grpcpp.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "server/service/service.h"

namespace terrane {

class CallCount {
 public:
  void Add(int change) {
    const std::lock_guard lock(mutex_);
    count_ += change;
    if (count_ == 0) idle_.notify_all();
  }
  bool WaitForNone(std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    return idle_.wait_for(lock, limit, [this] { return count_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable idle_;
  int count_ = 0;
};

// The body is lent to gRPC, not copied.
inline grpc::ByteBuffer ToBuffer(ReplyMessage message) {
  using Owner = std::shared_ptr<const void>;
  std::array<grpc::Slice, 2> slices = {grpc::Slice(message.head)};
  if (message.body.empty()) return {slices.data(), 1};
  slices[1] = grpc::Slice(
      const_cast<char*>(message.body.data()), message.body.size(),
      [](void* owner) { delete static_cast<Owner*>(owner); }, new Owner(std::move(message.body_owner)));
  return {slices.data(), slices.size()};
}

// Pulls the next reply only once the last has been written, and deletes itself at the end.
template <class Reactor>
class RpcCall : public Reactor {
 protected:
  RpcCall(Service& service, const Method& method, CallCount& count,
          const grpc::CallbackServerContext& context)
      : service_(service), method_(method), count_(count), context_(context) {
    count_.Add(1);
  }

  ReplyStreamPtr Open(const grpc::ByteBuffer& request) {
    grpc::Slice bytes;
    if (!request.Valid() || !request.DumpToSingleSlice(&bytes).ok()) {
      return ReplyWith({.end = absl::InvalidArgumentError("the call has no request")});
    }
    // A browser can send what passes for gRPC over TLS, and always says where the page is from.
    if (!service_.gatekeeper().needs_tokens() && !Metadata("origin").empty())
      return ReplyWith({.end = absl::PermissionDeniedError("web pages may not use the gRPC port")});
    return service_.Call(method_, Context(), {reinterpret_cast<const char*>(bytes.begin()), bytes.size()});
  }

  RequestContext Context() const {
    return {.peer = context_.peer(),
            .authorization = Metadata("authorization"),
            .forwarded_for = Metadata("x-forwarded-for"),
            .deadline = context_.deadline()};
  }

  void Pull() {
    replies_->Next([this](Reply reply) { Send(std::move(reply)); });
  }

  virtual void BeforeFinish() {}

  ReplyStreamPtr replies_;

 private:
  // Values that came apart are joined, as HTTP has it.
  std::string Metadata(const char* name) const {
    std::string joined;
    for (auto [next, end] = context_.client_metadata().equal_range(name); next != end; ++next)
      joined.append(joined.empty() ? "" : ", ").append(next->second.data(), next->second.size());
    return joined;
  }

  void Send(Reply reply) {
    if (reply.message) buffer_ = ToBuffer(*std::move(reply.message));
    if (!reply.end) {
      // Never the first: gRPC would hold back the call's metadata with it, and then wait for that to be sent.
      grpc::WriteOptions options;
      if (std::exchange(has_written_, true) && reply.more_is_ready) options.set_buffer_hint();
      this->StartWrite(&buffer_, options);
      return;
    }
    BeforeFinish();
    code_ = reply.end->code();
    const grpc::Status status(static_cast<grpc::StatusCode>(code_), ShortMessage(*reply.end));
    if (reply.message) {
      this->StartWriteAndFinish(&buffer_, grpc::WriteOptions(), status);
    } else {
      this->Finish(status);
    }
  }

  void OnWriteDone(bool ok) override {
    if (!ok) replies_->Cancel();
    Pull();
  }

  void OnDone() override {
    service_.metrics().RecordCall(method_.path, code_, std::chrono::steady_clock::now() - start_);
    CallCount& count = count_;
    delete this;
    count.Add(-1);
  }

  Service& service_;
  const Method& method_;
  CallCount& count_;
  const grpc::CallbackServerContext& context_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  grpc::ByteBuffer buffer_;
  bool has_written_ = false;
  absl::StatusCode code_ = absl::StatusCode::kUnknown;
};

class OneRequestCall final : public RpcCall<grpc::ServerWriteReactor<grpc::ByteBuffer>> {
 public:
  OneRequestCall(Service& service, const Method& method, CallCount& count,
                 const grpc::CallbackServerContext& context, const grpc::ByteBuffer& request)
      : RpcCall(service, method, count, context) {
    replies_ = Open(request);
    Pull();
  }

 private:
  // Also when the deadline passes or the connection is lost.
  void OnCancel() override { replies_->Cancel(); }
};

// Reads the next request only once the method is ready for it.
class ManyRequestsCall final : public RpcCall<grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>> {
 public:
  ManyRequestsCall(Service& service, const Method& method, CallCount& count,
                   const grpc::CallbackServerContext& context)
      : RpcCall(service, method, count, context), context_(context) {
    absl::StatusOr<Client::Ticket> place = service.Expect(method, Context(), 0);
    if (!place.ok()) {
      Begin(ReplyWith({.end = place.status()}));
      return;
    }
    place_ = *std::move(place);
    StartRead(&request_);
  }

 private:
  // Outlives the call, since a method may say that it is ready at any time.
  struct Shared {
    std::mutex mutex;
    bool finished = false;
    bool cancelled = false;
  };

  void OnReadDone(bool ok) override {
    const auto read_on = [this, shared = shared_] {
      const std::lock_guard lock(shared->mutex);
      if (!shared->finished) StartRead(&request_);
    };
    grpc::Slice bytes;
    if (replies_ == nullptr) {
      place_ = nullptr;
      Begin(Open(ok ? request_ : grpc::ByteBuffer()));
      read_on();
    } else if (ok && request_.DumpToSingleSlice(&bytes).ok()) {
      replies_->Receive(std::string(bytes.begin(), bytes.end()), read_on);
    } else if (ok || context_.IsCancelled()) {
      replies_->Cancel();
    } else {
      replies_->EndRequests();
    }
  }

  void Begin(ReplyStreamPtr replies) {
    std::unique_lock lock(shared_->mutex);
    replies_ = std::move(replies);
    const bool cancelled = shared_->cancelled;
    lock.unlock();
    if (cancelled) replies_->Cancel();
    Pull();
  }

  void OnCancel() override {
    std::unique_lock lock(shared_->mutex);
    shared_->cancelled = true;
    const ReplyStreamPtr replies = replies_;
    lock.unlock();
    if (replies != nullptr) replies->Cancel();
  }

  void BeforeFinish() override {
    const std::lock_guard lock(shared_->mutex);
    shared_->finished = true;
  }

  const grpc::CallbackServerContext& context_;
  const std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  Client::Ticket place_;  // Until the first request has come.
  grpc::ByteBuffer request_;
};

}  // namespace terrane
