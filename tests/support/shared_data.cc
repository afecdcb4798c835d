#include "tests/support/shared_data.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace terrane {

std::filesystem::path SourceDir() { return TERRANE_SOURCE_DIR; }

std::optional<std::filesystem::path> HeightmapDir() {
  const char* chosen = std::getenv("TERRANE_HEIGHTMAPS");
  if (chosen == nullptr) return std::nullopt;
  std::filesystem::path folder = chosen;
  if (!std::filesystem::exists(folder / "expected.json")) return std::nullopt;
  return folder;
}

std::string ReadFileBytes(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

}  // namespace terrane
