#include "client/cpp/baked_format.h"

#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/json_util.h>

#include <cstring>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "proto/codec/world_codec.h"

namespace terrane::client {
namespace {

namespace io = google::protobuf::io;

constexpr size_t kKeyBytes = 16;

// The last four bytes of a gzip file give its size, which shows a file that is cut short.
bool ParseZipped(std::string_view file, google::protobuf::MessageLite& message) {
  uint32_t size = 0;
  if (file.size() < sizeof(size) || file.size() > kMaxBakedBytes) return false;
  std::memcpy(&size, file.data() + file.size() - sizeof(size), sizeof(size));
  if (size > kMaxBakedBytes) return false;
  io::ArrayInputStream zipped(file.data(), static_cast<int>(file.size()));
  io::GzipInputStream unzipped(&zipped, io::GzipInputStream::GZIP);
  std::string bytes;
  const void* chunk = nullptr;
  for (int count = 0; bytes.size() <= size && unzipped.Next(&chunk, &count);)
    bytes.append(static_cast<const char*>(chunk), count);
  return bytes.size() == size && unzipped.ZlibErrorMessage() == nullptr && message.ParseFromString(bytes);
}

size_t EntryOffset(const Rect& level, const TileAddress& tile) {
  return ((tile.z - level.z) * level.width + (tile.x - level.x)) * BakedEntry::kBytes;
}

bool IsWhole(const bake::Index& index) {
  const absl::StatusOr<WorldInfo> world = FromProto(index.world());
  // A view walks the last level. Its area bounds its sides only if neither is 0.
  bool whole = world.ok() && !world->profiles.empty() && LevelOf(index, index.levels_size() - 1).area() > 0;
  for (int lod = 0; whole && lod < index.levels_size(); ++lod) {
    const Rect level = LevelOf(index, lod);
    whole = level.width >= 0 && level.height >= 0 && level.area() <= kMaxBakedBytes / BakedEntry::kBytes &&
            world->grid.Check({level.x, level.z, lod}).ok();
  }
  for (const bake::Layer& layer : index.layers()) {
    whole = whole && !layer.entries().empty() && layer.entries_size() <= index.levels_size();
    for (int lod = 0; whole && lod < layer.entries_size(); ++lod)
      whole = layer.entries(lod).size() == LevelOf(index, lod).area() * BakedEntry::kBytes;
  }
  return whole;
}

}  // namespace

std::string IndexPath(const std::string& name) { return absl::StrCat("indexes/", name, ".index"); }
std::string TilePath(const std::string& key) {
  return absl::StrCat("tiles/", key.substr(0, 2), "/", key, ".tile");
}

absl::StatusOr<std::string> Gzip(std::string_view bytes) {
  std::string file;
  io::StringOutputStream zipped(&file);
  io::GzipOutputStream zipper(&zipped);
  io::CodedOutputStream(&zipper).WriteRaw(bytes.data(), static_cast<int>(bytes.size()));
  if (bytes.size() > kMaxBakedBytes || !zipper.Close())
    return absl::ResourceExhaustedError("it is too large for a bake");
  return file;
}

absl::StatusOr<std::string> ReadBakeManifest(const std::string& json) {
  bake::Manifest manifest;
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  const bool parsed = google::protobuf::util::JsonStringToMessage(json, &manifest, options).ok();
  if (parsed && manifest.terrane_bake() > kBakeVersion)
    return absl::UnimplementedError("it is from a later version of Terrane");
  if (!parsed || manifest.terrane_bake() != kBakeVersion || manifest.index().size() != 2 * kKeyBytes ||
      manifest.index().find_first_not_of("0123456789abcdef") != std::string::npos) {
    return absl::DataLossError("it is not the manifest of a bake");
  }
  return manifest.index();
}

absl::StatusOr<bake::Index> ReadBakeIndex(std::string_view file) {
  bake::Index index;
  if (!ParseZipped(file, index) || !IsWhole(index)) return absl::DataLossError("it is damaged");
  return index;
}

absl::StatusOr<bake::TileFile> ReadTileFile(std::string_view file, const std::string& key) {
  bake::TileFile tile;
  if (!ParseZipped(file, tile) || tile.parts().empty() || tile.parts(0).header().key() != key ||
      tile.parts(0).header().part_count() != tile.parts_size()) {
    return absl::DataLossError("it is damaged");
  }
  return tile;
}

Rect LevelOf(const bake::Index& index, int lod) {
  if (lod < 0 || lod >= index.levels_size()) return {};
  const bake::Level& level = index.levels(lod);
  return {level.x(), level.z(), level.width(), level.height()};
}

BakedEntry EntryOf(const bake::Index& index, const bake::Layer& layer, const TileAddress& tile) {
  const Rect level = LevelOf(index, tile.lod);
  if (tile.lod >= layer.entries_size() || !level.Contains(tile.x, tile.z)) return {};
  const char* at = layer.entries(tile.lod).data() + EntryOffset(level, tile);
  BakedEntry entry = {absl::BytesToHexString({at, kKeyBytes})};
  std::memcpy(&entry.bytes, at + kKeyBytes, sizeof(entry.bytes));
  return entry;
}

void SetEntry(const bake::Index& index, bake::Layer& layer, const TileAddress& tile,
              const BakedEntry& entry) {
  char* at = layer.mutable_entries(tile.lod)->data() + EntryOffset(LevelOf(index, tile.lod), tile);
  absl::HexStringToBytes(entry.key).copy(at, kKeyBytes);
  std::memcpy(at + kKeyBytes, &entry.bytes, sizeof(entry.bytes));
}

}  // namespace terrane::client
