// Cached tiles beside a gRPC server that does nothing but send one constant message. Both servers and the one
// client, which parses nothing, are in this process.
#include <fmt/core.h>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/sync_stream.h>

#include <stdexcept>

#include "server/rpc/rpc_server.h"
#include "terrane/v1/stream_service.pb.h"
#include "terrane/v1/tile_service.pb.h"
#include "tests/bench/bench.h"
#include "tests/support/memory_world_store.h"
#include "tests/support/worlds.h"

namespace terrane {
namespace {

grpc::ByteBuffer BufferOf(const std::string& bytes) {
  const grpc::Slice slice(bytes);
  return {&slice, 1};
}

class BareService final : public grpc::CallbackGenericService {
 public:
  grpc::ByteBuffer message;
  size_t count = 0;

 private:
  class Sender final : public grpc::ServerGenericBidiReactor {
   public:
    explicit Sender(const BareService& service) : message_(service.message), left_(service.count) {
      StartRead(&request_);
    }

   private:
    void OnReadDone(bool ok) override { OnWriteDone(ok); }
    void OnWriteDone(bool ok) override {
      if (!ok) return Finish(grpc::Status::CANCELLED);
      --left_ > 0 ? StartWrite(&message_) : StartWriteAndFinish(&message_, {}, grpc::Status::OK);
    }
    void OnDone() override { delete this; }

    grpc::ByteBuffer request_;
    grpc::ByteBuffer message_;
    size_t left_;
  };

  grpc::ServerGenericBidiReactor* CreateReactor(grpc::GenericCallbackServerContext* /*context*/) override {
    return new Sender(*this);
  }
};

struct Received {
  size_t tiles = 0;
  size_t bytes = 0;
};

Received Call(grpc::Channel& channel, const std::string& path, const grpc::ByteBuffer& request) {
  using namespace grpc::internal;
  constexpr size_t kSmallestTile =
      2000;  // A stream's other messages are its overhead, and count for nothing.
  grpc::ClientContext context;
  const std::unique_ptr<grpc::ClientReader<grpc::ByteBuffer>> reader(
      ClientReaderFactory<grpc::ByteBuffer>::Create(
          &channel, RpcMethod(path.c_str(), RpcMethod::SERVER_STREAMING), &context, request));
  Received received;
  for (grpc::ByteBuffer reply; reader->Read(&reply);) {
    if (reply.Length() >= kSmallestTile) received = {received.tiles + 1, received.bytes + reply.Length()};
  }
  if (const grpc::Status status = reader->Finish(); !status.ok())
    throw std::runtime_error(status.error_message());
  return received;
}

std::shared_ptr<grpc::Channel> Connect(int port) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(fmt::format("127.0.0.1:{}", port), grpc::InsecureChannelCredentials(),
                                   arguments);
}

}  // namespace

void ThroughputBench(const Bench& bench) {
  const MemoryWorldStore store({WorldFrom(BundledRecipe("continent"))});
  Service service(store, {});
  const auto server = RpcServer::Start(service, {"127.0.0.1", 0}).value();
  BareService bare_service;
  int bare_port = 0;
  const auto bare_server = grpc::ServerBuilder()
                               .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &bare_port)
                               .RegisterCallbackGenericService(&bare_service)
                               .BuildAndStart();
  const auto ours = Connect(server->endpoint().port);
  const auto bare = Connect(bare_port);

  const auto compare = [&](const std::string& name, const std::string& path, const auto& sent, int calls,
                           double target = 0.8) {
    const grpc::ByteBuffer request = BufferOf(sent.SerializeAsString());
    const Received each = Call(*ours, path, request);  // Also fills the cache.
    bare_service.message = BufferOf(std::string(each.bytes / each.tiles, 'x'));
    bare_service.count = each.tiles;
    const auto contender = [&](grpc::Channel& channel) {
      return [&] {
        return WallSeconds([&] {
          for (int i = 0; i < calls; ++i) Call(channel, path, request);
        });
      };
    };
    const std::vector<double> seconds = BestOf({contender(*ours), contender(*bare)}, 4, 10);
    const auto tiles = static_cast<double>(each.tiles * calls);
    bench.report({"throughput/" + name, "bare gRPC", seconds[1] / seconds[0], target,
                  fmt::format("{:.0f} tiles of {} KB a second, against {:.0f}", tiles / seconds[0],
                              each.bytes / each.tiles >> 10, tiles / seconds[1])});
  };

  for (const v1::Encoding encoding : {v1::ENCODING_PLAIN, v1::ENCODING_PACKED}) {
    const std::string name = encoding == v1::ENCODING_PLAIN ? "plain" : "packed";
    v1::GetTilesRequest batch;
    batch.set_encoding(encoding);
    ForEachPoint({-8, -8, 16, 16}, [&](int64_t x, int64_t z) {
      v1::TileQuery& query = *batch.add_tiles();
      query.set_kind(v1::TILE_KIND_HEIGHT);
      query.mutable_address()->set_x(x);
      query.mutable_address()->set_z(z);
    });
    compare("batch/" + name, "/terrane.v1.TileService/GetTiles", batch, 1);
    v1::GetHeightTileRequest single;
    single.set_encoding(encoding);
    compare("single/" + name, "/terrane.v1.TileService/GetHeightTile", single, 100);
    v1::StreamViewRequest view;
    view.add_viewers();
    view.mutable_settings()->set_encoding(encoding);
    view.mutable_settings()->set_view_distance(4000);
    view.mutable_settings()->set_detail_distance(1000);
    view.mutable_settings()->add_feeds()->mutable_query()->set_kind(v1::TILE_KIND_HEIGHT);
    compare("view/" + name, "/terrane.v1.StreamService/StreamView", view, 1,
            /*target=*/0.7);  // It also plans a quadtree.
  }
}

}  // namespace terrane
