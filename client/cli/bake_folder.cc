#include "client/cli/bake_folder.h"

#include <openssl/sha.h>

#include <array>
#include <cerrno>
#include <fstream>

#include "absl/strings/escaping.h"
#include "core/base/status_macros.h"
#include "proto/codec/tile_codec.h"
#include "proto/codec/world_codec.h"
#include "support/files.h"

namespace terrane::cli {
namespace {

constexpr size_t kNameDigits = 32;

bool IsBakedName(const std::string& name) {
  return name.size() == kNameDigits && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

std::string NameByContent(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), kNameDigits / 2});
}

EncodedTile EncodePlain(const TileData& data) {
  return std::visit(
      []<class Data>(const Data& values) {
        if constexpr (std::is_same_v<Data, std::monostate>) {
          return EncodedTile();
        } else {
          EncodedTile encoded = EncodeParts(values, v1::ENCODING_PLAIN);
          encoded.decoded_bytes = ByteSize(values);
          return encoded;
        }
      },
      data);
}

std::string Serialised(const client::Tile& tile, const std::vector<std::string>& parts) {
  const auto kind = static_cast<v1::TileKind>(tile.kind);
  bake::TileFile file;
  for (const std::string& bytes : parts) {
    v1::GetTilesResponse& part = *file.add_parts();
    v1::TileHeader& header = *part.mutable_header();
    header.set_kind(kind);
    *header.mutable_address() = ToProto(tile.address);
    header.set_key(tile.key);
    header.set_part_index(file.parts_size() - 1);
    header.set_part_count(static_cast<int>(parts.size()));
    v1::GetTilesResponse::GetReflection()->MutableUnknownFields(&part)->AddLengthDelimited(PartField(kind),
                                                                                           bytes);
  }
  return file.SerializeAsString();
}

}  // namespace

absl::StatusOr<std::unique_ptr<BakeFolder>> BakeFolder::Open(const std::filesystem::path& path) {
  TERRANE_ASSIGN_OR_RETURN(auto locked, LockedFolder::Open(path, "bake"));
  std::unique_ptr<BakeFolder> folder(new BakeFolder(path, std::move(locked)));
  std::error_code error;
  const std::filesystem::path manifest = path / client::kBakeManifest;
  if (exists(std::filesystem::symlink_status(manifest, error))) {
    TERRANE_ASSIGN_OR_RETURN(const std::string text, ReadFile(manifest, client::kMaxBakedBytes));
    const absl::StatusOr<std::string> name = client::ReadBakeManifest(text);
    if (!name.ok())
      return CannotWrite(manifest,
                         std::string(name.status().message()) + "; move it, or choose another folder");
    // Without its index, the last bake's tiles are only found again once the server has sent them.
    const std::string index = ReadFile(path / client::IndexPath(*name), client::kMaxBakedBytes).value_or("");
    folder->earlier_ = client::ReadBakeIndex(index).value_or(bake::Index());
  }
  return folder;
}

bool BakeFolder::HasSound(const std::string& key) const {
  const absl::StatusOr<std::string> file = ReadFile(path_ / client::TilePath(key), client::kMaxBakedBytes);
  return file.ok() && client::ReadTileFile(*file, key).ok();
}

client::BakedEntry BakeFolder::Earlier(const v1::TileQuery& layer, const TileAddress& address) const {
  for (const bake::Layer& earlier : earlier_.layers()) {
    if (earlier.query().SerializeAsString() != layer.SerializeAsString()) continue;
    client::BakedEntry entry = client::EntryOf(earlier_, earlier, address);
    if (!entry.key.empty() && HasSound(entry.key)) return entry;
  }
  return {};
}

absl::StatusOr<client::BakedEntry> BakeFolder::Add(const client::Tile& tile) {
  if (!IsBakedName(tile.key) || !tile.has_content())
    return absl::DataLossError("the server sent a tile without its key or its values");
  const EncodedTile encoded = EncodePlain(tile.data);
  if (!HasSound(tile.key)) {
    TERRANE_ASSIGN_OR_RETURN(const std::string file, client::Gzip(Serialised(tile, encoded.parts)));
    TERRANE_RETURN_IF_ERROR(Write(client::TilePath(tile.key), file));
    ++added_tiles_;
    added_bytes_ += file.size();
  }
  return client::BakedEntry{tile.key, static_cast<uint32_t>(encoded.decoded_bytes)};
}

// Publish brings them all to the disk at once, which is far quicker than each by itself.
absl::Status BakeFolder::Write(const std::string& name, std::string_view bytes) {
  const std::filesystem::path draft = locked_->drafts() / std::to_string(++drafted_);
  const std::filesystem::path path = path_ / name;
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  if (!file) return CannotWrite(path, std::generic_category().message(errno));
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  if (!error) std::filesystem::rename(draft, path, error);
  return error ? CannotWrite(path, error.message()) : absl::OkStatus();
}

absl::Status BakeFolder::Publish(const bake::Index& index, const Json& members) {
  TERRANE_ASSIGN_OR_RETURN(const std::string file, client::Gzip(index.SerializeAsString()));
  index_name_ = NameByContent(file);
  const std::string name = client::IndexPath(index_name_);
  if (ReadFile(path_ / name, client::kMaxBakedBytes).value_or("") != file)
    TERRANE_RETURN_IF_ERROR(Write(name, file));
  TERRANE_RETURN_IF_ERROR(locked_->Sync());
  Json manifest = {{"terrane_bake", client::kBakeVersion}, {"index", index_name_}};
  manifest.update(members);
  return WriteFile(path_ / client::kBakeManifest, JsonString(manifest, /*indent=*/2) + "\n");
}

absl::StatusOr<int64_t> BakeFolder::Sweep(const bake::Index& index, bool removes) const {
  std::set<std::string> used = {index_name_};
  for (const bake::Layer& layer : index.layers()) {
    for (int lod = 0; lod < layer.entries_size(); ++lod) {
      ForEachPoint(client::LevelOf(index, lod), [&](int64_t x, int64_t z) {
        used.insert(client::EntryOf(index, layer, {x, z, lod}).key);
      });
    }
  }
  int64_t unused = 0;
  std::error_code error;
  for (const char* part : {"indexes", "tiles"}) {
    if (!std::filesystem::exists(path_ / part, error)) continue;
    for (std::filesystem::recursive_directory_iterator at(path_ / part, error), end; !error && at != end;
         at.increment(error)) {
      const std::string name = at->path().stem().string();
      if (!IsBakedName(name) || used.contains(name) ||
          (at->path() != path_ / client::TilePath(name) && at->path() != path_ / client::IndexPath(name))) {
        continue;
      }
      ++unused;
      if (removes && !std::filesystem::remove(at->path(), error))
        return CannotWrite(at->path(), error.message());
    }
    if (error) return CannotWrite(path_ / part, error.message());
  }
  return unused;
}

}  // namespace terrane::cli
