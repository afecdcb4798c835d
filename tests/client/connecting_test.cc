// How the library takes a connection that fails.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "client/cpp/client.h"
#include "client/cpp/streamer.h"
#include "server/rpc/rpc_server.h"
#include "tests/support/eventually.h"
#include "tests/support/memory_world_store.h"
#include "tests/support/testing.h"

namespace {

std::atomic<int> next_connect_error = 0;

}  // namespace

// Stands in front of the C library's, for the whole program.
extern "C" int connect(int socket, const sockaddr* address, socklen_t size) {
  int type = 0;
  socklen_t type_size = sizeof type;
  getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &type_size);
  const int error = type == SOCK_STREAM ? next_connect_error.exchange(0) : 0;
  if (error == 0) return static_cast<int>(syscall(SYS_connect, socket, address, size));
  errno = error;
  return -1;
}

namespace terrane::client {
namespace {

class ConnectingTest : public testing::Test {
 protected:
  MemoryWorldStore store_{{ValueOf(LoadWorld({"flat.toml", "name = 'flat'"}))}};
  Service service_{store_, {.threads = 1}};
  std::unique_ptr<RpcServer> server_ = ValueOf(RpcServer::Start(service_, {"127.0.0.1", 0}));
  const std::string address_ = server_->endpoint().ToString();
  Client client_ = ValueOf(Client::Connect(address_));
};

TEST_F(ConnectingTest, AnErrorThatTcpNeverHasDoesNotFailTheCall) {
  next_connect_error = ENOENT;
  EXPECT_THAT(client_.ListWorlds(), IsOk());
  EXPECT_EQ(next_connect_error, 0);
}

TEST_F(ConnectingTest, AnErrorThatTcpNeverHasDoesNotFailAStream) {
  next_connect_error = ENOENT;
  const auto streamer = ValueOf(Streamer::Start({.feeds = {{}}}, {.server = address_}));
  ASSERT_TRUE(Eventually([&] { return streamer->status().connected; }));
  EXPECT_EQ(streamer->status().failed_calls, 0);
  EXPECT_EQ(next_connect_error, 0);
}

TEST_F(ConnectingTest, ATrueErrorIsNamedAndTlsIsNotBlamed) {
  next_connect_error = ENETUNREACH;
  EXPECT_THAT(client_.ListWorlds(), FailsWith(absl::StatusCode::kUnavailable,
                                              "answers at " + address_ + ": Network is unreachable"));
}

}  // namespace
}  // namespace terrane::client
