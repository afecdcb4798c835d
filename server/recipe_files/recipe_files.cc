#include "server/recipe_files/recipe_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "absl/strings/str_join.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "core/formats/toml/image_paths.h"
#include "core/formats/toml/toml.h"
#include "core/image/taking_in.h"
#include "server/store/backend.h"
#include "support/files.h"
#include "support/intake/intake.h"
#include "support/named_file.h"

namespace terrane {
namespace {

absl::Status Load(const RecipeSource& source, RecipeFile& file) {
  file.path = source.file_name;
  TERRANE_ASSIGN_OR_RETURN(file.world, LoadWorld(source));
  TERRANE_ASSIGN_OR_RETURN(file.recipe.text, NormalizeText(source.bytes));
  return absl::OkStatus();
}

std::vector<absl::StatusOr<RecipeFile>> LoadBundled() {
  std::vector<std::pair<std::string_view, std::string_view>> bundled = {
#include "server/recipe_files/bundled_recipes.inc"
  };
  std::stable_partition(bundled.begin(), bundled.end(),
                        [](const auto& file) { return file.first == "continent.toml"; });
  std::vector<absl::StatusOr<RecipeFile>> files;
  for (const auto& [name, bytes] : bundled) {
    RecipeFile file{.recipe = {.origin = Recipe::Origin::kBundle}};
    const absl::Status loaded = Load({fmt::format("worlds/{}", name), std::string(bytes)}, file);
    files.push_back(loaded.ok() ? absl::StatusOr<RecipeFile>(std::move(file)) : loaded);
  }
  return files;
}

absl::StatusOr<std::string> ReadTexture(const std::filesystem::path& path) {
  // Reading a pipe or a device might never end.
  std::error_code unknown;
  if (std::filesystem::is_other(path, unknown)) {
    return absl::InvalidArgumentError(fmt::format("cannot read {}: it is not a file", path.string()));
  }
  return ReadFile(path, kMaxFileBytes);
}

}  // namespace

absl::StatusOr<RecipeFile> LoadRecipeFile(const std::string& path,
                                          std::vector<std::filesystem::path>& looked_at) {
  const std::filesystem::path folder = looked_at.emplace_back(path).parent_path();
  TERRANE_ASSIGN_OR_RETURN(std::string text, ReadFile(path, kMaxRecipeFileBytes));
  RecipeFile file{.recipe = {.origin = Recipe::Origin::kFile}};
  const auto read_image = [&](const std::string& name) -> absl::StatusOr<std::string> {
    TERRANE_ASSIGN_OR_RETURN(std::string bytes, TakeInHeightmap(folder, name, looked_at));
    file.images[file.recipe.images[name] = Sha256Hex(bytes)] = bytes;
    return bytes;
  };
  TERRANE_RETURN_IF_ERROR(WhileTakingIn([&] { return Load({path, std::move(text), read_image}, file); }));
  TERRANE_ASSIGN_OR_RETURN(const Value table, ParseToml(file.recipe.text, path));
  TERRANE_RETURN_IF_ERROR(CheckNeighbouringStamps(table, [&](const std::string& name) {
    return file.recipe.images.contains(name) ? &file.images.at(file.recipe.images.at(name)) : nullptr;
  }));
  for (const std::string& name : TexturePaths(table)) {
    if (file.recipe.images.contains(name)) continue;
    // Without its file, a texture is only a name for engines.
    const absl::StatusOr<std::string> bytes =
        ReadTexture(looked_at.emplace_back(FindNamedFile(folder, name)));
    if (bytes.ok()) file.images[file.recipe.images[name] = Sha256Hex(*bytes)] = *bytes;
  }
  return file;
}

absl::StatusOr<std::vector<RecipeFile>> LoadRecipeFiles(const std::vector<std::string>& paths) {
  std::vector<absl::StatusOr<RecipeFile>> loaded;
  if (paths.empty()) loaded = LoadBundled();
  std::vector<std::filesystem::path> looked_at;
  for (const std::string& path : paths) loaded.push_back(LoadRecipeFile(path, looked_at));

  std::vector<RecipeFile> files;
  std::vector<std::string> faults;
  std::map<std::string, std::string> file_of_name;
  for (absl::StatusOr<RecipeFile>& file : loaded) {
    if (!file.ok()) {
      faults.emplace_back(file.status().message());
      continue;
    }
    const auto [other, is_new] = file_of_name.emplace(file->world->info.name, file->path);
    if (!is_new) {
      faults.push_back(fmt::format("{}: name is \"{}\", as in {}; each world needs its own", file->path,
                                   other->first, other->second));
    }
    files.push_back(*std::move(file));
  }
  if (!faults.empty()) return absl::InvalidArgumentError(absl::StrJoin(faults, "\n"));
  return files;
}

}  // namespace terrane
