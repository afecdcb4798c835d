#include "client/cli/session.h"

#include <fmt/core.h>

#include <cstdlib>
#include <limits>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "client/cli/own_store.h"
#include "client/cpp/channel.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "support/files.h"

namespace terrane::cli {
namespace {

absl::StatusOr<std::optional<std::chrono::milliseconds>> ReadTimeout(const Arguments& arguments) {
  if (!arguments.Has("--timeout")) return std::nullopt;
  TERRANE_ASSIGN_OR_RETURN(const double seconds, arguments.Number("--timeout", 0.001, 1e6));
  return std::chrono::milliseconds(static_cast<int64_t>(seconds * 1000));
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool NamesServer(const Arguments& arguments) {
  return arguments.Has("--server") || !Variable("TERRANE_SERVER").empty();
}

bool IsRecipeFile(const std::string& world) { return absl::EndsWithIgnoreCase(world, ".toml"); }

std::string DefaultAddress() {
  const std::string moved = Variable("TERRANE_DEFAULT_SERVER");
  return moved.empty() ? client::kDefaultServer : moved;
}

std::string OptionOrVariable(const Arguments& arguments, const std::string& name) {
  return arguments.Has(name) ? arguments.Text(name) : Variable(VariableFor(name).c_str());
}

absl::StatusOr<std::string> ReadPem(const Arguments& arguments, const std::string& name) {
  const std::string path = OptionOrVariable(arguments, name);
  return path.empty() ? "" : ReadFile(path, kMaxPemBytes);
}

absl::StatusOr<client::Client> ConnectTo(const std::string& address, const Arguments& arguments,
                                         const client::Credentials& credentials) {
  TERRANE_ASSIGN_OR_RETURN(const auto timeout, ReadTimeout(arguments));
  if (client::Channel::Check(address, {}).ok())
    return client::Client::Connect(address, {timeout, credentials});
  return absl::InvalidArgumentError(fmt::format(
      "--server is \"{}\"; allowed: HOST:PORT, such as 127.0.0.1:7420, or tls://HOST:PORT", address));
}

absl::StatusOr<Session> OpenWorld(const client::Client& client, const std::string& name,
                                  const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const auto revision, ReadRevision(arguments, "--revision", 1));
  TERRANE_ASSIGN_OR_RETURN(client::WorldDescription world, client.GetWorld(name, revision));
  return Session{.client = client, .world = std::move(world)};
}

// With no recipe, it serves the bundled worlds and those of the store.
absl::StatusOr<Session> StartSession(const std::string& recipe, const StoreNote& store,
                                     const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(std::unique_ptr<PrivateServer> server, PrivateServer::Start(recipe, store.data));
  TERRANE_ASSIGN_OR_RETURN(const client::Client client,
                           ConnectTo(server->address(), arguments, {.token = server->token()}));
  const std::string name = recipe.empty() ? arguments.Text("--world") : "";
  TERRANE_ASSIGN_OR_RETURN(Session session,
                           OpenWorld(client, name.empty() ? store.default_world : name, arguments));
  session.private_server = std::move(server);
  return session;
}

}  // namespace

std::vector<Option> SessionOptions() {
  return {
      {"--server", "HOST:PORT",
       fmt::format("The server's gRPC address, after tls:// for TLS (default: $TERRANE_SERVER or {})",
                   client::kDefaultServer)},
      {"--token", "TOKEN",
       "For a server that wants one (default: $TERRANE_TOKEN, which other users cannot see)"},
      {"--tls-ca", "FILE",
       "Who may vouch for the server, in PEM (default: $TERRANE_TLS_CA or the system's list)"},
      {"--tls-client-cert", "FILE", "For a server that wants one (default: $TERRANE_TLS_CLIENT_CERT)"},
      {"--tls-client-key", "FILE", "Its key (default: $TERRANE_TLS_CLIENT_KEY)"},
      {"--tls-ends-elsewhere", "",
       "Send the token beyond loopback without TLS, since a tunnel encrypts its way (default: "
       "$TERRANE_TLS_ENDS_ELSEWHERE)"},
      {"--world", "NAME",
       "The world to use (default: the server's first). Commands that only read terrain also take FILE.toml"},
      {"--revision", "N", "Read the world as it was at this revision (default: the newest)"},
      {"--timeout", "SECONDS", "Give up on a call that takes longer"},
      {"--json", "", "Report in JSON"},
  };
}

absl::Status CheckText(const Arguments& arguments, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!std::ranges::all_of(arguments.All(name), IsUtf8)) return arguments.Refuse(name, "text in UTF-8");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<client::Revision>> ReadRevision(const Arguments& arguments,
                                                             const std::string& name, int least) {
  if (!arguments.Has(name)) return std::nullopt;
  TERRANE_ASSIGN_OR_RETURN(const uint64_t number,
                           arguments.Integer(name, least, std::numeric_limits<int64_t>::max()));
  return client::Revision{number};
}

absl::Status CheckNoRevision(const Arguments& arguments) {
  if (!arguments.Has("--revision")) return absl::OkStatus();
  return absl::InvalidArgumentError("this command takes no --revision");
}

std::string ServerAddress(const Arguments& arguments) {
  if (arguments.Has("--server")) return arguments.Text("--server");
  return NamesServer(arguments) ? Variable("TERRANE_SERVER") : DefaultAddress();
}

absl::StatusOr<client::Credentials> ReadCredentials(const Arguments& arguments) {
  client::Credentials credentials = {.token = OptionOrVariable(arguments, "--token")};
  TERRANE_ASSIGN_OR_RETURN(credentials.ca_pem, ReadPem(arguments, "--tls-ca"));
  TERRANE_ASSIGN_OR_RETURN(credentials.certificate_pem, ReadPem(arguments, "--tls-client-cert"));
  TERRANE_ASSIGN_OR_RETURN(credentials.key_pem, ReadPem(arguments, "--tls-client-key"));
  const std::string elsewhere = Variable("TERRANE_TLS_ENDS_ELSEWHERE");
  if (!elsewhere.empty() && !absl::SimpleAtob(elsewhere, &credentials.tls_ends_elsewhere))
    return absl::InvalidArgumentError("$TERRANE_TLS_ENDS_ELSEWHERE takes true or false");
  credentials.tls_ends_elsewhere |= arguments.Has("--tls-ends-elsewhere");
  return credentials;
}

absl::StatusOr<client::Client> Connect(const Arguments& arguments) {
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--world", "NAME"}));
  TERRANE_ASSIGN_OR_RETURN(const client::Credentials credentials, ReadCredentials(arguments));
  TERRANE_ASSIGN_OR_RETURN(client::Client client,
                           ConnectTo(ServerAddress(arguments), arguments, credentials));
  const absl::Status reached = client.ListWorlds(/*at_most=*/1).status();
  if (reached.ok() && ServerAddress(arguments) == DefaultAddress()) NoteServer(DefaultAddress());
  if (absl::IsUnauthenticated(reached)) {
    return absl::UnauthenticatedError(
        fmt::format("{}; give one in $TERRANE_TOKEN or with --token", std::string(reached.message())));
  }
  // A server's world may have such a name.
  if (const std::string world = arguments.Text("--world");
      IsRecipeFile(world) &&
      (absl::IsUnavailable(reached) || absl::IsNotFound(client.GetWorld(world).status()))) {
    return absl::InvalidArgumentError(
        fmt::format("--world {} is a file, but with --server, or in a command that needs a running server, "
                    "it takes a world's name; "
                    "send the recipe to the server with `terrane world put`",
                    world));
  }
  if (!absl::IsUnavailable(reached)) return client;
  if (ServerAddress(arguments).starts_with("tls://") || !credentials.ca_pem.empty()) {
    return absl::UnavailableError(
        fmt::format("{}; check that it speaks TLS, --tls-ca, and any client certificate that it asks for",
                    std::string(reached.message())));
  }
  return absl::UnavailableError(fmt::format("{}; start one with scripts/run, or name another with --server",
                                            std::string(reached.message())));
}

absl::StatusOr<Session> OpenSession(const Arguments& arguments) {
  TERRANE_ASSIGN_OR_RETURN(const client::Client client, Connect(arguments));
  return OpenWorld(client, arguments.Text("--world"), arguments);
}

absl::StatusOr<Session> OpenOrStartSession(const Arguments& arguments) {
  const std::string world = arguments.Text("--world");
  if (IsRecipeFile(world) && !arguments.Has("--server")) {
    fmt::print(stderr, "Starting a private server for {}\n", world);
    return StartSession(world, {}, arguments);
  }
  const absl::StatusOr<client::Client> client = Connect(arguments);
  if (client.ok()) return OpenWorld(*client, world, arguments);
  if (NamesServer(arguments) || !absl::IsUnavailable(client.status())) return client.status();
  TERRANE_ASSIGN_OR_RETURN(const StoreNote store, FindOwnStore(ServerAddress(arguments)));
  fmt::print(stderr, "No server answers at {}; starting a private server for {}\n", ServerAddress(arguments),
             store.data.empty() ? "the bundled worlds" : "a copy of the worlds in " + store.data.string());
  return StartSession("", store, arguments);
}

}  // namespace terrane::cli
