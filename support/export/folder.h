// The folder that an export fills. Files are drafted out of sight and moved in together, so an export that
// fails or is stopped leaves what was there. The first error sticks, later writes do nothing, and Commit
// reports it: writers need not check each call.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "support/export/earlier_files.h"
#include "support/export/manifest.h"
#include "support/locked_folder.h"

namespace terrane::exports {

class Folder;

// Must not outlive its folder.
class File {
 public:
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  void Append(std::string_view bytes) { WriteAt(size_, bytes); }
  void Append(const File& other);
  void WriteAt(uint64_t offset, std::string_view bytes);
  void ReadAt(uint64_t offset, void* bytes, size_t count) const;
  uint64_t size() const { return size_; }

  // For libraries that do their own writing.
  int descriptor() const { return descriptor_; }
  void Fail(std::string_view cause) const;

 private:
  friend class Folder;
  File(Folder& folder, std::string name, int descriptor);

  Folder* folder_;
  std::string name_;
  int descriptor_;
  uint64_t size_ = 0;
};

class Folder {
 public:
  // Makes the folder if need be. Only the files of an earlier export may be replaced.
  static absl::StatusOr<std::unique_ptr<Folder>> Open(const std::filesystem::path& path);

  // A new file, or the end of one that this export has begun.
  File Write(const std::string& name);
  // Room on the same disk, which is given back however the process ends.
  File Scratch();

  const absl::Status& status() const { return status_; }
  const std::set<std::string>& names() const { return names_; }
  // Call it once every file is written. It adds their checksums, and finds what an earlier export of this
  // format would leave behind.
  void Account(Manifest& manifest);
  // Adds manifest.json, removes what is left behind, and moves the files in.
  absl::Status Commit(std::string_view manifest);

 private:
  friend class File;
  Folder(std::filesystem::path path, std::unique_ptr<LockedFolder> locked)
      : path_(std::move(path)), locked_(std::move(locked)) {}
  void CheckReplaceable(const std::string& name);

  std::filesystem::path path_;
  const std::unique_ptr<LockedFolder> locked_;
  std::map<std::string, EarlierFile> earlier_;
  std::vector<std::string> stale_;
  std::set<std::string> names_;
  absl::Status status_;
};

// The text with `_` for whatever some file system, or shell, would take amiss.
std::string SafeName(std::string_view text);

// Little-endian.
template <class Values>
std::string_view BytesOf(const Values& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::span(values).size_bytes()};
}

}  // namespace terrane::exports
