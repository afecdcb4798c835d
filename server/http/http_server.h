// HTTP/1.1 and WebSocket on Boost.Asio, knowing nothing of what it serves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/access/addresses.h"
#include "server/access/tls.h"
#include "support/endpoint.h"

namespace terrane {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;  // HEAD arrives as GET.
  std::string path;    // Still percent-encoded, as is the query.
  std::string query;
  HttpHeaders headers;  // Names in lower case.
  std::string peer;
  std::optional<uint64_t> content_length;
  bool wants_socket = false;

  // Empty if there is none.
  std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

struct HttpResponse {
  int status = 200;
  std::string body;
  HttpHeaders headers = {{"Content-Type", "text/plain; charset=utf-8"}};
};

// A client at the end of a connection. Every function may be called on any thread. Callbacks run on the
// server's thread, so they must be quick.
class HttpPeer {
 public:
  virtual ~HttpPeer() = default;

  // Calls `gone` if the client leaves, or has left, before the end. Reads then never finish, and writes
  // finish at once. It replaces any earlier callback.
  virtual void OnGone(std::function<void()> gone) = 0;
};

// One read and one write may be under way.
class WebSocket : public HttpPeer {
 public:
  virtual void Read(std::function<void(std::string message, bool text)> done) = 0;
  virtual void Write(std::string message, bool text, std::function<void()> done) = 0;
  // The reason is cut to the whole characters that a close frame can hold.
  virtual void Close(int code, std::string_view reason) = 0;
  // Runs a task on the server's thread.
  virtual void Run(std::function<void()> task) = 0;
};

struct SocketOptions {
  size_t max_message_bytes = 0;
  std::string subprotocol;  // The one to agree to, if any.
};

// One request. It ends with Respond, EndBody or AcceptSocket.
class HttpExchange : public HttpPeer {
 public:
  virtual const HttpRequest& request() const = 0;
  // For whatever response is made. Call it before any other thread has the exchange.
  virtual void AddHeaders(HttpHeaders headers) = 0;

  // The next `size` bytes of the request's body, or fewer if they are the last.
  virtual void ReadBody(size_t size, std::function<void(std::string piece, bool last)> done) = 0;

  virtual void Respond(HttpResponse response) = 0;
  // Sends a body in pieces, each once the last is done. `response.body` is the first.
  virtual void StartBody(HttpResponse response, std::function<void()> done) = 0;
  virtual void WriteBody(std::string piece, std::function<void()> done) = 0;
  // Unless it is `whole`, the connection is cut so that the client can tell.
  virtual void EndBody(bool whole) = 0;

  // `open` is not called if the handshake fails.
  virtual void AcceptSocket(SocketOptions options, std::function<void(std::shared_ptr<WebSocket>)> open) = 0;
};

using HttpExchangePtr = std::shared_ptr<HttpExchange>;

// Called on the server's thread once a request's headers have come.
using HttpHandler = std::function<void(const HttpExchangePtr&)>;

struct HttpOptions {
  TlsKeys tls;
  int address_connections = 0;  // The most from one address that is not a proxy's. 0 for any number.
  std::vector<Network> proxies;
};

class HttpServer {
 public:
  // Serves on a thread of its own.
  static absl::StatusOr<std::unique_ptr<HttpServer>> Start(const Endpoint& endpoint, HttpHandler handler,
                                                           const HttpOptions& options = {});
  // Closes every connection, and waits until all exchanges and sockets have been let go.
  virtual ~HttpServer() = default;

  // With the port that was bound, if 0 was asked for.
  virtual Endpoint endpoint() const = 0;
  // Whether any exchange or socket is under way.
  virtual bool busy() const = 0;
};

}  // namespace terrane
