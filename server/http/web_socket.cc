#include <chrono>
#include <string>

#include "server/http/connection.h"

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>

namespace terrane {

namespace beast = boost::beast;

// Beast finds these two by name.
void beast_close_socket(Transport& transport) { transport.Close(); }

// The closing frames have said that nothing was cut short, so TLS need not say it again.
template <class Handler>
void async_teardown(beast::role_type role, Transport& transport, Handler&& handler) {
  beast::websocket::async_teardown(role, *transport.socket(), std::forward<Handler>(handler));
}

namespace {

using boost::system::error_code;

class SocketConnection final : public Connection, public WebSocket {
 public:
  SocketConnection(Connections& all, Transport transport, Seat seat)
      : Connection(all), stream_(std::move(transport)), seat_(std::move(seat)) {
    SetBusy(true);
  }

  void Accept(const beast::http::request<beast::http::empty_body>& request, const SocketOptions& options,
              std::function<void(std::shared_ptr<WebSocket>)> open) {
    // Pings find a client that has vanished, and keep proxies from closing a quiet socket.
    stream_.set_option(beast::websocket::stream_base::timeout{.handshake_timeout = std::chrono::seconds(10),
                                                              .idle_timeout = std::chrono::seconds(120),
                                                              .keep_alive_pings = true});
    stream_.set_option(beast::websocket::stream_base::decorator(
        [chosen = options.subprotocol](beast::websocket::response_type& response) {
          if (!chosen.empty()) response.set(beast::http::field::sec_websocket_protocol, chosen);
        }));
    stream_.read_message_max(options.max_message_bytes);
    stream_.auto_fragment(false);
    stream_.async_accept(request,
                         [this, self = shared_from_this(), open = std::move(open)](error_code error) {
                           if (error) return Abandon();
                           open(std::shared_ptr<WebSocket>(self, this));
                         });
  }

  void OnGone(std::function<void()> gone) override {
    Post([this, gone = std::move(gone)] { SetOnGone(gone); });
  }

  void Read(std::function<void(std::string, bool)> done) override {
    Post([this, done = std::move(done)] {
      if (gone() || closing_) return;
      stream_.async_read(incoming_, [this, self = shared_from_this(), done](error_code error, size_t) {
        if (error) return Abandon();
        done(beast::buffers_to_string(std::exchange(incoming_, {}).data()), stream_.got_text());
      });
    });
  }

  void Write(std::string message, bool text, std::function<void()> done) override {
    Post([this, message = std::make_shared<std::string>(std::move(message)), text, done = std::move(done)] {
      if (gone()) return done();
      stream_.text(text);
      stream_.async_write(boost::asio::buffer(*message),
                          [this, self = shared_from_this(), message, done](error_code error, size_t) {
                            if (error) Abandon();
                            done();
                          });
    });
  }

  void Run(std::function<void()> task) override { Post(std::move(task)); }

  void Close(int code, std::string_view reason) override {
    size_t size = std::min(reason.size(), beast::websocket::reason_string::max_size_n);
    while (size > 0 && size < reason.size() && (reason[size] & 0xC0) == 0x80) --size;
    beast::websocket::close_reason frame(static_cast<uint16_t>(code));
    frame.reason.assign(reason.data(), size);
    Post([this, frame] {
      SetOnGone(nullptr);
      if (gone()) return;
      closing_ = true;
      SetBusy(false);
      stream_.async_close(frame, [this, self = shared_from_this()](error_code) { Abandon(); });
    });
  }

 private:
  Transport& transport() override { return stream_.next_layer(); }

  beast::websocket::stream<Transport, /*deflateSupported=*/false> stream_;
  const Seat seat_;
  beast::flat_buffer incoming_;
  bool closing_ = false;
};

}  // namespace

void ServeWebSocket(Connections& all, Transport transport, Seat seat,
                    const beast::http::request<beast::http::empty_body>& request,
                    const SocketOptions& options, std::function<void(std::shared_ptr<WebSocket>)> open) {
  Connection::Make<SocketConnection>(all, std::move(transport), std::move(seat))
      ->Accept(request, options, std::move(open));
}

}  // namespace terrane
