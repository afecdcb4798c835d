// The options that some kinds of tile take, for `get`, `bake` and URLs.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cpp/client.h"
#include "support/command_line.h"

namespace terrane {

std::vector<Option> TileOptions();
// --agent. Its help says what it is for, if `uses` is not empty.
Option AgentOption(const std::string& uses = "");

absl::StatusOr<client::TileQuery> ReadQuery(const Arguments& arguments, const WorldInfo& world,
                                            client::TileKind kind, const TileAddress& address);

// Of --kinds, each once.
absl::StatusOr<std::vector<client::TileKind>> ReadKinds(const Arguments& arguments);

// Of --season.
absl::StatusOr<Season> ReadSeason(const Arguments& arguments);

}  // namespace terrane
