#include "support/intake/gdal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "core/base/status_macros.h"
#include "support/files.h"
#include "support/intake/intake.h"

namespace terrane {
namespace {

// Whether it succeeded. What it prints goes to the file `log` in `folder`.
absl::StatusOr<bool> RunIn(const std::string& folder, std::vector<std::string> words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "log", O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  pid_t child = 0;
  const int cause = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (cause != 0) {
    return absl::InvalidArgumentError(
        fmt::format("it needs GDAL, and {} cannot be run: {}; install the package gdal-bin", words[0],
                    std::generic_category().message(cause)));
  }
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

absl::StatusOr<std::string> GdalTranslate(const std::vector<std::pair<std::string, std::string_view>>& files,
                                          std::vector<std::string> arguments) {
  std::error_code ignored;
  std::string folder = std::filesystem::absolute(
      std::filesystem::temp_directory_path(ignored) / "terrane-gdal-XXXXXX", ignored);
  if (mkdtemp(folder.data()) == nullptr)
    return absl::InternalError(
        fmt::format("cannot make {}: {}", folder, std::generic_category().message(errno)));
  const absl::Cleanup remove = [&] { std::filesystem::remove_all(folder, ignored); };
  for (const auto& [name, bytes] : files) TERRANE_RETURN_IF_ERROR(WriteFile(folder + "/" + name, bytes));
  arguments.insert(arguments.begin(), {"gdal_translate", "-q"});
  arguments.insert(arguments.end(), {files[0].first, "out"});
  TERRANE_ASSIGN_OR_RETURN(const bool succeeded, RunIn(folder, std::move(arguments)));
  const std::string log = ReadFile(folder + "/log", kMaxIntakeBytes).value_or("");
  // It carries on after some errors, with zeros for what it could not read.
  const size_t error = log.find("ERROR");
  if (succeeded && error == std::string::npos) return ReadFile(folder + "/out", kMaxIntakeBytes);
  const std::string cause = log.substr(error == std::string::npos ? 0 : error, 300);
  return absl::InvalidArgumentError("GDAL cannot read it: " + cause.substr(0, cause.find('\n')));
}

}  // namespace terrane
