#include "server/rpc/rpc_server.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/impl/codegen/server_callback_handlers.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/resource_quota.h>

#include <future>
#include <map>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "core/base/status_macros.h"
#include "server/log/log.h"
#include "server/rpc/calls.h"
#include "server/rpc/health_schema.pb.h"
#include "support/periodic.h"

namespace terrane {
namespace {

// Lets the last replies and a GOAWAY reach clients before their connections close.
constexpr auto kGoodbyeTime = std::chrono::milliseconds(500);
constexpr size_t kMaxTransportBytes = size_t{512} << 20;
// Messages that are ready go out together up to this size, which spares each its own write and wake-up.
constexpr int kWriteTogetherBytes = 1 << 20;

// One gRPC service, put together as generated code does it but from the table of methods. On the wire a unary
// reply is a stream of one message, so one handler serves both.
class Routes final : public grpc::Service {
 public:
  void Add(terrane::Service& service, const Method& method, CallCount& count) {
    using grpc::internal::RpcMethod;
    AddMethod(new grpc::internal::RpcServiceMethod(
        method.path.c_str(), method.many_requests ? RpcMethod::BIDI_STREAMING : RpcMethod::SERVER_STREAMING,
        nullptr));
    if (method.many_requests) {
      MarkMethodRawCallback(size_++,
                            new grpc::internal::CallbackBidiHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                                [&](grpc::CallbackServerContext* context) {
                                  return new ManyRequestsCall(service, method, count, *context);
                                }));
      return;
    }
    MarkMethodRawCallback(
        size_++, new grpc::internal::CallbackServerStreamingHandler<grpc::ByteBuffer, grpc::ByteBuffer>(
                     [&](grpc::CallbackServerContext* context, const grpc::ByteBuffer* request) {
                       return new OneRequestCall(service, method, count, *context, *request);
                     }));
  }

 private:
  int size_ = 0;
};

// After a second with nothing to do, each of gRPC 1.51's callback threads sleeps for 100 ms, and a call that
// comes then waits. A health check within the process twice a second keeps one of them listening.
std::jthread KeepAwake(std::shared_ptr<grpc::Channel> channel) {
  return Every(std::chrono::milliseconds(500), [channel = std::move(channel)] {
    grpc::GenericStub stub(channel);
    const grpc::ByteBuffer request = ToBuffer({});
    grpc::ClientContext context;
    grpc::ByteBuffer response;
    const auto answered = std::make_shared<std::promise<void>>();
    stub.UnaryCall(&context, "/grpc.health.v1.Health/Check", {}, &request, &response,
                   [answered](const grpc::Status&) { answered->set_value(); });
    answered->get_future().wait();
  });
}

std::shared_ptr<grpc::ServerCredentials> CredentialsOf(const TlsKeys& tls) {
  if (!tls.enabled()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(tls.client_authorities.empty()
                                                ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                                : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.client_authorities;
  options.pem_key_cert_pairs = {{tls.key, tls.certificates}};
  return grpc::SslServerCredentials(options);
}

// Mostly of handshakes that failed. Later versions log through Abseil, and have no such hook.
void TakeOverLog() {
#ifdef TERRANE_GRPC_HAS_LOG_HOOK
  gpr_set_log_function([](gpr_log_func_args* line) {
    static LogThrottle throttle;
    if (!throttle.Allows()) return;
    LogEvent(line->severity == GPR_LOG_SEVERITY_ERROR ? LogLevel::kWarning : LogLevel::kInfo, "gRPC",
             {{"says", line->message}});
  });
#endif
}

class GrpcServer final : public RpcServer {
 public:
  ~GrpcServer() override {
    if (server_ == nullptr) return;
    keep_awake_ = {};
    server_->Shutdown(std::chrono::system_clock::now() + kGoodbyeTime);
    server_->Wait();
  }

  absl::Status Listen(Service& service, const Endpoint& endpoint, const TlsKeys& tls) {
    TERRANE_ASSIGN_OR_RETURN(endpoint_, ResolveForListening(endpoint));
    // Never matched by grpc_shutdown, which waits 10 s for a poller if any write has ever filled a socket.
    grpc_init();
    TakeOverLog();
    // Debian's Abseil checks every lock that gRPC takes for cycles, under one lock of its own.
    absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
    grpc::EnableDefaultHealthCheckService(true);
    google::protobuf::LinkMessageReflection<grpc::health::v1::HealthCheckRequest>();
    grpc::reflection::InitProtoReflectionServerBuilderPlugin();
    grpc::ServerBuilder builder;
    builder.AddListeningPort(endpoint_.ToString(), CredentialsOf(tls), &endpoint_.port);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    // gRPC checks that limit only once it has gathered and inflated a whole message. So requests may not be
    // compressed, and when all that are being gathered pass the quota, gRPC ends calls until they do not.
    for (const auto algorithm : {GRPC_COMPRESS_DEFLATE, GRPC_COMPRESS_GZIP})
      builder.SetCompressionAlgorithmSupportStatus(algorithm, false);
    builder.SetResourceQuota(grpc::ResourceQuota("terrane").Resize(kMaxTransportBytes));
    builder.AddChannelArgument(GRPC_ARG_HTTP2_WRITE_BUFFER_SIZE, kWriteTogetherBytes);
    // By default a second server would share the port in silence, and take half of the calls.
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    // Find clients that have vanished, and let clients look for us as often as games do.
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 60'000);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5'000);
    for (const Method& method : service.methods()) {
      routes_[method.path.substr(1, method.path.rfind('/') - 1)].Add(service, method, calls_);
    }
    for (auto& [name, routes] : routes_) builder.RegisterService(&routes);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr) return absl::UnavailableError("cannot listen on " + endpoint.ToString());
    for (const auto& [name, routes] : routes_) server_->GetHealthCheckService()->SetServingStatus(name, true);
    keep_awake_ = KeepAwake(server_->InProcessChannel({}));
    return absl::OkStatus();
  }

  Endpoint endpoint() const override { return endpoint_; }

  bool Drain(std::chrono::milliseconds limit) override {
    server_->GetHealthCheckService()->SetServingStatus(false);
    return calls_.WaitForNone(limit);
  }

 private:
  Endpoint endpoint_;
  CallCount calls_;
  std::map<std::string, Routes> routes_;
  std::unique_ptr<grpc::Server> server_;
  std::jthread keep_awake_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<RpcServer>> RpcServer::Start(Service& service, const Endpoint& endpoint,
                                                            const TlsKeys& tls) {
  auto server = std::make_unique<GrpcServer>();
  TERRANE_RETURN_IF_ERROR(server->Listen(service, endpoint, tls));
  return server;
}

}  // namespace terrane
