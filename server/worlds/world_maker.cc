#include "server/worlds/world_maker.h"

#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "core/formats/toml/image_paths.h"
#include "core/formats/toml/toml.h"

namespace terrane {
namespace {

// ParseToml's error starts with "file:line: ".
void AddSyntaxError(const absl::Status& error, const std::string& file_name, Diagnostics& diagnostics) {
  const std::string rest = std::string(error.message()).substr(file_name.size() + 1);
  Place place{std::make_shared<const std::string>(file_name)};
  std::from_chars(rest.data(), rest.data() + rest.size(), place.line);
  diagnostics.Error(place, "", rest.substr(rest.find(": ") + 2));
}

}  // namespace

absl::StatusOr<CheckedRecipe> WorldMaker::Check(const std::string& file_name, const std::string& text,
                                                const Images& offered) {
  CheckedRecipe checked;
  const absl::StatusOr<Value> table = ParseToml(text, file_name);
  if (!table.ok()) {
    AddSyntaxError(table.status(), file_name, checked.diagnostics);
    return checked;
  }
  StoredImages::Folder folder(images(), offered);
  Section root(*table, "", checked.diagnostics);
  World world = ReadWorld(root, folder.Source());
  TERRANE_RETURN_IF_ERROR(folder.failure());
  if (!checked.diagnostics.ok()) return checked;
  TERRANE_ASSIGN_OR_RETURN(checked.recipe.text, NormalizeText(text));
  checked.recipe.images = folder.used();
  for (const std::string& path : TexturePaths(*table)) {
    if (!offered.contains(path)) continue;
    TERRANE_RETURN_IF_ERROR(images().Read(offered.at(path)).status());
    checked.recipe.images[path] = offered.at(path);
  }
  checked.world = std::make_shared<const World>(std::move(world));
  Remember(checked.recipe, checked.world);
  return checked;
}

absl::StatusOr<WorldPtr> WorldMaker::Load(const Recipe& recipe) {
  {
    const std::lock_guard lock(mutex_);
    const auto found = loaded_.find(recipe.Digest());
    if (WorldPtr world = found != loaded_.end() ? found->second.lock() : nullptr) return world;
  }
  TERRANE_ASSIGN_OR_RETURN(const CheckedRecipe checked, Check("recipe", recipe.text, recipe.images));
  if (checked.world) return checked.world;
  // Any reader may get this message, so it quotes nothing of the recipe.
  return absl::FailedPreconditionError(fmt::format("this version cannot load line {} of its recipe",
                                                   checked.diagnostics.error_notes().front().line));
}

void WorldMaker::Remember(const Recipe& recipe, const WorldPtr& world) {
  const std::lock_guard lock(mutex_);
  std::erase_if(loaded_, [](const auto& entry) { return entry.second.expired(); });
  loaded_[recipe.Digest()] = world;
}

absl::StatusOr<VersionPtr> WorldMaker::Make(const std::string& name, const stored::Summary& revision,
                                            StandingPtr recipe, EditTable edits, const Version* near,
                                            Effort& effort) {
  absl::StatusOr<WorldPtr> bare = near != nullptr ? near->snapshot.world : nullptr;
  if (near == nullptr || (near->recipe != recipe && !RecipeOf(*near->recipe).SameAs(RecipeOf(*recipe))))
    bare = Load(RecipeOf(*recipe));
  TERRANE_RETURN_IF_ERROR(bare.status());
  TERRANE_ASSIGN_OR_RETURN(LiveEdits live, (near != nullptr ? near->edits : LiveEdits(tools_))
                                               .Changed(std::move(edits), (*bare)->vocabulary, effort));
  auto world = std::make_shared<World>(WithEdits(**bare, live.edits()));
  world->info.name = name;
  return std::make_shared<const Version>(
      Version{{std::move(world), revision.number(), HashOf(revision)}, std::move(recipe), std::move(live)});
}

absl::StatusOr<VersionPtr> WorldMaker::Restore(const Checkpoint& checkpoint) {
  const WorldState& state = checkpoint.state();
  TERRANE_ASSIGN_OR_RETURN(const WorldPtr bare, Load(RecipeOf(*state.recipe)));
  TERRANE_ASSIGN_OR_RETURN(Edits index, checkpoint.ReadIndex(bare->vocabulary->digest));
  TERRANE_ASSIGN_OR_RETURN(LiveEdits live,
                           LiveEdits(tools_).Restored(state.edits, bare->vocabulary, std::move(index)));
  return std::make_shared<const Version>(Version{{bare}, state.recipe, std::move(live)});
}

size_t WorldMaker::MemoryBeyond(const Version& version, const Version& other, const Effort& effort) {
  // Estimates, on the high side: a World's own members, a loaded recipe, and a bucket of the index with its
  // path.
  constexpr size_t kWorldBytes = size_t{64} << 10;
  constexpr size_t kRecipeBytes = size_t{1} << 20;
  constexpr size_t kRecipeBytesForLetter = 32;
  constexpr size_t kIndexBytesForChange = 2048;
  constexpr size_t kIndexBytesForEdit = 128;
  size_t changes = effort.edits_read;
  const EditTable& table = version.edits.table();
  table.ForEachDifference(other.edits.table(), [&changes](const auto&, const auto&) { ++changes; });
  size_t bytes = kWorldBytes + table.MemoryBeyond(other.edits.table()) +
                 std::min(kIndexBytesForChange * changes, kIndexBytesForEdit * table.size());
  std::set<std::string> own = version.edits.Files();
  std::set<std::string> shared = other.edits.Files();
  if (version.snapshot.world->vocabulary != other.snapshot.world->vocabulary) {
    bytes += kRecipeBytes + kRecipeBytesForLetter * version.recipe->recipe().text().size();
    AddFilesOf(*version.recipe, own);
    AddFilesOf(*other.recipe, shared);
  }
  for (const std::string& sha256 : own) bytes += shared.contains(sha256) ? 0 : images().DecodedBytes(sha256);
  return bytes;
}

}  // namespace terrane
