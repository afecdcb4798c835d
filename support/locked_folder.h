#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "absl/status/statusor.h"

namespace terrane {

// The folder of a command's -o, which no other command writes to meanwhile. Files are drafted in a hidden
// folder within it, and renamed from there. What is still a draft at the end is removed.
class LockedFolder {
 public:
  // Makes the folder if need be. `writer` is for the error if another has it, such as "export".
  static absl::StatusOr<std::unique_ptr<LockedFolder>> Open(const std::filesystem::path& path,
                                                            std::string_view writer);
  LockedFolder(const LockedFolder&) = delete;
  LockedFolder& operator=(const LockedFolder&) = delete;
  ~LockedFolder();

  const std::filesystem::path& drafts() const { return drafts_; }
  // Brings all that has been written to the disk.
  absl::Status Sync() const;

 private:
  explicit LockedFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path path_;
  std::filesystem::path drafts_;
  int lock_ = -1;
  bool is_new_ = false;
};

absl::Status CannotWrite(const std::filesystem::path& path, std::string_view cause);

}  // namespace terrane
