// What every command starts with: the server and world to use.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/private_server.h"
#include "client/cpp/client.h"
#include "support/command_line.h"

namespace terrane::cli {

// --server, its credentials, --world, --revision, --timeout and --json.
std::vector<Option> SessionOptions();

// The server of --server, which has answered.
struct Session {
  std::unique_ptr<PrivateServer> private_server;  // If the command had to start one.
  client::Client client;
  client::WorldDescription world;  // That of --world and --revision.

  // Pinned to the revision that `world` describes, so that what a command fetches fits together.
  client::ReadOptions Reading(bool bulk) const {
    return {.world = world.info.name, .revision = world.revision, .bulk = bulk};
  }
};

absl::StatusOr<Session> OpenSession(const Arguments& arguments);
// For commands that only read terrain: the same, but it starts a private server if --world is a recipe file,
// or if no server is named or running.
absl::StatusOr<Session> OpenOrStartSession(const Arguments& arguments);
// That of --server or $TERRANE_SERVER, or else the default.
std::string ServerAddress(const Arguments& arguments);
absl::StatusOr<client::Credentials> ReadCredentials(const Arguments& arguments);
// The server alone, which may have no world.
absl::StatusOr<client::Client> Connect(const Arguments& arguments);

// None if the option is not given.
absl::StatusOr<std::optional<client::Revision>> ReadRevision(const Arguments& arguments,
                                                             const std::string& name, int least);
// For a command that reads no revision of a world, and would otherwise ignore the option.
absl::Status CheckNoRevision(const Arguments& arguments);
// Refuses any of these options that is not UTF-8, which no message can carry.
absl::Status CheckText(const Arguments& arguments, const std::vector<std::string>& names);

}  // namespace terrane::cli
