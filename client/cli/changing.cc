#include "client/cli/changing.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <map>

#include "client/cli/output.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "core/formats/toml/image_paths.h"
#include "core/formats/toml/toml.h"
#include "support/files.h"
#include "support/intake/intake.h"
#include "support/json.h"
#include "support/named_file.h"

namespace terrane::cli {
namespace {

std::string DefaultAuthor() {
  for (const char* variable : {"TERRANE_AUTHOR", "USER"}) {
    if (const char* name = std::getenv(variable); name != nullptr && *name != 0) return name;
  }
  return "";
}

}  // namespace

Option ExpectOption() {
  return {"--expect", "REVISION", "Do nothing unless this is the world's newest revision"};
}

std::vector<Option> ChangeOptions(std::vector<Option> others) {
  others.push_back({"--author", "NAME", "Whose undo history this joins (default: $TERRANE_AUTHOR or $USER)"});
  others.push_back(ExpectOption());
  others.push_back({"--request-id", "ID", "Makes it safe to run again: the same id applies only once"});
  return others;
}

absl::StatusOr<client::ChangeOptions> ReadChangeOptions(const Arguments& arguments, bool with_tag) {
  if (arguments.Has("--revision")) {
    return absl::InvalidArgumentError(
        "--revision is for reading the past; to insist on the newest, use --expect");
  }
  client::ChangeOptions options{
      .world = arguments.Text("--world"),
      .author = arguments.Has("--author") ? arguments.Text("--author") : DefaultAuthor(),
      .tag = with_tag ? arguments.Text("--tag") : "",
      .request_id = arguments.Text("--request-id")};
  TERRANE_RETURN_IF_ERROR(CheckText(arguments, {"--author", "--tag", "--request-id"}));
  TERRANE_ASSIGN_OR_RETURN(options.expected_revision, ReadRevision(arguments, "--expect", 0));
  return options;
}

absl::StatusOr<client::Toml> SendToml(const client::Editor& editor, const std::string& path) {
  // With room to spare in a request.
  constexpr size_t kMaxTextBytes = 4'000'000;
  TERRANE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path, kMaxRecipeBytes));
  TERRANE_ASSIGN_OR_RETURN(const Value table, ParseToml(bytes, path));
  client::Toml toml{.file_name = IsUtf8(path) && path.size() <= 256 ? path : "FILE"};
  TERRANE_ASSIGN_OR_RETURN(toml.text, NormalizeText(bytes));
  if (toml.text.size() > kMaxTextBytes) {
    return absl::InvalidArgumentError(
        fmt::format("{} has {} bytes; a server takes {} at once", path, toml.text.size(), kMaxTextBytes));
  }
  const std::filesystem::path folder = std::filesystem::path(path).parent_path();
  std::map<std::string, std::string> files;
  std::vector<std::filesystem::path> looked_at;
  for (const std::string& name : ImagePaths(table)) {
    absl::StatusOr<std::string> content = TakeInHeightmap(folder, name, looked_at);
    // The server may have one of this name already. If not, it says on which line the name is.
    if (absl::IsNotFound(content.status())) {
      fmt::print(stderr, "warning: {}\n", std::string(content.status().message()));
      continue;
    }
    TERRANE_ASSIGN_OR_RETURN(files[name], std::move(content));
  }
  TERRANE_RETURN_IF_ERROR(CheckNeighbouringStamps(
      table, [&](const std::string& name) { return files.contains(name) ? &files.at(name) : nullptr; }));
  for (const std::string& name : TexturePaths(table)) {
    // Without its file, a texture is only a name for engines.
    const std::filesystem::path texture = FindNamedFile(folder, name);
    std::error_code unknown;
    if (files.contains(name) || !std::filesystem::is_regular_file(texture, unknown)) continue;
    TERRANE_ASSIGN_OR_RETURN(files[name], ReadFile(texture, kMaxUploadBytes));
  }
  for (const auto& [name, content] : files) {
    if (content.empty())
      return absl::InvalidArgumentError(fmt::format("{} is empty", FindNamedFile(folder, name).string()));
    TERRANE_ASSIGN_OR_RETURN(toml.images[name], editor.UploadFile(content));
  }
  return toml;
}

absl::Status ReportChange(const Arguments& arguments, const client::Changed& changed,
                          std::string_view summary, const Json& more) {
  for (const std::string& warning : changed.warnings) fmt::print(stderr, "warning: {}\n", warning);
  const auto& [number, hash] = changed.revision;
  Json json = {{"revision", number}, {"revision_hash", hash}, {"changed", changed.changed}};
  json.update(more);
  if (!changed.world.empty()) json["world"] = changed.world;
  json["reverted"] = changed.reverted != 0 ? Json(changed.reverted) : Json();
  if (changed.edits_removed > 0) json["edits_removed"] = changed.edits_removed;
  if (changed.edits_changed > 0) json["edits_changed"] = changed.edits_changed;
  for (const auto& [id, instance_id, removed_instance] : changed.added) {
    Json& added = json["added"].emplace_back(Json{{"id", std::to_string(id)}});
    if (instance_id != 0) added["instance_id"] = std::to_string(instance_id);
    added["removed_instance"] = removed_instance;
  }
  return Report(arguments, json,
                changed.changed ? fmt::format("{} (revision {})\n", summary, number)
                                : fmt::format("Nothing to do: revision {} has it already\n", number));
}

}  // namespace terrane::cli
