#include "support/export/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/base/status_macros.h"
#include "core/formats/text.h"
#include "support/files.h"

namespace terrane::exports {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);

constexpr const char* kManifest = "manifest.json";

std::string LastError() { return std::generic_category().message(errno); }

}  // namespace

File::File(Folder& folder, std::string name, int descriptor)
    : folder_(&folder), name_(std::move(name)), descriptor_(descriptor) {
  if (descriptor_ < 0) Fail(LastError());
  if (descriptor_ >= 0) size_ = lseek(descriptor_, 0, SEEK_END);
}

File::File(File&& other) noexcept
    : folder_(other.folder_),
      name_(std::move(other.name_)),
      descriptor_(std::exchange(other.descriptor_, -1)),
      size_(other.size_) {}

File::~File() {
  if (descriptor_ >= 0 && close(descriptor_) != 0) Fail(LastError());
}

void File::Fail(std::string_view cause) const {
  folder_->status_.Update(CannotWrite(folder_->path_ / name_, cause));
}

void File::WriteAt(uint64_t offset, std::string_view bytes) {
  size_ = std::max(size_, offset + bytes.size());
  while (!bytes.empty() && folder_->status_.ok()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno != EINTR) Fail(LastError());
    if (count <= 0) continue;
    bytes.remove_prefix(count);
    offset += count;
  }
}

void File::ReadAt(uint64_t offset, void* bytes, size_t count) const {
  const ssize_t got = pread(descriptor_, bytes, count, static_cast<off_t>(offset));
  if (std::cmp_equal(got, count)) return;
  Fail(got < 0 ? LastError() : "a working file is cut short");
  std::memset(bytes, 0, count);
}

void File::Append(const File& other) {
  std::string chunk;
  for (uint64_t at = 0; at < other.size(); at += chunk.size()) {
    chunk.resize(std::min<uint64_t>(other.size() - at, 1 << 20));
    other.ReadAt(at, chunk.data(), chunk.size());
    Append(chunk);
  }
}

absl::StatusOr<std::unique_ptr<Folder>> Folder::Open(const fs::path& path) {
  TERRANE_ASSIGN_OR_RETURN(auto locked, LockedFolder::Open(path, "export"));
  std::unique_ptr<Folder> folder(new Folder(path, std::move(locked)));
  if (auto earlier = ReadEarlierFiles(ReadFile(path / kManifest, size_t{1} << 30).value_or(""))) {
    folder->earlier_ = *std::move(earlier);
    folder->earlier_[kManifest] = {};
  }
  folder->CheckReplaceable(kManifest);
  TERRANE_RETURN_IF_ERROR(folder->status_);
  return folder;
}

void Folder::CheckReplaceable(const std::string& name) {
  std::error_code unknown;
  const fs::file_status there = fs::symlink_status(path_ / name, unknown);
  if (exists(there) && (!earlier_.contains(name) || is_directory(there))) {
    status_.Update(CannotWrite(
        path_ / name, "it exists, and is not from an earlier export; move it, or choose another folder"));
  }
}

File Folder::Write(const std::string& name) {
  if (names_.insert(name).second) CheckReplaceable(name);
  return {*this, name, open((locked_->drafts() / name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
}

File Folder::Scratch() {
  const fs::path path = locked_->drafts() / ".scratch";
  File file(*this, "", open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  unlink(path.c_str());
  return file;
}

void Folder::Account(Manifest& manifest) {
  const std::string maker = MakerOf(manifest.members);
  Json& sums = manifest.members["crc32"] = Json::array();
  for (const std::string& name : names_) sums.push_back(Crc32Of(locked_->drafts() / name));
  std::vector<std::string> changed;
  for (const auto& [name, file] : earlier_) {
    std::error_code unknown;
    if (name == kManifest || names_.contains(name) || !fs::exists(path_ / name, unknown)) continue;
    if (file.maker != maker) {
      manifest.members["kept"].push_back({{"file", name}, {"maker", file.maker}, {"crc32", file.crc32}});
    } else {
      (file.crc32 && file.crc32 == Crc32Of(path_ / name) ? stale_ : changed).push_back(name);
    }
  }
  if (!changed.empty()) {
    manifest.warnings.push_back(
        fmt::format("these are no part of this export, but stay because they may have been edited: {}",
                    fmt::join(changed, ", ")));
  }
}

absl::Status Folder::Commit(std::string_view manifest) {
  Write(kManifest).Append(manifest);
  TERRANE_RETURN_IF_ERROR(status_);
  for (const std::string& name : stale_) {
    std::error_code error;
    fs::remove(path_ / name, error);
    if (error) return CannotWrite(path_ / name, error.message());
  }
  std::vector<std::string> names(names_.begin(), names_.end());
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name != kManifest; });
  for (const std::string& name : names) {
    std::error_code error;
    fs::rename(locked_->drafts() / name, path_ / name, error);
    if (error) return CannotWrite(path_ / name, error.message());
  }
  return absl::OkStatus();
}

std::string SafeName(std::string_view text) {
  const bool is_text = IsUtf8(text);
  std::string name(text);
  for (size_t i = 0; i < name.size(); ++i) {
    const auto c = static_cast<unsigned char>(name[i]);
    if (!absl::ascii_isalnum(c) && !(c >= 0x80 && is_text) && !(c == '-' && i > 0)) name[i] = '_';
  }
  return name;
}

}  // namespace terrane::exports
