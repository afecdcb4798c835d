// What the commands that change a world have in common.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/cli/session.h"
#include "client/cpp/editor.h"
#include "support/json.h"

namespace terrane::cli {

// The most that a server takes of an image or an archive.
inline constexpr size_t kMaxUploadBytes = size_t{2048} << 20;

// --author, --expect and --request-id, after `others`.
std::vector<Option> ChangeOptions(std::vector<Option> others = {});
Option ExpectOption();

// Also reads --world, and --tag if `with_tag`. Refuses --revision, which is for reading.
absl::StatusOr<client::ChangeOptions> ReadChangeOptions(const Arguments& arguments, bool with_tag);

// Reads a recipe or a file of edits, and uploads the images that it names.
absl::StatusOr<client::Toml> SendToml(const client::Editor& editor, const std::string& path);

// Prints any warnings, and then "`summary` (revision N)", or with --json all that is known of the change.
absl::Status ReportChange(const Arguments& arguments, const client::Changed& changed,
                          std::string_view summary, const Json& more = Json::object());

}  // namespace terrane::cli
