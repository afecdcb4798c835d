// The folder that `terrane bake -o` adds to. A file appears whole or not at all, and the manifest changes
// last, so the folder can be served while it is written.
#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <set>
#include <string>

#include "client/cpp/baked_format.h"
#include "client/cpp/client.h"
#include "support/json.h"
#include "support/locked_folder.h"

namespace terrane::cli {

class BakeFolder {
 public:
  // Refuses a folder whose manifest.json is not a bake's, and one that another bake is writing.
  static absl::StatusOr<std::unique_ptr<BakeFolder>> Open(const std::filesystem::path& path);

  // What the last bake had for this query, if its file is still sound. These two are thread-safe.
  client::BakedEntry Earlier(const v1::TileQuery& layer, const TileAddress& address) const;
  // Writes the tile, unless it is there.
  absl::StatusOr<client::BakedEntry> Add(const client::Tile& tile);

  // Writes the index, and then a manifest with `members`.
  absl::Status Publish(const bake::Index& index, const Json& members);
  // Counts the tiles and indexes that the published index does not use, and removes them if asked.
  absl::StatusOr<int64_t> Sweep(const bake::Index& index, bool removes) const;

  int64_t added_tiles() const { return added_tiles_; }
  uint64_t added_bytes() const { return added_bytes_; }

 private:
  BakeFolder(std::filesystem::path path, std::unique_ptr<LockedFolder> locked)
      : path_(std::move(path)), locked_(std::move(locked)) {}

  bool HasSound(const std::string& key) const;
  absl::Status Write(const std::string& name, std::string_view bytes);

  const std::filesystem::path path_;
  const std::unique_ptr<LockedFolder> locked_;
  bake::Index earlier_;
  std::string index_name_;
  std::atomic<int64_t> drafted_ = 0;
  std::atomic<int64_t> added_tiles_ = 0;
  std::atomic<uint64_t> added_bytes_ = 0;
};

}  // namespace terrane::cli
