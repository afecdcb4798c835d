#include "server/history/records.h"

#include <algorithm>
#include <cmath>

#include "core/base/random.h"
#include "core/base/status_macros.h"
#include "core/edit/edit_types.h"
#include "core/recipe/section.h"
#include "server/history/stored_readings.h"

namespace terrane {
namespace {

using StoredImageList = google::protobuf::RepeatedPtrField<stored::Image>;

void ToStored(const Images& images, StoredImageList& stored) {
  for (const auto& [path, sha256] : images) {
    stored::Image& image = *stored.Add();
    image.set_path(path);
    image.set_sha256(sha256);
  }
}

}  // namespace

uint64_t InstanceIdOf(uint64_t edit_id) { return SubSeed(edit_id, "placed"); }

bool HasInstanceId(std::string_view toml) {
  const std::string_view table = toml.starts_with("[[") ? toml.substr(2, toml.find("]]") - 2) : "";
  const auto type = std::ranges::find(EditTypes(), table, &EditType::name);
  return type != EditTypes().end() && type->has_instance_id;
}

Key Recipe::Digest() const {
  KeyBuilder digest;
  digest.Add(text);
  for (const auto& [path, sha256] : images) digest.Add(path).Add(sha256);
  return digest.Finish();
}

size_t RevisionRecord::Weight() const {
  constexpr size_t kSmallEditBytes = 512;
  size_t bytes = recipe_after ? recipe_after->recipe().text().size() : 0;
  for (const EditDelta& delta : deltas) bytes += delta.before.bytes().size() + delta.after.bytes().size();
  return std::max({size_t{1}, deltas.size(), bytes / kSmallEditBytes});
}

Key HashOf(const stored::Summary& revision) {
  Key hash;
  revision.hash().copy(reinterpret_cast<char*>(hash.bytes.data()), hash.bytes.size());
  return hash;
}

Images ImagesOf(const StoredImageList& stored) {
  Images images;
  for (const stored::Image& image : stored) images[image.path()] = image.sha256();
  return images;
}

Recipe RecipeOf(const stored::Standing& standing) {
  const stored::Recipe& recipe = standing.recipe();
  return {recipe.text(), ImagesOf(recipe.images()), static_cast<Recipe::Origin>(recipe.origin())};
}

void ToStored(const Recipe& recipe, stored::Recipe& stored) {
  stored.set_text(recipe.text);
  stored.set_origin(static_cast<stored::Recipe::Origin>(recipe.origin));
  ToStored(recipe.images, *stored.mutable_images());
}

void ToStored(const EditContent& content, stored::Content& stored) {
  stored.set_toml(content.toml);
  ToStored(content.images, *stored.mutable_images());
  if (content.readings) ToStored(*content.readings, stored);
}

absl::StatusOr<EditContent> FromStored(const stored::Content& stored) {
  EditContent content{stored.toml(), ImagesOf(stored.images())};
  TERRANE_ASSIGN_OR_RETURN(content.readings, ReadingsOf(stored));
  return content;
}

absl::StatusOr<EditContent> ContentOf(const EditRecord& edit) {
  const std::string_view bytes = edit.fields().content;
  stored::Content stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return absl::DataLossError("an edit is malformed");
  return FromStored(stored);
}

void AddFilesOf(const stored::Standing& standing, std::set<std::string>& files) {
  for (const stored::Image& image : standing.recipe().images()) files.insert(image.sha256());
}

void AddFilesOf(const EditRecord& edit, std::set<std::string>& files) {
  if (!edit || !edit.fields().has_images) return;
  const EditContent content = ContentOf(edit).value_or(EditContent{});
  for (const auto& [path, sha256] : content.images) files.insert(sha256);
}

void AddFilesOf(const RevisionRecord& revision, std::set<std::string>& files) {
  if (revision.recipe_after) AddFilesOf(*revision.recipe_after, files);
  for (const EditDelta& delta : revision.deltas) AddFilesOf(delta.after, files);
}

absl::Status AddPiece(const stored::Record& piece, RevisionRecord& revision) {
  if (piece.has_summary()) revision.summary = piece.summary();
  if (piece.has_recipe_after()) {
    revision.recipe_before = std::make_shared<const stored::Standing>(piece.recipe_before());
    revision.recipe_after = std::make_shared<const stored::Standing>(piece.recipe_after());
  }
  for (int i = 0; i + 1 < piece.edits_size(); i += 2) {
    std::array<EditRecord, 2> sides;
    for (int side = 0; side < 2; ++side) {
      std::string_view bytes = piece.edits(i + side);
      if (bytes.empty()) continue;
      TERRANE_ASSIGN_OR_RETURN(sides[side], EditRecord::Take(bytes));
    }
    if (!sides[0] && !sides[1]) return absl::DataLossError("an edit is malformed");
    revision.deltas.push_back({std::move(sides[0]), std::move(sides[1])});
  }
  return absl::OkStatus();
}

std::vector<stored::Record> ToPieces(const RevisionRecord& revision, size_t bytes) {
  std::vector<stored::Record> pieces;
  if (revision.recipe_after) {
    *pieces.emplace_back().mutable_recipe_after() = *revision.recipe_after;
    if (revision.recipe_before) *pieces.back().mutable_recipe_before() = *revision.recipe_before;
  }
  size_t filled = 0;
  for (const auto& [before, after] : revision.deltas) {
    if (pieces.empty() || filled >= bytes) {
      pieces.emplace_back();
      filled = 0;
    }
    for (const std::string_view edit : {before.bytes(), after.bytes()}) {
      pieces.back().add_edits(edit.data(), edit.size());
      filled += edit.size();
    }
  }
  return pieces;
}

void ToStored(const WorldState& state, stored::State& stored) {
  *stored.mutable_revision() = state.revision;
  *stored.mutable_recipe() = *state.recipe;
  stored.mutable_authors()->insert(state.authors.begin(), state.authors.end());
}

absl::StatusOr<WorldState> FromStored(const stored::State& stored,
                                      std::span<const EditTable::PagePtr> pages) {
  TERRANE_ASSIGN_OR_RETURN(EditTable edits, EditTable::Of(pages));
  return WorldState{stored.revision(),
                    std::make_shared<const stored::Standing>(stored.recipe()),
                    std::move(edits),
                    {stored.authors().begin(), stored.authors().end()}};
}

std::string Sealed(const google::protobuf::MessageLite& message) {
  const std::string bytes = message.SerializeAsString();
  return Checksum(bytes) + bytes;
}

bool Unseal(std::string_view bytes, google::protobuf::MessageLite& message) {
  static const size_t kChecksumBytes = Checksum("").size();
  const std::string_view rest = bytes.substr(std::min(kChecksumBytes, bytes.size()));
  return bytes.starts_with(Checksum(rest)) &&
         message.ParseFromArray(rest.data(), static_cast<int>(rest.size()));
}

}  // namespace terrane
