#include "support/locked_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace terrane {

absl::StatusOr<std::unique_ptr<LockedFolder>> LockedFolder::Open(const std::filesystem::path& path,
                                                                 std::string_view writer) {
  if (path.empty() || path == "-") return absl::InvalidArgumentError("-o must name a folder");
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files is an error of one write.
  std::unique_ptr<LockedFolder> folder(new LockedFolder(path));
  std::error_code error;
  folder->is_new_ = std::filesystem::create_directories(path, error);
  if (error) return CannotWrite(path, error.message());
  folder->lock_ = open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder->lock_ < 0) return CannotWrite(path, std::generic_category().message(errno));
  if (flock(folder->lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return CannotWrite(path, fmt::format("another {} is writing there", writer));
  folder->drafts_ = path / ".terrane-unfinished";
  std::filesystem::remove_all(folder->drafts_, error);  // Of a run that was killed.
  std::filesystem::create_directory(folder->drafts_, error);
  if (error) return CannotWrite(path, error.message());
  return folder;
}

LockedFolder::~LockedFolder() {
  std::error_code ignored;
  if (!drafts_.empty()) std::filesystem::remove_all(drafts_, ignored);
  if (is_new_) std::filesystem::remove(path_, ignored);  // Only if it is empty.
  if (lock_ >= 0) close(lock_);
}

absl::Status LockedFolder::Sync() const {
  return syncfs(lock_) == 0 ? absl::OkStatus() : CannotWrite(path_, std::generic_category().message(errno));
}

absl::Status CannotWrite(const std::filesystem::path& path, std::string_view cause) {
  return absl::FailedPreconditionError(fmt::format("cannot write {}: {}", path.string(), cause));
}

}  // namespace terrane
